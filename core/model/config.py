"""The sizes of the network, stored in its checkpoint."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelConfig:
    width: int = 384
    word_width: int = 256
    attention_width: int = 96
    region_rank: int = 64
    heads: int = 6
    scan_width: int = 192
    scan_state: int = 8
    squeeze_ratio: int = 16  # r of Eq. 18
    styles: int = 1  # start markers: one for the main captions, one for each extra corpus
    dropout: float = 0.2
