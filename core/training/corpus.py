"""Joins videos with their captions, and keeps validation and test clips apart from training."""

import logging
import random
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from core.datasets.captions import read_captions
from core.datasets.folders import named_videos
from core.datasets.ids import match_ids
from core.errors import UserError
from core.features.extract import FeatureOptions, VideoFeatures
from core.paths import file_digest
from core.training.feature_cache import FeatureCache
from core.training.options import Sources, TrainingOptions

MIN_VIDEOS = 2  # in each part: CIDEr needs two clips to tell rare words from common ones

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    name: str
    captions: list[str]
    video: Path | None = None
    digest: str | None = None  # of that file
    features: VideoFeatures | None = None
    style: int = 0


@dataclass(frozen=True)
class Corpus:
    training: list[Example]  # with and without footage
    validation: list[Example]
    test: list[Example]


def load_corpus(sources: Sources, options: TrainingOptions, device: torch.device) -> Corpus:
    # Captions and ids first: a mistake in them should not wait for an hour of feature extraction.
    extra = [
        Example(name, captions, style=style)
        for style, path in enumerate(sources.extra_captions, 1)
        for name, captions in read_captions(path).items()
        if captions
    ]
    training = pair(sources.videos, sources.captions)
    validation = pair(*sources.validation) if sources.validation else []

    pooled = replace(options.features.keyframes, count=options.keyframe_pool)
    training = with_features(training, replace(options.features, keyframes=pooled), device)
    test: list[Example] = []
    if not sources.validation:
        validation, test = _held_out(filmed(training), options)
    validation, test = (filmed(with_features(part, options.features, device)) for part in (validation, test))

    training = _without(training + extra, validation + test)
    filmed_count = len(filmed(training))
    if min(filmed_count, len(validation)) < MIN_VIDEOS:
        raise UserError(
            f"Training needs at least {MIN_VIDEOS} readable, captioned videos to learn from and {MIN_VIDEOS} others "
            f"to validate on, but has {filmed_count} and {len(validation)}."
        )
    log.info(
        "Training on %d videos and the captions of %d more without footage; validating on %d.",
        *(filmed_count, len(training) - filmed_count, len(validation)),
    )
    return Corpus(training, validation, test)


def pair(folder: Path, captions_file: Path) -> list[Example]:
    """An example for each captioned id, with its file if the folder has it."""
    captions = {name: texts for name, texts in read_captions(captions_file).items() if texts}
    videos = named_videos(folder)
    matches = match_ids(captions, videos)
    if not matches:
        raise UserError(f"No id in {captions_file} names a video in {folder}.")
    if uncaptioned := videos.keys() - matches.values():
        log.warning("%d videos have no caption and are left out, such as %s.", len(uncaptioned), min(uncaptioned))
    files = {name: videos[match] for name, match in matches.items()}
    return [
        Example(name, texts, files[name], file_digest(files[name])) if name in files else Example(name, texts)
        for name, texts in captions.items()
    ]


def with_features(examples: list[Example], options: FeatureOptions, device: torch.device) -> list[Example]:
    features = FeatureCache(options, device).load(
        {clip.video: clip.digest for clip in examples if clip.video and clip.digest}
    )
    return [replace(clip, features=features.get(clip.video)) if clip.video else clip for clip in examples]


def filmed(examples: list[Example]) -> list[Example]:
    return [example for example in examples if example.features]


def _held_out(clips: list[Example], options: TrainingOptions) -> tuple[list[Example], list[Example]]:
    """Drawn at random rather than by position, since files are often in order of their subject."""
    distinct = list({clip.digest: clip for clip in clips}.values())
    random.Random(options.seed).shuffle(distinct)
    validation, test = (
        max(MIN_VIDEOS, round(share * len(distinct))) if share else 0
        for share in (options.validation_share, options.test_share)
    )
    return distinct[:validation], distinct[validation : validation + test]


def _without(examples: list[Example], held_out: list[Example]) -> list[Example]:
    """Drops each held-out clip: the same file under any name, or its id listed with no footage."""
    digests = {clip.digest for clip in held_out}
    unfilmed = {example.name for example in examples if not example.features}
    names = set(match_ids((clip.name for clip in held_out), unfilmed).values())
    return [example for example in examples if example.digest not in digests and example.name not in names]
