"""Each process's folder for uploads and half-written files. What a killed process left is removed by the next."""

import shutil
import weakref
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from core.paths import file_digest


class Scratch:
    def __init__(self, parent: Path) -> None:
        self._parent, self.folder = parent, parent / uuid4().hex
        self.uploads = self.folder / "uploads"
        parent.mkdir(exist_ok=True)
        with FileLock(parent / "sweeping.lock"):
            for other in filter(Path.is_dir, list(parent.iterdir())):
                with suppress(Timeout):
                    _remove(other, _lock(other))
            self.uploads.mkdir(parents=True)
            weakref.finalize(self, _remove, self.folder, _lock(self.folder))

    def take(self, upload: Path) -> Path:
        """Out of the folder that the server shares, where the same content would land on the same path."""
        is_ours = upload.resolve().is_relative_to(self.uploads)  # anything else must stay where it is
        return upload.replace(self.folder / uuid4().hex) if is_ours else upload

    def holds(self, path: Path) -> bool:
        """Whether it is an upload that was taken."""
        return path.parent == self.folder

    def forget(self, digest: str, size: int | None) -> None:
        """Removes the uploads with this content that were never used, whichever server has them."""
        for upload in list(self._parent.glob("*/uploads/*/*")):
            with suppress(FileNotFoundError):
                if size in (None, upload.stat().st_size) and file_digest(upload) == digest:
                    upload.unlink()


def _lock(folder: Path) -> FileLock:
    """The system releases it when its process ends, however that happens."""
    lock = FileLock(folder / "in-use.lock", blocking=False, thread_local=False)
    lock.acquire()
    return lock


def _remove(folder: Path, lock: FileLock) -> None:
    lock.release()
    shutil.rmtree(folder, ignore_errors=True)
