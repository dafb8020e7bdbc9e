"""The encoder and the decoder as one module."""

from torch import nn

from core.model.config import ModelConfig
from core.model.decoder import Decoder
from core.model.encoder import VideoEncoder


class Network(nn.Module):
    def __init__(self, config: ModelConfig, vocabulary_size: int) -> None:
        super().__init__()
        self.config = config
        self.encoder = VideoEncoder(config, vocabulary_size)
        self.decoder = Decoder(config, vocabulary_size)
