"""The tab in which two runs are compared."""

import gradio as gr

from app.pages.common import Updates, clickable_html
from app.scoring import compare_runs
from app.views import markup
from core.errors import UserError
from store import runs
from store.workspace import Workspace


class CompareTab:
    def __init__(self, workspace: Workspace, tab: gr.Tab) -> None:
        self._workspace = workspace
        with gr.Row():
            # Custom values, so that a tab left open over a restart is not refused for stale choices.
            self._chosen = [
                gr.Dropdown(label=label, allow_custom_value=True, min_width=300) for label in ("System A", "System B")
            ]
        self.result = clickable_html(elem_id="compared")
        tab.select(self._offer, self._chosen, [*self._chosen, self.result], show_progress_on=self.result)
        gr.on(
            [choice.input for choice in self._chosen],
            self._compare,
            self._chosen,
            self.result,
            trigger_mode="always_last",
        )

    def _offer(self, first: str | None, second: str | None) -> Updates:
        every = runs.every(self._workspace)
        choices = [(run.label, str(run.id)) for run in every]
        alike = [str(run.id) for run in every if run.collection_id == every[0].collection_id]
        if not (first and second) and alike:
            first, second = alike[0], alike[1] if len(alike) > 1 else None
        boxes: Updates = {
            box: gr.Dropdown(choices, value=value) for box, value in zip(self._chosen, (first, second), strict=True)
        }
        return boxes | {self.result: self._compare(first, second)}

    def _compare(self, first: str | None, second: str | None) -> str:
        second = second or first  # one run alone shows its own scores
        if not (first and second and first.isdecimal() and second.isdecimal()):
            return markup.problem(
                "Choose one run, or two. Under Data sets, run a system on a collection or import its predictions."
            )
        try:
            return markup.compared(compare_runs(self._workspace, int(first), int(second)))
        except UserError as error:
            return markup.problem(str(error))
