"""gESMC's structural layer: the greedy search for linkage groups, and its three extensions."""

import math
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np
from scipy.special import stdtrit

from linkagelab.data.table import Group
from linkagelab.gesmc.holdout import HoldOut
from linkagelab.gesmc.schemata import VALUES_AT_ONCE, FoldedRows, Structure, calls
from linkagelab.kernels.counting import subsets, table_gains
from linkagelab.stats.evidence import chi2_evidence

MAX_SCHEMATA = 1_500
MAX_CANDIDATES = 2_000_000
ALPHA = 0.05
SCORING_WORK = 3e8  # multiplications a step; past it, only a shortlist is cross-validated
SCREENING_WORK = 5e8  # table updates a step; past it, the shortlist comes from fewer rows
SCREENING_VALUES = 2**22  # and it does past so many residuals, rows times targets
TEMPERATURE = 10.0  # in units of the error that one useless coefficient adds
OVERLAP_GAIN = 0.01  # of the error: enough for an overlapping group, as pruning follows
EXACT = 1e-9  # of the targets' variance: smaller errors are rounding


@dataclass(frozen=True)
class Merger:
    max_merge: int
    overlap: bool
    annealing_steps: int
    zero_error_stop: bool
    by_misclassification: bool

    def run(self, sample: FoldedRows, attributes: list[int], rng: np.random.Generator) -> Structure:
        """Merge while it helps. At a local optimum, anneal by random merges."""
        best = current = Structure(sample, [(j,) for j in attributes])
        annealing_left = self.annealing_steps
        while not (self.zero_error_stop and current is best and has_zero_error(best)):
            if holding_out := self.by_misclassification and current is best:
                best = current = Structure(sample.refolded(rng), best.groups)
            candidates = self._candidates(current)
            if not candidates:
                if current is best:
                    break
                current = best
                continue
            if holding_out and (merged := HoldOut(best).best_merge(candidates)):
                best = current = best.merging(merged)
                continue
            errors = np.array([current.score_with(merged).errors for merged in candidates])
            gains = current.score.errors.mean() - errors.mean(1)
            if self.overlap:
                gains /= [sample.n_cells(merged) for merged in candidates]
            chosen = int(np.argmax(gains >= gains.max() - EXACT * sample.variance))  # the first
            if self._improves(best, errors[chosen]):
                best = current = current.merging(candidates[chosen])
                annealing_left = self.annealing_steps
            elif annealing_left > 0:
                chosen = int(rng.integers(len(candidates)))
                loss = sample.n_rows * (errors[chosen].mean() / _error(best) - 1)
                accepted = (
                    loss < TEMPERATURE * annealing_left / self.annealing_steps * rng.exponential()
                )
                current = current.merging(candidates[chosen]) if accepted else best
                annealing_left -= 1
            else:
                break
        return best

    def _improves(self, parent: Structure, errors: np.ndarray) -> bool:
        """By a two-sided paired t-test over the folds."""
        gains = parent.score.errors - errors
        if gains.mean() <= EXACT * parent.sample.variance or len(gains) < 2:
            return False
        if self.overlap and gains.mean() > OVERLAP_GAIN * _error(parent):
            return True
        critical = stdtrit(len(gains) - 1, 1 - ALPHA / 2)
        return bool(gains.mean() * math.sqrt(len(gains)) > critical * gains.std(ddof=1))

    def _candidates(self, current: Structure) -> list[Group]:
        sample, parts = current.sample, self._parts(current.groups)
        orders = range(2, min(self.max_merge, len(parts)) + 1)
        if (count := sum(math.comb(len(parts), k) for k in orders)) > MAX_CANDIDATES:
            raise ValueError(
                f"max_merge={self.max_merge} gives {count:,} merges of {len(parts)} groups; the "
                f"limit is {MAX_CANDIDATES:,}. Lower it, or use LinkageClassifier."
            )
        sizes = np.array([sample.n_cells(part) for part in parts], np.int64)
        room = min(MAX_SCHEMATA - current.n_schemata, sample.n_rows)
        merges = [subsets(len(parts), k) for k in orders]
        merges = [some[sizes[some].prod(1, dtype=float) <= room] for some in merges]
        listed = list(chain.from_iterable(some.tolist() for some in merges))
        size = current.n_schemata + 8
        cost = sample.n_folds * size**2 * (size / 6 + 2 * len(sample.mean) + 4)
        if len(listed) > (affordable := max(5, int(SCORING_WORK / cost))):
            screened = self._screen(current, parts, merges)
            listed = [listed[i] for i in np.argsort(-screened, kind="stable")[:affordable]]
        unions = (frozenset(chain.from_iterable(parts[i] for i in merge)) for merge in listed)
        present = [set(group) for group in current.groups] if self.overlap else []
        return [tuple(sorted(u)) for u in dict.fromkeys(unions) if not any(u <= g for g in present)]

    def _parts(self, groups: list[Group]) -> list[Group]:
        """What may be merged: groups and, with overlap, their members and all but one of them."""
        parts = set(groups)
        if self.overlap:
            for group in groups:
                parts |= {*combinations(group, 1), *combinations(group, max(len(group) - 1, 1))}
        return sorted(parts)

    def _screen(
        self, current: Structure, parts: list[Group], merges: list[np.ndarray]
    ) -> np.ndarray:
        """How much of the present residual each merge's table explains, beyond chance."""
        sample = current.sample
        work = sum(map(len, merges)) * (len(sample.mean) + 1)
        wanted = max(2_000, int(min(SCREENING_WORK / work, SCREENING_VALUES / len(sample.mean))))
        rows = slice(None, None, max(1, sample.n_rows // wanted))
        residuals = (sample.targets[sample.labels[rows]] - current.held_out(rows)).T.copy()
        columns = np.array([sample.cells(part, rows) for part in parts], np.uint16)
        sizes = np.array([sample.n_cells(part) for part in parts], np.int64)
        tables = [
            table_gains(columns, sizes, of_order[some], residuals)
            for of_order in merges
            for some in calls(len(of_order), 4 * residuals.size)
        ]
        gains, cells = np.concatenate(tables, axis=1)
        return (gains - cells * _error(current)) / (cells if self.overlap else 1)


def has_zero_error(structure: Structure) -> bool:
    """Whether the nearest class is the right one for every held-out row."""
    sample = structure.sample
    return all(
        (sample.nearest(structure.held_out(rows)) == sample.labels[rows]).all()
        for rows in calls(sample.n_rows, len(sample.mean) + 8, VALUES_AT_ONCE)
    )


def prune(structure: Structure, overlap: bool) -> Structure:
    """Simplify groups, the least significant first, while no significant fit is lost."""
    sample = structure.sample
    threshold = math.log(max(sum(map(len, structure.groups)), 1) / ALPHA)
    error = structure.fit()[1]

    def significance(groups: list[Group], simpler_error: float) -> float:
        freedom = _degrees_of_freedom(sample, structure.groups)
        targets = max(len(sample.mean) - 1, 1)
        noise = max(error / max(sample.n_rows - freedom, 1), 1e-4 * sample.variance, 1e-300)
        lost = (freedom - _degrees_of_freedom(sample, groups)) * targets
        return float(chi2_evidence(targets * (simpler_error - error) / noise, lost))

    def others(group: Group) -> list[Group]:
        return [other for other in structure.groups if other != group]

    queue = sorted(structure.groups, key=lambda g: significance(others(g), structure.fit(g)[1]))
    while queue:
        group = queue.pop(0)
        rest = others(group)
        smaller = [
            part
            for part in combinations(group, len(group) - 1)
            if part and not any(set(part) <= set(other) for other in rest)
        ]
        for parts in [smaller] if overlap else [[], *([part] for part in smaller)]:
            simpler = Structure(sample, rest + parts) if parts else None
            simpler_error = simpler.fit()[1] if simpler else structure.fit(group)[1]
            if significance(rest + parts, simpler_error) < threshold:
                structure, error = simpler or Structure(sample, rest), simpler_error
                queue = [*queue, *parts]
                break
    return structure


def _degrees_of_freedom(sample: FoldedRows, groups: list[Group]) -> int:
    """The independent coefficients of a model: each subset of a group counts once."""
    effects = {part for g in groups for k in range(len(g)) for part in combinations(g, k + 1)}
    return 1 + sum(math.prod(sample.sizes[j] - 1 for j in part) for part in effects)


def _error(structure: Structure) -> float:
    return max(structure.score.errors.mean(), EXACT * structure.sample.variance, 1e-300)
