"""A reply whose opening is given, and which is stopped as soon as its piece is done."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from orchestrator.core.events import Generate
from orchestrator.core.records import Message
from orchestrator.models.protocol import Prompt, Text, Thinking
from orchestrator.pipeline import prompts
from orchestrator.pipeline.guided.continuations import continuation
from orchestrator.pipeline.watch import LoopWatch
from orchestrator.pipeline.work import Work

LONGEST_LINE, LONGEST_SENTENCE = 120, 90
SAMPLED, SEEDS_APART = 0.8, 10_000
_END_OF_LINE = re.compile(r"(?<=\S)[ \t]*\n")
_FULL_STOP = re.compile(r"[.:](?=\s)|\n|(?<=.{240})\s")


class UnusableError(Exception):
    """The model's reply gave no edit. The message says why."""


@dataclass
class Completion:
    work: Work
    messages: Sequence[Message]
    attempt: int
    """0 before the plan, when nothing of the reply is streamed."""
    variation: int
    text: str = ""
    """The reply so far: what was given, and what the model added."""
    sample: int = 0

    async def add(
        self,
        opening: str,
        limit: int,
        end_of: Callable[[str], int | None],
        *,
        shows_end: bool = True,
    ) -> str:
        """What the model writes after `opening`. `end_of` finds where that piece ends."""
        work, written = self.work, ""
        self.text += opening
        watch = LoopWatch(self.messages[-1].content, shortest=max(limit // 2, 400))

        def on_chunk(chunk: Text | Thinking) -> bool:
            nonlocal written
            if isinstance(chunk, Thinking):
                written = "" if chunk.retracts else written
                self._show(thinking=chunk.text)
                return True
            written += chunk.text
            watch.feed(chunk.text)
            end = end_of(own := self._own(written, is_whole=False))
            beyond = 0 if end is None or shows_end else len(own) - end
            self._show(chunk.text[: max(0, len(chunk.text) - beyond)])
            return end is None and not watch.looping

        self._show(opening)
        reply = await work.calls.ask("write", self._prompt(limit), on_chunk)
        piece = self._own(reply.text, is_whole=True)
        end = end_of(piece)
        if end is None and reply.finish != "stop":
            raise UnusableError("The reply went on without end.")
        self.text += piece[:end]
        return piece[:end]

    async def code(self, opening: str, limit: int, fence: str = "```") -> str:
        """Up to the fence that closes the block which `opening` has begun."""
        closing = re.compile(rf"^{fence}", re.M)
        return await self.add(opening, limit, lambda text: start_of(closing.search(text)))

    async def line(self, opening: str) -> str:
        """The rest of the line, or the next that is not blank."""
        return await self.add(opening, LONGEST_LINE, lambda t: start_of(_END_OF_LINE.search(t)))

    async def sentence(self, opening: str) -> None:
        """Only the next one's first word tells that it has ended, and that word is not shown."""
        await self.add(
            opening, LONGEST_SENTENCE, lambda t: start_of(_FULL_STOP.search(t)), shows_end=False
        )
        self._show("\n\n")

    def _show(self, text: str = "", thinking: str = "") -> None:
        if self.attempt:
            self.work.emit(Generate(self.attempt, text, thinking))

    def _prompt(self, limit: int) -> Prompt:
        calls, messages = self.work.calls, tuple(self.messages)
        room = calls.room_after([*messages, Message("assistant", self.text)])
        prompt = Prompt(messages, max(1, min(limit, room)), prefill=self.text)
        if not calls.model.prefills:
            asked = f"{messages[-1].content}\n\n{prompts.render('go_on', reply=self.text)}"
            prompt = Prompt((*messages[:-1], Message("user", asked)), prompt.max_tokens)
        temperature, seed = self.work.sampling(self.variation)
        temperature = max(temperature, SAMPLED) if self.sample else temperature
        return replace(prompt, temperature=temperature, seed=seed + SEEDS_APART * self.sample)

    def _own(self, written: str, *, is_whole: bool) -> str:
        if self.work.calls.model.prefills:
            return written
        return continuation(self.text, written, is_whole=is_whole)


def start_of(match: re.Match[str] | None) -> int | None:
    return match.start() if match else None
