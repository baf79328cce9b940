"""Serves the page's files."""

import mimetypes
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

import orchestrator

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "font-src 'self'; connect-src 'self'; frame-src {frames}; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


class Frontend(StaticFiles):
    def __init__(self, frame_sources: str) -> None:
        package = Path(orchestrator.__file__).parent
        in_wheel = package / "frontend"
        super().__init__(
            directory=in_wheel if in_wheel.is_dir() else package.parent / "frontend",
            html=True,
            check_dir=False,
        )
        self._policy = _POLICY.format(frames=frame_sources)
        # Windows takes types from its registry, where a script is often plain text.
        for suffix in (".js", ".mjs"):
            mimetypes.add_type("text/javascript", suffix)

    async def get_response(self, path: str, scope: Scope) -> Response:
        if scope["method"] not in ("GET", "HEAD"):
            raise HTTPException(404)
        response = await super().get_response(path, scope)
        response.headers["Content-Security-Policy"] = self._policy
        response.headers["Cache-Control"] = "no-cache"
        return response
