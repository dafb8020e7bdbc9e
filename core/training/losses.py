"""What training minimises: first the likelihood of people's captions, then a reward for the model's own."""

import torch
import torch.nn.functional as F
from torch import Tensor

from core.model.network import Network
from core.model.search import sample_sentences
from core.model.vocabulary import Vocabulary
from core.training.batches import TrainingBatch
from core.training.reward import Reward

LOOKING_COST = 0.03  # nats; without it the sentinel has no reason to take the words that need no video
TEMPERATURE = 0.7  # at 1, most samples are too poor to learn from


def likelihood_loss(network: Network, batch: TrainingBatch) -> Tensor:
    memory = network.train().encoder.encode(batch.videos.embeddings, batch.videos)
    words = network.decoder.follow(memory, batch.sentences, batch.lengths, batch.styles)
    targets = batch.sentences[_real(batch.sentences, batch.lengths)]
    return F.cross_entropy(words.logits, targets) + LOOKING_COST * (1 - words.sentinel).mean()


def self_critical_loss(network: Network, batch: TrainingBatch, vocabulary: Vocabulary, reward: Reward) -> Tensor:
    """Raises the sampled sentences that earn more than the video's other samples (Rennie et al., 2017)."""
    memory = network.train().encoder.encode(batch.videos.embeddings, batch.videos)
    decoder, count = network.decoder.eval(), batch.sentences.shape[1]
    sentences, lengths = sample_sentences(decoder, memory, vocabulary, batch.styles, count, TEMPERATURE)
    rewards = torch.stack([reward(clip, ids) for clip, ids in zip(batch.clips, sentences.cpu(), strict=True)])
    advantages = (rewards - rewards.mean(1, keepdim=True)).to(sentences.device)
    logits = decoder.follow(memory, sentences, lengths, batch.styles).logits / TEMPERATURE
    surprise = F.cross_entropy(logits, sentences[_real(sentences, lengths)], reduction="none")
    return (surprise * advantages.flatten().repeat_interleave(lengths.flatten())).mean()


def _real(sentences: Tensor, lengths: Tensor) -> Tensor:
    return torch.arange(sentences.shape[2], device=lengths.device) < lengths[..., None]
