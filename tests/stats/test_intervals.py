import math

import numpy as np
import pytest
from scipy import stats

from linkagelab.stats.intervals import mean_interval, median_interval, ratio_interval


def steps(rng, runs, median=400, budget=800):
    """Skewed, on the grid of the tests, and unsolved beyond the budget."""
    drawn = np.ceil(median * rng.lognormal(0, 0.5, runs) / 10) * 10
    return np.where(drawn > budget, math.inf, drawn)


def test_the_median_of_ten_lies_between_the_second_and_the_ninth():
    assert median_interval([math.inf, *range(9, 0, -1)]) == (2, 9)
    assert median_interval([1] * 6 + [math.inf] * 4) == (1, math.inf)
    assert np.isnan(median_interval([1, 2, 3, 4, 5])).all()


def test_the_median_is_covered():
    rng = np.random.default_rng(0)
    intervals = [median_interval(steps(rng, 30)) for _ in range(300)]
    assert np.mean([low <= 400 <= high for low, high in intervals]) >= 0.93
    assert np.mean([low <= 280 <= high for low, high in intervals]) <= 0.2


def test_the_mean_has_students_interval_and_overlap_widens_it():
    values = [0.1, 0.4, 0.2, 0.3, 0.25]
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values) == pytest.approx((low, high))
    assert np.ptp(mean_interval(values, 1 / 4)) == pytest.approx(1.5 * (high - low))
    assert np.isnan(mean_interval([0.1])).all()


def test_the_ratio_is_covered_and_a_doubling_is_seen():
    rng = np.random.default_rng(0)
    intervals = [ratio_interval(steps(rng, 30, 500), steps(rng, 30, 250)) for _ in range(100)]
    assert np.mean([low <= 2 <= high for low, high in intervals]) >= 0.9
    assert np.mean([low > 1 for low, _ in intervals]) >= 0.9


def test_unsolved_runs_open_the_ratio():
    never, always = [math.inf] * 30, [100] * 30
    assert ratio_interval(never, always) == (math.inf, math.inf)
    assert ratio_interval(always, never) == (0, 0)
    assert ratio_interval(never, never) == (0, math.inf)


def test_the_order_of_runs_does_not_move_the_ratio():
    first, second = np.random.default_rng(0).lognormal(size=(2, 30))
    assert ratio_interval(first, second) == ratio_interval(first[::-1], second[::-1])
