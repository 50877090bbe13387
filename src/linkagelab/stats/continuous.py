"""A number as a response: least squares, with tests robust to its scale and unequal variances."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from linkagelab.stats.censoring import censored_sides, tobit
from linkagelab.stats.glm import RIDGE, Fit, gram, least_squares, maximise, with_ridge
from linkagelab.stats.links import Likelihood
from linkagelab.stats.responses import Solver
from linkagelab.stats.scores import EfficientScore
from linkagelab.stats.transformation import Transformations, Transformed

LEVELS = 16
LEAST_VARIANCE = 1e-10  # of the target's; less is rounding
CURVED = 10.0  # nats by which a transformation must beat the target itself


@dataclass(frozen=True)
class Continuous:
    values: np.ndarray
    weights: np.ndarray
    working: np.ndarray  # the values on the working scale, standardised
    jacobian: float = 0.0  # the transformation's, against the standardised values
    discrete = False

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray) -> Self:
        centre, spread = moments(values, weights)
        return cls(values, weights, (values - centre) / spread)

    @property
    def effective_rows(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def transformations(self) -> Transformations:
        return Transformations(self.values, self.weights)

    def best_scale(self, design: np.ndarray) -> Transformed:
        basis = self.transformations.basis
        return self.transformations.best(gram(self.adjusted(basis, design), self.weights))

    def rescaled(self, scale: Transformed) -> Self:
        mix, transformations = scale.mix / np.linalg.norm(scale.mix), self.transformations
        return replace(
            self, working=mix @ transformations.basis, jacobian=transformations.jacobian(mix)
        )

    def log_likelihood(self, linear: np.ndarray) -> float:
        """With normal errors, and comparable between scales."""
        variance = np.average((self.working - linear[0]) ** 2, weights=self.weights)
        return self.jacobian - self.effective_rows * float(np.log(variance + LEAST_VARIANCE)) / 2

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.values[rows], self.weights[rows], self.working[rows])

    def subset(self, rows: np.ndarray) -> Self:
        return self.take(rows)

    def weighted(self, weights: np.ndarray) -> Self:
        return replace(self, weights=weights)

    def fit(
        self, design: np.ndarray, precision: float = RIDGE, near: np.ndarray | None = None
    ) -> Fit:
        return self.solver(design)(np.full(len(design), precision), None)

    def solver(self, design: np.ndarray) -> Solver:
        products, sums = gram(design, self.weights), design @ (self.weights * self.working)

        def solve(precision: np.ndarray, last: Fit | None) -> Fit:
            coefficients = np.linalg.solve(with_ridge(products, precision), sums)[None]
            linear = coefficients @ design
            slopes = self.weights * (errors := self.working - linear)
            likelihood = Likelihood(-float((slopes * errors).sum()) / 2, slopes, self.weights[None])
            return Fit(coefficients, linear, likelihood, products[None])

        return solve

    def dispersion(self, fit: Fit, freedom: float) -> float:
        left = max(self.effective_rows - freedom, 1)
        return max(-2 * fit.likelihood.value / left, LEAST_VARIANCE)

    def mean(self, linear: np.ndarray) -> np.ndarray:
        return linear

    def observed(self) -> np.ndarray:
        return self.working[None]

    def residuals(self, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        errors = self.working - linear
        return self.weights * errors, self.weights * (errors**2 + LEAST_VARIANCE)

    def score(self, linear: np.ndarray, nuisance: np.ndarray, terms: np.ndarray) -> EfficientScore:
        adjusted = self.adjusted(np.concatenate([self.working - linear, terms]), nuisance)
        return _robust_score(adjusted[0], self.weights, adjusted[1:], terms, len(nuisance))

    def compare(
        self, null: np.ndarray, terms: np.ndarray, near: np.ndarray | None = None
    ) -> "NumberComparison":
        return NumberComparison(self, null, terms)

    def levels(self, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bins of about equal frequency."""
        errors = (self.working - offset[0]).round(4)
        cuts = np.unique(errors)
        if len(cuts) > LEVELS:
            cuts = np.quantile(errors, np.arange(1, LEVELS) / LEVELS)
        levels = np.unique(np.searchsorted(cuts, errors), return_inverse=True)[1]
        return levels, np.bincount(levels, errors) / np.bincount(levels)

    def outcomes(self) -> Iterator[tuple[int, Self]]:
        yield 0, self.of(self.values, self.weights)

    def adjusted(self, targets: np.ndarray, design: np.ndarray) -> np.ndarray:
        """What least squares on the design leaves of each target."""
        fitted = least_squares(design, self.weights, targets) @ design
        return np.subtract(targets, fitted, out=fitted)


