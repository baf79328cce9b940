"""Follows a run through the database: a finished one, or one that another process has open."""

import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence

from sqlalchemy import Connection

from orchestrator.core.errors import UnreachableError
from orchestrator.core.events import Complete, Heartbeat
from orchestrator.core.frames import Frame
from orchestrator.runs.log import BATCH, HEARTBEAT_SECONDS
from orchestrator.store import runs, transcripts
from orchestrator.store.database import Database


async def replay(
    database: Database,
    run_id: str,
    after: int,
    wait_for_news: Callable[[], Awaitable[None]],
    clock: Callable[[], float],
) -> AsyncGenerator[Sequence[Frame], None]:
    run = await database.read(runs.find, run_id)
    heard = time.monotonic()
    while True:
        try:
            frames, is_over = await database.read(_news, run_id, after)
        except UnreachableError:
            frames, is_over = [], False
        for index in range(0, len(frames), BATCH):
            yield frames[index : index + BATCH]
        if is_over:
            return
        if frames:
            after, heard = frames[-1].seq, time.monotonic()
        elif time.monotonic() - heard >= HEARTBEAT_SECONDS:
            heard = time.monotonic()
            yield [Frame(run_id, after, clock() - run.created_at, run.model, Heartbeat())]
        await wait_for_news()


def _news(connection: Connection, run: str, after: int) -> tuple[list[Frame], bool]:
    """The frames after a `seq`, and whether they are the last."""
    if frames := transcripts.frames_after(connection, run, after):
        return frames, isinstance(frames[-1].event, Complete)
    return [], runs.find(connection, run).outcome is not None
