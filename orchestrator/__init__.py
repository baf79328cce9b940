"""Turns a request into checked changes to a project folder.

Only the names in `__all__` are public. Each is imported on first use, so that commands start fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestrator.core import events
    from orchestrator.core.errors import OrchestratorError
    from orchestrator.core.frames import Frame
    from orchestrator.core.requests import RunRequest
    from orchestrator.core.settings import Settings
    from orchestrator.runs.api import Orchestrator

__all__ = ["Frame", "Orchestrator", "OrchestratorError", "RunRequest", "Settings", "events"]

_HOMES = {
    "Frame": "core.frames",
    "Orchestrator": "runs.api",
    "OrchestratorError": "core.errors",
    "RunRequest": "core.requests",
    "Settings": "core.settings",
}


def __getattr__(name: str) -> object:
    if name == "events":
        return import_module("orchestrator.core.events")
    if name not in _HOMES:
        raise AttributeError(f"module 'orchestrator' has no attribute {name!r}")
    return getattr(import_module(f"orchestrator.{_HOMES[name]}"), name)
