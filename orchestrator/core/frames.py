"""An event in its place in a run, and its wire form, which is also an Ollama chat chunk."""

from dataclasses import dataclass
from typing import Any

from orchestrator.core.events import Complete, Event
from orchestrator.core.wire import to_wire


@dataclass(frozen=True, slots=True)
class Frame:
    run: str
    seq: int
    elapsed: float
    model: str
    event: Event

    def to_json(self) -> dict[str, Any]:
        details = to_wire(self.event)
        message = {"role": "assistant", "content": details.pop("content", "")}
        if thinking := details.pop("thinking", ""):
            message["thinking"] = thinking
        orchestration = {
            "run": self.run,
            "seq": self.seq,
            "phase": self.event.phase,
            "elapsed": round(self.elapsed, 3),
            "details": details,
        }
        done = isinstance(self.event, Complete)
        frame = {"model": self.model, "message": message, "done": done}
        if done:
            orchestration["status"] = details.pop("status")
            orchestration["validation"] = details.pop("validation")
            frame["done_reason"] = "stop"
            frame["prompt_eval_count"] = details.pop("promptTokens")
            frame["eval_count"] = details.pop("outputTokens")
        return frame | {"orchestration": orchestration}
