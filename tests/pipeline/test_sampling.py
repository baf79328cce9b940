import asyncio
from types import SimpleNamespace

import pytest

from orchestrator.pipeline.guided.completion import Completion, UnusableError
from orchestrator.pipeline.guided.sampling import Rating, best_of


class Samples:
    """A draft that holds one piece, and a model that gives `pieces` by their number."""

    def __init__(self, pieces, slots):
        self.pieces, self.running, self.at_once, self.streamed = pieces, 0, [], []
        self.draft = SimpleNamespace(changes={}, text=str, original=SimpleNamespace(read=bytes))
        calls = SimpleNamespace(model=SimpleNamespace(slots=slots))
        self.reply = Completion(SimpleNamespace(draft=self.draft, calls=calls), (), 1, 0)

    async def write(self, reply):
        self.running += 1
        self.streamed += [reply.sample] * reply.attempt
        await asyncio.sleep(0)
        self.at_once.append(self.running)
        await asyncio.sleep(0)
        self.running -= 1
        if not (piece := self.pieces[reply.sample]):
            raise UnusableError("Nothing came.")
        return piece

    async def place(self, piece):
        self.draft.changes[piece] = None

    def rate(self):
        [piece] = self.draft.changes
        return Rating(piece == "right", len(piece))

    async def best(self):
        await best_of(len(self.pieces), self.reply, self.write, self.place, self.rate)
        return list(self.draft.changes)


@pytest.mark.parametrize(
    ("slots", "at_once", "streamed"), [(1, [1, 1, 1], [0, 1, 2]), (3, [1, 3, 3, 3], [0, 1])]
)
async def test_samples_share_the_slots_and_end_with_one_that_is_enough(slots, at_once, streamed):
    samples = Samples(["wrong", "", "right", "other", "unasked"], slots)

    assert await samples.best() == ["right"]
    assert (samples.at_once, samples.streamed) == (at_once, streamed)


async def test_with_none_enough_the_first_of_the_best_stays():
    assert await Samples(["a", "bb", "", "cc"], slots=2).best() == ["bb"]


async def test_with_none_usable_the_reason_is_raised():
    with pytest.raises(UnusableError, match="Nothing came"):
        await Samples(["", ""], slots=1).best()
