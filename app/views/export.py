"""A trace as a file, for the page and the command line alike."""

import json
from typing import Literal

from core.subtitles import write_subtitles
from core.trace import Trace

Kind = Literal["json", "pdf", "png", "srt", "svg", "vtt"]
MEDIA_TYPES = {
    "json": "application/json",
    "pdf": "application/pdf",
    "png": "image/png",
    "srt": "application/x-subrip",
    "svg": "image/svg+xml",
    "vtt": "text/vtt",
}


def export_trace(trace: Trace, video_name: str, kind: str) -> bytes:
    if kind == "json":
        return json.dumps({"video": video_name, **trace.report()}).encode()
    if kind in ("srt", "vtt"):
        return write_subtitles(trace.timeline, kind)
    from app.views.figure import render_figure  # matplotlib would slow every start

    return render_figure(trace, kind)
