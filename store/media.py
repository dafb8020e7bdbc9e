"""Uploaded files, thumbnails and playable copies, in a folder named after the content."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from core.errors import UserError, VideoError
from core.paths import written_atomically
from store.scratch import Scratch


class Media:
    def __init__(self, workspace_folder: Path) -> None:
        self._workspace_folder, self._folder = workspace_folder, workspace_folder / "media"
        self._scratch: Scratch | None = None
        self._making_scratch = Lock()

    @property
    def scratch(self) -> Scratch:
        with self._making_scratch:
            self._scratch = self._scratch or Scratch(self._workspace_folder / "scratch")
        return self._scratch

    def original(self, digest: str) -> Path:
        return self._folder / digest / "original"

    def required_original(self, digest: str) -> Path:
        if not self.original(digest).exists():
            raise VideoError("The video's file is missing from the workspace. Upload or import it again to restore it.")
        return self.original(digest)

    def playable(self, digest: str) -> Path:
        return self._folder / digest / "playable.mp4"

    def thumbnail(self, digest: str) -> Path:
        return self._folder / digest / "thumbnail.jpg"

    def keep(self, video: Path, digest: str) -> None:
        """An upload is moved; any other file is copied."""
        if not self.original(digest).exists():
            with self.writing(self.original(digest)) as partial:
                (Path.replace if self.scratch.holds(video) else shutil.copyfile)(video, partial)

    def keep_thumbnail(self, picture: bytes, digest: str) -> None:
        with self.writing(self.thumbnail(digest)) as partial:
            partial.write_bytes(picture)

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        try:
            with written_atomically(path, self.scratch.folder) as partial:
                yield partial
        except OSError as error:
            raise UserError(f"The workspace cannot be written to: {error.strerror}.") from error

    def remove(self, digest: str) -> None:
        original = self.original(digest)
        self.scratch.forget(digest, original.stat().st_size if original.exists() else None)
        if original.parent.exists():
            shutil.rmtree(original.parent)
