"""Motion features, the self-attention embedding of each stream, and their fusion (Eq. 6-10)."""

from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.features.motion import FLOW_SIDE
from core.model.config import ModelConfig

TYPICAL_SPEED = 0.05  # picture sides a second


class MotionNetwork(nn.Module):
    """A small 3D network over optical flow, in I3D's place."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv3d(2, 16, 3, stride=(1, 2, 2), padding=1),
            nn.SiLU(),
            nn.Conv3d(16, 32, 3, stride=2, padding=1),
            nn.SiLU(),
        )
        self.output = nn.Linear(32 * (FLOW_SIDE // 4) ** 2, width)
        # Under torch's default, three layers leave the flow fainter than their biases, and it is hardly learned.
        for layer in (self.layers[0], self.layers[2], self.output):
            nn.init.kaiming_normal_(cast(Tensor, layer.weight))

    def forward(self, flow: Tensor) -> Tensor:
        volumes = self.layers(torch.asinh(flow.flatten(0, 1) / TYPICAL_SPEED))
        return self.output(volumes.mean(2).flatten(1)).unflatten(0, flow.shape[:2])  # (B, T, C)


class SelfAttentionEmbedding(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(config.width, config.heads, batch_first=True)
        nn.init.zeros_(self.attention.out_proj.weight)  # each keyframe starts out as itself
        self.dropout = nn.Dropout(config.dropout)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        context, _ = self.attention(x, x, x, key_padding_mask=~present, need_weights=False)
        return self.norm(x + self.dropout(context))


class Fusion(nn.Module):
    """Eq. 6-10, added to the appearance. Departure: M2 = F3D F2D^T, as the paper's shapes disagree."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.embed_appearance = SelfAttentionEmbedding(config)
        self.embed_motion = SelfAttentionEmbedding(config)
        self.output = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(2 * config.width, config.width))

    def forward(self, appearance: Tensor, motion: Tensor, present: Tensor) -> Tensor:
        f2d, f3d = self.embed_appearance(appearance, present), self.embed_motion(motion, present)  # (B, T, C)
        n1 = F.scaled_dot_product_attention(f2d, f3d, f2d, present[:, None])  # Eq. 6-8
        n2 = F.scaled_dot_product_attention(f3d, f2d, f3d, present[:, None])
        return f2d + self.output(torch.cat([n1 * f3d, n2 * f2d], -1))  # Eq. 9-10
