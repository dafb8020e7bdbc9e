"""Runs SigLIP on the fastest runtime at hand: OpenVINO int8 on a CPU, else plain torch."""

import hashlib
import importlib.util
import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file

from core.features.hub import BACKBONE
from core.features.siglip import FrameEncoder
from core.paths import ASSETS, cache_dir
from core.video.decode import Image

RANGES = ASSETS / "siglip-int8-ranges.safetensors"
PICTURES_AT_ONCE = 4  # side by side on a share of the cores is faster than in turn on all of them

Backbone = Callable[[Image], NDArray[np.float32]]  # (B, 224, 224, 3) to (B, views, width)

log = logging.getLogger(__name__)


def load_backbone(merged_per_layer: int, device: torch.device) -> Backbone:
    if device.type == "cpu" and importlib.util.find_spec("openvino"):
        return OpenVinoBackbone(merged_per_layer)
    return TorchBackbone(merged_per_layer, device)


class TorchBackbone:
    def __init__(self, merged_per_layer: int, device: torch.device) -> None:
        self._encoder = FrameEncoder(merged_per_layer).to(device)
        self._device = device

    @torch.inference_mode()
    def __call__(self, pictures: Image) -> NDArray[np.float32]:
        return self._encoder(torch.from_numpy(pictures).to(self._device)).cpu().numpy()


class OpenVinoBackbone:
    def __init__(self, merged_per_layer: int, as_convolution: bool | None = None) -> None:
        import openvino as ov

        if as_convolution is None:
            as_convolution = _lacks_vnni()
        recipe = f"{BACKBONE} {merged_per_layer} {as_convolution} {ov.__version__}".encode() + RANGES.read_bytes()
        graph = cache_dir() / "backbone" / f"{hashlib.sha256(recipe).hexdigest()[:16]}.xml"
        if not graph.exists():
            log.info("Preparing the backbone for this CPU. This happens once.")
            _convert(merged_per_layer, as_convolution, graph)
        # f32 around the int8 kernels: the default, bf16 where the CPU has it, would vary the features by machine.
        settings = {
            "NUM_STREAMS": min(PICTURES_AT_ONCE, torch.get_num_threads()),
            "INFERENCE_PRECISION_HINT": "f32",
            "ENABLE_CPU_PINNING": False,
        }
        self._model = ov.Core().compile_model(graph, "CPU", settings)
        # OpenVINO sets up its NumPy bridge on first use, and deadlocks if two threads get there together.
        self._model.create_infer_request().get_input_tensor().data.fill(0)

    def __call__(self, pictures: Image) -> NDArray[np.float32]:
        requests = [self._model.create_infer_request() for _ in pictures]
        for request, picture in zip(requests, pictures, strict=True):
            request.start_async(picture[None])
        for request in requests:
            request.wait()
        return np.concatenate([request.get_output_tensor().data for request in requests])


def _convert(merged_per_layer: int, as_convolution: bool, graph: Path) -> None:
    from core.features import int8

    int8.convert(FrameEncoder(merged_per_layer), load_file(RANGES), as_convolution, graph)


def _lacks_vnni() -> bool:
    """On such x86 CPUs OpenVINO's int8 matrix product is half as fast as the same sum written as a 1x1 convolution."""
    cpu = torch.cpu.get_capabilities()
    return bool(cpu.get("avx2")) and not (cpu.get("avx_vnni") or cpu.get("avx512_vnni"))
