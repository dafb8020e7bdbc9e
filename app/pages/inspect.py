"""The first tab: bring a video on the left; its caption, evidence, references and ratings on the right."""

import base64
import html
from collections.abc import Callable
from concurrent.futures import wait
from datetime import datetime
from pathlib import Path

import gradio as gr

from app.jobs import Job, Jobs
from app.library import Library
from app.pages.channels import ChannelsPanel
from app.pages.common import Updates, clickable_html, errors_as_toasts, scripted_html
from app.pages.history import HistoryPanel
from app.pages.rating import RECALL_NAME, RatingPanel
from app.pages.references import ReferencesPanel
from app.pages.tags import TagsPanel
from app.views import markup
from core.errors import UserError
from core.paths import ASSETS
from store import captions, videos
from store.captions import CaptionRecord

SAMPLES = {path.stem: path for path in sorted((ASSETS / "samples").glob("*.mp4"))}
QUICK_SECONDS = 1.5  # a caption that takes longer is shown with its progress
INTERRUPTED = "The server stopped while it was captioning a video, and kept nothing of it. Upload it again."
# Gradio's own progress display repaints at every frame, which takes a core from the caption.
NO_LONGER_BUSY = "() => { document.querySelector('#inspector').ariaBusy = false; }"
BUSY = f"""(...values) => {{
  document.querySelector('#inspector').ariaBusy = true;
  setTimeout({NO_LONGER_BUSY}, 4000); // a lost connection ends no event
  return values;
}}"""
CONFIRM_DELETE = (
    "(...values) => confirm('Delete this video, with its captions, references and ratings?') ? values : [null]"
)


