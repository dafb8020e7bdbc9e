"""Captions for held-out clips, their CIDEr, and the merit below which a caption is marked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from core.checkpoint import Checkpoint
from core.evaluation.metrics import score_captions
from core.features.extract import VideoFeatures
from core.model.batch import VideoBatch
from core.model.search import Hypothesis, beam_search
from core.training.corpus import Example

BATCH = 50
MARKED_SHARE = 0.2
MIN_CLIPS_TO_CALIBRATE = 20


@dataclass(frozen=True)
class Validation:
    cider: float
    confident_merit: float | None


def caption_features(checkpoint: Checkpoint, videos: Sequence[VideoFeatures]) -> list[str]:
    return [checkpoint.vocabulary.decode(best.words) for best in _winners(checkpoint, videos)]


def validate(checkpoint: Checkpoint, clips: Sequence[Example]) -> Validation:
    winners = _winners(checkpoint, [clip.features for clip in clips if clip.features])
    captions = [checkpoint.vocabulary.decode(best.words) for best in winners]
    threshold = float(np.quantile([best.merit for best in winners], MARKED_SHARE))
    cider = score_captions(captions, [clip.captions for clip in clips]).cider
    return Validation(cider, threshold if len(clips) >= MIN_CLIPS_TO_CALIBRATE else None)


@torch.inference_mode()
def _winners(checkpoint: Checkpoint, videos: Sequence[VideoFeatures]) -> list[Hypothesis]:
    network = checkpoint.network.eval()
    winners: list[Hypothesis] = []
    for start in range(0, len(videos), BATCH):
        memory = network.encoder(VideoBatch.of(videos[start : start + BATCH], network.decoder.words.device))
        winners += [best for best, *_ in beam_search(network, memory, checkpoint.vocabulary, checkpoint.search)]
    return winners
