"""The SASM panel: this video's channel weights against the usual ones, and the videos that raise a channel."""

import gradio as gr

from app.pages.common import Updates, errors_as_toasts, heading, scripted_html
from app.views import markup, series
from core.trace import Trace
from store import captions, segments
from store.captions import CaptionRecord
from store.workspace import Workspace

VIDEOS_SHOWN = 4


class ChannelsPanel:
    def __init__(self, workspace: Workspace, opened: gr.Number) -> None:
        self._workspace = workspace
        heading(
            "SASM channel weights",
            "SASM lets the keyframes share what they show, and each dot is how much one channel lets through. "
            "Outside the grey band is unusual. Click a dot for the videos that raise it.",
        )
        self.view = scripted_html("", "buttons.js", "channels.js", elem_id="channels")
        self._segment = gr.Number(0, precision=0, visible=False)  # 0 is the whole video
        self.outputs: list[gr.components.Component] = [self.view, self._segment]
        self.view.select(
            self._choose, [opened, self._segment], self.view, show_progress="hidden", trigger_mode="always_last"
        )

    def show(self, caption: CaptionRecord, trace: Trace | None, segment: int = 0) -> Updates:
        if not trace or not trace.channel_weights:
            return {self.view: "", self._segment: segment}
        furthest, _ = series.moved_channels(trace)[0]
        return {self.view: self._listed(caption, trace, furthest), self._segment: segment}

    def show_segment(self, caption_id: int, chosen: gr.EventData) -> Updates:
        return self.show(*self._look_up(caption_id, int(chosen.segment)), int(chosen.segment))

    def _choose(self, caption_id: int, segment: int, click: gr.EventData) -> str:
        return self._listed(*self._look_up(caption_id, segment), int(click.channel))

    @errors_as_toasts()
    def _look_up(self, caption_id: int, segment: int) -> tuple[CaptionRecord, Trace]:
        caption = captions.get(self._workspace, caption_id)
        if segment:
            return caption, segments.trace(self._workspace, caption.id, segment)
        return caption, captions.required_trace(self._workspace, caption)

    def _listed(self, caption: CaptionRecord, trace: Trace, channel: int) -> str:
        raising = captions.raising_channel(self._workspace, caption.checkpoint_digest, channel, VIDEOS_SHOWN)
        return markup.channels(trace, channel, raising)
