"""The linear map between the embeddings of captions and those of keyframes."""

import torch
from torch import Tensor

PENALTY = 6.0


def ridge(inputs: Tensor, outputs: Tensor) -> Tensor:
    """Where both are of one space, it shrinks toward their own alignment, which holds for what no footage shows."""
    identity = torch.eye(inputs.shape[1])
    aligned = torch.zeros(inputs.shape[1], outputs.shape[1])
    if inputs.shape == outputs.shape:
        aligned = (inputs * outputs).sum() / inputs.square().sum().clamp(min=1e-6) * identity
    return aligned + torch.linalg.solve(inputs.T @ inputs + PENALTY * identity, inputs.T @ (outputs - inputs @ aligned))
