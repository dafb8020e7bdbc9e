"""One pass over a file: the whole difference curve, and a bounded pool of frames to choose keyframes from."""

import math
from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from core.video import difference
from core.video.decode import SMALL_PIXELS, Frame, Image, Scaler, VideoReader

PICTURE_SIDE = 224
GLIMPSE_SIDE = 64
GLIMPSE_SECONDS = 1 / 3  # fixed, so that motion does not depend on the frame rate
GLIMPSES_EACH_WAY = 2
MAX_CANDIDATES = 96
CURVE_BATCH = 24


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

    @property
    def start(self) -> float:
        """0, unless this is a stretch of the video; `duration` is then the time of its end."""
        return float(self.times[0])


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
        self._scale = Scaler(PICTURE_SIDE, PICTURE_SIDE)
        self._last_tick = -1
        self._glimpses = 0
        self.stride = 1

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        by_index = {candidate.index: candidate for candidate in self._spaced + self._pinned}
        return tuple(by_index[index] for index in sorted(by_index))

    def offer(self, index: int, frame: Frame) -> Candidate | None:
        """The first frame of each glimpse's time becomes a candidate."""
        tick = int(frame.time / GLIMPSE_SECONDS + 0.01)  # timestamps are rounded, at worst to a millisecond
        if tick == self._last_tick:
            return None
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
        return candidate

    def _keep_spaced(self, candidate: Candidate) -> None:
        if self._glimpses % self.stride == 0:
            self._spaced.append(candidate)
        if len(self._spaced) > MAX_CANDIDATES:
            self._spaced = self._spaced[::2]
            self.stride *= 2
        self._glimpses += 1


class Surveyor:
    """Iterating decodes the video, and yields every candidate as it is made."""

    def __init__(self, reader: VideoReader, pooling: difference.Pooling, wanted: Wanted | None = None) -> None:
        self.reader, self._pooling = reader, pooling
        self._pool = _CandidatePool(wanted or Wanted(0, math.inf, ()))
        self._times, self._differences = array("d"), array("f", [0])
        self._thumbnails: list[Image] = []  # the last frame measured, and those since

    def __iter__(self) -> Iterator[Candidate]:
        shrink = Thumbnailer()
        for index, frame in enumerate(self.reader.quickly()):
            self._times.append(frame.time)
            self._thumbnails.append(shrink(frame))
            if len(self._thumbnails) > CURVE_BATCH:
                self._measure()
            if candidate := self._pool.offer(index, frame):
                yield candidate

    def whole(self) -> Survey:
        """Once every frame has been seen."""
        survey = self.stretch(0, self.reader.duration, self._pool.candidates)
        return replace(survey, warnings=self.reader.warnings, thinned=self._pool.stride > 1)

    def stretch(self, start: float, end: float, candidates: Iterable[Candidate]) -> Survey:
        self._measure()
        frames = slice(bisect_left(self._times, start), bisect_left(self._times, end))
        curve = np.array(self._times[frames]), np.array(self._differences[frames])
        inside = tuple(candidate for candidate in candidates if start <= candidate.time < end)
        return Survey(*curve, inside, end, self.reader.aspect, self.reader.clock_start, (), False)

    def _measure(self) -> None:
        self._differences.extend(difference.frame_differences(np.stack(self._thumbnails), self._pooling).tolist())
        del self._thumbnails[:-1]


class Thumbnailer:
    """A pixel of a large frame's thumbnail is the mean of 16 samples, so that 4K costs no more than 360p."""

    def __init__(self) -> None:
        self._average = Scaler(difference.SIDE, difference.SIDE, "AREA")
        self._sample = Scaler(4 * difference.SIDE, 4 * difference.SIDE, "POINT")

    def __call__(self, frame: Frame) -> Image:
        if frame.picture.width * frame.picture.height < SMALL_PIXELS:
            return self._average(frame)
        return _halved(_halved(self._sample(frame)))


def _halved(image: Image) -> Image:
    return np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def survey_video(path: Path, pooling: difference.Pooling = "no-match", wanted: Wanted | None = None) -> Survey:
    with VideoReader(path) as reader:
        surveyor = Surveyor(reader, pooling, wanted)
        deque(surveyor, maxlen=0)
        return surveyor.whole()
