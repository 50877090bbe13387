"""Each group's table of training rows."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple, Self

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.cuts import best_cuts
from linkagelab.interactions.features import MAX_VALUES, Factor, Spelled
from linkagelab.interactions.sample import Sample
from linkagelab.interactions.terms import Evaluator, attributes_of
from linkagelab.interactions.wording import factor_text
from linkagelab.stats.bases import FEW_VALUES

MAX_CELLS = 1_024
PLAIN_ATTRIBUTES = 5  # a larger group shows each block by its contrast
RECUT_ATTRIBUTES = 3
NUMERIC_LEVELS = 6
CACHED_AXES = 64


class TableAxis(NamedTuple):
    group: Group
    name: str
    labels: list[str]
    of_row: np.ndarray
    levels: list[Factor]


class GroupTable(NamedTuple):
    cells: list[list[str]]  # the labels of each non-empty cell; the fullest, if too many
    counts: list[list[float]]  # each one's rows of each class, or its rows and their mean
    effect: float

    @classmethod
    def of(cls, axes: list[TableAxis], sample: Sample) -> Self:
        cells = cell_numbers(axes)
        first = np.empty(cells.max() + 1, int)
        first[cells] = np.arange(len(cells))
        values, rows = sample.response.values, np.bincount(cells, sample.weights)
        if sample.response.discrete:
            size = values.max() + 1
            counts = np.bincount(cells * size + values, sample.weights, len(rows) * size)
        else:
            counts = np.column_stack([rows, np.bincount(cells, sample.weights * values) / rows])
        shown = np.sort(np.argsort(-rows, kind="stable")[:MAX_CELLS])
        words = [np.array(axis.labels, object)[axis.of_row[first[shown]]] for axis in axes]
        counts = counts.reshape(len(rows), -1)[shown]
        return cls(np.array(words).T.tolist(), counts.tolist(), explained(cells, sample))


class Tabulator:
    """Makes the axes of a sample's tables, each one once."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.sample = evaluator, evaluator.sample
        self.axis = lru_cache(CACHED_AXES)(partial(_axis, self.sample))
        self.main_share = cache(lambda j: explained(cell_numbers([self.axis(j, ())]), self.sample))

    def axes(self, group: Group, rules: list[Spelled], recut: bool) -> list[TableAxis]:
        """Numbers are cut where the group's rules cut them or, in a small table, better."""
        sample = self.sample
        features = list(dict.fromkeys(feature for rule in rules for _, feature in rule))
        reads = Counter(j for feature in features for j, _, _ in feature)
        axes: list[TableAxis] = []
        for feature in features if len(group) > PLAIN_ATTRIBUTES else []:
            if len(feature) > 1 and all(reads[j] == 1 for j, _, _ in feature):
                odd = (False, feature)
                name, of_row = factor_text(odd, sample.columns), 1 * self.evaluator.holds(odd)
                axes.append(
                    TableAxis(
                        attributes_of([odd]), name, ["no", "yes"], of_row, [(True, feature), odd]
                    )
                )
        parts = max(NUMERIC_LEVELS - 2 * max(len(group) - 2, 0), 2)
        for j in set(group).difference(*(axis.group for axis in axes)):
            ends = {
                end for f in features for k, low, high in f if k == j for end in (low - 1, high)
            }
            cuts = tuple(sorted(end for end in ends if 0 <= end < sample.sizes[j] - 1))
            axes.append(self.axis(j, cuts, parts))
        axes.sort(key=lambda axis: axis.group)
        if recut and sample.response.discrete and 1 < len(group) <= RECUT_ATTRIBUTES:
            return _recut(sample, axes)
        return axes


def cell_numbers(axes: Sequence[TableAxis]) -> np.ndarray:
    """Each row's place among the non-empty cells, in their order."""
    cells, size = np.zeros(len(axes[0].of_row), np.int64), 1
    for axis in axes:
        cells, size = cells * len(axis.labels) + axis.of_row, size * len(axis.labels)
        if size > len(cells):
            seen, cells = np.unique(cells, return_inverse=True)
            size = len(seen)
    return (np.bincount(cells) > 0).cumsum()[cells] - 1


def explained(cells: np.ndarray, sample: Sample) -> float:
    """The share of the target's variance that the cells explain, less chance's share."""
    values = sample.response.values
    weights = sample.weights / sample.weights.sum()
    rows = np.bincount(cells, weights)
    if sample.response.discrete:
        size = values.max() + 1
        sums = np.bincount(cells * size + values, weights, len(rows) * size).reshape(-1, size)
        squares = 1.0
    else:
        centred = values - weights @ values
        sums, squares = np.bincount(cells, weights * centred)[:, None], weights @ centred**2
    within = squares - ((sums**2).sum(1) / rows).sum()
    n_rows = sample.response.weights.sum()
    unbiased = within * (n_rows - 1) / max(n_rows - len(rows), 1)
    return float(np.clip(1 - unbiased / ((squares - (sums.sum(0) ** 2).sum()) or 1), 0, 1))


def _axis(sample: Sample, j: int, cuts: Sequence[int], parts: int = NUMERIC_LEVELS) -> TableAxis:
    """A number with many values is cut after these codes, or else into so many even parts."""
    column, codes = sample.columns[j], sample.codes[:, j]
    size, counts = column.size, np.bincount(codes, minlength=column.size + 1)
    if column.numeric and size > FEW_VALUES:
        even = [size * i // parts - 1 for i in range(1, parts)]
        ends = sorted({*(cuts or even), size - 1, size})
        ranges = list(zip([0] + [end + 1 for end in ends], ends, strict=False))
    else:
        ranges = [(c, c) for c in sorted(np.argsort(-counts, kind="stable")[:MAX_VALUES].tolist())]
    ranges = [(low, high) for low, high in ranges if counts[low : high + 1].any()]
    levels = np.full(size + 1, len(ranges), np.uint16)
    for level, (low, high) in enumerate(ranges):
        levels[low : high + 1] = level
    labels = [column.label(low, high) for low, high in ranges]
    labels += ["(other)"] * bool(counts[levels == len(ranges)].any())
    return TableAxis(
        (j,), column.title, labels, levels[codes], [(False, ((j, *r),)) for r in ranges]
    )


def _recut(sample: Sample, axes: list[TableAxis]) -> list[TableAxis]:
    """Cut each numeric axis where it best suits the others, twice over."""
    rows = sample.resampled()
    for place in 2 * sorted(
        range(len(axes)), key=lambda i: sample.order.tolist().index(axes[i].group[0])
    ):
        (j,), others = axes[place].group, axes[:place] + axes[place + 1 :]
        column = sample.columns[j]
        if column.numeric and column.size > FEW_VALUES:
            codes, labels = sample.codes[rows, j], sample.response.values[rows]
            if cuts := best_cuts(codes, column.size, cell_numbers(others)[rows], labels):
                axes[place] = _axis(sample, j, cuts)
    return axes
