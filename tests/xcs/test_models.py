"""ECGA and BOA recover planted structure, and their samplers reach the model's distribution."""

import numpy as np
import pytest

from linkagelab import XCSClassifier
from linkagelab.kernels.bits import pack, unpack
from linkagelab.kernels.random import kernel_state
from linkagelab.xcs import boa, ecga
from linkagelab.xcs.model import (
    Encoding,
    PopulationModel,
    encoded_sample,
    make_encoding,
    make_network,
    no_parents,
)
from linkagelab.xcs.population import living
from linkagelab.xcs.sampling import copy_groups, make_sampler, sample_network

RNG = kernel_state(np.random.default_rng(1))


def columns(rows):
    return pack(np.vstack([rows.T, np.ones(len(rows))]).astype(bool))


def planted(n=4000):
    """Variables 0, 3, 5 are noisy copies; 1 and 6 are opposites; 2 and 4 are independent."""
    rng = np.random.default_rng(0)
    rows = rng.integers(2, size=(n, 7))
    rows[:, [3, 5]] = rows[:, [0]] ^ (rng.random((n, 2)) < 0.1)
    rows[:, 6] = 1 - rows[:, 1]
    return rows


def distribution(rows):
    return np.bincount(rows @ 2 ** np.arange(rows.shape[1]), minlength=2 ** rows.shape[1]) / len(
        rows
    )


def distance(first, second):
    return abs(distribution(first) - distribution(second)).sum() / 2


def draw(network, local=None, mcmc_steps=0, n=4000):
    position, nothing = np.arange(len(network.order)), np.zeros((0, 1), np.uint64)
    model = PopulationModel(
        Encoding(position, np.zeros(1), np.zeros(1), True), nothing, nothing, network
    )
    sampler = make_sampler(model, 0 if local is None else len(local))
    if local is not None:
        sampler.encoded[2:] = pack(local.astype(bool))
    drawn = []
    for _ in range(n):
        sampler.encoded[:2] = 0
        sample_network(network, position, sampler, mcmc_steps, RNG)
        drawn.append(sampler.encoded[:2].copy())
    return unpack(np.concatenate(drawn))[:, position].astype(int)


def test_ecga_finds_the_planted_groups():
    assert ecga.learn_groups(columns(planted())) == [[0, 3, 5], [1, 6], [2], [4]]


def test_boa_finds_the_planted_edges():
    parents = boa.learn_network(columns(planted())).parents
    edges = {frozenset((c, p)) for c, row in enumerate(parents.tolist()) for p in row if p < 7}
    assert edges == {frozenset(edge) for edge in [(0, 3), (0, 5), (1, 6)]}


def test_boa_merges_leaves_that_a_tree_would_keep_apart():
    rng = np.random.default_rng(0)
    rows = rng.integers(2, size=(4000, 4))
    rows[:, 3] = rng.random(4000) < np.where(rows[:, :3].all(axis=1), 0.95, 0.02)
    network = boa.learn_network(columns(rows))
    assert distance(draw(network), rows) < 0.04
    leaves = np.array([len(set(row)) for row in network.leaf_of.tolist()])
    assert (
        leaves <= (network.parents < 4).sum(axis=1)
    ).any()  # a tree has more than it has parents


@pytest.mark.parametrize("method", ["boa", "ecga"])
def test_forward_sampling_reaches_the_distribution(method):
    rows = planted()
    packed = columns(rows)
    if method == "boa":
        network = boa.learn_network(packed)
    else:
        network = ecga.as_network(ecga.learn_groups(packed), packed)
    assert distance(draw(network), rows) < 0.07


def test_copying_groups_gives_the_product_of_their_marginals():
    donors = pack(np.array([[0, 0, 0], [0, 0, 0], [0, 0, 1], [1, 1, 1]], bool))
    groups = pack(np.array([[1, 1, 0], [0, 0, 1]], bool))
    drawn = np.zeros((8000, 1), np.uint64)
    for bits in drawn:
        copy_groups(groups, donors, bits, RNG)
    expected = np.array([3, 0, 0, 1, 3, 0, 0, 1]) / 8
    np.testing.assert_allclose(distribution(unpack(drawn)[:, :3]), expected, atol=0.02)


def chain():
    """P(a) = 0.5; P(b | a) = 0.2 or 1."""
    leaf_of = np.zeros((2, 256))
    leaf_of[1, :2] = 1, 2
    parents = no_parents(2)
    parents[1, 0] = 0
    return make_network(parents, np.array([0, 1]), leaf_of, np.array([0.5, 0.2, 1]))


def test_mcmc_reaches_the_distribution_kept_off_zero_and_one():
    low, high = 0.05 + 0.9 * 0.2, 0.95
    expected = np.array([1 - low, 1 - high, low, high]) / 2
    np.testing.assert_allclose(distribution(draw(chain(), mcmc_steps=100)), expected, atol=0.02)


def test_local_rules_set_the_probabilities_of_the_leaves_they_reach():
    local = np.array([[0, 1]] * 9 + [[0, 0]] * 3)
    np.testing.assert_allclose(distribution(draw(chain(), local)), [0.25, 0, 0.75, 0], atol=0.02)
    # MCMC also visits a = 1, where no local rule speaks and the global probability holds.
    walked = draw(chain(), local, mcmc_steps=100)
    assert walked[walked[:, 0] == 1, 1].mean() == pytest.approx(0.95, abs=0.04)


def test_the_two_bit_encoding_holds_specificity_value_and_the_advocated_class():
    X = np.random.default_rng(0).integers(2, size=(3000, 30))
    system = XCSClassifier(500, crossover="uniform", random_state=0).partial_fit(X, X[:, 0]).system_
    genes, rules = system.genes()
    encoding = make_encoding(system.layout)
    sample = encoded_sample(system.population, living(system.population), encoding, RNG)
    bits = unpack(sample)[:, encoding.position]
    values, markers, symbols = bits[:, 0:-1:2], bits[:, 1::2], genes[:, :-1, 0]
    assert (markers == (symbols >= 0)).all()
    assert (values[markers] == (symbols[markers] == 0)).all()
    assert values[~markers].mean() == pytest.approx(0.5, abs=0.03)
    assert (bits[:, -1] == (genes[:, -1, 0] == 0) ^ (rules["prediction"] < 500)).all()
