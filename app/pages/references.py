"""The panel in which people write references and see the caption's scores against them."""

import gradio as gr

from app.pages.common import Updates, errors_as_toasts, heading, scripted_html
from app.views import markup
from core.evaluation.frequencies import shipped_frequencies
from core.evaluation.metrics import score_captions
from store import captions, references
from store.captions import CaptionRecord
from store.workspace import Workspace

FOCUS_DRAFT = "() => document.querySelector('#draft textarea').focus()"


class ReferencesPanel:
    def __init__(self, workspace: Workspace, opened: gr.Number) -> None:
        self._workspace = workspace
        heading("References", "Describe the video in your own words, and the caption is scored against what you wrote.")
        self._draft = gr.Textbox(
            label="New references", placeholder="One sentence a line", lines=2, container=False, elem_id="draft"
        )
        with gr.Row():
            add = gr.Button("Add reference", size="md", min_width=120)
            correct = gr.Button("Correct the caption", size="md", min_width=120)
        self._list = scripted_html("", "buttons.js", "references.js", elem_id="references")
        self.outputs: list[gr.components.Component] = [self._draft, self._list]
        gr.on([add.click, self._draft.submit], self._add, [opened, self._draft], self.outputs, show_progress="hidden")
        self._list.click(self._remove, opened, self._list, show_progress="hidden")
        self._list.edit(self._edit, opened, self._list, show_progress="hidden")
        correct.click(self._caption_text, opened, self._draft, show_progress="hidden").then(None, js=FOCUS_DRAFT)

    def show(self, caption: CaptionRecord) -> Updates:
        return {self._draft: "", self._list: self._scored(caption)}

    def _add(self, caption_id: int, draft: str) -> Updates:
        with errors_as_toasts():
            caption = captions.get(self._workspace, caption_id)
            references.add(self._workspace, caption.video_id, draft.splitlines())
            return self.show(caption)

    def _caption_text(self, caption_id: int) -> str:
        with errors_as_toasts():
            return captions.get(self._workspace, caption_id).text

    def _edit(self, caption_id: int, edit: gr.EventData) -> str:
        with errors_as_toasts():
            caption = captions.get(self._workspace, caption_id)
            references.edit(self._workspace, caption.video_id, int(edit.reference), edit.text)
            return self._scored(caption)

    def _remove(self, caption_id: int, click: gr.EventData) -> str:
        with errors_as_toasts():
            caption = captions.get(self._workspace, caption_id)
            references.remove(self._workspace, caption.video_id, int(click.reference))
            return self._scored(caption)

    def _scored(self, caption: CaptionRecord) -> str:
        texts = references.of_video(self._workspace, caption.video_id)
        scores = score_captions([caption.text], [list(texts.values())], shipped_frequencies()) if texts else None
        return markup.references(texts, scores)
