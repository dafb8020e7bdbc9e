"""The one path from a file to features, shared by training and captioning."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from core.features.audio import listen
from core.features.backbone import load_backbone
from core.features.hub import SIGLIP
from core.features.motion import flow_volume
from core.features.runtime import TorchEmbedder
from core.features.vggish import load_vggish
from core.keyframes import KeyframeOptions, Selection, select_keyframes
from core.stopwatch import Stopwatch
from core.video.difference import Pooling
from core.video.survey import Survey, Wanted, survey_video


@dataclass(frozen=True)
class FeatureOptions:
    keyframes: KeyframeOptions = field(default_factory=KeyframeOptions)
    backbone: str = SIGLIP  # or a ResNet's name on the model hub
    merged_per_layer: int = 13  # SigLIP tokens merged away in each of its 12 layers, out of 196
    vggish: str | None = None  # the URL or path of its weights; without them the model does not listen


@dataclass(frozen=True)
class VideoFeatures:
    """One row a keyframe. Half precision, so that cached features equal fresh ones."""

    embeddings: NDArray[np.float16]  # (keyframes, 1 + regions, width)
    flow: NDArray[np.float16]  # (keyframes, 2, steps, side, side)
    sound: NDArray[np.float16]  # (keyframes, width): zero for silence; the width is 0 if the model does not listen
    scenes: NDArray[np.int64]  # (keyframes,)

    def only(self, keyframes: Sequence[int]) -> Self:
        return type(self)(*(stream[list(keyframes)] for stream in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


class Footage:
    """What has been worked out of one video so far."""

    def __init__(self) -> None:
        self.embeddings: dict[int, NDArray[np.float32]] = {}  # by frame number
        self.whole: Survey | None = None
        self._closer: tuple[Wanted, Survey] | None = None

    def survey(self, path: Path, pooling: Pooling) -> Survey:
        self.whole = self.whole or survey_video(path, pooling)
        return self.whole

    def closer_survey(self, path: Path, pooling: Pooling, wanted: Wanted) -> Survey:
        """A long video's survey kept too few frames of any one stretch, so it is decoded again."""
        whole, closer = self.survey(path, pooling), self._closer
        if not whole.thinned:
            return whole
        if not closer or closer[0] != wanted:
            closer = self._closer = wanted, survey_video(path, pooling, wanted)
        return closer[1]


class Extractor:
    def __init__(self, options: FeatureOptions, device: torch.device) -> None:
        self._options = options
        self._backbone = load_backbone(options.backbone, options.merged_per_layer, device)
        self._vggish = TorchEmbedder(load_vggish(options.vggish), device) if options.vggish else None

    def extract(self, path: Path) -> VideoFeatures | None:
        """None for a blank video."""
        survey = survey_video(path, self._options.keyframes.pooling)
        return self.features(path, survey, select_keyframes(survey, self._options.keyframes), Stopwatch(), Footage())

    def features(
        self, path: Path, survey: Survey, selection: Selection, stopwatch: Stopwatch, footage: Footage
    ) -> VideoFeatures | None:
        keyframes = selection.keyframes
        if not keyframes:
            return None
        frames = [keyframe.candidate for keyframe in keyframes]
        if unseen := {frame.index: frame.picture for frame in frames if frame.index not in footage.embeddings}:
            footage.embeddings.update(zip(unseen, self._backbone(np.stack(list(unseen.values()))), strict=True))
        embeddings = np.stack([footage.embeddings[frame.index] for frame in frames])
        stopwatch.lap("backbone")
        flow = np.stack([flow_volume(keyframe) for keyframe in keyframes])
        stopwatch.lap("motion")
        sound = np.zeros((len(keyframes), 0), np.float32)
        if self._vggish:
            sound = listen(path, survey, [frame.time for frame in frames], self._vggish)
            stopwatch.lap("sound")
        scenes = np.array([keyframe.scene for keyframe in keyframes], np.int64)
        return VideoFeatures(embeddings.astype(np.float16), flow.astype(np.float16), sound.astype(np.float16), scenes)
