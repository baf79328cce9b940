"""Runs the service until it is told to stop."""

import asyncio
import gc
from pathlib import Path

from orchestrator.core.settings import Settings
from orchestrator.server import logs


def serve(settings: Settings, directory: Path | None = None) -> None:
    logs.configure(settings)
    # What is imported lives for ever. Searching it for garbage slows the start, and stalls streams.
    gc.disable()
    try:
        from orchestrator.server.app import create_app
        from orchestrator.server.listener import Server, listen
    finally:
        gc.freeze()
        gc.enable()
    app = create_app(settings, directory=directory)
    with listen(settings.host, settings.port) as listener:
        asyncio.run(Server(app).run_on(listener))
