"""The files and page parts that belong to a caption. Served by id, so no folder of the workspace is exposed."""

import base64
from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import FileResponse, HTMLResponse

from app.library import Library
from app.views import markup
from app.views.export import MEDIA_TYPES, export_trace
from core.errors import UserError
from core.what_if import WhatIf
from store import captions
from store.captions import CaptionRecord

Changes = Annotated[WhatIf, Query()]


def caption_routes(library: Library) -> APIRouter:
    # Another workspace on the same port reuses the ids, so a browser must ask again before it trusts its cache.
    router, fresh = APIRouter(prefix="/captions/{caption_id}"), {"Cache-Control": "no-cache"}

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
        return FileResponse(library.playable(caption), headers=fresh, media_type="video/mp4")

    @router.get("/thumbnail.jpg")
    def thumbnail(caption: Caption) -> Response:
        keyframes = captions.trace(library.workspace, caption).keyframes
        if not keyframes:
            raise HTTPException(404, "A blank video has no thumbnail.")
        return Response(base64.b64decode(keyframes[len(keyframes) // 2].thumbnail), 200, fresh, "image/jpeg")

    @router.get("/trace.{kind}")
    def export(caption: Caption, kind: Literal["json", "pdf", "png", "svg"], changes: Changes) -> Response:
        content = export_trace(library.trace(caption, changes), caption.video_name, kind)
        return Response(content, 200, fresh, MEDIA_TYPES[kind])

    @router.get("/what-if.html")
    def what_if(caption: Caption, changes: Changes) -> Response:
        original = library.trace(caption, WhatIf(faithfulness=changes.faithfulness))
        return HTMLResponse(markup.comparison(caption, original, library.trace(caption, changes), changes), 200, fresh)

    @router.get("/faithfulness.html")
    def faithfulness(caption: Caption) -> Response:
        return HTMLResponse(markup.heatmap(library.trace(caption, WhatIf(faithfulness=True))), 200, fresh)

    return router
