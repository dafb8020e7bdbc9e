"""Writes the evidence for a caption to files, for the command line."""

from pathlib import Path

from app.cli_options import open_workspace, progress_bar
from app.views.export import MEDIA_TYPES, export_trace
from core.errors import UserError
from core.paths import written_atomically
from core.trace import Trace
from core.what_if import WhatIf
from store import captions


def explain_to_files(
    video: str, outputs: list[Path], workspace: Path | None, checkpoint: Path, sentence: str, faithfulness: bool
) -> str:
    """With a workspace, `video` is the id of a stored caption. Returns the sentence explained."""
    kinds = {output: output.suffix[1:].lower() for output in outputs}
    for output, kind in kinds.items():
        if kind not in MEDIA_TYPES:
            raise UserError(f"Cannot write {output}: the name must end in .{', .'.join(MEDIA_TYPES)}.")
    what_if = WhatIf(sentence=sentence, faithfulness=faithfulness)
    name, trace = _stored(video, workspace, checkpoint, what_if) if workspace else _fresh(video, checkpoint, what_if)
    for output, kind in kinds.items():
        with written_atomically(output) as scratch:
            scratch.write_bytes(export_trace(trace, name, kind))
    return trace.caption


def _fresh(video: str, checkpoint: Path, what_if: WhatIf) -> tuple[str, Trace]:
    from core.captioner import Captioner

    with progress_bar(video) as watch:
        return video, Captioner(checkpoint).caption(Path(video), what_if, watch=watch)


def _stored(caption_id: str, folder: Path, checkpoint: Path, what_if: WhatIf) -> tuple[str, Trace]:
    workspace = open_workspace(folder)
    caption = captions.get(workspace, caption_id)
    if what_if == WhatIf():  # needs no model, so it need not wait for torch
        return caption.video_name, captions.whole_trace(workspace, caption)
    from app.library import Library
    from core.captioner import Captioner

    return caption.video_name, Library(workspace, Captioner(checkpoint)).trace(caption, what_if)
