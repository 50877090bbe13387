"""The model behind a group's effects on one outcome: a class against the rest, or a number."""

import numpy as np
from scipy.special import expit, stdtrit

from linkagelab.interactions.model import WorkingModel
from linkagelab.stats.continuous import moments
from linkagelab.stats.responses import Response
from linkagelab.stats.sandwich import robust_fit

AVERAGED_ROWS = 100


class OutcomeModel:
    """The design begins with the `rest` of the model; its first `additive` terms are the null."""

    def __init__(
        self,
        response: Response,
        model: WorkingModel,
        rows: np.ndarray,
        design: np.ndarray,
        rest: int,
        additive: int,
    ) -> None:
        sample = model.evaluator.sample
        self.odds, self.rest = response.discrete, rest
        self.centre, self.unit = (
            (0.0, 1.0) if self.odds else moments(model.response.values, sample.weights)
        )
        self.full = robust_fit(response, design, sample.clusters.take(rows), sample.correlation)
        self.plain = response.fit(design[:additive]) if additive < len(design) else self.full.fit
        self.width = float(stdtrit(self.full.freedom, 0.975))
        weights, observed = response.weights, response.observed()[-1]
        before, after = (
            weights @ (observed - response.mean(fit.linear)[-1]) ** 2
            for fit in (self.plain, self.full.fit)
        )
        self.gained = before - after * (
            1 + (len(design) - additive) / max(weights.sum() - len(design), 1)
        )
        self.unexplained = before
        self.total = weights @ (observed - np.average(observed, weights=weights)) ** 2
        some = np.searchsorted(
            weights.cumsum(), (np.arange(AVERAGED_ROWS) + 0.5) / AVERAGED_ROWS * weights.sum()
        )
        self._others = design[1:rest, some]

    def intervals(self, functions: np.ndarray, constant: float) -> np.ndarray:
        """Estimates and their limits, for these values of the group's functions."""
        points = np.pad(functions, ((self.rest, 0), (0, 0)))
        points[0] = constant
        errors = np.sqrt(((self.full.covariance @ points) * points).sum(0).clip(0))
        return self.full.fit.coefficients[0] @ points + np.outer(
            [0, -self.width, self.width], errors
        )

    def contrasts(self, functions: np.ndarray) -> np.ndarray:
        values = self.intervals(functions, 0)
        return np.exp(values.clip(-700, 700)) if self.odds else self.unit * values

    def means(self, functions: np.ndarray) -> np.ndarray:
        """Estimates, limits and the additive model's, averaged over the other terms' values."""
        full, plain = self.full.fit.coefficients[0], self.plain.coefficients[0]
        linear = np.vstack(
            [
                self.intervals(functions, 1),
                plain[0] + plain[self.rest :] @ functions[: len(plain) - self.rest],
            ]
        )
        if not self.odds:
            return self.centre + self.unit * linear
        offsets = np.array(
            [part[1 : self.rest] @ self._others for part in (full, full, full, plain)]
        )
        return expit(linear[:, :, None] + offsets[:, None]).mean(2)
