"""The population for readers: compacted, and in the user's own names and values."""

from typing import Any

import numpy as np
import pandas as pd

from linkagelab.data.columns import Column
from linkagelab.kernels.bits import pack, unpack
from linkagelab.xcs.settings import REWARD

DONT_CARE = "#"
NUMBERS = ("prediction", "error", "fitness", "numerosity", "experience")


def compact(
    genes: np.ndarray, rules: np.ndarray, codes: np.ndarray, labels: np.ndarray, experience: int
) -> np.ndarray:
    """The indices of a few rules that classify these examples, the fittest first.

    Experienced rules that expect a reward are taken by fitness, each if it is right more often
    than wrong on the examples still uncovered. Then those that the rest make redundant go.
    """
    trusted = np.flatnonzero(
        (rules["experience"] > experience) & (rules["prediction"] > REWARD / 2)
    )
    has_class = {label: pack(labels == label) for label in np.unique(genes[:, -1, 0])}
    everyone = pack(np.ones(len(codes), bool))
    accepting: dict[tuple[int, int, int], np.ndarray] = {}
    uncovered, right = everyone, {}
    for rule in trusted[np.argsort(-rules["fitness"][trusted], kind="stable")]:
        matched = everyone
        for field in np.flatnonzero(genes[rule, :-1, 0] >= 0):
            low, high = genes[rule, field]
            if (field, low, high) not in accepting:
                cells = codes[:, field]
                accepting[field, low, high] = pack((low <= cells) & (cells <= high))
            matched = matched & accepting[field, low, high]
        hits = matched & has_class[genes[rule, -1, 0]]
        if 2 * _count(hits & uncovered) > _count(matched & uncovered):
            right[rule] = hits
            uncovered = uncovered & ~matched
    covers = {rule: unpack(hits) for rule, hits in right.items()}
    copies = sum(covers.values(), np.zeros(64 * len(everyone), int))
    for rule in sorted(covers, key=lambda rule: rules["numerosity"][rule]):
        if (copies[covers[rule]] > 1).all():
            copies -= covers.pop(rule)
    return np.fromiter(covers, int)


def _count(bitset: np.ndarray) -> int:
    return int(np.bitwise_count(bitset).sum())


def rule_table(
    genes: np.ndarray, rules: np.ndarray, columns: tuple[Column, ...], classes: np.ndarray
) -> pd.DataFrame:
    """One column for each attribute, then the class and the rule's numbers."""
    table: dict[Any, Any] = {
        column.name: pd.Series(
            [_gene(column, *gene) for gene in genes[:, j].tolist()], dtype=object
        )
        for j, column in enumerate(columns)
    }
    for name, values in [("class", classes[genes[:, -1, 0]]), *((n, rules[n]) for n in NUMBERS)]:
        while name in table:
            name += "_"
        table[name] = values
    return pd.DataFrame(table)


def _gene(column: Column, low: int, high: int) -> Any:
    if low < 0:
        return DONT_CARE
    return column.levels[low] if low == high < len(column.levels) else column.label(low, high)


def rule_lines(
    genes: np.ndarray, rules: np.ndarray, columns: tuple[Column, ...], classes: np.ndarray
) -> list[str]:
    lines = []
    for (*condition, (action, _)), rule in zip(genes.tolist(), rules, strict=True):
        tests = [
            f"{column.title} is {column.label(low, high)}"
            for column, (low, high) in zip(columns, condition, strict=True)
            if low >= 0
        ]
        lines.append(
            f"if {' and '.join(tests) or 'anything'} then {classes[action]}"
            f"  (prediction {rule.prediction:.0f}, numerosity {rule.numerosity})"
        )
    return lines
