"""The store in PostgreSQL, for several machines. Needs the `postgres` extra."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection, create_engine, func, select
from sqlalchemy.exc import DBAPIError

from orchestrator.core.errors import InvalidError, StorageError, UnreachableError
from orchestrator.store import formats
from orchestrator.store.database import Database

T = TypeVar("T")

PATIENCE_SECONDS = 5.0
"""A restart that is over by then goes unnoticed."""
RETRY_SECONDS = 0.25

# Left alone, the system takes hours to notice that the other machine is gone.
_DEFAULTS = {
    "fallback_application_name": "orchestrator",
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
_SETUP_LOCK = int.from_bytes(b"orchestr")


class Postgres(Database):
    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url)
        except (psycopg.ProgrammingError, ValueError):
            # libpq's own complaint can quote the password.
            raise InvalidError(
                "database_url_invalid",
                "The database URL is malformed. Write it as postgresql://USER:PASSWORD@HOST/NAME, "
                "with any special character in the password percent-encoded.",
            ) from None
        self.conninfo = make_conninfo("", **_DEFAULTS | given)  # type: ignore[arg-type]
        self.name = f"{given.get('host', '')}/{given.get('dbname', '')}"
        super().__init__(
            create_engine("postgresql+psycopg://", creator=self._connect, hide_parameters=True)
        )
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")

    def explain(self, error: BaseException, *, is_cut_off: bool = False) -> StorageError:
        reason = str(error).partition("\n")[0].rstrip(".")
        if isinstance(error, psycopg.OperationalError):
            # With no SQLSTATE there was no session to give one, and class 57P ends a session.
            is_cut_off = is_cut_off or not error.sqlstate or error.sqlstate.startswith("57P")
        if is_cut_off:
            return UnreachableError(
                "database_unreachable",
                f"The database {self.name} cannot be reached: {reason}. "
                "Check that it is running, and that --database-url is right.",
            )
        return StorageError(
            "storage_failed",
            f"The database {self.name} could not be used: {reason}. Check that it is "
            "orchestrator's alone, that this user may write to it, and that its disk has room.",
        )

    async def _run(self, query: Callable[[Connection], T], *, writes: bool) -> T:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return await super()._run(query, writes=writes)
            except UnreachableError:
                if time.monotonic() > deadline:
                    raise
            await asyncio.sleep(RETRY_SECONDS)

    def _transact(self, query: Callable[[Connection], T], *, writes: bool) -> T:
        try:
            with (self._engine if writes else self._snapshots).begin() as connection:
                return query(connection)
        except DBAPIError as error:
            cause = error.orig or error
            raise self.explain(cause, is_cut_off=error.connection_invalidated) from error
        except psycopg.Error as error:  # From a query that used the driver's own connection.
            raise self.explain(error) from error

    def _prepare(self) -> None:
        def prepare(connection: Connection) -> None:
            lock_for_setup(connection)
            formats.make_current(connection, f"The database {self.name}")

        self._transact(prepare, writes=True)

    def _connect(self) -> psycopg.Connection:
        connection = psycopg.connect(self.conninfo)
        # A process that is paused in a transaction would keep its row locks for ever.
        connection.execute("SET idle_in_transaction_session_timeout = '10s'")
        connection.commit()
        return connection


def lock_for_setup(connection: Connection) -> None:
    """Until the transaction ends, so that processes which start together take turns."""
    connection.execute(select(func.pg_advisory_xact_lock(_SETUP_LOCK)))
