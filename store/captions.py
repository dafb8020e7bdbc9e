"""Each system's caption of a video. A system is a checkpoint, or one whose captions came without a trace."""

import json
import struct
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from sqlite_utils import Database

from core.errors import NotFoundError, UserError
from core.trace import Trace
from store import segments, videos
from store.workspace import Workspace

SCORED_AT_ONCE = 500
_SELECT = """
    SELECT captions.id, text, video_id, name AS video_name, digest AS video_digest,
           checkpoint_name, checkpoint_digest, captions.created
    FROM captions JOIN videos ON videos.id = video_id"""


@dataclass(frozen=True)
class CaptionRecord:
    id: int
    text: str
    video_id: int
    video_name: str
    video_digest: str
    checkpoint_name: str
    checkpoint_digest: str
    created: str


def find(workspace: Workspace, video_digest: str, checkpoint_digest: str) -> CaptionRecord | None:
    found = _select(workspace, "WHERE digest = ? AND checkpoint_digest = ?", video_digest, checkpoint_digest)
    return found[0] if found else None


def get(workspace: Workspace, caption_id: int | str) -> CaptionRecord:
    found = _select(workspace, "WHERE captions.id = ?", str(caption_id))  # as text: a typed id may overflow an integer
    if not found:
        raise NotFoundError("This workspace has no such video.")
    return found[0]


def newest(workspace: Workspace, containing: str, limit: int, offset: int = 0) -> list[CaptionRecord]:
    """Those whose caption, timeline or file name contains the text."""
    matching = """WHERE instr(lower(text || ' ' || name), lower(?1)) OR EXISTS (
                      SELECT 1 FROM segments WHERE caption_id = captions.id AND instr(segments.text, lower(?1)))
                  ORDER BY captions.id DESC LIMIT ?2 OFFSET ?3"""
    return _select(workspace, matching, containing, limit, offset)


def of_low_confidence(workspace: Workspace, caption_ids: Iterable[int | None]) -> set[int]:
    query = """SELECT caption_id FROM traces
               WHERE caption_id IN (SELECT value FROM json_each(?)) AND json_extract(json, '$.low_confidence')"""
    with workspace.reading() as db:
        return {caption_id for (caption_id,) in db.execute(query, [json.dumps(list(caption_ids))])}


def raising_channel(
    workspace: Workspace, checkpoint_digest: str, channel: int, limit: int
) -> list[tuple[CaptionRecord, float]]:
    """This checkpoint's captions with the highest weight on the channel, and that weight."""
    query = """SELECT id, substr(weights, 2 * ? + 1, 2) AS weight FROM captions JOIN channel_weights ON id = caption_id
               WHERE checkpoint_digest = ? ORDER BY weight DESC LIMIT ?"""
    with workspace.reading() as db:
        rows = db.execute(query, [channel, checkpoint_digest, limit]).fetchall()
    return [(get(workspace, caption_id), struct.unpack(">e", weight)[0]) for caption_id, weight in rows]


def trace(workspace: Workspace, caption: CaptionRecord) -> Trace | None:
    """A summary: the segments' own traces are kept apart."""
    with workspace.reading() as db:
        row = db.execute("SELECT json FROM traces WHERE caption_id = ?", [caption.id]).fetchone()
    return Trace.from_json(row[0]) if row else None


def required_trace(workspace: Workspace, caption: CaptionRecord) -> Trace:
    if found := trace(workspace, caption):
        return found
    raise UserError(f"This caption is {caption.checkpoint_name}'s, which gives no trace.")


def whole_trace(workspace: Workspace, caption: CaptionRecord) -> Trace:
    """With its segments' own traces."""
    return segments.with_traces(workspace, caption.id, required_trace(workspace, caption))


def score_unscored(workspace: Workspace, score: Callable[[list[CaptionRecord]], Mapping[int, float]]) -> None:
    """Gives a CIDEr to each caption that has references and none."""
    referenced = "EXISTS (SELECT 1 FROM reference_captions WHERE reference_captions.video_id = captions.video_id)"
    unscored = f"WHERE cider IS NULL AND {referenced} LIMIT ?"
    while _select(workspace, unscored, 1):
        with workspace.writing() as db:  # so that no reference changes between the reading and the score
            ciders = score(_select(workspace, unscored, SCORED_AT_ONCE))
            db.conn.executemany("UPDATE captions SET cider = ?2 WHERE id = ?1", ciders.items())


def add(
    workspace: Workspace, video_digest: str, video_name: str, checkpoint_digest: str, checkpoint_name: str, made: Trace
) -> CaptionRecord:
    """With its video, if that is new."""
    with workspace.writing() as db:
        caption_id = insert(db, videos.ensure(db, video_digest, video_name), checkpoint_digest, checkpoint_name, made)
    assert caption_id
    return get(workspace, caption_id)


def add_to(workspace: Workspace, video_id: int, system_digest: str, system_name: str, made: Trace | str) -> int | None:
    with workspace.writing() as db:
        return insert(db, video_id, system_digest, system_name, made)


def insert(db: Database, video_id: int, system_digest: str, system_name: str, made: Trace | str) -> int | None:
    """The caption's id, or None if the video was deleted meanwhile. A caption is never rewritten: the first stays."""
    sentinel = fmean(word.sentinel for word in made.words) if isinstance(made, Trace) and made.words else None
    inserted = db.execute(
        """INSERT INTO captions (video_id, checkpoint_digest, checkpoint_name, text, sentinel)
           SELECT id, ?, ?, ?, ? FROM videos WHERE id = ? ON CONFLICT DO NOTHING""",
        [system_digest, system_name, made if isinstance(made, str) else made.caption, sentinel, video_id],
    )
    if inserted.rowcount and isinstance(made, Trace):
        db.execute("INSERT INTO traces VALUES (?, ?)", [inserted.lastrowid, made.summary().to_json()])
        segments.insert(db, inserted.lastrowid or 0, made.segments)
        if made.channel_weights:
            db.execute("INSERT INTO channel_weights VALUES (?, ?)", [inserted.lastrowid, _packed(made.channel_weights)])
    query = "SELECT max(id) FROM captions WHERE video_id = ? AND checkpoint_digest = ?"
    return db.execute(query, [video_id, system_digest]).fetchone()[0]


def _packed(weights: tuple[float, ...]) -> bytes:
    """Big-endian half floats: positive ones sort as their bytes do, so SQLite can rank by one channel."""
    return struct.pack(f">{len(weights)}e", *weights)


def _select(workspace: Workspace, clauses: str, *values: str | int) -> list[CaptionRecord]:
    with workspace.reading() as db:
        return [CaptionRecord(**row) for row in db.query(f"{_SELECT} {clauses}", values)]
