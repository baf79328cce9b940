"""The languages in which a check of the request can be written."""

from collections.abc import Sequence
from typing import Protocol

from orchestrator.index.project_index import ProjectIndex
from orchestrator.pipeline.dialects.node import Node
from orchestrator.pipeline.dialects.python import Python
from orchestrator.pipeline.draft import Draft

PYTHON, NODE = Python(), Node()


class Dialect(Protocol):
    command: str
    """What runs the statements."""
    fence: str
    probe: str
    """An assertion that always fails, and so tells what `result` is."""

    def covers(self, path: str) -> bool:
        """Whether a check can call the file's code."""

    def opening(self, path: str) -> str:
        """How the model's reply begins: up to where it uses that file."""

    def call_of(self, name: str, *, is_class: bool = False) -> str:
        """Up to the opening bracket."""

    def assignment(self, value: str, name: str = "result") -> str: ...

    def expecting(self, value: str) -> str: ...

    def raising(self, call: str, error: str) -> str:
        """An assertion that the call raises: the error of that name, if one is given."""

    def statements_in(self, code: str) -> list[str]:
        """As far as they can be read."""

    def example_in(self, code: str) -> list[str]:
        """The statements before `result` is set, and then its expression. Empty if it is not."""

    def imports(
        self, statements: Sequence[str], near: Sequence[str], draft: Draft, index: ProjectIndex
    ) -> list[str]: ...


def dialect_for(path: str) -> Dialect | None:
    return next((dialect for dialect in (PYTHON, NODE) if dialect.covers(path)), None)


def dialect_of(source: str) -> Dialect:
    """Of a check that was stored with its imports."""
    return NODE if source.startswith(NODE.prelude) else PYTHON
