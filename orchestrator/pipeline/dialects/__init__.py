"""The languages in which a check of the request can be written."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from orchestrator.changes.changeset import ChangeSet
from orchestrator.checks.gate import Gate
from orchestrator.index.project_index import ProjectIndex
from orchestrator.pipeline.dialects.node import Node
from orchestrator.pipeline.dialects.page import Page
from orchestrator.pipeline.dialects.python import Python
from orchestrator.pipeline.draft import Draft
from orchestrator.runtime.examples import ExampleRun
from orchestrator.runtime.session import Session

PYTHON, NODE, PAGE = Python(), Node(), Page()


class Dialect(Protocol):
    def statements_in(self, code: str) -> list[str]:
        """As far as they can be read."""

    def imports(
        self, statements: Sequence[str], near: Sequence[str], draft: Draft, index: ProjectIndex
    ) -> list[str]: ...

    def run(
        self, statements: Sequence[str], changes: ChangeSet, gate: Gate, session: Session
    ) -> ExampleRun:
        """Raises NotRunError."""

    def proves(self, source: str, request: str) -> bool:
        """An example that the model made up is often too easy to prove anything."""


class CodeDialect(Dialect, Protocol):
    fence: str

    def covers(self, path: str) -> bool:
        """Whether a check can call the file's code."""

    def opening(self, path: str) -> str:
        """How the model's reply begins: up to where it uses that file."""

    def call_of(self, name: str, *, is_class: bool = False) -> str:
        """Without its bracket, which is one token with what follows it."""

    def aliases(self, path: str, draft: Draft, text: str) -> Mapping[str, str]:
        """If a module is itself a function: the text's names for it, and how a check calls it."""

    def probing(self, value: str) -> str:
        """An assertion that always fails, and so tells what the value is."""

    def assignment(self, value: str, name: str = "result") -> str: ...

    def expecting(self, value: str) -> str: ...

    def holding(self, text: str, *, is_wanted: bool = True) -> str:
        """An assertion that `result`, as text, has this in it, or has not."""

    def watching(self, key: int, names: Sequence[str], test: str) -> str:
        """A condition that also reports the values of these names."""

    def raising(self, call: str, error: str) -> str:
        """An assertion that the call raises: the error of that name, if one is given."""

    def example_in(self, code: str) -> list[str]:
        """The statements before `result` is set, and then its expression. Empty if it is not."""


def dialect_for(path: str) -> CodeDialect | None:
    return next((dialect for dialect in (PYTHON, NODE) if dialect.covers(path)), None)


def dialect_of(source: str) -> Dialect:
    """Of a check that was stored with its imports."""
    return next((each for each in (NODE, PAGE) if source.startswith(each.prelude)), PYTHON)
