"""The store in one file, for the processes of one machine."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError

from orchestrator.core.errors import StorageError
from orchestrator.store import formats
from orchestrator.store.database import Database

T = TypeVar("T")

LOCK_SECONDS = 30


class SQLite(Database):
    def __init__(self, file: Path) -> None:
        engine = create_engine(
            URL.create("sqlite", database=str(file)),
            connect_args={"timeout": LOCK_SECONDS, "isolation_level": None},
            hide_parameters=True,
        )
        event.listen(engine, "connect", _configure)
        super().__init__(engine)
        self.file = file

    def _transact(self, query: Callable[[Connection], T], *, writes: bool) -> T:
        with self._explained(), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            return query(connection)

    def _prepare(self) -> None:
        with self._explained():
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite does not wait for its own lock when two processes switch a new file to WAL.
            with FileLock(f"{self.file}.lock", timeout=LOCK_SECONDS):
                if not self._transact(formats.is_current, writes=False):
                    self._transact(partial(formats.make_current, name=str(self.file)), writes=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DatabaseError, OSError) as error:
            cause = error.orig if isinstance(error, DatabaseError) else error
            raise StorageError(
                "storage_failed",
                f"The database {self.file} could not be used: {cause}. "
                "Check that its disk has room, and that it can be written.",
            ) from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # NORMAL survives a killed process. A power cut may lose the last commits, but breaks nothing.
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
