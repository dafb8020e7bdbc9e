"""The frozen network that embeds keyframes: (B, 224, 224, 3) bytes to (B, 1 + regions, width)."""

from functools import partial

import torch

from core.features.hub import SIGLIP
from core.features.resnet import ResNetEncoder
from core.features.runtime import FRAME_RANGES, Embedder, TorchEmbedder, fastest
from core.features.siglip import FrameEncoder


def load_backbone(name: str, merged_per_layer: int, device: torch.device) -> Embedder:
    if name == SIGLIP:
        return fastest(partial(FrameEncoder, merged_per_layer), FRAME_RANGES, device)
    return TorchEmbedder(ResNetEncoder(name), device)
