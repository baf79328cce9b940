"""Wakes a run's followers when any machine adds to it."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain

import psycopg

from orchestrator.runs.log import HEARTBEAT_SECONDS
from orchestrator.store.claims import CHANNEL
from orchestrator.store.postgres import Postgres


class News:
    """A notification carries only the run's id. So a lost one delays frames, but loses none."""

    def __init__(self, database: Postgres) -> None:
        self._database = database
        self._followers: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self.unfollowed = asyncio.Event()
        """Set while nobody follows any run."""
        self.unfollowed.set()

    @contextmanager
    def of(self, run: str) -> Iterator[Callable[[], Awaitable[None]]]:
        """Gives a function that waits for news since its last call, or for a heartbeat's time."""
        bell = asyncio.Event()

        async def wait() -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    await bell.wait()
            bell.clear()

        self._followers[run].add(bell)
        self.unfollowed.clear()
        try:
            yield wait
        finally:
            self._followers[run].remove(bell)
            if not self._followers[run]:
                del self._followers[run]
            if not self._followers:
                self.unfollowed.set()

    async def listen(self) -> None:
        """Until the database goes away."""
        try:
            line = await psycopg.AsyncConnection.connect(self._database.conninfo, autocommit=True)
            async with line:
                await line.execute(f"LISTEN {CHANNEL}")
                # Anything may have happened while nobody listened.
                for bell in chain.from_iterable(self._followers.values()):
                    bell.set()
                async for notice in line.notifies():
                    for bell in self._followers.get(notice.payload, ()):
                        bell.set()
        except psycopg.Error as error:
            raise self._database.explain(error) from error
