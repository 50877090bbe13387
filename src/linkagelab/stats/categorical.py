"""Classes as a response: logistic models, and tests over the logit, probit and identity links."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import Self

import numpy as np
import pandas as pd

from linkagelab.stats.glm import RIDGE, Fit, gram, grams, information, least_squares, maximise
from linkagelab.stats.links import IDENTITY, LOGIT, PROBIT, Link, Multinomial
from linkagelab.stats.responses import Solver
from linkagelab.stats.scores import EfficientScore

MAX_COUPLED = 4  # classes that are fitted jointly
LOGIT_PER_PROBIT = 1.75


@dataclass(frozen=True)
class Categorical:
    values: np.ndarray  # from 0
    weights: np.ndarray
    classes: int = 2  # at least
    discrete = True

    @cached_property
    def totals(self) -> np.ndarray:
        return np.bincount(self.values, self.weights, self.classes)

    @property
    def link(self) -> Link:
        return LOGIT if len(self.totals) == 2 else Multinomial(len(self.totals) <= MAX_COUPLED)

    @property
    def effective_rows(self) -> float:
        """Each class has its own coefficients, so many classes afford fewer terms."""
        share = MAX_COUPLED / max(int(np.count_nonzero(self.totals)), MAX_COUPLED)
        return 2 * float(self.totals.sum() - self.totals.max()) * share

    def take(self, rows: np.ndarray) -> Self:
        labels = self.values[rows]
        return type(self)((np.bincount(labels) > 0).cumsum()[labels] - 1, self.weights[rows])

    def subset(self, rows: np.ndarray) -> Self:
        return type(self)(self.values[rows], self.weights[rows], len(self.totals))

    def weighted(self, weights: np.ndarray) -> Self:
        return replace(self, weights=weights)

    def fit(
        self, design: np.ndarray, precision: float = RIDGE, near: np.ndarray | None = None
    ) -> Fit:
        start = (
            self.start(self.link, len(design))
            if near is None
            else least_squares(design, self.weights, near)
        )
        return maximise(
            design, partial(self.link.likelihood, self.values, self.weights), start, precision
        )

    def solver(self, design: np.ndarray) -> Solver:
        link = LOGIT if len(self.totals) == 2 else Multinomial(coupled=False)
        likelihood = partial(link.likelihood, self.values, self.weights)
        rounds = count(1)  # every other one reuses the last one's information

        def solve(precision: np.ndarray, last: Fit | None) -> Fit:
            if last is None:
                return maximise(design, likelihood, self.start(link, len(design)), precision, 6)
            blocks = last.information if next(rounds) % 2 else None
            return maximise(design, likelihood, last.coefficients, precision, 2, blocks=blocks)

        return solve

    def dispersion(self, fit: Fit, freedom: float) -> float:
        return 1.0

    def mean(self, linear: np.ndarray) -> np.ndarray:
        return self.link.probabilities(linear)

    def observed(self) -> np.ndarray:
        return (self.values == np.arange(len(self.totals))[:, None]).astype(float)

    def _errors(self, shares: np.ndarray) -> np.ndarray:
        errors = -shares
        errors[self.values, np.arange(len(self.values))] += 1
        return errors

    def residuals(self, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Many classes are pooled along the directions in which their residuals vary most."""
        shares = self.mean(linear)
        errors = self._errors(shares)
        if len(errors) <= MAX_COUPLED:
            contrasts = np.eye(len(errors))[len(errors) == 2 :]
        else:
            axes = np.linalg.eigh((self.weights * errors) @ errors.T)[1]
            contrasts = axes.T[-MAX_COUPLED:]
        variances = contrasts**2 @ shares - (contrasts @ shares) ** 2
        return self.weights * (contrasts @ errors), self.weights * variances.clip(1e-9)

    def score(self, linear: np.ndarray, nuisance: np.ndarray, terms: np.ndarray) -> EfficientScore:
        design = np.concatenate([nuisance, terms])
        if len(linear) > MAX_COUPLED:
            sums, blocks = self._pearson(linear, design)
        else:
            link = LOGIT if len(linear) == 1 else Multinomial(coupled=True, floor=0.0)
            _, slopes, curvature, coupling = link.likelihood(self.values, self.weights, linear)
            sums, blocks = slopes @ design.T, information(design, curvature, coupling)
        score = EfficientScore.of(sums, blocks)
        return score.given(np.arange(len(nuisance))).only(np.arange(len(nuisance), len(design)))

    def _pearson(self, linear: np.ndarray, design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's score and its variance, in Pearson's form, which is conservative.

        Where a class is seldom expected, one row of it would give a huge statistic. So the
        variance is partly the observed one, which under the null has the same mean. A row then
        adds at most 2 log(classes), as it adds to the likelihood ratio of a cell of one class.
        """
        expected, share = self.mean(linear), 1 / (2 * np.log(len(linear)))
        expected *= self.weights
        sums, blocks = -(expected @ design.T), grams(design, expected)
        blocks *= 1 - share
        own = np.split(self.values.argsort(kind="stable"), np.bincount(self.values).cumsum()[:-1])
        for label, rows in enumerate(own):
            part, weights = design[:, rows], self.weights[rows]
            sums[label] += part @ weights
            blocks[label] += share * gram(part, weights)
        return sums, blocks

    def compare(
        self, null: np.ndarray, terms: np.ndarray, near: np.ndarray | None = None
    ) -> "ClassComparison":
        """Rows with the same terms and class are fitted as one."""
        mix = np.sqrt(np.arange(2, len(null) + len(terms) + 2) * np.pi) % 1 + 1
        keys = mix[: len(null)] @ null + mix[len(null) :] @ terms + np.e * self.values
        patterns, distinct = pd.factorize(keys)
        if 2 * len(distinct) > len(keys):
            return ClassComparison(self, null, terms, near)
        rows = np.empty(len(distinct), int)
        rows[patterns] = np.arange(len(keys))
        pooled = self.subset(rows).weighted(np.bincount(patterns, self.weights))
        near = None if near is None else near[:, rows]
        return ClassComparison(pooled, null[:, rows], terms[:, rows], near)

    def levels(self, offset: np.ndarray) -> tuple[np.ndarray, None]:
        return self.values, None

    def outcomes(self) -> Iterator[tuple[int, Self]]:
        for label in range(len(self.totals) == 2, len(self.totals)):
            yield label, type(self)((self.values == label).astype(np.int64), self.weights)

    def start(self, link: Link, size: int) -> np.ndarray:
        return np.outer(link.start(self.totals / self.totals.sum()), np.arange(size) == 0)


class ClassComparison:
    def __init__(
        self, response: Categorical, null: np.ndarray, terms: np.ndarray, near: np.ndarray | None
    ) -> None:
        self.response, self.null, self.terms, self.near = response, null, terms, near

    @cached_property
    def fit(self) -> Fit:
        return self.response.fit(self.null, near=self.near)

    @cached_property
    def score(self) -> EfficientScore:
        return self.response.score(self.fit.linear, self.null, self.terms)

    def likelihood_ratio(self, terms: np.ndarray, bound: float) -> float:
        return self._ratio([(self.response, self.response.link, self.fit)], terms, bound)

    def across_scales(self, terms: np.ndarray, bound: float) -> float:
        """The likelihood of many classes factors into comparisons of a few, whose ratios add."""
        if len(self.response.totals) <= MAX_COUPLED:
            best = max(self._nulls, key=lambda null: null[2].likelihood.value)
            return self._ratio(
                [best] + self._nulls[:1] * (best is not self._nulls[0]), terms, bound
            )
        total = 0.0
        for part in self._parts():
            if (total := total + part.across_scales(terms, bound - total)) >= bound:
                return bound
        return total

    def _ratio(
        self, nulls: list[tuple[Categorical, Link, Fit]], terms: np.ndarray, bound: float
    ) -> float:
        """The best of these models with the terms, against the first without them."""
        design, ratio = np.concatenate([self.null, self.terms[terms]]), 0.0
        before = nulls[0][2].likelihood.value
        for response, link, fit in nulls:
            start = np.hstack([fit.coefficients, np.zeros((len(fit.coefficients), len(terms)))])
            likelihood = partial(link.likelihood, response.values, response.weights)
            full = maximise(design, likelihood, start, enough=before + bound / 2, baseline=before)
            if (ratio := max(ratio, 2 * (full.likelihood.value - before))) >= bound:
                return bound
        return ratio

    @cached_property
    def _nulls(self) -> list[tuple[Categorical, Link, Fit]]:
        ordered = replace(self.response, values=self._ranks[self.response.values])
        nulls, to_beat = [(self.response, self.response.link, self.fit)], self.fit.likelihood.value
        for link in [PROBIT, IDENTITY] + [LOGIT] * (len(ordered.totals) > 2):
            start = ordered.start(link, len(self.null))
            if link is PROBIT and len(start) == 1:
                start = self.fit.coefficients / LOGIT_PER_PROBIT
            likelihood = partial(link.likelihood, ordered.values, ordered.weights)
            nulls.append((ordered, link, maximise(self.null, likelihood, start, to_beat=to_beat)))
        return nulls

    @cached_property
    def _ranks(self) -> np.ndarray:
        """The classes' order along the first axis of a correspondence analysis of the null."""
        totals = self.response.totals.clip(1e-9)
        if len(totals) == 2:
            return np.arange(2)
        roots = np.sqrt(totals / totals.sum())
        deviations = self.response.mean(self._predictors) / roots[:, None] - roots[:, None]
        axis = np.linalg.eigh((self.response.weights * deviations) @ deviations.T)[1][:, -1]
        return (axis / roots).argsort().argsort()

    @property
    def _predictors(self) -> np.ndarray:
        """Of the null, or near enough to order the classes."""
        return self.fit.linear if self.near is None else self.near

    def _parts(self) -> Iterator["ClassComparison"]:
        """Pools of neighbouring classes against one another, and the classes within each."""
        response = self.response
        pools = self._ranks * MAX_COUPLED // len(self._ranks)
        of_row = pools[response.values]
        yield Categorical(of_row, response.weights).compare(self.null, self.terms)
        for pool in np.flatnonzero(np.bincount(pools) > 1):
            rows = np.flatnonzero(of_row == pool)
            classes = np.unique(response.values[rows])
            near = self._predictors[np.ix_(classes, rows)] if len(classes) > MAX_COUPLED else None
            if len(classes) > 1:
                yield response.take(rows).compare(self.null[:, rows], self.terms[:, rows], near)
