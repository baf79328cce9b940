"""A keyword argument that the request passes, and that a Python function does not take yet."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from orchestrator.pipeline import prompts
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.guided.completion import Completion
from orchestrator.pipeline.guided.fitting import put
from orchestrator.pipeline.guided.sampling import Rating, best_of
from orchestrator.pipeline.guided.syntax import nodes_in, source_of, with_replaced
from orchestrator.runtime.examples import Outcome

_UNEXPECTED = re.compile(r"([\w.]+)\(\) got an unexpected keyword argument '(\w+)'")
_DEFAULTS = {"True": "False", "False": "True"}


@dataclass(frozen=True, slots=True)
class Option:
    path: str
    line: int
    """Of its function's `def`."""
    name: str
    default: str


def add_option(draft: Draft, failed: Outcome, near: Sequence[str], request: str) -> Option | None:
    """Give the function the parameter, off by default. Raises UnusableError."""
    if not (error := _UNEXPECTED.match(failed.message)) or (name := error[2]) not in request:
        return None
    symbols = (symbol for path in near for symbol in draft.symbols(path))
    if not (symbol := next((s for s in symbols if s.full_name == error[1]), None)):
        return None
    given = re.search(rf"\b{name}=(\w+)", f"{failed.statement} {request}")
    default = _DEFAULTS.get(given[1] if given else "", "None")
    option = Option(symbol.module, symbol.name_line, name, default)
    listed = _field(draft, option, "parameters")
    if not listed or not (others := [n for n in listed.named_children if n.type != "comment"]):
        return None
    is_typed = default != "None" and any("typed" in node.type for node in others)
    new, last = f"{name}: bool = {default}" if is_typed else f"{name}={default}", others[-1]
    row = last.end_point.row
    if row != last.start_point.row:
        return None
    line = draft.lines(option.path)[row]
    is_alone = not line[: last.start_point.column].strip()
    joint = f",\n{line[: last.start_point.column]}" if is_alone else ", "
    longer = source_of(last) + joint + new
    put(draft, option.path, row, row + 1, with_replaced(line, last, last, longer).split("\n"))
    return option


async def adjust_result(
    reply: Completion, option: Option, failure: str, rate: Callable[[], Rating]
) -> bool:
    """Let a flag rework what its function returns, which leaves every other call as it was.

    False if it is no flag, or the function does not end by returning. Raises UnusableError.
    """
    work, body = reply.work, _field(reply.work.draft, option, "body")
    last = body.named_children[-1] if body else None
    if not (last and last.type == "return_statement" and last.named_children):
        return False
    if option.default == "None":
        return False
    value, indent = last.named_children[0], " " * last.start_point.column
    name = source_of(value) if value.type == "identifier" else "result"
    kept = [f"{name} = {source_of(value)}"] * (value.type != "identifier")
    test = f"if {'not ' * (option.default == 'True')}{option.name}:"

    async def write(reply: Completion) -> str:
        return await reply.line(f"{prompts.opening(option.path)}{test}\n    {name} =")

    async def place(new: str) -> None:
        lines = [*kept, test, f"    {name} = {new.strip()}", f"return {name}"]
        rows = last.start_point.row, last.end_point.row + 1
        put(work.draft, option.path, *rows, "\n".join(indent + n for n in lines).split("\n"))

    question = prompts.user("adjust", request=work.message, failure=failure, name=name)
    reply = replace(reply, messages=[prompts.system("system"), question])
    await best_of(effort_of(work.job).line_samples, reply, write, place, rate)
    return True


def _field(draft: Draft, option: Option, name: str) -> Node | None:
    nodes = nodes_in(option.path, draft.text(option.path))
    functions = (node for node in nodes if node.type == "function_definition")
    function = next((f for f in functions if f.start_point.row + 1 == option.line), None)
    return function.child_by_field_name(name) if function else None
