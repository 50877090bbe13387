"""What the report says of a learning-curve or multi-step experiment."""

import math
from dataclasses import replace
from itertools import permutations
from statistics import fmean

import pandas as pd

from linkagelab import notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.records import DataInfo
from linkagelab.pipeline.results import Results, Series
from linkagelab.report import curve_figures, outline
from linkagelab.report import curve_tables as tables
from linkagelab.report.course import Course
from linkagelab.report.document import Document
from linkagelab.report.measures import measure
from linkagelab.report.names import NamedResults, setting
from linkagelab.report.ranks import add_ranks
from linkagelab.report.style import Looks
from linkagelab.report.writeup import Writeup

PROBLEMS_A_FIGURE = 4
MAX_MAPPED_COLUMNS = 150  # beyond this, a heat map of links has cells too small to see
LEAST_TESTED = 4  # with fewer runs, no rank test can be significant
DOTS = "A dot is a run, and a cross a run that ended unsolved."
BANDS = "A line is the mean over runs, and its band one standard deviation, cut to their range."


def write_curves(results: NamedResults, course: Course, looks: Looks) -> Writeup:
    writeup = Writeup(course.method, summary=tables.summary(results, course))
    if any(data.drift_at for data in results.data.values()):
        writeup.method += " Where the concept changes, only tests after its last change count."
    taken = {course.score, course.quality, *course.further(results)}
    if missing := [name for name in course.asked if name not in taken]:
        writeup.method += f" No learner here has the measure {notation.joined(missing)}."
    writeup.details.save(tables.runs(results, course))
    writeup.details.save(tables.intervals(results, course))
    if results.name in outline.SUPPORTING:
        return writeup
    pairs = tables.compare(results, course)
    if len(pairs):
        writeup.details.show(tables.comparison(results, course, pairs))
    if key := course.race and _swept_key(results):
        _add_growth(writeup, results, course, key, looks)
    else:
        for problem in results.problems:
            writeup.outcomes.append(_outcome(results.on(problem), course, pairs))
            writeup.outcomes += _ablation(results, results.on(problem), course)
        _add_curves(writeup.figures, results, course, looks)
    _add_measures(writeup.analysis, results, course, looks)
    if not course.race:
        _add_links(writeup.analysis, results, course, looks)

    def loss(series: Series) -> float:
        """Learners whose median run is unsolved come last, in the order of their areas."""
        steps = aggregate.median_steps(series)
        return steps if math.isfinite(steps) else course.budget * (3 - fmean(course.areas(series)))

    add_ranks(writeup.details if key else writeup.analysis, results, loss, f"median {course.unit}")
    return writeup


def _add_curves(document: Document, results: NamedResults, course: Course, looks: Looks) -> None:
    caption = f"Learning curves. {BANDS}"
    if course.race:
        caption += f" A solved run stops and keeps its score. {DOTS} A bar is the median."
    for number, share in enumerate(outline.batches(list(results.problems), PROBLEMS_A_FIGURE), 1):
        part = replace(results, series=[s for s in results.series if s.problem in share])
        figure = curve_figures.learning_curves(part, course, looks)
        document.figure(outline.numbered(results.name, number), figure, caption)


def _add_measures(document: Document, results: NamedResults, course: Course, looks: Looks) -> None:
    for number, problem in enumerate(results.problems, 1):
        part = replace(results, series=results.on(problem))
        if names := course.followed(part):
            document.figure(
                f"{results.name}--measures" + (f"-{number}" if len(results.problems) > 1 else ""),
                curve_figures.measure_curves(part, names, course, looks),
                f"Further measures on {problem}. {BANDS}",
            )


def speeds(members: list[Series], course: Course) -> str:
    """A clause on the learners' median steps, from the fastest to those that end unsolved."""
    ranked = sorted(members, key=aggregate.median_steps)
    medians = {series.learner: aggregate.median_steps(series) for series in ranked}
    timed = [
        f"{notation.steps(steps)}{f' {course.unit}' * (place == 0)} with {learner}"
        for place, (learner, steps) in enumerate(medians.items())
        if math.isfinite(steps)
    ]
    clauses = [f"needs {notation.joined(timed)}"] if timed else []
    if unsolved := list(medians)[len(timed) :]:
        limit = notation.steps(course.budget)
        clauses.append(f"is still unsolved after {limit} with {notation.joined(unsolved)}")
    return f"the median run {', and '.join(clauses)}"


