"""From keyframe features to the memory that the decoder attends to."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.features.layout import EMBEDDING_WIDTH, REGIONS
from core.model.batch import VideoBatch
from core.model.config import ModelConfig
from core.model.fusion import Fusion, MotionNetwork
from core.model.sasm import SASM

UNREMARKABLE_MATCH = 1.0  # standard deviations of a word's similarity to the training frames


@dataclass(frozen=True)
class Memory:
    tokens: Tensor  # (B, T, 1 + R, C): each keyframe whole, then with each region in front
    keys: Tensor  # (B, T, 1 + R, attention width): W_v F of Eq. 23
    matches: Tensor  # (B, T, V): how unusually near each word's SigLIP embedding is to each keyframe
    present: Tensor  # (B, T)
    channel_weights: Tensor  # (B, C)


class VideoEncoder(nn.Module):
    def __init__(self, config: ModelConfig, vocabulary_size: int) -> None:
        super().__init__()
        # Measured on the training set before training starts.
        self.centres = nn.Buffer(torch.zeros(1 + REGIONS, EMBEDDING_WIDTH))
        self.word_probes = nn.Buffer(torch.zeros(vocabulary_size, EMBEDDING_WIDTH))
        # Measured on it afterwards, so that one video's channel weights can be read against the usual ones.
        self.channel_means = nn.Buffer(torch.zeros(config.width))
        self.channel_spreads = nn.Buffer(torch.zeros(config.width))

        self.dropout = nn.Dropout(config.dropout)
        self.appearance = nn.Linear(EMBEDDING_WIDTH, config.width)
        self.motion = MotionNetwork(config.width)
        self.fusion = Fusion(config)
        self.sasm = SASM(config)
        self.norm = nn.LayerNorm(config.width)
        self.objects = nn.Sequential(
            nn.Linear(EMBEDDING_WIDTH, config.region_rank, bias=False),
            nn.Dropout(config.dropout),
            nn.Linear(config.region_rank, config.width, bias=False),
        )
        self.keys = nn.Linear(config.width, config.attention_width)

    def standardise(self, embeddings: Tensor) -> Tensor:
        """Unit vectors around the training mean, which is most of a raw SigLIP embedding."""
        return F.normalize(F.normalize(embeddings, dim=-1) - self.centres, dim=-1)

    def forward(self, videos: VideoBatch) -> Memory:
        return self.encode(self.standardise(videos.embeddings), videos)

    def encode(self, views: Tensor, videos: VideoBatch) -> Memory:
        """`views` (B, T, 1 + R, E) are standardised embeddings, which training may have altered."""
        frames, regions = views[:, :, 0], views[:, :, 1:]
        scale = EMBEDDING_WIDTH**0.5
        fused = self.fusion(self.appearance(self.dropout(frames * scale)), self.motion(videos.flow), videos.present)
        keyframes, channel_weights = self.sasm(fused, videos.scenes, videos.present)
        # A region is its keyframe plus what sets it apart, so looking at a detail never loses the scene.
        details = F.pad(self.objects((regions - frames[:, :, None]) * scale), (0, 0, 1, 0))
        tokens = self.norm(keyframes)[:, :, None] + details
        matches = F.softplus(frames @ self.word_probes.T - UNREMARKABLE_MATCH, beta=2)
        return Memory(tokens, self.keys(tokens), matches, videos.present, channel_weights)
