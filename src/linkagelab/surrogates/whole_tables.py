"""Tests of whole tables, for effects spread so thinly over many values that no rule stands out."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from linkagelab.surrogates.confirm import TABLES_SHARE, Finding, Judge
from linkagelab.surrogates.counting import joint_cells, subsets, table_gains
from linkagelab.surrogates.evidence import association, interaction, surprise
from linkagelab.surrogates.features import FEW_NUMBERS

MAX_LEVELS = 40
NUMERIC_LEVELS = 6
TESTED = 20


def partition(
    codes: np.ndarray, size: int, numeric: bool, most: int, cuts: Sequence[int] = ()
) -> tuple[list[tuple[int, int]], np.ndarray]:
    """An attribute's levels, as ranges of codes, and each row's.

    Values past the `most` commonest share a last level. A numeric attribute with many values
    is cut after the codes `cuts`, or else evenly.
    """
    counts = np.bincount(codes, minlength=size + 1)
    if numeric and size > FEW_NUMBERS:
        even = [size * i // NUMERIC_LEVELS - 1 for i in range(1, NUMERIC_LEVELS)]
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
) -> Iterator[Finding]:
    """Test the attributes and pairs that the surrogate uses, or whose tables fit its residual.

    If all pairs would exceed the budget, those of the attributes with most values are screened.
    """
    search = judge.search
    freedom, rows = search.classes.freedom, search.scanner.rows
    affordable = math.isqrt(int(search.budget / 16 / (len(rows) * (freedom + 1))))
    used = {g for g in map(search.features.attributes, search.surrogate.rules) if len(g) <= 2}
    many = np.argsort(-sizes, kind="stable")[:affordable]
    attributes = sorted({*many.tolist()}.union(*used))
    if sizes[attributes].max(initial=0) <= 2:
        return
    columns = np.array(
        [partition(codes[rows, j], sizes[j], numeric[j], MAX_LEVELS)[1] for j in attributes]
    )
    levels = columns.max(1).astype(np.int64) + 1
    residuals = search.surrogate.residuals[rows].T.copy()
    for order in (1, 2):
        tables = subsets(len(attributes), order)
        gains, cells = table_gains(columns, levels, tables, residuals)
        left = surprise(gains, (cells - 1) * freedom)
        correction = math.log(max(math.comb(len(sizes), order), 1) * 2 / TABLES_SHARE)
        best = [i for i in np.argsort(-left, kind="stable")[:TESTED] if left[i] > correction]
        groups = {tuple(attributes[k] for k in tables[i]) for i in best}
        for group in sorted(groups | {group for group in used if len(group) == order}):
            places = [attributes.index(j) for j in group]
            shape = levels[places].tolist()
            evidence, link = _test(judge, joint_cells(list(columns[places]), shape), shape)
            if min(evidence, link) - correction > judge.threshold:
                yield Finding(group, evidence - correction, link - correction, correction)


def _test(judge: Judge, cells: np.ndarray, shape: list[int]) -> tuple[float, float]:
    """The evidence that a table matters and, if it has two axes, that they interact."""
    search, size = judge.search, math.prod(shape)
    rows, n_classes = search.scanner.rows, search.classes.freedom + 1
    counts = np.bincount(cells * n_classes + search.labels[rows], minlength=size * n_classes)
    counts = counts.reshape(size, n_classes).astype(float)
    if len(shape) == 1:
        return association(counts), math.inf
    expected = None
    if (counts > 0).sum(1).max() > 1:  # no finite log-odds add up to certainty in every cell
        by_class = [np.bincount(cells, shares, size) for shares in judge.rival(2)[rows].T]
        expected = np.stack(by_class, axis=1).reshape(*shape, -1)
    return association(counts), interaction(counts.reshape(*shape, -1), expected)
