"""Chooses the columns of a wide table that the rest of the search sees.

The scan's null model holds the covariates and the significant main effects. Later stages correct
for all that the scan could have chosen.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linkagelab.interactions.additive import empty_model, with_main_effects
from linkagelab.interactions.loci import NEIGHBOUR
from linkagelab.interactions.sample import Sample
from linkagelab.interactions.scan import MAX_ORDER
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.set_counts import scan_size
from linkagelab.interactions.stages import on_its_scale
from linkagelab.interactions.terms import Evaluator
from linkagelab.interactions.view import View
from linkagelab.interactions.wide.calibration import Quantiles
from linkagelab.interactions.wide.exhaustive import CHANCE_HITS, ProductScan, ScanHit, best_hits
from linkagelab.interactions.wide.recoding import CODES, Recoding
from linkagelab.interactions.workers import Workers
from linkagelab.stats.evidence import chi2_evidence

WIDE = 1_024  # conditions
MAX_SETS = 1e14
MAX_COLUMNS, MORE_COLUMNS = 256, 48  # for each order's leading hits, and for those near them
MAX_CLUMPED = 4_096  # hits of each order
SAME_SIGNAL = 0.3  # a correlation
MAX_NEIGHBOURS = 4_096
SUGGESTED, MAX_SUGGESTED, EXTENDED = 6, 64, 12  # hits
CALIBRATED, COMMON = 160, 20.0  # variables, and the kurtosis of the rarest that is preferred
NOTABLE = 1.0  # evidence, from which a hit is no longer expected by chance


class Shortlist(NamedTuple):
    columns: np.ndarray  # sorted
    scope: Scope  # by places among those columns
    order: int  # up to which all sets were scanned
    calibration: list[Quantiles]


def may_be_wide(columns: int) -> bool:
    return columns * CODES > 3 * WIDE


def is_wide(recoding: Recoding) -> bool:
    return may_be_wide(len(recoding.values)) and recoding.conditions.sum() > WIDE


class FirstStage:
    def __init__(
        self,
        recoding: Recoding,
        sample_of: Callable[[np.ndarray], Sample],
        scope: Scope,
        workers: Workers,
        ignored: Collection[int] = (),
    ) -> None:
        """Fit the null model. `sample_of` gives the sample of some sorted columns."""
        self.recoding, self.sample_of, self.scope, self.workers = (
            recoding,
            sample_of,
            scope,
            workers,
        )
        excluded = np.isin(recoding.columns, [*scope.covariates, *ignored])
        self.variables = np.flatnonzero(~excluded)
        self.focus = np.flatnonzero(np.isin(recoding.columns, list(scope.focus))).tolist()
        self.order = self._order()
        self.scans: list[ProductScan] = []
        self.main_effects: list[ScanHit] = []
        self.calibration: list[Quantiles] = []
        if len(self.variables) > 1:
            workers.report("main effects")
            self._fit_null()

    def scan(self, part: int = 0, parts: int = 1) -> list[ScanHit]:
        hits: list[ScanHit] = []
        for order in range(2, self.order + 1):
            self.workers.report(f"all sets of {order}")
            for scan in self.scans:
                hits += scan.all_sets(order, self.focus, part, parts)
        return best_hits(hits)

    def shortlist(self, hits: Iterable[ScanHit]) -> Shortlist:
        """From the hits of all parts. A table that is not wide keeps all its columns."""
        scope, recoding = self.scope, self.recoding
        leads, others = self._clumped([*self.main_effects, *hits])
        notable = [hit for hit in leads if hit.evidence > NOTABLE]
        limit = min(scope.max_order or MAX_ORDER, MAX_ORDER)
        groups = [hit.variables for hit in notable if len(hit.variables) < limit][:EXTENDED]
        larger = [hit for scan in self.scans for hit in scan.extensions(groups)]
        larger = self._clumped(larger)[0]
        notable += [hit for hit in larger if hit.evidence > NOTABLE]
        if is_wide(recoding):
            searched = self._columns([*leads, *others, *larger]) | scope.focus
            neighbours = self._neighbours(notable) - searched
        else:
            searched, neighbours = set(range(scope.attributes)), set()
        columns = np.array(sorted(searched | neighbours | scope.covariates) or [0])
        place = {j: k for k, j in enumerate(columns.tolist())}
        sets = [hit for hit in leads if len(hit.variables) > 1][:SUGGESTED] + notable
        suggested = (tuple(sorted(place[j] for j in self._columns([hit]))) for hit in sets)
        narrowed = replace(
            _within(scope, columns),
            suggested=tuple(g for g in dict.fromkeys(suggested) if len(g) > 1)[:MAX_SUGGESTED],
            neighbours=frozenset(place[j] for j in neighbours),
            dropped=np.delete(recoding.conditions, [*searched, *scope.covariates]),
        )
        return Shortlist(columns, narrowed, self.order, self.calibration)

    def _order(self) -> int:
        """As asked, or else pairs and what more the budget allows of a wide table."""
        scope, count, focus = self.scope, len(self.variables), len(self.focus)
        order, (rows, columns) = scope.scan_order or 2, self.recoding.source.shape
        while is_wide(self.recoding) and order < MAX_ORDER:
            words = scan_size(count, order + 1, focus) * 4 * 3 ** (order - 1) * rows / 64
            if words > scope.budget(rows * columns):
                break
            order += 1
        order = min(order, scope.max_order or order, max(count, 1))
        if (sets := scan_size(count, order, focus)) > MAX_SETS:
            raise ValueError(
                f"A scan to order {order} of {columns:,} columns has {sets:.1e} sets; the limit "
                f"is {MAX_SETS:.0e}. Lower scan_order, name a focus, or drop columns."
            )
        return order

    def _fit_null(self) -> None:
        self._start_scans([])
        statistics = np.array([scan.main_statistics() for scan in self.scans])
        kurtosis = self.recoding.kurtosis[0, self.variables]
        common = kurtosis <= max(COMMON, np.median(kurtosis))
        ranked = self.variables[common][np.lexsort([kurtosis[common], statistics[0, 0, common]])]
        spread = ranked[np.unique(np.linspace(0, len(ranked) - 1, CALIBRATED).astype(int))]
        self.calibration = [Quantiles.of(1, statistics[0, 0, common])]
        self.main_effects = self._main_effects(statistics)
        if strong := [hit for hit in self.main_effects if hit.evidence > NOTABLE]:
            self._start_scans(self._clumped(strong)[0])
            masked = self._main_effects(np.array([s.main_statistics() for s in self.scans]))
            self.main_effects += masked
        if len(spread) > 1 and self.order > 1:
            self.calibration.append(Quantiles.of(2, self.scans[0].pair_statistics(spread)))
            for scan in self.scans:
                scan.inflation = self.calibration[-1].least_inflation

    def _start_scans(self, main_effects: Sequence[ScanHit]) -> None:
        columns = np.array(sorted(self._columns(main_effects) | self.scope.covariates) or [0])
        sample, scope = self.sample_of(columns), _within(self.scope, columns)
        model = empty_model(Evaluator(sample), scope, range(len(columns)), only=True)
        model = on_its_scale(with_main_effects(model, scope) if main_effects else model)
        residuals = model.response.residuals(model.linear)[0] / np.bincount(sample.of_given)
        rows = np.argsort(sample.of_given, kind="stable")
        self.scans = [
            ProductScan(
                self.recoding,
                self.variables,
                View.of(r / (r.std() or 1), rows),
                len(residuals),
                self.workers,
            )
            for r in residuals[:, sample.of_given]
        ]

    def _main_effects(self, statistics: np.ndarray) -> list[ScanHit]:
        """From chi-squares, residuals by scores by variables."""
        scans = len(statistics)
        lines, tables = statistics[:, 0].sum(0), statistics.sum((0, 1))
        best = np.union1d(*(np.argsort(-s, kind="stable")[:MAX_CLUMPED] for s in (lines, tables)))
        evidence = np.maximum(
            chi2_evidence(lines[best], scans), chi2_evidence(tables[best], 2 * scans)
        )
        evidence = (evidence - math.log(len(self.variables))).round(4)
        return [
            ScanHit(float(evidence[k]), (int(self.variables[best[k]]),))
            for k in np.flatnonzero(evidence > -math.log(CHANCE_HITS))
        ]

    def _clumped(self, hits: Iterable[ScanHit]) -> tuple[list[ScanHit], list[ScanHit]]:
        """The hits that repeat no stronger one through correlated members, and the best others."""
        leads, others, ranked = list[ScanHit](), list[ScanHit](), best_hits(hits)
        for order in {len(hit.variables) for hit in ranked}:
            own = [hit for hit in ranked if len(hit.variables) == order][:MAX_CLUMPED]
            variables, places = np.unique([hit.variables for hit in own], return_inverse=True)
            planes, view = self.scans[0].planes(variables), self.scans[0].view
            repeats = np.zeros(len(own), bool)
            room = MAX_COLUMNS // order
            for k, hit in enumerate(own):
                if room and not repeats[k]:
                    close = abs(planes.take(places[k]).correlations(planes, view)) > SAME_SIGNAL
                    repeats[k + 1 :] |= close[:, places[k + 1 :]].any(2).all(0)
                    leads.append(hit)
                    room -= 1
            others += [own[k] for k in np.flatnonzero(repeats)[: MORE_COLUMNS // order]]
        return sorted(leads, key=lambda hit: (-hit.evidence, hit.variables)), others

    def _neighbours(self, hits: Sequence[ScanHit]) -> set[int]:
        """The columns that are most correlated with each of the hits' members."""
        if not (members := {variable for hit in hits for variable in hit.variables}):
            return set()
        scan = self.scans[0]
        planes, least = scan.planes(members), max(NEIGHBOUR, 5 / len(scan.view.rows) ** 0.5)
        found: list[list[tuple[float, int]]] = [[] for _ in members]
        for block in scan.blocks():
            sizes = abs(planes.correlations(block, scan.view))
            for own, row in zip(found, sizes, strict=True):
                own += zip(
                    row[row > least].tolist(), block.variables[row > least].tolist(), strict=True
                )
                own[:] = sorted(own, reverse=True)[: MAX_NEIGHBOURS // len(members)]
        return {int(self.recoding.columns[variable]) for own in found for _, variable in own}

    def _columns(self, hits: Iterable[ScanHit]) -> set[int]:
        return {int(self.recoding.columns[variable]) for hit in hits for variable in hit.variables}


def _within(scope: Scope, columns: np.ndarray) -> Scope:
    """The scope, with its attributes numbered by their places among these columns."""

    def places(attributes: Collection[int]) -> frozenset[int]:
        return frozenset(k for k, j in enumerate(columns.tolist()) if j in attributes)

    return replace(
        scope,
        covariates=places(scope.covariates),
        focus=places(scope.focus),
        genotypes=places(scope.genotypes),
    )


def as_array(hits: Sequence[ScanHit]) -> np.ndarray:
    """A row a hit: its evidence and its variables, padded with -1."""
    rows = [(e, *group, *[-1] * (MAX_ORDER - len(group))) for e, group in hits]
    return np.array(rows, float).reshape(-1, 1 + MAX_ORDER)


def from_arrays(arrays: Iterable[np.ndarray]) -> list[ScanHit]:
    rows = (row for array in arrays for row in np.asarray(array).tolist())
    return [ScanHit(e, tuple(int(v) for v in group if v >= 0)) for e, *group in rows]
