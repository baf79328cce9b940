"""Asks for one piece several times. The server has read the prompt, so a sample costs little."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from orchestrator.changes.changeset import FileChange
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.guided.completion import Completion, UnusableError
from orchestrator.pipeline.guided.syntax import has_error
from orchestrator.pipeline.snapshot import text_of


@dataclass(frozen=True, slots=True, order=True)
class Rating:
    is_enough: bool
    merit: int = 0


async def best_of(
    count: int,
    reply: Completion,
    write: Callable[[Completion], Awaitable[str]],
    place: Callable[[str], Awaitable[None]],
    rate: Callable[[], Rating],
) -> None:
    """Leave in the draft the first sample that is enough, or else the best.

    `place` puts one into the draft, and `rate` blocks to judge that. The likeliest comes alone,
    and the others side by side, as many as the server has slots for. Raises UnusableError.
    """
    draft, slots = reply.work.draft, reply.work.calls.model.slots
    start, rated = dict(draft.changes), list[tuple[Rating, dict[str, FileChange]]]()
    unusable, seen = list[UnusableError](), set[str]()
    for batch in (range(1), *(range(at, min(at + slots, count)) for at in range(1, count, slots))):
        draft.changes = dict(start)
        # The stream has room for one at a time.
        replies = (replace(reply, sample=n, attempt=reply.attempt * (n == batch[0])) for n in batch)
        for piece in await asyncio.gather(*map(write, replies), return_exceptions=True):
            draft.changes = dict(start)
            try:
                if isinstance(piece, BaseException):
                    raise piece
                if piece.strip() in seen:
                    continue
                seen.add(piece.strip())
                await place(piece)
            except UnusableError as error:
                unusable.append(error)
                continue
            rating = Rating(False, -1) if _is_garbled(draft) else await asyncio.to_thread(rate)
            if rating.is_enough:
                return
            rated.append((rating, draft.changes))
    draft.changes = max(rated, key=lambda each: each[0])[1] if rated else start
    if not rated:
        raise unusable[0]


def _is_garbled(draft: Draft) -> bool:
    return any(
        has_error(path, draft.text(path)) and not has_error(path, text_of(draft.original, path))
        for path in draft.changes
    )
