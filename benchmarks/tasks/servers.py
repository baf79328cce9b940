"""The server that a pass runs on: Ollama, the embedded engine, or a llama.cpp of your own."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from orchestrator.models.local import engine_process
from orchestrator.models.local.child import Child
from orchestrator.models.local.engine import usable_cores

WINDOW = 16384


@dataclass(frozen=True)
class Server:
    url: str
    model: str
    key: str = ""
    """Set for llama.cpp, embedded or not, which speaks OpenAI's protocol."""


@contextmanager
def serving(model: str, ollama: str) -> Iterator[Server]:
    """With the model loaded, so that neither contender pays for that."""
    if model.startswith("http://"):
        listed = httpx.get(f"{model}/v1/models").raise_for_status().json()
        yield Server(model, listed["data"][0]["id"], "none")
        return
    if not model.endswith(".gguf"):
        body = {"model": model, "options": {"num_ctx": WINDOW}}
        httpx.post(f"{ollama}/api/generate", json=body, timeout=None).raise_for_status()
        yield Server(ollama, model)
        return
    key = secrets.token_urlsafe()
    order = engine_process.EngineOrder(model, "", WINDOW, usable_cores(), speculation=True, key=key)
    child = Child(engine_process.__name__, order)
    try:
        if not (url := asyncio.run(child.answer())):
            raise SystemExit(f"The embedded engine could not load {model}.")
        yield Server(url, engine_process.MODEL_ALIAS, key)
    finally:
        child.stop()
