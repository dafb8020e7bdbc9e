"""BLEU, ROUGE-L and CIDEr-D by the conventions of the COCO caption evaluation, without its Java."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from rapidfuzz.distance import LCSseq

from core.text import treebank_tokens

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
        self.ngrams = [
            Counter(map(" ".join, zip(*(self.tokens[start:] for start in range(order)), strict=False)))
            for order in ORDERS
        ]

    def __len__(self) -> int:
        return len(self.tokens)


@dataclass(frozen=True)
class DocumentFrequencies:
    """In how many clips' references each n-gram occurs, which is how CIDEr tells rare words from common ones."""

    clips: int
    counts: dict[str, int]

    @classmethod
    def of(cls, clips: Iterable[Sequence[Sentence]]) -> Self:
        seen = [{gram for sentence in clip for grams in sentence.ngrams for gram in grams} for clip in clips]
        counts = Counter(gram for grams in seen for gram in grams)
        # An n-gram of one clip weighs the same as an unseen one.
        return cls(len(seen), {gram: count for gram, count in counts.items() if count > 1})

    def weigh(self, grams: Counter[str]) -> dict[str, float]:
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
    clips = [
        (Sentence(caption), [Sentence(reference) for reference in texts])
        for caption, texts in zip(captions, references, strict=True)
    ]
    frequencies = frequencies or DocumentFrequencies.of(truths for _, truths in clips)
    rouge = fmean(rouge_l(*clip) for clip in clips)
    cider = fmean(cider_d(*clip, frequencies) for clip in clips)
    return Scores(*(100 * score for score in (*bleu(clips), rouge, cider)))


def cider_by_clip(captions: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    """The scores whose mean is the set's CIDEr."""
    truths = [[Sentence(reference) for reference in texts] for texts in references]
    frequencies = DocumentFrequencies.of(truths)
    return [100 * cider_d(Sentence(said), clip, frequencies) for said, clip in zip(captions, truths, strict=True)]


def bleu(clips: Sequence[tuple[Sentence, Sequence[Sentence]]]) -> list[float]:
    """BLEU-1 to 4 over the whole set, each caption measured against the reference closest to it in length."""
    length = sum(len(caption) for caption, _ in clips)
    expected = sum(
        min((abs(len(truth) - len(caption)), len(truth)) for truth in truths)[1] for caption, truths in clips
    )
    brevity = math.exp(min(0, 1 - expected / length)) if length else 0
    scores, product = [], 1.0
    for index, order in enumerate(ORDERS):
        matched = sum(
            min(uses, max(truth.ngrams[index][gram] for truth in truths))
            for caption, truths in clips
            for gram, uses in caption.ngrams[index].items()
        )
        product *= matched / max(1, sum(caption.ngrams[index].total() for caption, _ in clips))
        scores.append(brevity * product ** (1 / order))
    return scores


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
