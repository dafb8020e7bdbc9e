"""How well each caption agrees with the others of its video: its CIDEr-D against them.

This is the fast path, on word ids and with the end as a word. `core.evaluation.metrics.cider_d` is its reference.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from core.evaluation.metrics import CIDER_LENGTH_SIGMA, ORDERS
from core.training.texts import Captions

NO_GRAM = -1
MAX_REFERENCES = 100  # of one video, so that time grows with the captions and not with their square


def consensus(captions: Captions) -> Tensor:
    videos, counts = len(captions.counts), captions.counts.tolist()
    known, grams = _grams(captions).unique(return_inverse=True)  # (captions, order, L)
    users = ((grams * videos + captions.owners[:, None, None]).unique() // videos).bincount()
    rarities = (videos / users).log() * (known != NO_GRAM)
    by_video = zip(grams.split(counts), captions.lengths.split(counts), strict=True)
    return torch.cat([_within_video(grams, rarities[grams], lengths) for grams, lengths in by_video])


def _within_video(grams: Tensor, rarities: Tensor, lengths: Tensor) -> Tensor:
    distinct, columns = grams.unique(return_inverse=True)
    references = columns[:MAX_REFERENCES].flatten(1)
    table = torch.zeros(len(references), len(distinct)).scatter_add_(1, references, torch.ones(references.shape))
    theirs = table[:, columns]  # (references, captions, order, L): how often a reference uses each n-gram
    ours = (grams[..., None] == grams[..., None, :]).sum(-1)
    overlaps = (theirs.minimum(ours) * theirs * (rarities**2 / ours)).sum(-1)  # over ours: a repeat counts once
    norms = (ours * rarities**2).sum(-1).sqrt()
    cosines = (overlaps / (norms[:MAX_REFERENCES, None] * norms).clamp(min=1e-9)).mean(-1)
    length_match = torch.exp(-((lengths[:MAX_REFERENCES, None] - lengths) ** 2) / (2 * CIDER_LENGTH_SIGMA**2))
    others = 1 - torch.eye(*cosines.shape)
    return 10 * (cosines * length_match * others).sum(0) / others.sum(0).clamp(min=1)


def _grams(captions: Captions) -> Tensor:
    """A number for the n-gram of each order that starts at each place."""
    base, places = len(captions.vocabulary) + 1, torch.arange(captions.ids.shape[1])
    grams, orders = torch.zeros_like(captions.ids), []
    for order in ORDERS:
        grams = F.pad(grams[:, 1:], (0, 1)) * base + captions.ids + 1
        orders.append(torch.where(places + order <= captions.lengths[:, None], grams, NO_GRAM))
    return torch.stack(orders, 1)
