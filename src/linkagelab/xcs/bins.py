"""Moves the cuts between a number's bins to the thresholds that the rules are after.

Rules name bins, so where a threshold lies inside one, they err on part of it. A cut moves across
the remembered rows that the rules would get right in the neighbouring bin. The rules stay.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from linkagelab.data.encoding import Encoder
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

    def errors(rows: np.ndarray, attribute: int = 0, shift: int = 0) -> np.ndarray:
        codes = memory.codes[rows]
        codes[:, attribute] = codes[:, attribute].astype(int) + shift
        return memory.errors(system.payoffs(codes), rows)

    present = errors(places)
    if present.mean() > MAX_ERROR:
        return encoder
    most = max(PROBES // (2 * len(memory.numbers)), 1)
    wrong = np.sort(places[present > 0.5])[:most]
    proposals: Counter[tuple[int, int, int]] = Counter()
    for j in memory.numbers:
        codes, bins = memory.codes[wrong, j].astype(int), encoder.columns[j].size
        for shift in (-1, 1):
            movable = (codes < bins) & (codes + shift >= 0) & (codes + shift < bins)
            mended = codes[movable][errors(wrong[movable], j, shift) < 0.5]
            proposals.update((j, code, shift) for code in mended.tolist())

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
