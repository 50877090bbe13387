"""What a search leaves for its user: the findings with their tables, and the near misses."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from linkagelab.interactions.effects import Estimates, estimate_effects
from linkagelab.interactions.fitting import fit_predictor
from linkagelab.interactions.group_tables import GroupTable, TableAxis, Tabulator
from linkagelab.interactions.groups import Linkage
from linkagelab.interactions.predictor import Predictor
from linkagelab.interactions.rule_sets import Reach
from linkagelab.interactions.rule_tests import Confirmed
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.wide.calibration import Quantiles

LEAST_EVIDENCE, HOPELESS = 1.0, 5.0  # of a near miss; and by how much its correction may exceed it
SCALE, WEAK, EXPLAINED = (
    "depends on the scale",
    "not significant after correction",
    "explained by other terms",
)
PHANTOM = "one untyped locus could explain it"


class Reported(NamedTuple):
    """A group, with what the estimator shows of it."""

    attributes: Sequence[int]
    effect: float
    p_value: float
    interaction_p: float | None
    stand_ins: list[int]
    axes: list[str]
    cells: list[list[str]]
    counts: list[list[float]]  # for each cell: its rows of each class, or its rows and their mean
    estimates: Estimates = Estimates()


class Candidate(NamedTuple):
    attributes: Sequence[int]
    interaction_p: float
    uncorrected_p: float
    reason: str


class Learned(NamedTuple):
    groups: list[Reported]
    blocks: Sequence[Sequence[int]]
    predictor: Predictor
    reach: Reach
    candidates: Sequence[Candidate] = ()
    notes: Sequence[str] = ()
    calibration: Sequence[Quantiles] = ()


def learn(linkage: Linkage, scope: Scope, notes: list[str]) -> Learned:
    tabulator = Tabulator(linkage.selected.model.evaluator)
    sample, groups, tables = tabulator.sample, [], []
    for finding in linkage.findings:
        rules = [f.term.rule for f in linkage.confirmed if set(f.group) <= set(finding.group)]
        axes = tabulator.axes(finding.group, rules, recut=not linkage.rules.exact)
        groups.append(_reported(linkage, scope, tabulator, finding, axes))
        tables.append([axis.levels for axis in axes])
    predictor = fit_predictor(linkage, scope, tables)
    rows, worth = sample.clusters.counts.sum(), sample.response.weights.sum()
    notes = list(notes)
    if sample.drawn_from:
        notes.append(
            f"With so many classes, the search, its tables and the predictor use {rows:,.0f} of "
            f"the {sample.drawn_from:,.0f} rows, drawn at random. A greater effort uses more."
        )
    if sample.correlation and worth < 0.98 * rows:
        kind = "of one subject" if sample.clusters.subjects else "with identical attributes"
        notes.append(
            f"Rows {kind} have correlated outcomes ({sample.correlation:.2f}), so the tests count "
            f"the {rows:,.0f} rows as {worth:,.0f}."
        )
    if linkage.selected.unscaled is not None:
        notes.append(
            "The search ran on a transformation of the target, which fits much better. Effects "
            "and predictions are in the target's own units."
        )
    return Learned(
        groups, linkage.blocks, predictor, linkage.rules.reach, _candidates(linkage, scope), notes
    )


def _reported(
    linkage: Linkage, scope: Scope, tabulator: Tabulator, finding: Confirmed, axes: list[TableAxis]
) -> Reported:
    group, table = finding.group, GroupTable.of(axes, tabulator.sample)
    adjusted = scope.covariates.union(*(other for other in linkage.groups if len(other) == 1))
    estimates = estimate_effects(linkage.judged.model, finding.term, axes, scope.focus, adjusted)
    if len(group) > 1 and (estimates.share is None or len(axes) < len(group)):
        share = table.effect - sum(map(tabulator.main_share, group))
        estimates = estimates._replace(share=max(share, 0))
    return Reported(
        group,
        max(table.effect, estimates.share or 0),
        math.exp(-finding.evidence),
        math.exp(-finding.interaction) if len(group) > 1 else None,
        sorted(set().union(*(linkage.stand_ins[j] for j in group)) - set(group)),
        [axis.name for axis in axes],
        table.cells,
        table.counts,
        estimates,
    )


def _candidates(linkage: Linkage, scope: Scope) -> list[Candidate]:
    """The groups that were screened or tried, and lie within no finding, the nearest first."""
    selected, refused, ranked = linkage.selected, linkage.judged.refused, []
    unscaled = {group: trial.evidence for group, trial in (selected.unscaled or {}).items()}
    tried = {
        hit.group: hit.evidence + scope.correction(len(hit.group)) for hit in selected.screened
    }
    for group, trial in selected.trials.items():  # extending a fitted term can show more
        rough = min(tried.get(group, 0.0), scope.correction(len(group)) + scope.threshold)
        tried[group] = max(trial.evidence, rough * (len(group) > 2))
    for group, evidence in (phantoms := linkage.judged.phantoms).items():
        p_values = math.exp(-evidence), math.exp(-evidence - scope.correction(len(group)))
        ranked.append((-evidence, Candidate(group, *p_values, PHANTOM)))
    for group in dict.fromkeys([*tried, *refused, *unscaled]):
        if group in phantoms or any(set(group).issubset(found) for found in linkage.groups):
            continue
        correction = scope.correction(len(group))
        needed, first = correction + scope.threshold, tried.get(group, 0.0)
        evidence, working, _ = refused.get(group, (first, 0.0, 0))
        if working > needed >= evidence or unscaled.get(group, 0.0) > needed >= first:
            reason = SCALE
        elif max(first, evidence) > needed:
            reason = EXPLAINED
        elif evidence > max(LEAST_EVIDENCE, correction - HOPELESS):
            reason = WEAK
        else:
            continue
        evidence = min(max(evidence, 0.0), needed)
        corrected = -math.expm1(-math.exp(min(correction - evidence, 700)))  # as by Sidak
        ranked.append(
            (correction - evidence, Candidate(group, corrected, math.exp(-evidence), reason))
        )
    return [candidate for _, candidate in sorted(ranked, key=lambda pair: round(pair[0], 6))]
