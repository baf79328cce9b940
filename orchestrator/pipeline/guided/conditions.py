"""Makes code refuse an input, by one more condition in an `if` that it has.

Shown a function, a small model copies it. Shown only the values that reach one test, for the
input to refuse and for a valid one, it can often write what tells them apart.
"""

import asyncio
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from orchestrator.index.imports.references import PYTHON
from orchestrator.pipeline import prompts
from orchestrator.pipeline.dialects import dialect_for
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.guided.completion import Completion, UnusableError
from orchestrator.pipeline.guided.fitting import put
from orchestrator.pipeline.guided.parts import Part
from orchestrator.pipeline.guided.sampling import Rating, best_of
from orchestrator.pipeline.guided.syntax import nodes_in, source_of, with_replaced, within
from orchestrator.pipeline.literals import within_brackets
from orchestrator.pipeline.reproduction import Reproduction
from orchestrator.runtime.examples import Sighting

MOST_VALUES = 3
_RAISES = ("raise_statement", "throw_statement")
_NAMES = ("identifier", "attribute", "member_expression")
_PLAIN_NAME = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_END_OF_TEST = re.compile(r":\s*(?:#.*)?$")


@dataclass(frozen=True, slots=True)
class Condition:
    path: str
    test: Node
    body: Node

    @property
    def row(self) -> int:
        return self.test.start_point.row

    @property
    def refuses(self) -> bool:
        return any(node.type in _RAISES for node in (self.body, *self.body.named_children[:1]))

    @property
    def operator(self) -> str:
        """The one that lets less through."""
        return (("&&", "||"), ("and", "or"))[self.path.endswith(PYTHON)][self.refuses]

    def opening(self, draft: Draft) -> str:
        """Its line, up to where one more condition would go."""
        head = draft.lines(self.path)[self.row].encode()[: self.test.end_point.column].decode()
        return f"{head} {self.operator}"

    def extend(self, draft: Draft, more: str) -> None:
        sides = [source_of(self.test), more]
        if not self.refuses:
            sides = [f"({side})" if re.search(r" or |\|\|", side) else side for side in sides]
        self.set(draft, f" {self.operator} ".join(sides))

    def set(self, draft: Draft, test: str) -> None:
        line = with_replaced(draft.lines(self.path)[self.row], self.test, self.test, test)
        put(draft, self.path, self.row, self.row + 1, [line])


@dataclass(frozen=True, slots=True)
class Contrast:
    condition: Condition
    refused: Mapping[str, str]
    valid: Mapping[str, str]
    """The values there, in the call to refuse and in one that must keep working."""


def conditions_in(draft: Draft, part: Part) -> Iterator[Condition]:
    """Those whose test is on one line."""
    for node in nodes_in(part.path, draft.text(part.path)):
        test, body = map(node.child_by_field_name, ("condition", "consequence"))
        if node.type in ("if_statement", "elif_clause") and test and body:
            test = test if part.path.endswith(PYTHON) else (test.named_children or [test])[0]
            if test.start_point.row == test.end_point.row and test.start_point.row in part.rows:
                yield Condition(part.path, test, body)


async def add_condition(
    reply: Completion, check: Reproduction, part: Part, rate: Callable[[], Rating]
) -> bool:
    """Whether the part has a test at which the input could be refused. Raises UnusableError."""
    work = reply.work
    if not (contrasts := await asyncio.to_thread(_contrasts, check, part)):
        return False
    contrast = contrasts[0]
    condition, is_python = contrast.condition, part.path.endswith(PYTHON)
    question = prompts.user("condition", request=work.message, contrast=contrast)
    # Begun with a test that refuses, the model goes on about that test's own subject.
    lead = "if" if is_python else "if ("
    if not condition.refuses:
        above = work.draft.lines(part.path)[condition.row - 1].strip()
        lead = f"{above}\n{condition.opening(work.draft).strip()}"

    async def write(reply: Completion) -> str:
        line = await reply.line(prompts.opening(part.path) + lead)
        return (_END_OF_TEST.sub("", line) if is_python else within_brackets(line)).strip()

    async def place(more: str) -> None:
        condition.extend(work.draft, more)

    reply = replace(reply, messages=[prompts.system("system"), question])
    before = dict(work.draft.changes)
    await best_of(effort_of(work.job).line_samples, reply, write, place, rate)
    if not (await asyncio.to_thread(rate)).is_enough:
        work.draft.changes = before
        raise UnusableError("No condition told the input to refuse from a valid one.")
    return True


def _contrasts(check: Reproduction, part: Part) -> list[Contrast]:
    """The likeliest first: a test that refuses and sees the difference, then the widest block."""
    if not (dialect := dialect_for(part.path)):
        return []
    watched, found = Draft(check.draft.original), []
    watched.changes = dict(check.draft.changes)
    conditions = list(conditions_in(watched, part))
    nodes = nodes_in(part.path, watched.text(part.path))
    for each in conditions:
        names = _names_in([n for n in nodes if each.row - 1 <= n.start_point.row <= each.row])
        each.set(watched, dialect.watching(each.row, names, source_of(each.test)))
    outcomes = replace(check, draft=watched).run().outcomes
    last_raise = max((n.start_point.row for n in nodes if _raises_in(n, part)), default=0)
    for each in conditions:
        reached = [
            (outcome, outcome.seen[each.row]) for outcome in outcomes if each.row in outcome.seen
        ]
        bad = next((seen for outcome, seen in reached if outcome.error), None)
        good = next((seen for outcome, seen in reached if not outcome.error), None)
        can_refuse = each.refuses or last_raise > each.body.end_point.row
        if not (bad and good and can_refuse) or bad.held == each.refuses:
            continue
        if names := _telling(each, bad, good):
            refused, valid = ({name: seen.values[name] for name in names} for seen in (bad, good))
            found.append(Contrast(each, refused, valid))
    return sorted(found, key=lambda c: (not c.condition.refuses, -len(source_of(c.condition.body))))


def _raises_in(node: Node, part: Part) -> bool:
    last = part.symbol.end_line if part.symbol else part.rows[-1] + 1
    return node.type in _RAISES and node.start_point.row < last


def _names_in(nodes: Sequence[Node]) -> list[str]:
    names = (source_of(node) for node in nodes if node.type in _NAMES)
    return list(dict.fromkeys(filter(_PLAIN_NAME.fullmatch, names)))


def _telling(condition: Condition, bad: Sighting, good: Sighting) -> list[str]:
    """The names whose values differ, without those that only hold them, and the test's own."""
    own = [name for name in _names_in(list(within(condition.test))) if name in bad.values]
    both = [name for name in bad.values if name in good.values]
    near = [name for name in both if name in own or not condition.refuses]
    differ = [name for name in near if bad.values[name] != good.values[name]]
    names = [*differ, *(name for name in own if name in both)] if differ else []
    inner = (name for name in names if not any(other.startswith(f"{name}.") for other in names))
    return list(dict.fromkeys(inner))[:MOST_VALUES]
