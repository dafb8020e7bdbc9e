"""The selective scan (Eq. 13-15), in mamba-ssm's layout: D channels, T steps, N states.

Departure from Eq. 14: B is discretised by an Euler step, as in mamba-ssm, so that one checkpoint runs on both paths.
"""

import importlib.util

import torch
from torch import Tensor


def selective_scan(u: Tensor, delta: Tensor, a: Tensor, b: Tensor, c: Tensor, d: Tensor) -> Tensor:
    """u and delta (B, D, T), a (D, N), b and c (B, N, T), d (D,). A step whose delta is 0 leaves the state alone."""
    if u.is_cuda and importlib.util.find_spec("mamba_ssm"):
        from mamba_ssm.ops.selective_scan_interface import selective_scan_fn

        return selective_scan_fn(u, delta, a, b, c, d)
    return plain_scan(u, delta, a, b, c, d)


def plain_scan(u: Tensor, delta: Tensor, a: Tensor, b: Tensor, c: Tensor, d: Tensor) -> Tensor:
    state = u.new_zeros(len(u), *a.T.shape)  # (B, N, D): channels innermost, where the CPU vectorises
    rates = a.T.contiguous()
    outputs = []
    steps = (x.permute(2, 0, 1).contiguous() for x in (u, delta, b, c))
    for u_t, delta_t, b_t, c_t in zip(*steps, strict=True):
        state = torch.exp(delta_t[:, None] * rates) * state + b_t[..., None] * (delta_t * u_t)[:, None]
        outputs.append((state * c_t[..., None]).sum(1))
    return torch.stack(outputs, -1) + u * d[:, None]
