"""Runs a frozen network on the fastest runtime at hand: OpenVINO int8 on a CPU, else plain torch."""

import hashlib
import importlib.util
import logging
import mmap
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import nn

from core.features.hub import SIGLIP
from core.paths import ASSETS, cache_dir, written_atomically

FRAME_RANGES = ASSETS / "siglip-int8-ranges.safetensors"
TEXT_RANGES = ASSETS / "siglip-text-int8-ranges.safetensors"
RECIPE = 3  # raise whenever the towers would be converted to another graph
INPUTS_AT_ONCE = 4  # side by side on a share of the cores is faster than in turn on all of them

Embedder = Callable[[NDArray[Any]], NDArray[np.float32]]

log = logging.getLogger(__name__)


def fastest(build: partial[Any], ranges: Path, device: torch.device) -> Embedder:
    """`build` makes one of SigLIP's towers. It is not called if the compiled graph is cached."""
    if device.type == "cpu" and importlib.util.find_spec("openvino"):
        return OpenVinoEmbedder(build, ranges)
    return TorchEmbedder(build(), device)


class TorchEmbedder:
    def __init__(self, network: nn.Module, device: torch.device) -> None:
        self._network = network.to(device)
        self._device = device

    @torch.inference_mode()
    def __call__(self, inputs: NDArray[Any]) -> NDArray[np.float32]:
        return self._network(torch.from_numpy(inputs).to(self._device)).cpu().numpy()


class OpenVinoEmbedder:
    def __init__(self, build: partial[Any], ranges: Path, as_convolution: bool | None = None) -> None:
        import openvino as ov

        if as_convolution is None:
            as_convolution = _lacks_vnni()
        cpu = sorted(torch.cpu.get_capabilities().items()), _instruction_cap()  # a compiled graph suits only this one
        recipe = (
            f"{RECIPE} {SIGLIP} {build.args} {as_convolution} {ov.__version__} {cpu}".encode() + ranges.read_bytes()
        )
        compiled = cache_dir() / "backbone" / f"{hashlib.sha256(recipe).hexdigest()[:16]}.blob"
        # f32 around the int8 kernels: the default, bf16 where the CPU has it, would vary the features by machine.
        streams = min(INPUTS_AT_ONCE, torch.get_num_threads())
        settings = {"NUM_STREAMS": streams, "INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
        if not compiled.exists():
            from core.features import int8

            log.info("Preparing SigLIP for this CPU. This happens once.")
            graph = int8.convert(build(), load_file(ranges), as_convolution)
            with written_atomically(compiled) as scratch:
                scratch.write_bytes(ov.Core().compile_model(graph, "CPU", settings).export_model().getbuffer())
        with compiled.open("rb") as file:  # the model points into the mapping, so that must live as long
            self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        # In the background, while the rest starts up and the first video is decoded.
        self._model = ThreadPoolExecutor(1).submit(_load, self._mapping, settings)

    def __call__(self, inputs: NDArray[Any]) -> NDArray[np.float32]:
        requests = [self._model.result().create_infer_request() for _ in inputs]
        for request, one in zip(requests, inputs, strict=True):
            request.start_async(one[None])
        for request in requests:
            request.wait()
        return np.concatenate([request.get_output_tensor().data for request in requests])


def _load(compiled: mmap.mmap, settings: dict[str, object]) -> Any:
    import openvino as ov

    model = ov.Core().import_model(ov.Tensor(np.frombuffer(compiled, np.uint8), shared_memory=True), "CPU", settings)
    # OpenVINO sets up its NumPy bridge on first use, and deadlocks if two threads get there together.
    model.create_infer_request().get_input_tensor().data.fill(0)
    if hasattr(mmap, "MADV_DONTNEED"):  # most weights now have a rearranged copy, and these 100 MB are not read again
        compiled.madvise(mmap.MADV_DONTNEED)
    return model


def _instruction_cap() -> str:
    return os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()


def _lacks_vnni() -> bool:
    """On such x86 CPUs OpenVINO's int8 matrix product is half as fast as the same sum written as a 1x1 convolution."""
    cpu = torch.cpu.get_capabilities()
    capped = _instruction_cap() in ("AVX2", "AVX512_CORE")
    return bool(cpu.get("avx2")) and (capped or not (cpu.get("avx_vnni") or cpu.get("avx512_vnni")))
