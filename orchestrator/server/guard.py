"""Stands before every route: refuses foreign callers, and sets the browser's safeguards."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from orchestrator.core.errors import InvalidError, OrchestratorError
from orchestrator.server.access import Access
from orchestrator.server.replies import error_reply

_SAFEGUARDS = {
    # The page's files have a policy of their own. Nothing else may act as a page.
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_CONTROL = re.compile(r"[\x00-\x1f]")


def guarded(app: ASGIApp, access: Access) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SAFEGUARDS.items():
                    headers.setdefault(name, value)
            await send(message)

        target = app
        if scope["type"] == "http":
            try:
                access.require_own_site(Request(scope))
                if _CONTROL.search(scope["path"]):
                    raise InvalidError("invalid_path", "The URL's path holds a control character.")
            except OrchestratorError as error:
                target = error_reply(error.status, error.code, error.message)
        await target(scope, receive, send_safely)

    return guard
