"""Object features that name things, which is the role of the paper's miniGPT.

Each keyframe is compared with two banks of text embeddings, made at training time: single words, and topics. A topic
is one training video's captions, kept as their mean embedding and how often they use each word.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.model.config import DataSizes, ModelConfig
from core.model.vocabulary import MARKERS

TOPIC_TEMPERATURE = 0.035
UNRECALLED = 0.05  # the least that the topics can leave of a word's usual frequency


@dataclass(frozen=True)
class Concepts:
    matches: Tensor  # (B, T, V): the log of how much likelier each keyframe makes each word
    view_scores: Tensor  # (B, T, 1 + R, V): how near each word is to the whole frame and to each region
    gists: Tensor  # (B, T, K): the mean of the topics recalled


class ConceptBank(nn.Module):
    def __init__(self, config: ModelConfig, sizes: DataSizes) -> None:
        super().__init__()
        self.basis = nn.Buffer(torch.zeros(sizes.embedding_width, config.concept_width))
        self.word_probes = nn.Buffer(torch.zeros(sizes.vocabulary, config.concept_width))
        self.usual_nearness = nn.Buffer(torch.zeros(sizes.vocabulary))
        self.topics = nn.Buffer(torch.zeros(sizes.topics, config.concept_width))
        # A sparse table with a row a word: the topics that use it, and how many times more than usual.
        self.row_starts = nn.Buffer(torch.zeros(sizes.vocabulary, dtype=torch.int32))
        self.row_topics = nn.Buffer(torch.zeros(sizes.topic_words, dtype=torch.int32))
        self.row_lifts = nn.Buffer(torch.zeros(sizes.topic_words))
        # How far to believe the topics and the single words: in general, and for each word.
        self.trust = nn.Parameter(torch.tensor([0.7, 0.3]))
        self.word_trust = nn.Parameter(torch.zeros(2, sizes.vocabulary))

    def forward(self, views: Tensor, own_topics: Tensor | None = None) -> Concepts:
        """A training keyframe may not recall its own topic (B, T): a new video will not have one."""
        projected = views @ self.basis
        view_scores = self.word_nearness(projected)
        nearness = view_scores.logsumexp(2) - self.usual_nearness
        similarities = self.topic_nearness(projected[:, :, 0]).float() / TOPIC_TEMPERATURE
        if own_topics is not None:
            is_own = own_topics[..., None] == torch.arange(len(self.topics), device=views.device)
            similarities.masked_fill_(is_own, -1e4)
        recalled = similarities.softmax(-1)
        by_topic = recalled.flatten(0, 1).T.contiguous()
        lifts = F.embedding_bag(
            self.row_topics, by_topic, self.row_starts, mode="sum", per_sample_weights=self.row_lifts
        ).T.reshape(nearness.shape)
        trust = self.trust[:, None] * (1 + self.word_trust)
        matches = trust[0] * (lifts + UNRECALLED).log() + trust[1] * nearness
        matches[..., : len(MARKERS)] = 0
        return Concepts(matches, view_scores, F.normalize(recalled @ self.topics, dim=-1))

    def word_nearness(self, projected: Tensor) -> Tensor:
        return projected @ self.word_probes.T

    def topic_nearness(self, projected: Tensor) -> Tensor:
        return projected @ self.topics.T
