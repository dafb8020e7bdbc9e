"""Draws each step's videos and sentences, real and imagined, with augmentation."""

import random
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from core.features.extract import VideoFeatures
from core.model.batch import VideoBatch
from core.model.encoder import VideoEncoder
from core.model.vocabulary import Vocabulary
from core.training.corpus import Example
from core.training.imagination import Imagination
from core.training.options import TrainingOptions

HIDE_REGIONS = 0.25
HIDE_MOTION = 0.25
JOIN_STRANGER = 0.25  # another video's keyframe joins in, so attention learns to find the frames a sentence is about


@dataclass(frozen=True)
class TrainingBatch:
    videos: VideoBatch  # its embeddings are already standardised
    sentences: Tensor  # (B, S, L)
    lengths: Tensor  # (B, S)
    styles: Tensor  # (B,)
    clips: list[int]  # which example each video is


@dataclass(frozen=True)
class _Clip:
    index: int
    sentences: list[list[int]]
    style: int
    features: VideoFeatures | None


class BatchSource:
    def __init__(
        self,
        examples: list[Example],
        vocabulary: Vocabulary,
        encoder: VideoEncoder,
        directions: Tensor,
        options: TrainingOptions,
    ) -> None:
        self._options = options
        clips = [
            _Clip(
                index,
                [vocabulary.encode(text) for text in example.captions],
                example.style,
                _standard(example, encoder),
            )
            for index, example in enumerate(examples)
        ]
        self._filmed = [(clip, clip.features) for clip in clips if clip.features]
        # A stand-in is made from other captions than those it is to predict, so a clip needs at least two.
        self._unfilmed = [clip for clip in clips if not clip.features and len(clip.sentences) > 1]
        self._imagined_per_step = min(
            round(options.videos_per_step * options.imagined_share),
            round(options.videos_per_step * len(self._unfilmed) / (len(self._filmed) + len(self._unfilmed))),
        )
        self._imagination = Imagination(
            directions,
            [clip.sentences for clip in clips],
            [(clip.sentences, torch.from_numpy(video.embeddings[:, 0]).float()) for clip, video in self._filmed],
        )

    def draw(self, rng: random.Random, device: torch.device) -> TrainingBatch:
        real = rng.choices(self._filmed, k=self._options.videos_per_step - self._imagined_per_step)
        drawn = [self._augmented(clip, video, rng) for clip, video in real]
        drawn += [self._imagined(rng.choice(self._unfilmed), rng) for _ in range(self._imagined_per_step)]
        sentences = [torch.tensor(sentence) for clip, _ in drawn for sentence in clip.sentences]
        return TrainingBatch(
            VideoBatch.of([video for _, video in drawn], device),
            pad_sequence(sentences, batch_first=True).unflatten(0, (len(drawn), -1)).to(device),
            torch.tensor([len(sentence) for sentence in sentences], device=device).view(len(drawn), -1),
            torch.tensor([clip.style for clip, _ in drawn], device=device),
            [clip.index for clip, _ in drawn],
        )

    def _targets(self, sentences: list[list[int]], rng: random.Random) -> list[list[int]]:
        count = self._options.captions_per_video
        return rng.sample(sentences, count) if len(sentences) >= count else rng.choices(sentences, k=count)

    def _augmented(self, clip: _Clip, video: VideoFeatures, rng: random.Random) -> tuple[_Clip, VideoFeatures]:
        if rng.random() < JOIN_STRANGER:
            video = _joined(video, rng.choice(self._filmed)[1], self._options.features.keyframes.count, rng)
        if rng.random() < HIDE_REGIONS:
            video = replace(video, embeddings=video.embeddings[:, :1].repeat(video.embeddings.shape[1], 1))
        if rng.random() < HIDE_MOTION:
            video = replace(video, flow=np.zeros_like(video.flow))
        return replace(clip, sentences=self._targets(clip.sentences, rng)), video

    def _imagined(self, clip: _Clip, rng: random.Random) -> tuple[_Clip, VideoFeatures]:
        shuffled = rng.sample(clip.sentences, len(clip.sentences))
        split = min(self._options.captions_per_video, len(shuffled) // 2)
        count = self._options.features.keyframes.count
        frames = self._imagination.keyframes(shuffled[split:], count, rng).half().numpy()
        _, like = self._filmed[0]
        video = VideoFeatures(
            frames[:, None].repeat(like.embeddings.shape[1], 1),
            np.zeros((count, *like.flow.shape[1:]), np.float16),
            np.cumsum(rng.choices((0, 1), k=count), dtype=np.int64),
        )
        return replace(clip, sentences=self._targets(shuffled[:split], rng)), video


def _standard(example: Example, encoder: VideoEncoder) -> VideoFeatures | None:
    if example.features is None:
        return None
    embeddings = encoder.standardise(torch.from_numpy(example.features.embeddings).float())
    return replace(example.features, embeddings=embeddings.half().numpy())


def _joined(video: VideoFeatures, stranger: VideoFeatures, count: int, rng: random.Random) -> VideoFeatures:
    own = min(len(video.scenes), max(1, count - 1))
    parts = [(video, own), (replace(stranger, scenes=-1 - stranger.scenes), min(own, count - own))]
    rng.shuffle(parts)
    return VideoFeatures(*(np.concatenate([vars(part)[name][:kept] for part, kept in parts]) for name in vars(video)))
