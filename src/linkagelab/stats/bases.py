"""Functions of one attribute: tables of values on a grid, joined by straight lines."""

from typing import NamedTuple, Self

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import ndtr, ndtri

MAX_KNOTS = 160
FEW_VALUES = 12
MAX_LEVELS = 64  # categories with a function of their own; the rarer ones share one
POWERS = 3


class Positions(NamedTuple):
    """Where values lie on a grid. A missing one lies past its end."""

    lower: np.ndarray
    fractions: np.ndarray | None  # of the way to the next knot

    def evaluate(self, table: np.ndarray) -> np.ndarray:
        """Each function of the table, functions by knots, on each row. Zero where missing."""
        padded = np.zeros((len(table), table.shape[1] + 2))
        padded[:, :-2] = table
        values = padded.take(self.lower, axis=1)
        if self.fractions is not None:
            values += self.fractions * np.diff(padded).take(self.lower, axis=1)
        return values


class KnotGrid(NamedTuple):
    """The knots of a nominal attribute are its codes."""

    knots: np.ndarray
    shares: np.ndarray  # of the rows, at each knot
    numeric: bool

    @classmethod
    def learn(cls, values: np.ndarray, weights: np.ndarray, numeric: bool) -> Self:
        """Many numbers get knots at their quantiles, more of them in the tails."""
        finite = np.isfinite(values)
        knots, places = np.unique(values[finite], return_inverse=True)
        if not len(knots):
            return cls(np.zeros(1), np.ones(1), numeric)
        shares = np.bincount(places, weights[finite])
        shares = shares / shares.sum()
        if not numeric or len(knots) <= MAX_KNOTS:
            return cls(knots, shares, numeric)
        chosen = np.searchsorted(shares.cumsum(), _spaced(MAX_KNOTS - 2, 1 / len(knots)))
        grid = cls(
            knots[np.unique([0, *chosen.clip(max=len(knots) - 1), len(knots) - 1])], shares, True
        )
        lower, fractions = locate(grid.knots, knots)
        moved, size = shares * (0 if fractions is None else fractions), len(grid.knots)
        split = np.bincount(lower, shares - moved, size) + np.bincount(lower + 1, moved)[:size]
        return cls(grid.knots, split, True)

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        return self.knots[np.searchsorted(self.shares.cumsum()[:-1], shares)]

    @property
    def has_outliers(self) -> bool:
        return not np.allclose(self._fenced(), self._standardised(self.knots), atol=1)

    def scores(self, count: int) -> np.ndarray:
        """For products: orthonormal polynomials of a number, whose outliers are pulled in."""
        if not self.numeric:
            return self._indicators(count)
        line = self._fenced()
        powers = line ** np.arange(1, POWERS + 1)[:, None]
        waves = self._waves(count + 1)[POWERS:] if len(line) > POWERS + 1 else powers[:0]
        return orthonormal(np.concatenate([powers, waves]), self.shares)[:count]

    def curves(self, count: int, straight: bool = True) -> np.ndarray:
        """For main effects: cubic splines that bend ever more often.

        The first is the straight line, or else one that levels off towards both ends.
        """
        if not self.numeric:
            return self._indicators(MAX_LEVELS)
        if len(self.knots) <= POWERS:
            return self.scores(count)
        waves = self._waves(count)
        if straight:
            waves[0] = self._standardised(self.knots)
        return orthonormal(waves, self.shares)[:count]

    def _indicators(self, count: int) -> np.ndarray:
        commonest = np.argsort(-self.shares.round(9), kind="stable")[
            : min(count, len(self.knots) - 1)
        ]
        return orthonormal(1.0 * (commonest[:, None] == np.arange(len(self.knots))), self.shares)

    def _fenced(self) -> np.ndarray:
        """Standardised, and no further beyond the outer deciles than these are apart."""
        low, high = self.quantiles(np.array([0.1, 0.9]))
        if len(self.knots) <= FEW_VALUES or low == high:
            return self._standardised(self.knots)
        return self._standardised(self.knots.clip(2 * low - high, 2 * high - low))

    def _standardised(self, values: np.ndarray) -> np.ndarray:
        centred = values - self.shares @ values
        centred /= np.abs(centred).max() or 1
        return centred / (np.sqrt(self.shares @ centred**2) or 1)

    def _waves(self, count: int) -> np.ndarray:
        """B-splines whose coefficients are cosines of rising frequency."""
        if count + 1 >= len(self.knots):
            splines = np.eye(len(self.knots))
        else:
            line = self._standardised(self.knots)
            halves = self.shares.cumsum() - self.shares / 2
            inner = np.unique(np.interp(_spaced(count + 1, 0.002)[2:-2], halves, line))
            inner = inner[(inner > line[0]) & (inner < line[-1])]
            knots = np.concatenate([[line[0]] * 4, inner, [line[-1]] * 4])
            splines = BSpline.construct_fast(knots, np.eye(len(inner) + 4), 3)(line).T
        places = (np.arange(len(splines)) + 0.5) / len(splines)
        return np.cos(np.pi * np.arange(1, len(splines))[:, None] * places) @ splines


def locate(knots: np.ndarray, values: np.ndarray) -> Positions:
    """Numbers beyond the knots count as the nearest knot."""
    places = np.interp(values, knots, np.arange(len(knots)))
    places[np.isnan(values)] = len(knots)
    lower = places.astype(np.intp)
    fractions = places - lower
    return Positions(lower, fractions if fractions.any() else None)


def orthonormal(functions: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Centred and orthonormal under these shares, in order, less those that add nothing."""
    roots = np.sqrt(shares)
    kept = np.empty((len(functions) + 1, len(shares)))
    kept[0], count = roots, 1
    for function in functions * roots:
        rest = function - (kept[:count] @ function) @ kept[:count]
        if (size := rest @ rest) > 1e-11 * (function @ function):
            kept[count] = rest / size**0.5
            count += 1
    return kept[1:count] / roots


def _spaced(count: int, tail: float) -> np.ndarray:
    """Shares from about `tail` to 1 - `tail`, between even and normal spacing."""
    even = np.linspace(tail, 1 - tail, count)
    return (even + 3 * ndtr(np.linspace(1, -1, count) * ndtri(tail))) / 4
