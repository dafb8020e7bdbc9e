"""One safetensors file with the weights, vocabulary, configuration and format version."""

from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from core.errors import UserError
from core.features.extract import FeatureOptions
from core.model.config import DataSizes, ModelConfig
from core.model.network import Network
from core.model.search import SearchOptions
from core.model.vocabulary import Vocabulary
from core.paths import written_atomically

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Checkpoint:
    network: Network
    vocabulary: Vocabulary
    features: FeatureOptions
    search: SearchOptions
    confident_merit: float | None = None  # a caption below it is marked; none if validation had too few clips


@dataclass(frozen=True)
class _Header:
    model: ModelConfig
    sizes: DataSizes
    features: FeatureOptions
    search: SearchOptions
    vocabulary: tuple[str, ...]
    confident_merit: float | None = None


def save_checkpoint(checkpoint: Checkpoint, path: Path) -> None:
    network = checkpoint.network
    header = _Header(
        network.config,
        network.sizes,
        checkpoint.features,
        checkpoint.search,
        checkpoint.vocabulary.words,
        checkpoint.confident_merit,
    )
    metadata = {"format_version": str(FORMAT_VERSION), "edgevidcap": TypeAdapter(_Header).dump_json(header).decode()}
    weights = {name: _compact(tensor).contiguous() for name, tensor in network.state_dict().items()}
    with written_atomically(path) as scratch:
        save_file(weights, scratch, metadata)


def _compact(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.is_floating_point():
        return tensor.half()
    return tensor.short() if torch.equal(tensor.short().to(tensor), tensor) else tensor


def load_checkpoint(path: Path, device: torch.device) -> Checkpoint:
    if not path.is_file():
        raise UserError(f"There is no checkpoint at {path}.")
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise UserError(f"{path} was written by a newer EdgeVidCap. Upgrade to use it.")
            if int(metadata["format_version"]) < FORMAT_VERSION:
                raise UserError(f"{path} holds an earlier design of the model, which is gone. Train it again.")
            header = TypeAdapter(_Header).validate_json(metadata["edgevidcap"])
            network = Network(header.model, header.sizes)
            network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except (SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise UserError(f"{path} is not an EdgeVidCap checkpoint, or it is damaged.") from error
    return Checkpoint(
        network.to(device).eval(), Vocabulary(header.vocabulary), header.features, header.search, header.confident_merit
    )
