"""Stepwise regression on rules: add, drop or swap one while the penalised error falls.

Everything follows from joint counts. The model keeps each candidate's regression on the chosen
rules, which makes every possible move's gain exact and a move itself one rank-one update.
"""

from typing import NamedTuple, Self

import numpy as np

from linkagelab.interactions.features import Features
from linkagelab.interactions.view import NOISE_FLOOR
from linkagelab.kernels.counting import joint_counts
from linkagelab.kernels.jit import kernel, routine
from linkagelab.stats.evidence import chi2_evidence, critical_value, sparse_critical_value

INDEPENDENT = 1e-4  # rows: a candidate nearer than this to the chosen rules' span adds nothing
MAX_RULES = 600


class Classes(NamedTuple):
    """Labels as least-squares targets, scaled so that gains are Pearson's chi-squared."""

    labels: np.ndarray
    bits: np.ndarray
    targets: np.ndarray  # classes by targets
    freedom: int

    @classmethod
    def of(cls, features: Features, labels: np.ndarray, numbers: np.ndarray | None = None) -> Self:
        """Labels run from 0, and each occurs. If they stand for `numbers`, these are the target."""
        shares = np.bincount(labels) / len(labels)
        bits = np.array([features.packed(labels == label) for label in range(len(shares))])
        if numbers is not None:
            centred = numbers - shares @ numbers
            return cls(labels, bits, centred[:, None] / np.sqrt(shares @ centred**2), 1)
        targets = (np.eye(len(bits)) - shares) / np.sqrt(shares)
        if len(bits) == 2:
            targets = targets[:, 1:] / np.sqrt(shares[0])
        return cls(labels, bits, targets, len(bits) - 1)

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @property
    def total_error(self) -> float:
        """The squared error of a model without rules."""
        return float(self.n_rows * self.freedom)


