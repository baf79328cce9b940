"""Carries a hunk's new lines over to the indentation that the file really has."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from orchestrator.changes.markers import indent_of

_TAB = 4


def _width(line: str) -> int:
    return len(indent_of(line).expandtabs(_TAB))


def _levels(search: Sequence[str], found: Sequence[str]) -> list[tuple[int, int]]:
    return [(_width(s), _width(f)) for s, f in zip(search, found, strict=True) if s.strip()]


def has_same_shape(search: Sequence[str], found: Sequence[str]) -> bool:
    """Lines that the hunk aligns are aligned in the file. Its first often loses its indentation."""
    levels = set(_levels(search, found)[1:])
    return len(levels) == len(dict(levels))


def reindent(
    replace: Sequence[str], search: Sequence[str], found: Sequence[str], file: Sequence[str]
) -> list[str]:
    pairs = [(indent_of(s), indent_of(f)) for s, f in zip(search, found, strict=True) if s.strip()]
    first = next(filter(str.strip, replace), "")
    if all(written == real for written, real in pairs):
        return list(replace)
    if pairs[0][0] != indent_of(first) == pairs[0][1]:
        return list(replace)  # only the SEARCH half drifted
    levels = _levels(search, found)
    known, scale = dict(levels), _scale(levels, [*search, *replace], file)
    indents = Counter(line[0] for line in [*found, *file] if line.strip() and indent_of(line))
    uses_tabs = indents["\t"] > indents[" "]

    def moved(line: str) -> str:
        width = _width(line)
        nearest = min(known, key=lambda level: (abs(level - width), -level))
        width = max(0, known[nearest] + round((width - nearest) * scale))
        indent = "\t" * (width // _TAB) + " " * (width % _TAB) if uses_tabs else " " * width
        return indent + line.lstrip(" \t")

    lines = [moved(line) if line.strip() else line for line in replace]
    if first and indent_of(first) == pairs[0][0]:
        lines[replace.index(first)] = pairs[0][1] + first.lstrip(" \t")
    return lines


def _scale(levels: list[tuple[int, int]], hunk: Sequence[str], file: Sequence[str]) -> float:
    """How much wider the file's levels are than the hunk's; 1 if the hunk is only shifted."""
    hunk_step, file_step = _step(hunk), _step(file)
    scale = file_step / hunk_step if hunk_step and file_step else 1
    offsets = {real - written * scale for written, real in levels}
    is_shifted = len({real - written for written, real in levels}) == 1
    fits = offsets == {0} or (len(offsets) == 1 and not is_shifted)
    is_unindented = all(written == 0 for written, _ in levels)
    return scale if fits or is_unindented else 1


def _step(lines: Sequence[str]) -> int:
    """The commonest rise in indentation from one line to the next."""
    widths = [_width(line) for line in lines if line.strip()]
    rises = Counter(b - a for a, b in pairwise(widths) if b - a > 1)
    return min(rises, key=lambda rise: (-rises[rise], rise), default=0)
