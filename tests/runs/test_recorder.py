import asyncio
from contextlib import aclosing

import pytest

from orchestrator.core.events import FileClosed, Generate
from orchestrator.core.requests import RunRequest
from orchestrator.runs.local import LocalService
from orchestrator.store import transcripts

OPENING = [Generate(1), Generate(1, thinking="Hm.")]
CLOSING = [FileClosed("a.txt"), Generate(1, "c"), Generate(2, "d")]
TOKENS = [Generate(1, "a"), Generate(1, "b")]


@pytest.mark.parametrize(("crowd", "middle"), [(1, TOKENS), (0, [Generate(1, "ab")])])
async def test_frames_are_stored_before_release_and_tokens_join_only_in_a_crowd(
    settings, monkeypatch, crowd, middle
):
    async def respond(*_):
        for event in (*OPENING, *TOKENS, *CLOSING):
            yield event
        await asyncio.Event().wait()

    monkeypatch.setattr("orchestrator.runs.runner.respond", respond)
    monkeypatch.setattr("orchestrator.runs.recorder.CROWD", crowd)
    async with LocalService(settings).opened() as service:
        run = await service.submit("demo", RunRequest("Speak"))
        async with aclosing(service.follow(run, 1)) as batches:
            released = await anext(batches)

        assert [frame.event for frame in released] == [*OPENING, *middle, *CLOSING]
        assert await service.database.read(transcripts.frames_after, run, 1) == released
