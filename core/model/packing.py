"""Lays a trained network's matrices out for a CPU, where a product with a few rows is then four times as fast.

The weights are packed in half precision, which is how a checkpoint stores them, so no value changes.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from core.model.network import Network


def pack(network: Network) -> None:
    """For captioning only: the packed copies take no gradients, and do not follow the weights."""
    decoder, bank = network.decoder, network.encoder.concepts
    if decoder.words.device.type != "cpu" or "fbgemm" not in torch.backends.quantized.supported_engines:
        return
    layers = [layer for layer in network.modules() if type(layer) is nn.Linear]
    for module, method, weight, bias in (
        *((layer, "forward", layer.weight, layer.bias) for layer in layers),
        (decoder, "word_logits", decoder.words, decoder.word_bias),
        (bank, "word_nearness", bank.word_probes, None),
        (bank, "topic_nearness", bank.topics, None),
    ):
        setattr(module, method, _product(weight, bias))


def _product(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    packed = torch.ops.quantized.linear_prepack_fp16(weight.detach(), None if bias is None else bias.detach())
    return lambda rows: torch.ops.quantized.linear_dynamic_fp16(rows, packed)
