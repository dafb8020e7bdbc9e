"""The HTTP API, for `gradio_client`. docs/api.md is its manual."""

from pathlib import Path
from typing import Any

import gradio as gr

from app.library import Library
from app.pages.common import errors_as_toasts
from app.scoring import scored_search
from core.errors import UserError
from core.rubric import Rating
from core.what_if import WhatIf
from store import captions, collections, ratings, references, runs, videos
from store.captions import CaptionRecord
from store.search import Filters

MAX_LISTED = 1000


def add_api(library: Library) -> None:
    workspace = library.workspace

    def report(record: CaptionRecord) -> dict[str, Any]:
        named = {"caption_id": record.id, "video_id": record.video_id, "video": record.video_name}
        return named | library.trace(record, WhatIf(), with_segment_traces=True).report()

    @errors_as_toasts()
    def caption(video: str) -> dict[str, Any]:
        """Caption a video and keep it. Returns its ids and its trace."""
        return report(library.add(library.take(video), Path(video).name))

    @errors_as_toasts()
    def trace(caption_id: int) -> dict[str, Any]:
        """A stored caption's ids and trace."""
        return report(captions.get(workspace, caption_id))

    @errors_as_toasts()
    def list_runs() -> list[dict[str, Any]]:
        """Every run, the newest first."""
        return [vars(run) | {"system": run.system.name} for run in runs.every(workspace)]

    @errors_as_toasts()
    def list_videos(
        search: str = "", collection: str = "", run: int = 0, limit: int = 100, offset: int = 0
    ) -> dict[str, Any]:
        """A page of videos by name, each with its references and the run's caption, or else its newest."""
        if not (0 <= limit <= MAX_LISTED and offset >= 0):
            raise UserError(f"The limit must be 0 to {MAX_LISTED}, and the offset 0 or more.")
        collection_id = collections.named(workspace, collection) if collection else None
        filters = Filters(text=search, collection=collection_id, run=runs.get(workspace, run).id if run else None)
        total, hits = scored_search(workspace, filters, limit, offset)
        texts = references.of_videos(workspace, (hit.video_id for hit in hits))
        return {"total": total, "videos": [vars(hit) | {"references": texts.get(hit.video_id, [])} for hit in hits]}

    @errors_as_toasts()
    def add_references(video_id: int, texts: list[str]) -> int:
        """Returns how many were new."""
        listed = [texts] if isinstance(texts, str) else texts  # or each letter would become a reference
        return references.add(workspace, videos.get(workspace, video_id).id, listed)

    @errors_as_toasts()
    def rate(
        request: gr.Request,
        caption_id: int,
        rater: str,
        precision: int,
        recall: int,
        fluent: bool = True,
        comment: str = "",
    ) -> list[dict[str, Any]]:
        """Save or change a rating. With a login it is the account's. Returns each rater's current one."""
        record = captions.get(workspace, caption_id)
        ratings.save(workspace, record.id, Rating(request.username or rater, precision, recall, bool(fluent), comment))
        return [vars(rating) for rating in ratings.current(workspace, record.id)]

    # Through a file component, which accepts only what was uploaded.
    gr.Button(visible=False).click(caption, gr.File(visible=False), gr.JSON(visible=False), api_name="caption")
    for function in (trace, list_runs, list_videos, add_references, rate):
        gr.api(function, api_name=function.__name__)
