"""Two systems' captions of the same clips: scores with intervals, and where they differ."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.evaluation.intervals import Estimate
from core.evaluation.metrics import LABELS, DocumentFrequencies, Sentence, clip_statistics, pooled_scores
from core.text import FUNCTION_WORDS

MEASURES = ("bleu4", "rouge_l", "cider")
RESAMPLES = 1000
LISTED = 12
EXPECTED_SHARE = 0.25  # a word is missed if at least this share of the references use it


@dataclass(frozen=True)
class Habits:
    length: float  # words a caption
    distinct_captions: float  # as a share of all
    vocabulary: int
    invented: list[tuple[str, list[int]]]  # words in no reference of their clip, with those clips
    missed: list[tuple[str, list[int]]]


@dataclass(frozen=True)
class Comparison:
    scores: dict[str, tuple[Estimate, ...]]  # the first system's, the second's, and the first minus the second
    ciders: dict[int, tuple[float, float]]  # by clip, from the first system's largest win to its largest loss
    habits: tuple[Habits, ...]


def compare(first: Mapping[int, str], second: Mapping[int, str], references: Mapping[int, Sequence[str]]) -> Comparison:
    """On the clips of `references`, which also give CIDEr its document frequencies."""
    from scipy.stats import bootstrap  # slow to import

    clips = list(references)
    truths = [[Sentence(text) for text in references[clip]] for clip in clips]
    frequencies = DocumentFrequencies.of(truths)
    said = [[Sentence(system[clip]) for clip in clips] for system in (first, second)]
    statistics = [clip_statistics(sentences, truths, frequencies) for sentences in said]

    def measured(drawn: NDArray[np.intp]) -> NDArray[np.float64]:
        weights = np.bincount(drawn, minlength=len(clips)) / len(clips)
        ours, theirs = (
            np.array([getattr(pooled_scores(weights @ rows), name) for name in MEASURES]) for rows in statistics
        )
        return np.stack([ours, theirs, ours - theirs], 1)

    everything = np.arange(len(clips))
    interval: Any = bootstrap(
        [everything], measured, n_resamples=RESAMPLES, vectorized=False, batch=50, method="percentile", rng=0
    )
    estimates = np.stack([measured(everything), *interval.confidence_interval], -1).tolist()
    ciders = zip(clips, zip(*((100 * rows[:, -1]).tolist() for rows in statistics), strict=True), strict=True)
    return Comparison(
        {LABELS[name]: tuple(Estimate(*cell) for cell in row) for name, row in zip(MEASURES, estimates, strict=True)},
        dict(sorted(ciders, key=lambda item: item[1][1] - item[1][0])),
        tuple(_habits(clips, sentences, truths) for sentences in said),
    )


def _habits(clips: list[int], said: list[Sentence], truths: list[list[Sentence]]) -> Habits:
    invented: dict[str, list[int]] = {}
    missed: dict[str, list[int]] = {}
    for clip, caption, references in zip(clips, said, truths, strict=True):
        users = Counter(word for reference in references for word in reference.ngrams[0])
        expected = {word for word, count in users.items() if count >= EXPECTED_SHARE * len(references)}
        for tally, words in ((invented, set(caption.tokens) - users.keys()), (missed, expected - set(caption.tokens))):
            for word in words - FUNCTION_WORDS:
                tally.setdefault(word, []).append(clip)
    most = [sorted(tally.items(), key=lambda item: (-len(item[1]), item[0]))[:LISTED] for tally in (invented, missed)]
    distinct = len({tuple(caption.tokens) for caption in said}) / len(said)
    return Habits(fmean(map(len, said)), distinct, len({word for caption in said for word in caption.tokens}), *most)
