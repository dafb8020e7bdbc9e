"""From keyframe features to the memory that the decoder attends to."""

from dataclasses import dataclass
from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.features.layout import REGIONS
from core.model.batch import VideoBatch
from core.model.concepts import ConceptBank, Concepts
from core.model.config import DataSizes, ModelConfig
from core.model.fusion import Fusion, MotionNetwork
from core.model.sasm import SASM

# A few thousand videos are soon learned by heart from their raw embeddings, so those enter faint and noised.
APPEARANCE_SCALE = 0.4
APPEARANCE_NOISE = 1.0


@dataclass(frozen=True)
class Memory:
    keyframes: Tensor  # (B, T, C)
    keys: Tensor  # (B, T, attention width): W_v F of Eq. 23
    concepts: Concepts
    present: Tensor  # (B, T)
    channel_weights: Tensor  # (B, C)

    @cached_property
    def evenly(self) -> Tensor:
        """(B, T): equal weights on the keyframes."""
        return self.present / self.present.sum(1, keepdim=True)

    def mean(self, by_keyframe: Tensor) -> Tensor:
        return (by_keyframe * self.evenly[..., None]).sum(1)

    @cached_property
    def odds(self) -> Tensor:
        """(B, T + 1, V): the factor on each word from each keyframe, then from the sentinel, which favours none."""
        return F.pad(self.concepts.matches, (0, 0, 0, 1)).exp()


class VideoEncoder(nn.Module):
    def __init__(self, config: ModelConfig, sizes: DataSizes) -> None:
        super().__init__()
        self.without = config.without
        # Measured on the training set before training starts.
        self.centres = nn.Buffer(torch.zeros(1 + REGIONS, sizes.embedding_width))
        self.sound_centre = nn.Buffer(torch.zeros(sizes.sound_width))
        # Measured on it afterwards, so that one video's channel weights can be read against the usual ones.
        self.channel_means = nn.Buffer(torch.zeros(config.width))
        self.channel_spreads = nn.Buffer(torch.zeros(config.width))

        self.dropout = nn.Dropout(config.dropout)
        self.concepts = ConceptBank(config, sizes)
        self.appearance = nn.Linear(sizes.embedding_width, config.width)
        self.gist = nn.Linear(config.concept_width, config.width, bias=False)
        self.motion = MotionNetwork(config.width)
        self.fusion = Fusion(config)
        self.sound = nn.Linear(sizes.sound_width, config.width) if sizes.sound_width else None
        self.sasm = SASM(config)
        self.norm = nn.LayerNorm(config.width)
        self.keys = nn.Linear(config.width, config.attention_width)

    def standardise(self, embeddings: Tensor) -> Tensor:
        """Unit vectors around the training mean, which is most of a raw embedding."""
        return F.normalize(F.normalize(embeddings, dim=-1) - self.centres, dim=-1)

    def forward(self, videos: VideoBatch) -> Memory:
        return self.encode(self.standardise(videos.embeddings), videos)

    def encode(self, views: Tensor, videos: VideoBatch, own_topics: Tensor | None = None) -> Memory:
        """`views` (B, T, 1 + R, E) are standardised embeddings, which training may have altered."""
        concepts = self.concepts(views, own_topics)
        if "objects" in self.without:
            concepts = Concepts(*(torch.zeros_like(part) for part in vars(concepts).values()))
        frames = _unit_variance(views[:, :, 0])
        if self.training:
            frames = frames + APPEARANCE_NOISE * torch.randn_like(frames[:, :1])
        appearance = APPEARANCE_SCALE * self.appearance(self.dropout(frames))
        appearance = appearance + self.gist(self.dropout(_unit_variance(concepts.gists)))
        motion = self.motion(videos.flow * ("motion" not in self.without))
        fused = self.fusion(appearance, motion, videos.present)
        if self.sound:  # adding a projection is the paper's concatenation, with the next layer's weights split
            heard = self.sound(_unit_variance(F.normalize(videos.sound - self.sound_centre, dim=-1)))
            fused = fused + heard * videos.sound.any(-1, keepdim=True)
        in_context, channel_weights = self.sasm(fused, videos.scenes, videos.present)
        keyframes = self.norm(fused if "sasm" in self.without else in_context)
        return Memory(keyframes, self.keys(keyframes), concepts, videos.present, channel_weights)


def _unit_variance(unit_vectors: Tensor) -> Tensor:
    return unit_vectors * unit_vectors.shape[-1] ** 0.5
