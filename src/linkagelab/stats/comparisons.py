"""Tests between learners: on one problem's folds or runs, and over several problems."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from linkagelab.stats.intervals import CONFIDENCE, standard_error

SIGNIFICANCE = round(1 - CONFIDENCE, 10)
MAX_ARRANGEMENTS = 1000  # up to six runs against six, a rank test tries every one


def corrected_t_test(differences: Sequence[float], overlap: float) -> float:
    """The two-sided p-value of Nadeau and Bengio's test on the differences in paired folds."""
    if np.ptp(differences) == 0:
        return float(differences[0] == 0)
    t = np.mean(differences) / standard_error(differences, overlap)
    return float(2 * stats.t.sf(abs(t), len(differences) - 1))


class RankTest(NamedTuple):
    p_value: float
    first_larger: float  # the chance that a run of the first lies above one of the second


def rank_test(first: Sequence[float], second: Sequence[float]) -> RankTest:
    """Mann and Whitney's two-sided test between two learners' runs.

    Unsolved runs tie at infinity. With one budget for all runs, that is Gehan's test for
    censored times.
    """
    if len({*first, *second}) == 1:
        return RankTest(1.0, 0.5)
    few = math.comb(len(first) + len(second), len(first)) <= MAX_ARRANGEMENTS
    exact = few and min(len(first), len(second)) > 1
    method = stats.PermutationMethod(MAX_ARRANGEMENTS) if exact else "auto"
    test = stats.mannwhitneyu(first, second, method=method)
    return RankTest(float(test.pvalue), float(test.statistic) / (len(first) * len(second)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment."""
    order = np.argsort(p_values)
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()


class MeanRanks(NamedTuple):
    """Two learners differ if `p_value` is significant and their ranks are further apart than
    `critical_difference`.
    """

    ranks: list[float]  # 1 is best
    p_value: float
    critical_difference: float

    def cliques(self) -> list[list[int]]:
        """The largest sets of learners, best first, in which no two are shown to differ."""
        order = np.argsort(self.ranks, kind="stable").tolist()
        reach = self.critical_difference if self.p_value < SIGNIFICANCE else math.inf
        cliques: list[list[int]] = []
        for place, best in enumerate(order):
            clique = [j for j in order[place:] if self.ranks[j] - self.ranks[best] <= reach]
            if not cliques or clique[-1] != cliques[-1][-1]:
                cliques.append(clique)
        return cliques


def friedman(losses: np.ndarray) -> MeanRanks:
    """Friedman's test and Nemenyi's critical difference (Demšar, 2006).

    `losses` has a row a problem and a column a learner. For two learners the test is its exact
    form, the sign test.
    """
    n_problems, n_learners = losses.shape
    ranks = stats.rankdata(losses, axis=1)
    if not np.ptp(ranks):
        p_value = 1.0
    elif n_learners == 2:
        wins = (ranks == 1).sum(axis=0)
        p_value = stats.binomtest(wins[0], wins.sum()).pvalue
    else:
        p_value = stats.friedmanchisquare(*ranks.T).pvalue
    spread = math.sqrt(n_learners * (n_learners + 1) / (12 * n_problems))
    difference = stats.studentized_range.ppf(CONFIDENCE, n_learners, np.inf) * spread
    return MeanRanks(ranks.mean(axis=0).tolist(), float(p_value), float(difference))
