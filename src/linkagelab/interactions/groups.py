"""From a sample to confirmed groups and blocks: the stages of the search, in order."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.association import stand_ins
from linkagelab.interactions.confirm import Confirmation, confirm
from linkagelab.interactions.forward import Selected
from linkagelab.interactions.rule_sets import RuleSet
from linkagelab.interactions.rule_tests import Confirmed
from linkagelab.interactions.sample import Sample
from linkagelab.interactions.scan import Mapper
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.stages import discounted, propose_terms, rediscounted
from linkagelab.interactions.subsampling import subsampled
from linkagelab.interactions.terms import attributes_of


@dataclass(frozen=True)
class Linkage:
    findings: list[Confirmed]  # one a maximal group, the strongest first
    blocks: list[Group]  # a partition of the groups' attributes
    stand_ins: dict[int, set[int]]  # for each of those, the attributes that could replace it
    confirmed: list[Confirmed]  # all that passed, within the maximal groups
    rules: RuleSet
    selected: Selected
    judged: Confirmation

    @property
    def groups(self) -> list[Group]:
        return [finding.group for finding in self.findings]

    @property
    def exact(self) -> bool:
        """Whether rules on the blocks' attributes account for every label."""
        needed = attributes_of(factor for rule in self.rules.evidence for factor in rule)
        return self.rules.exact and set(needed) <= set().union(*self.blocks)


def search(
    sample: Sample,
    scope: Scope,
    rng: np.random.Generator,
    run: Mapper = map,
    report: Callable[[str], object] = len,
) -> Linkage:
    """`run` maps the scans' tasks, and `report` hears of each stage."""
    sample = subsampled(sample, scope.effort, rng)
    rules, selected = propose_terms(discounted(sample, scope), scope, rng, run, report)
    report("testing")
    selected = rediscounted(scope, rules, selected)
    judged = confirm(selected, scope, rules)
    members = sorted({j for finding in judged.confirmed for j in finding.group})
    alike = stand_ins(selected.model.evaluator, members)
    strongest = _strongest_by_group(judged.confirmed)
    findings = _one_a_locus(_maximal(strongest, alike), judged.loci.linked)
    for j in alike.keys() & judged.loci.linked.keys():
        alike[j] |= judged.loci.linked[j].intersection(members)
    groups = [set(finding.group) for finding in findings]
    confirmed = [f for f in judged.confirmed if any(g.issuperset(f.group) for g in groups)]
    return Linkage(findings, _blocks(confirmed, groups), alike, confirmed, rules, selected, judged)


def _strongest_by_group(confirmed: Iterable[Confirmed]) -> list[Confirmed]:
    """Each group with the term that shows its interaction best, and its greatest evidence."""
    by_group = defaultdict(list)
    for finding in confirmed:
        by_group[finding.group].append(finding)
    best = [
        max(own, key=lambda f: f.interaction)._replace(evidence=max(f.evidence for f in own))
        for own in by_group.values()
    ]
    return sorted(best, key=lambda finding: -round(finding.evidence, 4))


def _maximal(findings: list[Confirmed], alike: dict[int, set[int]]) -> list[Confirmed]:
    """Drop each group within another. Between interactions, stand-ins count as one attribute."""

    def within(inner: Confirmed, outer: Confirmed) -> bool:
        reach = set(outer.group).union(*(alike[j] for j in outer.group))
        return set(inner.group) <= (
            reach if len(inner.group) > 1 and len(outer.group) > 1 else set(outer.group)
        )

    def repeats(finding: Confirmed) -> bool:
        return any(not alike[j].isdisjoint(finding.group) for j in finding.group)

    kept: list[Confirmed] = []
    for finding in sorted(findings, key=repeats):
        if not any(within(finding, other) for other in kept):
            kept = [other for other in kept if not within(other, finding)] + [finding]
    return [finding for finding in findings if finding in kept]


def _one_a_locus(findings: list[Confirmed], linked: Mapping[int, set[int]]) -> list[Confirmed]:
    """Drop each group whose loci all belong to a larger one, or to an equal and stronger one."""
    kept: list[Confirmed] = []
    for finding in sorted(findings, key=lambda finding: -len(finding.group)):
        reaches = (set(k.group).union(*(linked.get(j, ()) for j in k.group)) for k in kept)
        if not any(reach.issuperset(finding.group) for reach in reaches):
            kept.append(finding)
    return [finding for finding in findings if finding in kept]


def _blocks(confirmed: list[Confirmed], groups: list[set[int]]) -> list[Group]:
    """Attributes share a block if rules read them only together, or in one group alone."""
    read_by = defaultdict(set)
    for finding in confirmed:
        for factor in finding.term.rule:
            members = attributes_of([factor])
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
