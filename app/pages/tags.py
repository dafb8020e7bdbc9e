"""The panel in which a caption's errors are tagged."""

import gradio as gr

from app.pages.common import Updates, errors_as_toasts, heading, scripted_html
from app.views import markup
from store import captions, tags
from store.captions import CaptionRecord
from store.workspace import Workspace

SUGGESTED = ("wrong object", "wrong action", "invented", "too generic", "grammar")
MOST_OFFERED = 20


class TagsPanel:
    def __init__(self, workspace: Workspace, opened: gr.Number) -> None:
        self._workspace = workspace
        heading("Tags", "Mark what is wrong with the caption, to find its like again under Explore.")
        self._chips = scripted_html("", "buttons.js", "tags.js", elem_id="tags")
        self.outputs = [self._chips]
        self._chips.click(self._toggle, opened, self.outputs, show_progress="hidden", trigger_mode="multiple")

    def show(self, caption: CaptionRecord) -> Updates:
        own = tags.of_caption(self._workspace, caption.id)
        offered = dict.fromkeys([*SUGGESTED, *sorted({*tags.in_use(self._workspace)[:MOST_OFFERED], *own})])
        return {self._chips: markup.tags({tag: tag in own for tag in offered})}

    def _toggle(self, caption_id: int, click: gr.EventData) -> Updates:
        with errors_as_toasts():
            caption = captions.get(self._workspace, caption_id)
            tags.put(self._workspace, caption.id, click.tag, click.present == "true")
            return self.show(caption)
