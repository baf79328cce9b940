"""The connection to the store. Queries are plain functions, run here in threads."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DatabaseError

from orchestrator.core.errors import InvalidError, StorageError
from orchestrator.store.schema import FORMAT, metadata

P = ParamSpec("P")
T = TypeVar("T")

READERS = 2
LOCK_SECONDS = 30


def file_named_by(database_url: str) -> Path:
    try:
        url = make_url(database_url)
    except (ArgumentError, ValueError):
        url = None
    if not url or url.drivername != "sqlite" or url.database in (None, "", ":memory:"):
        raise InvalidError(
            "database_url_invalid", "The database URL must name a file, as sqlite:///PATH."
        )
    return Path(url.database).absolute()


class Database:
    """Has threads of its own, so that slow checks elsewhere never hold a frame back."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._engine = create_engine(
            URL.create("sqlite", database=str(file)),
            connect_args={"timeout": LOCK_SECONDS, "isolation_level": None},
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(READERS, "store-reader")

    async def open(self) -> None:
        await asyncio.wrap_future(self._writer.submit(self._prepare))

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a query on one snapshot."""
        return await self._run(self._readers, "BEGIN", lambda c: query(c, *args, **kwargs))

    async def write(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a query as one transaction. Writes happen in the order that they were asked for."""
        return await self._run(self._writer, "BEGIN IMMEDIATE", lambda c: query(c, *args, **kwargs))

    async def close(self) -> None:
        await asyncio.to_thread(self._close)

    async def _run(
        self, threads: ThreadPoolExecutor, begin: str, query: Callable[[Connection], T]
    ) -> T:
        return await asyncio.wrap_future(threads.submit(self._transact, begin, query))

    def _transact(self, begin: str, query: Callable[[Connection], T]) -> T:
        with self._explained(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            return query(connection)

    def _prepare(self) -> None:
        with self._explained():
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite does not wait for its own lock when two processes switch a new file to WAL.
            with FileLock(f"{self.file}.lock", timeout=LOCK_SECONDS):
                found = self._transact("BEGIN", _format_of)
                if found is None:
                    self._transact("BEGIN IMMEDIATE", _create)
                elif not found.isdecimal() or int(found) > FORMAT:
                    raise StorageError(
                        "format_too_new",
                        f"{self.file} has format {found}, and this release reads up to {FORMAT}. "
                        "Upgrade orchestrator, or name another database with --database-url.",
                    )
                elif int(found) < FORMAT:
                    self._transact("BEGIN IMMEDIATE", _migrate)

    def _close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self._engine.dispose()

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


def _format_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")) or 0)


def _create(connection: Connection) -> None:
    """As the migrations would, without the time that importing Alembic takes."""
    metadata.create_all(connection)
    connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)"))
    connection.execute(text("INSERT INTO alembic_version VALUES (:now)"), {"now": str(FORMAT)})


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "orchestrator.store:migrations")
    command.upgrade(config, "head")
