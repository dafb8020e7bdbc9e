"""What a door camera records: noise, a burnt-in clock, slowly changing light, and now and then a small figure."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

import av
import cv2
import numpy as np

from core.paths import ASSETS
from core.video.decode import Image, Scaler, VideoReader

CLOCK_START = datetime(2026, 3, 1, 23, 57, 41)  # so that every digit turns over
FIGURE_HEIGHT = 0.1  # of the picture's
NOISE_FIELDS = 17


def write_fixed_view(
    path: Path,
    seconds: int,
    events: Sequence[tuple[float, float]],
    height: int = 720,
    rate: int = 25,
    noise: float = 4,
    seed: int = 0,
) -> Path:
    """In each event, from its start to its end, a figure crosses the view."""
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", rate, {"preset": "veryfast"}, width=height * 16 // 9, height=height)
        assert isinstance(stream, av.VideoStream)
        for picture in _pictures(seconds, events, (stream.width, height), rate, noise, np.random.default_rng(seed)):
            output.mux(stream.encode(av.VideoFrame.from_numpy_buffer(picture, "rgb24")))
        output.mux(stream.encode())
    return path


def _pictures(
    seconds: int,
    events: Sequence[tuple[float, float]],
    size: tuple[int, int],
    rate: int,
    noise: float,
    rng: np.random.Generator,
) -> Iterator[Image]:
    width, height = size
    with VideoReader(ASSETS / "samples" / "dog.mp4") as reader:
        view = Scaler(width, height)(next(iter(reader)))
    grain = (128 + rng.normal(0, noise, (height + NOISE_FIELDS, width, 3))).clip(0, 255).astype(np.uint8)
    paths = rng.uniform(0.25, 0.9, len(events))
    for frame in range(seconds * rate):
        time, picture = frame / rate, view.copy()
        for (start, end), row in zip(events, paths, strict=True):
            if start <= time < end:
                centre = round(width * (time - start) / (end - start)), round(height * row)
                axes = round(height * FIGURE_HEIGHT / 6), round(height * FIGURE_HEIGHT / 2)
                cv2.ellipse(picture, centre, axes, 0, 0, 360, (20, 25, 60), cv2.FILLED)
        light = 0.8 + 0.25 * math.sin(time / 40)
        cv2.addWeighted(picture, light, grain[rng.integers(NOISE_FIELDS) :][:height], 1, -128, picture)
        clock = f"{CLOCK_START + timedelta(seconds=time):%Y-%m-%d %H:%M:%S}"
        font = cv2.FONT_HERSHEY_SIMPLEX, height / 500
        cv2.putText(picture, clock, (width // 40, height // 11), *font, (255, 255, 255), max(1, height // 240))
        yield picture
