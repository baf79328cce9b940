"""Runs a few statements, and prints how each went and which of the project's lines they ran."""

from __future__ import annotations

import ast
import builtins
import json
import os
import traceback
from collections.abc import Callable
from contextlib import suppress

from .lines import traced

LONGEST_VALUE = 200
seen: dict[int, dict[str, object]] = {}


def watch(key: int, names: dict[str, Callable[[], object]], test: object) -> bool:
    """Stands around a condition, and notes the values that reach it."""
    held = bool(test)
    if key not in seen or (held and not seen[key]["held"]):
        values = {}
        for name, read in names.items():
            with suppress(Exception):
                if not callable(read()):
                    values[name] = repr(read())[:LONGEST_VALUE]
        seen[key] = {"held": held, "values": values}
    return held


def execute(statement: ast.stmt, scope: dict[str, object]) -> None:
    """A comparison that fails says what was found: its left side, or what was searched."""
    if isinstance(statement, ast.Assert) and isinstance(test := statement.test, ast.Compare):
        sides = [test.left, *test.comparators]
        at = int(isinstance(test.ops[0], (ast.In, ast.NotIn)))
        scope["_got"] = got = eval(compile(ast.Expression(sides[at]), "<check>", "eval"), scope)
        sides[at] = ast.Name("_got", ast.Load())
        test.left, test.comparators = sides[0], sides[1:]
        statement.msg = ast.Constant(f"got {repr(got)[:LONGEST_VALUE]}")
    module = ast.fix_missing_locations(ast.Module([statement], []))
    exec(compile(module, "<check>", "exec"), scope)


def main() -> None:
    scope: dict[str, object] = {"__name__": "check"}
    lines: set[tuple[str, int]] = set()
    outcomes = []
    vars(builtins)["_watch"] = watch
    for source in json.loads(os.environ.pop("ORCHESTRATOR_EXAMPLE")):
        outcome = {"statement": source, "error": "", "message": "", "trace": ""}
        try:
            with traced(lines):
                execute(ast.parse(source).body[0], scope)
        except BaseException as error:  # pytest's own failures are no Exceptions.
            frames = "".join(traceback.format_tb(error.__traceback__)[-8:])
            outcome.update(error=type(error).__name__, message=str(error), trace=frames)
        outcomes.append({**outcome, "seen": dict(seen)})
        seen.clear()
    report = {"outcomes": outcomes, "lines": list(lines)}
    os.write(1, f"\n{json.dumps(report)}\n".encode())
    os._exit(0)  # Nothing that the code left running may print after the report.


if __name__ == "__main__":
    main()
