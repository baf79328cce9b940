"""Versions, as a chain of git commits. Each holds only the files that it touched, before and after.

Objects are read and written singly, not through dulwich's object store: that follows `alternates`
out of an untrusted folder, leaves lock files behind when killed, and is slow to import.
"""

import json
import re
import time
import zlib
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from orchestrator.changes.changeset import ChangeSet, FileChange, deleted, written
from orchestrator.workspace.disk import sync_folder, write_atomically
from orchestrator.workspace.state import StateFolder, damaged, plain, read_note

if TYPE_CHECKING:
    from dulwich.objects import ShaFile

Kind = Literal["change", "undo", "redo", "restore"]
GitObject = TypeVar("GitObject", bound="ShaFile")
_AUTHOR = b"orchestrator <orchestrator@localhost>"


@dataclass(frozen=True, slots=True)
class Version:
    id: str
    message: str
    time: float
    run: str | None
    kind: Kind
    files_written: tuple[str, ...]
    files_deleted: tuple[str, ...]
    files_unversioned: tuple[str, ...] = ()
    """Secrets and ignored files, whose contents are not kept. Going back leaves them alone."""
    undone: bool = False


@dataclass(frozen=True, slots=True)
class StoredFile:
    """`before` and `after` are blob ids. `mode` lets a deleted file come back as it was."""

    path: str
    before: str | None
    after: str | None
    renamed_from: str | None
    mode: int | None


@dataclass(frozen=True, slots=True)
class Record:
    version: Version
    parent: str
    files: tuple[StoredFile, ...]


@dataclass(frozen=True, slots=True)
class Note:
    """What a version says about itself."""

    message: str
    kind: Kind = "change"
    run: str | None = None
    unversioned: Collection[str] = ()


@dataclass(frozen=True, slots=True)
class Step:
    """An entry of the undo or redo stack: a change, and the record to revert to get across it."""

    change: Version
    record: Record


class Timeline:
    def __init__(self, records: list[Record]) -> None:
        self.records = records
        self.undoable: list[Step] = []
        self.redoable: list[Step] = []
        for record in records:
            if record.version.kind == "undo" and self.undoable:
                self.redoable.append(Step(self.undoable.pop().change, record))
            elif record.version.kind == "redo" and self.redoable:
                self.undoable.append(Step(self.redoable.pop().change, record))
            else:
                self.undoable.append(Step(record.version, record))
                self.redoable.clear()

    def versions(self) -> list[Version]:
        standing = {step.change.id for step in self.undoable}
        return [
            replace(v, undone=v.kind in ("change", "restore") and v.id not in standing)
            for v in (record.version for record in reversed(self.records))
        ]


class History:
    def __init__(self, state: StateFolder) -> None:
        self._state = state
        self._records: dict[str, Record] = {}
        self.head = state.path / "head"

    def timeline(self) -> Timeline:
        self._state.verify()
        records = []
        version = read_note(self.head)
        while version:
            if version not in self._records:
                self._records[version] = self._read_record(version)
            records.append(self._records[version])
            version = records[-1].parent
        return Timeline(records[::-1])

    def changes_of(self, record: Record) -> ChangeSet:
        return {
            file.path: FileChange(
                self._blob(file.before), self._blob(file.after), file.renamed_from
            )
            for file in record.files
        }

    def draft(self, changes: ChangeSet, modes: Mapping[str, int | None], note: Note) -> Version:
        """Stores a version. It joins the history when the journal moves the head to it."""
        from dulwich.objects import Commit, ObjectID, Tree

        files = [
            StoredFile(path, self._keep(c.before), self._keep(c.after), c.renamed_from, modes[path])
            for path, c in changes.items()
            if path not in note.unversioned
        ]
        tree = Tree()
        for blob in {blob for file in files for blob in (file.before, file.after) if blob}:
            tree.add(blob.encode(), 0o100644, ObjectID(blob.encode()))
        self._write(tree)
        facts = {
            "message": note.message,
            "time": time.time(),
            "run": note.run,
            "kind": note.kind,
            "written": written(changes),
            "deleted": deleted(changes),
            "unversioned": sorted(note.unversioned),
            "files": [asdict(file) for file in files],
        }
        commit = Commit()
        commit.tree = tree.id
        commit.parents = [ObjectID(head.encode())] if (head := self._head_id()) else []
        commit.author = commit.committer = _AUTHOR
        commit.author_time = commit.commit_time = int(time.time())
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = json.dumps(facts).encode()
        return self._read_record(self._write(commit)).version

    def _head_id(self) -> str:
        head = read_note(self.head)
        return head and _object_id(head)

    def _read_record(self, version: str) -> Record:
        from dulwich.objects import Commit

        commit = self._read(version, Commit)
        try:
            facts = json.loads(commit.message)
            files = tuple(StoredFile(**file) for file in facts["files"])
            about = (facts[key] for key in ("message", "time", "run", "kind"))
            paths = (tuple(facts[key]) for key in ("written", "deleted", "unversioned"))
            parent = commit.parents[0].decode() if commit.parents else ""
            return Record(Version(version, *about, *paths), parent, files)
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise damaged(f"version {version} is malformed") from error

    def _keep(self, content: bytes | None) -> str | None:
        from dulwich.objects import Blob

        return None if content is None else self._write(Blob.from_string(content))

    def _blob(self, name: str | None) -> bytes | None:
        from dulwich.objects import Blob

        return None if name is None else self._read(name, Blob).data

    def _location(self, name: str) -> Path:
        return plain(plain(self._state.path / "objects" / _object_id(name)[:2]) / name[2:])

    def _write(self, item: "ShaFile") -> str:
        name = item.id.decode()
        location = self._location(name)
        location.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(location, item.as_legacy_object())
        sync_folder(location.parent)
        return name

    def _read(self, name: str, kind: type[GitObject]) -> GitObject:
        from dulwich.errors import FileFormatException
        from dulwich.objects import ShaFile

        try:
            item = ShaFile.from_path(str(self._location(name)))
        except (OSError, ValueError, zlib.error, FileFormatException) as error:
            raise damaged(f"object {name} is missing or corrupt") from error
        if not isinstance(item, kind) or item.id.decode() != name:
            raise damaged(f"object {name} is corrupt")
        return item


def _object_id(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"[0-9a-f]{40}", name):
        raise damaged("it names an object wrongly")
    return name
