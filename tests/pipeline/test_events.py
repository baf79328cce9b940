import asyncio
import threading

import pytest

from orchestrator.core.events import Analyzing, Complete
from orchestrator.pipeline.events import despite_cancel, events_of


async def collect(work):
    return [event async for event in events_of(work)]


async def test_a_cancel_reaches_the_work():
    began, stopped = asyncio.Event(), asyncio.Event()

    async def work(emit):
        began.set()
        try:
            await asyncio.Event().wait()
        finally:
            stopped.set()

    reader = asyncio.create_task(collect(work))
    await began.wait()
    reader.cancel()
    with pytest.raises(asyncio.CancelledError):
        await reader
    assert stopped.is_set()


async def test_a_cancel_during_the_commit_still_reports_the_commit():
    began, may_end = threading.Event(), threading.Event()

    def commit():
        began.set()
        may_end.wait()
        return Complete("applied")

    async def work(emit):
        emit(Analyzing())
        return await despite_cancel(commit)

    reader = asyncio.create_task(collect(work))
    await asyncio.to_thread(began.wait)
    reader.cancel()
    for _ in range(5):
        await asyncio.sleep(0)
    may_end.set()
    assert await reader == [Analyzing(), Complete("applied")]
