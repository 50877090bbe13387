"""Cuts the scan of all sets into tasks, which threads and the parts of a pipeline share.

The variables come in blocks, and a box is a block for each member of a set. The tasks are the
same however they are shared out, and so are their hits.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import combinations_with_replacement, islice
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from linkagelab.data.table import Group
from linkagelab.interactions.view import View
from linkagelab.interactions.wide.products import Criterion, linear_pair_statistics, scan_box
from linkagelab.interactions.wide.recoding import Planes, Recoding
from linkagelab.interactions.workers import Workers
from linkagelab.kernels.tallies import aligned_bitsets
from linkagelab.stats.evidence import chi2_evidence

BOX_SETS = 2**24
BLOCK_BYTES, CACHE_BYTES = 2**25, 2**28
TASKS = 32  # of a box, or more if the rows are many
TASK_WORDS = 256
CHANCE_HITS = 12  # that each of a scan's two statistics keeps, if nothing interacts


class ScanHit(NamedTuple):
    evidence: float  # minus the logarithm of the hits that chance would make as strong
    variables: Group


class ProductScan:
    """The scans against one residual, of which a table has up to four."""

    def __init__(
        self, recoding: Recoding, variables: np.ndarray, view: View, scans: int, workers: Workers
    ) -> None:
        """`scans` is the number of residuals."""
        self.scans = scans
        self.recoding, self.variables, self.view, self.workers = recoding, variables, view, workers
        rows, weights = np.bitwise_count(view.all_rows), view.weights - view.mean
        self.variance = max(np.average(weights**2, weights=rows), 1.0)
        self.kurtosis = np.average(weights**4, weights=rows) / self.variance**2
        self.inflation = 1.0  # of all statistics, as by repeated rows; it is divided out
        self._widest = max(BLOCK_BYTES // (16 * len(view.weights)), 16)
        room = CACHE_BYTES // scans // (16 * len(view.weights) * self._width(2))
        self._block = lru_cache(max(room, 3))(
            lambda start, width: recoding.planes(variables[start : start + width], view)
        )

    def planes(self, variables: Iterable[int]) -> Planes:
        return self.recoding.planes(np.array(sorted(variables), np.int64), self.view)

    def blocks(self) -> Iterator[Planes]:
        """All variables."""
        width = self._width(2)
        return (self._block(start, width) for start in range(0, len(self.variables), width))

    def main_statistics(self) -> np.ndarray:
        """The chi-square of each variable's linear score and of its quadratic one."""
        sums = np.hstack([block.statistics(self.view) for block in self.blocks()])
        return sums**2 / (self.variance * len(self.view.rows))

    def pair_statistics(self, variables: Iterable[int]) -> np.ndarray:
        """The chi-square of the linear product of each of these variables' pairs."""
        return linear_pair_statistics(self.view, self.planes(variables)) / self.variance

    def all_sets(self, order: int, focus: Sequence[int], part: int, parts: int) -> list[ScanHit]:
        """One part's hits among the sets of this order, or among those with a variable in focus."""
        free, width = order - bool(focus), self._width(order)
        starts = range(0, len(self.variables), width)
        sets = math.comb(len(self.variables), free) * max(len(focus), 1) * self.scans
        pieces = min(TASKS * -(-len(self.view.weights) // TASK_WORDS), width)
        tasks = math.comb(len(starts) + free - 1, free) * pieces
        first, stop = tasks * part // parts, tasks * (part + 1) // parts
        numbers = range(first // pieces, -(-stop // pieces) if first < stop else 0)
        boxes = islice(combinations_with_replacement(starts, free), numbers.start, None)
        given, hits = [self.planes(focus)] if focus else [], list[ScanHit]()
        for number, box in zip(self.workers.track(numbers), boxes, strict=False):
            blocks = {start: self._block(start, width) for start in box}
            own = range(max(first - number * pieces, 0), min(stop - number * pieces, pieces))
            hits += self._box(given, [blocks[start] for start in box], sets, own, pieces)
            hits = best_hits(hits) if len(hits) > 4 * len(self.variables) + 1_000 else hits
        return best_hits(hits)

    def extensions(self, groups: Sequence[Group]) -> list[ScanHit]:
        """The hits among the sets that add one variable to one of these groups."""
        members = [[self.planes([variable]) for variable in group] for group in groups]
        sets = len(self.variables) * len(groups) * self.scans
        return best_hits(
            hit
            for block in (self.blocks() if groups else ())
            for given in members
            for hit in self._box(given, [block], sets, range(1), 1)
        )

    def _box(
        self, given: list[Planes], blocks: list[Planes], sets: float, own: range, pieces: int
    ) -> list[ScanHit]:
        """Some of so many pieces. `blocks` are in order, and members from one of them rise."""
        last, members = blocks[-1], [*given, *blocks[:-1]]
        distinct = list({id(planes): planes for planes in members}.values())
        leading = _joined(distinct)
        ends = np.cumsum([len(planes.variables) for planes in distinct])
        end_of = dict(zip(map(id, distinct), ends, strict=True))
        ranges = np.array([(end_of[id(p)] - len(p.variables), end_of[id(p)]) for p in members])
        following = np.searchsorted(last.variables, leading.variables, side="right")
        following[: ranges[: len(given), 1].max(initial=0)] = 0
        freedom, share = 2 ** (len(members) + 1), min(CHANCE_HITS / max(sets, 1), 0.01)
        floor = float(chdtri(freedom, share))
        variance = self.variance * self.inflation
        criterion = Criterion(floor, floor - float(chdtri(1, share)), variance, self.kurtosis)
        scan = partial(scan_box, self.view, criterion, leading, last, following)
        cut = int(np.diff(ranges)[:, 0].argmax())
        edges = np.linspace(ranges[cut, 0], ranges[cut, 1], pieces + 1).astype(int)

        def task(piece: int) -> tuple[np.ndarray, np.ndarray]:
            part = ranges.copy()
            part[cut] = edges[piece : piece + 2]
            statistics, found = scan(part)
            return statistics[statistics > 0], found[statistics > 0]

        statistics, found = map(np.concatenate, zip(*self.workers.map(task, own), strict=True))
        evidence = chi2_evidence(statistics, freedom) - math.log(max(sets, 1))
        groups = map(tuple, np.sort(found).tolist())
        return best_hits(map(ScanHit, evidence.round(4).tolist(), groups))

    def _width(self, order: int) -> int:
        return min(round(BOX_SETS ** (1 / order)), self._widest)


def best_hits(hits: Iterable[ScanHit]) -> list[ScanHit]:
    """Those that are some variable's best of their order, the strongest first."""
    kept: list[ScanHit] = []
    served: set[tuple[int, int]] = set()
    for hit in sorted(set(hits), key=lambda hit: (-hit.evidence, hit.variables)):
        if not served.issuperset(members := [(len(hit.variables), v) for v in hit.variables]):
            kept.append(hit)
            served.update(members)
    return kept


def _joined(parts: list[Planes]) -> Planes:
    if len(parts) == 1:
        return parts[0]
    variables, bits, scores, kurtosis = zip(*parts, strict=True)
    count, n_words = sum(map(len, variables)), bits[0].shape[2]
    joint = aligned_bitsets(2 * count, n_words).reshape(2, count, n_words)
    np.concatenate(bits, axis=1, out=joint)
    return Planes(
        np.concatenate(variables), joint, np.concatenate(scores, -1), np.concatenate(kurtosis, -1)
    )
