"""Carry, majority-on, real values, imbalance, rewards, drift and the optimal rules."""

from itertools import product

import numpy as np
import pytest

from linkagelab.problems.drift import DriftedProblem
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.optimal import optimal_rules
from linkagelab.problems.rewards import expected_rewards
from linkagelab.problems.spec import ProblemSpec


def problem(high, blocks, **keys):
    return Problem(ProblemSpec(high=high, blocks=blocks, **keys))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_carry_is_the_overflow_of_a_sum():
    first, second = np.divmod(np.arange(256), 16)
    assert np.array_equal(problem("carry", 8).enumerate()[1], first + second > 15)


@pytest.mark.parametrize("blocks", [4, 5, 301])
def test_majority_on_needs_more_than_half(blocks, rng):
    rows, labels = problem("majority-on", blocks).sample(500, rng)
    assert np.array_equal(labels, rows.mean(axis=1) > 0.5)


def test_a_real_valued_problem_is_its_bits_behind_a_threshold(rng):
    shape = {"low": "parity", "block_size": 3, "coding": "shuffled"}
    rows, labels = problem("multiplexer", 6, real=True, threshold=0.3, **shape).sample(500, rng)
    assert len(np.unique(rows)) == rows.size
    assert np.array_equal(labels, problem("multiplexer", 6, **shape).label(rows >= 0.3))


def test_a_checkerboards_neighbours_differ():
    centres = np.array(list(product([1 / 6, 3 / 6, 5 / 6], repeat=2)))
    assert problem("checkerboard", 2, divisions=3).label(centres).tolist() == [0, 1] * 4 + [0]


def test_imbalance_thins_the_last_class(rng):
    rows, labels = problem("multiplexer", 11, imbalance=128).sample(129_000, rng)
    assert len(rows) == 129_000
    assert 900 < labels.sum() < 1100


def test_the_six_multiplexer_has_eight_layers_and_a_right_action_earns_300_more():
    layered = problem("multiplexer", 6, rewards="layered")
    rows, labels = layered.enumerate()
    rewards = expected_rewards(layered, rows, labels)
    layers = 100 * (4 * rows[:, 0].astype(int) + 2 * rows[:, 1] + labels)
    assert rewards[np.arange(64), 1 - labels] == pytest.approx(layers)
    assert rewards[np.arange(64), labels] == pytest.approx(layers + 300)


def test_a_drifting_bit_is_read_negated():
    plain = problem("multiplexer", 6, drift="bit", drift_at=10)
    rows = plain.enumerate()[0]
    assert np.array_equal(
        DriftedProblem(plain, 2).label(rows), plain.label(rows ^ [1, 1, 0, 0, 0, 0])
    )


def most_general_accurate(generator):
    rows, labels = generator.enumerate()
    accurate = set()
    for symbols in product("01#", repeat=generator.n_bits):
        fixed = [j for j, symbol in enumerate(symbols) if symbol != "#"]
        matched = (rows[:, fixed] == [int(symbols[j]) for j in fixed]).all(axis=1)
        if len(set(labels[matched])) == 1:
            accurate.add("".join(symbols))
    return {
        c
        for c in accurate
        if not any(s != "#" and f"{c[:j]}#{c[j + 1 :]}" in accurate for j, s in enumerate(c))
    }


@pytest.mark.parametrize(
    "generator",
    [
        problem("carry", 2),
        problem("carry", 6),
        problem("majority-on", 4),
        problem("majority-on", 5, irrelevant=1),
        problem("majority-on", 3, low="parity", block_size=2, coding="shuffled"),
        problem("parity", 3, irrelevant=2),
        problem("count-ones", 3),
        problem("decoder", 2, low="position", block_size=3),
    ],
    ids=lambda generator: generator.spec.high,
)
def test_optimal_conditions_equal_a_brute_force_search(generator):
    assert {c for c, _ in optimal_rules(generator)} == most_general_accurate(generator)


def test_a_multiplexers_optimal_rules_do_not_overlap():
    rules = optimal_rules(problem("multiplexer", 6))
    assert len(rules) == 16
    assert ("10##1#", 0) in rules
    assert {c for c, _ in rules} < most_general_accurate(problem("multiplexer", 6))


def test_too_many_optimal_rules_are_refused():
    with pytest.raises(ValueError, match="more than"):
        optimal_rules(problem("parity", 1, low="parity", block_size=60))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"high": "carry", "blocks": 5}, "must be even"),
        ({"high": "parity", "blocks": 2, "divisions": 4}, "needs high: checkerboard"),
        ({"high": "parity", "blocks": 2, "threshold": 0.2}, "needs real: true"),
        ({"high": "parity", "blocks": 2, "drift": "bit"}, "needs drift_at"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(keys, message):
    with pytest.raises(ValueError, match=message):
        ProblemSpec(**keys)
