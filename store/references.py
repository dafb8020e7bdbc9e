"""What people say a video shows."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping

from core.errors import UserError
from core.text import split_words
from store.workspace import Workspace

MAX_LENGTH = 1000
MAX_PER_VIDEO = 500


def of_video(workspace: Workspace, video_id: int) -> dict[int, str]:
    with workspace.reading() as db:
        return dict(db.execute("SELECT id, text FROM reference_captions WHERE video_id = ? ORDER BY id", [video_id]))


def of_videos(workspace: Workspace, video_ids: Iterable[int]) -> dict[int, list[str]]:
    """Of those that have any."""
    query = (
        "SELECT video_id, text FROM reference_captions WHERE video_id IN (SELECT value FROM json_each(?)) ORDER BY id"
    )
    found: dict[int, list[str]] = {}
    with workspace.reading() as db:
        for video_id, text in db.execute(query, [json.dumps(list(video_ids))]):
            found.setdefault(video_id, []).append(text)
    return found


def add(workspace: Workspace, video_id: int, texts: Iterable[str]) -> int:
    return add_many(workspace, {video_id: sentences(texts)})


def add_many(workspace: Workspace, by_video: Mapping[int, list[str]]) -> int:
    """Adds what each video lacks, and returns how many that was.

    So a double click or a second import saves nothing, while a sentence that two people wrote counts twice.
    """
    added = 0
    with workspace.writing() as db:
        for video_id, texts in by_video.items():
            present = Counter(
                text for (text,) in db.execute("SELECT text FROM reference_captions WHERE video_id = ?", [video_id])
            )
            new = list((Counter(texts) - present).elements())
            if present.total() + len(new) > MAX_PER_VIDEO:
                raise UserError(f"A video may have at most {MAX_PER_VIDEO} references.")
            db.conn.executemany(
                "INSERT INTO reference_captions (video_id, text) VALUES (?, ?)", [(video_id, text) for text in new]
            )
            added += len(new)
    return added


def edit(workspace: Workspace, video_id: int, reference_id: int, text: str) -> None:
    with workspace.writing() as db:
        query = "UPDATE reference_captions SET text = ? WHERE id = ? AND video_id = ?"
        db.execute(query, [*sentences([text]), reference_id, video_id])


def remove(workspace: Workspace, video_id: int, reference_id: int) -> None:
    with workspace.writing() as db:
        db.execute("DELETE FROM reference_captions WHERE id = ? AND video_id = ?", [reference_id, video_id])


def sentences(texts: Iterable[str]) -> list[str]:
    """Tidied, and within the limits."""
    kept = [" ".join(text.split()) for text in texts if split_words(text)]
    if not kept:
        raise UserError("Write a sentence that describes the video.")
    if max(map(len, kept)) > MAX_LENGTH:
        raise UserError(f"A reference may have at most {MAX_LENGTH} characters. Put each on a line of its own.")
    if len(kept) > MAX_PER_VIDEO:
        raise UserError(f"A video may have at most {MAX_PER_VIDEO} references.")
    return kept
