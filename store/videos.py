"""Videos, stored once per content."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlite_utils import Database

from core.errors import NotFoundError, UserError
from store.workspace import Workspace


@dataclass(frozen=True)
class Video:
    id: int
    name: str  # in a collection, its name there
    digest: str


def get(workspace: Workspace, video_id: int) -> Video:
    with workspace.reading() as db:
        row = db.execute("SELECT id, name, digest FROM videos WHERE id = ?", [str(video_id)]).fetchone()
    if not row:
        raise NotFoundError("This workspace has no such video.")
    return Video(*row)


def every(workspace: Workspace) -> list[Video]:
    with workspace.reading() as db:
        return [Video(*row) for row in db.execute("SELECT id, name, digest FROM videos")]


def remove_unlisted(workspace: Workspace, digests: Iterable[str]) -> None:
    """Files that were kept for rows which could not be written after all."""
    with workspace.reading() as db:
        for digest in digests:
            if not db.execute("SELECT 1 FROM videos WHERE digest = ?", [digest]).fetchone():
                workspace.media.remove(digest)


def ensure(db: Database, digest: str, name: str) -> int:
    """The id of the video with this content, which keeps the name that it first came with."""
    db.execute(
        "INSERT INTO videos (digest, name) SELECT ?, ? WHERE ?1 NOT IN (SELECT digest FROM videos)", [digest, name]
    )
    return db.execute("SELECT id FROM videos WHERE digest = ?", [digest]).fetchone()[0]


def delete(workspace: Workspace, video: Video) -> None:
    """With its files, captions, traces, references, ratings and tags."""
    in_study = (
        "SELECT studies.name FROM study_clips JOIN studies ON studies.id = study_id WHERE video_id = ? AND NOT closed"
    )
    with workspace.writing() as db:
        if study := db.execute(in_study, [video.id]).fetchone():
            raise UserError(f"This video is in the open study {study[0]!r}. Close the study first.")
        db.execute("DELETE FROM videos WHERE id = ?", [video.id])
    workspace.media.remove(video.digest)
    with workspace.reading() as db:
        db.execute("PRAGMA busy_timeout = 1000")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the log has copies of its keyframes
