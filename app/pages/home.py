"""The page: its tabs, and the ways from one to another."""

import json

import gradio as gr

from app.api import add_api
from app.jobs import Jobs
from app.library import Library
from app.pages.common import Updates
from app.pages.compare import CompareTab
from app.pages.datasets import DatasetsTab
from app.pages.explore import ExploreTab
from app.pages.inspect import InspectTab
from app.pages.studies import StudiesTab
from app.running import Runner
from app.scoring import scored_search
from app.views import markup
from app.views.templates import render
from store.search import Filters

UPLOAD_CACHE_SECONDS = 3600


def home_page(library: Library, jobs: Jobs, runner: Runner) -> gr.Blocks:
    cache = (UPLOAD_CACHE_SECONDS, UPLOAD_CACHE_SECONDS)
    with gr.Blocks(title="EdgeVidCap", fill_width=True, analytics_enabled=False, delete_cache=cache) as page:
        with gr.Column(elem_id="layout"):
            _Home(library, jobs, runner, page)
        for event in page.fns.values():
            event.api_visibility = "private"  # the page's handlers are no interface for programs
        add_api(library)
    return page


def _logged_in(request: gr.Request) -> str:
    return render("account", account=request.username)


class _Home:
    def __init__(self, library: Library, jobs: Jobs, runner: Runner, page: gr.Blocks) -> None:
        self._workspace = workspace = library.workspace
        gr.HTML("<h1>EdgeVidCap</h1>", apply_default_css=False, elem_id="title")
        account = gr.HTML(apply_default_css=False, elem_id="account")
        page.load(_logged_in, None, account, show_progress="hidden")
        with gr.Tabs(elem_id="tabs") as self._tabs:
            with gr.Tab("Inspect", id="inspect") as tab:
                self._inspect = inspect = InspectTab(library, jobs, page, tab)
            with gr.Tab("Data sets") as tab:
                DatasetsTab(workspace, runner, tab)
            with gr.Tab("Explore", id="explore") as tab:
                self._explore = explore = ExploreTab(workspace, tab)
            with gr.Tab("Compare") as tab:
                compare = CompareTab(workspace, tab)
            with gr.Tab("Studies") as tab:
                StudiesTab(workspace, tab)
        to_inspector, given = [self._tabs, *inspect.outputs], [explore.filters, inspect.rater]
        explore.gallery.click(self._open, inspect.rater, to_inspector, show_progress="hidden")
        inspect.stepper.click(self._step, given, to_inspector, show_progress="hidden")
        inspect.stepper.submit(lambda: gr.Tabs(selected="explore"), None, self._tabs, show_progress="hidden")
        compare.result.click(self._to_clips, None, [self._tabs, *explore.outputs], show_progress="hidden")

    def _open(self, rater: str, click: gr.EventData) -> Updates:
        opened = self._inspect.open_video(int(click.video), int(click.caption or 0), rater, int(click.segment))
        stepper = markup.stepper(int(click.position), int(click.total))
        return opened | {self._tabs: gr.Tabs(selected="inspect"), self._inspect.stepper: stepper}

    def _step(self, filters: str, rater: str, click: gr.EventData) -> Updates:
        position = int(click.position)
        total, hits = scored_search(self._workspace, Filters.model_validate_json(filters), 1, position)
        if not hits:
            return {self._inspect.stepper: ""}
        opened = self._inspect.open_video(hits[0].video_id, hits[0].caption_id, rater)
        return opened | {self._inspect.stepper: markup.stepper(position, total)}

    def _to_clips(self, click: gr.EventData) -> Updates:
        filters = Filters(run=int(click.run), videos=json.loads(click.videos), order="worst-score")
        return self._explore.show(filters) | {self._tabs: gr.Tabs(selected="explore")}
