"""The panel in which people rate the caption under their name."""

import gradio as gr

from app.pages.common import Updates, errors_as_toasts, heading
from app.views import markup
from core.rubric import PRECISION, RECALL, Rating
from store import captions, ratings
from store.captions import CaptionRecord
from store.collections import MAX_NAME_LENGTH
from store.workspace import Workspace

REMEMBER_NAME = "name => { localStorage.setItem('edgevidcap-rater', name) }"
RECALL_NAME = "() => localStorage.getItem('edgevidcap-rater') ?? ''"


class RatingPanel:
    def __init__(self, workspace: Workspace, opened: gr.Number) -> None:
        self._workspace = workspace
        heading("Rate the caption", "Saving again under the same name changes your rating.")
        with gr.Row():
            precision = _scale("Precision: is it true?", PRECISION)
            recall = _scale("Recall: is it complete?", RECALL)
        garbled = gr.Checkbox(label="It is not fluent English", container=False)
        with gr.Row():
            self.rater = gr.Textbox(label="Your name", max_lines=1, max_length=MAX_NAME_LENGTH)
            comment = gr.Textbox(label="Comment (optional)", scale=2)
        save = gr.Button("Save rating", variant="primary")
        self._list = gr.HTML(elem_id="ratings", apply_default_css=False)
        self._form: list[gr.components.Component] = [precision, recall, garbled, comment]
        self.outputs = [*self._form, self._list]
        save.click(self._save, [opened, self.rater, *self._form], self._list, show_progress="hidden")
        save.click(None, self.rater, js=REMEMBER_NAME)

    def show(self, caption: CaptionRecord, rater: str) -> Updates:
        own = ratings.by_rater(self._workspace, caption.id, rater)
        values = (own.precision, own.recall, not own.fluent, own.comment) if own else (None, None, False, "")
        return dict(zip(self.outputs, (*values, self._given(caption)), strict=True))

    def _save(
        self, caption_id: int, rater: str, precision: int, recall: int, garbled: bool, comment: str, request: gr.Request
    ) -> str:
        with errors_as_toasts():
            caption = captions.get(self._workspace, caption_id)
            ratings.save(
                self._workspace, caption.id, Rating(request.username or rater, precision, recall, not garbled, comment)
            )
            gr.Success("Your rating is saved.", duration=3)
            return self._given(caption)

    def _given(self, caption: CaptionRecord) -> str:
        return markup.ratings(ratings.current(self._workspace, caption.id))


def _scale(label: str, anchors: dict[int, str]) -> gr.Radio:
    choices = [(f"{score} · {anchor}", score) for score, anchor in anchors.items()]
    return gr.Radio(choices, label=label, elem_classes="scale", min_width=240)
