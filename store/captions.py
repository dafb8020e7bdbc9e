"""Videos, stored once per content, and each checkpoint's caption of them."""

import struct
from dataclasses import dataclass

from core.errors import UserError
from core.trace import Trace
from store.workspace import Workspace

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
        raise UserError("This workspace has no such video.")
    return found[0]


def newest(workspace: Workspace, containing: str, limit: int, offset: int = 0) -> list[CaptionRecord]:
    """Those whose caption or file name contains the text."""
    matching = "WHERE instr(lower(text || ' ' || name), lower(?)) ORDER BY captions.id DESC LIMIT ? OFFSET ?"
    return _select(workspace, matching, containing, limit, offset)


def raising_channel(
    workspace: Workspace, checkpoint_digest: str, channel: int, limit: int
) -> list[tuple[CaptionRecord, float]]:
    """This checkpoint's captions with the highest weight on the channel, and that weight."""
    query = """SELECT id, substr(weights, 2 * ? + 1, 2) AS weight FROM captions JOIN channel_weights ON id = caption_id
               WHERE checkpoint_digest = ? ORDER BY weight DESC LIMIT ?"""
    with workspace.reading() as db:
        rows = db.execute(query, [channel, checkpoint_digest, limit]).fetchall()
    return [(get(workspace, caption_id), *struct.unpack(">e", weight)) for caption_id, weight in rows]


def trace(workspace: Workspace, caption: CaptionRecord) -> Trace:
    with workspace.reading() as db:
        return Trace.from_json(db.table("traces").get(caption.id)["json"])


def add(
    workspace: Workspace, video_digest: str, video_name: str, checkpoint_digest: str, checkpoint_name: str, made: Trace
) -> CaptionRecord:
    """A caption is never rewritten: if this checkpoint already has one for the video, that one is returned."""
    with workspace.writing() as db:
        db.execute("INSERT INTO videos (digest, name) VALUES (?, ?) ON CONFLICT DO NOTHING", [video_digest, video_name])
        inserted = db.execute(
            """INSERT INTO captions (video_id, checkpoint_digest, checkpoint_name, text)
               SELECT id, ?, ?, ? FROM videos WHERE digest = ? ON CONFLICT DO NOTHING""",
            [checkpoint_digest, checkpoint_name, made.caption, video_digest],
        )
        if inserted.rowcount:
            db.table("traces").insert({"caption_id": inserted.lastrowid, "json": made.to_json()})
            if made.channel_weights:
                db.table("channel_weights").insert(
                    {"caption_id": inserted.lastrowid, "weights": _packed(made.channel_weights)}
                )
    stored = find(workspace, video_digest, checkpoint_digest)
    assert stored
    return stored


def _packed(weights: tuple[float, ...]) -> bytes:
    """Big-endian half floats: positive ones sort as their bytes do, so SQLite can rank by one channel."""
    return struct.pack(f">{len(weights)}e", *weights)


def _select(workspace: Workspace, clauses: str, *values: str | int) -> list[CaptionRecord]:
    with workspace.reading() as db:
        return [CaptionRecord(**row) for row in db.query(f"{_SELECT} {clauses}", values)]
