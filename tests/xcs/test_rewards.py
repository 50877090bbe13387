"""Rewards other than 1000 and 0, and thresholds that lie inside a bin."""

import numpy as np
import pytest

from linkagelab import XCSClassifier


def multiplexer(n, seed, threshold=None):
    numbers = np.random.default_rng(seed).random((n, 6))
    bits = (numbers > (threshold or 0.5)).astype(int)
    return numbers if threshold else bits, bits[np.arange(n), 2 + 2 * bits[:, 0] + bits[:, 1]]


def small(**settings):
    return XCSClassifier(**{"population_size": 2000, "random_state": 0, **settings})


@pytest.mark.parametrize("offset", [0, -2000])
def test_layered_rewards_are_predicted_and_compacted(offset):
    X, y = multiplexer(30_000, 0)
    rewards = offset + (X[:, :2] @ [400, 200] + 100 * y)[:, None] + 300 * np.eye(2)[y]
    model = small().partial_fit(X, y, rewards=rewards)
    np.testing.assert_allclose(model.predict_payoff(X[:200]), rewards[:200], atol=20)
    assert model.score(X, y) == 1 and model.predict_proba(X).min() >= 0
    assert model.n_compact_rules_ == 8


def test_noisy_rewards_are_averaged():
    X, y = multiplexer(40_000, 0)
    rewards = np.random.default_rng(1).normal(1000 * np.eye(2)[y], 250)
    assert small().partial_fit(X, y, rewards=rewards).score(X, y) >= 0.99


def test_with_rewards_the_labels_teach_nothing():
    X, y = multiplexer(10_000, 0)
    right, wrong = (small().partial_fit(X, z, rewards=1000 * np.eye(2)[y]) for z in (y, y[::-1]))
    assert right.rules(compact=False).equals(wrong.rules(compact=False))


def test_guidance_finds_blocks_from_rewards():
    X = np.random.default_rng(0).integers(2, size=(20_000, 20))
    y = np.where(X[:, 3] ^ X[:, 17], X[:, 0] ^ X[:, 9], X[:, 5] ^ X[:, 12])
    model = small().partial_fit(X, y, rewards=40 + 500 * np.eye(2)[y])
    assert {j for block in model.blocks_ for j in block} == {0, 3, 5, 9, 12, 17}


def test_bad_rewards_are_named():
    with pytest.raises(ValueError, match=r"rows by classes, \(2, 2\)"):
        small().fit([[0], [1]], [0, 1], rewards=[[1], [2]])
    with pytest.raises(ValueError, match="rewards contains NaN"):
        small().fit([[0], [1]], [0, 1], rewards=[[1, np.nan], [2, 0]])
    with pytest.raises(ValueError, match="in every call"):
        small().partial_fit([[0], [1]], [0, 1]).partial_fit([[0]], [0], rewards=[[1, 0]])


def test_cuts_move_to_the_thresholds():
    train, test = multiplexer(70_000, 0, threshold=0.36), multiplexer(20_000, 1, threshold=0.36)
    moved, fixed = (
        small(population_size=5000, crossover="uniform", adaptive_bins=adaptive).partial_fit(*train)
        for adaptive in (True, False)
    )
    assert moved.score(*test) >= 0.995 > fixed.score(*test)


def test_cuts_do_not_chase_label_noise():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(2, size=3000), rng.random((3000, 4))])
    y = (X[:, 0] == 1) ^ (rng.random(3000) < 0.1)
    moved, fixed = (
        small(crossover="uniform", steps=40_000, adaptive_bins=adaptive).fit(X, y).encoder_.columns
        for adaptive in (True, False)
    )
    cuts = [np.concatenate([column.cuts for column in columns]) for columns in (moved, fixed)]
    assert np.mean(cuts[0] != cuts[1]) < 0.05


def test_moving_cuts_do_not_depend_on_the_batches():
    X, y = multiplexer(20_000, 0, threshold=0.36)
    models = [small(crossover="uniform").partial_fit(X[:1000], y[:1000]) for _ in range(2)]
    first = models[0].encoder_
    for model, batches in zip(models, (1, 19), strict=True):
        for part in np.split(np.arange(1000, len(y)), batches):
            model.partial_fit(X[part], y[part])
    assert first != models[0].encoder_ == models[1].encoder_
    assert models[0].rules(compact=False).equals(models[1].rules(compact=False))
