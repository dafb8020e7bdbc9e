"""The web app: Gradio's page inside our own routes and guards."""

import os

import gradio as gr
from fastapi import FastAPI
from fastapi.responses import RedirectResponse

from app.gate import REVIEW, Gate, account_name, door_routes
from app.intake import Intake
from app.jobs import Jobs
from app.library import Library
from app.pages.home import home_page
from app.review import review_app
from app.routes import bare_app, caption_routes, collection_routes, job_routes
from app.running import Runner
from core.limits import limits
from core.paths import ASSETS

# System fonts: Gradio's themes would fetch theirs from another host.
THEME = gr.themes.Default(
    primary_hue="blue",
    neutral_hue="slate",
    font=[gr.themes.Font(name) for name in ("system-ui", "sans-serif")],
    font_mono=[gr.themes.Font(name) for name in ("ui-monospace", "monospace")],
)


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
