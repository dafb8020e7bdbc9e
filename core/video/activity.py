"""Whether something happens at each moment of a video.

The difference curve looks at 32x32 thumbnails, in which a distant figure is less than a pixel. This looks closer, and
discounts what a fixed camera shows when nothing happens: sensor noise, changing light and a burnt-in clock.
"""

from collections import deque
from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import NDArray

from core.video.decode import Image

Mask = NDArray[np.uint8]

SIDE = 112
MIDDLE = slice(SIDE // 5, SIDE - SIDE // 5)  # the rows in which no camera prints its clock
NOISE_FACTOR = 3.4  # on the change that nine cells in ten stay below: 5.6 standard deviations
LEAST_CHANGE, CERTAIN_CHANGE = 7.0, 32.0  # grey levels
DRIFT = 0.25  # of a change too small to count, the share that joins the background at each look
MAX_GAIN_CHANGE = 0.1
MIN_CELLS = 3
SUDDEN_SHARE, SUDDEN_SHARE_IN_MIDDLE = 0.03, 0.005  # of the picture
ROUND_SECONDS = 10  # in which a clock's last digit takes every shape
ROUNDS = 3
CLOCK_SHARE, CLOCK_SHARE_IN_MIDDLE = 0.04, 0.01
CLOCK_REACH = (5, 33)  # rows and columns: the slower digits stand beside the last


class Change(IntEnum):
    NONE = 0
    SLIGHT = 1  # an event only if it goes on
    SUDDEN = 2


class Activity:
    """Verdicts come in order, but late: a clock is known only once it has gone round a few times."""

    def __init__(self) -> None:
        self._background: NDArray[np.float32] | None = None
        self._waiting: list[Mask] = []
        self._rounds: deque[Mask] = deque(maxlen=ROUNDS)  # where anything changed, in each
        self._round = -1
        self._clock = np.zeros((SIDE, SIDE), np.uint8)

    def look(self, time: float, picture: Image) -> list[Change]:
        verdicts = []
        if time // ROUND_SECONDS > self._round:
            if len(self._rounds) == ROUNDS:
                self._clock = _clock(np.minimum.reduce(self._rounds))
                verdicts = self.remaining()
            self._round = int(time // ROUND_SECONDS)
            self._rounds.append(np.zeros((SIDE, SIDE), np.uint8))
        self._waiting.append(changed := self._changed(picture))
        self._rounds[-1] |= changed
        return verdicts

    def remaining(self) -> list[Change]:
        waiting, self._waiting = self._waiting, []
        return [_verdict(changed > self._clock) for changed in waiting]

    def _changed(self, picture: Image) -> Mask:
        small = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        grey = np.asarray(cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0), np.float32)
        before = grey if self._background is None else self._background
        relit, brightening = _relit(before, grey)
        change = np.abs(grey - relit)
        sample = np.sort(change[::3, ::3], None)
        noise = NOISE_FACTOR * float(sample[len(sample) * 9 // 10])
        changed = (change > min(max(noise, LEAST_CHANGE), CERTAIN_CHANGE)) | (abs(brightening) > CERTAIN_CHANGE)
        # The background lags, so that slow movement adds up; but it takes in at once what has been counted.
        self._background = np.where(changed, grey, relit + DRIFT * (grey - relit))
        return changed.view(np.uint8)


def _relit(before: NDArray[np.float32], now: NDArray[np.float32]) -> tuple[NDArray[np.float32], float]:
    """The earlier picture in the later one's light, and the grey levels that this added."""
    (old_mean, old_spread), (mean, spread) = ([x.item() for x in cv2.meanStdDev(image)] for image in (before, now))
    gain = min(max((spread + 1) / (old_spread + 1), 1 - MAX_GAIN_CHANGE), 1 + MAX_GAIN_CHANGE)
    return gain * before + (mean - gain * old_mean), mean - old_mean


def _clock(always_changing: Mask) -> Mask:
    """The small patches. A large one is the action itself."""
    _, patches, facts, centres = cv2.connectedComponentsWithStats(cv2.dilate(always_changing, np.ones((3, 3))))
    in_middle = (MIDDLE.start <= centres[:, 1]) & (centres[:, 1] < MIDDLE.stop)
    small = facts[:, cv2.CC_STAT_AREA] < SIDE**2 * np.where(in_middle, CLOCK_SHARE_IN_MIDDLE, CLOCK_SHARE)
    return np.asarray(cv2.dilate(always_changing * small[np.asarray(patches, int)], np.ones(CLOCK_REACH)), np.uint8)


def _verdict(changed: NDArray[np.bool_]) -> Change:
    cells = np.count_nonzero(changed)
    if cells > SUDDEN_SHARE * SIDE**2 or np.count_nonzero(changed[MIDDLE]) > SUDDEN_SHARE_IN_MIDDLE * SIDE**2:
        return Change.SUDDEN
    return Change.SLIGHT if cells >= MIN_CELLS else Change.NONE
