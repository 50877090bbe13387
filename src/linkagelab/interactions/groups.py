"""From rows and labels to confirmed groups and blocks: the search's entry point."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.confirm import Confirmed, Judge, strongest_by_group
from linkagelab.interactions.echoes import without_echoes
from linkagelab.interactions.features import Features, Vocabulary
from linkagelab.interactions.scan import Mapper
from linkagelab.interactions.search import Search, search_rules
from linkagelab.interactions.whole_tables import table_findings
from linkagelab.kernels.bits import cardinality

ALPHA = 0.01
WORK_PER_CELL = 2e4  # words counted for each cell of the table, within the next two bounds
LEAST_WORK, MOST_WORK = 1e8, 4e9
STAND_IN = 0.7  # the correlation from which two attributes count as one finding


@dataclass(frozen=True)
class Linkage:
    findings: list[Confirmed]  # one a maximal group, the strongest first
    blocks: list[Group]  # a partition of the groups' attributes
    stand_ins: dict[int, set[int]]  # for each of those, the attributes that could replace it
    confirmed: list[Confirmed]  # all that passed, within the maximal groups
    search: Search

    @property
    def groups(self) -> list[Group]:
        return [finding.group for finding in self.findings]

    @property
    def exact(self) -> bool:
        """Whether rules on the blocks' attributes account for every label."""
        surrogate = self.search.surrogate
        needed = self.search.features.attributes(surrogate.factors)
        return surrogate.exact and set(needed) <= set().union(*self.blocks)


def find_linkage(
    codes: np.ndarray,
    sizes: np.ndarray,
    labels: np.ndarray,
    rng: np.random.Generator,
    *,
    numeric: np.ndarray | None = None,
    effort: float = 1.0,
    alpha: float = ALPHA,
    run: Mapper = map,
    report: Callable[[str], object] = len,
) -> Linkage:
    """Search an encoder's codes. `numeric` marks the columns whose codes are ordered.

    `effort` scales the budget, `run` maps the scans' tasks, and `report` hears of each stage.
    """
    numeric = np.zeros(len(sizes), bool) if numeric is None else numeric
    vocabulary = Vocabulary.learn(codes, sizes, numeric)
    features = Features(vocabulary.conditions, codes)
    labels = np.unique(labels, return_inverse=True)[1]
    budget = effort * min(max(WORK_PER_CELL * codes.size, LEAST_WORK), MOST_WORK)
    search = search_rules(features, vocabulary, labels, budget, rng, run, report)
    if not len(vocabulary.conditions) or not labels.any():
        return Linkage([], [], {}, [], search)
    report("testing")
    judge = Judge(search, alpha)
    confirmed = [*judge.findings(), *table_findings(judge, codes, sizes, numeric)]
    confirmed = without_echoes(judge, confirmed)
    stand_ins = _stand_ins(features, vocabulary, {j for f in confirmed for j in f.group})
    findings = _maximal(strongest_by_group(confirmed), stand_ins)
    groups = [set(finding.group) for finding in findings]
    confirmed = [f for f in confirmed if any(group.issuperset(f.group) for group in groups)]
    return Linkage(findings, _blocks(features, confirmed, groups), stand_ins, confirmed, search)


def _stand_ins(
    features: Features, vocabulary: Vocabulary, attributes: set[int]
) -> dict[int, set[int]]:
    """Another attribute stands in for one if its conditions closely follow that one's."""
    owners = features.conditions[:, 0]
    others, starts = np.unique(owners, return_index=True)
    stand_ins = {}
    for j in attributes:
        own = features.condition_bits[vocabulary.coarse[owners[vocabulary.coarse] == j]]
        closest = np.maximum.reduceat(
            np.abs(features.correlations(own, features.condition_bits)), starts, axis=1
        )
        shares = cardinality(own) / features.n_rows
        likeness = np.average(closest, axis=0, weights=shares * (1 - shares))
        stand_ins[j] = set(others[likeness >= STAND_IN].tolist()) - {j}
    return stand_ins


def _maximal(findings: list[Confirmed], stand_ins: dict[int, set[int]]) -> list[Confirmed]:
    """Drop each group that lies within another, stand-ins counting as the same attribute."""
    reach = {f.group: set(f.group).union(*(stand_ins[j] for j in f.group)) for f in findings}

    def repeats(finding: Confirmed) -> bool:
        return any(stand_ins[j].intersection(finding.group) for j in finding.group)

    kept: list[Confirmed] = []
    for finding in sorted(findings, key=repeats):
        if not any(reach[other.group].issuperset(finding.group) for other in kept):
            kept = [other for other in kept if not reach[finding.group].issuperset(other.group)]
            kept.append(finding)
    return [finding for finding in findings if finding in kept]


def _blocks(features: Features, confirmed: list[Confirmed], groups: list[set[int]]) -> list[Group]:
    """Attributes share a block if rules read them only together, or in one group alone."""
    read_by = defaultdict(set)
    for finding in confirmed:
        for factor in finding.rule:
            members = features.attributes([factor])
            for j in members:
                read_by[j].add(members)
    together = defaultdict(list)
    for j in sorted(set().union(*groups)):
        together[frozenset(read_by[j] or [(j,)])].append(j)
    blocks = [block for block in together.values() if len(block) > 1]
    private = defaultdict(list)
    for j in [block[0] for block in together.values() if len(block) == 1]:
        homes = [i for i, group in enumerate(groups) if j in group]
        private[homes[0] if len(homes) == 1 else -1 - j].append(j)
    return sorted(map(tuple, [*blocks, *private.values()]))
