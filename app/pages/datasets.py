"""The tab in which collections are imported, run and exported."""

from pathlib import Path

import gradio as gr

from app.importing import import_data
from app.pages.common import Updates, clickable_html, errors_as_toasts, heading
from app.running import Runner
from app.views import markup
from core.datasets.folders import is_video_name
from core.errors import UserError
from store import collections, runs
from store.workspace import Workspace

POLL_SECONDS = 1
PROGRESS = gr.Progress()


class DatasetsTab:
    def __init__(self, workspace: Workspace, runner: Runner, tab: gr.Tab) -> None:
        self._workspace, self._runner = workspace, runner
        with gr.Row():
            with gr.Column(scale=2, min_width=320, elem_classes="card", elem_id="import"):
                self._build_import()
            with gr.Column(scale=3, min_width=320):
                self._list = clickable_html(elem_id="collections")
        self._timer = gr.Timer(POLL_SECONDS, active=False)
        shown = [self._list, self._timer]
        gr.on([tab.select, self._timer.tick], self._show, None, shown, show_progress="hidden")
        self._list.click(self._act, None, shown, show_progress="hidden")
        self._start.click(
            self._import,
            [self._name, *self._files],
            [self._report, *self._files, *shown],
            show_progress_on=self._report,
        )

    def _build_import(self) -> None:
        heading(
            "Import", "Give videos, references or predictions, now or later. Importing the same again changes nothing."
        )
        self._name = gr.Textbox(label="Collection", placeholder="A new name, or an existing one", max_lines=1)
        with gr.Tabs():
            with gr.Tab("Video files"):
                videos = gr.File(file_count="multiple", show_label=False, height=120, elem_id="import-videos")
            with gr.Tab("A folder of videos"):
                folder = gr.File(file_count="directory", show_label=False, height=120, elem_id="import-folder")
        references = gr.File(
            label="References: JSON, JSON Lines, CSV, TSV or text", height=120, elem_id="import-references"
        )
        predictions = gr.File(label="Predictions of another system", height=120, elem_id="import-predictions")
        self._files = [videos, folder, references, predictions]
        self._start = gr.Button("Import", variant="primary")
        self._report = gr.HTML(elem_id="report", apply_default_css=False, min_height=40)

    def _import(
        self,
        name: str,
        videos: list[str] | None,
        folder: list[str] | None,
        references: str | None,
        predictions: str | None,
        progress: gr.Progress = PROGRESS,
    ) -> Updates:
        paths = [*map(Path, videos or []), *filter(is_video_name, map(Path, folder or []))]
        files = sorted((path.name, path) for path in paths)
        texts = [Path(file) if file else None for file in (references, predictions)]
        try:
            report = import_data(
                self._workspace,
                name,
                files,
                texts[0],
                texts[1],
                progress=lambda files: progress.tqdm(files, "Importing"),
            )
        except UserError as error:
            message = str(error)
            for path in filter(None, texts):
                message = message.replace(str(path), path.name)  # not the upload's place on the server
            return {self._report: markup.problem(message)} | self._show()
        for upload in filter(None, [*(videos or []), *(folder or []), references, predictions]):
            Path(upload).unlink(missing_ok=True)
        return (
            {self._report: markup.import_report(report.done, report.problems)}
            | dict.fromkeys(self._files)
            | self._show()
        )

    def _act(self, click: gr.EventData) -> Updates:
        with errors_as_toasts():
            if click.action == "cancel":
                runs.cancel(self._workspace, int(click.run))
            else:
                self._runner.start(int(click.collection), click.system)
        return self._show()

    def _show(self) -> Updates:
        every = runs.every(self._workspace)
        listed = [
            markup.RunState(
                run,
                self._runner.is_working_on(run),
                self._runner.fault(run),
                runs.failures(self._workspace, run.id) if run.failed else [],
            )
            for run in every
        ]
        systems = [runnable.system for runnable in self._runner.systems.values()]
        return {
            self._list: markup.collections(collections.every(self._workspace), listed, systems),
            self._timer: gr.Timer(active=any(run.waiting and not run.cancelled for run in every)),
        }
