"""Notices a reply that has become a loop, so that it can be stopped."""

PROBE = 120
SHORTEST_LOOP = 2000
"""In characters. Real files repeat a line too, as a grid's cells do, but seldom for this long."""
LOOK_EVERY = 32


class LoopWatch:
    def __init__(self, shown: str) -> None:
        """What repeats in `shown` is the project's own repetition, and no loop."""
        self._shown = shown
        self._pieces: list[str] = []
        self.looping = False

    def feed(self, piece: str) -> None:
        self._pieces.append(piece)
        if len(self._pieces) % LOOK_EVERY == 0:
            self.looping = self._ends_in_loop("".join(self._pieces))

    def _ends_in_loop(self, text: str) -> bool:
        earlier = text.rfind(text[-PROBE:], 0, -1)
        if earlier < 0:
            return False
        period = len(text) - PROBE - earlier
        tail = text[-max(SHORTEST_LOOP, 3 * period) :]
        return text[:-period].endswith(tail) and tail not in self._shown
