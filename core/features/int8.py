"""A SigLIP tower's encoder layers in int8, converted for OpenVINO with the activation ranges that we ship."""

import warnings
from collections.abc import Iterator
from functools import partial

import openvino as ov
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.features.siglip import Tower

HEADROOM = 1.1


class Int8Linear(nn.Module):
    """A linear layer with the rounding that OpenVINO recognises and replaces by int8 kernels."""

    def __init__(self, linear: nn.Linear, bounds: Tensor, as_convolution: bool) -> None:
        super().__init__()
        low, high = bounds.float()
        # A few channels are huge; moving half of that into the weights leaves both sides easy to round (SmoothQuant).
        spread = torch.maximum(-low, high).clamp(min=0.05).sqrt()
        floor, ceiling = HEADROOM * float((low / spread).min()), HEADROOM * float((high / spread).max())
        self.step = (ceiling - floor) / 255
        self.zero = round(-floor / self.step)
        self.as_convolution = as_convolution
        weight = linear.weight * spread
        self.smoothing = nn.Buffer(1 / spread)
        self.weight = nn.Buffer(weight[..., None, None] if as_convolution else weight)
        self.weight_step = nn.Buffer(weight.abs().amax(1) / 127)
        self.weight_zero = nn.Buffer(torch.zeros(len(weight), dtype=torch.int32))
        self.bias = linear.bias

    def forward(self, x: Tensor) -> Tensor:
        x = torch.fake_quantize_per_tensor_affine(x * self.smoothing, self.step, self.zero, 0, 255)
        weight = torch.fake_quantize_per_channel_affine(self.weight, self.weight_step, self.weight_zero, 0, -127, 127)
        if self.as_convolution:
            return F.conv2d(x[:, None].permute(0, 3, 1, 2), weight, self.bias).permute(0, 2, 3, 1).flatten(1, 2)
        return F.linear(x, weight, self.bias)


def measure_ranges(encoder: Tower, examples: Tensor) -> dict[str, Tensor]:
    """The lowest and highest input of each channel of each linear layer, as (2, channels)."""
    ranges: dict[str, Tensor] = {}

    def record(name: str, _layer: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, 1)
        ranges[name] = torch.stack(torch.cat([rows, ranges.get(name, rows[:0])]).aminmax(dim=0))

    hooks = [layer.register_forward_pre_hook(partial(record, name)) for name, layer in _linear_layers(encoder)]
    for batch in examples.split(8):
        encoder(batch)
    for hook in hooks:
        hook.remove()
    return ranges


def convert(encoder: Tower, ranges: dict[str, Tensor], as_convolution: bool) -> ov.Model:
    """The int8 graph for one input at a time. This uses up `encoder`."""
    for name, layer in list(_linear_layers(encoder)):
        encoder.tower.encoder.set_submodule(name, Int8Linear(layer, ranges[name], as_convolution))
    example = encoder.example()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        traced = torch.jit.trace(encoder.eval(), example, check_trace=False)
        model = ov.convert_model(traced, example_input=example, input=list(example.shape))
    _store_weights_as_int8(model)
    return model


def _store_weights_as_int8(model: ov.Model) -> None:
    from openvino._offline_transformations import compress_quantize_weights_transformation

    compress_quantize_weights_transformation(model)


def _linear_layers(encoder: Tower) -> Iterator[tuple[str, nn.Linear]]:
    return ((name, layer) for name, layer in encoder.tower.encoder.named_modules() if isinstance(layer, nn.Linear))
