"""How far reviewers agree with each other, and metrics with them. None stands for undefined."""

import pandas as pd
from nltk.metrics import AnnotationTask, interval_distance
from scipy.stats import kendalltau


def ordinal_alpha(reviewers: pd.Series, items: pd.Series, values: pd.Series) -> float | None:
    """Krippendorff's. His ordinal distance is the interval distance between mid-ranks of the pairable values."""
    pairable = items.duplicated(keep=False)
    ranks = values[pairable].rank()
    if ranks.nunique() < 2:
        return None
    return AnnotationTask(
        list(zip(reviewers[pairable], items[pairable], ranks, strict=True)), interval_distance
    ).alpha()


def kendall_tau(scores: pd.Series, ratings: pd.Series) -> float | None:
    """Tau-b, over the items that have a score."""
    scores, ratings = scores.dropna(), ratings[scores.notna()]
    return float(kendalltau(scores, ratings).statistic) if min(scores.nunique(), ratings.nunique()) > 1 else None
