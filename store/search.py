"""Finds, filters and sorts videos, each with one run's caption or else its newest."""

import json
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from store.full_text import all_words
from store.ratings import MEAN_RATINGS
from store.workspace import Workspace

Order = Literal[
    "name", "newest", "worst-score", "best-score", "worst-rating", "best-rating", "highest-sentinel", "lowest-sentinel"
]
_ORDERS: dict[Order, str] = {
    "name": "name",
    "newest": "videos.id DESC",
    "worst-score": "cider NULLS LAST",
    "best-score": "cider DESC",
    "worst-rating": "rating NULLS LAST",
    "best-rating": "rating DESC",
    "highest-sentinel": "sentinel DESC",
    "lowest-sentinel": "sentinel NULLS LAST",
}
_CONDITIONS = {
    "collection": "members.video_id IS NOT NULL",
    "run": "run_items.video_id IS NOT NULL",
    "tag": "captions.id IN (SELECT caption_id FROM tags WHERE tag = :tag)",
    "min_score": "cider >= :min_score",
    "max_score": "cider <= :max_score",
    "min_rating": "rating >= :min_rating",
    "max_rating": "rating <= :max_rating",
    "min_sentinel": "100 * sentinel >= :min_sentinel",
    "max_sentinel": "100 * sentinel <= :max_sentinel",
    "videos": "videos.id IN (SELECT value FROM json_each(:videos))",
}
_MATCHES = {
    "captions": """captions.id IN (SELECT rowid FROM captions_fts WHERE captions_fts MATCH :words
        UNION SELECT caption_id FROM segments_fts JOIN segments ON id = segments_fts.rowid
        WHERE segments_fts MATCH :words)""",
    "references": """videos.id IN (SELECT video_id FROM reference_captions_fts
        JOIN reference_captions ON id = reference_captions_fts.rowid WHERE reference_captions_fts MATCH :words)""",
    "names": "instr(lower(coalesce(members.name, videos.name)), lower(:text))",
}


class Filters(BaseModel):
    text: str = ""
    within: Literal["all", "captions", "references", "names"] = "all"
    collection: int | None = None
    run: int | None = None
    tag: str | None = None
    min_score: float | None = None
    max_score: float | None = None
    min_rating: float | None = None
    max_rating: float | None = None
    min_sentinel: float | None = None  # per cent
    max_sentinel: float | None = None
    videos: list[int] | None = None
    order: Order = "name"


@dataclass(frozen=True)
class Hit:
    video_id: int
    name: str
    caption_id: int | None
    caption: str | None
    system: str | None
    cider: float | None
    sentinel: float | None
    rating: float | None
    tags: list[str] = field(default_factory=list)


def search(workspace: Workspace, filters: Filters, limit: int, offset: int = 0) -> tuple[int, list[Hit]]:
    """How many videos match, and a page of them."""
    values = filters.model_dump(exclude_none=True)
    conditions = [condition for name, condition in _CONDITIONS.items() if name in values]
    text = filters.text.strip().replace("\0", "")
    if text:
        conditions.append(
            f"({' OR '.join(sql for place, sql in _MATCHES.items() if filters.within in ('all', place))})"
        )
    values = filters.model_dump() | {"text": text, "words": all_words(text), "videos": json.dumps(filters.videos)}
    shown = "run_items.caption_id" if filters.run else "(SELECT max(id) FROM captions WHERE video_id = videos.id)"
    query = f"""
        SELECT videos.id, coalesce(members.name, videos.name) AS name, captions.id, text, checkpoint_name,
               cider, sentinel, rating
        FROM videos
        LEFT JOIN members ON members.video_id = videos.id AND collection_id = :collection
        LEFT JOIN run_items ON run_items.video_id = videos.id AND run_id = :run
        LEFT JOIN captions ON captions.id = {shown}
        LEFT JOIN ({MEAN_RATINGS}) AS rated ON rated.caption_id = captions.id
        WHERE {" AND ".join(conditions) or "1"} ORDER BY {_ORDERS[filters.order]}, videos.id"""
    with workspace.reading() as db:
        rows = db.execute(query, values).fetchall()
        hits = [Hit(*row) for row in rows[offset : offset + limit]]
        for hit in hits:
            hit.tags.extend(tag for (tag,) in db.execute("SELECT tag FROM tags WHERE caption_id = ?", [hit.caption_id]))
    return len(rows), hits
