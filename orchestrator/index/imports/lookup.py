"""Questions about a tree that resolving asks again and again."""

import posixpath
from collections.abc import Iterable
from functools import cache

from orchestrator.core.tree import Tree


class Lookup:
    """Remembers its answers, so it must not outlive a change to the tree."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.is_file = cache(tree.is_file)
        self.is_dir = cache(tree.is_dir)

    def first(self, paths: Iterable[str]) -> str | None:
        return next(filter(self.is_file, paths), None)

    def nearest(self, folder: str, name: str) -> str | None:
        return self.first(join(above, name) for above in folders_up(folder))


def join(*parts: str) -> str:
    """The project's root is the empty path."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def folders_up(folder: str) -> list[str]:
    """The folder, then each one above it, ending with the root."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:count]) for count in range(len(parts), -1, -1)]


def leaves_project(path: str) -> bool:
    return path.startswith(("../", "/")) or path == ".."
