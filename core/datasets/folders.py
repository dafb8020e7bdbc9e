"""Finding the videos in a folder."""

from pathlib import Path

from core.errors import UserError

_SUFFIXES = "3gp asf avi dv flv gif h264 hevc m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts webm wmv"
VIDEO_SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())


def find_videos(folder: Path) -> list[Path]:
    """All videos at any depth, in a fixed order."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder.")
    return sorted(path for path in folder.rglob("*") if is_video_name(path) and path.is_file())


def named_videos(folder: Path) -> dict[str, Path]:
    """Each under its path from the folder."""
    return {video.relative_to(folder).as_posix(): video for video in find_videos(folder)}


def is_video_name(path: Path) -> bool:
    """Hidden files such as macOS's `._clip.mp4` are not videos."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")
