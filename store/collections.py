"""Named sets of videos."""

from dataclasses import dataclass

from core.errors import UserError
from store import videos
from store.videos import Video
from store.workspace import Workspace

MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class Collection:
    id: int
    name: str
    videos: int
    references: int


def checked_name(name: str, request: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UserError(f"{request}, in at most {MAX_NAME_LENGTH} characters.")
    return name


def every(workspace: Workspace) -> list[Collection]:
    query = """SELECT id, name, (SELECT count(*) FROM members WHERE collection_id = collections.id),
                      (SELECT count(*) FROM members JOIN reference_captions USING (video_id)
                       WHERE collection_id = collections.id)
               FROM collections ORDER BY id DESC"""
    with workspace.reading() as db:
        return [Collection(*row) for row in db.execute(query)]


def find(workspace: Workspace, name: str) -> int | None:
    with workspace.reading() as db:
        row = db.execute("SELECT id FROM collections WHERE name = ?", [" ".join(name.split())]).fetchone()
    return row[0] if row else None


def named(workspace: Workspace, name: str) -> int:
    if found := find(workspace, name):
        return found
    known = ", ".join(repr(collection.name) for collection in every(workspace)) or "none"
    raise UserError(f"There is no collection {name!r}; this workspace has {known}.")


def members(workspace: Workspace, collection_id: int | None) -> list[Video]:
    query = """SELECT id, members.name, digest FROM members JOIN videos ON id = video_id
               WHERE collection_id = ? ORDER BY members.name"""
    with workspace.reading() as db:
        return [Video(*row) for row in db.execute(query, [collection_id])]


def add(workspace: Workspace, collection: str, digests: dict[str, str]) -> None:
    """Videos by name. The collection is made if it is new."""
    with workspace.writing() as db:
        db.execute(
            "INSERT INTO collections (name) SELECT ? WHERE ?1 COLLATE NOCASE NOT IN (SELECT name FROM collections)",
            [collection],
        )
        for name, digest in digests.items():
            db.execute(
                "INSERT OR IGNORE INTO members SELECT id, ?, ? FROM collections WHERE name = ?",
                [videos.ensure(db, digest, name), name, collection],
            )
