"""Which files a request needs: those that the user names, or else the model's choice."""

import asyncio
import posixpath
import re
import time
from collections.abc import Sequence
from dataclasses import replace

from orchestrator.core.events import Analyzing
from orchestrator.index.excerpts import relevance
from orchestrator.index.imports.references import HTML
from orchestrator.index.indexed_file import IndexedFile
from orchestrator.index.roles import Role, role_of
from orchestrator.index.symbols import ROUTINE_KINDS, Symbol
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import list_of, one_of, record_of, strings_in
from orchestrator.pipeline.context import Choice, lines_within
from orchestrator.pipeline.history import carried_over, earlier_exchanges, just_changed
from orchestrator.pipeline.work import Work

FILE_LIMIT = 5
SHORTLIST, GUIDED_SHORTLIST = 40, 8
MOST_NAMES, FEWEST_NAMES = 24, 5
RANKING_FALLBACK = 3
SOURCE_ROLES = (Role.CODE, Role.MARKUP, Role.STYLE)
FEW_WORDS_FOUND, LONGEST_TRANSLATED = 0.25, 400
MOST_PAGES, MOST_ASIDE = 20, 2
_CONTROL = re.compile(r"(<(?:a|button|label|summary)\s[^<>]{1,300})>\s*(\w[^<>\n]{0,38}\w)\s*<")
_HANDLE = re.compile(r"""\s(?:id|class|for|on\w+)=["']([^"']+)""")


def named_files(work: Work) -> Choice:
    mentions = work.index.mentioned(work.message)
    given = sort_out(work, work.job.request.files, limit=None)
    files = dict.fromkeys([*given.files, *mentions.found])
    for path in files:
        work.context.require_size(path)
    return Choice(list(files), "user", list(dict.fromkeys([*given.missing, *mentions.missing])))


def sort_out(work: Work, paths: Sequence[str], limit: int | None = FILE_LIMIT) -> Choice:
    """Drop the paths that do not exist, and those past the limit."""
    plain = dict.fromkeys(posixpath.normpath(path.replace("\\", "/")) for path in paths)
    exists = {path: work.context.tree.is_file(path) for path in plain}
    found = [path for path in plain if exists[path]]
    missing = [path for path in plain if not exists[path]]
    return Choice(found[:limit], "model", missing, found[limit:] if limit else ())


def shortlist(work: Work, failure: str = "") -> list[str]:
    """The likeliest files, best first. Where words lead nowhere, large code comes first."""
    offered, files = set(work.paths()), work.index.files()
    ranked = [file.path for file in work.index.rank(_query(work, failure), len(files))]
    others = sorted(files, key=lambda path: (files[path].only_declares, -len(files[path].symbols)))
    paths = dict.fromkeys([*just_changed(work), *ranked, *others])
    if failure:  # A failing test has its own words most, but is mended elsewhere.
        offered = {path for path in offered if role_of(path) is not Role.TEST}
    listed = [path for path in paths if path in offered]
    if work.strategy != "guided":
        return listed[:SHORTLIST]
    # Tests and documents have a request's words, and would crowd the code out of a short list.
    aside = [path for path in listed if role_of(path) not in SOURCE_ROLES]
    late = set(aside[MOST_ASIDE:])
    return sorted(listed, key=late.__contains__)[:GUIDED_SHORTLIST]


def _query(work: Work, failure: str) -> str:
    return "\n".join(filter(None, (work.search_words, work.message, carried_over(work), failure)))


def has_foreign_letters(message: str) -> bool:
    return any(each.isalpha() and not each.isascii() for each in message[:LONGEST_TRANSLATED])


async def in_english(work: Work) -> str:
    """Code is named in English, so a request in another language finds almost none of it.

    Empty for a request that finds enough. The model is asked once.
    """
    if work.translation is None:
        work.translation = ""
        if await asyncio.to_thread(work.index.share_found, work.message) < FEW_WORDS_FOUND:
            question = prompts.user("translate", request=work.message[:LONGEST_TRANSLATED])
            schema = record_of(english={"type": "string"})
            answer = await work.calls.choose("translate", [question], schema)
            work.translation = str(answer.get("english") or "")
    return work.translation


