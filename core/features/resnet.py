"""A frozen ResNet from the model hub, the paper's 2D backbone.

Departure: the paper does not specify its channel attention, so there is none. The regions are cells of the last map.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.errors import UserError
from core.features.hub import load_pretrained
from core.features.layout import REGION_GRID

IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class ResNetEncoder(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.network: Any = load_pretrained("AutoModel", name)
        if self.network.config.model_type != "resnet":
            raise UserError(f"{name} is not a ResNet in transformers' format, such as microsoft/resnet-50.")
        self.mean, self.spread = nn.Buffer(torch.tensor(IMAGENET_MEAN)), nn.Buffer(torch.tensor(IMAGENET_SPREAD))
        self.eval().requires_grad_(False)

    def forward(self, pictures: Tensor) -> Tensor:
        maps = self.network(((pictures / 255 - self.mean) / self.spread).permute(0, 3, 1, 2)).last_hidden_state
        return torch.cat([F.adaptive_avg_pool2d(maps, side).flatten(2) for side in (1, REGION_GRID)], 2).mT
