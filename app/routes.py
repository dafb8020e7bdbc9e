"""The files and page parts of captions, videos, collections and studies. Served by id: no folder is exposed."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse

from app.exporting import export_data
from app.library import Library
from app.views import markup
from app.views.export import MEDIA_TYPES, export_trace
from core.datasets import writing
from core.errors import NotFoundError, UserError
from core.what_if import WhatIf
from store import captions, studies, videos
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

    @router.get("/trace.{kind}")
    def export(caption: Caption, kind: Literal["json", "pdf", "png", "svg"], changes: Changes) -> Response:
        content = export_trace(library.trace(caption, changes), caption.video_name, kind)
        return Response(content, 200, FRESH, MEDIA_TYPES[kind])

    @router.get("/what-if.html")
    def what_if(caption: Caption, changes: Changes) -> Response:
        original = library.trace(caption, WhatIf(faithfulness=changes.faithfulness))
        return HTMLResponse(markup.comparison(caption, original, library.trace(caption, changes), changes), 200, FRESH)

    @router.get("/faithfulness.html")
    def faithfulness(caption: Caption) -> Response:
        return HTMLResponse(markup.heatmap(library.trace(caption, WhatIf(faithfulness=True))), 200, FRESH)

    return router
