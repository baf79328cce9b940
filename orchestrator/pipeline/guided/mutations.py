"""Suspect lines with one small change. Many faults are that small, and a test can tell which."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from itertools import pairwise, permutations
from operator import itemgetter

from rapidfuzz import fuzz
from tree_sitter import Node

from orchestrator.pipeline.actions.observation import Observation
from orchestrator.pipeline.actions.table import report
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.guided.evidence import Evidence, suspicion_of
from orchestrator.pipeline.guided.parts import Part, parts_of
from orchestrator.pipeline.guided.syntax import nodes_in, source_of, with_replaced, within
from orchestrator.pipeline.work import Work
from orchestrator.runtime.session import NotRunError
from orchestrator.runtime.suspects import passes_all, screened

_PAIRS = (
    "< <=, > >=, < >, <= >=, == !=, === !==, + -, += -=, += =, * /, / //, and or, && ||, "
    "True False, true false, min max, any all, some every, break continue, floor ceil round, "
    "strip lstrip rstrip, upper lower, startswith endswith, find rfind, split rsplit, "
    "append extend, pop popleft, pop shift, push unshift, match fullmatch search"
)
_ALTERNATIVES = [each for pair in _PAIRS.split(", ") for each in permutations(pair.split(), 2)]
_TEXTS, _NUMBERS = ("string_content", "string_fragment"), ("integer", "number")
_LEAST_LIKENESS = 80
_MOST_PLACES, _BATCH, _BATCH_SECONDS = 16, 400, 8
# How likely each kind is, against a changed operator.
_MISSPELT, _UNUSED, _OPERATOR, _ARGUMENT, _OTHER_NAME = 4.0, 3.0, 1.0, 1.0, 0.6
_BORROWED, _OFF_BY_ONE, _DROPPED = 0.9, 0.5, 0.4
_OPERATIONS = ("binary_operator", "boolean_operator", "binary_expression")
_CALLS, _MEMBERS = ("call", "call_expression"), ("attribute", "member_expression")
_SIMPLE = ("expression_statement", "delete_statement")

_Swap = tuple[float, Node, Node, str]
"""A weight, the first and the last node to replace, and their replacement."""


@dataclass(frozen=True, slots=True)
class Mutation:
    path: str
    row: int
    line: str


async def mend_by_mutation(work: Work, evidence: Evidence, parts: Sequence[Part]) -> bool:
    """Whether one makes the failing tests pass. If so, the draft holds it."""
    draft, base, tried = work.draft, dict(work.draft.changes), 0
    deadline = time.monotonic() + effort_of(work.job).mutation_seconds
    with suppress(NotRunError):
        candidates = await asyncio.to_thread(
            mutations, draft, evidence, _places(work, evidence, parts)
        )
        verdicts: list[bool] = []
        for each in candidates:
            if (left := deadline - time.monotonic()) <= 0:
                break
            work.calls.budget.spend(0)
            if tried == len(verdicts):
                batch = [astuple(one) for one in candidates[tried : tried + _BATCH]]
                found = await asyncio.to_thread(
                    screened, work.session, batch, min(left, _BATCH_SECONDS)
                )
                verdicts += found or [True] * len(batch)
            tried += 1
            if not verdicts[tried - 1]:
                continue
            draft.splice(each.path, each.row, each.row + 1, each.line.split("\n"))
            changes, draft.changes = draft.changes, dict(base)
            if await asyncio.to_thread(passes_all, work.session, changes):
                draft.changes = changes
                line = " ".join(each.line.split())
                said = f"The tests pass with {each.path}:{each.row + 1} as: {line}"
                report(work, "mutate", {"tried": tried}, Observation(said))
                return True
    if tried:
        said = f"None of {tried} small changes makes the tests pass."
        report(work, "mutate", {"tried": tried}, Observation(said, ok=False))
    return False


def _places(work: Work, evidence: Evidence, parts: Sequence[Part]) -> list[Part]:
    """More than the model is offered, since no reading is needed."""
    paths = dict.fromkeys(path for path, _ in evidence.suspects)
    offered = (path for path in paths if path in work.paths() and work.context.can_show(path))
    others = [part for path in offered for part in parts_of(work.draft, path)]
    others.sort(key=lambda part: -suspicion_of(part, evidence))
    return list(dict.fromkeys([*parts, *others]))[:_MOST_PLACES]


def mutations(draft: Draft, evidence: Evidence, parts: Sequence[Part]) -> list[Mutation]:
    """The likeliest first."""
    weights: dict[int, tuple[float, Mutation]] = {}
    for rank, part in enumerate(parts):
        lines = draft.lines(part.path)
        for weight, first, last, text in _swaps(draft, part):
            row = first.start_point.row
            weight *= evidence.suspects.get((part.path, row + 1), 0) if evidence.suspects else 1
            if weight and row == last.end_point.row:
                line = with_replaced(lines[row], first, last, text)
                whole = hash("\n".join([part.path, *lines[:row], line, *lines[row + 1 :]]))
                found = weight / (2 + rank), Mutation(part.path, row, line)
                weights[whole] = max(weights.get(whole, found), found, key=itemgetter(0))
    return [each for _, each in sorted(weights.values(), key=itemgetter(0), reverse=True)]


def _swaps(draft: Draft, part: Part) -> Iterator[_Swap]:
    everywhere = nodes_in(part.path, draft.text(part.path))
    nodes = [node for node in everywhere if node.start_point.row in part.rows]
    spellings = Counter((_kind(node), source_of(node)) for node in everywhere if _kind(node))
    variables = [node for node in nodes if _kind(node) == "variable"]
    read = {source_of(node) for node in variables if not _is_bound(node)}
    bound = dict.fromkeys(source_of(node) for node in variables if _is_bound(node))
    yield from _borrowed(nodes, everywhere, part)
    for node in nodes:
        yield from _of_operands(node)
        own, kind = source_of(node), _kind(node)
        if node.type in ("argument_list", "arguments"):
            yield from _among_arguments(node.named_children)
        if node.children or node.type == "comment":
            continue
        others = [(_OPERATOR, new) for old, new in _ALTERNATIVES if old == own and kind != "text"]
        if node.type in _NUMBERS and own.isdecimal():
            others += [(_OPERATOR, str(int(own) + step)) for step in (1, -1)]
        if node.type in ("not", "!"):
            others.append((_OPERATOR, ""))
        if spellings[kind, own] == 1:
            alike = (text for sort, text in spellings if sort == kind)
            others += [(_MISSPELT, t) for t in alike if fuzz.ratio(t, own) >= _LEAST_LIKENESS]
        if own in bound and kind == "variable" and not _is_bound(node):
            others += [(_name_weight(own, name, is_read=name in read), name) for name in bound]
        yield from ((weight, node, node, new) for weight, new in others if new != own)


def _of_operands(node: Node) -> Iterator[_Swap]:
    """One may be too many, or off by one."""
    if node.type in _OPERATIONS:
        # Rather than turn it into `+ 0`.
        weight = 2 * _OPERATOR if source_of(node).endswith(("+ 1", "- 1")) else _DROPPED
        yield from ((weight, node, node, source_of(side)) for side in node.named_children[:1])
        yield from ((_DROPPED, node, node, source_of(side)) for side in node.named_children[1:])
    parent = node.parent.type if node.parent else ""
    is_count = (
        parent in ("slice", "keyword_argument") or _is(node, "subscript") or _is(node, "index")
    )
    if is_count and node.type in ("identifier", *_CALLS, *_MEMBERS) and not _is(node, "name"):
        yield from ((_OFF_BY_ONE, node, node, f"{source_of(node)} {sign} 1") for sign in "-+")


def _borrowed(nodes: Sequence[Node], everywhere: Sequence[Node], part: Part) -> Iterator[_Swap]:
    """What was left out here, the file often does elsewhere: a statement, or a call on a value."""
    known = {source_of(node) for node in nodes if node.type == "identifier"}
    own = {source_of(node) for node in nodes}

    def fits(node: Node) -> bool:
        used = {
            source_of(n) for n in within(node) if _kind(n) == "variable" and not _is(n, "function")
        }
        is_short = node.start_point.row == node.end_point.row
        return is_short and bool(used) and used <= known and source_of(node) not in own

    values = [node for node in nodes if node.type in ("identifier", *_CALLS, *_MEMBERS)]
    values = [
        n for n in values if _kind(n) != "member" and not (_is_bound(n) or _is(n, "function"))
    ]
    statements = [node for node in nodes if node.type.endswith("_statement")]
    for donor in (n for n in everywhere if n.type in (*_SIMPLE, *_CALLS, *_OPERATIONS) and fits(n)):
        text, distance = source_of(donor), abs(donor.start_point.row - part.rows[0])
        weight = _BORROWED / (1 + distance / 100)
        if donor.type not in _SIMPLE:
            inner = _operands(donor)
            yield from ((weight, n, n, text) for n in values if source_of(n) in inner)
            continue
        for each in statements:
            gap = "\n" + " " * each.start_point.column
            if each.type in _SIMPLE:
                yield weight, each, each, source_of(each) + gap + text
            first = next(node for node in within(each) if not node.children)
            yield weight, first, first, text + gap + source_of(first)


def _operands(node: Node) -> set[str]:
    """Of an operation, its sides. Of a call, its only argument, or its object if it has none."""
    if node.type in _OPERATIONS:
        return set(map(source_of, node.named_children))
    callee, given = node.named_children[0], node.named_children[-1].named_children
    found = given if given else callee.named_children[:1]
    return set(map(source_of, found)) if len(found) == 1 else set()


def _among_arguments(arguments: Sequence[Node]) -> Iterator[_Swap]:
    """Two may be the wrong way round, or one may lack what is done to its neighbour."""
    for first, second in pairwise(arguments):
        yield _ARGUMENT, first, second, f"{source_of(second)}, {source_of(first)}"
        for done, bare in permutations((first, second)):
            if done.type.startswith("binary_") and done.child_count == 3 and not bare.children:
                left, operator, right = map(source_of, done.children)
                yield _ARGUMENT, bare, bare, f"{left} {operator} {source_of(bare)}"
                yield _ARGUMENT, bare, bare, f"{source_of(bare)} {operator} {right}"


def _name_weight(old: str, new: str, *, is_read: bool) -> float:
    return (_OTHER_NAME if is_read else _UNUSED) * (0.5 + fuzz.ratio(old, new) / 100)


def _kind(node: Node) -> str:
    """Of a token that could be mistaken for another of its kind."""
    if node.type in _TEXTS:
        return "text"
    if node.type.endswith("identifier"):
        return "variable" if node.type == "identifier" and not _is(node, "attribute") else "member"
    return ""


def _is_bound(node: Node) -> bool:
    parent = node.parent.type if node.parent else ""
    if parent.endswith(("assignment", "assignment_expression", "declarator", "parameter")):
        return any(_is(node, field) for field in ("left", "name", "pattern"))
    return parent.endswith("parameters") or (parent.startswith("for_") and _is(node, "left"))


def _is(node: Node, field: str) -> bool:
    return bool(node.parent and node.parent.child_by_field_name(field) == node)
