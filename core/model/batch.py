"""Videos with different numbers of keyframes, padded to one shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from core.features.extract import VideoFeatures


@dataclass(frozen=True)
class VideoBatch:
    embeddings: Tensor  # (B, T, 1 + R, E)
    flow: Tensor  # (B, T, 2, steps, side, side)
    sound: Tensor  # (B, T, width)
    scenes: Tensor  # (B, T)
    present: Tensor  # (B, T), false for padding

    @classmethod
    def of(cls, videos: Sequence[VideoFeatures], device: torch.device) -> Self:
        def padded(rows: list[Tensor]) -> Tensor:
            return pad_sequence(rows, batch_first=True).to(device)

        return cls(
            padded([torch.from_numpy(video.embeddings) for video in videos]).float(),
            padded([torch.from_numpy(video.flow) for video in videos]).float(),
            padded([torch.from_numpy(video.sound) for video in videos]).float(),
            padded([torch.from_numpy(video.scenes) for video in videos]),
            padded([torch.ones(len(video.scenes), dtype=torch.bool) for video in videos]),
        )
