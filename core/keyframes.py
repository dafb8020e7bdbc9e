"""From the difference curve to scenes, and from scenes to keyframes.

Departure from Eq. 5: a threshold alone gives a still video no frame, and the top M differences crowd around one cut.
Here peaks split the video into scenes, and the keyframes cover the scenes.
"""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from core.video.difference import Pooling
from core.video.survey import Candidate, Survey

BASELINE_SECONDS = 0.5  # each way, for the local median
BASELINE_MIN_FRAMES = 3
MIN_SCENE_SECONDS = 0.6
BLANK_CONTRAST = 3.0  # grey levels of standard deviation


@dataclass(frozen=True)
class KeyframeOptions:
    count: int = 4
    spacing: float = 0.5  # at most one keyframe for this many seconds of video
    threshold: float = 0.15  # how far a cut rises above the local median
    pooling: Pooling = "no-match"
    selection: Literal["cross-attention", "uniform"] = "cross-attention"  # uniform ignores the curve and sharpness


@dataclass(frozen=True)
class Keyframe:
    candidate: Candidate
    scene: int
    scene_span: tuple[float, float]


@dataclass(frozen=True)
class Selection:
    cuts: tuple[float, ...]
    keyframes: tuple[Keyframe, ...]  # in time order; none if the video is blank


def select_keyframes(survey: Survey, options: KeyframeOptions) -> Selection:
    uniform = options.selection == "uniform"
    cuts = () if uniform else find_cuts(survey.times, survey.differences, options.threshold)
    choose = _middle if uniform else _best
    scenes: dict[int, list[Candidate]] = {}
    for candidate in survey.candidates:
        if _spread(candidate.glimpse.grey) > BLANK_CONTRAST:
            scenes.setdefault(bisect_right(cuts, candidate.time), []).append(candidate)
    wanted = min(options.count, max(1, round((survey.duration - survey.start) / options.spacing)))
    shares = _share_out(wanted, {scene: len(candidates) for scene, candidates in scenes.items()})
    keyframes = [
        keyframe_of(choose([scenes[scene][i] for i in part]), cuts, survey)
        for scene, share in shares.items()
        if share
        for part in np.array_split(np.arange(len(scenes[scene])), share)
    ]
    return Selection(cuts, tuple(keyframes))


def keyframe_of(candidate: Candidate, cuts: tuple[float, ...], survey: Survey) -> Keyframe:
    scene, borders = bisect_right(cuts, candidate.time), [survey.start, *cuts, survey.duration]
    return Keyframe(candidate, scene, (borders[scene], borders[scene + 1]))


def local_medians(
    times: NDArray[np.float64], differences: NDArray[np.float32], frames: NDArray[np.intp]
) -> NDArray[np.float64]:
    """The level around each of the frames, above which a cut must rise by the threshold."""
    reach = max(BASELINE_MIN_FRAMES, round(BASELINE_SECONDS * (len(times) - 1) / (times[-1] - times[0] or 1)))
    return np.array([np.median(differences[max(0, frame - reach) : frame + reach + 1]) for frame in frames])


def find_cuts(times: NDArray[np.float64], differences: NDArray[np.float32], threshold: float) -> tuple[float, ...]:
    """One time a transition: its highest peak above the local median, so that steady motion is no cut."""
    high = np.flatnonzero(differences[1:] > threshold) + 1  # a stretch may open with the cut that began it
    peaks: list[tuple[float, float]] = []
    for index, height in zip(high, (differences[high] - local_medians(times, differences, high)).tolist(), strict=True):
        if height <= threshold:
            continue
        peak = (height, float(times[index]))
        if peaks and peak[1] - peaks[-1][1] < MIN_SCENE_SECONDS:
            peaks[-1] = max(peaks[-1], peak)
        else:
            peaks.append(peak)
    return tuple(time for _, time in peaks)


def _share_out(keyframes: int, sizes: dict[int, int]) -> dict[int, int]:
    """Sainte-Laguë seats: a scene gets its second keyframe only if it is three times as long as one that has none."""
    shares = dict.fromkeys(sizes, 0)
    for _ in range(min(keyframes, sum(sizes.values()))):
        open_scenes = [scene for scene in sizes if shares[scene] < sizes[scene]]
        shares[max(open_scenes, key=lambda scene: sizes[scene] / (2 * shares[scene] + 1))] += 1
    return shares


def _spread(image: NDArray[Any]) -> float:
    return cv2.meanStdDev(image)[1].item()


def _middle(stretch: list[Candidate]) -> Candidate:
    return stretch[len(stretch) // 2]


def _best(stretch: list[Candidate]) -> Candidate:
    """The sharpest frame, with the middle preferred: the ends of a stretch may belong to a fade."""
    sharpness = np.array([_spread(cv2.Laplacian(candidate.glimpse.grey, cv2.CV_16S)) for candidate in stretch])
    centrality = 1 - 0.4 * np.linspace(-1, 1, len(stretch)) ** 2
    return stretch[int(np.argmax(sharpness * centrality))]
