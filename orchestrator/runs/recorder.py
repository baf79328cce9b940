"""Stores the new frames of every open run, together, and then releases them."""

import asyncio

from orchestrator.core.errors import StorageError
from orchestrator.core.events import Event
from orchestrator.runs.open_run import OpenRun
from orchestrator.store import transcripts
from orchestrator.store.database import Database

REST_PER_RUN = 0.0005
"""Seconds. Under load, frames wait a little and share a row and a socket write."""


class Recorder:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._behind: set[OpenRun] = set()
        self._task: asyncio.Task[None] | None = None

    def record(self, run: OpenRun, event: Event) -> None:
        run.log.append(event)
        self._behind.add(run)
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._catch_up())

    def forget(self, run: OpenRun) -> None:
        """For a run that is about to be stored whole."""
        self._behind.discard(run)

    async def aclose(self) -> None:
        if self._task:
            await self._task

    async def _catch_up(self) -> None:
        while self._behind:
            batches = {
                run: frames
                for run in self._behind
                if (frames := run.log.frames[run.log.released :])
            }
            self._behind.clear()
            if not batches:
                return
            try:
                await self._database.write(transcripts.append, list(batches.values()))
            except StorageError as error:
                for run in batches:
                    run.stop(error)
            for run, frames in batches.items():
                run.log.release(frames[-1].seq)
            await asyncio.sleep(REST_PER_RUN * (len(batches) - 1))
