"""A project's files as they are on disk. Nothing here writes, or follows a symbolic link."""

import os
import re
import stat
from collections.abc import Callable, Collection
from pathlib import Path

from orchestrator.core.errors import InvalidError
from orchestrator.workspace.paths import is_link, reach_problem
from orchestrator.workspace.scan import FileStat, Scanner

_BOILERPLATE = re.compile(
    r"\.|(readme|licen[cs]e(-\w+)?|copying)(\.(md|txt|rst))?$|agents\.md$", re.IGNORECASE
)


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._base = f"{self.root}{os.sep}"
        self._scanner = Scanner(self.root, self.read)

    def read(self, path: str) -> bytes | None:
        try:
            return (self.root / path).read_bytes() if self.is_file(path) else None
        except FileNotFoundError:
            return None
        except PermissionError as error:
            message = f"{path} cannot be read: {error.strerror}. Check its permissions."
            raise InvalidError("unreadable_file", message) from error

    def is_file(self, path: str) -> bool:
        return stat.S_ISREG(self._mode(path))

    def is_dir(self, path: str) -> bool:
        return path in ("", ".") or stat.S_ISDIR(self._mode(path))

    def permissions(self, path: str) -> int | None:
        mode = self._mode(path)
        return mode & 0o777 if stat.S_ISREG(mode) else None

    def paths(self) -> Collection[str]:
        return self._scanner.paths()

    def scan(self, enter: Callable[[str], None] | None = None) -> dict[str, FileStat]:
        """Every file that is not ignored, secrets included.

        `enter` is called with each folder's absolute path, just before it is listed.
        """
        return self._scanner.scan(enter)

    def is_blank(self) -> bool:
        """Whether there is no work here yet: only dotfiles, a README, a licence or AGENTS.md."""
        return not self.root.is_dir() or all(
            _BOILERPLATE.match(entry.name) or (entry.is_dir() and not any(entry.iterdir()))
            for entry in self.root.iterdir()
        )

    def _mode(self, path: str) -> int:
        """Zero for a path that is absent, out of bounds or reached through a link."""
        if reach_problem(path):
            return 0
        location = self._base
        for name in path.split("/"):
            try:
                info = os.lstat(location + name)
            except (OSError, ValueError):
                return 0
            if is_link(info):
                return 0
            location += f"{name}/"
        return info.st_mode
