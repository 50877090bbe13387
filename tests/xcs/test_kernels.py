"""The kernels beside a few lines of plain reference code."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from linkagelab import XCSClassifier
from linkagelab.kernels.bits import unpack
from linkagelab.kernels.random import geometric, geometric_scale, kernel_state, uniform
from linkagelab.xcs.conditions import genome_of
from linkagelab.xcs.deletion import choose_for_deletion
from linkagelab.xcs.matching import form_action_set, make_sets, match
from linkagelab.xcs.population import find, living
from linkagelab.xcs.selection import hold_tournaments, spin_wheel
from linkagelab.xcs.settings import BLOCKWISE, ONE_POINT, TWO_POINT
from linkagelab.xcs.subsumption import subsume_action_set
from linkagelab.xcs.update import update
from linkagelab.xcs.variation import cross, make_operators, mutate


def table(seed, rows=300, columns=7, values=3, classes=3):
    """Bits, categories and numbers with gaps, by turns."""
    rng = np.random.default_rng(seed)
    X = np.empty((rows, columns), object)
    X[:, 0::3] = rng.integers(2, size=X[:, 0::3].shape)
    X[:, 1::3] = rng.integers(values, size=X[:, 1::3].shape).astype(str)
    X[:, 2::3] = np.where(rng.random(X[:, 2::3].shape) < 0.1, np.nan, rng.random(X[:, 2::3].shape))
    return X, (
        X[:, 0].astype(int) + (rng.random(rows) < 0.2) * rng.integers(9, size=rows)
    ) % classes


def trained(population_size=400):
    X, y = table(0)
    model = XCSClassifier(population_size, steps=3000, crossover="uniform", random_state=0)
    return model.fit(X, y).system_, model.encoder_.codes(X)


def action_set(system, codes, action):
    sets = make_sets(system.population)
    match(system.population, system.layout, codes, sets)
    size = form_action_set(system.population, system.layout, action, sets)
    return sets, sets.members[:size]


def assert_follows(draws, outcomes, weights):
    observed = np.array([np.sum(draws == outcome) for outcome in outcomes])
    expected = weights / weights.sum() * len(draws)
    assert observed.sum() == len(draws)
    rare = expected < 5
    if rare.any():
        observed, expected = (np.append(x[~rare], x[rare].sum()) for x in (observed, expected))
    assert chisquare(observed, expected).pvalue > 0.001


def test_action_sets_equal_a_scan_of_the_population():
    system, rows = trained(population_size=3000)
    genes, _ = system.genes()
    low, high = genes[..., 0], genes[..., 1]
    for codes in rows[:60]:
        for action in range(3):
            values = np.append(codes, action)
            matches = ((low < 0) | ((low <= values) & (values <= high))).all(axis=1)
            _, members = action_set(system, codes, action)
            assert sorted(members) == living(system.population)[matches].tolist()


def test_payoffs_are_fitness_weighted_predictions():
    system, rows = trained()
    payoffs = system.payoffs(rows[:20])
    for codes, row in zip(rows, payoffs, strict=False):
        for action in range(3):
            rules = system.population.rules[action_set(system, codes, action)[1]]
            if len(rules):
                mean = np.average(rules["prediction"], weights=rules["fitness"])
                assert row[action] == pytest.approx(mean, rel=1e-4, abs=1e-2)


@pytest.mark.parametrize("reward", [0, 1000, -3.5])
def test_updates_follow_the_textbook_with_the_error_first(reward):
    system, rows = trained()
    for codes in rows[:30]:
        sets, members = action_set(system, codes, 1)
        if not len(members):
            continue
        old = system.population.rules[members]
        update(system.population, sets, len(members), np.float32(reward), system.settings)
        new = system.population.rules[members]

        rate = np.maximum(1 / (old["experience"] + 1), 0.2)
        error = old["error"] + rate * (abs(reward - old["prediction"]) - old["error"])
        accuracy = (error.clip(10) / 10) ** -5 * old["numerosity"]
        expected = {
            "experience": old["experience"] + 1,
            "error": error,
            "prediction": old["prediction"] + rate * (reward - old["prediction"]),
            "set_size": old["set_size"] + rate * (old["numerosity"].sum() - old["set_size"]),
            "fitness": old["fitness"] + 0.2 * (accuracy / accuracy.sum() - old["fitness"]),
        }
        for field, values in expected.items():
            slack = 1e-12 if field == "fitness" else 1e-3
            np.testing.assert_allclose(new[field], values, rtol=1e-4, atol=slack)


def test_tournament_winners_are_distributed_as_in_real_tournaments():
    system, rows = trained()
    sets, members = action_set(system, rows[0], 0)
    rules = system.population.rules[members]
    winners, copies = np.zeros(50_000, np.int64), int(rules["numerosity"].sum())
    state = system.population, sets, len(members), copies
    hold_tournaments(*state, winners, system.settings, system.rng)

    order = np.lexsort((members, rules["fitness"] / rules["numerosity"].astype("f4")))[::-1]
    sits_out = 0.6 ** rules["numerosity"][order]
    wins = (1 - sits_out) * np.cumprod([1, *sits_out[:-1]])
    assert len(members) > 5
    assert_follows(winners, members[order], wins)


def test_roulette_winners_follow_fitness():
    system, rows = trained()
    rules, members = system.population.rules, action_set(system, rows[0], 0)[1]
    winners = np.zeros(50_000, np.int64)
    spin_wheel(rules, members, winners, system.rng)
    assert_follows(winners, members, rules["fitness"][members].astype(float))


def test_the_most_general_accurate_rule_absorbs_those_that_it_covers():
    system, rows = trained(population_size=3000)
    population, absorbed = system.population, 0
    population.rules["error"][::3], population.rules["experience"][::3] = 0, 21
    for codes in rows[:20]:
        members = action_set(system, codes, 1)[1]
        before, rules = members.copy(), population.rules[members]
        rejected = unpack(population.genomes[members])
        able = np.flatnonzero((rules["error"] < 10) & (rules["experience"] > 20))
        general = able[rejected[able].sum(axis=1).argmin()]
        covered = (rejected[general] <= rejected).all(axis=1)
        size = subsume_action_set(population, members, system.settings)
        assert set(members[:size]) == {before[general], *before[~covered]}
        assert population.rules[before[general]].numerosity == rules["numerosity"][covered].sum()
        absorbed += covered.sum() - 1
    assert absorbed


def test_the_gradient_form_scales_a_step_by_the_share_of_fitness():
    system, rows = trained()
    sets, members = action_set(system, rows[0], 1)
    system.population.rules["experience"][members] = 9
    old, settings = system.population.rules[members], system.settings._replace(gradient=True)
    update(system.population, sets, len(members), np.float32(77), settings)
    step = 0.2 * old["fitness"] / old["fitness"].sum() * (77 - old["prediction"])
    new = system.population.rules[members]
    np.testing.assert_allclose(new["prediction"], old["prediction"] + step, rtol=1e-4)


def test_deletions_are_distributed_as_on_a_plain_roulette_wheel():
    system, _ = trained()
    population, slots = system.population, living(system.population)
    victims = [choose_for_deletion(population, system.settings, system.rng) for _ in range(40_000)]

    rules = population.rules[slots]
    mean = rules["fitness"].sum(dtype=float) / rules["numerosity"].sum()
    fitness = rules["fitness"] / rules["numerosity"]
    poor = (rules["experience"] > 20) & (fitness < 0.1 * mean)
    votes = rules["set_size"] * rules["numerosity"] * np.where(poor, mean / fitness, 1)
    assert poor.any()
    assert_follows(np.array(victims), slots, votes)


def test_geometric_draws_invert_the_distribution():
    ours, reference = (kernel_state(np.random.default_rng(7)) for _ in range(2))
    geometric(ours, 1.0)  # each call prepares the next
    for _ in range(5000):
        failures = int(math.log(1 - uniform(reference)) / math.log(0.99))
        assert geometric(ours, geometric_scale(0.01)) == failures
    assert geometric(ours, geometric_scale(1)) == 0
    assert geometric(ours, geometric_scale(0)) == 2**40


def bit_system(columns):
    model = XCSClassifier(50, crossover="uniform", dont_care_rate=0, random_state=0)
    system = model.partial_fit(np.zeros((1, columns), int), [0], classes=[0, 1]).system_
    return system, system.population.genomes[0].copy()


def specified(system, genome):
    return unpack(genome)[system.layout.marker[:-1]]


@pytest.mark.parametrize(("kind", "most_cuts"), [(ONE_POINT, 1), (TWO_POINT, 2)])
def test_point_crossovers_swap_one_stretch(kind, most_cuts):
    system, specific = bit_system(40)
    cuts = set()
    for _ in range(200):
        offspring = np.array([specific, specific & action_field(system)])
        cross(system.layout, system.operators, kind, offspring, system.rng)
        first, second = (specified(system, child) for child in offspring)
        assert (first ^ second).all()
        cuts.add(np.count_nonzero(np.diff(first)))
    assert max(cuts) == most_cuts


def action_field(system):
    return genome_of(system.layout, range(system.layout.start[-1], system.layout.marker[-1] + 1))


def test_blockwise_crossover_swaps_whole_blocks_half_the_time():
    system, specific = bit_system(30)
    blocks = [[j, j + 10, j + 20] for j in range(10)]
    operators = make_operators(np.zeros(30), 0, blocks, ["crossover"])
    kept = []
    for _ in range(400):
        offspring = np.array([specific, specific & action_field(system)])
        cross(system.layout, operators, BLOCKWISE, offspring, system.rng)
        kept.append(specified(system, offspring[0]).reshape(3, 10))
    assert (np.array(kept) == np.array(kept)[:, :1]).all()
    assert np.mean(kept) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("free", "flipped"), [(True, 0.1), (False, 0)])
def test_free_mutation_picks_either_other_symbol_and_niche_mutation_keeps_matching(free, flipped):
    system, zeros = bit_system(30)
    operators = make_operators(np.zeros(30), 0.2, [], [])
    settings, codes = system.settings._replace(free_mutation=free), np.zeros(30, np.uint16)
    children = np.tile(zeros, (500, 2, 1))
    for offspring in children:
        mutate(system.layout, operators, codes, offspring, 0, settings, system.rng)
    bits = unpack(children)
    assert bits[..., system.layout.start[:-1]].mean() == pytest.approx(flipped, abs=0.01)
    assert bits[..., system.layout.marker[:-1]].mean() == pytest.approx(0.8 + flipped, abs=0.01)


@given(
    seed=st.integers(0, 1000),
    columns=st.integers(1, 40),
    values=st.sampled_from([1, 2, 5, 61, 62, 63, 150]),
    classes=st.integers(1, 9),
    size=st.integers(1, 700),
    crossover=st.sampled_from(["none", "uniform", "one-point", "two-point", "ecga", "boa"]),
    local_sample=st.sampled_from([0, 3, 17]),
    mcmc_steps=st.sampled_from([0, 5]),
    selection=st.sampled_from(["tournament", "roulette"]),
    action_set_subsumption=st.booleans(),
)
def test_population_invariants(seed, columns, values, classes, size, **settings):
    model = XCSClassifier(size, steps=1500, model_interval=600, random_state=seed, **settings)
    system = model.fit(*table(seed, 200, columns, values, classes)).system_
    population, slots = system.population, living(system.population)
    totals, rules = population.totals[0], population.rules[slots]

    assert totals.numerosity == rules["numerosity"].sum() <= size
    assert totals.rules == len(slots)
    assert totals.fitness == pytest.approx(rules["fitness"].sum(dtype=float), abs=1e-9)
    assert totals.votes == population.votes.sum() == population.vote_sums.sum()
    assert [find(population, genome) for genome in population.genomes[slots]] == slots.tolist()
    alive = unpack(population.occupied)
    assert np.flatnonzero(alive).tolist() == slots.tolist()
    indexed = unpack(population.genomes)[:, 64 * population.first_indexed :]
    assert (indexed & alive[:, None] == unpack(population.rejects).T).all()
    for field, top in [("prediction", 1000), ("error", 1000), ("fitness", 1)]:
        assert ((rules[field] >= 0) & (rules[field] <= top)).all()
    genes, _ = system.genes()
    assert (genes[:, -1, 0] == genes[:, -1, 1]).all() and (genes[:, -1, 0] >= 0).all()
    assert (genes[..., 1] < system.layout.marker - system.layout.start).all()


@pytest.mark.parametrize("crossover", ["uniform", "two-point", "ecga", "guided"])
def test_matching_in_batches_changes_no_result(monkeypatch, crossover):
    X, y = table(0, columns=13, values=70)
    unseen, _ = table(1, columns=13, values=90)
    monkeypatch.setattr("linkagelab.xcs.system.BATCH_ROWS", 150)
    models = []
    for wide_genome in (10**6, 0):
        monkeypatch.setattr("linkagelab.xcs.system.WIDE_GENOME", wide_genome)
        model = XCSClassifier(700, crossover=crossover, model_interval=900, random_state=0)
        model.set_params(steps=2500).fit(X[:50], y[:50])
        models.append(model.partial_fit(X, y))  # which brings new categories
    indexed, batched = models
    assert batched.system_.population.first_indexed > indexed.system_.population.first_indexed
    np.testing.assert_equal(batched.system_.genes(), indexed.system_.genes())
    np.testing.assert_equal(batched.predict_payoff(unseen), indexed.predict_payoff(unseen))


SMALL_RUNS = """
import numpy as np
from linkagelab import XCSClassifier
rng = np.random.default_rng(0)
X = np.column_stack([rng.integers(2, size=(60, 4)), rng.random(60)])
y = X[:, 0] != X[:, 1]
for settings in [
    dict(crossover="two-point"),
    dict(crossover="guided", blocks=[[0, 1]]),
    dict(crossover="ecga"),
    dict(crossover="none", selection=lambda rules, rng: int(rng.random() * len(rules))),
    dict(crossover="uniform", selection="roulette", action_set_subsumption=True),
    dict(crossover="boa"),
    dict(crossover="boa", mcmc_steps=3),
]:
    model = XCSClassifier(60, steps=500, model_interval=300, random_state=0, **settings).fit(X, y)
    print(model.n_rules_, model.links_, model.predict(X).astype(int))
wide = np.column_stack([X, rng.random((60, 70))])
model = XCSClassifier(60, steps=70, crossover="uniform", random_state=0).fit(wide, y)
print(model.system_.batched, model.n_rules_, model.predict(wide).astype(int))
"""


def small_runs(**environment):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", SMALL_RUNS]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_plain_python_gives_what_the_compiled_kernels_give():
    assert small_runs(NUMBA_DISABLE_JIT="1") == small_runs()


@pytest.mark.system
@pytest.mark.parametrize("setting", [{"NUMBA_BOUNDSCHECK": "1"}, {"NUMBA_CPU_NAME": "generic"}])
def test_bounds_checks_and_a_generic_cpu_change_nothing(setting):
    assert small_runs(**setting) == small_runs()
