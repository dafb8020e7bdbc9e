"""The searchable list of earlier videos."""

import gradio as gr

from app.library import Library
from app.pages.common import Updates, clickable_html
from app.views import markup
from store import captions, segments

PAGE_SIZE = 8


class HistoryPanel:
    def __init__(self, library: Library, tab: gr.Tab) -> None:
        self._workspace, self._is_current = library.workspace, library.is_current
        gr.HTML("<h2>Your videos</h2>", apply_default_css=False)
        self._search = gr.Textbox(
            "", label="Search", placeholder="Search names and captions", max_lines=1, container=False
        )
        self.list = clickable_html(elem_id="history")
        self.outputs = [self._search, self.list]
        self._search.change(self._page, self._search, self.list, show_progress="hidden", trigger_mode="always_last")
        tab.select(self._page, self._search, self.list, show_progress="hidden")  # a run may have added some
        self.list.submit(self._turn, self._search, self.list, show_progress="hidden")

    def show(self) -> Updates:
        return {self._search: "", self.list: self._page("")}

    def _turn(self, search: str, click: gr.EventData) -> str:
        return self._page(search, int(click.offset))

    def _page(self, search: str, offset: int = 0) -> str:
        records = captions.newest(self._workspace, search.strip(), PAGE_SIZE + 1, offset)
        previous = max(0, offset - PAGE_SIZE) if offset else None
        following = offset + PAGE_SIZE if len(records) > PAGE_SIZE else None
        found = segments.first_matches(self._workspace, (record.id for record in records), search.strip())
        doubtful = captions.of_low_confidence(self._workspace, (record.id for record in records))
        return markup.history(
            records[:PAGE_SIZE], found, doubtful, self._is_current, bool(search.strip()), previous, following
        )
