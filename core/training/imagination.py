"""Stand-in keyframes for captions that have no footage, made from the same video's other captions."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import torch
import torch.nn.functional as F
from torch import Tensor

CAPTIONS_PER_FRAME = 4
RIDGE = 6.0
NOISE = 0.8  # of what words leave unexplained in real keyframes

Sentences = Sequence[Sequence[int]]


class Imagination:
    """Learns on the real videos how captions map to keyframes, and how widely real keyframes scatter around that."""

    def __init__(
        self, directions: Tensor, videos: Sequence[Sentences], filmed: Sequence[tuple[Sentences, Tensor]]
    ) -> None:
        """`videos` are all videos' captions; `filmed` pairs captions with standardised keyframes (T, E)."""
        uses = Counter(word for sentences in videos for word in set(chain(*sentences)))
        rarity = torch.tensor([(1 + len(videos)) / (1 + uses[word]) for word in range(len(directions))]).log()
        self._words = directions * rarity.clamp(max=4)[:, None]
        rng = random.Random(0)
        gists = self._gists([sentences for sentences, frames in filmed for _ in frames], rng)
        frames = torch.cat([frames for _, frames in filmed])
        self._mean = gists.mean(0)
        gists = gists - self._mean
        # Shrunk toward SigLIP's own alignment of text and pictures, which holds for words that no footage shows.
        identity = torch.eye(frames.shape[1])
        aligned = (gists * frames).sum() / gists.square().sum().clamp(min=1e-6) * identity
        correction = torch.linalg.solve(gists.T @ gists + RIDGE * identity, gists.T @ (frames - gists @ aligned))
        self._to_frame = aligned + correction
        residuals = frames - gists @ self._to_frame
        self._scatter = torch.linalg.cholesky(residuals.T @ residuals / len(frames) + 1e-6 * identity).T

    def keyframes(self, sentences: Sentences, count: int, rng: random.Random) -> Tensor:
        expected = (self._gists([sentences] * count, rng) - self._mean) @ self._to_frame
        noise = (
            (torch.randn_like(expected) + torch.randn_like(expected[0])) * NOISE / 2**0.5
        )  # its own, and the video's
        return F.normalize(expected + noise @ self._scatter, dim=-1)

    def _gists(self, videos: Sequence[Sentences], rng: random.Random) -> Tensor:
        bags = [list(chain(*rng.sample(video, min(CAPTIONS_PER_FRAME, len(video))))) for video in videos]
        return F.normalize(torch.stack([self._words[bag].sum(0) for bag in bags]), dim=-1)
