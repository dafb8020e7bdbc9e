"""Starts the web app."""

import logging
import os
import shlex
import socket
from contextlib import suppress
from pathlib import Path

import gradio as gr
import uvicorn
from fastapi import FastAPI
from fastapi.responses import RedirectResponse

from app.gate import REVIEW, Gate, account_name, door_routes, is_loopback
from app.intake import Intake
from app.jobs import Jobs
from app.library import Library
from app.pages.home import home_page
from app.review import review_app
from app.routes import bare_app, caption_routes, collection_routes, job_routes
from app.running import Runner
from core.captioner import Captioner
from core.errors import UserError
from core.limits import limits
from core.paths import ASSETS
from store import accounts
from store.workspace import Workspace

USUAL_PORTS = range(7860, 7960)
# System fonts: Gradio's themes would fetch theirs from another host.
THEME = gr.themes.Default(
    primary_hue="blue",
    neutral_hue="slate",
    font=[gr.themes.Font(name) for name in ("system-ui", "sans-serif")],
    font_mono=[gr.themes.Font(name) for name in ("ui-monospace", "monospace")],
)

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
        library = Library(workspace, captioner)
        runner = Runner(workspace, captioner, library.uploads)
        app = web_app(library, runner, is_loopback(host))
        runner.resume_interrupted()
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        log.info("EdgeVidCap is at %s and keeps its data in %s. Ctrl+C stops it.", address, data)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)).run([listener])


def web_app(library: Library, runner: Runner, on_loopback: bool) -> FastAPI:
    # In the workspace, an upload is as private as the rest, and is kept by renaming it.
    uploads = library.workspace.media.scratch.uploads
    os.environ["GRADIO_TEMP_DIR"] = str(uploads)
    app, jobs = bare_app(), Jobs(library)
    app.add_middleware(Intake, uploads)
    app.add_middleware(Gate, library.workspace, on_loopback)
    for routes in (
        door_routes(library.workspace),
        caption_routes(library),
        collection_routes(library),
        job_routes(jobs),
    ):
        app.include_router(routes)
    app.get(REVIEW.rstrip("/"))(lambda: RedirectResponse(REVIEW))
    app.mount(REVIEW, review_app(library))  # an app of its own, so that no path under it falls through to Gradio
    return gr.mount_gradio_app(
        app,
        home_page(library, jobs, runner),
        "/",
        auth_dependency=account_name,
        theme=THEME,
        css_paths=[ASSETS / f"{name}.css" for name in ("app", "inspector", "collections", "studies")],
        favicon_path=str(ASSETS / "icon.svg"),
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        show_error=False,
        ssr_mode=False,
        max_file_size=round(2**30 * limits().gigabytes),
    )


def _listen(host: str, port: int | None) -> socket.socket:
    for candidate in [port] if port else USUAL_PORTS:
        with suppress(OSError):
            listener = socket.create_server(
                (host, candidate), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small answer waits 40 ms
            return listener
    raise UserError(f"Cannot listen on {host}, port {port or USUAL_PORTS[0]}. Choose another --port or --host.")
