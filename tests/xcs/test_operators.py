"""Users' own operators, roulette selection and action-set subsumption."""

import pickle
import subprocess
import sys

import numba
import numpy as np
import pytest
from sklearn.base import clone

from linkagelab import XCSClassifier
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec
from linkagelab.xcs.custom import vary
from linkagelab.xcs.traits import XCSTraits

X, y = Problem(ProblemSpec(high="multiplexer", blocks=11)).enumerate()


@numba.njit
def uniform(first, second, rng):
    for j in range(len(first)):
        if rng.random() < 0.5:
            for end in range(2):
                first[j, end], second[j, end] = second[j, end], first[j, end]


@numba.njit
def toggle(condition, codes, sizes, rng):
    for j in range(len(condition)):
        if rng.random() < 0.04:
            if condition[j, 1] - condition[j, 0] == sizes[j] - 1:
                condition[j, 0] = condition[j, 1] = codes[j]
            else:
                condition[j, 0], condition[j, 1] = 0, sizes[j] - 1


def better_of_two(rules, rng):
    first, second = rng.integers(0, len(rules)), rng.integers(0, len(rules))
    return first if rules[first].fitness > rules[second].fitness else second


def only_the_last(condition, codes, sizes, rng):
    for j in range(len(condition)):
        condition[j, 0], condition[j, 1] = 0, sizes[j] - 1
    condition[-1, 0] = 1


def small(**settings):
    usual = {"population_size": 2000, "steps": 40_000, "crossover": "uniform", "random_state": 0}
    return XCSClassifier(**usual | settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"crossover": uniform},
        {"crossover": uniform, "mutation": toggle, "selection": better_of_two},
        {"crossover": "boa", "selection": better_of_two, "mutation": toggle},
        {"selection": "roulette"},
        {"action_set_subsumption": True},
        {"gradient": True, "mixing": "inverse-variance"},
    ],
)
def test_solves_the_multiplexer(settings):
    assert small(**settings).fit(X, y).score(X, y) >= 0.99


def test_a_clone_and_a_pickle_repeat_the_run():
    whole = small(crossover=uniform)
    pieces = pickle.loads(pickle.dumps(clone(whole).partial_fit(X[:900], y[:900], classes=[0, 1])))
    pieces.partial_fit(X[900:], y[900:])
    assert whole.partial_fit(X, y).rules(compact=False).equals(pieces.rules(compact=False))


def test_a_crossover_sees_and_changes_ranges_of_codes():
    def swap(first, second, rng):
        for j in range(len(first)):
            for end in range(2):
                first[j, end], second[j, end] = second[j, end], first[j, end]

    rows = np.random.default_rng(0).random((500, 5))
    model = small(crossover=swap, steps=500, max_bins=100).fit(rows, rows[:, 0] > 0.5)
    system, codes = model.system_, model.encoder_.codes(rows)[0]
    genes, _ = system.genes()
    custom, pair = system.state.breeder.custom, system.population.genomes[:2].copy()
    vary(custom, system.layout, codes, pair, True)
    ranges = np.where(genes[:2, :-1] < 0, [0, 99], genes[:2, :-1])
    assert (ranges[0] != ranges[1]).any() and (custom.conditions[:2] == ranges[::-1]).all()
    vary(custom, system.layout, codes, pair, True)
    assert (custom.conditions[:2] == ranges).all()
    assert (pair == system.population.genomes[:2]).all()


def test_a_mutation_replaces_the_built_in_one_and_may_span_categories():
    rows = np.random.default_rng(0).choice(list("abc"), (300, 2))
    model = small(mutation=only_the_last, dont_care_rate=1, steps=3000).fit(rows, rows[:, 1] == "a")
    rules = model.rules(compact=False)
    assert set(rules[0]) == {"#"} and set(rules[1]) == {"#", "b or c"}


def backwards(first, second, rng):
    first[0, 0], first[0, 1] = 1, 0


def past_the_end(first, second, rng):
    first[len(first), 0] = 0


def complains(rules, rng):
    if len(rules):
        raise KeyError("mine")
    return 0


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"crossover": backwards}, ValueError, "lowest <= highest"),
        ({"crossover": past_the_end}, IndexError, "out of bounds"),
        ({"selection": complains}, KeyError, "mine"),
        ({"selection": lambda rules, rng: len(rules)}, ValueError, "must return an index"),
        ({"mutation": uniform}, ValueError, r"'mutation' .* \(condition, codes, sizes, rng\)"),
        ({"crossover": lambda a, b, rng: a.no_such_method()}, ValueError, "should compile"),
        ({"crossover": "math:cross"}, ValueError, "has no attribute 'cross'"),
    ],
)
def test_an_operators_mistake_is_raised(settings, error, message):
    with pytest.raises(error, match=message):
        small(**settings).fit(X, y)


def test_a_run_depends_on_the_files_of_its_operators():
    settings = {"crossover": "mine:cross", "mutation": "free", "selection": "ours.more:pick"}
    assert XCSTraits(settings).code == ("mine", "ours.more")


CACHED_OPERATOR = """
import numba
from which import attribute

@numba.njit(cache=True)
def helper():
    return attribute()

@numba.njit(cache=True)
def mutate(condition, codes, sizes, rng):
    condition[helper(), 0] = condition[helper(), 1] = 1
"""
SPECIFIED = """
from linkagelab import XCSClassifier
model = XCSClassifier(crossover="none", mutation="mine:mutate", dont_care_rate=1, steps=500)
print(*(model.fit([[0, 0], [1, 1]], [0, 1]).rules(compact=False)[[0, 1]] != "#").any())
"""


@pytest.mark.system
def test_numbas_cache_does_not_hide_an_edit_to_another_file(tmp_path):
    (tmp_path / "mine.py").write_text(CACHED_OPERATOR)
    for attribute, expected in enumerate(["True False", "False True"]):
        source = f"import numba\n@numba.njit\ndef attribute(): return {attribute}\n"
        (tmp_path / "which.py").write_text(source)
        output = subprocess.check_output(
            [sys.executable, "-Bc", SPECIFIED], cwd=tmp_path, text=True
        )
        assert output.strip() == expected
