"""An open run's frames, and the readers who follow them."""

import asyncio
import time
from collections.abc import AsyncGenerator, Sequence

from orchestrator.core.events import Complete, Event, Heartbeat
from orchestrator.core.frames import Frame

HEARTBEAT_SECONDS = 5.0
BATCH = 256


class FrameLog:
    """A reader is only a position in one shared list, so a slow one costs nobody anything.

    Frames are released to readers once they are stored. So whatever a client saw before a crash
    is still there after it, under the same `seq`.
    """

    def __init__(self, run: str, model: str, age: float = 0) -> None:
        self.run = run
        self.model = model
        self.frames: list[Frame] = []
        self.released = 0
        self._began = time.monotonic() - age
        self._news = asyncio.Event()

    def append(self, event: Event) -> Frame:
        self.frames.append(self._frame(len(self.frames) + 1, event))
        return self.frames[-1]

    def release(self, seq: int) -> None:
        self.released = max(self.released, seq)
        self._news.set()
        self._news.clear()

    async def follow(self, after: int) -> AsyncGenerator[Sequence[Frame], None]:
        while True:
            if after < self.released:
                batch = self.frames[after : min(self.released, after + BATCH)]
                after += len(batch)
                yield batch
            elif isinstance(self.frames[self.released - 1].event, Complete):
                return
            elif not await self._hears_news() and after >= self.released:
                yield [self._frame(self.released, Heartbeat())]

    async def _hears_news(self) -> bool:
        try:
            async with asyncio.timeout(HEARTBEAT_SECONDS):
                return await self._news.wait()
        except TimeoutError:
            return False

    def _frame(self, seq: int, event: Event) -> Frame:
        return Frame(self.run, seq, round(time.monotonic() - self._began, 3), self.model, event)
