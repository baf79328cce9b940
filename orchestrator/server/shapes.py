"""The JSON of a frame and of an error, for the API's description."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field

from orchestrator.core.events import Event, Failure, Status, Validation
from orchestrator.server.replies import NDJSON, SSE

STREAM = {NDJSON: None, SSE: None}


@dataclass(frozen=True)
class Error:
    error: Failure


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["assistant"]
    content: str
    thinking: str = ""


class Orchestration(BaseModel, defer_build=True):
    run: str
    seq: int
    phase: str = Field(json_schema_extra={"enum": [kind.phase for kind in get_args(Event)]})
    elapsed: float
    details: dict[str, Any]
    status: Status | None = None
    validation: Validation | None = None


class Frame(BaseModel, defer_build=True):
    """Also an Ollama chat chunk. A stream is one of these a line, or an event."""

    model: str
    message: ChatMessage
    done: bool
    done_reason: str = ""
    prompt_eval_count: int = 0
    eval_count: int = 0
    orchestration: Orchestration
