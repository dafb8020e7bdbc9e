"""One step of training at a time, each seeded by its number."""

import random
from collections.abc import Sequence
from typing import Any, cast

import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel

from core.checkpoint import Checkpoint
from core.device import has_bfloat16
from core.errors import UserError
from core.model.network import Network
from core.model.vocabulary import MARKERS, UNKNOWN, Vocabulary
from core.training.batches import BatchSource, TrainingBatch
from core.training.consensus import consensus
from core.training.corpus import Example
from core.training.grounding import grounded_network
from core.training.options import TrainingOptions
from core.training.texts import Captions, Meanings

VIDEOS_PER_WORD_THRESHOLD = 800
LEAST_CONSENSUS = 0.05  # so that a caption unlike all the others is still drawn now and then
EXPECTATION_WEIGHT = 0.7
MAX_GRADIENT_NORM = 1.0


class Learner:
    def __init__(self, examples: list[Example], options: TrainingOptions, device: torch.device) -> None:
        self._options, self._device = options, device
        videos = [example.captions for example in examples]
        min_videos = options.min_word_videos or max(1, round(len(examples) / VIDEOS_PER_WORD_THRESHOLD))
        vocabulary = Vocabulary.from_captions(videos, min_videos, options.min_word_uses)
        if len(vocabulary) < len(MARKERS) + 2:
            raise UserError(f"The captions have too few words that are used {options.min_word_uses} times or more.")
        captions, meanings = Captions(videos, vocabulary), Meanings(examples, vocabulary, device)
        weights = (consensus(captions) + LEAST_CONSENSUS) ** options.consensus_power

        torch.manual_seed(options.seed)
        network = grounded_network(examples, captions, meanings, options)
        self._batches = BatchSource(examples, captions, weights, meanings, network.encoder, options)
        self._network = network.to(device)
        self._average = AveragedModel(network, multi_avg_fn=_favour_recent)
        self.checkpoint = Checkpoint(cast(Network, self._average.module), vocabulary, options.features, options.search)
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in network.parameters() if weight.ndim > 1]},
            {"params": [weight for weight in network.parameters() if weight.ndim <= 1], "weight_decay": 0},
        ]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=options.weight_decay, fused=True)
        self.stateful: list[Any] = [self._network, self._average, self._optimiser]

    def learn(self, step: int, rate: float) -> float:
        # Seeded by the step, so that a resumed run draws what an unbroken one would.
        rng = random.Random(f"{self._options.seed} {step}")
        torch.manual_seed(rng.getrandbits(63))
        batch = self._batches.draw(rng, self._device)
        with torch.autocast(self._device.type, torch.bfloat16, has_bfloat16(self._device)):
            loss = self._loss(batch)
        for group in self._optimiser.param_groups:
            group["lr"] = rate
        self._optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), MAX_GRADIENT_NORM)
        self._optimiser.step()
        self._average.update_parameters(self._network)
        return loss.item()

    def _loss(self, batch: TrainingBatch) -> Tensor:
        memory = self._network.train().encoder.encode(batch.videos.embeddings, batch.videos, batch.own_topics)
        predicted, words = self._network.decoder.follow(memory, batch.sentences, batch.lengths, batch.styles)
        # Not cross_entropy, which would copy all the logits to full precision.
        surprise = -predicted.logits.log_softmax(1).gather(1, words[:, None])[:, 0].float()
        looking = 1 - predicted.attention(memory, words)[:, -1]
        unexpected = -self._network.expected_words(memory).gather(1, batch.bags)[batch.bags >= len(MARKERS)]
        by_word = surprise + self._options.cost_of_looking * looking
        return by_word[words != UNKNOWN].mean() + EXPECTATION_WEIGHT * unexpected.mean()


def _favour_recent(averages: Sequence[Tensor], latest: Sequence[Tensor], count: Tensor | int) -> None:
    """Averages the weights over the last hundred steps or so, and over fewer at the start."""
    for average, weight in zip(averages, latest, strict=True):
        average.lerp_(weight, max(10 / (int(count) + 10), 0.01))
