import subprocess
import sys

import numpy as np
import pytest

from linkagelab import XCSClassifier
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec
from linkagelab.xcs.guidance import FIRST_ROWS
from linkagelab.xcs.schedule import BLOCK_FINDER
from linkagelab.xcs.traits import XCSTraits


def parity_multiplexer(shuffle_seed):
    settings = {"low": "parity", "block_size": 3, "high": "multiplexer", "blocks": 6}
    return Problem(ProblemSpec(**settings, coding="shuffled", shuffle_seed=shuffle_seed))


def learn(model, problem, steps, seed=0):
    rng = np.random.default_rng(seed)
    model.partial_fit(*problem.sample(steps, rng))
    return model.score(*problem.sample(2000, rng))


def as_sets(blocks):
    return {frozenset(block) for block in blocks}


def test_finds_the_blocks_and_outruns_informed_crossover():
    problem = parity_multiplexer(0)
    guided = XCSClassifier(crossover="guided", random_state=0)
    informed = XCSClassifier(crossover="informed", blocks=problem.blocks, random_state=0)
    assert learn(guided, problem, 150_000) >= 0.99 > learn(informed, problem, 150_000)
    assert as_sets(guided.blocks_) == as_sets(problem.blocks)


def test_recovers_when_the_blocks_change():
    old, new = parity_multiplexer(0), parity_multiplexer(1)
    for steps_before in (5_000, 150_000):  # before and after it has learned anything
        model = XCSClassifier(crossover="guided", random_state=0)
        learn(model, old, steps_before)
        assert as_sets(model.blocks_) == as_sets(old.blocks)
        assert learn(model, new, 300_000, seed=1) >= 0.99
        assert as_sets(model.blocks_) == as_sets(new.blocks)


def test_a_default_fit_does_not_end_while_the_population_starts_over(monkeypatch):
    X = np.random.default_rng(0).integers(2, size=(1000, 12))
    y = np.where(X[:, 0], X[:, 1] ^ X[:, 2], X[:, 3] ^ X[:, 4])
    steps = FIRST_ROWS + 10  # just after the first search
    cut_short = XCSClassifier(steps=steps, random_state=0).fit(X, y)
    monkeypatch.setattr("linkagelab.xcs.estimator.default_steps", lambda *_: steps)
    assert XCSClassifier(random_state=0).fit(X, y).score(X, y) == 1 > cut_short.score(X, y)
    assert cut_short.n_steps_ == steps


def test_without_blocks_it_is_uniform_crossover():
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(400, 12)), rng.integers(2, size=400)
    guided, uniform = (
        XCSClassifier(1000, steps=50_000, crossover=crossover, random_state=0).fit(X, y)
        for crossover in ("guided", "uniform")
    )
    assert guided.blocks_ == []
    assert guided.rules(compact=False).equals(uniform.rules(compact=False))


@pytest.mark.parametrize(
    ("settings", "searches"),
    [({}, True), ({"crossover": "boa"}, False), ({"blocks": [[0, 1]]}, False)],
)
def test_only_runs_that_search_depend_on_the_search(settings, searches):
    assert (BLOCK_FINDER.partition(":")[0] in XCSTraits(settings).code) == searches


def test_plain_xcs_does_not_import_the_search():
    program = """
import sys
from linkagelab import XCSClassifier
XCSClassifier(crossover="uniform", steps=10).fit([[0], [1]], [0, 1])
assert not [name for name in sys.modules if name.startswith("linkagelab.interactions")]
"""
    subprocess.run([sys.executable, "-c", program], check=True)
