"""Stand-in keyframes for captions that have no footage.

A stand-in is a real video with its subject exchanged: what its own captions predict of its keyframes is taken away,
and what the other captions predict is added. So it keeps the noise, regions and cuts of real footage.
"""

import random
from collections.abc import Mapping, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from core.training.regression import ridge

KEPT_OF_DONOR = 0.8


class Imagination:
    def __init__(self, passages: Sequence[Tensor], frames: Mapping[int, Tensor]) -> None:
        """Each video's embedded passages, and the mean standardised keyframe of those that have footage."""
        self._passages = passages
        rng = random.Random(0)
        gists = torch.stack([self.gist(video, self.choose(video, rng)) for video in frames])
        self._to_frame = ridge(gists, torch.stack(list(frames.values())))
        self._explained = dict(zip(frames, gists @ self._to_frame, strict=True))

    def choose(self, video: int, rng: random.Random) -> list[int]:
        """Which passages make the stand-in. The captions to predict must come from outside them."""
        count = len(self._passages[video])
        return rng.sample(range(count), max(1, count // 2))

    def gist(self, video: int, chosen: list[int]) -> Tensor:
        return F.normalize(self._passages[video][chosen].mean(0), dim=0)

    def exchange(self, views: Tensor, donors: list[int], gists: Tensor) -> Tensor:
        """The donors' standardised views (B, T, 1 + R, E), made to show the gists instead."""
        explained = torch.stack([self._explained[donor] for donor in donors])
        shift = gists @ self._to_frame - KEPT_OF_DONOR * explained
        return F.normalize(KEPT_OF_DONOR * views + shift[:, None, None].to(views), dim=-1)
