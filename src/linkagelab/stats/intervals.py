"""95% confidence intervals for what runs and folds measure.

A run that never solves its problem counts as infinitely many steps, so an end can be infinite.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

CONFIDENCE = 0.95
RESAMPLES = 9999


class Interval(NamedTuple):
    low: float
    high: float


UNKNOWN = Interval(math.nan, math.nan)  # too few values to say


def median_interval(values: Sequence[float]) -> Interval:
    """From order statistics, so it holds for any distribution. It needs six values."""
    interval = stats.quantile_test(np.asarray(values, float)).confidence_interval(CONFIDENCE)
    return Interval(float(interval.low), float(interval.high))


def mean_interval(values: Sequence[float], overlap: float = 0) -> Interval:
    """Student's interval. `overlap` is as in `standard_error`."""
    if len(values) < 2:
        return UNKNOWN
    reach = stats.t.ppf((1 + CONFIDENCE) / 2, len(values) - 1) * standard_error(values, overlap)
    return Interval(float(np.mean(values) - reach), float(np.mean(values) + reach))


def standard_error(values: Sequence[float], overlap: float = 0) -> float:
    """Of the mean. Folds share training rows, so their scores vary less than fresh samples would.

    For these, `overlap` is the number of test rows over that of training rows (Nadeau and Bengio,
    2003).
    """
    return float(np.std(values, ddof=1) * math.sqrt(1 / len(values) + overlap))


def bootstrap_interval(statistic: Callable[..., np.ndarray], *samples: Sequence[float]) -> Interval:
    """The percentile bootstrap, with each sample resampled on its own.

    `statistic` takes an array for each sample, with a resample a row, and gives a number a row.
    Where that is undefined, as for one unsolved median over another, it widens both ends. The
    same values always give the same interval.
    """
    rng = np.random.default_rng(0)
    resamples = [rng.choice(np.sort(values), (RESAMPLES, len(values))) for values in samples]
    with np.errstate(invalid="ignore", divide="ignore"):
        estimates = statistic(*resamples)
    undefined, tail = np.isnan(estimates), (1 - CONFIDENCE) / 2
    return Interval(
        float(np.quantile(np.where(undefined, -np.inf, estimates), tail, method="lower")),
        float(np.quantile(np.where(undefined, np.inf, estimates), 1 - tail, method="higher")),
    )


def ratio_interval(first: Sequence[float], second: Sequence[float]) -> Interval:
    """For the first median over the second, of values that are not negative."""
    low, high = bootstrap_interval(
        lambda above, below: np.median(above, axis=1) / np.median(below, axis=1), first, second
    )
    return Interval(max(low, 0.0), high)
