"""Small JPEG pictures of a video."""

from pathlib import Path

import cv2

from core.video.decode import Image, Scaler, VideoReader

SIDE = 280
POSTER_SECONDS = 1.0  # past a fade from black


def jpeg(picture: Image, aspect: float) -> bytes:
    """A square picture, back in the video's own shape."""
    size = (max(1, round(SIDE * min(aspect, 1))), max(1, round(SIDE / max(aspect, 1))))
    return cv2.imencode(".jpg", cv2.resize(picture[..., ::-1], size), [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def poster(video: Path) -> bytes:
    """Raises VideoError for a file that cannot be read, so it is also the quick check of one."""
    with VideoReader(video) as reader:
        for frame in reader:
            if frame.time >= POSTER_SECONDS:
                break
        return jpeg(Scaler(SIDE, SIDE)(frame), reader.aspect)
