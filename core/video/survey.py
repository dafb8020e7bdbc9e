"""One pass over a file: the whole difference curve, and a bounded pool of frames to choose keyframes from."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from core.video import difference
from core.video.decode import Frame, Image, Scaler, VideoReader

PICTURE_SIDE = 224
GLIMPSE_SIDE = 64
GLIMPSE_SECONDS = 1 / 3  # fixed, so that motion does not depend on the frame rate
GLIMPSES_EACH_WAY = 2
MAX_CANDIDATES = 96
CURVE_BATCH = 64


@dataclass(frozen=True)
class Glimpse:
    time: float
    grey: Image


@dataclass(frozen=True)
class Candidate:
    """A frame that may become a keyframe, with small views of the moments around it."""

    index: int
    picture: Image
    glimpse: Glimpse
    before: tuple[Glimpse, ...]
    after: list[Glimpse] = field(default_factory=list)

    @property
    def time(self) -> float:
        return self.glimpse.time


@dataclass(frozen=True)
class Survey:
    times: NDArray[np.float64]
    differences: NDArray[np.float32]  # from the previous frame; 0 for the first
    candidates: tuple[Candidate, ...]
    duration: float
    aspect: float
    clock_start: float  # the file's own clock at the first frame
    warnings: tuple[str, ...]


class _CandidatePool:
    """Frames evenly spaced in time; whenever the pool fills, every other one goes."""

    def __init__(self) -> None:
        self.candidates: list[Candidate] = []
        self._recent: deque[Glimpse] = deque(maxlen=GLIMPSES_EACH_WAY)
        self._scale = Scaler(PICTURE_SIDE, PICTURE_SIDE, "BICUBIC")
        self._last_tick = -1
        self._glimpses = 0
        self._stride = 1

    def offer(self, index: int, frame: Frame) -> None:
        tick = int(frame.time / GLIMPSE_SECONDS + 0.01)  # timestamps are rounded, at worst to a millisecond
        if tick == self._last_tick:
            return
        self._last_tick = tick
        picture = self._scale(frame)
        grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (GLIMPSE_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        glimpse = Glimpse(frame.time, np.asarray(grey, np.uint8))
        for candidate in self.candidates[-GLIMPSES_EACH_WAY:]:
            if len(candidate.after) < GLIMPSES_EACH_WAY:
                candidate.after.append(glimpse)
        if self._glimpses % self._stride == 0:
            self.candidates.append(Candidate(index, picture, glimpse, tuple(self._recent)))
        if len(self.candidates) > MAX_CANDIDATES:
            self.candidates = self.candidates[::2]
            self._stride *= 2
        self._recent.append(glimpse)
        self._glimpses += 1


def survey_video(path: Path, pooling: difference.Pooling = "no-match") -> Survey:
    pool = _CandidatePool()
    shrink = Scaler(difference.SIDE, difference.SIDE)
    times: list[float] = []
    curve = [np.zeros(1, np.float32)]
    thumbnails: list[Image] = []
    with VideoReader(path) as reader:
        for index, frame in enumerate(reader):
            times.append(frame.time)
            pool.offer(index, frame)
            thumbnails.append(shrink(frame))
            if len(thumbnails) > CURVE_BATCH:
                curve.append(difference.frame_differences(np.stack(thumbnails), pooling))
                del thumbnails[:-1]
        curve.append(difference.frame_differences(np.stack(thumbnails), pooling))
        return Survey(
            np.array(times),
            np.concatenate(curve),
            tuple(pool.candidates),
            reader.duration,
            reader.aspect,
            reader.clock_start,
            reader.warnings,
        )
