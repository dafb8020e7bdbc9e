"""Uploaded files and their playable copies, in a folder named after the content."""

import shutil
from pathlib import Path

from core.errors import UserError
from core.paths import written_atomically


class Media:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def original(self, digest: str) -> Path:
        return self._folder / digest / "original"

    def playable(self, digest: str) -> Path:
        return self._folder / digest / "playable.mp4"

    def thumbnail(self, digest: str) -> Path:
        return self._folder / digest / "thumbnail.jpg"

    def keep_thumbnail(self, picture: bytes, digest: str) -> None:
        with written_atomically(self.thumbnail(digest)) as scratch:
            scratch.write_bytes(picture)

    def remove(self, digest: str) -> None:
        if (self._folder / digest).exists():
            shutil.rmtree(self._folder / digest)

    def keep(self, upload: Path, digest: str) -> None:
        if self.original(digest).exists():
            return
        try:
            with written_atomically(self.original(digest)) as scratch:
                shutil.copyfile(upload, scratch)
        except OSError as error:
            raise UserError(f"The video cannot be saved in the workspace: {error.strerror}.") from error
