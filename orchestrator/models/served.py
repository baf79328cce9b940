"""A model behind a server: fits each call to the window, and carries it through faults."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, Protocol

from orchestrator.core.errors import ModelError
from orchestrator.core.records import Message
from orchestrator.models.failures import OVERFLOW_REMEDY, CallError, Endpoint
from orchestrator.models.protocol import Chunk, Finished, Prompt, Text, Thinking
from orchestrator.models.reasoning import ReasoningSplitter
from orchestrator.models.retries import Backoff
from orchestrator.models.tokens import estimate_prompt

_REASONING_ROOM = {"off": 2048, "low": 2048, "medium": 4096, "high": 8192}
_OPENS_IN_REASONING = re.compile(r"(?i)\br1\b|qwq|thinking|reason")
_ALWAYS_REASONS = re.compile(r"(?i)/(o\d|gpt-5|gpt-oss)")
_SCHEMA_WORDS = re.compile(r"(?i)schema|format|grammar")


class Line(Protocol):
    """One model's end of a server's protocol."""

    @property
    def endpoint(self) -> Endpoint: ...

    def send(self, prompt: Prompt) -> AsyncGenerator[Chunk, None]:
        """One request, with `max_tokens` as its whole limit. Raises `CallError`."""

    def concede(self, complaint: str) -> bool:
        """Give up a parameter that a refusal names. False if it names none."""


def chat_messages(prompt: Prompt) -> list[dict[str, Any]]:
    return [{"role": turn.role, "content": turn.content} for turn in _turns(prompt)]


def _turns(prompt: Prompt) -> tuple[Message, ...]:
    opening = (Message("assistant", prompt.prefill),) if prompt.prefill else ()
    return prompt.messages + opening


class _Delivered:
    """What the caller already has, so that a repeated request adds only what is new."""

    def __init__(self) -> None:
        self.text: list[str] = []
        self.thought = False
        self._to_repeat = ""
        self._muted = False

    def rewind(self) -> None:
        self._to_repeat, self._muted = "".join(self.text), self.thought

    def news(self, chunk: Chunk) -> Chunk | None:
        match chunk:
            case Thinking(retracts=True):
                self.text, self._to_repeat, self.thought = [], "", True
            case Thinking():
                self.thought = True
                return None if self._muted else chunk
            case Text(text):
                known = len(self._to_repeat)
                if text[:known] != self._to_repeat[: len(text)]:
                    raise _diverged()
                self._to_repeat = self._to_repeat[len(text) :]
                if len(text) <= known:
                    return None
                self.text.append(text[known:])
                return Text(text[known:])
            case Finished() if self._to_repeat:
                raise _diverged()
        return chunk


def _diverged() -> ModelError:
    return ModelError(
        "model_stream_broken",
        "The model's reply broke off, and came out differently when asked for again. "
        "Try again, and look at the server's log if it keeps happening.",
    )


@dataclass
class ServedModel:
    name: str
    window: int
    parameters: int | None
    prefills: bool
    line: Line

    def __post_init__(self) -> None:
        # First guesses from the name, which the model's replies then correct.
        self._opens_in_reasoning = bool(_OPENS_IN_REASONING.search(self.name))
        self._always_reasons = self._opens_in_reasoning or bool(_ALWAYS_REASONS.search(self.name))

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Chunk, None]:
        if prompt.prefill:
            # A reply that has begun has no place left for reasoning.
            prompt = replace(prompt, reasoning="off")
        delivered, backoff = _Delivered(), Backoff(self.line.endpoint)
        while True:
            delivered.rewind()
            had_room = prompt.reasoning != "off" or self._always_reasons
            try:
                async with aclosing(self._attempt(prompt)) as chunks:
                    async for chunk in chunks:
                        spent = isinstance(chunk, Finished) and chunk.reason == "length"
                        if spent and not (delivered.text or had_room):
                            # Reasoning that was not asked for took it all: ask again, with room.
                            self._always_reasons = True
                            break
                        if news := delivered.news(chunk):
                            yield news
                    else:
                        return
            except CallError as error:
                prompt = await self._recover(prompt, error, backoff)

    async def _recover(self, prompt: Prompt, error: CallError, backoff: Backoff) -> Prompt:
        refused = error.status in (400, 422) and not error.overflow
        if refused and self.line.concede(error.detail):
            return prompt
        # Ollama reports a schema that it cannot compile as a fault of its own.
        blames_schema = error.status == 500 and _SCHEMA_WORDS.search(error.detail)
        if prompt.schema and (refused or blames_schema):
            return replace(prompt, schema=None)
        await backoff.wait(error)
        return prompt

    async def _attempt(self, prompt: Prompt) -> AsyncGenerator[Chunk, None]:
        splitter = ReasoningSplitter(hold=self._opens_in_reasoning)
        finished, thought = None, False
        fitted = replace(prompt, max_tokens=self._output_limit(prompt))
        async with aclosing(self.line.send(fitted)) as chunks:
            async for chunk in chunks:
                if isinstance(chunk, Finished):
                    finished = chunk
                    continue
                for piece in (chunk,) if prompt.prefill else splitter.feed(chunk):
                    thought = thought or (isinstance(piece, Thinking) and bool(piece.text.strip()))
                    yield piece
        if finished is None:
            raise CallError("the stream ended without its final chunk")
        for piece in splitter.close(cut_off=finished.reason == "length"):
            yield piece
        if not (prompt.prefill or prompt.schema) and finished.reason == "stop":
            self._opens_in_reasoning = splitter.closed_alone
        if prompt.reasoning == "off" and (thought or splitter.closed_alone):
            self._always_reasons = True
        yield finished

    def _output_limit(self, prompt: Prompt) -> int:
        size = estimate_prompt(_turns(prompt))
        if size >= self.window:
            raise ModelError(
                "context_overflow",
                f"The prompt has about {size} tokens, and {self.name} holds {self.window}. "
                + OVERFLOW_REMEDY,
            )
        reasons = prompt.reasoning != "off" or self._always_reasons
        room = _REASONING_ROOM[prompt.reasoning] if reasons else 0
        return min(prompt.max_tokens + room, self.window - size)