def _outcome(members: list[Series], course: Course, pairs: pd.DataFrame) -> str:
    """By the steps to solve or, where no median run is solved, by the area under the curve."""
    problem = members[0].problem
    ranked = sorted(members, key=aggregate.median_steps)
    if math.isfinite(aggregate.median_steps(ranked[0])):
        best, column, behind = ranked[0].learner, "better", "slower"
        sentence = f"{problem}: {speeds(members, course)}."
    else:
        leader = max(members, key=lambda series: fmean(course.areas(series)))
        best, column, behind = leader.learner, "area_better", "worse over the whole curve"
        final = measure(course.score).summarise(aggregate.finals(leader, course.score))
        sentence = (
            f"{problem}: no median run is solved within {notation.steps(course.budget)} "
            f"{course.unit}. {best} ends with {final.measure.words} at {final.in_prose}."
        )
    if len(members) == 1:
        return sentence
    if course.runs < LEAST_TESTED:
        return f"{sentence} The runs are too few for a test."
    won = pairs[(pairs["problem"] == problem) & (pairs[column] == best)]
    beaten = [s.learner for s in ranked if s.learner in {*won["first"], *won["second"]} - {best}]
    if len(beaten) == len(members) - 1 > 1:
        return f"{sentence} All others are significantly {behind} than {best}."
    if not beaten:
        return f"{sentence} No learner is significantly {behind} than {best}."
    return f"{sentence} Significantly {behind} than {best}: {notation.joined(beaten)}."


def _ablation(results: Results, members: list[Series], course: Course) -> list[str]:
    """A sentence for each pair of learners that differ in one ingredient."""
    sentences = []
    for full, reduced in permutations(members, 2):
        kept, left = (results.learners[s.learner].spec.traits.ingredients for s in (full, reduced))
        lost = [name for name in kept if name not in left]
        if left and len(lost) == 1 and left.items() < kept.items():
            before, after = (course.write(aggregate.median_steps(s)) for s in (full, reduced))
            sentences.append(
                f"Without {lost[0]}, the median goes from {before} {course.unit} to {after}."
            )
    return sentences


def _add_links(document: Document, results: Results, course: Course, looks: Looks) -> None:
    for number, (problem, data) in enumerate(results.data.items(), 1):
        members = [s for s in results.series if s.problem == problem and _learns_links(results, s)]
        if not members:
            continue
        suffix = f"-{number}" if len(results.data) > 1 else ""
        if any(len(block) > 1 for block in data.true_blocks or []):
            document.paragraph(
                "On {}, the share of the pairs within true blocks that is linked peaks at {}.",
                problem,
                notation.joined(_peak(series, data, course) for series in members),
            )
            document.figure(
                f"{results.name}--recovery{suffix}",
                curve_figures.block_recovery(members, data, course, looks),
                f"Block recovery on {problem}. The share of attribute pairs that each learner's "
                "current model links, as a mean over runs.",
            )
        if len(data.columns) <= MAX_MAPPED_COLUMNS:
            fastest = min(members, key=aggregate.median_steps)
            document.figure(
                f"{results.name}--links{suffix}",
                curve_figures.links(fastest, data, course),
                f"Which attributes {fastest.learner} links on {problem} as learning goes on. "
                "Each cell is a pair of attributes. Where true blocks are known, attributes are "
                "sorted by block and the blocks are outlined.",
            )


def _peak(series: Series, data: DataInfo, course: Course) -> str:
    within = aggregate.link_shares(series, data.true_blocks or [], len(data.columns))["within"]
    when = f"{notation.steps(within.idxmax())} {course.unit}"
    return f"{within.max():.0%} for {series.learner} (by {when})"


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
    writeup: Writeup, results: NamedResults, course: Course, key: str, looks: Looks
) -> None:
    def seconds(series: Series) -> list[float]:
        runs = results.timings[series.problem][series.learner]
        return [math.inf if run.seconds_to_solve is None else run.seconds_to_solve for run in runs]

    words = curve_figures.AXES.get(key, setting(key))
    for learner in results.learners:
        medians = notation.joined(
            f"{course.write(aggregate.median_steps(s))} at {results.problems[s.problem].swept[key]}"
            for s in results.series
            if s.learner == learner
        )
        writeup.outcomes.append(f"{learner}, median {course.unit} by {words}: {medians}.")
    caption = f"against the {words}. {DOTS} The line joins the medians."
    figure = curve_figures.growth(results, key, tables.steps, course.cost, looks)
    writeup.figures.figure(results.name, figure, f"{course.cost} {caption}")
    with writeup.details.html_only():
        cost = f"CPU seconds to {course.goal}"
        figure = curve_figures.growth(results, key, seconds, cost, looks)
        writeup.details.figure(f"{results.name}--timings", figure, f"{cost} {caption}")
