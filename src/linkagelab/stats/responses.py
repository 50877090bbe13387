"""What the search needs of a target, whatever its kind.

A design holds one term a row, and its first term is the constant. A row of the table counts as
`weights` independent observations.
"""

from collections.abc import Callable, Iterator
from typing import Protocol, Self

import numpy as np

from linkagelab.stats.glm import RIDGE, Fit
from linkagelab.stats.scores import EfficientScore

Solver = Callable[[np.ndarray, Fit | None], Fit]  # from each term's precision and the last fit


class Comparison(Protocol):
    """A fitted null model, and terms that might be added to it. Methods take their indices."""

    @property
    def score(self) -> EfficientScore: ...

    def likelihood_ratio(self, terms: np.ndarray, bound: float) -> float:
        """The statistic on the working scale, or the bound if that is less."""

    def across_scales(self, terms: np.ndarray, bound: float) -> float:
        """The same when the scale on which effects add up is a nuisance parameter."""


class Response(Protocol):
    @property
    def weights(self) -> np.ndarray: ...

    @property
    def values(self) -> np.ndarray:
        """Each row's class or number."""

    @property
    def discrete(self) -> bool:
        """Whether the values are classes, which rules may fit exactly."""

    @property
    def effective_rows(self) -> float:
        """What bounds the terms that a model can afford: rows, or those of the rarer classes."""

    def take(self, rows: np.ndarray) -> Self:
        """These rows, for models of their own."""

    def subset(self, rows: np.ndarray) -> Self:
        """These rows, for the predictors of a model of all."""

    def weighted(self, weights: np.ndarray) -> Self: ...

    def fit(
        self, design: np.ndarray, precision: float = RIDGE, near: np.ndarray | None = None
    ) -> Fit:
        """By maximum likelihood with a slight ridge. The predictors may be `near` known ones."""

    def solver(self, design: np.ndarray) -> Solver:
        """For repeated penalised fits of one design."""

    def dispersion(self, fit: Fit, freedom: float) -> float:
        """What the information must be divided by, after so many terms were fitted."""

    def mean(self, linear: np.ndarray) -> np.ndarray:
        """Each row's expected indicator of each class, or its expected number."""

    def observed(self) -> np.ndarray:
        """What `mean` estimates."""

    def residuals(self, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weighted residuals in a few rows, and each one's variances under the model."""

    def score(self, linear: np.ndarray, nuisance: np.ndarray, terms: np.ndarray) -> EfficientScore:
        """Of the terms, at these predictors and given the nuisance terms (Neyman's C(alpha))."""

    def compare(
        self, null: np.ndarray, terms: np.ndarray, near: np.ndarray | None = None
    ) -> Comparison:
        """The null's predictors may be `near` known ones."""

    def levels(self, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """For counting: each row's level, and the levels' numbers unless they are classes."""

    def outcomes(self) -> Iterator[tuple[int, Self]]:
        """Targets of one predictor, in which effects are reported, by their row of `mean`."""
