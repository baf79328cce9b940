"""A read-only view of a project. Paths are relative, with forward slashes."""

from collections.abc import Collection
from typing import Protocol


class Tree(Protocol):
    def read(self, path: str) -> bytes | None:
        """A file's bytes, ignored or not. None if there is no such file inside the project."""

    def is_file(self, path: str) -> bool: ...

    def is_dir(self, path: str) -> bool: ...

    def paths(self) -> Collection[str]:
        """Every file that is not ignored."""
