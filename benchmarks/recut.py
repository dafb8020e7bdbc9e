"""Makes new clips of research ones, losslessly, so that only the rate or the order of the frames changes."""

from collections.abc import Sequence
from pathlib import Path

import av

from core.video.decode import VideoReader

RATE = 3


def thinned_frames(video: Path) -> list[av.VideoFrame]:
    """The first frame shown after a tenth of a second, and so on at RATE a second: not those that captioning picks."""
    frames: list[av.VideoFrame] = []
    with VideoReader(video) as reader:
        for frame in reader:
            if frame.time >= 0.1 + len(frames) / RATE:
                frames.append(frame.picture)
    return frames


def write_frames(frames: Sequence[av.VideoFrame], target: Path) -> Path:
    with av.open(str(target), "w") as output:
        stream = output.add_stream("ffvhuff", RATE)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = frames[0].width, frames[0].height, "yuv420p"
        for frame in frames:
            pixels = frame.to_ndarray(width=stream.width, height=stream.height, format="yuv420p")
            output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "yuv420p")))
        output.mux(stream.encode())
    return target
