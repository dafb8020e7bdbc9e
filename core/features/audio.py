"""What is heard around each keyframe."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.features.runtime import Embedder
from core.features.vggish import PATCH_SAMPLES, SAMPLE_RATE, SOUND_WIDTH
from core.video.sound import read_sound
from core.video.survey import Survey

PATCH_SECONDS = PATCH_SAMPLES / SAMPLE_RATE
MAX_PATCHES = 4  # a keyframe
SILENCE = 1e-4  # a few steps of 16-bit sound


def listen(path: Path, survey: Survey, times: Sequence[float], vggish: Embedder) -> NDArray[np.float32]:
    """(keyframes, 128): the mean embedding of the sound nearest to each of the times; zero where it is silent."""
    borders = [survey.start, *((earlier + later) / 2 for earlier, later in pairwise(times)), survey.duration]
    starts = [_patch_starts(start, end) for start, end in pairwise(borders)]
    owners = np.repeat(range(len(times)), list(map(len, starts)))
    patches = read_sound(path, survey.clock_start + np.concatenate(starts), PATCH_SAMPLES, SAMPLE_RATE)
    audible = np.abs(patches).max(1) > SILENCE
    heard = np.zeros((len(times), SOUND_WIDTH), np.float32)
    if audible.any():
        owners, embeddings = owners[audible], vggish(patches[audible])
        np.add.at(heard, owners, embeddings / np.bincount(owners)[owners, None])
    return heard


def _patch_starts(start: float, end: float) -> NDArray[np.float64]:
    count = np.clip(round((end - start) / PATCH_SECONDS), 1, MAX_PATCHES)
    middles = start + (np.arange(count) + 0.5) * (end - start) / count
    return np.maximum(middles - PATCH_SECONDS / 2, 0)
