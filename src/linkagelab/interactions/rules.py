"""Rules as tuples of numbers. Only this module knows how a factor is numbered.

A *factor* is a feature or its negation, and a *rule* is a conjunction of factors. The functions on
single factors also take arrays of them.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, TypeVar

import numpy as np

Rule = tuple[int, ...]  # sorted factors
Numbers = TypeVar("Numbers", int, np.ndarray)


def factor_of(feature: Numbers, negated: Any = 0) -> Numbers:
    return 2 * feature + negated


def feature_of(factor: Numbers) -> Numbers:
    return factor >> 1


def is_negated(factor: Numbers) -> Numbers:
    return factor & 1


def negation(factor: Numbers) -> Numbers:
    return factor ^ 1


def alone(feature: int) -> Rule:
    """The rule that holds where the feature does."""
    return (factor_of(feature),)


def cells_of(features: Iterable[int]) -> list[Rule]:
    """One rule for each combination of the features' truth values."""
    return list(product(*((factor_of(f), factor_of(f, True)) for f in sorted(features))))


def as_rule(factors: Iterable[int]) -> Rule:
    return tuple(sorted(set(factors)))


def without(rule: Rule, *factors: int) -> Rule:
    return tuple(factor for factor in rule if factor not in factors)


def as_matrix(rules: Sequence[Rule]) -> np.ndarray:
    """One rule a row, padded with -1."""
    width = max([1, *map(len, rules)])
    padded = [rule + (-1,) * (width - len(rule)) for rule in rules]
    return np.array(padded, np.int64).reshape(-1, width)
