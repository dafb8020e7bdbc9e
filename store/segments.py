"""The segments of a long video's caption, each with a trace of its own. They are numbered from 1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlite_utils import Database

from core.errors import NotFoundError
from core.trace import Segment, Trace
from store.full_text import all_words
from store.workspace import Workspace


@dataclass(frozen=True)
class Match:
    number: int
    start: float
    caption: str


def insert(db: Database, caption_id: int, segments: Sequence[Segment]) -> None:
    db.conn.executemany(
        "INSERT INTO segments (caption_id, number, start, text, trace) VALUES (?, ?, ?, ?, ?)",
        (
            (caption_id, number, segment.start, segment.caption, segment.trace.to_json())
            for number, segment in enumerate(segments, 1)
            if segment.trace
        ),
    )


def trace(workspace: Workspace, caption_id: int, number: int) -> Trace:
    query = "SELECT trace FROM segments WHERE caption_id = ? AND number = ?"
    with workspace.reading() as db:
        if not (row := db.execute(query, [caption_id, str(number)]).fetchone()):
            raise NotFoundError("This video has no such segment, or it is a still one.")
    return Trace.from_json(row[0])


def with_traces(workspace: Workspace, caption_id: int, summary: Trace) -> Trace:
    with workspace.reading() as db:
        rows = db.execute("SELECT number, trace FROM segments WHERE caption_id = ?", [caption_id])
        traces = {number: Trace.from_json(text) for number, text in rows}
    numbered = enumerate(summary.segments, 1)
    return replace(summary, segments=tuple(replace(one, trace=traces.get(number)) for number, one in numbered))


def first_matches(workspace: Workspace, caption_ids: Iterable[int | None], text: str) -> dict[int, Match]:
    """Each caption's earliest segment that has the text, or all its words."""
    query = """SELECT number, start, text FROM segments WHERE caption_id = ? AND (instr(text, lower(?))
               OR id IN (SELECT rowid FROM segments_fts WHERE segments_fts MATCH ?)) ORDER BY number LIMIT 1"""
    with workspace.reading() as db:
        return {
            caption_id: Match(*row)
            for caption_id in caption_ids
            if text and caption_id and (row := db.execute(query, [caption_id, text, all_words(text)]).fetchone())
        }
