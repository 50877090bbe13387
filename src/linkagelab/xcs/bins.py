"""Moves the cuts between a number's bins to the thresholds between classes.

Rules name bins, so where a threshold lies inside one, they err on part of it. A cut moves across
the remembered rows that the rules would get right in the neighbouring bin. The rules stay.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from linkagelab.data.encoding import Encoder
from linkagelab.xcs.batches import BATCH_ROWS
from linkagelab.xcs.memory import Memory
from linkagelab.xcs.system import ClassifierSystem

ROWS = 8192  # the latest steps, which judge a move
PROBES = 4096  # shifted rows, which propose moves
MAX_MOVES = 64
MAX_ERROR = 0.25  # above it, the rules are to blame, not the bins
LEAST_Z = 2.0  # of a move's gain, in standard errors


def refined(encoder: Encoder, system: ClassifierSystem, memory: Memory) -> Encoder:
    """The encoder with better cuts, or the same one. The memory's codes follow."""
    places = memory.latest(ROWS)
    numbers = np.column_stack([ring[places] for ring in memory.numbers.values()])
    places = places[np.unique(numbers.view(f"V{numbers[0].nbytes}"), return_index=True)[1]]

    def errors(rows: np.ndarray, attribute: Any = 0, shift: Any = 0) -> np.ndarray:
        """With an attribute's code shifted: the same for all rows, or each one's own."""
        codes, cells = memory.codes[rows], (np.arange(len(rows)), attribute)
        codes[cells] = codes[cells].astype(int) + shift
        return memory.errors(system.payoffs(codes), rows)

    present = errors(places)
    if present.mean() > MAX_ERROR:
        return encoder
    most = max(PROBES // (2 * len(memory.numbers)), 1)
    wrong = np.sort(places[present > 0.5])[:most]
    fields, shifts, probed = (
        axis.ravel() for axis in np.meshgrid(list(memory.numbers), (-1, 1), wrong, indexing="ij")
    )
    codes, bins = memory.codes[probed, fields].astype(int), encoder.sizes[fields]
    movable = np.flatnonzero((codes < bins) & (codes + shifts >= 0) & (codes + shifts < bins))
    proposals: Counter[tuple[int, int, int]] = Counter()
    for some in np.array_split(movable, len(movable) // BATCH_ROWS + 1):
        corrected = some[errors(probed[some], fields[some], shifts[some]) < 0.5]
        proposals.update(
            zip(*(v[corrected].tolist() for v in (fields, codes, shifts)), strict=True)
        )

    columns = list(encoder.columns)
    for (j, code, shift), _ in proposals.most_common(MAX_MOVES):
        ring = memory.numbers[j]
        rows = places[(memory.codes[places, j] == code) & np.isfinite(ring[places])]
        cut = _best_cut(ring[rows], errors(rows) - errors(rows, j, shift), shift)
        if cut is not None:
            cuts = list(columns[j].cuts)
            cuts[code + min(shift, 0)] = cut
            columns[j] = replace(columns[j], cuts=tuple(cuts))
            known = ~np.isnan(ring)
            memory.codes[known, j] = columns[j].encode(ring[known])
    return (
        encoder if tuple(columns) == encoder.columns else replace(encoder, columns=tuple(columns))
    )


def _best_cut(numbers: np.ndarray, gains: np.ndarray, shift: int) -> float | None:
    """Where to cut one bin's numbers, given each one's gain in the bin below (-1) or above (1)."""
    order = np.argsort(-shift * numbers, kind="stable")
    numbers, gains = numbers[order], gains[order]
    total, squares = np.cumsum(gains)[:-1], np.cumsum(gains**2)[:-1]
    passes = (numbers[:-1] != numbers[1:]) & (total > 0) & (total >= LEAST_Z * np.sqrt(squares))
    if not passes.any():
        return None
    last = np.where(passes, total, 0).argmax()
    low, high = sorted(numbers[last : last + 2].tolist())
    middle = low / 2 + high / 2
    return float(middle if middle < high else low)
