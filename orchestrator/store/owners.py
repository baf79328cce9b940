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
        # A lock's file exists a moment before it is held, and must not be cleared away then.
        self._roll_call = FileLock(f"{database_file}.lock")

    def join(self) -> None:
        with self._roll_call:
            self._lock.acquire()

    def leave(self) -> None:
        self._lock.release()
        (self._folder / self.me).unlink(missing_ok=True)

    def alive(self) -> set[str]:
        """Also clears away the locks of the dead."""
        with self._roll_call:
            return {file.name for file in self._folder.iterdir() if _is_held(file)}


def _is_held(file: Path) -> bool:
    try:
        with FileLock(file, blocking=False):
            pass
    except Timeout:
        return True
    file.unlink(missing_ok=True)
    return False
