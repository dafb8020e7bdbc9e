"""Guards the disk against uploads that do not fit, and clears away those that broke off."""

import shutil
from contextlib import suppress
from pathlib import Path

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

UPLOAD = "/gradio_api/upload"
RESERVED_BYTES = 20 * 2**20  # so that ratings can still be saved


class Intake:
    def __init__(self, app: ASGIApp, folder: Path) -> None:
        self._app, self._folder = app, folder
        self._arriving = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != UPLOAD:
            return await self._app(scope, receive, send)
        self._arriving += 1
        try:
            if (
                int(Headers(scope=scope).get("content-length", 0)) + RESERVED_BYTES
                > shutil.disk_usage(self._folder).free
            ):
                await PlainTextResponse("The server's disk has no room for this upload.", 507)(scope, receive, send)
            else:
                with suppress(ClientDisconnect):
                    await self._app(scope, receive, send)
        finally:
            self._arriving -= 1
            if not self._arriving:  # Gradio moves each whole upload into a folder, and leaves the others here
                for partial in filter(Path.is_file, list(self._folder.iterdir())):
                    with suppress(OSError):  # Windows keeps an open file
                        partial.unlink()
