"""The view of what an interaction search found."""

from dataclasses import asdict, replace

import pandas as pd

from linkagelab import notation
from linkagelab.drawing import new_figure
from linkagelab.interactions.heat_maps import MEANS
from linkagelab.interactions.plotting import draw_group
from linkagelab.pipeline.findings import EffectSize, Findings, FoundGroup, GroupPicture
from linkagelab.report import genome_figures, group_figures
from linkagelab.report import group_sentences as words
from linkagelab.report.document import Document
from linkagelab.report.group_sentences import headline

__all__ = ["add_interactions", "headline"]

_OPEN_ROWS = 9  # a longer table of effects is folded away
_LISTED_ROWS = 200
_LISTED_CELLS = 64
_LISTED_EXTRAS = 15
_LISTED_CANDIDATES = 10


def add_interactions(document: Document, findings: Findings, name: str, level: int) -> None:
    """Append the view under headings of `level`. Its figures' names start with `name`."""
    groups = findings.interactions + findings.main_effects
    drawn = [group for group in groups if group.picture]
    if not groups:
        document.paragraph(
            "Nothing that was searched is associated with {} more than chance allows in a search "
            "of this size. That does not show that there is no effect: a weak one may need more "
            "rows. {}",
            findings.target,
            findings.search,
        )
    else:
        document.paragraph(
            "A finding is an association, not a cause. Intervals after a search are optimistic: "
            "these groups were chosen for their strength, so expect smaller effects in new data."
        )
    for number, group in enumerate(drawn, 1):
        if number in (1, len(findings.interactions) + 1):
            document.heading("Interactions" if len(group.attributes) > 1 else "Main effects", level)
        document.heading(f"{number}. {words.title(group.attributes)}", level + 1)
        _add_finding(document, findings, group, f"{name}-group-{number}")
    if groups:
        document.heading("All groups", level)
        _add_overview(document, findings, groups, drawn, name)
    document.heading("Near misses", level)
    _add_candidates(document, findings)
    if any(genome_figures.mapped_pairs(findings)):
        document.heading("Map of the pairs", level)
        document.figure(
            f"{name}-map",
            genome_figures.pair_map(findings),
            "Each pair of variants, by their places in the genome. Findings have their numbers. "
            "A pair on the diagonal is of close variants, which may both tag one untyped locus.",
        )
    if findings.calibration:
        document.heading("Calibration", level)
        _add_calibration(document, findings, name)
    if findings.folds > 1 and (drawn or findings.only_in_folds):
        document.heading("Stability across folds", level)
        _add_stability(document, findings, drawn, name)


def _add_calibration(document: Document, findings: Findings, name: str) -> None:
    factors = (
        f"{curve.inflation:.2f} for {genome_figures.TESTS[curve.order]}"
        for curve in findings.calibration
    )
    document.figure(
        f"{name}-quantiles",
        genome_figures.quantile_plot(findings.calibration),
        "The scan's p-values against those that chance would give. The inflation factor λ is "
        f"{notation.joined(factors)}. Calibrated tests have λ near 1, and leave the line only at "
        "its far end, where the real effects are. An early rise suggests many small effects, or a "
        "confounder such as population structure, which belongs among the covariates.",
    )


def _add_finding(document: Document, findings: Findings, group: FoundGroup, name: str) -> None:
    assert group.picture
    p_value = group.p_value if group.interaction_p is None else group.interaction_p
    document.paragraph("**{}** {}", words.claim(group, findings), words.size(group, findings))
    if loci := words.loci(group, findings):
        document.paragraph("{}", loci)
    figure, table = new_figure(1), _table(group.picture)
    caption = draw_group(figure, _profile(group.picture), table, findings.target)
    document.figure(name, figure, f"The effect of {words.title(group.attributes)}. {caption}")
    facts = [
        f"The {'interaction' if len(group.attributes) > 1 else 'effect'} {words.share(group)}.",
        f"Corrected for the search, {notation.p_phrase(p_value)}.",
    ]
    if findings.folds > 1:
        facts.append(f"Found again in {_found_again(group)} folds.")
    if len(group.attributes) > 2:
        facts.append("Its parts are not listed apart; measure_interaction tests any of them.")
    if group.stand_ins:
        facts.append(
            f"Close correlates could stand in: {words.located(group.stand_ins, findings)}."
        )
    document.paragraph("{}", " ".join(facts))
    if len(group.sizes) > _OPEN_ROWS:
        with document.folded("Effect sizes"):
            _add_sizes(document, findings, group.sizes)
    elif len(group.sizes) > 1:
        _add_sizes(document, findings, group.sizes)
    if len(table) <= _LISTED_CELLS:
        with document.folded("The rows behind it, unadjusted"):
            document.table(_observed(table, findings))


def _profile(picture: GroupPicture) -> pd.DataFrame:
    profile = pd.DataFrame(map(asdict, picture.points))
    profile = profile.astype({"additive": float}) if picture.points else profile
    profile.attrs = {"x": picture.x, "continuous": picture.continuous}
    return profile


def _table(picture: GroupPicture) -> pd.DataFrame:
    index = pd.MultiIndex.from_tuples(map(tuple, picture.cells), names=picture.axes)
    return pd.DataFrame(picture.values, index, picture.columns)


