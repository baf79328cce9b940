"""Moves or deletes one file without a model, with the plain references to it.

Any other reference is left for the gate to find.
"""

import posixpath
import re
from pathlib import PurePosixPath

from orchestrator.changes.blocks import Delete, Rename
from orchestrator.core.findings import Finding
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.relevance import terms_in
from orchestrator.pipeline.guided.rename import rename_steps
from orchestrator.pipeline.guided.steps import MoveFile, Step
from orchestrator.pipeline.guided.wiring import module_name, relative_address
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work

_ADDRESS = re.compile(r"""(?<=["'(])[\w./-]+(?=["')?#])""")
_ONLY_LOADS = re.compile(
    r"""\s*(?:@?import ["'][^"']+["'];?|<link [^>]*>|<script [^>]*></script>)\s*"""
)
_DEFINES = re.compile(r"""\.define\(\s*["']([a-z0-9]+-[a-z0-9-]+)""")


def certain_steps(work: Work) -> list[Step]:
    """Those that follow from the wording alone: a file's move, or a definition's new name."""
    return [step] if (step := move_asked_for(work)) else rename_steps(work)


def move_asked_for(work: Work) -> MoveFile | None:
    if name := cues.deleting(work.message):
        path = _file_called(work, name) or _component_called(work, name)
        return MoveFile(path, None) if path else None
    name, goal = cues.moving(work.message) or ("", "")
    if not (path := _file_called(work, name)):
        return None
    folder, file_name = posixpath.split(path)
    folders = {posixpath.dirname(other) for other in work.index.files()}
    if posixpath.splitext(goal)[1]:
        to = goal if "/" in goal else posixpath.join(folder, goal)
    elif "/" in goal or goal in folders:
        known = [each for each in folders if f"/{each}".endswith(f"/{goal.strip('/')}")]
        to = posixpath.join(known[0] if len(known) == 1 else goal, file_name)
    else:
        to = posixpath.join(folder, goal + posixpath.splitext(path)[1])
    to = posixpath.normpath(to)
    return None if work.context.tree.is_file(to) else MoveFile(path, to)


def move(work: Work, step: MoveFile) -> list[Finding]:
    path, to, draft = step.path, step.to, work.draft
    if refused := draft.add([Rename(to, path) if to else Delete(path)]):
        return refused
    tags = _DEFINES.findall(text_of(draft.original, path))
    pages = [page for page in work.index.files() if tags and page.endswith(HTML)]
    for user in dict.fromkeys([path, *work.index.importers_of(path), *pages]):
        if now := to if user == path else user:
            for at, line in reversed(list(enumerate(draft.lines(now)))):
                if to:
                    new = [_readdressed(work, line, user, path, to)]
                else:
                    new = [] if _only_uses(work, line, user, path, tags) else [line]
                if new != [line]:
                    refused += draft.splice(now, at, at + 1, new)
    return refused


def _file_called(work: Work, name: str) -> str | None:
    found = work.index.mentioned(name).found
    # A mention also finds weight-form.js for form.js, which is too loose to delete by.
    return found[0] if len(found) == 1 and f"/{found[0]}".endswith(f"/{name}") else None


def _component_called(work: Work, name: str) -> str | None:
    if "component" not in work.message:
        return None
    scripts = (path for path in work.index.files() if path.endswith(JAVASCRIPT))
    found = [path for path in scripts if terms_in(PurePosixPath(path).stem) == terms_in(name)]
    return found[0] if len(found) == 1 else None


def _only_uses(work: Work, line: str, user: str, path: str, tags: list[str]) -> bool:
    """Whether the line does nothing but load the file, or place an element that it defines."""
    if any(re.fullmatch(rf"\s*<{tag}(?: [^>]*)?></{tag}>\s*", line) for tag in tags):
        return True
    targets = (_target(work, user, address) for address in _ADDRESS.findall(line))
    return bool(_ONLY_LOADS.fullmatch(line)) and path in targets


def _readdressed(work: Work, line: str, user: str, path: str, to: str) -> str:
    """A line of `user`, as it must read once `path` has become `to`."""
    if user.endswith(PYTHON):
        statement = rf"^(\s*from ){re.escape(module_name(path))}(?= import )"
        return re.sub(statement, lambda match: match[1] + module_name(to), line)

    def moved(match: re.Match[str]) -> str:
        old, target = match[0], _target(work, user, match[0])
        if target is None or path not in (user, target):
            return old
        new = relative_address(*(to if each == path else each for each in (user, target)))
        if posixpath.splitext(old)[1] != posixpath.splitext(target)[1]:
            new = posixpath.splitext(new)[0] + posixpath.splitext(old)[1]
        return new if old.startswith(".") else new.removeprefix("./")

    return _ADDRESS.sub(moved, line)


def _target(work: Work, user: str, address: str) -> str | None:
    """The file that `user` loads by a relative address, whose suffix may be left out."""
    place = posixpath.normpath(posixpath.join(posixpath.dirname(user), address))
    loaded = work.index.imports_of(user)
    if place in loaded or not address.startswith("."):
        return place if place in loaded else None
    stems = {posixpath.splitext(path)[0]: path for path in loaded}
    return stems.get(place) or stems.get(posixpath.splitext(place)[0])
