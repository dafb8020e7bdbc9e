"""Captions for held-out clips, and their CIDEr."""

from collections.abc import Sequence

import torch

from core.checkpoint import Checkpoint
from core.evaluation.metrics import score_captions
from core.features.extract import VideoFeatures
from core.model.batch import VideoBatch
from core.model.search import beam_search
from core.training.corpus import Example

BATCH = 50


@torch.inference_mode()
def caption_features(checkpoint: Checkpoint, videos: Sequence[VideoFeatures]) -> list[str]:
    network, vocabulary = checkpoint.network.eval(), checkpoint.vocabulary
    captions: list[str] = []
    for start in range(0, len(videos), BATCH):
        memory = network.encoder(VideoBatch.of(videos[start : start + BATCH], network.decoder.words.device))
        found = beam_search(network, memory, vocabulary, checkpoint.search)
        captions += [vocabulary.decode(best.words) for best, *_ in found]
    return captions


def validation_cider(checkpoint: Checkpoint, clips: Sequence[Example]) -> float:
    captions = caption_features(checkpoint, [clip.features for clip in clips if clip.features])
    return score_captions(captions, [clip.captions for clip in clips]).cider
