import math

import numpy as np
import pytest
from scipy import stats

from linkagelab.pipeline import aggregate
from linkagelab.pipeline.records import Fold, ModelSummary


def folds(errors):
    return [Fold(90, 10, {"error": error}, ModelSummary()) for error in errors]


def test_the_corrected_test_is_a_paired_test_with_a_wider_variance():
    first, second = np.random.default_rng(0).uniform(0, 0.3, (2, 10))
    t = stats.ttest_rel(first, second).statistic * math.sqrt(0.1 / (0.1 + 1 / 9))
    p = aggregate.corrected_t_test(folds(first), folds(second))
    assert p == pytest.approx(2 * stats.t.sf(abs(t), 9))


def test_equal_learners_do_not_differ_and_a_constant_gap_does():
    assert aggregate.corrected_t_test(folds([0.1, 0.2]), folds([0.1, 0.2])) == 1
    assert aggregate.corrected_t_test(folds([0.5, 0.5]), folds([0.0, 0.0])) == 0


def test_holm_steps_down_and_stays_monotone():
    adjusted = aggregate.holm([0.01, 0.04, 0.03, 0.005, 0.6])
    assert adjusted == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])


def test_an_unsolved_run_counts_as_infinite(made_up):
    outcomes = {"uniform": [100_000] * 5 + [9e6] * 5, "informed": [100_000] * 6 + [9e6] * 4}
    table = aggregate.curve_table(made_up(["figure-1"], outcomes)[0]).set_index("learner")
    assert table.loc["uniform", ["solved", "median_steps"]].tolist() == [5, math.inf]
    assert table.loc["informed", ["solved", "median_steps"]].tolist() == [6, 100_000]


def test_links_are_scored_against_the_true_blocks(made_up):
    (results,) = made_up(["figure-4"])
    blocks = results.data["parity3-mux6"].true_blocks
    shares = aggregate.link_shares(results.series[0], blocks, 18)
    assert shares.iloc[[0, -1]].to_numpy().tolist() == [[0, 0], [1, 0]]
    matrix = aggregate.link_matrix(results.series[0], 1_500_000, 18)
    assert np.flatnonzero(matrix[6]).tolist() == [0, 12]