class NumberComparison:
    def __init__(self, response: Continuous, null: np.ndarray, terms: np.ndarray) -> None:
        self.response, self.null, self.terms = response, null, terms
        adjusted = response.adjusted(np.vstack([response.working, terms]), null)
        self._errors, self._adjusted = adjusted[:1], adjusted[1:]
        self.score = self._score(self._errors[0])

    def likelihood_ratio(self, terms: np.ndarray, bound: float) -> float:
        before, after = (float(s[0, 0]) for s in self._squares(self._errors, terms))
        rows = self.response.effective_rows
        floor = rows * LEAST_VARIANCE
        return min(
            self._free(terms) * rows * np.log((before + floor) / (max(after, 0) + floor)), bound
        )

    def across_scales(self, terms: np.ndarray, bound: float) -> float:
        """Transforming assumes equal variances, so the means themselves must interact too.

        If the target is not on its best scale, as counts are not, so must the means' logarithms.
        If it has a floor or a ceiling, so must what it would be without them.
        """
        if not len(self._scales):
            return 0.0
        best = self.response.transformations.best
        before, after = map(best, self._squares(self._scales, terms))
        scores = [self._score(self._scales[0])]
        if after.gain > CURVED and self.response.values.min() >= 0:
            scores.append(self._multiplicative)
        ratio = 2 * (after.log_likelihood - before.log_likelihood)
        if (sides := censored_sides(self.response.values, self.response.weights)).any():
            designs = self.null, np.concatenate([self.null, self.terms[terms]])
            values, weights = self.response.transformations.basis[0], self.response.weights
            null, full = (tobit(design, values, weights, sides) for design in designs)
            ratio = min(ratio, 2 * (full - null))
        ratio *= self._free(terms)
        return min(ratio, bound, *(score.statistic(terms).value for score in scores))

    def _free(self, terms: np.ndarray) -> float:
        """Bartlett's factor."""
        return max(1 - (len(self.null) + len(terms) / 2 + 1) / self.response.effective_rows, 0)

    def _score(self, errors: np.ndarray) -> EfficientScore:
        weights = self.response.weights
        return _robust_score(errors, weights, self._adjusted, self.terms, len(self.null))

    def _squares(self, errors: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The products of these residuals of the null, without the terms and with them."""
        weights, adjusted = self.response.weights, self._adjusted[terms]
        ridge = 1e-9 * self.response.effective_rows
        sums, before = adjusted @ (weights * errors).T, gram(errors, weights)
        products = with_ridge(gram(adjusted, weights), ridge * LEAST_VARIANCE**0.5)
        return before, before - sums.T @ np.linalg.solve(products, sums)

    @cached_property
    def _scales(self) -> np.ndarray:
        return self.response.adjusted(self.response.transformations.basis, self.null)

    @cached_property
    def _multiplicative(self) -> EfficientScore:
        """By quasi-likelihood, with a log link and variances that grow as the means do."""
        weights = self.response.weights
        values = self.response.values / np.average(self.response.values, weights=weights)
        start = np.zeros((1, len(self.null)))
        fit = maximise(self.null, partial(_poisson, values, weights), start)
        means = np.exp(fit.linear[0].clip(-30, 30))
        adjusted = self.response.weighted(weights * means).adjusted(self.terms, self.null)
        return _robust_score(values - means, weights, adjusted, self.terms, len(self.null))


def moments(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The mean, and the standard deviation unless that is zero."""
    centre = np.average(values, weights=weights)
    unit = np.abs(values - centre).max() if np.ptp(values) else 0.0
    if not unit:
        return float(centre), 1.0
    return float(centre), unit * np.average(((values - centre) / unit) ** 2, weights=weights) ** 0.5


def _robust_score(
    errors: np.ndarray, weights: np.ndarray, adjusted: np.ndarray, terms: np.ndarray, fitted: int
) -> EfficientScore:
    """With the sandwich variance of White (1980), after so many terms were fitted."""
    rows = weights.sum()
    variances = weights * (errors**2 + LEAST_VARIANCE) * rows / max(rows - fitted, 1e-3)
    sums = adjusted @ (weights * errors)
    scales = np.einsum("ij,ij,j->i", terms, terms, variances)
    return EfficientScore(sums[None], gram(adjusted, variances)[None], scales)


def _poisson(values: np.ndarray, weights: np.ndarray, linear: np.ndarray) -> Likelihood:
    means = np.exp(linear := linear.clip(-30, 30))
    value = float((values * linear - means)[0] @ weights)
    return Likelihood(value, weights * (values - means), weights * means)
