"""The language of the interaction search.

A *condition* holds where one attribute's code lies in a range. A *feature* is a condition, or a
contrast of several: it holds where an odd number of them do. A *factor* is a feature or its
negation, and a *rule* is a conjunction of factors. All are bitsets over the rows.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from linkagelab.interactions.rules import (
    Rule,
    as_matrix,
    as_rule,
    factor_of,
    feature_of,
    is_negated,
    without,
)
from linkagelab.interactions.scan import contrast_counts
from linkagelab.kernels.bits import cardinality, pack, unpack
from linkagelab.kernels.counting import joint_counts, padded_words, sums_by_code
from linkagelab.kernels.jit import kernel

# A rule spelled out, so that it means something without a `Features`:
Condition = tuple[int, int, int]  # attribute, lowest code, highest code
Factor = tuple[bool, tuple[Condition, ...]]  # whether negated, and the feature's conditions
Spelled = tuple[Factor, ...]

FEW_NUMBERS = 12  # a numeric attribute with no more values is also read as nominal
COARSE_VALUES = 12
MAX_VALUES = 1_000
MAIN_CUTS = 16
MAX_BYTES = 4e9


class Vocabulary(NamedTuple):
    """The conditions worth asking of a table."""

    conditions: np.ndarray  # rows of (attribute, lowest code, highest code), by attribute
    coarse: np.ndarray  # those that scans combine: common values; quartiles and the middle half

    @classmethod
    def learn(
        cls, codes: np.ndarray, sizes: np.ndarray, numeric: np.ndarray, columns: Sequence[int]
    ) -> Self:
        """Attributes are numbered by their place among the `columns`."""
        starts = np.concatenate([[0], np.cumsum(sizes + 1)])
        counts = sums_by_code(codes, starts, np.ones((len(codes), 1)))[:, 0].astype(np.int64)
        rows = [
            (place, *condition)
            for place, j in enumerate(columns)
            for condition in _conditions(counts[starts[j] : starts[j + 1]].tolist(), numeric[j])
        ]
        table = np.array(rows, np.int64).reshape(-1, 4)
        return cls(table[:, :3].copy(), table[:, 3].nonzero()[0])


def _conditions(counts: list[int], numeric: bool) -> list[tuple[int, int, bool]]:
    """One attribute's (low, high, coarse), from the counts of its codes, missing last."""
    seen = sorted((code for code, n in enumerate(counts) if n), key=lambda code: -counts[code])
    if len(seen) <= 2:
        return [(code, code, True) for code in sorted(seen)[1:]]
    missing = len(counts) - 1
    numbers = sorted(set(seen) - {missing}) if numeric else []
    if len(numbers) <= FEW_NUMBERS:
        values = [(c, c, i < COARSE_VALUES) for i, c in enumerate(seen[:MAX_VALUES])]
        cuts = numbers[1:-2]
    else:
        values = [(missing, missing, True)] * (counts[missing] > 0)
        cuts = numbers[:-1]
    if not cuts:
        return values
    shares = np.cumsum(counts[:missing])[cuts] / sum(counts[:missing])
    quartiles = [cuts[np.abs(shares - share).argmin()] for share in (0.25, 0.5, 0.75)]
    if len(numbers) > FEW_NUMBERS and len(set(quartiles)) == 3:
        values.append((quartiles[0] + 1, quartiles[2], True))
    return values + [(0, c, c in quartiles) for c in cuts]


