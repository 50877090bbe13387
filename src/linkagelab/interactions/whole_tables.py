"""Tests of whole tables, for effects spread so thinly over many values that no rule stands out."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from linkagelab.interactions.confirm import TABLES_SHARE, Confirmed, Judge
from linkagelab.interactions.features import FEW_NUMBERS
from linkagelab.interactions.search import Search
from linkagelab.kernels.counting import joint_cells, subsets, table_gains
from linkagelab.stats.evidence import association, interaction, surprise

MAX_LEVELS = 40
NUMERIC_LEVELS, FEWER_NUMERIC_LEVELS = 6, 4  # of a pair, and of a triple
SMALL_TABLE = 3  # axes
ROWS_PER_CELL = 8  # that a triple needs
TESTED = 20
SWEEPS = 30


def partition(
    codes: np.ndarray,
    size: int,
    numeric: bool,
    most: int,
    cuts: Sequence[int] = (),
    parts: int = NUMERIC_LEVELS,
) -> tuple[list[tuple[int, int]], np.ndarray]:
    """An attribute's levels, as ranges of codes, and each row's.

    Values past the `most` commonest share a last level. A numeric attribute with many values
    is cut after the codes `cuts`, or else into so many even `parts`.
    """
    counts = np.bincount(codes, minlength=size + 1)
    if numeric and size > FEW_NUMBERS:
        even = [size * i // parts - 1 for i in range(1, parts)]
        ends = sorted({*(cuts or even), size - 1, size})
        ranges = list(zip([0] + [end + 1 for end in ends], ends, strict=False))
    else:
        ranges = [(c, c) for c in sorted(np.argsort(-counts, kind="stable")[:most].tolist())]
    ranges = [(low, high) for low, high in ranges if counts[low : high + 1].any()]
    levels = np.full(size + 1, len(ranges), np.uint16)
    for level, (low, high) in enumerate(ranges):
        levels[low : high + 1] = level
    return ranges, levels[codes]


def table_findings(
    judge: Judge, codes: np.ndarray, sizes: np.ndarray, numeric: np.ndarray
) -> Iterator[Confirmed]:
    """Test the small groups that the surrogate uses, or whose tables fit its residual."""
    search = judge.search
    freedom, rows = search.classes.freedom, search.rows
    residuals = search.surrogate.residuals[rows].T.copy()
    for order in range(1, SMALL_TABLE + 1):
        used = {
            g for g in map(search.features.attributes, search.surrogate.rules) if len(g) == order
        }
        attributes = sorted(_screened(search, sizes, order).union(*used))
        if sizes[attributes].max(initial=0) <= 2 or (order > 2 and search.surrogate.exact):
            continue
        parts = NUMERIC_LEVELS if order <= 2 else FEWER_NUMERIC_LEVELS
        columns = np.array(
            [
                partition(codes[rows, j], sizes[j], numeric[j], MAX_LEVELS, parts=parts)[1]
                for j in attributes
            ]
        )
        levels = columns.max(1).astype(np.int64) + 1
        tables = subsets(len(attributes), order)
        if order > 2:
            tables = tables[levels[tables].prod(1) * ROWS_PER_CELL <= len(rows)]
        gains, cells = table_gains(columns, levels, tables, residuals)
        left = surprise(gains, (cells - 1) * freedom)
        correction = math.log(max(math.comb(len(sizes), order), 1) * SMALL_TABLE / TABLES_SHARE)
        best = [i for i in np.argsort(-left, kind="stable")[:TESTED] if left[i] > correction]
        for group in sorted(used.union(tuple(attributes[k] for k in tables[i]) for i in best)):
            places = [attributes.index(j) for j in group]
            shape = levels[places].tolist()
            if order > 2 and math.prod(shape) * ROWS_PER_CELL > len(rows):
                continue
            evidence, link = _test(judge, joint_cells(list(columns[places]), shape), shape)
            if min(evidence, link) - correction > judge.threshold:
                yield Confirmed(group, evidence - correction, link - correction, correction)


def _screened(search: Search, sizes: np.ndarray, order: int) -> set[int]:
    """The attributes whose tables the budget allows: those with the most values."""
    tables = search.budget / 32 / (len(search.rows) * (search.classes.freedom + 1))
    axes = max(order, 2)
    affordable = int((tables * math.factorial(axes)) ** (1 / axes))
    return set(np.argsort(-sizes, kind="stable")[:affordable].tolist())


def _test(judge: Judge, cells: np.ndarray, shape: list[int]) -> tuple[float, float]:
    """The evidence that a table matters, and that each axis interacts with the rest."""
    search, size = judge.search, math.prod(shape)
    rows, n_classes = search.rows, search.classes.freedom + 1
    counts = np.bincount(cells * n_classes + search.labels[rows], minlength=size * n_classes)
    counts = counts.reshape(size, n_classes).astype(float)
    if len(shape) == 1:
        return association(counts), math.inf
    expected = None
    # No finite log-odds add up to certainty in every cell of a pair.
    if len(shape) > 2 or (counts > 0).sum(1).max() > 1:
        by_class = [np.bincount(cells, shares, size) for shares in judge.rival(len(shape))[rows].T]
        expected = np.stack(by_class, axis=1)
        if len(shape) > 2:
            expected = _with_margins(expected, counts, shape)
    grid = np.arange(size).reshape(shape)
    splits = (np.moveaxis(grid, axis, 0).reshape(n, -1) for axis, n in enumerate(shape))
    links = (interaction(counts[s], None if expected is None else expected[s]) for s in splits)
    return association(counts), min(links)


def _with_margins(expected: np.ndarray, counts: np.ndarray, shape: list[int]) -> np.ndarray:
    """Add to the expected log-odds all that the smaller tables explain, by proportional fitting."""
    fitted, seen = expected.reshape(*shape, -1), counts.reshape(*shape, -1)
    for axis in SWEEPS * list(range(seen.ndim)):
        wanted, present = (table.sum(axis, keepdims=True) for table in (seen, fitted))
        fitted = fitted * (wanted / present.clip(1e-9))
    return fitted.reshape(counts.shape)
