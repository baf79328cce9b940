"""Three-way merge by lines."""

from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple


class _Splice(NamedTuple):
    start: int
    end: int
    lines: tuple[bytes, ...]


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' changes to the base, or None if they overlap or the file is not text."""
    if any(b"\0" in content for content in (base, ours, theirs)):
        return None
    lines = base.splitlines(keepends=True)
    splices = sorted({*_splices(lines, ours), *_splices(lines, theirs)})
    if any(_collide(first, second) for first, second in pairwise(splices)):
        return None
    for splice in reversed(splices):
        lines[splice.start : splice.end] = splice.lines
    if not all(line.endswith((b"\n", b"\r")) for line in lines[:-1]):
        return None  # one side's last line has no newline, and the other wrote after it
    return b"".join(lines)


def _splices(base: list[bytes], content: bytes) -> list[_Splice]:
    lines = content.splitlines(keepends=True)
    return [
        _Splice(start, end, tuple(lines[low:high]))
        for action, start, end, low, high in SequenceMatcher(None, base, lines).get_opcodes()
        if action != "equal"
    ]


def _collide(first: _Splice, second: _Splice) -> bool:
    """Two insertions at one place collide too, since nothing says which comes first."""
    return second.start < first.end or first.start == second.end
