"""The numbers and colours that the page's plots and the printed figure share."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from core.keyframes import local_medians
from core.trace import Trace

BLUE, ORANGE, GREY = "#3b82f6", "#e07b00", "#7c8799"  # distinct with any colour vision, on light and dark
MAX_POINTS = 2000
THRESHOLD_POINTS = 200
MOVED_CHANNELS = 5
USUAL_SPREADS = 2


@dataclass(frozen=True)
class Channels:
    """Ordered by their usual weight, so that the band is smooth and departures from it stand out."""

    numbers: NDArray[np.intp]
    weights: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]

    @property
    def unusual(self) -> NDArray[np.bool_]:
        return (self.weights < self.low) | (self.weights > self.high)


def channels(trace: Trace) -> Channels:
    order = np.argsort(trace.channel_means, kind="stable")
    weights, means, spreads = (
        np.array(x)[order] for x in (trace.channel_weights, trace.channel_means, trace.channel_spreads)
    )
    return Channels(
        order, weights, (means - USUAL_SPREADS * spreads).clip(0), (means + USUAL_SPREADS * spreads).clip(max=1)
    )


def moved_channels(trace: Trace) -> list[tuple[int, float]]:
    """Those furthest from their usual weight, with the distance in standard deviations."""
    distances = np.subtract(trace.channel_weights, trace.channel_means) / np.maximum(trace.channel_spreads, 1e-3)
    return [(int(channel), distances[channel]) for channel in np.argsort(-abs(distances))[:MOVED_CHANNELS]]


def scenes(trace: Trace) -> list[tuple[float, float]]:
    return list(pairwise([trace.start, *trace.cuts, trace.duration]))


def left_out(trace: Trace) -> list[tuple[float, float]]:
    """What lies outside the chosen range."""
    return [(0, trace.span[0]), (trace.span[1], trace.duration)] if trace.span else []


def threshold(trace: Trace) -> tuple[list[float], list[float]]:
    """The line that a cut must cross: the threshold above the local median. Uniform selection has none."""
    if trace.selection == "uniform":
        return [], []
    times, differences = np.array(trace.times), np.array(trace.differences, np.float32)
    frames = np.unique(np.linspace(0, len(times) - 1, THRESHOLD_POINTS, dtype=np.intp))
    return times[frames].tolist(), (local_medians(times, differences, frames) + trace.threshold).round(4).tolist()


def curve(trace: Trace) -> tuple[list[float], list[float]]:
    """Times and differences. A long curve keeps the highest frame of each stretch, so that no cut vanishes."""
    differences = np.array(trace.differences)
    stretches = np.array_split(np.arange(len(differences)), min(len(differences), MAX_POINTS))
    kept = [stretch[differences[stretch].argmax()] for stretch in stretches]
    return [trace.times[frame] for frame in kept], differences[kept].tolist()


def keyframe_points(trace: Trace) -> tuple[list[float], list[float]]:
    times = [keyframe.time for keyframe in trace.keyframes]
    return times, np.interp(times, trace.times, trace.differences).tolist()
