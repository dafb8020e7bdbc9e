"""Chooses among the finished sentences. The likeliest one is dull, so fit to the video counts as well."""

import math
from dataclasses import dataclass

import torch.nn.functional as F
from torch import Tensor

from core.model.encoder import Memory
from core.model.network import Network
from core.model.vocabulary import END, MARKERS

FLATTENING = 0.75  # a power on the expected words' probabilities; below 1 it favours the less obvious ones
LIKELY_END = math.log(0.15)
SYNONYM = 0.5  # the cosine of two words' embeddings from which they say much the same


@dataclass(frozen=True)
class ChoiceWeights:
    """Of each measure, beside the sentence's mean log-probability."""

    coverage: float = 7.5  # for its cosine with the words expected of the video, rare words weighing more
    redundancy: float = 2.0  # against near synonyms, as in "a bike on a motorcycle"
    length: float = 2.0  # against its squared distance from the usual length, in usual lengths
    unfinished: float = 3.0  # against ending where the model would go on, as in "a woman in a black"


def merit(
    sentences: Tensor, log_probabilities: Tensor, memory: Memory, network: Network, weights: ChoiceWeights
) -> Tensor:
    """(B, S) for sentences (B, S, L) padded with END, and their words' log-probabilities padded with 0."""
    lengths = (sentences != END).sum(-1)
    is_repeat = (sentences[..., None] == sentences[..., None, :]).tril(-1).any(-1)
    counted = (sentences >= len(MARKERS)) & ~is_repeat
    return (
        log_probabilities.sum(-1) / (lengths + 1)
        + weights.coverage * _coverage(sentences, counted, memory, network)
        - weights.redundancy * _redundancy(sentences, counted, network)
        - weights.length * (lengths / network.lexicon.usual_length - 1) ** 2
        - weights.unfinished * (LIKELY_END - log_probabilities.gather(-1, lengths[..., None])[..., 0]).relu()
    )


def _coverage(sentences: Tensor, counted: Tensor, memory: Memory, network: Network) -> Tensor:
    rarities = network.lexicon.rarities
    expected = F.normalize((FLATTENING * network.expected_words(memory)).exp() * rarities, dim=1)
    said = F.normalize(rarities[sentences] * counted, dim=-1)
    return (said * expected.gather(1, sentences.flatten(1)).view_as(said)).sum(-1)


def _redundancy(sentences: Tensor, counted: Tensor, network: Network) -> Tensor:
    words, places = (sentences * counted).unique(return_inverse=True)  # END's embedding is zero
    meanings = F.normalize(network.encoder.concepts.word_probes[words], dim=1)
    likeness = (meanings @ meanings.T - SYNONYM).relu()
    return likeness[places[..., None], places[..., None, :]].tril(-1).sum((-1, -2))
