"""Moves a store from SQLite to PostgreSQL. The file keeps all that it has."""

import asyncio
from dataclasses import replace
from pathlib import Path

from sqlalchemy import URL, Connection

from orchestrator.core.errors import NotFoundError
from orchestrator.core.settings import Settings
from orchestrator.runs.folders import database_file
from orchestrator.runs.local import LocalService
from orchestrator.store.copying import copy_rows, in_use
from orchestrator.store.postgres import Postgres


async def copy_store(settings: Settings, file: Path | None, url: str) -> dict[str, int]:
    """All or nothing. Without `file`, the projects folder's own store is copied."""
    file = file or database_file(settings, None)
    if not file.is_file():
        raise NotFoundError(
            "store_not_found", f"There is no store at {file}. Name its file, or set --projects-dir."
        )
    target = Postgres(url)
    loop = asyncio.get_running_loop()

    def copy(source: Connection) -> dict[str, int]:
        return asyncio.run_coroutine_threadsafe(target.write(copy_rows, source), loop).result()

    # Opening it as a service migrates it, and ends the runs that a crash left open.
    source_url = URL.create("sqlite", database=str(file)).render_as_string()
    try:
        await target.open()
        async with LocalService(replace(settings, database_url=source_url)).opened() as service:
            if await asyncio.to_thread(service.has_company):
                raise in_use()
            return await service.database.read(copy)
    finally:
        await target.close()
