"""One pass over a file: the whole difference curve, and a bounded pool of frames to choose keyframes from."""

import math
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
    thinned: bool  # the candidates lie further apart than the glimpses


@dataclass(frozen=True)
class Wanted:
    """Where candidates are wanted: over a stretch, and at some moments."""

    start: float
    end: float
    moments: tuple[float, ...]


class _CandidatePool:
    """Frames evenly spaced in time; whenever the pool fills, every other one goes."""

    def __init__(self, wanted: Wanted) -> None:
        self._wanted = wanted
        self._spaced: list[Candidate] = []
        self._pinned: list[Candidate] = []
        self._latest: deque[Candidate] = deque(maxlen=GLIMPSES_EACH_WAY)
        self._scale = Scaler(PICTURE_SIDE, PICTURE_SIDE, "BICUBIC")
        self._last_tick = -1
        self._glimpses = 0
        self.stride = 1

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        by_index = {candidate.index: candidate for candidate in self._spaced + self._pinned}
        return tuple(by_index[index] for index in sorted(by_index))

    def offer(self, index: int, frame: Frame) -> None:
        tick = int(frame.time / GLIMPSE_SECONDS + 0.01)  # timestamps are rounded, at worst to a millisecond
        if tick == self._last_tick:
            return
        self._last_tick = tick
        picture = self._scale(frame)
        grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (GLIMPSE_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        glimpse = Glimpse(frame.time, np.asarray(grey, np.uint8))
        for earlier in self._latest:
            earlier.after.append(glimpse)
        candidate = Candidate(index, picture, glimpse, tuple(earlier.glimpse for earlier in self._latest))
        self._latest.append(candidate)
        if any(abs(frame.time - moment) < GLIMPSE_SECONDS for moment in self._wanted.moments):
            self._pinned.append(candidate)
        if self._wanted.start <= frame.time < self._wanted.end:
            self._keep_spaced(candidate)

    def _keep_spaced(self, candidate: Candidate) -> None:
        if self._glimpses % self.stride == 0:
            self._spaced.append(candidate)
        if len(self._spaced) > MAX_CANDIDATES:
            self._spaced = self._spaced[::2]
            self.stride *= 2
        self._glimpses += 1


def survey_video(path: Path, pooling: difference.Pooling = "no-match", wanted: Wanted | None = None) -> Survey:
    pool = _CandidatePool(wanted or Wanted(0, math.inf, ()))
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
            pool.candidates,
            reader.duration,
            reader.aspect,
            reader.clock_start,
            reader.warnings,
            pool.stride > 1,
        )
