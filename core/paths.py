"""Where the shipped files and the disposable cache live."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import platformdirs

ASSETS = Path(__file__).parent.parent / "assets"
SHIPPED_CHECKPOINT = ASSETS / "edgevidcap.safetensors"


def asset_text(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def cache_dir() -> Path:
    return Path(os.environ.get("EDGEVIDCAP_CACHE") or platformdirs.user_cache_dir("edgevidcap"))


def feature_folder() -> Path:
    """Training's features, as RECIPE/DIGEST.npz."""
    return cache_dir() / "features"


@contextmanager
def written_atomically(path: Path, scratch_folder: Path | None = None) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so a kill never leaves half a file."""
    folder = scratch_folder or path.parent
    folder.mkdir(parents=True, exist_ok=True)
    scratch = folder / f".{uuid4().hex}.partial{path.suffix}"
    try:
        yield scratch
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
