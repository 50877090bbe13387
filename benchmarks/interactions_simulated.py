"""The search's power and false findings, and the coverage of its intervals, on simulations."""

import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from scipy.stats import chi2

from benchmarks import simulations
from benchmarks.coverage import SAMPLINGS, covered
from benchmarks.simulations import Scenario, Simulated
from benchmarks.timing import Row
from linkagelab.interactions.estimator import LinkageRegressor
from linkagelab.interactions.scope import ALPHA

NULL_SEEDS, POWER_SEEDS, COVERAGE_SEEDS = 100, 20, 400
ADJUSTED = 10  # the first columns, which hold every true effect


def run(data: Path | None) -> list[Row]:
    return [
        *power(simulations.BINARY_PAIRS, 2 * POWER_SEEDS),
        *power(simulations.OTHER_PAIRS, POWER_SEEDS),
        *false_findings(simulations.NULLS, NULL_SEEDS),
        *triples(POWER_SEEDS),
        friedman(POWER_SEEDS),
        *coverage(COVERAGE_SEEDS),
    ]


def power(scenarios: dict[str, Scenario], seeds: int) -> Iterator[Row]:
    totals, peer = np.zeros(2, int), "the test that is told the term"
    for name, scenario in scenarios.items():
        ours = sum(frozenset((0, 1)) in scenario.interactions(seed) for seed in range(seeds))
        samples = map(scenario.draw, range(seeds))
        told = sum(told_the_term(s) < ALPHA / math.comb(s.X.shape[1], 2) for s in samples)
        totals += ours, told
        yield Row(name, ours, f"of {seeds} found", peer, told)
    yield Row("these together", totals[0], "found", peer, totals[1])


def told_the_term(sample: Simulated) -> float:
    """The likelihood-ratio test of the product of the first two columns, by statsmodels."""
    X, y, _ = sample
    model = sm.OLS if y.dtype.kind == "f" else sm.MNLogit
    additive = sm.add_constant(X[:, :ADJUSTED])
    null, full = (
        model(y, design).fit(disp=False)
        for design in (additive, np.column_stack([additive, X[:, 0] * X[:, 1]]))
    )
    return float(chi2.sf(2 * (full.llf - null.llf), full.params.size - null.params.size))


def false_findings(scenarios: dict[str, Scenario], seeds: int) -> Iterator[Row]:
    total = 0
    for name, scenario in scenarios.items():
        wrong = {s: g for s in range(seeds) if (g := scenario.false(scenario.interactions(s)))}
        total += len(wrong)
        note = "; ".join(f"seed {seed}: {groups}" for seed, groups in list(wrong.items())[:3])
        yield Row(name, len(wrong), f"of {seeds} with a false interaction", note=note)
    yield Row("these together", 100 * total / seeds / len(scenarios), "% with a false interaction")


def triples(seeds: int) -> Iterator[Row]:
    for name, scenario in simulations.TRIPLES.items():
        found = sum(frozenset((0, 1, 2)) in scenario.interactions(seed) for seed in range(seeds))
        yield Row(name, found, f"of {seeds} found")


def friedman(seeds: int) -> Row:
    exact = 0
    for seed in range(seeds):
        X, y, _ = simulations.FRIEDMAN.draw(seed)
        groups = LinkageRegressor(random_state=seed).fit(X, y).groups_
        exact += sorted(map(sorted, groups)) == [[0, 1], [2], [3], [4]]
    return Row("Friedman's first function", exact, f"of {seeds} with exactly its groups")


def coverage(studies: int) -> Iterator[Row]:
    for continuous, sampling in product((False, True), SAMPLINGS):
        shares = 100 * np.mean([covered(sampling, continuous, s) for s in range(studies)], axis=0)
        case = f"{'differences' if continuous else 'odds ratios'}, {sampling}"
        note = "each effect {:.1f} and {:.1f}, their contrast {:.1f}".format(*shares)
        yield Row(case, shares.mean(), "% covered", note=note)
