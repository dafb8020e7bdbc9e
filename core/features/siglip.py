"""Frozen SigLIP in plain torch: one pass gives a keyframe's appearance and its regions.

Departure: it stands in for both ResNet-152 and miniGPT. The regions are SigLIP's own pooling head, confined to each
cell of a grid. Similar patches are merged on the way up (token merging, Bolya et al., 2023) to save time.

Shapes: B frames, N patch tokens, D width, V views (the whole frame, then each region).
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.features.hub import load_siglip
from core.features.layout import REGION_GRID
from core.video.survey import PICTURE_SIDE

PATCH_GRID = 14
TEXT_LENGTH = 64  # the text tower was trained at this length and fails at any other
REGISTER_NORM = 10  # a few position embeddings are this long; their tokens hold global state and must not merge


class TextEncoder(nn.Module):
    """(B, 64) token ids to (B, D) embeddings. Only training loads it."""

    def __init__(self) -> None:
        super().__init__()
        self.tower: Any = load_siglip("SiglipTextModel")
        self.eval().requires_grad_(False)

    def example(self) -> Tensor:
        return torch.ones(1, TEXT_LENGTH, dtype=torch.long)

    def forward(self, ids: Tensor) -> Tensor:
        tokens = self.tower.embeddings(ids)
        for layer in self.tower.encoder.layers:
            tokens = tokens + _self_attention(layer.self_attn, layer.layer_norm1(tokens))[0]
            tokens = tokens + layer.mlp(layer.layer_norm2(tokens))
        return self.tower.head(self.tower.final_layer_norm(tokens[:, -1]))


class FrameEncoder(nn.Module):
    """(B, 224, 224, 3) bytes to (B, V, D) embeddings."""

    views: Tensor
    order: Tensor

    def __init__(self, merged_per_layer: int) -> None:
        super().__init__()
        self.tower: Any = load_siglip("SiglipVisionModel")
        self.merged_per_layer = merged_per_layer
        is_register = self.tower.embeddings.position_embedding.weight.norm(dim=-1) > REGISTER_NORM
        self.registers = int(is_register.sum())
        self.register_buffer("order", (~is_register).int().argsort(stable=True))
        band = ((torch.arange(PATCH_GRID) + 0.5) * REGION_GRID / PATCH_GRID).long()
        regions = F.one_hot((band[:, None] * REGION_GRID + band).flatten()) * ~is_register[:, None]
        self.register_buffer("views", F.pad(regions, (1, 0), value=1).float()[self.order])  # (N, V)
        self.eval().requires_grad_(False)

    def example(self) -> Tensor:
        return torch.zeros(1, PICTURE_SIDE, PICTURE_SIDE, 3, dtype=torch.uint8)

    def forward(self, pictures: Tensor) -> Tensor:
        tokens = self.tower.embeddings(pictures.permute(0, 3, 1, 2).float() / 127.5 - 1)[:, self.order]
        patches = self.views.expand(tokens.shape[0], -1, -1)  # how many patches of each view a token holds
        for layer in self.tower.encoder.layers:
            update, keys = _self_attention(layer.self_attn, layer.layer_norm1(tokens), patches[..., 0])
            tokens = tokens + update
            if self.merged_per_layer:
                tokens, patches = self._merge(tokens, patches, keys)
            tokens = tokens + layer.mlp(layer.layer_norm2(tokens))
        return self._pool(self.tower.post_layernorm(tokens), patches)

    def _merge(self, tokens: Tensor, patches: Tensor, keys: Tensor) -> tuple[Tensor, Tensor]:
        """Fold the even tokens that have the closest odd partner into that partner."""
        first, width = self.registers, tokens.shape[-1]
        keys = F.normalize(keys, dim=-1)
        similarity, partner = (keys[:, first::2] @ keys[:, first + 1 :: 2].transpose(1, 2)).max(-1)
        ranked = similarity.argsort(dim=-1, descending=True)
        folded, kept = ranked[:, : self.merged_per_layer], ranked[:, self.merged_per_layer :]
        sums = torch.cat([tokens * patches[..., :1], patches], -1)
        even, odd = sums[:, first::2], sums[:, first + 1 :: 2]
        destination = F.one_hot(partner.gather(1, folded), odd.shape[1]).to(sums.dtype).transpose(1, 2)
        odd = odd + destination @ _rows(even, folded)
        sums = torch.cat([sums[:, :first], _rows(even, kept), odd], 1)
        return sums[..., :width] / sums[..., width : width + 1], sums[..., width:]

    def _pool(self, tokens: Tensor, patches: Tensor) -> Tensor:
        head, attention = self.tower.head, self.tower.head.attention
        projections = zip(attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3), strict=True)
        probes = head.probe.expand(tokens.shape[0], patches.shape[-1], -1)
        query, key, value = (
            _split_heads(F.linear(x, weight, bias), attention.num_heads)
            for x, (weight, bias) in zip((probes, tokens, tokens), projections, strict=True)
        )
        inside_view = (patches + 1e-20).log().transpose(1, 2)[:, None]
        pooled = attention.out_proj(_join_heads(F.scaled_dot_product_attention(query, key, value, inside_view)))
        return pooled + head.mlp(head.layernorm(pooled))


Tower = FrameEncoder | TextEncoder


def _self_attention(attention: Any, tokens: Tensor, sizes: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """A merged token draws the attention of all the patches in it. Also returns the keys, which measure similarity."""
    query, key, value = (
        _split_heads(project(tokens), attention.num_heads)
        for project in (attention.q_proj, attention.k_proj, attention.v_proj)
    )
    mixed = F.scaled_dot_product_attention(query, key, value, None if sizes is None else sizes.log()[:, None, None])
    return attention.out_proj(_join_heads(mixed)), key.mean(1)


def _rows(x: Tensor, indices: Tensor) -> Tensor:
    """Whole rows are copied, which OpenVINO does several times faster than `gather`'s single values."""
    firsts = x.shape[1] * torch.arange(x.shape[0], device=x.device)[:, None]
    return F.embedding(firsts + indices, x.flatten(0, 1))


def _split_heads(x: Tensor, heads: int) -> Tensor:
    return x.reshape(x.shape[0], x.shape[1], heads, -1).transpose(1, 2)


def _join_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)
