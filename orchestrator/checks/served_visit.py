"""One visit to an app's front page, as its dev server gives it."""

import re
from urllib.parse import urlsplit

import httpx
from playwright.async_api import Browser, Route, WebError, WebSocketRoute

from orchestrator.checks.visit import NEEDED, ORIGIN, PageError, Use, Visit
from orchestrator.core.tree import Tree
from orchestrator.index.imports.lookup import join
from orchestrator.runtime.dev_server import Address

_URL = re.compile(rf"{re.escape(ORIGIN)}/[^\s):]*")


class ServedVisit(Visit):
    load_seconds = 40.0
    """A server may bundle the dependencies first."""

    def __init__(self, tree: Tree, folder: str, address: Address, use: Use) -> None:
        super().__init__(tree, "", use)
        self.front_page_failed = False
        self._folder = folder
        self._address = address

    async def run(self, chromium: Browser) -> "ServedVisit":
        async with self._address.client() as self._client:
            await super().run(chromium)
        return self

    async def _serve(self, route: Route) -> None:
        request = route.request
        if not request.url.startswith(f"{ORIGIN}/"):
            await super()._serve(route)
            return
        self._requests += 1
        target = request.url.removeprefix(ORIGIN)
        asked = httpx.Request(
            request.method,
            self._address.url(target.encode()),
            headers=request.headers | {"host": urlsplit(ORIGIN).netloc},
            content=request.post_data_buffer,
        )
        try:
            answer = await self._client.send(asked)
        except httpx.HTTPError:
            self.unavailable.append(target)
            await route.abort()
            return
        # A page's own calls may be meant for another server, which is not running here.
        if answer.status_code == 500 and request.resource_type in ("document", "script"):
            message = f"The server answers 500 at {urlsplit(target).path}"
            path = self._file_at(request.url) or ""
            self.errors.append(PageError(path, None, message, "is served"))
            self.front_page_failed |= request.resource_type == "document"
        elif answer.is_error and request.resource_type in NEEDED - {"document"}:
            self.unavailable.append(target)
        headers = {n: v for n, v in answer.headers.items() if n != "content-encoding"}
        await route.fulfill(status=answer.status_code, headers=headers, body=answer.content)

    def _file_at(self, url: str) -> str | None:
        path = join(self._folder, urlsplit(url).path.lstrip("/"))
        return path if "node_modules/" not in path and self._tree.is_file(path) else None

    def _refuse_socket(self, socket: WebSocketRoute) -> None:
        """The server's own is for hot reload, which the page does without."""
        if urlsplit(socket.url).netloc != urlsplit(ORIGIN).netloc:
            super()._refuse_socket(socket)

    def _place_of(self, event: WebError) -> tuple[str | None, int | None]:
        """The first file of the project in the stack. Compiled code has lines of its own."""
        urls = (*_URL.findall(event.error.stack or ""), event.location["url"])
        return next(filter(None, map(self._file_at, urls)), None), None
