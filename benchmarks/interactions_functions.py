"""Ranking the pairs of the ten test functions of Tsang, Cheng and Liu (2018), beside EBM's FAST."""

import time
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import numpy as np
from interpret.utils import measure_interactions
from scipy.special import ndtr
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import roc_auc_score

from benchmarks.simulations import gaussian
from benchmarks.timing import Row
from linkagelab.interactions.estimator import LinkageRegressor

ROWS, NOISE, INPUTS = 10_000, 0.1, 10
SETTINGS = {"independent": (0.0, 0), "correlated at 0.5, 40 noise columns": (0.5, 40)}

# Each function is a sum of terms. A term is given the columns that it names, counted from 1.
_SHARED = {
    (1, 2): lambda a, b: np.exp(abs(a - b)),
    (2, 3): lambda a, b: abs(a * b),
    (3, 4): lambda a, b: -((a * a) ** abs(b)),
    (4, 5, 7, 8): lambda *x: np.log(np.square(x).sum(axis=0)),
    (9,): lambda a: a,
    (10,): lambda a: 1 / (1 + a * a),
}
FUNCTIONS = [
    {
        (1, 2, 3): lambda a, b, c: np.pi ** (a * b) * np.sqrt(2 * c),
        (4,): lambda a: -np.arcsin(a),
        (3, 5): lambda a, b: np.log(a + b),
        (7, 8, 9, 10): lambda a, b, c, d: -np.sqrt(a / b) * c / d,
        (2, 7): lambda a, b: -a * b,
    },
    {
        (1, 2, 3): lambda a, b, c: np.pi ** (a * b) * np.sqrt(2 * abs(c)),
        (4,): lambda a: -np.arcsin(a / 2),
        (3, 5): lambda a, b: np.log1p(abs(a + b)),
        (7, 8, 9, 10): lambda a, b, c, d: np.sqrt(abs(a) / (1 + abs(b))) * c / (1 + abs(d)),
        (2, 7): lambda a, b: -a * b,
    },
    _SHARED,
    _SHARED | {(1, 4): lambda a, b: (a * b) ** 2},
    {
        (1, 2, 3): lambda *x: 1 / (1 + np.square(x).sum(axis=0)),
        (4, 5): lambda a, b: np.exp((a + b) / 2),
        (6, 7): lambda a, b: abs(a + b),
        (8, 9, 10): lambda a, b, c: a * b * c,
    },
    {
        (1, 2): lambda a, b: np.exp(1 + abs(a * b)),
        (3, 4): lambda a, b: -np.exp(1 + abs(a + b)),
        (5, 6, 8): lambda a, b, c: np.cos(a + b - c),
        (8, 9, 10): lambda *x: np.linalg.norm(x, axis=0),
    },
    {
        (1, 2): lambda a, b: (np.arctan(a) + np.arctan(b)) ** 2,
        (3, 4, 6): lambda a, b, c: (a * b + c).clip(0),
        (4, 5, 6, 7, 8): lambda *x: -1 / (1 + np.prod(x, axis=0) ** 2),
        (7, 9): lambda a, b: (abs(a) / (1 + abs(b))) ** 5,
        **{(j + 1,): np.positive for j in range(INPUTS)},
    },
    {
        (1, 2): np.multiply,
        (3, 5, 6): lambda *x: np.exp2(sum(x)),
        (3, 4, 5, 7): lambda *x: np.exp2(sum(x)),
        (7, 8, 9): lambda a, b, c: np.sin(a * np.sin(b + c)),
        (10,): lambda a: np.arccos(0.9 * a),
    },
    {
        (1, 2, 3, 4, 5): lambda a, b, c, d, e: np.tanh(a * b + c * d) * np.sqrt(abs(e)),
        (5, 6): lambda a, b: np.exp(a + b),
        (6, 7, 8): lambda a, b, c: np.log1p((a * b * c) ** 2),
        (9, 10): np.multiply,
        (10,): lambda a: 1 / (1 + abs(a)),
    },
    {
        (1, 2): lambda a, b: np.sinh(a + b),
        (3, 5, 7): lambda *x: np.arccos(np.tanh(sum(x))),
        (4, 5): lambda a, b: np.cos(a + b),
        (7, 9): lambda a, b: 1 / np.cos(a * b),
    },
]


def run(data: Path | None) -> list[Row]:
    LinkageRegressor().fit(*sample(0, 0.0, 0, rows=500))  # loads its kernels
    rows = []
    for setting, shape in SETTINGS.items():
        scores = np.array([judge(number, *shape) for number in range(len(FUNCTIONS))])
        for number, (ours, fast, false, seconds, _) in enumerate(scores, 1):
            note = f"{false:.0f} false pairs; {seconds:.1f} s"
            rows.append(Row(f"F{number}, {setting}", ours, "AUC", "FAST", fast, note))
        ours, fast, _, seconds, fast_seconds = scores.mean(axis=0)
        note = f"{scores[:, 2].sum():.0f} false pairs in all"
        rows.append(Row(f"mean, {setting}", ours, "AUC", "FAST", fast, note))
        rows.append(Row(f"a fit, {setting}", seconds, "s", "FAST", fast_seconds))
    return rows


def sample(
    number: int, correlation: float, extra: int, rows: int = ROWS
) -> tuple[np.ndarray, np.ndarray]:
    """Uniform inputs, joined by a Gaussian copula. The first function has ranges of its own."""
    rng = np.random.default_rng(number)
    low = np.full(INPUTS + extra, -1.0 if number else 0.0)
    if number == 0:
        low[[3, 4, 7, 9]] = 0.6
    X = low + (1 - low) * ndtr(gaussian(INPUTS + extra, correlation)(rng, rows))
    y = sum(term(*X.T[np.subtract(group, 1)]) for group, term in FUNCTIONS[number].items())
    return X, rng.normal(y, NOISE)


def judge(number: int, correlation: float, extra: int) -> tuple[float, ...]:
    """Our AUC and FAST's over all pairs, our false pairs, and the seconds of each.

    FAST ranks what an additive model leaves, as it does within EBM.
    """
    X, y = sample(number, correlation, extra)
    pairs = list(combinations(range(X.shape[1]), 2))
    true = _pairs_in([j - 1 for j in group] for group in FUNCTIONS[number])
    start = time.process_time()
    model = LinkageRegressor(random_state=0).fit(X, y)
    middle = time.process_time()
    additive = HistGradientBoostingRegressor(interaction_cst="no_interactions", random_state=0)
    ranked = measure_interactions(X, y, init_score=additive.fit(X, y).predict(X))
    fast = {tuple(sorted(pair)): strength for pair, strength in ranked}
    end = time.process_time()
    areas = (
        roc_auc_score([pair in true for pair in pairs], [ranks.get(pair, 0) for pair in pairs])
        for ranks in (_ranking(model), fast)
    )
    return (*areas, len(_pairs_in(model.groups_) - true), middle - start, end - middle)


def _ranking(model: LinkageRegressor) -> dict[tuple[int, ...], int]:
    """A pair ranks with the best group that holds it: findings first, and then candidates."""
    found = model.summary().sort_values("interaction_p", kind="stable")["group"]
    weakest_first = [*found, *model.candidates(10**6)["group"]][::-1]
    return {pair: rank for rank, g in enumerate(weakest_first, 1) for pair in _pairs_in([g])}


def _pairs_in(groups: Iterable[Iterable[int]]) -> set[tuple[int, ...]]:
    return {pair for group in groups for pair in combinations(sorted(group), 2)}
