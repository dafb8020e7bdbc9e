"""A figure with its 95% interval, from resampling clips."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None  # None if there is only one clip
    high: float | None


def mean_estimate(by_clip: ArrayLike, resamples: int) -> Estimate:
    from scipy.stats import bootstrap  # slow to import

    values = np.asarray(by_clip, float)
    if len(values) < 2:
        return Estimate(float(values.mean()), None, None)
    drawn = bootstrap([values], np.mean, n_resamples=resamples, batch=500, method="percentile", rng=0)
    return Estimate(float(values.mean()), *map(float, drawn.confidence_interval))