def _observed(table: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    if findings.continuous:
        rows, means = (table[name] for name in MEANS)
        table = pd.DataFrame(
            {"Rows": rows.round(1), f"Mean {findings.target}": means.map(notation.number)}
        )
    else:
        table = table.round(1).add_prefix(f"{findings.target} = ")
    return table.reset_index(allow_duplicates=True)


def _add_sizes(document: Document, findings: Findings, sizes: list[EffectSize]) -> None:
    shown = sizes[:_LISTED_ROWS]
    change = "Difference from the first" if findings.continuous else "Ratio to the first"
    columns = {
        "Class": [size.outcome for size in shown],
        "Comparison": [f"{size.attribute} {size.contrast}" for size in shown],
        "Where": [size.given for size in shown],
        "Rows": ["" if size.rows is None else f"{size.rows:,.0f}" for size in shown],
        f"{findings.measure.capitalize()} (95% interval)": list(map(words.estimate, shown)),
        f"{change} (95% interval)": list(map(_change, shown)),
    }
    if len({size.outcome for size in sizes}) == 1:
        del columns["Class"]
    cut = f"The first {len(shown)} of {len(sizes):,}." if len(shown) < len(sizes) else ""
    document.table(pd.DataFrame({key: cells for key, cells in columns.items() if any(cells)}), cut)


def _change(size: EffectSize) -> str:
    if size.change is None or size.change_low is None or size.change_high is None:
        return ""
    return words.estimate(
        replace(size, estimate=size.change, low=size.change_low, high=size.change_high)
    )


def _found_again(group: FoundGroup) -> str:
    return f"{group.folds.count('same')} of {len(group.folds)}"


def _add_overview(
    document: Document,
    findings: Findings,
    groups: list[FoundGroup],
    drawn: list[FoundGroup],
    name: str,
) -> None:
    columns = {
        "No.": [str(number) for number in range(1, len(groups) + 1)],
        "Attributes": [words.title(group.attributes) for group in groups],
        "Positions": [_positions(group.attributes, findings) for group in groups],
        "Interaction's share": [words.percent(group.interaction_effect) for group in groups],
        "Interaction p": [_p_value(group.interaction_p) for group in groups],
        "Whole share": [words.percent(group.effect) for group in groups],
        "p": [_p_value(group.p_value) for group in groups],
        "Folds": [_found_again(group) for group in groups if findings.folds > 1],
    }
    document.table(
        pd.DataFrame({key: cells for key, cells in columns.items() if any(cells)}),
        f"Shares are of the variance of {findings.target}. The whole share and p are for any "
        "effect of the group, its members' own included. Each p is corrected for the search.",
    )
    document.paragraph("{}", findings.search)
    if len(drawn) < len(groups):
        document.paragraph("The figures show the first {} of {} groups.", len(drawn), len(groups))
    known = [set(group.attributes) for group in groups]
    if blocks := [b for b in findings.blocks if len(b) > 1 and set(b) not in known]:
        document.paragraph("Within the groups, these blocks of attributes only ever act together:")
        document.bullets(", ".join(block) for block in blocks)
    if len(findings.interactions) > 1:
        document.figure(
            f"{name}-graph",
            group_figures.graph(drawn[: len(findings.interactions)]),
            "The graph of interactions. Each numbered disc is one, joined to its attributes.",
        )


def _positions(names: list[str], findings: Findings) -> str:
    loci = filter(None, map(findings.loci.get, names))
    return " and ".join(f"{locus.chromosome}:{locus.position:,}" for locus in loci)


def _p_value(p: float | None) -> str:
    return "" if p is None else notation.p_value(p)


def _add_candidates(document: Document, findings: Findings) -> None:
    if not findings.candidates:
        document.paragraph("No other interaction came near to passing.")
        return
    rows = [
        (
            words.title(miss.attributes),
            _positions(miss.attributes, findings),
            _p_value(miss.interaction_p),
            f"{miss.uncorrected_p:.2g}",  # among many groups, all are far below 0.001
            miss.reason,
        )
        for miss in findings.candidates[:_LISTED_CANDIDATES]
    ]
    headings = ["Attributes", "Positions", "Corrected p", "Uncorrected p", "Why not"]
    document.table(
        pd.DataFrame(rows, columns=headings).drop(columns=[] if findings.loci else "Positions"),
        "The interactions that came nearest to passing. They are leads for another study, not "
        "findings: among many groups, some get a small uncorrected p by chance alone.",
    )


def _add_stability(
    document: Document, findings: Findings, drawn: list[FoundGroup], name: str
) -> None:
    if drawn:
        document.figure(
            f"{name}-stability",
            group_figures.stability(drawn),
            "What each fold found from its own training rows. A group that few folds find again "
            "may not hold in new data, or may have attributes that can replace each other.",
        )
    if extras := findings.only_in_folds:
        rows = [
            (words.title(extra.attributes), f"{extra.folds} of {findings.folds}")
            for extra in extras[:_LISTED_EXTRAS]
        ]
        cut = f" (the most frequent of {len(extras)})" if len(extras) > len(rows) else ""
        document.table(
            pd.DataFrame(rows, columns=["Attributes", "Folds"]),
            f"Groups that some folds found, but the search of all rows did not{cut}.",
        )
