"""What training minimises: first the likelihood of people's captions, then a reward for the model's own."""

import torch
import torch.nn.functional as F
from torch import Tensor

from core.model.network import Network
from core.model.search import sample_sentences
from core.model.vocabulary import UNKNOWN, Vocabulary
from core.text import FUNCTION_WORDS
from core.training.batches import TrainingBatch
from core.training.reward import Reward

SENTINEL_GUIDANCE = 0.3
GUIDANCE_WHILE_REWARDED = 0.1  # advantages give far smaller gradients than likelihood does
SENTINEL_ON_FUNCTION_WORDS, SENTINEL_ON_OTHERS = 0.8, 0.05
TEMPERATURE = 0.7  # at 1, most samples are too poor to learn from


def likelihood_loss(network: Network, batch: TrainingBatch, vocabulary: Vocabulary) -> Tensor:
    memory = network.train().encoder.encode(batch.videos.embeddings, batch.videos)
    words = network.decoder.follow(memory, batch.sentences, batch.lengths, batch.styles)
    targets = batch.sentences[_real(batch.sentences, batch.lengths)]
    return F.cross_entropy(words.logits, targets) + _sentinel_loss(words.sentinel, targets, vocabulary)


def self_critical_loss(network: Network, batch: TrainingBatch, vocabulary: Vocabulary, reward: Reward) -> Tensor:
    """Raises the sampled sentences that earn more than the video's other samples (Rennie et al., 2017)."""
    memory = network.train().encoder.encode(batch.videos.embeddings, batch.videos)
    decoder, count = network.decoder.eval(), batch.sentences.shape[1]
    sentences, lengths = sample_sentences(decoder, memory, batch.styles, count, TEMPERATURE)
    rewards = torch.stack([reward(clip, ids) for clip, ids in zip(batch.clips, sentences.cpu(), strict=True)])
    advantages = (rewards - rewards.mean(1, keepdim=True)).to(sentences.device)
    words, said = decoder.follow(memory, sentences, lengths, batch.styles), sentences[_real(sentences, lengths)]
    surprise = F.cross_entropy(words.logits / TEMPERATURE, said, reduction="none")
    reinforced = (surprise * advantages.flatten().repeat_interleave(lengths.flatten())).mean()
    return reinforced + GUIDANCE_WHILE_REWARDED * _sentinel_loss(words.sentinel, said, vocabulary)


def _sentinel_loss(sentinel: Tensor, words: Tensor, vocabulary: Vocabulary) -> Tensor:
    """Left to itself the sentinel settles at one value for every word, and then explains nothing."""
    needs_no_video = torch.isin(words, words.new_tensor(vocabulary.ids(FUNCTION_WORDS))) & (words != UNKNOWN)
    wanted = torch.where(needs_no_video, SENTINEL_ON_FUNCTION_WORDS, SENTINEL_ON_OTHERS)
    return SENTINEL_GUIDANCE * F.binary_cross_entropy(sentinel, wanted)


def _real(sentences: Tensor, lengths: Tensor) -> Tensor:
    return torch.arange(sentences.shape[2], device=lengths.device) < lengths[..., None]
