"""Projects as zip files."""

import lzma
import shutil
import stat
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from orchestrator.changes.changeset import FileChange
from orchestrator.core.errors import ConflictError, InvalidError, TooLargeError
from orchestrator.workspace.disk import spare_name, storing
from orchestrator.workspace.folder import Folder
from orchestrator.workspace.ignore import STATE_FOLDER
from orchestrator.workspace.paths import check_paths, reach_problem
from orchestrator.workspace.secrets import is_secret

MAX_BYTES = 512 * 2**20
MAX_FILES = 50_000

# A stranger's .git can name programs for git to run, and their state folder is not ours.
_LEFT_OUT = {"__macosx", ".ds_store", "thumbs.db", ".git", STATE_FOLDER}
_UNREADABLE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800
_OUR_COMMENT = b"orchestrator project"


def export_zip(workspace: Folder, file: BinaryIO) -> None:
    """Every file that is neither ignored nor a secret."""
    with (
        storing("export the project"),
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        archive.comment = _OUR_COMMENT
        for path in sorted(workspace.paths()):
            if not is_secret(path):
                with suppress(FileNotFoundError):
                    archive.write(workspace.root / path, path)


def import_zip(file: BinaryIO, target: Path) -> None:
    """Makes the folder `target` from the zip, whole or not at all."""
    if target.exists():
        raise ConflictError("project_exists", f"The name {target.name!r} is taken. Choose another.")
    try:
        with storing("import the zip"), zipfile.ZipFile(file) as archive:
            _unpack(archive, _members(archive), target)
    except (*_UNREADABLE, NotImplementedError) as error:
        raise _refusal(f"it cannot be read as a zip ({error}). Make it again") from error


def _refusal(reason: str) -> InvalidError:
    return InvalidError("invalid_zip", f"The file was not imported: {reason.rstrip('.')}.")


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    members = {}
    for info in archive.infolist():
        path = _path_of(info)
        problem = reach_problem(path)
        if problem and problem.code == "path_outside":
            raise _refusal(f"{path} leads outside the project's folder")
        if stat.S_ISLNK(info.external_attr >> 16):
            raise _refusal(f"{path} is a symbolic link. Make the zip without it")
        if info.flag_bits & _ENCRYPTED_FLAG:
            raise _refusal("it has a password. Make the zip without one")
        if path in members:
            raise _refusal(f"it holds {path} twice")
        if path and not path.endswith("/") and _LEFT_OUT.isdisjoint(path.lower().split("/")):
            members[path] = info
    # zipfile never yields more than a member's stated size, so the stated sizes can be trusted.
    if len(members) > MAX_FILES or sum(info.file_size for info in members.values()) > MAX_BYTES:
        raise TooLargeError(
            "zip_too_large",
            f"The zip expands past the limit of {MAX_BYTES // 2**20} MB or {MAX_FILES:,} files. "
            "Leave out dependencies and build output.",
        )
    return members if archive.comment == _OUR_COMMENT else _without_top_folder(members)


def _path_of(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./")


def _without_top_folder(members: dict[str, zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    tops = {path.partition("/")[:2] for path in members}
    if len(tops) == 1 and tops.pop()[1]:
        return {path.partition("/")[2]: info for path, info in members.items()}
    return members


def _unpack(archive: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], target: Path) -> None:
    draft = spare_name(target)
    if findings := check_paths(draft, dict.fromkeys(members, FileChange(None, b""))):
        raise _refusal(str(findings[0]))
    draft.mkdir(parents=True)
    try:
        for path, info in members.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(info) as source, (draft / path).open("xb") as copy:
                shutil.copyfileobj(source, copy)
            if info.external_attr >> 16 & stat.S_IXUSR:
                (draft / path).chmod(0o755)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