class InspectTab:
    def __init__(self, library: Library, jobs: Jobs, page: gr.Blocks, tab: gr.Tab) -> None:
        self._library, self._jobs = library, jobs
        # Held by the browser, not in gr.State, so that an open tab still works after the server restarts.
        self._opened = gr.Number(None, precision=0, visible=False)
        with gr.Row(elem_id="inspect"):
            with gr.Column(scale=0, min_width=280, elem_id="side"):
                self._build_sources()
                self._history = HistoryPanel(library, tab)
            with gr.Column(min_width=320):
                self.stepper = scripted_html("", "buttons.js", "stepper.js", elem_id="stepper")
                self._problem = gr.HTML(elem_id="problem", apply_default_css=False)
                self._working = scripted_html("", "working.js", elem_id="working")
                scripts = ("inspector.js", "what-if.js", "timeline.js")
                self._inspector = scripted_html(markup.welcome(), *scripts, elem_id="inspector")
                with gr.Column(elem_id="details"):
                    self._build_details()
        self._connect(page)

    def _build_sources(self) -> None:
        with gr.Tabs():
            with gr.Tab("Upload a video"):
                self._upload = gr.File(label="Video", show_label=False, height=130, elem_id="upload")
            with gr.Tab("Record"):
                unmirrored = gr.WebcamOptions(mirror=False)  # mirroring would need a system ffmpeg
                self._camera = gr.Video(
                    sources=["webcam"],
                    webcam_options=unmirrored,
                    include_audio=True,
                    show_label=False,
                    height=220,
                    elem_id="camera",
                )
        posters = {
            name: base64.b64encode(path.with_suffix(".jpg").read_bytes()).decode() for name, path in SAMPLES.items()
        }
        self._samples = clickable_html(markup.samples(posters), elem_id="samples")

    def _build_details(self) -> None:
        with gr.Column(elem_classes="card", elem_id="sasm"):
            self._channels = ChannelsPanel(self._library.workspace, self._opened)
        with gr.Row(elem_id="judging"):
            with gr.Column(scale=2, elem_classes="card"):
                self._references = ReferencesPanel(self._library.workspace, self._opened)
            with gr.Column(scale=3, elem_classes="card"):
                self._tags = TagsPanel(self._library.workspace, self._opened)
                self._rating = RatingPanel(self._library.workspace, self._opened)
        self._delete = gr.Button("Delete this video", size="sm", elem_id="delete")

    def _connect(self, page: gr.Blocks) -> None:
        rater, history = self._rating.rater, self._history
        self.rater = rater
        self.outputs = outputs = [
            *(self._opened, self._problem, self._inspector, self._upload, self._camera),
            *self._channels.outputs,
            self.stepper,
            self._working,
            *history.outputs,
            *self._tags.outputs,
            *self._references.outputs,
            *self._rating.outputs,
        ]
        for event, handler, inputs in (
            (self._upload.upload, self._add_upload, [self._upload]),
            (self._camera.stop_recording, self._add_recording, [self._camera]),
            (self._samples.click, self._add_sample, []),
            (history.list.click, self._reopen, []),
            (self._channels.view.click, self._reopen, []),
            (self._inspector.click, self._recaption, [self._opened]),
        ):
            # Without Gradio's queue, which adds a round trip; Jobs limits the work.
            done = event(handler, [*inputs, rater], outputs, js=BUSY, show_progress="hidden", queue=False)
            done.then(None, js=NO_LONGER_BUSY)
        self._working.submit(
            self._collect, [self._opened, rater], outputs, show_progress="hidden", trigger_mode="multiple"
        )
        channels = self._channels
        self._inspector.select(
            channels.show_segment, self._opened, channels.outputs, show_progress="hidden", trigger_mode="always_last"
        )
        self._delete.click(self._remove, self._opened, outputs, js=CONFIRM_DELETE, show_progress="hidden")
        page.load(self._arrive, rater, [*outputs, rater], js=RECALL_NAME, show_progress="hidden")

    def _add_upload(self, upload: str, rater: str) -> Updates:
        return self._add(lambda: self._library.take(upload), Path(upload).name, rater) | {self._upload: None}

    def _add_recording(self, recording: str, rater: str) -> Updates:
        name = f"Recording {datetime.now():%Y-%m-%d %H:%M}"
        return self._add(lambda: self._library.take(recording), name, rater) | {self._camera: None}

    def _add_sample(self, rater: str, click: gr.EventData) -> Updates:
        return self._add(lambda: SAMPLES[click.sample], SAMPLES[click.sample].name, rater)

    def _add(self, file: Callable[[], Path], name: str, rater: str) -> Updates:
        try:
            job = self._jobs.start(file(), name)
        except UserError as error:
            return {self._problem: markup.problem(str(error))}
        if wait([job.result], QUICK_SECONDS).done:
            return self._finish(job, rater)
        return self._close() | {self._problem: "", self._working: f'<i data-started="{job.id}"></i>'}

    def _collect(self, opened: int | None, rater: str, over: gr.EventData) -> Updates:
        if not (job := self._jobs.find(over.job)):
            return {self._problem: markup.problem(INTERRUPTED)}
        if opened is None or job.result.exception():
            return self._finish(job, rater)
        gr.Success(html.escape(f"{job.name} is captioned. It is under Your videos."))  # the video being read stays open
        return self._history.show()

    def _finish(self, job: Job, rater: str) -> Updates:
        return self._open(job.result.result, rater, f"{job.name} was not added. ") | self._history.show()

    def _close(self) -> Updates:
        return {self._opened: None, self._inspector: markup.welcome(), self.stepper: ""}

    def open_video(self, video_id: int, caption_id: int | None, rater: str, segment: int = 0) -> Updates:
        """At that caption, or else at this checkpoint's."""
        if caption_id:
            return self._open_stored(str(caption_id), rater, segment)
        with errors_as_toasts():
            video = videos.get(self._library.workspace, video_id)
        if known := self._library.current_caption(video):
            return self._open(lambda: known, rater)
        return self._add(lambda: self._library.workspace.media.required_original(video.digest), video.name, rater)

    def _recaption(self, caption_id: int, rater: str) -> Updates:
        with errors_as_toasts():
            video_id = captions.get(self._library.workspace, caption_id).video_id
        return self.open_video(video_id, None, rater) | self._history.show() | {self.stepper: gr.skip()}

    def _remove(self, caption_id: int | None) -> Updates:
        if caption_id is None:  # not confirmed
            return {self._opened: gr.skip()}
        with errors_as_toasts():
            workspace = self._library.workspace
            self._library.delete(videos.get(workspace, captions.get(workspace, caption_id).video_id))
        gr.Success("The video is deleted.", duration=3)
        return self._close() | self._history.show()

    def _reopen(self, rater: str, click: gr.EventData) -> Updates:
        return self._open_stored(click.caption, rater, int(click.segment))

    def _arrive(self, rater: str, request: gr.Request) -> Updates:
        linked, rater = request.query_params.get("caption", ""), request.username or rater
        opened = self._open_stored(linked, rater) if linked else {}
        return opened | self._history.show() | {self.rater: gr.Textbox(rater, interactive=not request.username)}

    def _open_stored(self, caption_id: str, rater: str, segment: int = 0) -> Updates:
        return self._open(lambda: captions.get(self._library.workspace, caption_id), rater, segment=segment)

    def _open(self, find: Callable[[], CaptionRecord], rater: str, on_refusal: str = "", segment: int = 0) -> Updates:
        try:
            caption = find()
            trace = captions.trace(self._library.workspace, caption)
        except UserError as error:
            return {self._problem: markup.problem(f"{on_refusal}{error}")}
        return {
            self._opened: caption.id,
            self._problem: "",
            self.stepper: "",
            self._inspector: markup.inspector(caption, trace, self._library.is_current(caption), segment),
            **self._channels.show(caption, trace),
            **self._references.show(caption),
            **self._tags.show(caption),
            **self._rating.show(caption, rater),
        }
