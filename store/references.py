"""What people say a video shows."""

from collections.abc import Iterable

from core.errors import UserError
from core.text import split_words
from store.workspace import Workspace

MAX_LENGTH = 1000
MAX_PER_VIDEO = 500


def of_video(workspace: Workspace, video_id: int) -> dict[int, str]:
    with workspace.reading() as db:
        return dict(db.execute("SELECT id, text FROM reference_captions WHERE video_id = ? ORDER BY id", [video_id]))


def add(workspace: Workspace, video_id: int, texts: Iterable[str]) -> None:
    """Skips those that the video already has, so that a double click saves once."""
    sentences = [" ".join(text.split()) for text in texts if split_words(text)]
    if not sentences:
        raise UserError("Write a sentence that describes the video.")
    if max(map(len, sentences)) > MAX_LENGTH:
        raise UserError(f"A reference may have at most {MAX_LENGTH} characters. Put each on a line of its own.")
    with workspace.writing() as db:
        table = db.table("reference_captions")
        present = [row["text"] for row in table.rows_where("video_id = ?", [video_id])]
        new = [sentence for sentence in sentences if sentence not in present]
        if len(present) + len(new) > MAX_PER_VIDEO:
            raise UserError(f"A video may have at most {MAX_PER_VIDEO} references.")
        table.insert_all({"video_id": video_id, "text": sentence} for sentence in new)


def remove(workspace: Workspace, video_id: int, reference_id: int) -> None:
    with workspace.writing() as db:
        db.execute("DELETE FROM reference_captions WHERE id = ? AND video_id = ?", [reference_id, video_id])
