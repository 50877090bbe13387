"""Rules for the XCS study's words. Each docstring is the rule as the report states it.

"Steps" is the median over runs of the steps to 99% accuracy, with an unsolved run as infinite.
"""

import math
from collections.abc import Callable
from statistics import median

import numpy as np

from linkagelab import notation
from linkagelab.pipeline.aggregate import final, link_shares
from linkagelab.pipeline.records import SOLVED
from linkagelab.stats.intervals import Interval, bootstrap_interval, ratio_interval
from linkagelab.studies.evidence import Evidence, NotRun
from linkagelab.studies.outcomes import Outcome, all_of, throughout

PROBLEM = "parity3-mux6"
SIMILAR = 1.5
DELAYED = 2.5
RELIABLE = 0.8
EQUALLY_GENERAL = 0.1
COMPACT_RULES = "n_compact_rules_"


def reliable(evidence: Evidence, learner: str) -> Outcome:
    """At least 80% of the runs reach 99%, throughout the 95% interval of that share."""
    steps = evidence.steps(PROBLEM, learner)
    shares = bootstrap_interval(lambda runs: np.isfinite(runs).mean(axis=1), steps)
    holds = throughout(shares, lambda share: share >= RELIABLE)
    interval = f"{shares.low:.0%} to {shares.high:.0%} solved"
    return Outcome("solves reliably", _summary(steps), holds, interval=interval)


def solves(evidence: Evidence, learner: str) -> Outcome:
    """The median run reaches 99%, throughout the 95% interval of the median steps."""
    steps = evidence.steps(PROBLEM, learner)
    medians = bootstrap_interval(lambda runs: np.median(runs, axis=1), steps)
    interval = _span(medians, notation.steps, "steps")
    return Outcome("solves", _summary(steps), throughout(medians, math.isfinite), interval=interval)


def similar(evidence: Evidence, learner: str) -> Outcome:
    """At most 1.5 times informed crossover's steps, and 80% solved, throughout both intervals."""
    race = _race(evidence, learner, "informed", lambda ratio: ratio <= SIMILAR)
    reliably = reliable(evidence, learner)
    return race._replace(
        published="similar to informed crossover",
        holds=all_of(race.holds, reliably.holds),
        interval=f"{race.interval}; {reliably.interval}",
    )


def outperforms(evidence: Evidence, learner: str) -> Outcome:
    """Fewer steps than informed crossover, throughout the 95% interval of their ratio."""
    race = _race(evidence, learner, "informed", lambda ratio: ratio < 1)
    return race._replace(published="ahead of informed crossover")


def clearly_ahead(evidence: Evidence, learner: str, rival: str) -> Outcome:
    """The rival needs over 1.5 times the steps, throughout the interval, and ends no higher."""
    race = _race(evidence, learner, rival, lambda ratio: ratio < 1 / SIMILAR)
    ours, theirs = (final(evidence.curves(PROBLEM, name), "accuracy") for name in (learner, rival))
    return race._replace(
        published=f"clearly ahead of {evidence.label(rival)}",
        measured=f"{race.measured}; ends at {ours:.1%} against {theirs:.1%}",
        holds=all_of(race.holds, ours >= theirs),
    )


def delayed(evidence: Evidence, learner: str) -> Outcome:
    """At least 2.5 times informed crossover's steps, throughout the 95% interval of their ratio."""
    race = _race(evidence, learner, "informed", lambda ratio: ratio >= DELAYED)
    return race._replace(published="strongly delayed")


def disrupted(evidence: Evidence, learner: str) -> Outcome:
    """Mean final accuracy is under 99%, and below that of mutation alone."""
    ours = final(evidence.curves(PROBLEM, learner), "accuracy")
    alone = final(evidence.curves(PROBLEM, "mutation-only"), "accuracy")
    measured = f"ends at {ours:.1%}; mutation alone at {alone:.1%}"
    return Outcome("disrupted", measured, ours < min(SOLVED, alone))


def rate_independent(evidence: Evidence, learner: str) -> Outcome:
    """Steps change by a smaller factor than informed crossover's, throughout the 95% interval."""

    def change(usual: np.ndarray, low: np.ndarray) -> np.ndarray:
        medians = np.array([np.median(usual, axis=1), np.median(low, axis=1)])
        return medians.max(axis=0) / medians.min(axis=0)

    names = [name + rate for name in (learner, "informed") for rate in ("", "-mu0.001")]
    samples = [evidence.steps(PROBLEM, name) for name in names]
    ratios = bootstrap_interval(lambda *runs: change(*runs[:2]) / change(*runs[2:]), *samples)
    medians = [notation.steps(median(steps)) for steps in samples]
    return Outcome(
        "changes less than informed crossover",
        "from {} to {}; informed crossover from {} to {}".format(*medians),
        throughout(ratios, lambda ratio: ratio < 1),
        interval=_span(ratios, _times, "times the change"),
    )


def equally_general(evidence: Evidence, learner: str) -> Outcome:
    """The median number of compacted rules is within 10% of informed crossover's."""
    medians = []
    for name in (learner, "informed"):
        curves = evidence.curves(PROBLEM, name).curves
        if not all(COMPACT_RULES in curve.measures for curve in curves):
            raise NotRun
        medians.append(median(curve.measures[COMPACT_RULES] for curve in curves))
    ours, informed = medians
    measured = f"{ours:g} compacted rules; informed crossover {informed:g}"
    return Outcome("equal generality", measured, abs(ours - informed) <= EQUALLY_GENERAL * informed)


def finds_blocks(evidence: Evidence, learner: str) -> Outcome:
    """Over all runs and steps, pairs within a block are linked twice as often as other pairs."""
    problem = evidence.problem(PROBLEM)
    shares = link_shares(evidence.curves(PROBLEM, learner), problem.blocks, problem.n_bits)
    within, other = shares.mean()
    measured = f"links {within:.0%} of pairs within blocks, {other:.0%} of the others"
    return Outcome("identifies the blocks", measured, bool(within > 0 and within >= 2 * other))


def _race(evidence: Evidence, learner: str, rival: str, limit: Callable[[float], bool]) -> Outcome:
    """Judges the learner's steps over the rival's."""
    ours, theirs = evidence.steps(PROBLEM, learner), evidence.steps(PROBLEM, rival)
    ratios = ratio_interval(ours, theirs)
    measured = f"{_summary(ours)}; {evidence.label(rival)} {notation.steps(median(theirs))}"
    interval = _span(ratios, _times, "times the steps")
    return Outcome("", measured, throughout(ratios, limit), interval=interval)


def _summary(steps: list[float]) -> str:
    middle = f"{notation.steps(median(steps))} steps, " if math.isfinite(median(steps)) else ""
    return f"{middle}{sum(map(math.isfinite, steps))} of {len(steps)} solved"


def _times(ratio: float) -> str:
    return f"{max(ratio, 0):.2f}"


def _span(interval: Interval, write: Callable[[float], str], unit: str) -> str:
    """Unsolved runs can leave an interval without an end, or make a ratio infinite or zero."""
    if interval.low == math.inf:
        return "unsolved throughout"
    if interval.high == 0:
        return "the rival is unsolved throughout"
    if interval.high == math.inf:
        return f"{write(interval.low)} {unit} or more"
    return f"{write(interval.low)} to {write(interval.high)} {unit}"
