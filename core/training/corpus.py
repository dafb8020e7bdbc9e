"""Joins videos with their captions, and keeps validation apart from training."""

import logging
import random
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from core.datasets.captions import read_captions
from core.datasets.folders import find_videos
from core.datasets.ids import match_ids
from core.errors import UserError
from core.features.extract import FeatureOptions, VideoFeatures
from core.paths import file_digest
from core.training.feature_cache import FeatureCache
from core.training.options import Sources, TrainingOptions

HELD_OUT_SHARE = 0.1
HELD_OUT_AT_MOST = 200
MIN_VIDEOS = 2  # on each side: CIDEr needs two clips to tell rare words from common ones

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    name: str
    captions: list[str]
    features: VideoFeatures | None = None
    digest: str | None = None  # of the video file
    style: int = 0


@dataclass(frozen=True)
class Corpus:
    training: list[Example]  # with and without footage
    validation: list[Example]


def load_corpus(sources: Sources, options: TrainingOptions, device: torch.device) -> Corpus:
    # Captions and ids first: a mistake in them should not wait for an hour of feature extraction.
    extra = [
        Example(name, captions, style=style)
        for style, path in enumerate(sources.extra_captions, 1)
        for name, captions in read_captions(path).items()
        if captions
    ]
    training_files = _pair(sources.videos, sources.captions)
    validation_files = _pair(*sources.validation) if sources.validation else None

    keyframes = options.features.keyframes
    spaced = replace(keyframes, spacing=options.keyframe_spacing or keyframes.spacing)
    training = _with_features(training_files, replace(options.features, keyframes=spaced), device)
    if validation_files:
        validation = _with_footage(_with_features(validation_files, options.features, device))
    else:
        filmed = _with_footage(training)
        held_out = min(HELD_OUT_AT_MOST, max(MIN_VIDEOS, round(HELD_OUT_SHARE * len(filmed))), len(filmed))
        validation = random.Random(options.seed).sample(filmed, held_out)

    training = _without(training + extra, validation)
    filmed_count = len(_with_footage(training))
    if min(filmed_count, len(validation)) < MIN_VIDEOS:
        raise UserError(
            f"Training needs at least {MIN_VIDEOS} readable, captioned videos to learn from and {MIN_VIDEOS} others "
            f"to validate on, but has {filmed_count} and {len(validation)}."
        )
    log.info(
        "Training on %d videos and the captions of %d more without footage; validating on %d.",
        *(filmed_count, len(training) - filmed_count, len(validation)),
    )
    return Corpus(training, validation)


def _pair(folder: Path, captions_file: Path) -> list[tuple[Example, Path | None]]:
    captions = {name: texts for name, texts in read_captions(captions_file).items() if texts}
    videos = {video.relative_to(folder).as_posix(): video for video in find_videos(folder)}
    matches = match_ids(captions, videos)
    if not matches:
        raise UserError(f"No id in {captions_file} names a video in {folder}.")
    if uncaptioned := videos.keys() - matches.values():
        log.warning("%d videos have no caption and are left out, such as %s.", len(uncaptioned), min(uncaptioned))
    return [(Example(name, texts), videos.get(matches.get(name, ""))) for name, texts in captions.items()]


def _with_features(
    pairs: list[tuple[Example, Path | None]], options: FeatureOptions, device: torch.device
) -> list[Example]:
    features = FeatureCache(options, device).load([video for _, video in pairs if video])
    return [
        replace(example, features=features[video], digest=file_digest(video)) if video in features else example
        for example, video in pairs
    ]


def _with_footage(examples: list[Example]) -> list[Example]:
    return [example for example in examples if example.features]


def _without(examples: list[Example], validation: list[Example]) -> list[Example]:
    """Drops each validation clip: the same file under any name, or its id listed with no footage."""
    digests = {clip.digest for clip in validation}
    unfilmed = {example.name for example in examples if not example.digest}
    names = set(match_ids((clip.name for clip in validation), unfilmed).values())
    return [example for example in examples if example.digest not in digests and example.name not in names]