class Stepwise:
    """Candidate 0 must hold on all rows: it is the constant, and stays."""

    def __init__(self, bits: np.ndarray, classes: Classes) -> None:
        self.bits, self.classes = bits, classes
        self.chosen: list[int] = []
        counts = joint_counts(bits, classes.bits, 1)[0]
        room = min(len(bits), MAX_RULES + 2)
        # For what the chosen rules leave of each candidate: its squares, its sums against targets.
        self.norms = counts.sum(1)
        self._sizes = np.minimum(self.norms, classes.n_rows - self.norms).clip(1)
        self.sums = _combine(counts, classes.targets)
        self.error = classes.total_error
        squares = _combine(counts, (classes.targets**2).sum(1, keepdims=True))[:, 0]
        self._scales = np.maximum((1 + squares / self.norms.clip(1) / classes.freedom) / 2, 1)
        # One row a chosen rule: each candidate's regression, the inverse Gram, the coefficients.
        self._state = np.zeros((room, len(bits) + room + classes.targets.shape[1]))
        self._inverse, self._first_target = len(bits), len(bits) + room
        self.add(0)

    @property
    def coefficients(self) -> np.ndarray:
        return self._state[: len(self.chosen), self._first_target :]

    @property
    def noise(self) -> float:
        """The residual variance of a target."""
        freedom = self.classes.freedom * max(self.classes.n_rows - len(self.chosen), 1)
        return max(self.error / freedom, NOISE_FLOOR)

    def losses(self) -> np.ndarray:
        """The squared error that dropping each chosen rule would add."""
        return (self.coefficients**2).sum(1) / self._diagonal()

    def evidence(self) -> np.ndarray:
        """The evidence for each chosen rule, given the others, on the scale of the penalties."""
        return chi2_evidence(self.losses() / self._scales[self.chosen], self.classes.freedom)

    def optimise(self, code_lengths: np.ndarray) -> float:
        """Lower the squared error plus the chosen rules' penalties, and return that sum.

        A penalty is the chi-square whose evidence equals the rule's code length. It is
        measured against the classes' whole variance, since the residual's is uneven, and is
        higher for a rule full of rare classes, or with few rows a class, whose gains have a heavy
        tail.
        """
        freedom = self.classes.freedom
        penalties = self._scales * critical_value(code_lengths, freedom)
        if freedom > 1:
            penalties = np.maximum(
                penalties, sparse_critical_value(code_lengths, freedom + 1, self._sizes)
            )
        for _ in range(4 * MAX_RULES):
            savings = penalties[self.chosen] - self.losses()
            savings[0] = -np.inf
            gains = (self.sums**2).sum(1) / np.maximum(self.norms, INDEPENDENT) - penalties
            gains[self.norms < INDEPENDENT] = -np.inf
            if savings.max() > 1e-6:
                self.drop(int(savings.argmax()))
            elif gains.max() > 1e-6 and len(self.chosen) <= MAX_RULES:
                self.add(int(gains.argmax()))
            else:
                lengths = (np.sqrt((part**2).sum(1)) for part in (self.sums, self.coefficients))
                place, candidate = _best_swap(
                    self._state,
                    self._diagonal(),
                    self.norms,
                    self.sums,
                    penalties,
                    savings,
                    *lengths,
                )
                if place < 0:
                    break
                self.drop(place)
                self.add(candidate)
        return self.error + penalties[self.chosen].sum()

    def add(self, candidate: int) -> None:
        """Does nothing if the chosen rules already span the candidate."""
        norm, size, state = self.norms[candidate], len(self.chosen), self._state
        if norm < INDEPENDENT:
            return
        shared = joint_counts(self.bits[candidate : candidate + 1], self.bits, 1)[0, 0]
        state[size] = -_combine(shared[None, self.chosen], state[:size])[0]
        state[size, : len(shared)] += shared
        state[size, self._inverse + size] = 1
        state[size, self._first_target :] = self.sums[candidate]
        state[size] /= norm
        _eliminate(state[:size], state[:size, candidate].copy(), state[size])
        self._account(state[size], norm)
        self.chosen.append(candidate)

    def drop(self, place: int) -> None:
        last, state = len(self.chosen) - 1, self._state
        row, column = state[place].copy(), self._inverse + place
        self._account(row, -1 / row[column])
        _eliminate(state[: last + 1], state[: last + 1, column] / row[column], row)
        state[place] = state[last]
        state[:, column] = state[:, self._inverse + last]
        state[last] = state[:, self._inverse + last] = 0
        self.chosen[place] = self.chosen[last]
        self.chosen.pop()

    def _account(self, row: np.ndarray, norm: float) -> None:
        """Take one rule's own part out of all candidates, or put it back if `norm` is negative."""
        regression, coefficients = row[: len(self.bits)], row[self._first_target :]
        self.norms -= norm * regression**2
        _eliminate(self.sums, norm * regression, coefficients)
        self.error -= norm * (coefficients**2).sum()

    def _diagonal(self) -> np.ndarray:
        return self._state.diagonal(self._inverse)[: len(self.chosen)].copy()


@kernel
def _combine(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A matrix product whose rounding, unlike BLAS's, is the same on every machine."""
    product = np.zeros((len(weights), rows.shape[1]))
    for i in range(len(weights)):
        for k in range(len(rows)):
            weight = weights[i, k]
            if weight != 0:
                for j in range(rows.shape[1]):
                    product[i, j] += weight * rows[k, j]
    return product


@routine
def _eliminate(matrix: np.ndarray, factors: np.ndarray, row: np.ndarray) -> None:
    for i in range(len(matrix)):
        factor = factors[i]
        for j in range(len(row)):
            matrix[i, j] -= factor * row[j]


@routine
def _best_swap(
    state: np.ndarray,
    diagonal: np.ndarray,
    norms: np.ndarray,
    sums: np.ndarray,
    penalties: np.ndarray,
    savings: np.ndarray,
    sum_lengths: np.ndarray,
    coefficient_lengths: np.ndarray,
) -> tuple[int, int]:
    """The place to free and the candidate to take it, or -1 if no exchange helps."""
    best, place, candidate = 1e-6, -1, -1
    first_target = state.shape[1] - sums.shape[1]
    for i in range(1, len(diagonal)):
        for j in range(len(norms)):
            share = state[i, j] / diagonal[i]
            norm = norms[j] + share * state[i, j]
            needed = (best + penalties[j] - savings[i]) * norm
            at_most = (sum_lengths[j] + abs(share) * coefficient_lengths[i]) ** 2
            if norm < INDEPENDENT or at_most <= needed:
                continue
            squares = 0.0
            for t in range(sums.shape[1]):
                squares += (sums[j, t] + share * state[i, first_target + t]) ** 2
            if squares > needed:
                best, place, candidate = squares / norm - penalties[j] + savings[i], i, j
    return place, candidate
