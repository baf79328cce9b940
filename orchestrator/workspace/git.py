"""What the git repository around a project says about it.

Its files are read and git is not run here, since a stranger's configuration can name programs.
"""

import os
import struct
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from orchestrator.workspace.ignore import GITIGNORE, IgnoreRules

_MAX_BYTES = 4 * 2**20


@dataclass(frozen=True, slots=True)
class _Repository:
    top: Path
    own: Path
    """The git folder of this work tree."""

    @property
    def common(self) -> Path:
        return self.own / _text(self.own / "commondir")


def branch_of(root: Path) -> str | None:
    """The branch that is checked out, or the commit if there is none."""
    head = _text(found.own / "HEAD") if (found := _repository_of(root)) else ""
    return head.removeprefix("ref: ").removeprefix("refs/heads/")[:200] or None


def committed(root: Path, paths: Collection[str]) -> Iterator[dict[str, bytes]]:
    """Those of the files that the last commit has, and then those of the one before it."""
    from dulwich.errors import FileFormatException, NotGitRepository, NotTreeError
    from dulwich.object_store import tree_lookup_path
    from dulwich.objects import Commit
    from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

    if not (repository := _repository_of(root)):
        return
    prefix = root.relative_to(repository.top)
    unreadable = (FileFormatException, NotGitRepository, UnsupportedExtension, UnsupportedVersion)
    with (
        suppress(OSError, KeyError, ValueError, zlib.error, *unreadable),
        Repo(repository.top) as repo,
    ):
        commit = repo[repo.head()]
        for _ in range(2):
            if not isinstance(commit, Commit):
                return
            files = {}
            for path in paths:
                with suppress(KeyError, NotTreeError):
                    name = os.fsencode((prefix / path).as_posix())
                    blob = tree_lookup_path(repo.__getitem__, commit.tree, name)[1]
                    files[path] = repo[blob].as_raw_string()
            yield files
            if not commit.parents:
                return
            commit = repo[commit.parents[0]]


def outer_rules(root: Path) -> IgnoreRules:
    """The rules from outside the project's own files, and the files that git tracks in it."""
    if not (repository := _repository_of(root)):
        return IgnoreRules()
    rules = _with_excludes(IgnoreRules(), "", repository)
    prefix, is_shut_out = "", False
    for name in root.relative_to(repository.top).parts:
        rules = rules.within(prefix, _read(repository.top / prefix / GITIGNORE))
        is_shut_out = is_shut_out or rules.match(prefix, name, is_folder=True)
        prefix += f"{name}/"
    tracked = _tracked(index := repository.own / "index", _stamp(index), prefix)
    # A project in a folder that the repository ignores is no part of that repository.
    return IgnoreRules() if is_shut_out and not tracked else rules.seen_from(prefix, tracked)


def with_nested_rules(rules: IgnoreRules, root: Path, prefix: str) -> IgnoreRules:
    """A repository inside the project, such as a submodule, has excludes of its own."""
    repository = _repository_at(root / prefix) if prefix else None
    return _with_excludes(rules, prefix, repository) if repository else rules


def _with_excludes(rules: IgnoreRules, prefix: str, repository: _Repository) -> IgnoreRules:
    for file in (_global_file(repository), repository.common / "info/exclude"):
        rules = rules.within(prefix, _read(file))
    return rules


def _repository_of(root: Path) -> _Repository | None:
    return next(filter(None, map(_repository_at, (root, *root.parents))), None)


def _repository_at(top: Path) -> _Repository | None:
    own = top / (_text(top / ".git").removeprefix("gitdir: ") or ".git")
    return _Repository(top, own) if _text(own / "HEAD") else None


def _global_file(repository: _Repository) -> Path:
    from dulwich.config import ConfigFile, StackedConfig
    from dulwich.ignore import default_user_ignore_filter_path

    backends = []
    with suppress(OSError, ValueError):
        if _read(own := repository.common / "config"):
            backends.append(ConfigFile.from_path(own))
    with suppress(OSError, ValueError):
        backends += StackedConfig.default_backends()
    named = default_user_ignore_filter_path(StackedConfig(backends))
    return repository.top / os.path.expanduser(named)  # noqa: PTH111 (which never raises)


@lru_cache(maxsize=32)
def _tracked(index: Path, stamp: tuple[int, ...] | None, prefix: str) -> frozenset[str]:
    """Files, and their folders with a slash at the end."""
    from dulwich.errors import ChecksumMismatch
    from dulwich.index import Index, UnsupportedIndexFormat

    try:
        paths = [os.fsdecode(path) for path in Index(index)] if stamp else []
    except (
        OSError,
        ValueError,
        AssertionError,
        struct.error,
        ChecksumMismatch,
        UnsupportedIndexFormat,
    ):
        return frozenset()  # so more is ignored, never less
    files = {path.removeprefix(prefix) for path in paths if path.startswith(prefix)}
    folders = {path[: at + 1] for path in files for at, c in enumerate(path) if c == "/"}
    return frozenset(files | folders)


def _stamp(file: Path) -> tuple[int, ...] | None:
    with suppress(OSError, ValueError):
        if file.is_file():
            info = file.stat()
            return info.st_size, info.st_mtime_ns, info.st_ino
    return None


def _read(file: Path) -> bytes:
    with suppress(OSError):
        if (stamp := _stamp(file)) and stamp[0] <= _MAX_BYTES:
            return file.read_bytes()
    return b""


def _text(file: Path) -> str:
    return _read(file).decode(errors="replace").strip()
