"""The tab in which a lead starts studies, follows them and reads their reports."""

from urllib.parse import urlencode

import gradio as gr
from pydantic import TypeAdapter

from app.pages.common import Updates, errors_as_toasts, scripted_html
from app.studying import start_study
from app.views import measures
from app.views.templates import render
from core.evaluation.metrics import LABELS
from core.studies.design import MAX_RATINGS_PER_ITEM, Design
from store import accounts, runs, studies
from store.workspace import Workspace


class StudiesTab:
    def __init__(self, workspace: Workspace, tab: gr.Tab) -> None:
        self._workspace = workspace
        with gr.Row():
            with gr.Column(scale=0, min_width=340, elem_id="study-side"):
                self._form = scripted_html("", "new-study.js", elem_id="new-study")
            with gr.Column(min_width=320):
                self._list = scripted_html("", "buttons.js", elem_id="studies")
                self._report = scripted_html("", "buttons.js", elem_id="study-report")
        outputs = [self._form, self._list, self._report]
        tab.select(self._arrive, None, outputs, show_progress="hidden")
        self._form.submit(self._start, None, outputs, show_progress="minimal", show_progress_on=self._list)
        gr.on(
            [self._list.click, self._report.click],
            self._act,
            None,
            outputs,
            show_progress="minimal",
            show_progress_on=self._list,
        )

    def _arrive(self) -> Updates:
        finished = [run for run in runs.every(self._workspace) if not run.waiting]
        form = render("new-study", runs=finished, usual=Design(), most_ratings=MAX_RATINGS_PER_ITEM, studies=studies)
        return {self._form: form, self._report: ""} | self._listed()

    def _start(self, form: gr.EventData) -> Updates:
        fields = form.fields
        with errors_as_toasts():
            design = TypeAdapter(Design).validate_python(fields)
            start_study(self._workspace, fields["name"], list(map(int, form.runs)), design, fields["instructions"])
        return self._arrive()

    def _act(self, click: gr.EventData) -> Updates:
        with errors_as_toasts():
            study = studies.get(self._workspace, int(click.study))
            if click.action == "report":
                return {self._report: self._reported(study, click.without.splitlines())} | self._listed()
            if click.action == "delete":
                studies.delete(self._workspace, study)
            else:
                studies.set_closed(self._workspace, study, click.action == "close")
        return {self._report: ""} | self._listed()

    def _listed(self) -> Updates:
        given = [(study, studies.ratings_given(self._workspace, study)) for study in studies.every(self._workspace)]
        return {self._list: render("studies", studies=given, accounts=accounts.every(self._workspace))}

    def _reported(self, study: studies.Study, without: list[str]) -> str:
        from app.reporting import study_report

        report, pseudonyms = study_report(self._workspace, study, without)
        query = urlencode({"without": without}, doseq=True)
        values = {"without": without, "query": query, "measures": measures, "labels": LABELS}
        return render("study-report", study=study, report=report, pseudonyms=pseudonyms, **values)
