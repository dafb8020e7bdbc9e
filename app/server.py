"""Starts the web app."""

import logging
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from app.library import Library
from app.pages.home import home_page
from app.routes import caption_routes, collection_routes
from app.running import Runner
from core.captioner import Captioner
from core.errors import UserError
from core.paths import ASSETS
from store.workspace import Workspace

MAX_UPLOAD = "4gb"
LOOPBACK = ["127.0.0.1", "localhost"]
# System fonts: Gradio's themes would fetch theirs from another host.
THEME = gr.themes.Default(
    primary_hue="blue",
    neutral_hue="slate",
    font=[gr.themes.Font(name) for name in ("system-ui", "sans-serif")],
    font_mono=[gr.themes.Font(name) for name in ("ui-monospace", "monospace")],
)

log = logging.getLogger(__name__)


def serve(host: str, port: int | None, data: Path, checkpoint: Path) -> None:
    workspace, captioner = Workspace(data), Captioner(checkpoint)
    library = Library(workspace, captioner)
    runner = Runner(workspace, captioner, library.uploads)
    page = home_page(library, runner)
    if host not in LOOPBACK:
        log.warning("There is no login: anyone who can reach %s can see, add and delete videos and ratings.", host)
    try:
        _, address, _ = page.launch(
            server_name=host,
            server_port=port,
            share=False,
            prevent_thread_lock=True,
            quiet=True,
            theme=THEME,
            css_paths=[ASSETS / f"{name}.css" for name in ("app", "inspector", "collections")],
            favicon_path=ASSETS / "icon.svg",
            footer_links=[],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            max_file_size=MAX_UPLOAD,
            app_kwargs={
                "routes": [*caption_routes(library).routes, *collection_routes(library).routes],
                # Without this, a web site could point its own name at 127.0.0.1 and read the workspace.
                "middleware": [
                    Middleware(TrustedHostMiddleware, allowed_hosts=LOOPBACK if host in LOOPBACK else ["*"])
                ],
            },
        )
    except OSError as error:
        raise UserError(f"Cannot listen on {host}, port {port or 7860}. Choose another --port or --host.") from error
    log.info("EdgeVidCap is at %s and keeps its data in %s. Ctrl+C stops it.", address, data)
    runner.resume_interrupted()
    page.block_thread()
