"""A trace as a file, for the page and the command line alike."""

import json

from core.trace import Trace

MEDIA_TYPES = {"json": "application/json", "pdf": "application/pdf", "png": "image/png", "svg": "image/svg+xml"}


def export_trace(trace: Trace, video_name: str, kind: str) -> bytes:
    if kind == "json":
        return json.dumps({"video": video_name, **trace.report()}).encode()
    from app.views.figure import render_figure  # matplotlib would slow every start

    return render_figure(trace, kind)