class Features:
    """Features are numbered: first the conditions, then contrasts as they are met."""

    def __init__(
        self,
        conditions: np.ndarray,
        codes: np.ndarray,
        columns: np.ndarray,
        others: Collection[int] = (),
    ) -> None:
        """`columns` gives each attribute's column of the codes.

        `others` counts the conditions of each attribute that a first stage has ruled out.
        """
        self.conditions, self._others = conditions, others
        self._spelled = np.column_stack([columns[conditions[:, 0]], conditions[:, 1:]])
        self.n_rows = len(codes)
        if (size := len(conditions) * self.n_rows / 8) > MAX_BYTES:
            raise ValueError(
                f"{len(conditions):,} values and thresholds on {self.n_rows:,} rows need "
                f"{size / 1e9:.0f} GB; the limit is {MAX_BYTES / 1e9:.0f} GB. Sample the rows, or "
                "drop columns with many values."
            )
        self.condition_bits = _condition_bits(codes, self._spelled, padded_words(len(codes)))
        self.all_rows = self.packed(np.ones(len(codes), bool))
        self.contrasts: list[tuple[int, ...]] = []
        self._numbers: dict[tuple[int, ...], int] = {}
        self._member_sets: dict[int, set[int]] = {}  # of the contrasts' factors
        self._contrast_bits: dict[int, np.ndarray] = {}

    def contrast(self, conditions: Iterable[int]) -> int:
        """The feature that holds where an odd number of these conditions do."""
        members = tuple(sorted(conditions))
        if len(members) == 1:
            return members[0]
        if members not in self._numbers:
            self._numbers[members] = len(self.conditions) + len(self.contrasts)
            self.contrasts.append(members)
            for negated in (False, True):
                self._member_sets[factor_of(self._numbers[members], negated)] = set(members)
        return self._numbers[members]

    def members(self, feature: int) -> tuple[int, ...]:
        first = len(self.conditions)
        return (feature,) if feature < first else self.contrasts[feature - first]

    def attributes(self, rule: Iterable[int]) -> tuple[int, ...]:
        members = [member for factor in rule for member in self.members(feature_of(factor))]
        return tuple(sorted(set(self.conditions[members, 0].tolist())))

    def simplest(self, rule: Rule) -> Rule:
        """The same rule, with no contrast repeating what another factor has settled."""
        first = factor_of(len(self.conditions))
        if not rule or rule[-1] < first:
            return rule
        parts = [self._member_sets.get(factor) or {feature_of(factor)} for factor in rule]
        for factor, whole in zip(rule, parts, strict=True):
            for other, part in zip(rule, parts, strict=True) if factor >= first else ():
                if part < whole:
                    same = is_negated(factor) == is_negated(other)
                    rest = factor_of(self.contrast(whole - part), same)
                    return self.simplest(as_rule((*without(rule, factor), rest)))
        return rule

    def spell(self, rule: Rule) -> Spelled:
        conditions = (
            self._spelled[list(self.members(feature_of(factor)))].tolist() for factor in rule
        )
        pairs = zip(rule, conditions, strict=True)
        return tuple((bool(is_negated(factor)), tuple(map(tuple, some))) for factor, some in pairs)

    @cached_property
    def log_counts(self) -> np.ndarray:
        """For each order, the logarithm of the number of features."""
        return np.log(contrast_counts(self.conditions[:, 0], self._others).clip(1))

    @cached_property
    def main_effects(self) -> np.ndarray:
        """The conditions that model main effects: all, but only some of many thresholds."""
        owners, lows, highs = self.conditions.T
        cuts = np.bincount(owners, lows == 0).astype(int)[owners]
        strides = np.where(lows == 0, cuts // MAIN_CUTS, 1).clip(1)
        bands = (lows > 0) & (lows < highs)
        return np.flatnonzero((highs % strides == strides // 2) & ~bands)

    def of_attributes(self, attributes: Iterable[int]) -> np.ndarray:
        """All conditions on these attributes."""
        return np.isin(self.conditions[:, 0], list(attributes)).nonzero()[0]

    def bits(self, features: Sequence[int]) -> np.ndarray:
        return np.array([self._bits(f) for f in features], np.uint64).reshape(-1, self.n_words)

    def rule_bits(self, rules: Sequence[Rule]) -> np.ndarray:
        return rule_bits(rules, self.bits, self.all_rows)

    @property
    def n_words(self) -> int:
        return len(self.all_rows)

    def packed(self, flags: np.ndarray) -> np.ndarray:
        bits = np.zeros(self.condition_bits.shape[1], np.uint64)
        bits[: -(-len(flags) // 64)] = pack(flags)
        return bits

    def flags(self, bits: np.ndarray) -> np.ndarray:
        return unpack(bits)[..., : self.n_rows]

    def correlations(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Between two lists of bitsets."""
        a, b = (cardinality(bits) / self.n_rows for bits in (left, right))
        covariance = joint_counts(left, right, 1)[0] / self.n_rows - np.outer(a, b)
        return covariance / np.sqrt(np.outer(a * (1 - a), b * (1 - b)) + 1e-300)

    def _bits(self, feature: int) -> np.ndarray:
        if feature < len(self.conditions):
            return self.condition_bits[feature]
        if feature not in self._contrast_bits:
            members = self.condition_bits[list(self.members(feature))]
            self._contrast_bits[feature] = np.bitwise_xor.reduce(members)
        return self._contrast_bits[feature]


def rule_bits(
    rules: Sequence[Rule], bits_of: Callable[[list[int]], np.ndarray], all_rows: np.ndarray
) -> np.ndarray:
    """The rows on which each rule holds, given a way to get features' bitsets."""
    factors, places = np.unique(as_matrix(rules), return_inverse=True)
    bits = np.zeros((len(factors), len(all_rows)), np.uint64)
    bits[factors >= 0] = bits_of((feature_of(factors[factors >= 0])).tolist())
    bits[is_negated(factors) == 1] ^= all_rows  # the padding, -1, negates an empty set
    return _conjoin(bits, places)


def spelled_bits(rules: Sequence[Spelled], codes: np.ndarray, attributes: list[int]) -> np.ndarray:
    """The rows on which each rule holds. `codes` has a column for each of the sorted attributes."""
    conditions = sorted({c for rule in rules for _, feature in rule for c in feature})
    number = {condition: i for i, condition in enumerate(conditions)}
    features = Features(
        np.array(conditions, np.int64).reshape(-1, 3),
        codes,
        np.searchsorted(attributes, np.arange(max(attributes, default=0) + 1)),
    )
    return features.rule_bits(
        [
            tuple(
                factor_of(features.contrast(number[c] for c in some), sign) for sign, some in rule
            )
            for rule in rules
        ]
    )


@kernel
def _condition_bits(codes: np.ndarray, conditions: np.ndarray, n_words: int) -> np.ndarray:
    bits = np.zeros((len(conditions), n_words), np.uint64)
    for start in range(0, len(codes), 64):
        rows = codes[start : start + 64]
        for c in range(len(conditions)):
            attribute, low, high = conditions[c, 0], conditions[c, 1], conditions[c, 2]
            word = np.uint64(0)
            for i in range(len(rows)):
                code = rows[i, np.uint64(attribute)]
                word |= np.uint64((low <= code) & (code <= high)) << np.uint64(i)
            bits[c, start >> 6] = word
    return bits


@kernel
def _conjoin(bits: np.ndarray, places: np.ndarray) -> np.ndarray:
    joint = np.empty((len(places), bits.shape[1]), np.uint64)
    for r in range(len(places)):
        for w in range(bits.shape[1]):
            joint[r, w] = bits[places[r, 0], w]
        for place in places[r, 1:]:
            for w in range(bits.shape[1]):
                joint[r, w] &= bits[place, w]
    return joint
