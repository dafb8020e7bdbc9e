"""Stretches of a file's sound track. Memory does not grow with the file."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from core.video.container import open_container

SEEK_MARGIN_SECONDS = 30


def read_sound(path: Path, starts: NDArray[np.float64], samples: int, rate: int) -> NDArray[np.float32]:
    """A row of mono sound from each start, in seconds on the file's clock. Where there is no sound it is zero."""
    stretches = np.zeros((len(starts), samples), np.float32)
    firsts = (starts * rate).round().astype(np.int64)
    for position, chunk in _chunks(path, rate, float(starts.min())):
        if position >= firsts.max() + samples:
            break
        for row in np.flatnonzero((firsts < position + len(chunk)) & (position < firsts + samples)):
            offset = position - firsts[row]
            part = chunk[max(0, -offset) : samples - offset]
            stretches[row, max(0, offset) :][: len(part)] = part
    return stretches


def _chunks(path: Path, rate: int, start: float) -> Iterator[tuple[int, NDArray[np.float32]]]:
    """Each with the number of its first sample. A damaged track ends at the damage."""
    with open_container(path) as container, suppress(av.FFmpegError, ValueError):  # ValueError: the layout changed
        if not container.streams.audio or container.streams.audio[0].codec_context is None:
            return
        if start > SEEK_MARGIN_SECONDS:  # or each segment of a long video would decode all the sound before it
            container.seek(round((start - SEEK_MARGIN_SECONDS) * av.time_base))
        # Channels are averaged afterwards, since FFmpeg's own mix to mono is louder than either.
        resampler, position = av.AudioResampler("fltp", rate=rate), 0
        for decoded in container.decode(audio=0):
            for frame in resampler.resample(decoded):
                if frame.time is not None and abs(frame.time * rate - position) > frame.samples:
                    position = round(frame.time * rate)  # a late start or a gap, not a rounded timestamp
                yield position, frame.to_ndarray().mean(0, dtype=np.float32)
                position += frame.samples
