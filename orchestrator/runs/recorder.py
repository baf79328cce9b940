"""Stores the new frames of every open run, together, and then releases them."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from itertools import groupby

from orchestrator.core.errors import StorageError
from orchestrator.core.events import Event, Generate
from orchestrator.core.frames import Frame
from orchestrator.runs.open_run import OpenRun

CROWD = 16
"""With more runs speaking at once, tokens wait a little, and share a frame."""
REST_PER_RUN = 0.001


class Recorder:
    def __init__(
        self, store: Callable[[Mapping[OpenRun, Sequence[Frame]]], Awaitable[None]]
    ) -> None:
        self._store = store
        self._waiting: defaultdict[OpenRun, list[Event]] = defaultdict(list)
        self._task: asyncio.Task[None] | None = None

    def record(self, run: OpenRun, event: Event) -> None:
        self._waiting[run].append(event)
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._catch_up())

    def hand_over(self, run: OpenRun) -> None:
        """Put what waits into the log of a run that is about to be stored whole."""
        for event in self._waiting.pop(run, ()):
            run.log.append(event)

    async def aclose(self) -> None:
        if self._task:
            await self._task

    async def _catch_up(self) -> None:
        while self._waiting:
            crowded = len(self._waiting) > CROWD
            batches = {
                run: [run.log.append(event) for event in (_joined(events) if crowded else events)]
                for run, events in self._waiting.items()
            }
            self._waiting.clear()
            try:
                await self._store(batches)
            except StorageError as error:
                for run in batches:
                    run.stop(error)
            for run, frames in batches.items():
                run.log.release(frames[-1].seq)
            if crowded:
                await asyncio.sleep(REST_PER_RUN * len(batches))


def _joined(events: Sequence[Event]) -> Iterator[Event]:
    for attempt, group in groupby(events, _attempt_of_token):
        if attempt is None:
            yield from group
        else:
            yield Generate(attempt, "".join(e.content for e in group if isinstance(e, Generate)))


def _attempt_of_token(event: Event) -> int | None:
    if isinstance(event, Generate) and event.content and not event.thinking:
        return event.attempt
    return None
