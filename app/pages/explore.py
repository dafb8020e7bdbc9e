"""The tab in which videos are searched, filtered and paged through."""

from typing import Any

import gradio as gr

from app.pages.common import Updates, scripted_html
from app.scoring import scored_search
from app.views import markup
from store import captions, collections, references, runs, segments, tags
from store.search import Filters
from store.workspace import Workspace

PAGE_SIZE = 24


class ExploreTab:
    def __init__(self, workspace: Workspace, tab: gr.Tab) -> None:
        self._workspace = workspace
        # Held by the browser, like the open caption.
        self.filters = gr.Textbox(Filters().model_dump_json(), visible=False)
        self._offset = gr.Number(0, precision=0, visible=False)
        self._form = scripted_html("", "filters.js", elem_id="filters")
        self.gallery = scripted_html("", "buttons.js", "gallery.js", elem_id="gallery")
        results: list[gr.components.Component] = [self.filters, self._offset, self.gallery]
        self.outputs = [self._form, *results]
        tab.select(self.reshow, [self.filters, self._offset], self.outputs, show_progress="hidden")
        self._form.input(self._filter, None, results, show_progress="hidden", trigger_mode="always_last")
        self.gallery.submit(self._turn, self.filters, results, show_progress="hidden")

    def show(self, filters: Filters, offset: int = 0) -> Updates:
        workspace = self._workspace
        form = markup.filters(filters, collections.every(workspace), runs.every(workspace), tags.in_use(workspace))
        return {self._form: form} | self.page(filters, offset)

    def reshow(self, filters: str, offset: int) -> Updates:
        return self.show(Filters.model_validate_json(filters), offset)

    def _filter(self, typed: gr.EventData) -> Updates:
        fields: dict[str, Any] = typed.fields
        return self.page(Filters(**fields), 0)

    def _turn(self, filters: str, click: gr.EventData) -> Updates:
        return self.page(Filters.model_validate_json(filters), int(click.offset))

    def page(self, filters: Filters, offset: int) -> Updates:
        total, hits = scored_search(self._workspace, filters, PAGE_SIZE, offset)
        if offset and not hits:  # the last page emptied meanwhile
            return self.page(filters, 0)
        texts = references.of_videos(self._workspace, (hit.video_id for hit in hits))
        searched = filters.text.strip() if filters.within in ("all", "captions") else ""
        found = segments.first_matches(self._workspace, (hit.caption_id for hit in hits), searched)
        doubtful = captions.of_low_confidence(self._workspace, (hit.caption_id for hit in hits))
        gallery = markup.gallery(hits, texts, found, doubtful, total, offset, PAGE_SIZE)
        return {self.filters: filters.model_dump_json(), self._offset: offset, self.gallery: gallery}
