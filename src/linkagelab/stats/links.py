"""The scales on which effects on a class may add up: likelihoods of linear predictors.

Arrays hold one predictor or class a row, and one row of the table a column.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

LEAST_PROBABILITY = 1e-12
BEND = 200.0  # the identity link bends within about 1 / BEND of 0 and 1


class Likelihood(NamedTuple):
    """The log-likelihood, and for each row its gradient and its Fisher information.

    `curvature` holds each predictor's own information. If the predictors are coupled, a row's
    information is instead the sum of the `coupling` matrices, each times its entry of `curvature`.
    """

    value: float
    slopes: np.ndarray
    curvature: np.ndarray
    coupling: np.ndarray | None = None


class Link(Protocol):
    def start(self, shares: np.ndarray) -> np.ndarray:
        """The predictors that give the classes these probabilities."""

    def probabilities(self, linear: np.ndarray) -> np.ndarray: ...

    def likelihood(
        self, labels: np.ndarray, weights: np.ndarray, linear: np.ndarray
    ) -> Likelihood: ...


class Cumulative(NamedTuple):
    """Predictor k gives the probability of a class above k. Two classes need only one."""

    curve: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]  # its values and slopes
    inverse: Callable[[np.ndarray], np.ndarray]

    def start(self, shares: np.ndarray) -> np.ndarray:
        return self.inverse((1 - shares.cumsum()[:-1]).clip(1e-9, 1 - 1e-9))

    def probabilities(self, linear: np.ndarray) -> np.ndarray:
        return _between(self.curve(linear)[0])

    def likelihood(self, labels: np.ndarray, weights: np.ndarray, linear: np.ndarray) -> Likelihood:
        above, slopes = self.curve(linear)
        if len(linear) == 1:
            own = np.maximum(np.where(labels, above[0], 1 - above[0]), LEAST_PROBABILITY)
            scaled = weights * slopes / np.maximum(above * (1 - above), LEAST_PROBABILITY)
            return Likelihood(weights @ np.log(own), scaled * (labels - above), scaled * slopes)
        # Where predictors cross, a class gets no probability and the others are renormalised.
        shares = _between(above)
        own = np.maximum(shares[labels, np.arange(len(labels))], 1e-300)  # no step may cross there
        possible = shares > LEAST_PROBABILITY
        shares = np.maximum(shares, LEAST_PROBABILITY)
        total, observed = shares.sum(0), labels == np.arange(len(shares))[:, None]
        by_class = possible * (observed / shares - 1 / total)
        edges = np.zeros_like(shares)
        edges[1:] = slopes
        edges[:-1] += slopes
        precision = weights / np.maximum(shares, edges / 100)
        diagonal = slopes**2 * (precision[1:] + precision[:-1])
        curvature = np.concatenate([diagonal, slopes[1:] * slopes[:-1] * precision[1:-1]])
        gradient = weights * slopes * (by_class[1:] - by_class[:-1])
        return Likelihood(weights @ np.log(own / total), gradient, curvature, _chain(len(linear)))


class Multinomial(NamedTuple):
    """One log-odds a class. Uncoupled, a fit's cost grows with the classes, not their square.

    A row whose own class is improbable has a steep slope and hardly any curvature, so Newton's
    step overshoots. In the curvature, its own class counts as at least `floor` probable.
    """

    coupled: bool
    floor: float = 0.1

    def start(self, shares: np.ndarray) -> np.ndarray:
        return np.log(shares.clip(LEAST_PROBABILITY))

    def probabilities(self, linear: np.ndarray) -> np.ndarray:
        shares = linear - linear.max(0)
        np.exp(shares, out=shares)
        shares *= 1 / shares.sum(0)
        return shares

    def likelihood(self, labels: np.ndarray, weights: np.ndarray, linear: np.ndarray) -> Likelihood:
        shares, own = self.probabilities(linear), (labels, np.arange(len(labels)))
        value = weights @ np.log(np.maximum(of_own := shares[own], 1e-300))
        slopes = -weights * shares
        if self.coupled:
            first, second, coupling = _all_pairs(len(shares))
            shares[own] = np.maximum(of_own, self.floor)
            curvature = (weights * shares)[first] * shares[second]
        else:
            curvature, coupling = np.subtract(shares, 1, out=shares), None
            np.minimum(curvature, -self.floor, out=curvature)
            curvature *= slopes
            curvature[own] = weights * np.maximum(of_own, self.floor) * (1 - of_own)
        slopes[own] += weights
        return Likelihood(value, slopes, curvature, coupling)


@cache
def _chain(count: int) -> np.ndarray:
    """The coupling of predictors with themselves, and then with their successors."""
    unit = np.eye(count)
    successors = unit[:-1, :, None] * unit[1:, None]
    return np.concatenate([unit[:, :, None] * unit[:, None], -successors - successors.mT])


@cache
def _all_pairs(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair of predictors, and the coupling by which only their difference counts."""
    first, second = np.triu_indices(count, 1)
    differences = np.eye(count)[first] - np.eye(count)[second]
    return first, second, differences[:, :, None] * differences[:, None]


def _between(above: np.ndarray) -> np.ndarray:
    return np.concatenate([1 - above[:1], above[:-1] - above[1:], above[-1:]])


def _logistic(linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values = 1 / (1 + np.exp(-np.minimum(np.maximum(linear, -27), 27)))
    return values, values * (1 - values)


def _normal(linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    linear = np.minimum(np.maximum(linear, -7), 7)
    return ndtr(linear), np.exp(-0.5 * linear**2) / np.sqrt(2 * np.pi)


def _straight(linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    inside = np.maximum(BEND * np.minimum(linear, 1 - linear), -20)  # from the nearer end
    nearer = (np.maximum(inside, 0) + np.log1p(np.exp(-np.abs(inside)))) / BEND
    return np.where(linear < 0.5, nearer, 1 - nearer), expit(inside)


LOGIT = Cumulative(_logistic, logit)
PROBIT = Cumulative(_normal, ndtri)
IDENTITY = Cumulative(_straight, np.asarray)
