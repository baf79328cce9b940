"""Projects as wholes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response, StreamingResponse

from orchestrator.core.errors import NotFoundError
from orchestrator.server.inputs import MAX_ZIP_BYTES, MIB, Body, Text, chunks_of
from orchestrator.server.routing import Call, Routes
from orchestrator.workspace.archive import export_zip, import_zip

route = Routes("/api/projects")

ZIP = "application/zip"


class Named(Body):
    name: Text


@dataclass(frozen=True)
class Project:
    name: str
    preview_url: str
    busy: bool


@dataclass(frozen=True)
class Projects:
    projects: list[Project]
    fixed: bool


@route("GET", "")
async def list_projects(call: Call) -> Projects:
    """Every folder in the projects folder."""
    found = []
    for name in await call.service.projects.names():
        with suppress(NotFoundError):  # Deleted since it was listed.
            found.append(await _view(call, name, listing=True))
    return Projects(found, call.service.projects.fixed)


@route("POST", "", 201)
async def create_project(call: Call, body: Named) -> Project:
    """Create an empty project."""
    await run_in_threadpool(call.service.projects.folders.create, body.name)
    return await _view(call, body.name)


@route("GET", "/{project}")
async def get_project(call: Call, project: str) -> Project:
    """One project."""
    await call.service.projects.get(project)
    return await _view(call, project)


@route("PATCH", "/{project}")
async def rename_project(call: Call, project: str, body: Named) -> Project:
    """Rename a project. Its history follows it."""
    if body.name != project:
        await call.service.projects.rename(project, body.name)
        await call.previews.rename(project, body.name)
    return await get_project(call, body.name)


@route("DELETE", "/{project}", 204)
async def delete_project(call: Call, project: str) -> None:
    """Delete a project, with its conversations and runs."""
    await call.service.projects.delete(project)
    await call.previews.forget(project)


@route("GET", "/{project}/export", gives={ZIP: None})
async def export_project(call: Call, project: str) -> Response:
    """The project's files, as a zip."""
    workspace = (await call.service.projects.get(project)).workspace

    def chunks() -> Iterator[bytes]:
        with TemporaryFile() as file:
            export_zip(workspace, file)
            file.seek(0)
            yield b""
            while chunk := file.read(MIB):
                yield chunk

    body = chunks()
    await run_in_threadpool(next, body)  # So that a failure comes before the status line.
    name = f"attachment; filename*=UTF-8''{quote(project, safe='')}.zip"
    return StreamingResponse(body, headers={"Content-Disposition": name}, media_type=ZIP)


@route("PUT", "/{project}/import", 201, takes=ZIP)
async def import_project(call: Call, project: str) -> Project:
    """Create a project from a zip."""
    projects = call.service.projects
    target = await run_in_threadpool(projects.folders.vacancy, project)
    with TemporaryFile() as file:
        async for chunk in chunks_of(call.request, MAX_ZIP_BYTES):
            await run_in_threadpool(file.write, chunk)
        await run_in_threadpool(import_zip, file, target)
    return await _view(call, project)


async def _view(call: Call, name: str, *, listing: bool = False) -> Project:
    origin = call.access.workbench_origin(call.request)
    url = await call.previews.url(name, origin, listing=listing)
    return Project(name, url, await call.service.projects.is_busy(name))
