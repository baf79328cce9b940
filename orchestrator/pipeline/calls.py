"""Every model call of a run goes through here, to be counted and logged."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Literal

from orchestrator.core.records import Message, ModelCall
from orchestrator.models.protocol import Finished, Model, Prompt, Text, Thinking
from orchestrator.models.tokens import estimate_prompt

Schema = Mapping[str, Any]
LONGEST_ANSWER = 700
FEW_WORDS, SENTENCE = 16, 64


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    finish: Literal["stop", "length", "interrupted"]


def record_of(**fields: Schema) -> Schema:
    """The strict form that every server accepts: all fields required, and no others."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def one_of(choices: Sequence[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}


def list_of(items: Schema, most: int) -> Schema:
    return {"type": "array", "items": items, "maxItems": most}


def strings_in(value: object) -> list[str] | None:
    """The distinct strings of a JSON array, or None if it is something else."""
    if not isinstance(value, list):
        return None
    strings = [item.strip() for item in value if isinstance(item, str) and item.strip()]
    return list(dict.fromkeys(strings)) if strings or not value else None


def json_in(text: str) -> dict[str, Any]:
    """The first JSON object in a reply, which a server that ignores schemas may wrap in prose."""
    decoder = json.JSONDecoder()
    for start in (at for at, character in enumerate(text) if character == "{"):
        try:
            return dict(decoder.raw_decode(text, start)[0])
        except (ValueError, RecursionError):
            continue
    return {}


class ModelCalls:
    def __init__(self, model: Model, on_end: Callable[[ModelCall], None]) -> None:
        self.model = model
        self._on_end = on_end

    def room_after(self, messages: Sequence[Message]) -> int:
        """The tokens that the window leaves for a reply."""
        return self.model.window - estimate_prompt(messages)

    async def ask(
        self,
        purpose: str,
        prompt: Prompt,
        on_chunk: Callable[[Text | Thinking], bool] = lambda _: True,
    ) -> Reply:
        """The model is stopped as soon as `on_chunk` returns False."""
        began = time.monotonic()
        first_chunk_at = 0.0
        chunks: list[Text | Thinking] = []
        finished: Finished | None = None
        try:
            async with aclosing(self.model.stream(prompt)) as stream:
                async for chunk in stream:
                    first_chunk_at = first_chunk_at or time.monotonic()
                    if isinstance(chunk, Finished):
                        finished = chunk
                        continue
                    if isinstance(chunk, Thinking) and chunk.retracts:
                        chunks = [Thinking(earlier.text) for earlier in chunks]
                    chunks.append(chunk)
                    if not on_chunk(chunk):
                        break
        finally:
            text = "".join(chunk.text for chunk in chunks if isinstance(chunk, Text))
            thinking = "".join(chunk.text for chunk in chunks if isinstance(chunk, Thinking))
            # A stream that we stop brings no totals; a chunk is about a token.
            totals, ended = finished or Finished("stop"), time.monotonic()
            first_chunk_at = first_chunk_at or ended
            self._on_end(
                ModelCall(
                    purpose,
                    prompt.messages,
                    prompt.prefill + text,
                    thinking,
                    totals.prompt_tokens or (estimate_prompt(prompt.messages) if chunks else 0),
                    totals.output_tokens or len(chunks),
                    ended - began,
                    totals.reading_seconds or first_chunk_at - began,
                    totals.writing_seconds or ended - first_chunk_at,
                )
            )
        return Reply(text, finished.reason if finished else "interrupted")

    async def choose(
        self,
        purpose: str,
        messages: Sequence[Message],
        schema: Schema,
        max_tokens: int = 256,
        is_enough: Callable[[dict[str, Any]], bool] | None = None,
    ) -> dict[str, Any]:
        """The model's JSON answer, unchecked. An unusable one is empty.

        `is_enough` sees the answer so far, its last string unfinished, and may stop it there.
        """
        so_far = ""

        def on_chunk(chunk: Text | Thinking) -> bool:
            nonlocal so_far
            so_far += chunk.text if isinstance(chunk, Text) else ""
            return not (is_enough and is_enough(json_in(so_far + '"}')))

        max_tokens = max(1, min(max_tokens, self.room_after(messages)))
        reply = await self.ask(purpose, Prompt(tuple(messages), max_tokens, schema), on_chunk)
        return json_in(reply.text + '"}' * (reply.finish == "interrupted"))

    async def finish(
        self,
        purpose: str,
        messages: Sequence[Message],
        opening: str,
        is_enough: Callable[[str], bool],
    ) -> str:
        """A few words that go on from `opening`, with it. `is_enough` may stop them early."""
        so_far = prefill = opening if self.model.prefills else ""

        def on_chunk(chunk: Text | Thinking) -> bool:
            nonlocal so_far
            so_far += chunk.text if isinstance(chunk, Text) else ""
            return not is_enough(so_far)

        wanted = FEW_WORDS if prefill else SENTENCE
        max_tokens = max(1, min(wanted, self.room_after(messages)))
        await self.ask(purpose, Prompt(tuple(messages), max_tokens, None, prefill), on_chunk)
        return so_far

    async def say(self, purpose: str, messages: Sequence[Message]) -> str:
        """The model's answer in words."""
        max_tokens = max(1, min(LONGEST_ANSWER, self.room_after(messages)))
        reply = await self.ask(purpose, Prompt(tuple(messages), max_tokens))
        return reply.text.strip() + (" [cut off]" if reply.finish == "length" else "")
