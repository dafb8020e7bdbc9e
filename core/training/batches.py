"""Draws each step's videos and sentences, real and imagined, with augmentation."""

import random
from dataclasses import dataclass, replace
from itertools import cycle, islice

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from core.features.extract import VideoFeatures
from core.model.batch import VideoBatch
from core.model.encoder import VideoEncoder
from core.training.corpus import Example
from core.training.imagination import Imagination
from core.training.options import TrainingOptions
from core.training.text_embeddings import passages
from core.training.texts import Captions, Meanings

HIDE_MOTION = HIDE_SOUND = 0.25
JOIN_STRANGER = 0.2  # another video's keyframes join in, so attention learns to find the frames a sentence is about
CAPTIONS_PER_BAG = 16


@dataclass(frozen=True)
class TrainingBatch:
    videos: VideoBatch  # its embeddings are already standardised
    own_topics: Tensor  # (B, T): the example that each keyframe shows
    sentences: Tensor  # (B, S, L)
    lengths: Tensor  # (B, S)
    styles: Tensor  # (B,)
    bags: Tensor  # (B, words): those of many of the video's captions, padded with END


class BatchSource:
    def __init__(
        self,
        examples: list[Example],
        captions: Captions,
        caption_weights: Tensor,
        meanings: Meanings,
        encoder: VideoEncoder,
        options: TrainingOptions,
    ) -> None:
        self._examples, self._captions, self._options = examples, captions, options
        self._weights = caption_weights.tolist()
        self._videos = {
            index: _standard(clip.features, encoder) for index, clip in enumerate(examples) if clip.features
        }
        self._filmed = list(self._videos)
        whole = options.features.keyframes.count
        self._donors = [index for index in self._filmed if len(self._videos[index].scenes) >= whole] or self._filmed
        # A stand-in is made from other captions than those it is to predict, so a clip needs at least two.
        self._unfilmed = [index for index, clip in enumerate(examples) if not clip.features and len(clip.captions) > 1]
        unfilmed = len(self._unfilmed)
        self._imagined_share = min(options.imagined_share, unfilmed / (len(self._filmed) + unfilmed))
        frames = {
            index: torch.from_numpy(video.embeddings[:, 0]).float().mean(0) for index, video in self._videos.items()
        }
        self._imagination = Imagination(meanings.passages, frames)

    def draw(self, rng: random.Random, device: torch.device) -> TrainingBatch:
        size = self._options.videos_per_step
        imagined = rng.choices(self._unfilmed, k=round(size * self._imagined_share))
        real, donors = rng.choices(self._filmed, k=size - len(imagined)), rng.choices(self._donors, k=len(imagined))
        shown = [self._footage(clip, rng, rng.random() < JOIN_STRANGER) for clip in real]
        shown += [
            (self._blank_streams(self._keyframes(donor, rng)), [clip])
            for clip, donor in zip(imagined, donors, strict=True)
        ]
        videos = VideoBatch.of([video for video, _ in shown], device)
        chosen = [self._imagination.choose(clip, rng) for clip in imagined]
        if imagined:
            gists = torch.stack(list(map(self._imagination.gist, imagined, chosen)))
            videos.embeddings[len(real) :] = self._imagination.exchange(videos.embeddings[len(real) :], donors, gists)
        clips = real + imagined
        used: list[list[int]] = [[]] * len(real) + chosen
        targets = [self._targets(clip, spent, rng) for clip, spent in zip(clips, used, strict=True)]
        rows, bags = (torch.tensor(part) for part in zip(*targets, strict=True))
        lengths = self._captions.lengths[rows]
        owners = [torch.tensor(owners).expand(len(video.scenes)) for video, owners in shown]
        return TrainingBatch(
            videos,
            pad_sequence(owners, batch_first=True).to(device),
            self._captions.ids[rows][..., : int(lengths.max())].to(device),
            lengths.to(device),
            torch.tensor([self._examples[clip].style for clip in clips], device=device),
            self._captions.ids[bags].flatten(1).to(device),
        )

    def _targets(self, clip: int, spent_passages: list[int], rng: random.Random) -> tuple[list[int], list[int]]:
        """The rows of the sentences to predict, and of those for the bag of words."""
        spans, first = passages(self._examples[clip].captions), int(self._captions.starts[clip])
        spent = {place for passage in spent_passages for place in spans[passage]}
        rows = [first + place for place in range(len(self._examples[clip].captions)) if place not in spent]
        sentences = rng.choices(rows, [self._weights[row] for row in rows], k=self._options.captions_per_video)
        return sentences, list(islice(cycle(rng.sample(rows, len(rows))), CAPTIONS_PER_BAG))

    def _footage(self, clip: int, rng: random.Random, with_stranger: bool) -> tuple[VideoFeatures, list[int]]:
        """Some of a video's keyframes, and the example that each shows."""
        count = self._options.features.keyframes.count
        parts = [(clip, self._keyframes(clip, rng, (count + 1) // 2 if with_stranger else count))]
        if with_stranger and count > 1:
            stranger = rng.choice(self._filmed)
            frames = self._keyframes(stranger, rng, count // 2)
            parts.insert(rng.randrange(2), (stranger, replace(frames, scenes=-1 - frames.scenes)))
        video = VideoFeatures.joined([part for _, part in parts])
        video = self._blank_streams(video, rng.random() < HIDE_MOTION, rng.random() < HIDE_SOUND)
        return video, [owner for owner, part in parts for _ in part.scenes]

    def _keyframes(self, clip: int, rng: random.Random, count: int | None = None) -> VideoFeatures:
        """One from each stretch of the video's pool."""
        video = self._videos[clip]
        pool, count = len(video.scenes), min(len(video.scenes), count or self._options.features.keyframes.count)
        return video.only([rng.randrange(part * pool // count, (part + 1) * pool // count) for part in range(count)])

    @staticmethod
    def _blank_streams(video: VideoFeatures, motion: bool = True, sound: bool = True) -> VideoFeatures:
        return replace(video, flow=video.flow * (not motion), sound=video.sound * (not sound))


def _standard(video: VideoFeatures, encoder: VideoEncoder) -> VideoFeatures:
    return replace(video, embeddings=encoder.standardise(torch.from_numpy(video.embeddings).float()).half().numpy())
