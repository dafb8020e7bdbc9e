"""The files and page parts of captions, videos and collections. Served by id: no folder is exposed."""

from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import FileResponse, HTMLResponse

from app.exporting import export_data
from app.library import Library
from app.views import markup
from app.views.export import MEDIA_TYPES, export_trace
from core.datasets import writing
from core.errors import UserError
from core.what_if import WhatIf
from store import captions, videos
from store.captions import CaptionRecord
from store.exports import Kind

# Another workspace on the same port reuses the ids, so a browser must ask again before it trusts its cache.
FRESH = {"Cache-Control": "no-cache"}

Changes = Annotated[WhatIf, Query()]


def collection_routes(library: Library) -> APIRouter:
    def refusals() -> Iterator[None]:
        try:
            yield
        except UserError as error:
            raise HTTPException(404, str(error)) from error

    router = APIRouter(dependencies=[Depends(refusals)])

    @router.get("/videos/{video_id}/thumbnail.jpg")
    def thumbnail(video_id: int) -> Response:
        return FileResponse(library.thumbnail(videos.get(library.workspace, video_id)), headers=FRESH)

    @router.get("/collections/{collection_id}/{kind}.{suffix}")
    def export(collection_id: int, kind: Kind, suffix: str, run: int | None = None) -> Response:
        content = export_data(library.workspace, collection_id, kind, suffix, run)
        return Response(content, 200, FRESH, writing.MEDIA_TYPES[suffix])

    return router


def caption_routes(library: Library) -> APIRouter:
    router = APIRouter(prefix="/captions/{caption_id}")

    def look_up(caption_id: int) -> Iterator[CaptionRecord]:
        caption = None
        try:
            caption = captions.get(library.workspace, caption_id)
            yield caption
        except UserError as error:
            raise HTTPException(400 if caption else 404, str(error)) from error

    Caption = Annotated[CaptionRecord, Depends(look_up)]  # noqa: N806

    @router.get("/video.mp4")
    def video(caption: Caption) -> Response:
        return FileResponse(library.playable(caption), headers=FRESH, media_type="video/mp4")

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
