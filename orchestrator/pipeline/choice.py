"""Which files a request needs: named by the user, plain from the ranking, or asked of the model."""

import asyncio
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace

from orchestrator.core.records import Exchange
from orchestrator.index.ranking import Ranked
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import Schema, list_of, one_of, record_of, strings_in
from orchestrator.pipeline.context import Choice, lines_within
from orchestrator.pipeline.wording import refers_back
from orchestrator.pipeline.work import Work

FILE_LIMIT = 5
SHORTLIST, GUIDED_SHORTLIST = 40, 6
RANKING_FALLBACK, GUIDED_RANKING_FALLBACK = 3, 1
EXCHANGES_REMEMBERED = 4
INTENT: Mapping[str, Schema] = {"change": one_of(["yes", "no"])}


class NotAChangeError(Exception):
    """The model took the message for something to answer in words."""


def stop_at_question(answer: Mapping[str, object]) -> None:
    if answer.get("change") == "no":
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


def just_changed(work: Work) -> list[str]:
    """The files of the change that a follow-up leans on."""
    history = work.job.history[-1:] if refers_back(work.message) else ()
    return [p for past in history for p in past.outcome.files_written if p in work.index.files()]


def ranked_files(work: Work, demand: str = "") -> list[Ranked]:
    history = work.job.history[-1:] if refers_back(work.message) else ()
    request = "\n".join([demand or work.message, *(past.request.message for past in history)])
    return work.index.rank(request, SHORTLIST)


def shortlist(work: Work) -> list[str]:
    """The likeliest files, best first."""
    ranked = (file.path for file in ranked_files(work))
    paths = dict.fromkeys([*just_changed(work), *ranked, *work.index.files()])
    return list(paths)[: GUIDED_SHORTLIST if work.guided else SHORTLIST]


async def choose_files(work: Work, *, ask_intent: bool) -> Choice:
    """With `ask_intent`, the same call settles whether a change is wanted at all."""
    named = await asyncio.to_thread(named_files, work)
    if named.files and not ask_intent:
        return named
    paths = await asyncio.to_thread(shortlist, work)
    if not paths and not ask_intent:
        return named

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
    fields = dict(INTENT) if ask_intent else {}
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
