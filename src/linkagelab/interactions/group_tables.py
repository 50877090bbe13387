"""Each group's table of training rows, and rules, in the user's words."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from linkagelab.data.columns import Column, relation
from linkagelab.data.table import Group
from linkagelab.interactions.cuts import best_cuts
from linkagelab.interactions.features import FEW_NUMBERS, MAX_VALUES, Condition, Factor, Spelled
from linkagelab.interactions.groups import Linkage
from linkagelab.interactions.whole_tables import SMALL_TABLE, partition
from linkagelab.kernels.counting import joint_cells

MAX_CELLS = 1_024
PLAIN_ATTRIBUTES = 5  # a larger group shows each block by its contrast


class TableAxis(NamedTuple):
    name: str
    labels: list[str]
    levels: list[Factor]
    of_row: np.ndarray


@dataclass(frozen=True)
class GroupTable:
    names: list[str]  # of the axes
    cells: list[list[str]]  # the labels of each non-empty cell; the fullest, if too many
    counts: np.ndarray  # cells by classes
    effect: float
    levels: list[list[Factor]]  # of each axis

    @classmethod
    def count(cls, axes: list[TableAxis], labels: np.ndarray) -> Self:
        cells = np.zeros(len(labels), np.int64)
        for axis in axes:
            if cells.max() > 2**40:
                cells = np.unique(cells, return_inverse=True)[1]
            cells = cells * len(axis.labels) + axis.of_row
        _, first, cells = np.unique(cells, return_index=True, return_inverse=True)
        n_classes = labels.max() + 1
        counts = np.bincount(cells * n_classes + labels, minlength=len(first) * n_classes)
        counts = counts.reshape(-1, n_classes)
        shown = np.sort(np.argsort(-counts.sum(1), kind="stable")[:MAX_CELLS])
        words = [np.array(axis.labels, object)[axis.of_row[first[shown]]] for axis in axes]
        names, levels = [axis.name for axis in axes], [axis.levels for axis in axes]
        return cls(names, np.array(words).T.tolist(), counts[shown], _explained(counts), levels)


def group_tables(
    linkage: Linkage, columns: tuple[Column, ...], codes: np.ndarray
) -> list[GroupTable]:
    """Numeric attributes are cut where the group's rules cut them or, in a small table, better."""
    spelled = [(set(f.group), linkage.search.features.spell(f.rule)) for f in linkage.confirmed]
    tables = []
    for group in linkage.groups:
        features = [some for used, rule in spelled if used <= set(group) for _, some in rule]
        axes = _axes(group, list(dict.fromkeys(features)), columns, codes)
        if 1 < len(group) <= SMALL_TABLE and not linkage.search.surrogate.exact:
            axes = _recut(group, axes, columns, codes, linkage.search.labels)
        tables.append(GroupTable.count(axes, linkage.search.labels))
    return tables


def _axes(
    group: Group,
    features: list[tuple[Condition, ...]],
    columns: tuple[Column, ...],
    codes: np.ndarray,
) -> list[TableAxis]:
    reads = Counter(j for feature in features for j, _, _ in feature)
    axes: dict[int, TableAxis | None] = {}
    for feature in features if len(group) > PLAIN_ATTRIBUTES else []:
        if len(feature) > 1 and all(reads[j] == 1 for j, _, _ in feature):
            held = [(low <= codes[:, j]) & (codes[:, j] <= high) for j, low, high in feature]
            odd = np.sum(held, axis=0) % 2
            levels = [(True, feature), (False, feature)]
            axis = TableAxis(factor_text((False, feature), columns), ["no", "yes"], levels, odd)
            axes.update({j: axis if j == feature[0][0] else None for j, _, _ in feature})
    for j in set(group) - set(axes):
        ends = (
            end for some in features for k, low, high in some if k == j for end in (low - 1, high)
        )
        cuts = [end for end in ends if 0 <= end < columns[j].size - 1]
        axes[j] = _axis(j, columns[j], codes[:, j], cuts)
    return [shown for j in group if (shown := axes[j]) is not None]


def _axis(j: int, column: Column, codes: np.ndarray, cuts: list[int]) -> TableAxis:
    ranges, of_row = partition(codes, column.size, column.numeric, MAX_VALUES, cuts)
    labels = [column.label(low, high) for low, high in ranges]
    labels += ["(other)"] * bool(of_row.max() == len(ranges))
    return TableAxis(column.title, labels, [(False, ((j, *ends),)) for ends in ranges], of_row)


def _recut(
    group: Group,
    axes: list[TableAxis],
    columns: tuple[Column, ...],
    codes: np.ndarray,
    labels: np.ndarray,
) -> list[TableAxis]:
    """Cut each numeric axis where it best suits the others, twice over."""
    axes = list(axes)
    for place, j in 2 * list(enumerate(group)):
        column, others = columns[j], axes[:place] + axes[place + 1 :]
        if column.numeric and column.size > FEW_NUMBERS:
            cells = joint_cells([a.of_row for a in others], [len(a.labels) for a in others])
            if cuts := best_cuts(codes[:, j], column.size, cells, labels):
                axes[place] = _axis(j, column, codes[:, j], cuts)
    return axes


def _explained(counts: np.ndarray) -> float:
    """The share of the class indicators' variance that the cells explain, less chance's share."""
    n_rows = counts.sum()
    total = (n_rows - (counts.sum(0) ** 2).sum() / n_rows) / (n_rows - 1)
    within = (n_rows - (counts**2 / counts.sum(1)[:, None]).sum()) / max(n_rows - len(counts), 1)
    return float(np.clip(1 - within / total, 0, 1))


def rule_text(rule: Spelled, columns: tuple[Column, ...]) -> str:
    return " and ".join(factor_text(factor, columns) for factor in rule) or "always"


def factor_text(factor: Factor, columns: tuple[Column, ...]) -> str:
    negated, feature = factor
    if len(feature) > 1:
        members = (
            columns[c[0]].title if _is_flag(c, columns) else _condition_text(c, columns)
            for c in feature
        )
        return f"{'even' if negated else 'odd'}({', '.join(members)})"
    j, low, high = feature[0]
    column = columns[j]
    if negated and not column.has_missing and (column.size == 2 or (column.numeric and low == 0)):
        rest = (0, 0) if low else (high + 1, column.size - 1)
        return _condition_text((j, *rest), columns)
    return "not " * negated + _condition_text(feature[0], columns)


def _is_flag(condition: Condition, columns: tuple[Column, ...]) -> bool:
    return columns[condition[0]].levels == (0, 1) and condition[1:] == (1, 1)


def _condition_text(condition: Condition, columns: tuple[Column, ...]) -> str:
    j, low, high = condition
    return relation(columns[j].title, columns[j].label(low, high))
