"""The lines that git shows were just changed, where a new fault most often is."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

from orchestrator.changes.encoding import decode
from orchestrator.index.roles import role_of
from orchestrator.pipeline.choice import SOURCE_ROLES, shortlist
from orchestrator.pipeline.work import Work
from orchestrator.workspace.git import committed

UNCHANGED = 0.5
"""What is left of the suspicion of other lines."""

Line = tuple[str, int]


def with_recent_edits(work: Work, suspects: Mapping[Line, float]) -> Mapping[Line, float]:
    """The edits since the last commit, or else that commit's: those that ran, if that is known."""
    near = [path for path, _ in suspects] or shortlist(work)
    paths = [path for path in dict.fromkeys(near) if role_of(path) in SOURCE_ROLES]
    for files in committed(work.job.project.workspace.root, paths):
        edited = {
            (path, line)
            for path, old in files.items()
            for line in _edited(decode(old).splitlines(), work.draft.text(path).splitlines())
        }
        if recent := edited & suspects.keys() if suspects else edited:
            others = {line: UNCHANGED * score for line, score in suspects.items()}
            return others | dict.fromkeys(sorted(recent), 1.0)
    return suspects


def _edited(old: list[str], new: list[str]) -> Iterator[int]:
    """Counted from 1. Lines that went are marked by their neighbours."""
    changes = SequenceMatcher(None, old, new).get_opcodes() if old != new else ()
    for kind, _, _, start, stop in changes:
        if kind != "equal":
            yield from range(start + 1, stop + 1) or (start, start + 1)
