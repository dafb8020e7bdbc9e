"""Labels that people put on a caption's errors."""

from store.collections import checked_name
from store.workspace import Workspace


def of_caption(workspace: Workspace, caption_id: int) -> list[str]:
    with workspace.reading() as db:
        return [tag for (tag,) in db.execute("SELECT tag FROM tags WHERE caption_id = ?", [caption_id])]


def in_use(workspace: Workspace) -> list[str]:
    """The most used first."""
    with workspace.reading() as db:
        return [tag for (tag,) in db.execute("SELECT tag FROM tags GROUP BY tag ORDER BY count(*) DESC, tag")]


def put(workspace: Workspace, caption_id: int, tag: str, present: bool) -> None:
    change = (
        "INSERT OR IGNORE INTO tags VALUES (?, ?)" if present else "DELETE FROM tags WHERE caption_id = ? AND tag = ?"
    )
    with workspace.writing() as db:
        db.execute(change, [caption_id, checked_name(tag, "Write the tag").casefold()])
