"""The section of a learning-curve experiment."""

import math
from itertools import permutations

import pandas as pd

from linkagelab import notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.config.schema import LearningCurve
from linkagelab.pipeline.records import DataInfo
from linkagelab.pipeline.results import Results, Series, Timings
from linkagelab.report import curve_figures, outline
from linkagelab.report.document import Document
from linkagelab.report.style import Looks
from linkagelab.wording import counted

PROBLEMS_A_FIGURE = 4
MAX_MAPPED_COLUMNS = 150  # beyond this, a heat map of links has cells too small to see
DOTS = "A dot is a run, and a cross a run that ended unsolved."


def add_curves(
    document: Document, results: Results, protocol: LearningCurve, timings: Timings, looks: Looks
) -> None:
    document.paragraph(
        "{} of {} steps for each learner. A run is solved once it gets 99% of its test inputs "
        "right. Steps are the median over runs, an unsolved run counting as infinite.",
        counted(protocol.runs, "run"),
        ("up to " if protocol.stop_when_solved else "") + notation.steps(protocol.steps),
    )
    if protocol.stop_when_solved and (key := _swept_key(results)):
        _add_growth(document, results, key, timings, looks)
    else:
        for problem in results.problems:
            members = [series for series in results.series if series.problem == problem]
            document.paragraph("On {}, {}.", problem, _ranking(members))
            document.bullets(_ablation(results, members))
        caption = (
            "Learning curves. A line is the mean over runs, and its band one standard deviation, "
            "cut to the range of the runs."
        )
        if protocol.stop_when_solved:
            caption += f" A solved run stops and keeps its accuracy. {DOTS} A bar is the median."
        for name, share in outline.figures(results, PROBLEMS_A_FIGURE):
            figure = curve_figures.learning_curves(share, looks, race=protocol.stop_when_solved)
            document.figure(name, figure, caption)
    _add_summary(document, results)
    if not protocol.stop_when_solved:
        _add_links(document, results, looks)


def _add_summary(document: Document, results: Results) -> None:
    table = aggregate.curve_table(results)
    document.save_table(results.name, table)
    document.save_table(f"{results.name}--runs", aggregate.run_table(results))
    shown = {
        "Problem": table["problem"],
        "Learner": table["learner"],
        "Solved": table["solved"].astype(str) + " of " + table["runs"].astype(str),
        "Steps to 99%": table["median_steps"].map(notation.steps),
        "Final accuracy": table["final_accuracy"].map("{:.1%}".format),
        "Final rules": table["final_rules"].map("{:,.0f}".format, na_action="ignore"),
        "Specificity": table["final_specificity"].map("{:.3f}".format, na_action="ignore"),
    }
    document.table(
        pd.DataFrame(shown).dropna(axis=1, how="all"),
        "Final figures are means over the runs' last tests.",
    )


def _ranking(members: list[Series]) -> str:
    ranked = sorted(members, key=aggregate.median_steps)
    timed = [series for series in ranked if math.isfinite(aggregate.median_steps(series))]
    clauses = []
    if timed:
        first, *others = timed
        best = aggregate.median_steps(first)
        medians = {series.learner: aggregate.median_steps(series) for series in others}
        rest = [f"{name} {notation.steps(n)} ({n / best:.2f} times)" for name, n in medians.items()]
        clauses.append(
            notation.joined([f"{first.learner} needs {notation.steps(best)} steps", *rest])
        )
    if unsolved := [series.learner for series in ranked[len(timed) :]]:
        clauses.append(f"the median run of {notation.joined(unsolved)} ends unsolved")
    return "; ".join(clauses)


def _ablation(results: Results, members: list[Series]) -> list[str]:
    """A sentence for each pair of learners that differ in one ingredient."""
    sentences = []
    for full, reduced in permutations(members, 2):
        kept, left = (results.learners[s.learner].spec.traits.ingredients for s in (full, reduced))
        lost = [name for name in kept if name not in left]
        if left and len(lost) == 1 and left.items() < kept.items():
            before, after = (notation.steps(aggregate.median_steps(s)) for s in (full, reduced))
            sentences.append(
                f"Without {lost[0]}, steps go from {before} ({full.learner}) "
                f"to {after} ({reduced.learner})."
            )
    return sentences


def _add_links(document: Document, results: Results, looks: Looks) -> None:
    for number, (problem, data) in enumerate(results.data.items(), 1):
        members = [s for s in results.series if s.problem == problem and _learns_links(results, s)]
        if not members:
            continue
        suffix = f"-{number}" if len(results.data) > 1 else ""
        if any(len(block) > 1 for block in data.true_blocks or []):
            document.paragraph(
                "The share of the pairs within true blocks that is linked peaks at {}.",
                notation.joined(_peak(series, data) for series in members),
            )
            document.figure(
                f"{results.name}--recovery{suffix}",
                curve_figures.block_recovery(members, data, looks),
                f"Block recovery on {problem}. The share of attribute pairs that each learner's "
                "current model links, as a mean over runs.",
            )
        if len(data.columns) <= MAX_MAPPED_COLUMNS:
            fastest = min(members, key=aggregate.median_steps)
            document.figure(
                f"{results.name}--links{suffix}",
                curve_figures.links(fastest, data),
                f"Which attributes {fastest.learner} links on {problem} as learning goes on. "
                "Each cell is a pair of attributes. Where true blocks are known, attributes are "
                "sorted by block and the blocks are outlined.",
            )


def _peak(series: Series, data: DataInfo) -> str:
    within = aggregate.link_shares(series, data.true_blocks or [], len(data.columns))["within"]
    return f"{within.max():.0%} for {series.learner} (by {notation.steps(within.idxmax())} steps)"


def _learns_links(results: Results, series: Series) -> bool:
    told = results.learners[series.learner].spec.traits.told_structure
    return not told and any(point.links for curve in series.curves for point in curve.checkpoints)


def _swept_key(results: Results) -> str | None:
    """The one numeric setting in which the problems differ, if they are a single sweep."""
    entries = list(results.problems.values())
    settings = [(entry.family, *entry.swept) for entry in entries]
    numeric = all(type(value) in (int, float) for e in entries for value in e.swept.values())
    is_sweep = len(entries) > 1 and len(set(settings)) == 1 and len(settings[0]) == 2 and numeric
    return settings[0][1] if is_sweep else None


def _add_growth(
    document: Document, results: Results, key: str, timings: Timings, looks: Looks
) -> None:
    def steps(series: Series) -> list[float]:
        return [aggregate.steps_to_solve(curve) for curve in series.curves]

    def seconds(series: Series) -> list[float]:
        runs = timings[series.problem][series.learner]
        return [math.inf if run.seconds_to_solve is None else run.seconds_to_solve for run in runs]

    settings = {name: entry.swept[key] for name, entry in results.problems.items()}
    for learner in results.learners:
        medians = [
            f"{notation.steps(aggregate.median_steps(s))} at {settings[s.problem]}"
            for s in results.series
            if s.learner == learner
        ]
        document.paragraph("Steps of {} by {}: {}.", learner, key, notation.joined(medians))
    caption = f"to 99% against the problem's setting {key}. {DOTS} The line joins the medians."
    figure = curve_figures.growth(results, key, steps, "Steps to 99%", looks)
    document.figure(results.name, figure, f"Steps {caption}")
    with document.html_only():
        figure = curve_figures.growth(results, key, seconds, "CPU seconds to 99%", looks)
        document.figure(f"{results.name}--timings", figure, f"Seconds {caption}")
