"""Starts the web app."""

import logging
import shlex
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn

from app.gate import is_loopback
from app.library import Library
from app.running import Runner
from core.captioner import Captioner
from core.errors import UserError
from store import accounts
from store.workspace import Workspace

USUAL_PORTS = range(7860, 7960)

log = logging.getLogger(__name__)


def serve(host: str, port: int | None, data: Path, checkpoint: Path) -> None:
    workspace = Workspace(data)
    if not is_loopback(host) and not accounts.every(workspace):
        raise UserError(
            f"Serving on {host} needs a login, and this workspace has no accounts. Create a lead's first:\n"
            f"  edgevidcap account add NAME --data {shlex.quote(str(data))}"
        )
    with _listen(host, port) as listener:
        captioner = Captioner(checkpoint)
        from app.web import web_app  # Gradio loads while the backbone compiles

        library = Library(workspace, captioner)
        runner = Runner(workspace, captioner, library.uploads)
        app = web_app(library, runner, is_loopback(host))
        runner.resume_interrupted()
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        log.info("EdgeVidCap is at %s and keeps its data in %s. Ctrl+C stops it.", address, data)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)).run([listener])


def _listen(host: str, port: int | None) -> socket.socket:
    for candidate in [port] if port else USUAL_PORTS:
        with suppress(OSError):
            listener = socket.create_server(
                (host, candidate), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small answer waits 40 ms
            return listener
    raise UserError(f"Cannot listen on {host}, port {port or USUAL_PORTS[0]}. Choose another --port or --host.")