def _controls_named(work: Work) -> list[str]:
    """People know a control by its text, and code knows it by its id, class or handler."""
    pages = [path for path in work.paths() if path.endswith(HTML)][:MOST_PAGES]
    controls = (found for path in pages for found in _CONTROL.findall(work.draft.text(path)))
    named = (tag for tag, text in controls if re.search(rf"\b{re.escape(text)}\b", work.message))
    return list(dict.fromkeys(name for tag in named for name in _HANDLE.findall(tag)))


async def choose_files(work: Work, failure: str = "") -> Choice:
    """`failure` tells of a test that fails now, and that the request is about."""
    work.emit(Analyzing())
    began = time.monotonic()
    choice = await asyncio.to_thread(named_files, work)
    if not choice.files or work.strategy == "guided":  # Which also searches within the files.
        controls = await asyncio.to_thread(_controls_named, work)
        # A larger model can search for itself, and is spared the call unless it is plainly needed.
        translates = work.strategy == "guided" or has_foreign_letters(work.message)
        english = await in_english(work) if translates else ""
        work.search_words = " ".join([english, *controls]).strip()
    if not choice.files and (paths := await asyncio.to_thread(shortlist, work, failure)):
        asked = await _ask(work, paths, failure) if len(work.index.files()) > 1 else None
        chosen = asked or Choice(paths[:RANKING_FALLBACK], "ranking")
        choice = replace(chosen, missing=[*choice.missing, *chosen.missing])
    work.tally.record(choosing_seconds=round(time.monotonic() - began, 3))
    return choice


async def _ask(work: Work, paths: Sequence[str], failure: str) -> Choice | None:
    """A small model fills any list that it is allowed, so it names one file, and evidence more."""
    is_guided, query = work.strategy == "guided", _query(work, failure)
    files = [work.index.files()[path] for path in paths]
    names = await asyncio.to_thread(_names_in, files, query) if is_guided else {}
    entries = (
        [f"{path}: {', '.join(names.get(path, ()))}".rstrip(": ") for path in paths]
        if is_guided
        else await asyncio.to_thread(lambda: [_entry(file, query) for file in files])
    )
    if not (listing := lines_within(entries, work.calls.model.window / 3)):
        return None
    offered = paths[: len(listing)]
    question = prompts.user(
        "choose_files",
        listing=listing,
        earlier=earlier_exchanges(work),
        request=work.message,
        failure=failure,
        limit=0 if is_guided else FILE_LIMIT,
    )
    schema = record_of(files=list_of(one_of(offered), 1 if is_guided else FILE_LIMIT))
    answer = await work.calls.choose("choose files", [prompts.system("system"), question], schema)
    wanted = strings_in(answer.get("files"))
    return None if wanted is None else sort_out(work, wanted)


def _names_in(files: Sequence[IndexedFile], query: str) -> dict[str, list[str]]:
    """People seldom use the code's words, so the likeliest code files list most of their names."""
    names = {}
    for rank, file in enumerate((f for f in files if role_of(f.path) is Role.CODE), 1):
        symbols = [s for s in _by_fit(file, query) if not s.parent or s.kind in ROUTINE_KINDS]
        best = list(dict.fromkeys(s.name for s in symbols))[: max(MOST_NAMES // rank, FEWEST_NAMES)]
        names[file.path] = list(dict.fromkeys(s.name for s in file.symbols if s.name in best))
    return names


def _entry(file: IndexedFile, query: str) -> str:
    entry = f"{file.path} ({file.size} B): {file.summary}".rstrip(": ")
    # A bare name says no more than the summary does.
    signatures = dict.fromkeys(s.signature for s in _by_fit(file, query) if s.signature != s.name)
    return "\n  ".join([entry, *lines_within(signatures, 60)])


def _by_fit(file: IndexedFile, query: str) -> list[Symbol]:
    """First the definitions whose names fit the request best."""
    names = [symbol.name for symbol in file.symbols]
    scored = zip(relevance(names, names, query), file.symbols, strict=True)
    return [symbol for _, symbol in sorted(scored, key=lambda p: (-p[0], bool(p[1].parent)))]
