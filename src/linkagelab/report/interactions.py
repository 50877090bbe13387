"""The view of what an interaction search found."""

import pandas as pd

from linkagelab.pipeline.findings import CellCounts, Findings, FoundGroup
from linkagelab.report import group_figures
from linkagelab.report.document import Document

_LISTED_CELLS = 32
_LISTED_EXTRAS = 15


def headline(findings: Findings) -> str:
    sizes = [len(group.attributes) for group in findings.groups]
    if not sizes:
        return "Nothing found."
    kinds = {"interaction": len(sizes) - sizes.count(1), "main effect": sizes.count(1)}
    found = [f"{n} {kind}{'s' * (n > 1)}" for kind, n in kinds.items() if n]
    return f"Found {' and '.join(found)}{'' if kinds['interaction'] else ', and no interaction'}."


def add_interactions(document: Document, findings: Findings, name: str, level: int) -> None:
    """Append the view under headings of `level`. Its figures' names start with `name`."""
    document.heading("Groups", level)
    if not findings.groups:
        document.paragraph(
            "**Nothing found.** No attribute, alone or in a group, predicts the class better than "
            "chance allows in a search of this size. A weak effect may show with more rows."
        )
        document.paragraph("{}", findings.search)
        _add_extras(document, findings)
        return
    drawn = [group for group in findings.groups if group.table]
    _add_groups(document, findings, drawn, name)
    document.heading("Heat maps", level)
    _add_heat_maps(document, findings, drawn, name)
    if findings.folds > 1:
        document.heading("Stability across folds", level)
        document.figure(
            f"{name}-stability",
            group_figures.stability(drawn),
            "What each fold found from its own training rows. A group that few folds find again "
            "may not hold in new data, or may have attributes that can replace each other.",
        )
        _add_extras(document, findings)


def _add_groups(document: Document, findings: Findings, drawn: list[FoundGroup], name: str) -> None:
    groups = findings.groups
    document.paragraph(
        "A group is a set of attributes that act together; a group of one is a main effect. {}",
        findings.search,
    )
    if len(drawn) < len(groups):
        document.paragraph(
            "The figures show the strongest {} of {} groups.", len(drawn), len(groups)
        )
    document.figure(
        f"{name}-graph",
        group_figures.graph(drawn),
        "The graph of groups. Each numbered disc is a group, joined to its attributes.",
    )
    table = pd.DataFrame(
        {
            "No.": range(1, len(groups) + 1),
            "Attributes": [", ".join(group.attributes) for group in groups],
            "Effect": [f"{group.effect:.1%}" for group in groups],
            "p": [_p_value(group.p_value) for group in groups],
            "Interaction p": [_p_value(group.interaction_p) for group in groups],
            "Folds": [f"{group.folds.count('same')} of {findings.folds}" for group in groups],
        }
    )
    document.table(
        table if findings.folds > 1 else table.drop(columns="Folds"),
        "Effect is the share of the class's variance that the group's table explains. The first p "
        "tests for any effect, the second for more than a sum of smaller ones; both are corrected "
        "for the whole search.",
    )
    document.bullets(
        f"In group {number}, copies or close correlates could stand in: {', '.join(stand_ins)}."
        for number, group in enumerate(groups, 1)
        if (stand_ins := group.stand_ins)
    )
    known = [set(group.attributes) for group in groups]
    if blocks := [b for b in findings.blocks if len(b) > 1 and set(b) not in known]:
        document.paragraph("Within the groups, these blocks of attributes only ever act together:")
        document.bullets(", ".join(block) for block in blocks)


def _p_value(p: float | None) -> str:
    return "" if p is None else "< 1e-300" if p < 1e-300 else f"{p:.2g}"


def _add_heat_maps(
    document: Document, findings: Findings, drawn: list[FoundGroup], name: str
) -> None:
    document.paragraph(
        "Each cell shows a class's share of the rows with those values. Red is above the class's "
        "share of all rows, blue below; a hatched cell has no rows. The shares come from the rows "
        "that were searched, so those of small cells are noisy."
    )
    for number, group in enumerate(drawn, 1):
        assert group.table
        figure, shown = group_figures.heat_map(group.table, findings.classes)
        caption = f"Group {number}: {', '.join(group.attributes)}."
        if len(findings.classes) > max(shown, 2):
            caption += f" Of {len(findings.classes)} classes, the {shown} that vary most."
        document.figure(f"{name}-group-{number}", figure, caption)
        if len(group.table.cells) <= _LISTED_CELLS:
            with document.folded(f"Rows of each class in group {number}"):
                document.table(_counts(group.table, findings.classes))


def _counts(table: CellCounts, classes: list[str]) -> pd.DataFrame:
    rows = [
        [levels[level] for levels, level in zip(table.levels, cell, strict=True)] + counts
        for cell, counts in zip(table.cells, table.counts, strict=True)
    ]
    return pd.DataFrame(rows, columns=table.axes + [f"Class {label}" for label in classes])


def _add_extras(document: Document, findings: Findings) -> None:
    extras = findings.only_in_folds
    if extras and findings.folds > 1:
        rows = [
            (", ".join(extra.attributes), f"{extra.folds} of {findings.folds}")
            for extra in extras[:_LISTED_EXTRAS]
        ]
        cut = f" (the most frequent of {len(extras)})" if len(extras) > len(rows) else ""
        document.table(
            pd.DataFrame(rows, columns=["Attributes", "Folds"]),
            f"Groups that some folds found, but the search of all rows did not{cut}.",
        )
