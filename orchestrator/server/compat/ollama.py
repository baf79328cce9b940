"""Ollama's routes."""

import hashlib
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from starlette.responses import Response

from orchestrator.server.compat.chat import ChatBody, Piece, project_named, reply_to, whole
from orchestrator.server.inputs import Input, Text
from orchestrator.server.replies import NDJSON, json_reply, ndjson_reply
from orchestrator.server.routing import JSON, Call, Routes

route = Routes("/api")

DETAILS = {
    "format": "project",
    "family": "orchestrator",
    "families": ["orchestrator"],
    "parameter_size": "",
    "quantization_level": "",
}


class OllamaChat(ChatBody):
    stream: bool | None = True
    format: str | dict[str, Any] | None = None


class OllamaShow(Input):
    model: Text


@route("GET", "/version")
async def ollama_version(call: Call) -> dict[str, Any]:
    """The release. Clients ask for it to see that the server is up."""
    return {"version": version("codegen-orchestrator")}


@route("GET", "/tags")
async def ollama_tags(call: Call) -> dict[str, Any]:
    """The projects, as Ollama models."""
    models = [
        {
            "name": name,
            "model": name,
            "modified_at": _now(call),
            "size": 0,
            "digest": hashlib.sha256(name.encode(errors="replace")).hexdigest(),
            "details": DETAILS,
        }
        for name in await call.service.projects.names()
    ]
    return {"models": models}


@route("POST", "/show")
async def ollama_show(call: Call, body: OllamaShow) -> dict[str, Any]:
    """A project, as an Ollama model."""
    await project_named(call.service, body.model)
    return {"details": DETAILS, "model_info": {}, "template": "", "capabilities": ["completion"]}


@route("POST", "/chat", gives={NDJSON: None, JSON: dict[str, Any]})
async def ollama_chat(call: Call, body: OllamaChat) -> Response:
    """Send the last message to the project that `model` names."""
    head = {"model": body.model, "created_at": _now(call)}
    if not body.messages:  # How a client asks for a model to be loaded.
        await project_named(call.service, body.model)
        return json_reply(head | _chunk(Piece("", tokens=(0, 0))) | {"done_reason": "load"})
    reply = await reply_to(call.service, body, structured=bool(body.format))
    if body.stream is False:
        return json_reply(head | _chunk(await whole(reply)))
    return ndjson_reply((head | _chunk(piece) for piece in batch) async for batch in reply)


def _chunk(piece: Piece) -> dict[str, Any]:
    message = {"role": "assistant", "content": piece.text}
    if piece.thinking:
        message["thinking"] = piece.thinking
    chunk = {"message": message, "done": bool(piece.tokens)} | piece.extra
    if piece.tokens:
        read, written = piece.tokens
        chunk |= {"done_reason": "stop", "prompt_eval_count": read, "eval_count": written}
    return chunk


def _now(call: Call) -> str:
    return datetime.fromtimestamp(call.service.clock(), UTC).isoformat()
