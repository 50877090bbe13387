"""What the runs say of the two conjectures that end the XCS study."""

import math
from typing import NamedTuple

from linkagelab import notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.config.schema import LearningCurve, MultiStep
from linkagelab.pipeline.results import Series
from linkagelab.report import curve_tables
from linkagelab.report.course import Course
from linkagelab.report.names import NamedResults
from linkagelab.stats.comparisons import SIGNIFICANCE, holm, rank_test
from linkagelab.wording import counted

CONJECTURES = {
    "conjecture-real": "ECGA and BOA carry over to real values",
    "conjecture-maze": "ECGA and BOA pay where rewards differ but structure is shared",
}
MODEL_BUILDERS, REFERENCE = ("ecga", "boa"), "uniform"


class _Trial(NamedTuple):
    """A model builder against the reference on one problem."""

    ours: Series
    theirs: Series
    by_steps: bool
    ahead: bool
    p_value: float


def assess(results: NamedResults) -> list[str]:
    """The conclusion, and then each comparison behind it. Nothing for any other experiment.

    Holm's correction covers all comparisons of a conjecture.
    """
    protocol = results.experiment
    if results.name not in CONJECTURES or not isinstance(protocol, LearningCurve | MultiStep):
        return []
    course = Course.of(protocol)
    variants = {name: entry.spec.traits.variant for name, entry in results.learners.items()}
    trials = [
        _try(ours, theirs, course)
        for theirs in results.series
        if variants[theirs.learner] == REFERENCE
        for ours in results.on(theirs.problem)
        if variants[ours.learner] in MODEL_BUILDERS
    ]
    if not trials:
        return []
    adjusted = holm([trial.p_value for trial in trials])
    trials = [trial._replace(p_value=p) for trial, p in zip(trials, adjusted, strict=True)]
    clear = [trial.ahead for trial in trials if trial.p_value < SIGNIFICANCE]
    wins, losses = sum(clear), clear.count(False)
    verdict = "not supported" if losses else "undecided"
    if wins:
        verdict = "supported" if wins == len(trials) else "partly supported"
    conclusion = (
        f"The conjecture that {CONJECTURES[results.name]}: {verdict} by "
        f"{counted(course.runs, 'run')} of {notation.steps(course.budget)} {course.unit}. Of "
        f"{counted(len(trials), 'comparison')} with uniform crossover, they are significantly "
        f"better in {wins} and worse in {losses}."
    )
    return [conclusion, *(_account(trial, course) for trial in trials)]


def _try(ours: Series, theirs: Series, course: Course) -> _Trial:
    """By the steps to solve or, if neither median run is solved, by the area under the curve."""
    by_steps = math.isfinite(min(map(aggregate.median_steps, (ours, theirs))))
    if by_steps:
        test = rank_test(curve_tables.steps(theirs), curve_tables.steps(ours))
    else:
        test = rank_test(course.areas(ours), course.areas(theirs))
    return _Trial(ours, theirs, by_steps, test.first_larger > 0.5, test.p_value)


def _account(trial: _Trial, course: Course) -> str:
    ours, theirs = trial.ours, trial.theirs
    side = "better" if trial.ahead else "worse"
    outcome = side if trial.p_value < SIGNIFICANCE else "no clear difference"
    if trial.by_steps:
        first, second = (course.write(aggregate.median_steps(s)) for s in (ours, theirs))
        numbers = f"needs {first} {course.unit}, against {second}"
    else:
        first, second = (f"{aggregate.mean(course.areas(s)):.1%}" for s in (ours, theirs))
        numbers = (
            f"has an unsolved median run, and {first} of the area under the curve, against {second}"
        )
    return (
        f"{ours.problem}: {ours.learner} {numbers} for {theirs.learner} "
        f"({outcome}, {notation.p_phrase(trial.p_value)})."
    )
