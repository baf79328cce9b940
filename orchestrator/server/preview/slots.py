"""Which project owns which number. A number is a preview's port, or its label in a domain.

A browser keeps `localStorage` by origin, so a number stays with its project across restarts and
is never given to another.
"""

import json
import os
import random
from contextlib import suppress
from pathlib import Path

from orchestrator.core.errors import StorageError

# Above the ports that browsers block, and below those that systems hand to outgoing connections.
NUMBERS = range(20_000, 32_768)


class Slots:
    """Stored as lines of `[number, folder]`. The last line wins, and a null folder retires it."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._known: dict[int, Path | None] = {}
        self._bytes_read = 0

    @property
    def _owners(self) -> dict[int, Path | None]:
        """Other servers may add to the file."""
        # Opened each time, as only then does NFS ask whether it has changed.
        with suppress(FileNotFoundError), self._file.open("rb") as file:
            if os.fstat(file.fileno()).st_size != self._bytes_read:
                content = file.read()
                self._bytes_read = len(content)
                for line in content.splitlines():
                    with suppress(ValueError, TypeError):  # A line that a crash cut short.
                        number, folder = json.loads(line)
                        self._known[int(number)] = Path(folder) if folder else None
        return self._known

    def owner(self, number: int) -> Path | None:
        return self._owners.get(number)

    def of(self, root: Path) -> list[int]:
        """Oldest first. A project has more than one if another program once held its port."""
        return [number for number, owner in self._owners.items() if owner == root]

    def named(self, name: str) -> dict[int, Path]:
        return {n: owner for n, owner in self._owners.items() if owner and owner.name == name}

    def claim(self, root: Path) -> int:
        start, used = random.randrange(len(NUMBERS)), self._owners
        for offset in range(len(NUMBERS)):
            if (number := NUMBERS[start - offset]) not in used:
                self.assign(number, root)
                return number
        raise StorageError(
            "previews_exhausted",
            f"Every preview address has been used. Delete {self._file} and restart the service.",
        )

    def assign(self, number: int, root: Path | None) -> None:
        self._owners[number] = root
        # On a full disk the number still holds until the service stops.
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([number, str(root) if root else None]))
