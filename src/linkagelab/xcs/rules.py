"""The population for readers: compacted, and in the user's own names and values."""

import heapq
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.data.columns import Column
from linkagelab.kernels.bits import cardinality, pack, unpack

MAX_CANDIDATES, PRECISION_POWER = 20_000, 20
DONT_CARE = "#"
NUMBERS = ("prediction", "error", "fitness", "numerosity", "experience")


def compact(
    genes: np.ndarray,
    rules: np.ndarray,
    eligible: np.ndarray,
    codes: np.ndarray,
    labels: np.ndarray,
) -> np.ndarray:
    """The indices of a few rules that classify these examples, the most useful first.

    Among the eligible rules, a greedy cover takes the one that gets most
    uncovered examples right, with a steep discount for its errors. Then redundant ones go.
    """
    candidates = np.flatnonzero(eligible)
    candidates = candidates[
        np.argsort(-rules["fitness"][candidates], kind="stable")[:MAX_CANDIDATES]
    ]
    matched = _accepted(genes[candidates, :-1], codes)
    right = matched & _accepted(genes[candidates, -1:], labels[:, None])
    hits = cardinality(right)
    weight = (hits / cardinality(matched).clip(1)) ** PRECISION_POWER
    ties = zip(
        (-weight * hits).tolist(),
        (-hits).tolist(),
        (-rules["fitness"][candidates]).tolist(),
        strict=True,
    )
    queue: list[tuple[Any, ...]] = sorted((*key, rule) for rule, key in enumerate(ties))
    uncovered, chosen = pack(np.ones(len(codes), bool)), {}
    while queue:  # gains only fall, so a rule whose gain is unchanged is still the best
        bound, *rest, rule = heapq.heappop(queue)
        gain = weight[rule] * cardinality(right[rule] & uncovered)
        if gain >= -bound and 2 * cardinality(right[rule] & uncovered) > cardinality(
            matched[rule] & uncovered
        ):
            chosen[rule] = unpack(right[rule])
            uncovered &= ~matched[rule]
        elif 0 < gain < -bound:
            heapq.heappush(queue, (-gain, *rest, rule))
    copies = sum(chosen.values(), np.zeros(64 * len(uncovered), int))
    for rule in sorted(chosen, key=lambda rule: rules["fitness"][candidates[rule]]):
        if (copies[chosen[rule]] > 1).all():
            copies -= chosen.pop(rule)
    return candidates[list(chosen)]


def _accepted(genes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each rule, the bitset of the examples that all these genes accept."""
    accepted = np.tile(pack(np.ones(len(codes), bool)), (len(genes), 1))
    for field, cells in enumerate(codes.T):
        specified = genes[:, field, 0] >= 0
        intervals, which = np.unique(genes[specified, field], axis=0, return_inverse=True)
        accepted[specified] &= pack((intervals[:, :1] <= cells) & (cells <= intervals[:, 1:]))[
            which
        ]
    return accepted


def rule_table(
    genes: np.ndarray,
    rules: np.ndarray,
    columns: tuple[Column, ...],
    heading: str,
    actions: np.ndarray,
) -> pd.DataFrame:
    """One column for each attribute, then the action and the rule's numbers."""
    table: dict[Any, Any] = {
        column.name: pd.Series(
            [_gene(column, *gene) for gene in genes[:, j].tolist()], dtype=object
        )
        for j, column in enumerate(columns)
    }
    for name, values in [(heading, actions[genes[:, -1, 0]]), *((n, rules[n]) for n in NUMBERS)]:
        while name in table:
            name += "_"
        table[name] = values
    return pd.DataFrame(table)


def _gene(column: Column, low: int, high: int) -> Any:
    if low < 0:
        return DONT_CARE
    return column.levels[low] if low == high < len(column.levels) else _label(column, low, high)


def _label(column: Column, low: int, high: int) -> str:
    """Users' operators may let a range span categories, or take in the missing value."""
    if low == high or (column.numeric and high < column.size):
        return column.label(low, high)
    if column.numeric:
        return f"{column.label(low, high - 1)} or {column.label(high)}"
    return " or ".join(map(column.label, range(low, high + 1)))


def _rounded(prediction: float) -> str:
    return f"{prediction:.0f}" if abs(prediction) >= 100 else f"{prediction:.3g}"


def rule_lines(
    genes: np.ndarray, rules: np.ndarray, columns: tuple[Column, ...], actions: np.ndarray
) -> list[str]:
    lines = []
    for (*condition, (action, _)), rule in zip(genes.tolist(), rules, strict=True):
        tests = [
            f"{column.title} is {_label(column, low, high)}"
            for column, (low, high) in zip(columns, condition, strict=True)
            if low >= 0
        ]
        lines.append(
            f"if {' and '.join(tests) or 'anything'} then {actions[action]}"
            f"  (prediction {_rounded(rule.prediction)}, numerosity {rule.numerosity})"
        )
    return lines
