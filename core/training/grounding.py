"""The parts of the network that are measured from SigLIP and the training set rather than learned."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from core.features.extract import VideoFeatures
from core.features.hub import SIGLIP
from core.model.batch import VideoBatch
from core.model.config import DataSizes
from core.model.encoder import VideoEncoder
from core.model.lexicon import Lexicon
from core.model.network import Network
from core.model.vocabulary import MARKERS
from core.training.corpus import Example
from core.training.options import TrainingOptions
from core.training.regression import ridge
from core.training.texts import Captions, Meanings

WHITENING = 0.5  # power of the inverse covariance; it mutes what all words share, such as "a photo of"
WHITENING_FLOOR = 1.0  # in units of the mean variance
MAX_TOPICS = 10_000  # the first videos; each adds a kilobyte to the checkpoint
SAMPLED_VIDEOS = 512
VIDEOS_PER_PAIR_THRESHOLD = 4000  # in a large corpus, a pair of words that one or two videos have is often a slip


@torch.no_grad()
def grounded_network(
    examples: list[Example], captions: Captions, meanings: Meanings, options: TrainingOptions
) -> Network:
    videos = {index: example.features for index, example in enumerate(examples) if example.features}
    like = next(iter(videos.values()))
    topics = min(len(examples), MAX_TOPICS)
    by_video = captions.word_counts()
    counts = by_video.narrow_copy(0, 0, topics).T.coalesce()  # (V, topics)
    styles = 1 + max(example.style for example in examples)
    widths = like.embeddings.shape[-1], like.sound.shape[-1]
    pairs = captions.word_pairs(1 + len(examples) // VIDEOS_PER_PAIR_THRESHOLD)
    network = Network(options.model, DataSizes(len(counts), styles, *widths, topics, len(counts.values()), len(pairs)))
    _fill_lexicon(network.lexicon, captions, by_video, pairs)
    encoder, bank = network.encoder, network.encoder.concepts
    _measure_centres(encoder, list(videos.values()))

    directions = _word_directions(meanings.words)
    basis = _main_axes(torch.cat([meanings.videos[:topics], directions]), options.model.concept_width)
    bank.basis.copy_(basis if options.features.backbone == SIGLIP else _to_text(encoder, videos, meanings) @ basis)
    bank.topics.copy_(meanings.videos[:topics] @ basis)
    sample = list(videos.values())[:: 1 + len(videos) // SAMPLED_VIDEOS]
    views = encoder.standardise(torch.from_numpy(np.stack([video.embeddings[-1] for video in sample])).float())
    similarities = views @ bank.basis @ (directions @ basis).T
    spreads = similarities[:, 0].std(0).clamp(min=0.01)
    bank.word_probes.copy_(directions @ basis / spreads[:, None])
    bank.usual_nearness.copy_((similarities / spreads).logsumexp(1).mean(0))

    (words, owners), uses = counts.indices(), counts.values()
    shares = uses / owners.bincount(uses)[owners]
    users = words.bincount(minlength=len(counts))
    bank.row_starts.copy_(users.cumsum(0) - users)
    bank.row_topics.copy_(owners)
    bank.row_lifts.copy_(shares / (words.bincount(shares) / topics)[words])

    # Words that look alike start near each other, which is most of what a rare word will ever learn.
    embedded = network.decoder.words
    embedded.lerp_(F.normalize(directions @ _main_axes(directions, embedded.shape[1]), dim=-1), 0.6)
    frequencies = captions.ids[captions.real].bincount(minlength=len(counts)) + 1
    network.decoder.word_bias.add_(0.5 * (frequencies / frequencies.max()).log())
    network.decoder.repeat_bias.copy_(torch.where(frequencies > len(captions.ids) / 10, 0, -2))
    return network


@torch.no_grad()
def measure_channels(encoder: VideoEncoder, training: list[Example], keyframes: int) -> None:
    """On the videos with the most keyframes, which are the most like a whole clip."""
    videos = sorted((clip.features for clip in training if clip.features), key=lambda video: -len(video.scenes))
    spread_out = [
        video.only(sorted({*np.linspace(0, len(video.scenes) - 1, keyframes, dtype=int)}))
        for video in videos[:SAMPLED_VIDEOS]
    ]
    weights = encoder.eval()(VideoBatch.of(spread_out, encoder.centres.device)).channel_weights
    encoder.channel_means.copy_(weights.mean(0))
    encoder.channel_spreads.copy_(weights.std(0))


def _fill_lexicon(lexicon: Lexicon, captions: Captions, counts: Tensor, pairs: Tensor) -> None:
    (_, words), (videos, size) = counts.indices(), counts.shape
    lexicon.usual_length.copy_((captions.lengths - 1).float().mean())
    lexicon.log_frequencies.copy_(words.bincount(counts.values(), size).clamp(min=1e-6).log())
    lexicon.rarities.copy_(((1 + videos) / (1 + words.bincount(minlength=size))).log())
    lexicon.follower_starts[1:] = pairs[:, 0].bincount(minlength=size).cumsum(0)
    lexicon.followers.copy_(pairs[:, 1])


def _measure_centres(encoder: VideoEncoder, videos: list[VideoFeatures]) -> None:
    means = [F.normalize(torch.from_numpy(video.embeddings).float(), dim=-1).mean(0) for video in videos]
    encoder.centres.copy_(sum(means, torch.tensor(0)) / len(means))
    sounds = torch.from_numpy(np.concatenate([video.sound for video in videos])).float()
    encoder.sound_centre.copy_(sounds.sum(0) / sounds.any(1).sum().clamp(min=1))


def _to_text(encoder: VideoEncoder, videos: dict[int, VideoFeatures], meanings: Meanings) -> Tensor:
    """A ResNet shares no space with the text, so a map to it is fitted."""
    frames = [
        encoder.standardise(torch.from_numpy(video.embeddings).float())[:, 0].mean(0) for video in videos.values()
    ]
    return ridge(torch.stack(frames), meanings.videos[list(videos)])


def _word_directions(centred: Tensor) -> Tensor:
    """Unit vectors, a row a word, that stress what sets each apart; zero for the markers."""
    variances, axes = torch.linalg.eigh(centred.T @ centred)
    whitened = centred @ axes * (variances / variances.mean() + WHITENING_FLOOR) ** -WHITENING @ axes.T
    return F.pad(F.normalize(whitened, dim=-1), (0, 0, len(MARKERS), 0))


def _main_axes(vectors: Tensor, count: int) -> Tensor:
    """As columns; zeros make up for those that the space lacks."""
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -count:]
    return F.pad(axes, (count - axes.shape[1], 0))
