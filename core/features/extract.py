"""The one path from a file to features, shared by training and captioning."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.features.backbone import Backbone
from core.features.motion import flow_volume
from core.keyframes import KeyframeOptions, Selection, select_keyframes
from core.stopwatch import Stopwatch
from core.video.survey import Survey, survey_video


@dataclass(frozen=True)
class FeatureOptions:
    keyframes: KeyframeOptions = field(default_factory=KeyframeOptions)
    merged_per_layer: int = 13  # SigLIP tokens merged away in each of its 12 layers, out of 196


@dataclass(frozen=True)
class VideoFeatures:
    """One row a keyframe. Half precision, so that cached features equal fresh ones."""

    embeddings: NDArray[np.float16]  # (keyframes, 1 + regions, width)
    flow: NDArray[np.float16]  # (keyframes, 2, steps, side, side)
    scenes: NDArray[np.int64]  # (keyframes,)


@dataclass(frozen=True)
class Extraction:
    survey: Survey
    selection: Selection
    features: VideoFeatures | None  # None for a blank video


def extract(path: Path, options: KeyframeOptions, backbone: Backbone, stopwatch: Stopwatch) -> Extraction:
    survey = survey_video(path, options.pooling)
    stopwatch.lap("decoding")
    selection = select_keyframes(survey, options)
    stopwatch.lap("keyframes")
    if not selection.keyframes:
        return Extraction(survey, selection, None)
    embeddings = backbone(np.stack([keyframe.candidate.picture for keyframe in selection.keyframes]))
    stopwatch.lap("backbone")
    flow = np.stack([flow_volume(keyframe) for keyframe in selection.keyframes])
    stopwatch.lap("motion")
    scenes = np.array([keyframe.scene for keyframe in selection.keyframes], np.int64)
    return Extraction(survey, selection, VideoFeatures(embeddings.astype(np.float16), flow.astype(np.float16), scenes))
