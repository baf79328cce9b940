"""Fits lines that a model wrote into the place that they were meant for."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from orchestrator.changes.markers import indent_of
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.guided.completion import UnusableError
from orchestrator.pipeline.guided.parts import Part, statement_at
from orchestrator.pipeline.guided.syntax import has_error

MOST_REPEATED = 3
_STATEMENT = re.compile(r"\w.*[=(].*[^,>{:(]")
_WORD = re.compile(r"[\w$]+")


def fit(draft: Draft, part: Part, span: range, code: str) -> None:
    """Replace some of a part's lines. The model may well have written their neighbours too."""
    new = code.strip("\n").split("\n") if code.strip() else []
    old, file = part.lines, draft.lines(part.path)
    starts, stops = {span.start}, {span.stop}
    if new:
        starts |= {at for at in range(span.start) if old[at].strip() == new[0].strip()}
        stops |= {at + 1 for at in range(span.stop, len(old)) if old[at].strip() == new[-1].strip()}
        stops |= {max(span.stop, statement_at(part, span.start).stop)} if span else set()

    def cost(edit: tuple[int, int, list[str]]) -> tuple[bool, int, int]:
        first, last, lines = edit
        same = sum(
            b.size for b in SequenceMatcher(None, file[first:last], lines).get_matching_blocks()
        )
        return (
            has_error(part.path, "\n".join([*file[:first], *lines, *file[last:]])),
            len(lines) + last - first - 2 * same,
            -first,
        )

    edits = (_in_file(part, file, range(start, stop), new) for start in starts for stop in stops)
    first, last, lines = min(edits, key=cost)
    before, after = ([line.strip() for line in each] for each in (file[first:last], lines))
    if before == after:
        raise UnusableError("The code came back unchanged.")
    meant = {old[at].strip() for at in span}
    if len(set(before) - set(after) - meant - {""}) > len(set(after) - set(before)):
        raise UnusableError("The reply left out lines that it was not asked to change.")
    following = {line.strip() for line in file[last : part.rows[-1] + 1]} - set(before)
    if span and len(set(filter(_STATEMENT.fullmatch, after)) & following) >= MOST_REPEATED:
        raise UnusableError("The reply went on into the lines that follow, which would run twice.")
    put(draft, part.path, first, last, lines)


def is_sibling(part: Part, span: range, code: str, request: str) -> bool:
    """Asked to replace a block, a model may write its like for the request's subject instead."""
    block = statement_at(part, span.start)
    old, new = part.lines[block.start : block.stop], code.strip().split("\n")
    if not span.start or len(old) < 3:
        return False
    asked, written = set(_WORD.findall(request)), set(_WORD.findall(code))
    dropped = set(_WORD.findall(old[0])) - written - asked
    brought = set(_WORD.findall(new[0])) & asked - set(_WORD.findall("\n".join(old)))
    if len(new) == 1:  # Only its opening line, which the old body would no longer fit.
        return bool(brought and dropped & set(_WORD.findall("\n".join(old[1:]))))
    before, after = ({line.strip() for line in each if _WORD.search(line)} for each in (old, new))
    return bool(dropped and brought) and len(new) > 2 and len(before & after) < len(before) / 2


def put(draft: Draft, path: str, first: int, last: int, lines: Sequence[str]) -> None:
    if refused := draft.splice(path, first, last, lines):
        raise UnusableError(refused[0].message)


def _in_file(
    part: Part, file: Sequence[str], span: range, new: Sequence[str]
) -> tuple[int, int, list[str]]:
    """As rows of the file, and their new lines. A docstring among them stays under its header."""
    if not span:
        after = part.rows[span.start - 1] + 1
        neighbours = [line for line in part.lines[span.start - 1 :] if line.strip()][:2]
        return after, after, indented(new, max(map(indent_of, neighbours), key=len))
    rows = part.rows[span.start : span.stop]
    lines = indented(new, indent_of(part.lines[span.start]))
    hidden = [row for row in range(rows[0], rows[-1]) if row not in rows]
    if hidden and not any(line.strip() == file[hidden[0]].strip() for line in lines):
        header = next((at for at, line in enumerate(lines) if line.rstrip().endswith(":")), -1)
        lines[header + 1 : header + 1] = [file[row] for row in hidden]
    return rows[0], rows[-1] + 1, lines


def indented(lines: Sequence[str], indent: str) -> list[str]:
    """Moved so that the first has this indentation. Often only the first has lost its own."""
    given = indent_of(lines[0]) if lines else ""
    others = [indent_of(line) for line in lines[1:] if line.strip()]
    opens = bool(lines) and lines[0].rstrip().endswith(":")
    if others and not given and all(len(each) >= len(indent) + opens for each in others):
        return [indent + lines[0], *lines[1:]]
    return [
        indent + line[len(given) :] if line.startswith(given) and line.strip() else line.rstrip()
        for line in lines
    ]
