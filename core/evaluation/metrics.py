"""BLEU, ROUGE-L and CIDEr-D by the conventions of the COCO caption evaluation, without its Java."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from core.evaluation.treebank import treebank_tokens

ORDERS = range(1, 5)
ROUGE_BETA = 1.2
CIDER_LENGTH_SIGMA = 6.0
LABELS = {f"bleu{order}": f"BLEU-{order}" for order in ORDERS} | {
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    "meteor": "METEOR",
}


class Sentence:
    def __init__(self, text: str) -> None:
        self.tokens = treebank_tokens(text)
        self.ngrams: list[dict[str, int]] = []
        grams = self.tokens
        for order in ORDERS:
            once = dict.fromkeys(grams, 1)  # several times quicker than a Counter, and few sentences repeat themselves
            self.ngrams.append(once if len(once) == len(grams) else Counter(grams))
            grams = [f"{gram} {token}" for gram, token in zip(grams, self.tokens[order:], strict=False)]

    def __len__(self) -> int:
        return len(self.tokens)


@dataclass(frozen=True)
class DocumentFrequencies:
    """In how many clips' references each n-gram occurs, which is how CIDEr tells rare words from common ones."""

    clips: int
    counts: dict[str, int]

    @classmethod
    def of(cls, clips: Iterable[Sequence[Sentence]]) -> Self:
        seen = [set[str]().union(*(grams for sentence in clip for grams in sentence.ngrams)) for clip in clips]
        counts = Counter(chain.from_iterable(seen))
        # An n-gram of one clip weighs the same as an unseen one.
        return cls(len(seen), {gram: count for gram, count in counts.items() if count > 1})

    def weigh(self, grams: dict[str, int]) -> dict[str, float]:
        return {gram: uses * math.log(self.clips / self.counts.get(gram, 1)) for gram, uses in grams.items()}


@dataclass(frozen=True)
class Scores:
    bleu1: float
    bleu2: float
    bleu3: float
    bleu4: float
    rouge_l: float
    cider: float


def score_captions(
    captions: Sequence[str], references: Sequence[Sequence[str]], frequencies: DocumentFrequencies | None = None
) -> Scores:
    """Without `frequencies`, CIDEr takes them from these references, as papers do; one clip alone then scores 0."""
    return pooled_scores(_statistics_of(captions, references, frequencies).mean(0))


def cider_by_clip(captions: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    """The scores whose mean is the set's CIDEr."""
    return (100 * _statistics_of(captions, references, None)[:, -1]).tolist()


def _statistics_of(
    captions: Sequence[str], references: Sequence[Sequence[str]], frequencies: DocumentFrequencies | None
) -> NDArray[np.float64]:
    truths = [[Sentence(reference) for reference in texts] for texts in references]
    return clip_statistics(list(map(Sentence, captions)), truths, frequencies or DocumentFrequencies.of(truths))


def clip_statistics(
    captions: Sequence[Sentence], references: Sequence[Sequence[Sentence]], frequencies: DocumentFrequencies
) -> NDArray[np.float64]:
    """A row a clip: its n-grams matched and said, by order; the closest reference's length; ROUGE-L; CIDEr."""
    rows = []
    for caption, truths in zip(captions, references, strict=True):
        matched = [
            sum(min(uses, max(truth.ngrams[order].get(gram, 0) for truth in truths)) for gram, uses in grams.items())
            for order, grams in enumerate(caption.ngrams)
        ]
        _, closest = min((abs(len(truth) - len(caption)), len(truth)) for truth in truths)
        said = [sum(grams.values()) for grams in caption.ngrams]
        rows.append([*matched, *said, closest, rouge_l(caption, truths), cider_d(caption, truths, frequencies)])
    return np.array(rows, np.float64)


def pooled_scores(means: NDArray[np.float64]) -> Scores:
    """From the mean of the clips' statistics: BLEU is a ratio of sums, and not a mean of clips' scores."""
    matched, said, (expected, rouge, cider) = np.split(means, [len(ORDERS), 2 * len(ORDERS)])
    brevity = math.exp(min(0, 1 - expected / said[0])) if said[0] else 0
    bleus = brevity * np.cumprod(matched / np.maximum(said, 1e-12)) ** (1 / np.array(ORDERS))
    return Scores(*(100 * float(score) for score in (*bleus, rouge, cider)))


def rouge_l(caption: Sentence, truths: Sequence[Sentence]) -> float:
    common = [LCSseq.similarity(caption.tokens, truth.tokens) for truth in truths]
    if not any(common):
        return 0.0
    precision = max(common) / len(caption)
    recall = max(shared / len(truth) for shared, truth in zip(common, truths, strict=True) if shared)
    return (1 + ROUGE_BETA**2) * precision * recall / (recall + ROUGE_BETA**2 * precision)


def cider_d(caption: Sentence, truths: Sequence[Sentence], frequencies: DocumentFrequencies) -> float:
    said = [frequencies.weigh(grams) for grams in caption.ngrams]
    total = 0.0
    for truth in truths:
        length_gap = max(len(caption) - 1, 0) - max(len(truth) - 1, 0)  # COCO measures length in bigrams
        length_match = math.exp(-(length_gap**2) / (2 * CIDER_LENGTH_SIGMA**2))
        for ours, grams in zip(said, truth.ngrams, strict=True):
            if shared := ours.keys() & grams.keys():
                theirs = frequencies.weigh(grams)
                overlap = sum(min(ours[gram], theirs[gram]) * theirs[gram] for gram in shared)
                if overlap:
                    total += length_match * overlap / (math.hypot(*ours.values()) * math.hypot(*theirs.values()))
    return 10 * total / (len(ORDERS) * len(truths))
