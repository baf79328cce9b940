"""The connection to the store. Queries are plain functions, run here in threads."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine

P = ParamSpec("P")
T = TypeVar("T")

READERS = 2


class Database(ABC):
    """Has threads of its own, so that slow checks elsewhere never hold a frame back."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(READERS, "store-reader")

    async def open(self) -> None:
        await asyncio.wrap_future(self._writer.submit(self._prepare))

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a query on one snapshot."""
        return await self._run(lambda c: query(c, *args, **kwargs), writes=False)

    async def write(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a query as one transaction. Writes happen in the order that they were asked for.

        A write must bear repeating: after a lost connection, nobody knows whether it landed.
        """
        return await self._run(lambda c: query(c, *args, **kwargs), writes=True)

    async def close(self) -> None:
        await asyncio.to_thread(self._close)

    async def _run(self, query: Callable[[Connection], T], *, writes: bool) -> T:
        threads = self._writer if writes else self._readers
        return await asyncio.wrap_future(threads.submit(self._transact, query, writes=writes))

    @abstractmethod
    def _transact(self, query: Callable[[Connection], T], *, writes: bool) -> T:
        """Raises StorageError for the database's own failures."""

    @abstractmethod
    def _prepare(self) -> None:
        """Create or migrate the tables, one process at a time."""

    def _close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self._engine.dispose()
