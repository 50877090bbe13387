import math

import numpy as np
import pytest
from scipy import stats

from linkagelab.stats.comparisons import MeanRanks, corrected_t_test, friedman, holm, rank_test


def test_the_corrected_t_test_shrinks_the_paired_one():
    differences = np.random.default_rng(0).normal(0.02, 0.02, 10)
    t = stats.ttest_1samp(differences, 0).statistic / math.sqrt(1 + 10 / 9)
    assert corrected_t_test(differences, 1 / 9) == pytest.approx(2 * stats.t.sf(abs(t), 9))
    assert corrected_t_test([0.0] * 5, 1 / 4) == 1


def fold_differences(rng, advantage):
    """Five times ten folds of two nearest-mean classifiers, each on an attribute of its own."""
    y = np.arange(200) % 2
    X = rng.normal(size=(200, 2)) + np.outer(y, [1, 1 + advantage])
    differences = []
    for _ in range(5):
        fold_of = rng.permutation(200) % 10
        for test in fold_of == np.arange(10)[:, None]:
            cut = (X[~test & (y == 0)].mean(axis=0) + X[~test & (y == 1)].mean(axis=0)) / 2
            errors = ((X[test] > cut) != y[test, None]).mean(axis=0)
            differences.append(errors[0] - errors[1])
    return differences


def test_repeated_folds_give_few_false_findings_and_see_a_real_difference():
    rng = np.random.default_rng(0)
    null = [fold_differences(rng, 0) for _ in range(150)]
    assert np.mean([corrected_t_test(d, 1 / 9) < 0.05 for d in null]) <= 0.06
    assert np.mean([corrected_t_test(d, 0) < 0.05 for d in null]) > 0.2
    assert (
        np.mean([corrected_t_test(fold_differences(rng, 1.2), 1 / 9) < 0.05 for _ in range(40)])
        > 0.7
    )


@pytest.mark.parametrize(("slowdown", "least", "most"), [(1, 0, 0.07), (2, 0.8, 1)])
def test_ten_censored_runs_give_few_false_findings_and_see_a_doubling(slowdown, least, most):
    drawn = np.ceil(
        10 * np.random.default_rng(0).lognormal(0, 0.4, (400, 2, 10)) * [[1], [slowdown]]
    )
    runs = np.where(drawn > 18, math.inf, drawn)
    assert least <= np.mean([rank_test(*pair).p_value < 0.05 for pair in runs]) <= most


def test_few_runs_get_the_exact_p_value_despite_ties():
    assert rank_test([1, 1, 1], [math.inf] * 3) == (pytest.approx(2 / 20), 0)
    assert rank_test([math.inf] * 3, [math.inf] * 3) == (1, 0.5)
    assert rank_test([2], [1]) == (1, 1)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_the_critical_difference_is_the_tabulated_one():
    """Nemenyi's critical value for four learners is 2.569."""
    result = friedman(np.tile([3, 1, 2, math.inf], (14, 1)))
    assert result.ranks == [3, 1, 2, 4]
    assert result.critical_difference == pytest.approx(2.569 * math.sqrt(20 / 84), abs=1e-3)
    assert result.p_value == pytest.approx(stats.chi2.sf(14 * 3, 3))
    assert result.cliques() == [[1, 2], [2, 0], [0, 3]]


def test_no_two_learners_differ_unless_friedmans_test_says_so():
    assert MeanRanks([1, 2, 3], 0.06, 1.5).cliques() == [[0, 1, 2]]
    assert friedman(np.zeros((5, 3))).p_value == 1
    assert friedman(np.tile([0, 1], (5, 1))).p_value == pytest.approx(2 / 32)


@pytest.mark.parametrize("n_learners", [2, 4])
@pytest.mark.parametrize(("advantage", "least", "most"), [(0, 0, 0.08), (2, 0.7, 1)])
def test_friedman_gives_few_false_findings_and_sees_a_winner(n_learners, advantage, least, most):
    rng = np.random.default_rng(0)
    losses = rng.normal(size=(150, 12, n_learners)) + rng.normal(0, 10, (150, 12, 1))
    losses[..., 0] -= advantage
    assert least <= np.mean([friedman(table).p_value < 0.05 for table in losses]) <= most
