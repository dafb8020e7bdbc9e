"""One system's captions of a collection. A run's clips are fixed when it starts, and each is filled in once."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlite_utils import Database

from core.errors import UserError
from store import captions
from store.videos import Video
from store.workspace import Workspace

_WAITING = "video_id IS NOT NULL AND caption_id IS NULL AND error IS NULL"
_SELECT = f"""
    SELECT runs.id, collection_id, collections.name, system_digest, system_name, settings, cancelled, created,
           count(caption_id), total(video_id IS NOT NULL AND error IS NOT NULL), total(video_id IS NULL),
           total({_WAITING})
    FROM runs JOIN collections ON collections.id = collection_id JOIN run_items ON run_id = runs.id"""


@dataclass(frozen=True)
class System:
    digest: str
    name: str
    settings: str  # JSON


@dataclass(frozen=True)
class Run:
    id: int
    collection_id: int
    collection: str
    system: System
    cancelled: bool
    created: str
    captioned: int
    failed: int
    lost: int  # to deletion
    waiting: int

    @property
    def label(self) -> str:
        return f"#{self.id} {self.system.name} on {self.collection}"


def every(workspace: Workspace) -> list[Run]:
    return _select(workspace, "")


def get(workspace: Workspace, run_id: int) -> Run:
    found = _select(workspace, "WHERE runs.id = ?", str(run_id))
    if not found:
        raise UserError(f"This workspace has no run {run_id}.")
    return found[0]


def begin(workspace: Workspace, collection_id: int, system: System) -> Run:
    """The system's run that is unfinished or already covers the collection, or else a new one."""
    with workspace.writing() as db:
        clips = [row[0] for row in db.execute("SELECT video_id FROM members WHERE collection_id = ?", [collection_id])]
        if not clips:
            raise UserError("The collection has no videos.")
        run_id = _resumable(db, collection_id, system, clips) or _create(db, collection_id, system, clips)
        db.execute("UPDATE runs SET cancelled = 0 WHERE id = ?", [run_id])
        db.execute("UPDATE run_items SET error = NULL WHERE run_id = ?", [run_id])  # its files may be back
    return get(workspace, run_id)


def record(workspace: Workspace, collection_id: int, system: System, texts: Mapping[int, str]) -> Run:
    """A whole run at once, from captions by video id, unless the very same one is there."""
    with workspace.writing() as db:
        run_id = _resumable(db, collection_id, system, list(texts))
        if not run_id:
            run_id = _create(db, collection_id, system, list(texts))
            for video_id, text in texts.items():
                _fill(db, run_id, video_id, captions.insert(db, video_id, system.digest, system.name, text), None)
    return get(workspace, run_id)


def next_video(workspace: Workspace, run_id: int) -> Video | None:
    """None once the run is finished or cancelled."""
    query = f"""SELECT videos.id, name, digest FROM run_items JOIN videos ON videos.id = video_id
                WHERE run_id = (SELECT id FROM runs WHERE id = ? AND NOT cancelled) AND {_WAITING} LIMIT 1"""
    with workspace.reading() as db:
        row = db.execute(query, [run_id]).fetchone()
    return Video(*row) if row else None


def fill(workspace: Workspace, run_id: int, video_id: int, caption_id: int | None, error: str | None = None) -> None:
    with workspace.writing() as db:
        _fill(db, run_id, video_id, caption_id, error)


def cancel(workspace: Workspace, run_id: int) -> None:
    with workspace.writing() as db:
        db.execute("UPDATE runs SET cancelled = 1 WHERE id = ?", [run_id])


def texts(workspace: Workspace, run_id: int) -> dict[int, str]:
    """By video id. A clip that failed has an empty caption, as it has for `score`."""
    query = """SELECT run_items.video_id, coalesce(text, '') FROM run_items LEFT JOIN captions ON id = caption_id
               WHERE run_id = ? AND run_items.video_id IS NOT NULL AND coalesce(caption_id, error) IS NOT NULL"""
    with workspace.reading() as db:
        return dict(db.execute(query, [run_id]))


def captioned(workspace: Workspace, run_id: int) -> dict[int, tuple[str, int]]:
    """Each caption's text and id, by video id."""
    query = "SELECT captions.video_id, text, id FROM run_items JOIN captions ON id = caption_id WHERE run_id = ?"
    with workspace.reading() as db:
        return {video_id: (text, caption_id) for video_id, text, caption_id in db.execute(query, [run_id])}


def failures(workspace: Workspace, run_id: int) -> list[tuple[str, str]]:
    query = "SELECT name, error FROM run_items JOIN videos ON id = video_id WHERE run_id = ? AND error IS NOT NULL"
    with workspace.reading() as db:
        return db.execute(query, [run_id]).fetchall()


def _resumable(db: Database, collection_id: int, system: System, clips: list[int]) -> int | None:
    query = "SELECT max(id) FROM runs WHERE collection_id = ? AND system_digest = ?"
    [run_id] = db.execute(query, [collection_id, system.digest]).fetchone()
    items = dict(db.execute(f"SELECT video_id, {_WAITING} FROM run_items WHERE run_id = ?", [run_id]))
    return run_id if any(items.values()) or items.keys() >= set(clips) else None


def _create(db: Database, collection_id: int, system: System, clips: list[int]) -> int:
    run_id = db.execute(
        "INSERT INTO runs (collection_id, system_digest, system_name, settings) VALUES (?, ?, ?, ?) RETURNING id",
        [collection_id, system.digest, system.name, system.settings],
    ).fetchall()[0][0]
    db.conn.executemany("INSERT INTO run_items (run_id, video_id) VALUES (?, ?)", [(run_id, clip) for clip in clips])
    return run_id


def _fill(db: Database, run_id: int, video_id: int, caption_id: int | None, error: str | None) -> None:
    query = f"UPDATE run_items SET caption_id = ?, error = ? WHERE run_id = ? AND video_id = ? AND {_WAITING}"
    db.execute(query, [caption_id, error, run_id, video_id])


def _select(workspace: Workspace, condition: str, *values: str) -> list[Run]:
    with workspace.reading() as db:
        rows = db.execute(f"{_SELECT} {condition} GROUP BY runs.id ORDER BY runs.id DESC", values).fetchall()
    return [Run(row[0], row[1], row[2], System(*row[3:6]), bool(row[6]), row[7], *map(int, row[8:])) for row in rows]
