"""Seeded miniatures of the benchmark `interactions_simulated`: false findings, power, coverage."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks import simulations
from benchmarks.coverage import SAMPLINGS, covered
from benchmarks.interactions_simulated import told_the_term
from benchmarks.simulations import NULLS
from linkagelab.interactions.measure import measure_interaction

MINIATURES = {
    "classes": (
        "neighbours, 20% missing",
        "probit SNPs",
        "small",
        "five visits a subject",
        "cases copied",
        "3 classes, softmax",
    ),
    "numbers": (
        "log-normal",
        "heavy tails",
        "variance follows a number",
        "variance follows a rare pair",
        "named subjects, continuous",
        "small, continuous",
    ),
}


def smaller(scenario, rows):
    return replace(scenario, rows=min(scenario.rows, rows))


@pytest.mark.parametrize("target", MINIATURES)
def test_false_interactions_are_no_more_common_than_alpha(target):
    """Of 24 fits, a rate of alpha passes 99 times in 100, and five times that rate once."""
    alpha, scenarios = 0.1, [smaller(NULLS[name], 600) for name in MINIATURES[target]]
    fits = [s.interactions(seed, alpha=alpha) for s in scenarios for seed in range(4)]
    assert sum(map(bool, fits)) <= binom.isf(0.01, len(fits), alpha)


@pytest.mark.parametrize("name", ["neighbours, 5% missing", "probit SNPs", "chain of flags"])
def test_a_large_sample_does_not_turn_a_misfit_into_an_interaction(name):
    assert NULLS[name].false(NULLS[name].interactions(0)) == []


@pytest.mark.parametrize(
    "scenario",
    [simulations.BINARY_PAIRS["treatment x marker"], simulations.OTHER_PAIRS["numbers, product"]],
    ids=MINIATURES,
)
def test_the_search_finds_nearly_all_that_a_test_of_the_right_term_does(scenario):
    seeds = [seed for seed in range(6) if told_the_term(scenario.draw(seed)) < 0.01 / 45]
    found = sum(scenario.interactions(seed) == {frozenset((0, 1))} for seed in seeds)
    assert found >= len(seeds) - 1 >= 3


@pytest.mark.parametrize("name", [*MINIATURES["classes"], *MINIATURES["numbers"]])
def test_uncorrected_p_values_are_uniform_or_conservative(name):
    samples = map(smaller(NULLS[name], 600).draw, range(25))
    p_values = np.array(
        [measure_interaction(X, y, (0, 1), subjects=ids).p_value for X, y, ids in samples]
    )
    for level in (0.01, 0.05, 0.25):
        assert np.sum(p_values <= level) <= binom.isf(0.002, len(p_values), level)


@pytest.mark.parametrize("outcome", [simulations.logit, simulations.noisy])
def test_a_plain_product_gets_the_p_value_of_statsmodels(outcome):
    scenario = simulations.Scenario(
        4000, (simulations.flags(2),), lambda x: 0.25 * (x[0] - 0.5) * (x[1] - 0.5), outcome
    )
    for sample in map(scenario.draw, range(4)):
        ours = measure_interaction(sample.X, sample.y, (0, 1)).working_scale_p
        assert np.log(ours) == pytest.approx(np.log(told_the_term(sample)), rel=0.05, abs=0.05)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_intervals_cover_the_truth(sampling):
    hits = [covered(sampling, continuous=seed % 2 == 0, seed=seed) for seed in range(50)]
    assert 0.88 <= np.mean(hits) < 1
