"""One streamed chat completion, in the dialects of the servers that offer it."""

import re
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import openai
from pydantic import BaseModel

from orchestrator.models.failures import CallError, Endpoint, UnreachableError
from orchestrator.models.network import CONNECT_SECONDS
from orchestrator.models.protocol import Chunk, Finished, Prompt, Text, Thinking
from orchestrator.models.served import chat_messages

Dialect = Literal["llamacpp", "vllm", "lmstudio", "standard"]

_REPEAT_PENALTY = {
    "llamacpp": "repeat_penalty",
    "lmstudio": "repeat_penalty",
    "vllm": "repetition_penalty",
}


class _Delta(BaseModel):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    thinking: str | None = None


class _Choice(BaseModel):
    delta: _Delta | None = None
    text: str | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Timings(BaseModel):
    prompt_ms: float = 0
    predicted_ms: float = 0


class _Part(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    timings: _Timings | None = None


class _Rendered(BaseModel):
    prompt: str


@contextmanager
def call_errors() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        stated = error.body.get("message") if isinstance(error.body, dict) else error.body
        raise CallError(
            str(stated or error.message), error.status_code, error.response.headers
        ) from None
    except openai.APIConnectionError as error:
        cause = type(error.__cause__).__name__
        if cause in ("ConnectError", "ConnectTimeout", "UnsupportedProtocol"):
            raise UnreachableError(str(error.__cause__) or "no connection") from None
        raise CallError(f"the connection failed: {cause}") from None
    except openai.APIError as error:
        raise CallError(error.message) from None
    except ValueError:
        raise CallError("what it sent is not OpenAI's JSON") from None


@dataclass
class OpenAILine:
    client: openai.AsyncOpenAI
    endpoint: Endpoint
    model: str
    dialect: Dialect
    _refused: set[str] = field(default_factory=set)
    _least_efforts: list[str] = field(default_factory=lambda: ["none", "minimal", "low"])

    def concede(self, complaint: str) -> bool:
        example = Prompt((), max_tokens=1)
        for name in self._options(example):
            if not re.search(rf"\b{name.replace('_', '[_. ]')}\b", complaint, re.IGNORECASE):
                continue
            if name == "reasoning_effort" and len(self._least_efforts) > 1:
                del self._least_efforts[0]
            else:
                self._refused.add(name)
            return True
        return False

    def _options(self, prompt: Prompt) -> dict[str, Any]:
        """The parameters that a call can do without."""
        reasons = prompt.reasoning != "off"
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        options: dict[str, Any] = {
            limit: prompt.max_tokens,
            "temperature": prompt.temperature,
            "seed": prompt.seed,
            "stream_options": {"include_usage": True},
            "reasoning_effort": prompt.reasoning if reasons else self._least_efforts[0],
        }
        if self.dialect in _REPEAT_PENALTY:
            options[_REPEAT_PENALTY[self.dialect]] = 1
            options["chat_template_kwargs"] = {"enable_thinking": reasons}
        return {name: value for name, value in options.items() if name not in self._refused}

    async def render(self, prompt: Prompt) -> str:
        """From llama.cpp: the text that the model would read, up to where its reply begins."""
        body = {"messages": chat_messages(replace(prompt, prefill=""))} | self._options(prompt)
        url = f"{str(self.client.base_url).removesuffix('/').removesuffix('/v1')}/apply-template"
        with call_errors():
            page = await self.client.post(url, body=body, cast_to=object)
            return _Rendered.model_validate(page).prompt

    async def _request(self, prompt: Prompt) -> tuple[str, dict[str, Any]]:
        body = {"model": self.model, "stream": True} | self._options(prompt)
        if prompt.prefill and self.dialect == "llamacpp":
            # Its chat route rewrites the text around a prefill, and in some releases echoes it.
            return "/completions", body | {"prompt": await self.render(prompt) + prompt.prefill}
        if prompt.schema:
            schema = {"name": "reply", "strict": True, "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return "/chat/completions", body | {"messages": chat_messages(prompt)}

    async def send(self, prompt: Prompt) -> AsyncGenerator[Chunk, None]:
        reason, usage, timings = None, _Usage(), _Timings()
        path, body = await self._request(prompt)
        with call_errors():
            # The library's typed chunks cost several times more to build, and lack these fields.
            stream = await self.client.post(
                path,
                body=body,
                options={"timeout": openai.Timeout(None, connect=CONNECT_SECONDS)},
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
            async with stream:
                while (item := await anext(stream, None)) is not None:
                    part = _Part.model_validate(item)
                    usage, timings = part.usage or usage, part.timings or timings
                    for choice in part.choices or ():
                        reason = choice.finish_reason or reason
                        delta = choice.delta or _Delta()
                        if thought := delta.reasoning_content or delta.reasoning or delta.thinking:
                            yield Thinking(thought)
                        if text := delta.content or choice.text:
                            yield Text(text)
        if reason:
            yield _finished(reason, usage, timings)


def _finished(reason: str, usage: _Usage, timings: _Timings) -> Finished:
    if reason in ("error", "abort"):
        raise CallError(f"it ended the reply with the reason {reason!r}")
    return Finished(
        "length" if reason in ("length", "content_filter") else "stop",
        prompt_tokens=usage.prompt_tokens or 0,
        output_tokens=usage.completion_tokens or 0,
        reading_seconds=timings.prompt_ms / 1000,
        writing_seconds=timings.predicted_ms / 1000,
    )
