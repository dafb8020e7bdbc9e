"""The files that belong to a caption. They are served by id, so no folder of the workspace is ever exposed."""

from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import FileResponse, JSONResponse

from app.library import Library
from core.errors import UserError
from store import captions
from store.captions import CaptionRecord

FIGURE_TYPES = {"pdf": "application/pdf", "png": "image/png", "svg": "image/svg+xml"}


def file_routes(library: Library) -> APIRouter:
    # Another workspace on the same port reuses the ids, so a browser must ask again before it trusts its cache.
    router, fresh = APIRouter(prefix="/captions/{caption_id}"), {"Cache-Control": "no-cache"}

    def look_up(caption_id: int) -> Iterator[CaptionRecord]:
        try:
            yield captions.get(library.workspace, caption_id)
        except UserError as error:
            raise HTTPException(404, str(error)) from error

    Caption = Annotated[CaptionRecord, Depends(look_up)]  # noqa: N806

    @router.get("/video.mp4")
    def video(caption: Caption) -> Response:
        return FileResponse(library.playable(caption), headers=fresh, media_type="video/mp4")

    @router.get("/trace.json")
    def trace(caption: Caption) -> Response:
        return JSONResponse(
            {"video": caption.video_name, **captions.trace(library.workspace, caption).report()}, headers=fresh
        )

    @router.get("/figure.{kind}")
    def figure(caption: Caption, kind: Literal["pdf", "png", "svg"]) -> Response:
        from app.views.figure import render_figure  # matplotlib would slow every start

        content = render_figure(captions.trace(library.workspace, caption), kind)
        return Response(content, headers=fresh, media_type=FIGURE_TYPES[kind])

    return router
