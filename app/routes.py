"""The files and page parts of captions, videos, collections and studies. Served by id: no folder is exposed."""

from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse

from app.exporting import export_data
from app.jobs import Jobs
from app.library import Library
from app.views import export as trace_files
from app.views import markup
from app.views.templates import render
from core.datasets import writing
from core.errors import NotFoundError, UserError
from core.trace import Trace
from core.what_if import WhatIf
from store import captions, segments, studies, videos
from store.captions import CaptionRecord
from store.exports import Kind

# Another workspace on the same port reuses the ids, so a browser must ask again before it trusts its cache.
FRESH = {"Cache-Control": "no-cache"}

Changes = Annotated[WhatIf, Query()]


def bare_app() -> FastAPI:
    """With no pages of its own, and user errors as messages."""

    async def refuse(_request: Request, error: Exception) -> Response:
        return JSONResponse({"detail": str(error)}, 404 if isinstance(error, NotFoundError) else 400)

    return FastAPI(openapi_url=None, exception_handlers={UserError: refuse})


def video_response(library: Library, digest: str) -> Response:
    return FileResponse(library.playable(digest), headers=FRESH, media_type="video/mp4")


def job_routes(jobs: Jobs) -> APIRouter:
    router = APIRouter()

    @router.get("/jobs.html")
    def running() -> Response:
        return HTMLResponse(render("working", jobs=jobs.running()), 200, FRESH)

    @router.post("/jobs/{job_id}/cancel")
    def cancel(job_id: str) -> None:
        if job := jobs.find(job_id):
            job.cancelled = True

    return router


def collection_routes(library: Library) -> APIRouter:
    router = APIRouter()

    @router.get("/videos/{video_id}/thumbnail.jpg")
    def thumbnail(video_id: int) -> Response:
        return FileResponse(library.thumbnail(videos.get(library.workspace, video_id)), headers=FRESH)

    @router.get("/collections/{collection_id}/{kind}.{suffix}")
    def export(collection_id: int, kind: Kind, suffix: str, run: int | None = None) -> Response:
        content = export_data(library.workspace, collection_id, kind, suffix, run)
        return Response(content, 200, FRESH, writing.MEDIA_TYPES[suffix])

    @router.get("/studies/{study_id}.{suffix}")
    def study(
        study_id: int, suffix: str, names: bool = False, without: Annotated[tuple[str, ...], Query()] = ()
    ) -> Response:
        from app import reporting

        content = reporting.export_study(
            library.workspace, studies.get(library.workspace, study_id), suffix, names, without
        )
        return Response(content, 200, FRESH, reporting.MEDIA_TYPES[suffix])

    return router


def caption_routes(library: Library) -> APIRouter:
    router = APIRouter(prefix="/captions/{caption_id}")

    def look_up(caption_id: int) -> CaptionRecord:
        return captions.get(library.workspace, caption_id)

    Caption = Annotated[CaptionRecord, Depends(look_up)]  # noqa: N806

    @router.get("/video.mp4")
    def video(caption: Caption) -> Response:
        return video_response(library, caption.video_digest)

    def file(caption: CaptionRecord, trace: Trace, kind: trace_files.Kind) -> Response:
        content = trace_files.export_trace(trace, caption.video_name, kind)
        return Response(content, 200, FRESH, trace_files.MEDIA_TYPES[kind])

    @router.get("/trace.{kind}")
    def export(caption: Caption, kind: trace_files.Kind, changes: Changes) -> Response:
        return file(caption, library.trace(caption, changes, with_segment_traces=kind == "json"), kind)

    @router.get("/segments/{number}.html")
    def segment(caption: Caption, number: int) -> Response:
        trace = segments.trace(library.workspace, caption.id, number)
        return HTMLResponse(markup.segment(caption, library.trace(caption, WhatIf()), number, trace), 200, FRESH)

    @router.get("/segments/{number}.{kind}")
    def export_segment(caption: Caption, number: int, kind: trace_files.Kind) -> Response:
        return file(caption, segments.trace(library.workspace, caption.id, number), kind)

    @router.get("/what-if.html")
    def what_if(caption: Caption, changes: Changes) -> Response:
        original = library.trace(caption, WhatIf(faithfulness=changes.faithfulness))
        return HTMLResponse(markup.comparison(caption, original, library.trace(caption, changes), changes), 200, FRESH)

    @router.get("/faithfulness.html")
    def faithfulness(caption: Caption) -> Response:
        return HTMLResponse(markup.heatmap(library.trace(caption, WhatIf(faithfulness=True))), 200, FRESH)

    return router
