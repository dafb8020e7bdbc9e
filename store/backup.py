"""A copy of a workspace as it was at one moment, made while others go on using it."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import UserError
from store import videos
from store.videos import Video
from store.workspace import Workspace


def back_up(workspace: Workspace, target: Path, progress: Callable[[list[Video]], Iterable[Video]] = iter) -> list[str]:
    """`target` appears only once it is whole. Returns the names of the videos whose files the workspace had lost."""
    if target.exists():
        raise UserError(f"{target} exists. Name a new folder for the backup.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".partial", f"{target.name}.", target.parent) as folder:
        copy = Workspace(Path(folder, "workspace"))
        with workspace.reading() as source, copy.reading() as snapshot:
            source.conn.backup(snapshot.conn)
        lost = [video for video in progress(videos.every(copy)) if not _copy_original(workspace, copy, video)]
        kept = set(videos.every(workspace))
        with copy.writing() as db:  # those deleted since the snapshot go from it too
            db.conn.executemany("DELETE FROM videos WHERE id = ?", [[video.id] for video in lost if video not in kept])
        copy.database.parent.rename(target)
    return [video.name for video in lost if video in kept]


def _copy_original(workspace: Workspace, copy: Workspace, video: Video) -> bool:
    """Thumbnails and playable copies are made again when they are needed."""
    target = copy.media.original(video.digest)
    target.parent.mkdir(parents=True)
    try:
        shutil.copyfile(workspace.media.original(video.digest), target)
    except FileNotFoundError:
        target.parent.rmdir()
    return target.exists()
