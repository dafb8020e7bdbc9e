"""Synergetic Attention State Mamba (Eq. 17-22): a scan over the keyframes, gated channel by channel."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.model.config import ModelConfig
from core.model.scan import selective_scan

FORGETTING_DELTA = 1e4  # exp(delta * A) underflows to 0


class S6(nn.Module):
    """One direction's selective state space."""

    def __init__(self, width: int, state: int) -> None:
        super().__init__()
        self.sizes = [width // 16, state, state]
        self.selection = nn.Linear(width, sum(self.sizes), bias=False)
        self.delta = nn.Linear(self.sizes[0], width)
        nn.init.uniform_(self.delta.bias, -3, 0)  # long steps: there are only a few keyframes to remember
        self.log_rates = nn.Parameter(torch.arange(1.0, state + 1).log().repeat(width, 1))
        self.skip = nn.Parameter(torch.ones(width))

    def forward(self, x: Tensor, writes: Tensor, resets: Tensor | None = None) -> Tensor:
        """Every step of x (B, T, D) reads the state; only `writes` (B, T) change it; `resets` clear it beforehand."""
        low_rank, b, c = self.selection(x).split(self.sizes, -1)
        delta = F.softplus(self.delta(low_rank)) * writes[..., None]
        if resets is not None:
            # mamba-ssm cannot reset, so an empty step goes before each real one, and is endless where a scene starts.
            x, b, c = (_interleave(torch.zeros_like(part), part) for part in (x, b, c))
            delta = _interleave((FORGETTING_DELTA * resets[..., None]).expand_as(delta), delta)
        y = selective_scan(x.mT, delta.mT, -self.log_rates.exp(), b.mT, c.mT, self.skip).mT
        return y if resets is None else y[:, 1::2]


class SS2D(nn.Module):
    """Eq. 21. The paper names its four scans without defining them; these are our readings."""

    def __init__(self, width: int, state: int) -> None:
        super().__init__()
        self.onward, self.backward, self.within_scenes, self.across_scenes = (S6(width, state) for _ in range(4))

    def forward(self, x: Tensor, scenes: Tensor, present: Tensor) -> Tensor:
        opens_scene = F.pad(scenes.diff() != 0, (1, 0), value=True) & present
        return (
            self.onward(x, present)
            + self.backward(x.flip(1), present.flip(1)).flip(1)
            + self.within_scenes(x, present, resets=opens_scene)
            + self.across_scenes(x, opens_scene)
        )


class SASM(nn.Module):
    """Departures: the attention branch is Eq. 17-18 rather than Alg. 2's, and Eq. 22 is Y = X + A * SS2D(...)."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, inner, squeezed = config.width, config.scan_width, config.width // config.squeeze_ratio
        self.norm = nn.LayerNorm(width)
        self.excite = nn.Sequential(nn.Linear(width, squeezed), nn.SiLU(), nn.Linear(squeezed, width), nn.Sigmoid())
        self.project = nn.Linear(width, inner)
        self.depthwise = nn.Conv1d(inner, inner, 3, padding=1, groups=inner)
        self.scan = SS2D(inner, config.scan_state)
        self.output = nn.Sequential(nn.LayerNorm(inner), nn.Linear(inner, width), nn.Dropout(config.dropout))

    def forward(self, x: Tensor, scenes: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """The keyframes (B, T, C) in context, and the channel weights A (B, C)."""
        normed, real = self.norm(x), present[..., None]
        channel_weights = self.excite((normed * real).sum(1) / real.sum(1))  # Eq. 17-18
        local = F.silu(self.depthwise((self.project(normed) * real).mT).mT)  # Eq. 19-20
        return x + channel_weights[:, None] * self.output(self.scan(local, scenes, present)), channel_weights


def _interleave(first: Tensor, second: Tensor) -> Tensor:
    return torch.stack([first, second], 2).flatten(1, 2)
