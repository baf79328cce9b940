"""The app's data that can be found by name: projects, files, symbols, versions and past runs."""

import asyncio
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from orchestrator.chat.turn import Turn
from orchestrator.core.events import Result
from orchestrator.pipeline.project import Project

KINDS = ("project", "file", "symbol", "version", "run")
KIND_WORDS = {
    **{kind: kind for kind in KINDS},
    **dict.fromkeys(("app", "workspace"), "project"),
    **dict.fromkeys(("module", "stylesheet", "script", "page"), "file"),
    **dict.fromkeys(("function", "method", "class", "constant", "variable", "type"), "symbol"),
    **dict.fromkeys(("change", "commit"), "version"),
    "request": "run",
    "component": "",
}
"""The words that people use for each kind. Empty is a file or a symbol."""
CLOSE_ENOUGH = 80


@dataclass(frozen=True, slots=True)
class Matches:
    items: Sequence[Result]
    how: Literal["exact", "substring", "fuzzy"]


async def things(turn: Turn, kind: str, project: Project) -> list[Result]:
    """Read from the disk each time, so that what was deleted is never found."""
    if kind == "project":
        return [Result(kind, name, name) for name in await turn.surroundings.projects()]
    if kind == "run":
        runs = (past for past in await turn.surroundings.past_runs() if not past.answer)
        return [Result(kind, _title(run.request.message), project.name) for run in runs][::-1]
    return await asyncio.to_thread(_in_project, kind, project)


def _title(message: str) -> str:
    return " ".join(message.split())[:100]


def _in_project(kind: str, project: Project) -> list[Result]:
    name = project.name
    if kind == "version":
        versions = (version for version in project.workspace.versions() if not version.undone)
        return [Result(kind, _title(version.message), name) for version in versions]
    found = []
    if kind != "symbol":
        paths = sorted(project.workspace.paths())
        found += [Result("file", posixpath.basename(path), name, path) for path in paths]
    if kind != "file":
        project.index.refresh()
        symbols = (s for file in project.index.files().values() for s in file.symbols)
        found += [Result(s.kind, s.name, name, s.module, s.line) for s in symbols]
    return found


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def find(name: str, among: Sequence[Result]) -> Matches:
    """An exact name comes first, then a substring, then a likely misspelling."""
    literal = [item for item in among if name in (item.name, item.kind == "file" and item.path)]
    if literal or not (wanted := _key(name)):
        return Matches(literal, "exact")
    keys = [_key(item.name) for item in among]
    if exact := [item for item, key in zip(among, keys, strict=True) if key == wanted]:
        return Matches(exact, "exact")
    files = (item for item in among if item.kind == "file")
    if stems := [item for item in files if _key(posixpath.splitext(item.name)[0]) == wanted]:
        return Matches(stems, "exact")
    if "/" in name:
        keys = [_key(item.path or "") if item.kind == "file" else "" for item in among]
    if holding := [item for item, key in zip(among, keys, strict=True) if wanted in key]:
        return Matches(sorted(holding, key=lambda item: len(item.name)), "substring")
    return Matches([among[at] for at in _misspelt(name, among)], "fuzzy")


def _misspelt(name: str, among: Sequence[Result]) -> list[int]:
    from rapidfuzz import fuzz, process

    def tags(text: str) -> set[str]:
        return set(re.findall(r"(?<![^\W_])[^\W_](?![^\W_])|\d+", text.casefold()))

    has_suffix = bool(posixpath.splitext(name)[1])
    names = [item.name if has_suffix else posixpath.splitext(item.name)[0] for item in among]
    close = process.extract(
        name, names, scorer=fuzz.ratio, processor=_key, score_cutoff=CLOSE_ENOUGH
    )
    # "Plan B" is no misspelling of "Plan C": a lone letter or a number is what tells them apart.
    return [at for other, _, at in close if tags(name) <= tags(other)]
