"""Suspect lines with one token changed. Many faults are that small, and a test can tell which."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, permutations

from rapidfuzz import fuzz
from tree_sitter import Node

from orchestrator.index.grammars import parse
from orchestrator.pipeline.actions.observation import Observation
from orchestrator.pipeline.actions.table import report
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.guided.evidence import Evidence
from orchestrator.pipeline.guided.parts import Part
from orchestrator.pipeline.work import Work
from orchestrator.runtime.session import NotRunError
from orchestrator.runtime.suspects import passes_all

_PAIRS = (
    "< <=, > >=, < >, <= >=, == !=, === !==, + -, += -=, += =, * /, / //, and or, && ||, "
    "True False, true false, min max, any all, break continue"
)
_ALTERNATIVES = [each for pair in _PAIRS.split(", ") for each in permutations(pair.split())]
_TEXTS, _NUMBERS = ("string_content", "string_fragment"), ("integer", "number")
_LEAST_LIKENESS = 80
# How likely each kind is, against a changed operator.
_MISSPELT, _UNUSED, _OPERATOR, _ARGUMENT, _OTHER_NAME = 4.0, 3.0, 1.0, 1.0, 0.6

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
        for each in await asyncio.to_thread(mutations, draft, evidence, parts):
            if time.monotonic() >= deadline:
                break
            work.calls.budget.spend(0)
            tried += 1
            draft.splice(each.path, each.row, each.row + 1, [each.line])
            changes, draft.changes = draft.changes, dict(base)
            if await asyncio.to_thread(passes_all, work.session, changes):
                draft.changes = changes
                said = f"The tests pass with {each.path}:{each.row + 1} as: {each.line.strip()}"
                report(work, "mutate", {"tried": tried}, Observation(said))
                return True
    if tried:
        said = f"None of {tried} changes of one token makes the tests pass."
        report(work, "mutate", {"tried": tried}, Observation(said, ok=False))
    return False


def mutations(draft: Draft, evidence: Evidence, parts: Sequence[Part]) -> list[Mutation]:
    """The likeliest first."""
    weights: dict[Mutation, float] = {}
    for rank, part in enumerate(parts):
        lines = draft.lines(part.path)
        for weight, first, last, text in _swaps(draft, part):
            (row, start), (last_row, end) = first.start_point, last.end_point
            weight *= evidence.suspects.get((part.path, row + 1), 0) if evidence.suspects else 1
            if weight and row == last_row:
                old = lines[row].encode()
                mutation = Mutation(
                    part.path, row, old[:start].decode() + text + old[end:].decode()
                )
                weights.setdefault(mutation, weight / (2 + rank))
    return sorted(weights, key=lambda mutation: -weights[mutation])


def _swaps(draft: Draft, part: Part) -> Iterator[_Swap]:
    syntax = parse(part.path, draft.text(part.path).encode())
    everywhere = list(_nodes(syntax.root_node)) if syntax else []
    nodes = [node for node in everywhere if node.start_point.row in part.rows]
    spellings = Counter((_kind(node), _text(node)) for node in everywhere if _kind(node))
    variables = [node for node in nodes if _kind(node) == "variable"]
    read = {_text(node) for node in variables if not _is_bound(node)}
    bound = dict.fromkeys(_text(node) for node in variables if _is_bound(node))
    for node in nodes:
        own, kind = _text(node), _kind(node)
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


def _among_arguments(arguments: Sequence[Node]) -> Iterator[_Swap]:
    """Two may be the wrong way round, or one may lack what is done to its neighbour."""
    for first, second in pairwise(arguments):
        yield _ARGUMENT, first, second, f"{_text(second)}, {_text(first)}"
        for done, bare in permutations((first, second)):
            if done.type.startswith("binary_") and done.child_count == 3 and not bare.children:
                left, operator, right = map(_text, done.children)
                yield _ARGUMENT, bare, bare, f"{left} {operator} {_text(bare)}"
                yield _ARGUMENT, bare, bare, f"{_text(bare)} {operator} {right}"


def _name_weight(old: str, new: str, *, is_read: bool) -> float:
    return (_OTHER_NAME if is_read else _UNUSED) * (0.5 + fuzz.ratio(old, new) / 100)


def _nodes(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children)


def _text(node: Node) -> str:
    return (node.text or b"").decode()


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
