"""Which of the processes that share a database are alive.

Each holds a file lock, which the system drops when it dies. Unlike a process id, that stays true
across reboots and containers, and unlike a heartbeat it needs no waiting.
"""

from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout


class Owners:
    def __init__(self, database_file: Path) -> None:
        self.me = uuid4().hex
        self._folder = Path(f"{database_file}.owners")
        self._lock = FileLock(self._folder / self.me, thread_local=False)

    def join(self) -> None:
        self._lock.acquire()

    def leave(self) -> None:
        self._lock.release()
        (self._folder / self.me).unlink(missing_ok=True)

    def alive(self) -> set[str]:
        """Also clears away the locks of the dead."""
        return {file.name for file in self._folder.iterdir() if _is_held(file)}


def _is_held(file: Path) -> bool:
    try:
        with FileLock(file, blocking=False):
            file.unlink(missing_ok=True)
    except Timeout:
        return True
    except PermissionError:
        pass  # Windows does not remove an open file; filelock removes it there on release.
    return False
