import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from mambapy.mamba import MambaBlock

from core.model.sasm import S6, SS2D
from core.model.scan import plain_scan, selective_scan


def scan_inputs(batch, channels, steps, states, device="cpu", dtype=torch.float64):
    torch.manual_seed(steps)
    inputs = (
        torch.randn(batch, channels, steps),
        torch.rand(batch, channels, steps),
        -torch.rand(channels, states) * 4,
        torch.randn(batch, states, steps),
        torch.randn(batch, states, steps),
        torch.randn(channels),
    )
    return [x.to(device, dtype).requires_grad_() for x in inputs]


def assert_same_with_gradients(ours, theirs, inputs, **tolerance):
    torch.testing.assert_close(ours, theirs, **tolerance)
    weights = torch.randn_like(ours)
    gradients = [torch.autograd.grad(y, inputs, weights, materialize_grads=True) for y in (ours, theirs)]
    torch.testing.assert_close(*gradients, **tolerance)


@given(st.integers(1, 3), st.integers(1, 6), st.integers(1, 12), st.integers(1, 4))
def test_the_scan_equals_mambapys(batch, channels, steps, states):
    u, delta, a, b, c, d = inputs = scan_inputs(batch, channels, steps, states)
    theirs = MambaBlock.selective_scan(None, u.mT, delta.mT, a, b.mT, c.mT, d).mT
    assert_same_with_gradients(selective_scan(*inputs), theirs, inputs)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_mamba_ssm_equals_the_plain_scan():
    pytest.importorskip("mamba_ssm")
    inputs = scan_inputs(2, 32, 8, 8, "cuda", torch.float32)
    assert_same_with_gradients(selective_scan(*inputs), plain_scan(*inputs), inputs, atol=1e-3, rtol=1e-3)


def test_a_reset_starts_the_scan_afresh():
    torch.manual_seed(0)
    scan, x, everywhere = S6(16, 4), torch.randn(1, 5, 16), torch.ones(1, 5, dtype=torch.bool)
    together = scan(x, everywhere, resets=torch.tensor([[True, False, True, False, False]]))
    apart = torch.cat([scan(x[:, :2], everywhere[:, :2]), scan(x[:, 2:], everywhere[:, 2:])], 1)
    torch.testing.assert_close(together, apart)


@pytest.mark.parametrize(
    ("direction", "reached"),
    [("onward", [1, 2, 3, 4]), ("backward", [0, 1]), ("within_scenes", [1, 2]), ("across_scenes", [1])],
)
def test_each_direction_carries_a_keyframe_where_it_should(direction, reached):
    torch.manual_seed(0)
    scans, x = SS2D(16, 4), torch.randn(1, 5, 16)
    for name, scan in scans.named_children():
        if name != direction:
            torch.nn.init.zeros_(scan.selection.weight)
    changed = x.clone()
    changed[0, 1] += 1
    layout = torch.tensor([[0, 0, 0, 1, 1]]), torch.ones(1, 5, dtype=torch.bool)
    effect = (scans(changed, *layout) - scans(x, *layout)).abs().sum(-1)[0]
    assert effect.nonzero()[:, 0].tolist() == reached
