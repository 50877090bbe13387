"""Simulated studies whose interactions are known, for benchmarks and tests of the search."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import expit, ndtr, softmax

from linkagelab.interactions.estimator import LinkageClassifier, LinkageRegressor

Columns = Callable[[Generator, int], np.ndarray]
Outcome = Callable[[Generator, np.ndarray], np.ndarray]


class Simulated(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    subjects: np.ndarray | None = None


@dataclass(frozen=True)
class Scenario:
    """`signal` takes the list of columns, and `outcome` draws a target from what it gives."""

    rows: int
    columns: tuple[Columns, ...]
    signal: Callable[[np.ndarray], Any]
    outcome: Outcome
    groups: tuple[tuple[int, ...], ...] = ()  # the true interactions
    gaps: float = 0.0  # the share of cells that are blanked afterwards
    visits: int = 1  # rows a subject; they share a random effect
    steady: int = 0  # so many first columns stay the same over a subject's visits
    named: bool = False  # whether the learner is told the subjects
    copied_cases: int = 0  # further rows, drawn from those of class 1

    def draw(self, seed: int) -> Simulated:
        rng = np.random.default_rng(seed)
        X = np.column_stack([part(rng, self.rows) for part in self.columns]).astype(float)
        subjects = np.arange(self.rows) // self.visits
        X[:, : self.steady] = X[subjects * self.visits, : self.steady]
        signal = np.asarray(self.signal(X.T), float)
        if self.visits > 1:
            signal = signal + 2 * rng.normal(size=self.rows)[subjects]
        y = self.outcome(rng, signal)
        X[rng.random(X.shape) < self.gaps] = np.nan
        if self.copied_cases:
            copies = rng.choice(np.flatnonzero(y == 1), self.copied_cases)
            X, y = np.vstack([X, X[copies]]), np.append(y, y[copies])
        return Simulated(X, y, subjects if self.named else None)

    def interactions(self, seed: int, **settings: Any) -> set[frozenset[int]]:
        """Those that the search reports on one sample."""
        X, y, subjects = self.draw(seed)
        learner = LinkageRegressor if y.dtype.kind == "f" else LinkageClassifier
        model = learner(random_state=seed, **settings).fit(X, y, subjects=subjects)
        return {frozenset(group) for group in model.groups_ if len(group) > 1}

    def false(self, found: Iterable[frozenset[int]]) -> list[list[int]]:
        """The reported groups that lie within no true one."""
        return [sorted(g) for g in found if not any(g.issubset(true) for true in self.groups)]


def gaussian(count: int, correlation: float = 0.0) -> Columns:
    """Standard normal columns, every two of which correlate equally."""
    covariance = np.where(np.eye(count), 1, correlation)
    return lambda rng, n: rng.multivariate_normal(np.zeros(count), covariance, n, method="cholesky")


def lognormal(count: int, correlation: float) -> Columns:
    return lambda rng, n: np.exp(gaussian(count, correlation)(rng, n))


def uniform(count: int, low: float = 0.0) -> Columns:
    return lambda rng, n: rng.uniform(low, 1, (n, count))


def flags(count: int, share: float = 0.5) -> Columns:
    return lambda rng, n: rng.binomial(1, share, (n, count))


def genotypes(count: int) -> Columns:
    return lambda rng, n: rng.binomial(2, 0.3, (n, count))


def chance(rng: Generator, probability: np.ndarray) -> np.ndarray:
    return rng.binomial(1, probability)


def logit(rng: Generator, signal: np.ndarray) -> np.ndarray:
    return chance(rng, expit(signal))


def probit(rng: Generator, signal: np.ndarray) -> np.ndarray:
    return chance(rng, ndtr(signal))


def shares(rng: Generator, probabilities: np.ndarray) -> np.ndarray:
    """A row of `probabilities` for each class but the last, which takes the rest."""
    return (rng.random(probabilities.shape[1]) > probabilities.cumsum(axis=0)).sum(axis=0)


def multinomial(rng: Generator, signals: np.ndarray) -> np.ndarray:
    """A row of `signals` for each class but the last: its log-odds against that one."""
    return shares(rng, softmax(np.pad(signals, ((0, 1), (0, 0))), axis=0)[:-1])


def graded(classes: int) -> Outcome:
    """Equally frequent grades of a latent number."""

    def outcome(rng: Generator, signal: np.ndarray) -> np.ndarray:
        latent = noisy(rng, signal)
        return np.digitize(latent, np.quantile(latent, np.arange(1, classes) / classes))

    return outcome


def noisy(rng: Generator, signal: np.ndarray, deviation: float = 1.0) -> np.ndarray:
    return rng.normal(signal, deviation)


def skewed(rng: Generator, signal: np.ndarray) -> np.ndarray:
    return np.exp(rng.normal(signal, 0.5))


def counts(rng: Generator, signal: np.ndarray) -> np.ndarray:
    return rng.poisson(np.exp(signal)).astype(float)


def heavy_tailed(rng: Generator, signal: np.ndarray) -> np.ndarray:
    return signal + rng.standard_t(2.5, len(signal))


def uneven(rng: Generator, mean_and_deviation: np.ndarray) -> np.ndarray:
    return rng.normal(*mean_and_deviation)


def _pair(rows: int, columns: tuple[Columns, ...], signal: Any, outcome: Any = logit) -> Scenario:
    return Scenario(rows, columns, signal, outcome, groups=((0, 1),))


def _product(main: float, joint: float) -> Callable[[np.ndarray], np.ndarray]:
    return lambda x: main * (x[0] + x[1]) + joint * x[0] * x[1]


def _chain(x: np.ndarray) -> np.ndarray:
    return 0.7 * x[1] * (x[0] + x[2])


def _triangle(x: np.ndarray) -> np.ndarray:
    return 0.7 * (x[0] * x[1] + x[1] * x[2] + x[0] * x[2])


def _curves(x: np.ndarray) -> np.ndarray:
    return (x[0] ** 2 - 1) / 2 + np.sin(2 * x[1]) + x[2]


def _friedman(x: np.ndarray) -> np.ndarray:
    return 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]


CHAIN, TRIANGLE = ((0, 1), (1, 2)), ((0, 1), (1, 2), (0, 2))

BINARY_PAIRS = {
    "treatment x marker": _pair(
        3000,
        (flags(1), gaussian(9)),
        lambda x: x[0] * (0.6 * x[1] - 0.5) + 0.8 * x[1] + 0.5 * x[2] - 1,
    ),
    "product alone": _pair(2000, (gaussian(10),), _product(0, 0.3)),
    "product, mains 0.5": _pair(2000, (gaussian(10),), _product(0.5, 0.3)),
    "product, mains 1": _pair(2000, (gaussian(10),), _product(1, 0.5)),
    "SNP x exposure": _pair(
        4000,
        (genotypes(1), gaussian(1), genotypes(48)),
        lambda x: 0.2 * (x[0] - 1) + x[1] * (0.5 + 0.35 * x[0]),
    ),
    "SNP x SNP beside a covariate": _pair(
        4000,
        (genotypes(2), gaussian(1), genotypes(27)),
        lambda x: 1.2 * (x[0] * x[1] > 0) + 2 * x[2] - 0.3,
    ),
    "binary pair, 3% cases": _pair(
        20_000, (flags(10, 0.3),), lambda x: _product(0.7, 0.8)(x) - 4.3
    ),
}
OTHER_PAIRS = {
    "3 classes, product": _pair(
        2000, (gaussian(10),), lambda x: [_product(0.5, 0.4)(x), 0.5 * x[2]], multinomial
    ),
    "4 grades, treatment x marker": _pair(
        2000, (flags(1), gaussian(9)), _product(0.5, 0.3), graded(4)
    ),
    "numbers, product": _pair(1000, (gaussian(10),), _product(0.5, 0.2), noisy),
    "numbers, treatment x marker": _pair(1000, (flags(1), gaussian(9)), _product(0.5, 0.4), noisy),
    "skewed, product": _pair(1000, (gaussian(10),), _product(0.3, 0.1), skewed),
    "heavy tails, product": _pair(2000, (gaussian(10),), _product(0.5, 0.3), heavy_tailed),
}
BINARY_NULLS = {
    "neighbours, 5% missing": Scenario(
        10_000, (gaussian(4, 0.9),), lambda x: 1.5 * x[0], logit, gaps=0.05
    ),
    "neighbours, 20% missing": Scenario(
        5000, (gaussian(4, 0.7),), lambda x: 1.5 * x[0], logit, gaps=0.2
    ),
    "probit SNPs": Scenario(50_000, (genotypes(4),), lambda x: x[0] + x[1] - 2.5, probit),
    "probabilities add": Scenario(20_000, (flags(6),), lambda x: 0.05 + [0.3, 0.2] @ x[:2], chance),
    "correlated curves": Scenario(20_000, (gaussian(6, 0.8),), _curves, logit),
    "correlated steps": Scenario(
        20_000, (gaussian(6, 0.8),), lambda x: 2 * (x[0] > 0.5) - 1.5 * (x[1] <= -0.3), logit
    ),
    "skewed attributes": Scenario(
        10_000, (lognormal(6, 0.6),), lambda x: np.log(x[0] * x[1]), logit
    ),
    "small": Scenario(200, (gaussian(10),), _product(1, 0), logit),
    "five visits a subject": Scenario(
        1500, (genotypes(20),), lambda x: 0 * x[0], logit, visits=5, steady=20
    ),
    "cases copied": Scenario(
        600, (gaussian(8),), lambda x: 0 * x[0] + 0.1, chance, copied_cases=480
    ),
}
MANY_CLASS_NULLS = {
    "3 classes, softmax": Scenario(
        5000, (gaussian(8, 0.5),), lambda x: [x[0] + x[1], x[2] - x[0]], multinomial
    ),
    "4 classes, softmax of SNPs": Scenario(
        10_000, (genotypes(8),), lambda x: [x[0] + x[1] - 1, x[2] - x[0], 0.5 * x[1]], multinomial
    ),
    "3 classes, softmax, 10% missing": Scenario(
        5000, (gaussian(4, 0.8),), lambda x: [1.5 * x[0], -x[0]], multinomial, gaps=0.1
    ),
    "3 grades of a sum": Scenario(5000, (gaussian(8),), _product(1, 0), graded(3)),
    "4 grades of SNPs": Scenario(20_000, (genotypes(6),), _product(1, 0), graded(4)),
    "3 classes, probabilities add": Scenario(
        20_000, (flags(6),), lambda x: [0.05 + [0.3, 0.2] @ x[:2], 0.4 - [0.1, 0.2] @ x[:2]], shares
    ),
    "4 classes, probabilities add": Scenario(
        10_000,
        (uniform(6),),
        lambda x: [0.05 + 0.3 * x[0], 0.05 + 0.3 * x[1], 0.25 - 0.1 * (x[0] + x[1])],
        shares,
    ),
}
PAIRS_ONLY = {
    "chain of numbers": Scenario(5000, (gaussian(8),), _chain, logit, CHAIN),
    "triangle of numbers": Scenario(5000, (gaussian(8),), _triangle, logit, TRIANGLE),
    "chain of flags": Scenario(10_000, (flags(8),), lambda x: 2 * _chain(x) - 1, logit, CHAIN),
    "triangle of SNPs": Scenario(
        10_000, (genotypes(8),), lambda x: _triangle(x) - 1, logit, TRIANGLE
    ),
    "triangle of flags, probit": Scenario(
        20_000, (flags(6),), lambda x: _triangle(x) - 1, probit, TRIANGLE
    ),
    "correlated chain, continuous": Scenario(3000, (gaussian(8, 0.5),), _chain, noisy, CHAIN),
}
_VISITS = Scenario(
    1500,
    (gaussian(4), flags(2), gaussian(4)),
    lambda x: x[0] + x[6],
    logit,
    visits=5,
    steady=6,
    named=True,
)
SUBJECT_NULLS = {
    "named subjects": _VISITS,
    "named subjects, 3 grades": replace(_VISITS, outcome=graded(3)),
    "named subjects, continuous": replace(_VISITS, outcome=noisy),
    "30 subjects of 40 visits": replace(_VISITS, rows=1200, visits=40, outcome=noisy),
    "identical visits, continuous": replace(_VISITS, outcome=noisy, steady=10, named=False),
}
CONTINUOUS_NULLS = {
    "correlated curves, continuous": Scenario(5000, (gaussian(6, 0.8),), _curves, noisy),
    "neighbours, 10% missing, continuous": Scenario(
        5000, (gaussian(4, 0.9),), lambda x: 1.5 * x[0], noisy, gaps=0.1
    ),
    "log-normal": Scenario(
        3000, (gaussian(4), flags(4)), lambda x: 0.5 * (x[0] + x[1] + x[4]), skewed
    ),
    "skewed noise": Scenario(
        2000, (gaussian(8),), _product(1, 0), lambda rng, mean: mean + rng.lognormal(size=len(mean))
    ),
    "counts": Scenario(
        5000, (gaussian(4), flags(4)), lambda x: 1.5 + 0.4 * (x[0] + x[1] + x[4]), counts
    ),
    "small counts": Scenario(
        5000, (gaussian(4), flags(4)), lambda x: 0.5 * (x[0] + x[1] + x[4]) - 0.5, counts
    ),
    "variance follows a number": Scenario(
        2000, (gaussian(8),), lambda x: [x[0] + x[1], np.exp(0.7 * x[0])], uneven
    ),
    "variance follows a rare pair": Scenario(
        2000, (flags(8, 0.2),), lambda x: [x[0] + x[1], 1 + 4 * x[0] * x[1]], uneven
    ),
    "heavy tails": Scenario(1000, (gaussian(8),), _product(1, 0), heavy_tailed),
    "small, continuous": Scenario(100, (gaussian(10),), _product(1, 0), noisy),
}
NULLS = BINARY_NULLS | MANY_CLASS_NULLS | PAIRS_ONLY | SUBJECT_NULLS | CONTINUOUS_NULLS

FRIEDMAN = _pair(1000, (uniform(10),), _friedman, noisy)
_TRIPLE = Scenario(2000, (gaussian(10),), lambda x: x[:3].prod(axis=0), logit, ((0, 1, 2),))
TRIPLES = {
    "product of three": _TRIPLE,
    "product of three, continuous": replace(
        _TRIPLE, rows=1000, outcome=partial(noisy, deviation=2)
    ),
    "signs of three": replace(_TRIPLE, signal=lambda x: 1.5 * np.sign(x[:3].prod(axis=0))),
    "three among 30, with mains": replace(
        _TRIPLE,
        columns=(uniform(30, -1),),
        signal=lambda x: 2 * x[:3].prod(axis=0) + x[0] + x[3],
        outcome=noisy,
    ),
}
