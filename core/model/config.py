"""The sizes of the network, stored in its checkpoint."""

from dataclasses import dataclass
from typing import Literal

Part = Literal["objects", "motion", "adaptive-attention", "sasm"]


@dataclass(frozen=True)
class ModelConfig:
    width: int = 384
    word_width: int = 256
    attention_width: int = 96
    concept_width: int = 384
    heads: int = 6
    scan_width: int = 192
    scan_state: int = 8
    squeeze_ratio: int = 16  # r of Eq. 18
    dropout: float = 0.15
    without: tuple[Part, ...] = ()  # for ablations


@dataclass(frozen=True)
class DataSizes:
    """What the training data and the backbones decide."""

    vocabulary: int
    styles: int  # start markers: one for the main captions, one for each extra corpus
    embedding_width: int
    sound_width: int  # 0 for a model that does not listen
    topics: int
    topic_words: int  # of all topics together
    word_pairs: int
