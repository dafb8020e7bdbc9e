"""All that a checkpoint stores, as one module."""

from torch import Tensor, nn

from core.model.config import DataSizes, ModelConfig
from core.model.decoder import Decoder
from core.model.encoder import Memory, VideoEncoder
from core.model.expectation import Expectation
from core.model.lexicon import Lexicon


class Network(nn.Module):
    def __init__(self, config: ModelConfig, sizes: DataSizes) -> None:
        super().__init__()
        self.config, self.sizes = config, sizes
        self.encoder = VideoEncoder(config, sizes)
        self.decoder = Decoder(config, sizes)
        self.expectation = Expectation(config)
        self.lexicon = Lexicon(sizes)

    def expected_words(self, memory: Memory) -> Tensor:
        return self.expectation(memory, self.decoder.words, self.lexicon.log_frequencies)
