"""Which files a request needs: named by the user, plain from the ranking, or asked of the model."""

import asyncio
import posixpath
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from orchestrator.core.records import Exchange
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import Schema, list_of, one_of, record_of, strings_in
from orchestrator.pipeline.context import Choice, lines_within
from orchestrator.pipeline.wording import refers_back
from orchestrator.pipeline.work import Work

FILE_LIMIT = 5
SHORTLIST, GUIDED_SHORTLIST = 40, 6
RANKING_FALLBACK, GUIDED_RANKING_FALLBACK = 3, 1
CLEAR_LEAD = 1.5
"""How many times the runner-up's score makes the best file certain."""
EXCHANGES_REMEMBERED = 4
INTENT = one_of(["change", "question"])


class NotAChangeError(Exception):
    """The model took the message for something to answer in words."""


def stop_at_question(answer: Mapping[str, object]) -> None:
    if answer.get("intent") == "question":
        raise NotAChangeError


def earlier_exchanges(work: Work) -> list[str]:
    """A small model is told of the past only when it must be, as it tends to redo it."""
    history: Sequence[Exchange] = work.job.history[-EXCHANGES_REMEMBERED:]
    if work.guided:
        history = history[-2:] if refers_back(work.message) else ()
    lines = [f"{past.request.message[:400]} -> {past.reply[:300]}" for past in reversed(history)]
    return lines_within(lines, work.calls.model.window / 12)[::-1]


def named_files(work: Work) -> Choice:
    mentions = work.index.mentioned(work.message)
    given = sort_out(work, work.job.request.files, limit=None)
    files = dict.fromkeys([*given.files, *mentions.found])
    return Choice(list(files), "user", list(dict.fromkeys([*given.missing, *mentions.missing])))


def sort_out(work: Work, paths: Sequence[str], limit: int | None = FILE_LIMIT) -> Choice:
    """Drop the paths that do not exist, and those past the limit."""
    plain = dict.fromkeys(posixpath.normpath(path.replace("\\", "/")) for path in paths)
    exists = {path: work.context.tree.is_file(path) for path in plain}
    found = [path for path in plain if exists[path]]
    missing = [path for path in plain if not exists[path]]
    return Choice(found[:limit], "model", missing, found[limit:] if limit else ())


def shortlist(work: Work) -> tuple[list[str], bool]:
    """The likeliest files, best first, and whether the first stands clear of the rest."""
    size = GUIDED_SHORTLIST if work.guided else SHORTLIST
    files = work.index.files()
    past = work.job.history[-1] if work.job.history and refers_back(work.message) else None
    ranked = work.index.rank(f"{work.message}\n{past.request.message if past else ''}", size)
    just_changed = [path for path in past.outcome.files_written if path in files] if past else []
    paths = dict.fromkeys([*just_changed, *(file.path for file in ranked), *files])
    best, runner_up, *_ = [*(file.score for file in ranked), 0, 0]
    is_clear = len(files) == 1 or (not just_changed and best > CLEAR_LEAD * runner_up)
    return list(paths)[:size], is_clear


async def choose_files(work: Work, *, ask_intent: bool) -> Choice:
    """With `ask_intent`, the same call settles whether a change is wanted at all."""
    began = time.monotonic()
    choice = await _choose(work, ask_intent)
    seconds = round(time.monotonic() - began, 3)
    work.tally.metrics = replace(work.tally.metrics, choosing_seconds=seconds)
    return choice


async def _choose(work: Work, ask_intent: bool) -> Choice:
    named = await asyncio.to_thread(named_files, work)
    if named.files and not ask_intent:
        return named
    paths, is_clear = await asyncio.to_thread(shortlist, work)
    if not ask_intent and (not paths or (work.guided and is_clear)):
        return Choice(paths[:1], "ranking", named.missing)

    answer = await _ask(work, paths, ask_intent)
    if ask_intent:
        stop_at_question(answer)
    if named.files:
        return named
    wanted = strings_in(answer.get("files"))
    if wanted is None:
        count = GUIDED_RANKING_FALLBACK if work.guided else RANKING_FALLBACK
        return Choice(paths[:count], "ranking", named.missing)
    choice = sort_out(work, wanted)
    return replace(choice, missing=[*named.missing, *choice.missing])


async def _ask(work: Work, paths: Sequence[str], ask_intent: bool) -> dict[str, object]:
    entries = (_entry(work, path) for path in paths)
    listing = lines_within(entries, work.calls.model.window / 3)
    fields: dict[str, Schema] = {"intent": INTENT} if ask_intent else {}
    if listing:
        fields["files"] = list_of(one_of(paths[: len(listing)]), FILE_LIMIT)
    question = prompts.user(
        "choose_files",
        listing=listing,
        earlier=earlier_exchanges(work),
        request=work.message,
        ask_intent=ask_intent,
        to_change=work.guided,
        limit=FILE_LIMIT,
    )
    return await work.calls.choose(
        "choose files", [prompts.system("system"), question], record_of(**fields)
    )


def _entry(work: Work, path: str) -> str:
    file = work.index.files()[path]
    entry = f"{path} ({file.size} B): {file.summary}".rstrip(": ")
    if work.guided:
        return entry
    request = work.message.lower()
    named_first = sorted(file.symbols, key=lambda symbol: symbol.name.lower() not in request)
    return "\n  ".join([entry, *lines_within((s.signature for s in named_first), 60)])
