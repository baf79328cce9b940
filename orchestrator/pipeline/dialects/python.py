"""A check in Python. Its imports are worked out from the names that it uses."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from orchestrator.changes.changeset import ChangeSet
from orchestrator.checks.gate import Gate
from orchestrator.index.imports.addresses import address_of
from orchestrator.index.project_index import ProjectIndex
from orchestrator.index.roles import Role, role_of
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.literals import asserts_from
from orchestrator.runtime.examples import PYTHON_COMMAND, ExampleRun, run_example
from orchestrator.runtime.session import Session


class Python:
    fence = "```python\n"

    def covers(self, path: str) -> bool:
        return path.endswith(".py") and role_of(path) is not Role.TEST

    def opening(self, path: str) -> str:
        package = address_of(path, path).partition(".")[0]
        return f"{self.fence}import {package}\n\n"

    def call_of(self, name: str, *, is_class: bool = False) -> str:
        return name

    def aliases(self, path: str, draft: Draft, text: str) -> Mapping[str, str]:
        return {}

    def probing(self, value: str) -> str:
        return f"assert {value} is ..."

    def assignment(self, value: str, name: str = "result") -> str:
        return f"{name} = {value}"

    def expecting(self, value: str) -> str:
        return f"assert result == {value}"

    def holding(self, text: str, *, is_wanted: bool = True) -> str:
        return f"assert {text!r} {'in' if is_wanted else 'not in'} str(result)"

    def watching(self, key: int, names: Sequence[str], test: str) -> str:
        readers = (f"{name!r}: lambda: {name}" for name in names)
        return f"_watch({key}, {{{', '.join(readers)}}}, ({test}))"

    def proves(self, source: str, request: str) -> bool:
        is_exact = re.search(r"^assert result ==|assertRaises", source, re.M)
        return bool(is_exact) and asserts_from(self.statements_in(source), request)

    def raising(self, call: str, error: str) -> str:
        return f"with unittest.TestCase().assertRaises({error or 'Exception'}):\n    {call}"

    def run(
        self, statements: Sequence[str], changes: ChangeSet, gate: Gate, session: Session
    ) -> ExampleRun:
        return run_example(session, PYTHON_COMMAND, statements, changes)

    def statements_in(self, code: str) -> list[str]:
        return [ast.unparse(statement) for statement in _statements(code)]

    def example_in(self, code: str) -> list[str]:
        for at, statement in enumerate(statements := _statements(code)):
            match statement:
                case ast.Assign([ast.Name("result")], value):
                    return [ast.unparse(each) for each in (*statements[:at], value)]
        return []

    def imports(
        self, statements: Sequence[str], near: Sequence[str], draft: Draft, index: ProjectIndex
    ) -> list[str]:
        """A new name has its home only once the draft defines it."""
        nodes = list(ast.walk(ast.parse("\n".join(statements))))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        bound = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
        bound |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
        bound |= {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}
        bound |= {node.arg for node in nodes if isinstance(node, ast.arg)} | set(dir(builtins))
        free = dict.fromkeys(name.id for name in names if name.id not in bound)
        return [next(self._imports_of(name, near, draft, index)) for name in free]

    def _imports_of(
        self, name: str, near: Sequence[str], draft: Draft, index: ProjectIndex
    ) -> Iterator[str]:
        """The likeliest first."""
        users = [*draft.changes, *near, *index.files_with_word(name)]
        users = list(filter(self.covers, dict.fromkeys(users)))
        for path in users:
            if any(s.name == name and not s.parent for s in draft.symbols(path)):
                yield f"from {address_of(path, path)} import {name}"
        for path in filter(self.covers, [*users, *index.files()]):
            package, _, last = address_of(path, path).rpartition(".")
            if last == name:
                yield f"from {package} import {name}" if package else f"import {name}"
        for path in users:
            yield from _borrowed(name, draft.text(path))
        yield f"import {name}"


def _statements(code: str) -> list[ast.stmt]:
    lines = code.rstrip().split("\n")
    for end in range(len(lines), 0, -1):
        with suppress(SyntaxError, ValueError, RecursionError):
            return ast.parse("\n".join(lines[:end])).body
    return []


def _borrowed(name: str, source: str) -> Iterator[str]:
    """As a file of the project imports it from elsewhere."""
    with suppress(SyntaxError, ValueError):
        for node in ast.parse(source).body:
            if isinstance(node, ast.ImportFrom) and not node.level:
                same = (alias for alias in node.names if alias.name == name and not alias.asname)
                yield from (f"from {node.module} import {name}" for _ in same)
