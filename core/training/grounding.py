"""The parts of the network that are measured from SigLIP and the training set rather than learned."""

import torch
import torch.nn.functional as F
from torch import Tensor

from core.model.batch import VideoBatch
from core.model.encoder import VideoEncoder
from core.model.network import Network
from core.model.vocabulary import MARKERS
from core.training.corpus import Example

WHITENING = 0.5  # power of the inverse covariance; it mutes what all words share, such as "a photo of"
WHITENING_FLOOR = 1.0  # in units of the mean variance
CHANNEL_SAMPLE = 512


def word_directions(embeddings: Tensor) -> Tensor:
    """Unit vectors (V, E) that stress what sets each word apart; zero for the markers."""
    centred = F.normalize(embeddings, dim=-1)
    centred = centred - centred.mean(0)
    variances, axes = torch.linalg.eigh(centred.T @ centred)
    whitened = centred @ axes * (variances / variances.mean() + WHITENING_FLOOR) ** -WHITENING @ axes.T
    return F.pad(F.normalize(whitened, dim=-1), (0, 0, len(MARKERS), 0))


@torch.no_grad()
def ground(network: Network, keyframes: Tensor, directions: Tensor) -> None:
    """`keyframes` (frames, 1 + R, E) are the training set's raw embeddings."""
    encoder, words = network.encoder, network.decoder.words
    encoder.centres.copy_(F.normalize(keyframes, dim=-1).mean(0))
    similarities = encoder.standardise(keyframes)[:, 0] @ directions.T
    encoder.word_probes.copy_(directions / similarities.std(0).clamp(min=0.01)[:, None])
    # Words that look alike start near each other, which is most of what a rare word will ever learn.
    _, axes = torch.linalg.eigh(directions.T @ directions)
    words.lerp_(F.normalize(directions @ axes[:, -words.shape[1] :], dim=-1), 0.6)


@torch.no_grad()
def measure_channels(encoder: VideoEncoder, training: list[Example]) -> None:
    """On the videos with the most keyframes, which are the most like a whole clip."""
    videos = sorted((clip.features for clip in training if clip.features), key=lambda video: -len(video.scenes))
    weights = encoder.eval()(VideoBatch.of(videos[:CHANNEL_SAMPLE], encoder.centres.device)).channel_weights
    encoder.channel_means.copy_(weights.mean(0))
    encoder.channel_spreads.copy_(weights.std(0))
