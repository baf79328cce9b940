"""A file as the parts that can be shown and changed alone: its definitions, and what is between."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from orchestrator.changes.markers import indent_of
from orchestrator.index.grammars import parse
from orchestrator.index.imports.references import PYTHON
from orchestrator.index.symbols import ROUTINE_KINDS, Symbol
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.guided.syntax import nodes_in

LONGEST_PART = 45
_STATEMENTS = ("statement", "declaration", "definition")
_CLOSERS = ("}", ")", "]", "</", "else", "elif", "except", "finally", "catch")


@dataclass(frozen=True, slots=True)
class Part:
    path: str
    symbol: Symbol | None
    rows: tuple[int, ...]
    """Its lines, counted from 0. A docstring's are left out: a model would only copy them."""
    lines: tuple[str, ...]
    is_whole: bool
    """Whether it is all of its symbol."""
    remarks: str
    """Its docstring and the comment above it, which help to find it."""

    @property
    def name(self) -> str:
        name = self.symbol.full_name if self.symbol else self.path
        return name if self.is_whole else f"{name} from line {self.rows[0] + 1}"

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def holds(self, line: int) -> bool:
        return self.rows[0] < line <= self.rows[-1] + 1


def parts_of(draft: Draft, path: str) -> list[Part]:
    lines = draft.lines(path)
    owners = _owners(draft.symbols(path), len(lines))
    docstrings, comments = _remark_rows(path, "\n".join(lines))
    visible = (row for row in range(len(lines)) if row not in docstrings)
    pieces = [
        (owner, rows)
        for owner, run in groupby(visible, owners.__getitem__)
        for rows in _split(_trimmed(list(run), lines), lines)
        if _has_code([row for row in rows if row not in comments], lines, owner)
    ]
    counts, parts = Counter(owner for owner, _ in pieces), []
    for owner, rows in pieces:
        first = rows[0]
        while first - 1 in comments:
            first -= 1
        remarks = "\n".join(lines[row] for row in range(first, rows[-1]) if row not in rows)
        code = tuple(lines[row] for row in rows)
        parts.append(Part(path, owner, tuple(rows), code, counts[owner] == 1, remarks))
    return parts


def whole_file(draft: Draft, path: str) -> Part:
    lines = draft.text(path).rstrip().split("\n")
    return Part(path, None, tuple(range(len(lines))), tuple(lines), is_whole=True, remarks="")


def _owners(symbols: Sequence[Symbol], count: int) -> list[Symbol | None]:
    """For each line, the definition that it is edited with. A short function keeps its own."""
    owners: list[Symbol | None] = [None] * count
    defined = {s.full_name for s in symbols if s.kind in ROUTINE_KINDS or s.is_type}
    # As `exports.parse = parse` does, a line may only pass a definition on.
    own = (s for s in symbols if s.kind != "variable" or s.full_name not in defined)
    for symbol in (s for s in own if s.kind not in ("id", "namespace")):
        outer = owners[symbol.line - 1]
        is_unit = symbol.kind in ROUTINE_KINDS or symbol.is_type or symbol.kind == "property"
        is_long = outer and outer.end_line - outer.line > LONGEST_PART
        holds_members = outer and (is_long or outer.kind not in (*ROUTINE_KINDS, "interface"))
        if not outer or (is_unit and holds_members):
            for row in range(symbol.line - 1, min(symbol.end_line, count)):
                owners[row] = symbol
    return owners


def statement_at(part: Part, at: int) -> range:
    """The positions in a part of the line at `at`, and of the block that it opens."""
    lines, depth, end = part.lines, len(indent_of(part.lines[at])), at + 1
    for later in range(at + 1, len(lines)):
        own = len(indent_of(lines[later]))
        if own > depth or (own == depth and end > at + 1 and _closes(lines[later])):
            end = later + 1 if lines[later].strip() else end
        elif lines[later].strip():
            break
    return range(at, end)


def start_of_statement(draft: Draft, part: Part, at: int, most: int) -> int:
    """A line may carry on a statement of at most so many, which cannot be changed without it."""
    syntax = parse(part.path, draft.text(part.path).encode())
    point = part.rows[at], len(indent_of(part.lines[at]))
    node = syntax and syntax.root_node.descendant_for_point_range(point, point)
    while node and not node.type.endswith(_STATEMENTS):
        node = node.parent
    if not node or node.end_point.row - node.start_point.row >= most:
        return at
    return part.rows.index(node.start_point.row) if node.start_point.row in part.rows else at


def block_around(part: Part, at: int, most: int) -> range:
    """The largest statement that holds a line, and has at most so many."""
    starts = (n for n in range(at + 1) if part.lines[n].strip() and not _closes(part.lines[n]))
    blocks = (statement_at(part, start) for start in starts)
    return next((b for b in blocks if at in b and len(b) <= most), range(at, at + 1))


def _closes(line: str) -> bool:
    return line.strip().startswith((*_CLOSERS, "/>"))


def _has_code(rows: Sequence[int], lines: Sequence[str], owner: Symbol | None) -> bool:
    """The line that opens a class is nothing to edit on its own."""
    count = sum(any(map(str.isalnum, lines[row][:200])) for row in rows)
    return count > (owner is not None and owner.kind in ("class", "element"))


def _trimmed(rows: list[int], lines: Sequence[str]) -> list[int]:
    filled = [at for at, row in enumerate(rows) if lines[row].strip()]
    return rows[filled[0] : filled[-1] + 1] if filled else []


def _split(rows: list[int], lines: Sequence[str]) -> Iterator[list[int]]:
    """A long run is cut where the code is least nested, after a blank line if it has one."""

    def depth(at: int) -> tuple[bool, int, bool, int]:
        line, is_after_gap = lines[rows[at]], not lines[rows[at - 1]].strip()
        return not line.strip() or _closes(line), len(indent_of(line)), not is_after_gap, -at

    while len(rows) > LONGEST_PART:
        cut = min(range(LONGEST_PART // 4, LONGEST_PART), key=depth)
        yield _trimmed(rows[:cut], lines)
        rows = rows[cut:]
    yield rows


def _remark_rows(path: str, text: str) -> tuple[set[int], set[int]]:
    """The lines that hold only a docstring, and those that hold only a comment."""
    lines, docstrings, comments = text.split("\n"), set[int](), set[int]()
    for node in nodes_in(path, text):
        row, column = node.start_point
        is_string = node.type == "expression_statement" and node.children[0].type == "string"
        is_remark = node.type == "comment" or (is_string and path.endswith(PYTHON))
        if is_remark and not lines[row][:column].strip():
            (docstrings if is_string else comments).update(range(row, node.end_point.row + 1))
    return docstrings, comments
