"""Who may ask for what. Every request passes here, and whatever is not allowed by name is a lead's."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from app.views import standalone
from store import accounts
from store.workspace import Workspace

REVIEW = "/review/"
DOORS = ("/login", "/logout")
MAX_BODY_BYTES = 100_000  # of what anyone but a lead may send
UNCACHED = {"Cache-Control": "no-store"}


class Gate:
    def __init__(self, app: ASGIApp, workspace: Workspace, on_loopback: bool) -> None:
        self._app, self._workspace, self._on_loopback = app, workspace, on_loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else await run_in_threadpool(self._refusal, HTTPConnection(scope))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        """Accounts are looked up each time, so that a new or removed one counts at once."""
        path, headers, reads = request.scope["path"], request.headers, request.scope.get("method") in ("GET", "HEAD")
        token = request.cookies.get(_cookie(request))
        account = accounts.of_session(self._workspace, token) if token else None
        request.state.name = account.name if account else ""
        wants_page = reads and "text/html" in headers.get("accept", "")
        if not reads and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return _refused(403, "Another site's page cannot act here.")
        if not account and self._on_loopback and not accounts.every(self._workspace):
            # Without this, a web site could point its own name at 127.0.0.1 and read the workspace.
            return None if is_loopback(request.url.hostname or "") else _refused(400, "Use 127.0.0.1 or localhost.")
        if account and account.role == "lead":
            return None
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return _refused(413, "The request is too large.")
        if (path in DOORS and request.scope.get("method") == "POST") or (account and path.startswith(REVIEW)):
            return None
        if not account:
            why = "Log in first. In a browser, reload the page."
            return HTMLResponse(standalone.login(), 401, UNCACHED) if wants_page else _refused(401, why)
        return RedirectResponse(REVIEW) if wants_page else _refused(403, "A reviewer can only review.")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def account_name(request: Request) -> str:
    """Empty where there are no accounts."""
    return request.state.name


def door_routes(workspace: Workspace) -> APIRouter:
    router = APIRouter()

    @router.post("/login")  # as gradio_client expects it
    def log_in(request: Request, username: Annotated[str, Form()], password: Annotated[str, Form()]) -> Response:
        if not (token := accounts.log_in(workspace, username, password)):
            return _refused(401, "The name or the password is wrong.")
        response, secure = JSONResponse({"success": True}), request.url.scheme == "https"
        response.set_cookie(_cookie(request), token, accounts.SESSION_SECONDS, httponly=True, secure=secure)
        return response

    @router.post("/logout")
    def log_out(request: Request) -> Response:
        accounts.log_out(workspace, request.cookies.get(_cookie(request), ""))
        response = RedirectResponse("/", 303)
        response.delete_cookie(_cookie(request))
        return response

    return router


def _cookie(request: HTTPConnection) -> str:
    """Browsers share cookies between a host's ports."""
    return f"edgevidcap-{request.scope['server'][1]}"


def _refused(status: int, why: str) -> Response:
    return JSONResponse({"detail": why}, status, UNCACHED)
