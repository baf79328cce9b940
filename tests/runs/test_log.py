import asyncio
from contextlib import aclosing

from orchestrator.core.events import Complete, Generate, Start
from orchestrator.runs.log import BATCH, FrameLog


def started():
    log = FrameLog("run", "model")
    log.release(log.append(Start("edit")).seq)
    return log


async def test_silence_gives_heartbeats_that_repeat_the_seq_and_are_not_kept(monkeypatch):
    monkeypatch.setattr("orchestrator.runs.log.HEARTBEAT_SECONDS", 0.001)
    log = started()
    log.append(Generate(1, "not stored yet"))

    async with aclosing(log.follow(0)) as batches:
        frames = [(await anext(batches))[0] for _ in range(3)]

    assert [(f.event.phase, f.seq) for f in frames] == [("start", 1), *[("heartbeat", 1)] * 2]
    assert len(log.frames) == 2


async def test_readers_from_any_position_get_each_frame_once_in_bounded_batches():
    log = started()

    async def read(after):
        return [batch async for batch in log.follow(after)]

    positions = (0, 1, 5, BATCH, 10_000)
    readers = asyncio.gather(*map(read, positions))
    for burst in (1, 2, 3 * BATCH):
        await asyncio.sleep(0)
        log.release([log.append(Generate(1, "x")) for _ in range(burst)][-1].seq)
    log.release(log.append(Complete("applied")).seq)

    for after, batches in zip(positions, await readers, strict=True):
        assert [frame for batch in batches for frame in batch] == log.frames[after:]
        assert all(len(batch) <= BATCH for batch in batches)


async def test_a_reader_who_stops_holds_up_no_one_and_misses_nothing():
    log = started()
    stalled = log.follow(0)
    seen = list(await anext(stalled))

    for event in (*[Generate(1, "x")] * 1000, Complete("applied")):
        log.release(log.append(event).seq)

    assert [frame async for batch in log.follow(0) for frame in batch] == log.frames
    assert seen + [frame async for batch in stalled for frame in batch] == log.frames
