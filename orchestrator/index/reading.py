"""Reads many files at once, on several cores.

Threads would mostly wait for the interpreter's lock, and `multiprocessing` would run the caller's
main script again. So each helper is this module, run as a program of its own.
"""

import json
import logging
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from orchestrator.index.indexed_file import IndexedFile, index_file
from orchestrator.index.roles import is_assembly

logger = logging.getLogger(__name__)

FILES_PER_PROCESS = 200
_MAX_PROCESSES = 8

Files = dict[str, IndexedFile | None]


def read_files(root: Path, paths: list[str]) -> Files:
    """Takes paths that a scan has vouched for. One that cannot be read has no entry."""
    count = max(1, min(len(paths) // FILES_PER_PROCESS, _cores(), _MAX_PROCESSES))
    with ExitStack() as stack:
        helpers = []
        with suppress(OSError):
            for number in range(1, count):
                helpers.append(stack.enter_context(_helper(root, paths[number::count])))
        files = _read_here(root, paths[::count])
        for process, output in helpers:
            if process.wait() == 0:
                output.seek(0)
                files |= pickle.load(output)  # Written by our own child, to a file with no name.
    # Whatever a helper failed at is done here.
    return files | _read_here(root, [path for path in paths if path not in files])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def _helper(root: Path, paths: list[str]) -> Iterator[tuple["subprocess.Popen[bytes]", IO[bytes]]]:
    with tempfile.TemporaryFile() as job, tempfile.TemporaryFile() as output:
        job.write(json.dumps([str(root), *paths]).encode())
        job.seek(0)
        # -P keeps the current folder, which may be a user's project, off the module path.
        command = [sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(
            command, stdin=job, stdout=output, stderr=subprocess.DEVNULL
        ) as child:
            try:
                yield child, output
            finally:
                child.kill()


def _read_here(root: Path, paths: list[str]) -> Files:
    files: Files = {}
    for path in paths:
        read = _index_assembly if is_assembly(path) else index_file
        try:
            files[path] = read(path, (root / path).read_bytes())
        except OSError as error:
            logger.debug("%s is left out of the index: %s", path, error)
    return files


def _index_assembly(path: str, data: bytes) -> IndexedFile | None:
    from orchestrator.index.assemblies import assembly_symbols

    symbols = assembly_symbols(path, data)
    return IndexedFile(path, len(data), symbols=tuple(symbols)) if symbols else None


if __name__ == "__main__":
    folder, *share = json.load(sys.stdin)
    pickle.dump(_read_here(Path(folder), share), sys.stdout.buffer)
