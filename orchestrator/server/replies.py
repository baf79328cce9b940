"""JSON, errors and frame streams, as HTTP responses."""

import json
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Mapping, Sequence
from typing import Any

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from orchestrator.core.events import Complete, Failure
from orchestrator.core.frames import Frame
from orchestrator.core.wire import to_wire

NDJSON = "application/x-ndjson"
SSE = "text/event-stream"
UNBUFFERED = {"X-Accel-Buffering": "no"}

# ASCII, so that no client takes U+2028 for a line's end and no lone surrogate breaks a stream.
dumps = json.JSONEncoder(separators=(",", ":")).encode


def json_reply(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(dumps(to_wire(value)) + "\n", status, headers, "application/json")


def error_reply(status: int, code: str, message: str, **headers: str) -> Response:
    return json_reply({"error": Failure(code, message)}, status, headers)


def outcome_reply(complete: Frame, error_status: int | None = None) -> Response:
    """A last frame on its own. A failure also has the shape of every other error."""
    outcome = complete.event
    assert isinstance(outcome, Complete)
    if outcome.status not in ("failed", "cancelled"):
        return json_reply(complete.to_json())
    error = outcome.error or Failure("cancelled", "The run was cancelled, and wrote nothing.")
    status = error_status or (422 if outcome.status == "failed" else 409)
    return json_reply(complete.to_json() | {"error": error}, status)


def frames_reply(request: Request, batches: AsyncIterable[Sequence[Frame]]) -> Response:
    if SSE in request.headers.get("accept", ""):
        return sse_reply(
            (ServerSentEvent(dumps(f.to_json()), id=str(f.seq), sep="\n") for f in batch)
            async for batch in batches
        )
    return ndjson_reply((frame.to_json() for frame in batch) async for batch in batches)


def ndjson_reply(batches: AsyncIterable[Iterable[object]]) -> Response:
    chunks = ("".join(f"{dumps(line)}\n" for line in batch) async for batch in batches)
    return StreamingResponse(chunks, headers=UNBUFFERED, media_type=NDJSON)


def sse_reply(batches: AsyncIterable[Iterable[ServerSentEvent]]) -> Response:
    async def chunks() -> AsyncIterator[bytes]:
        async for batch in batches:
            if chunk := b"".join(event.encode() for event in batch):
                yield chunk

    # The runs send their own heartbeats, and end their own streams when the service stops.
    return EventSourceResponse(chunks(), ping=0, shutdown_grace_period=float("inf"))
