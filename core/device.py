"""Which processor runs the model."""

import torch


def best_device() -> torch.device:
    """CUDA where there is one; an empty CUDA_VISIBLE_DEVICES forces the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
