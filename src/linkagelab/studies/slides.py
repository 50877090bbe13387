"""Rules for the gESMC slides' results. Each docstring is the rule as the report states it."""

import math
from collections.abc import Callable
from statistics import fmean, stdev

import numpy as np

from linkagelab import notation
from linkagelab.pipeline.aggregate import folds, percent_error, shown_model
from linkagelab.pipeline.records import Fold
from linkagelab.pipeline.results import Series
from linkagelab.problems.hierarchical import all_patterns
from linkagelab.stats.intervals import Interval, mean_interval
from linkagelab.studies.details import PrintedError
from linkagelab.studies.evidence import Evidence
from linkagelab.studies.formulas import add_terms, evaluate
from linkagelab.studies.outcomes import Outcome, all_of, throughout

POINT = 1.0  # percent
PRINTED_FOLDS = 10


def error(evidence: Evidence, problem: str, learner: str, mean: float, std: float) -> Outcome:
    """Our mean's 95% interval is within one point, or two combined standard errors of ten folds."""
    series = evidence.validations(problem, learner)
    ours, deviation = percent_error(series)
    tolerance = max(POINT, 2 * math.hypot(std, deviation) / math.sqrt(PRINTED_FOLDS))
    means = _percent_interval(series, lambda fold: fold.error)
    return Outcome(
        notation.spread(mean, std),
        notation.spread(ours, deviation),
        _near(means, mean, tolerance),
        PrintedError(series, mean, std),
        f"{means.low:.2f} to {means.high:.2f}",
    )


def size(evidence: Evidence, problem: str, learner: str, of: str, count: int) -> Outcome:
    """The printed count is within two deviations of our repeats' means, or equal if they agree."""
    means = _repeats(evidence.validations(problem, learner), lambda fold: getattr(fold.model, of))
    ours, reach = fmean(means), 2 * stdev(means)
    interval = f"{max(ours - reach, 0):.0f} to {ours + reach:.0f} (two deviations)" if reach else ""
    return Outcome(str(count), f"{round(ours, 1):g}", abs(ours - count) <= reach, interval=interval)


def attributes(evidence: Evidence, problem: str, learner: str, irrelevant: bool) -> Outcome:
    """Irrelevant attributes are in no fold's model or, if so printed, in significantly most."""
    relevant = {column for block in evidence.problem(problem).blocks for column in block}
    series = evidence.validations(problem, learner)

    def strays(fold: Fold) -> bool:
        return not relevant.issuperset(fold.model.attributes_used or ())

    count = sum(map(strays, folds(series)))
    measured = f"irrelevant ones in {count} of {len(folds(series))} folds"
    if not irrelevant:
        return Outcome("only relevant", measured, count == 0)
    shares = _percent_interval(series, strays)
    holds = throughout(shares, lambda share: share > 50)
    return Outcome("some irrelevant", measured, holds, interval=_of_folds(shares))


def groups(
    evidence: Evidence,
    problem: str,
    learner: str,
    linked: list[list[int]],
    symmetric: tuple[list[list[int]], ...] = (),
) -> Outcome:
    """The model of all rows links the printed groups, up to a symmetry of the problem."""
    found = shown_model(evidence.validations(problem, learner)).groups or []
    ours = sorted(sorted(group) for group in found if len(group) > 1)
    holds = ours in [linked, *symmetric]
    return Outcome(notation.groups(linked), notation.groups(ours) or "no group", holds)


def formula(evidence: Evidence, problem: str, printed: str) -> Outcome:
    """The printed formula and ours name the same class on all 64 patterns of the relevant bits."""
    ours = shown_model(evidence.validations(problem, "gesmc"))
    generator = evidence.problem(problem)
    relevant = [column for block in generator.blocks for column in block]
    rows = np.zeros((2 ** len(relevant), generator.n_bits))
    rows[:, relevant] = all_patterns(len(relevant))
    surrogates = [evaluate(printed, rows), add_terms(ours.terms or [], rows)]
    theirs, mine = np.clip(np.rint(surrogates), 0, generator.classes[-1])
    same = int((theirs == mine).sum())
    return Outcome(printed, f"{ours.formula}; agrees on {same} of {len(rows)}", same == len(rows))


def blocks_found(evidence: Evidence, problem: str, share: float) -> Outcome:
    """The 95% interval of our share of folds is within two binomial deviations of ten folds."""
    blocks = evidence.problem(problem).blocks
    series = evidence.validations(problem, "gesmc")

    def holds_all(fold: Fold) -> bool:
        found = fold.model.groups or []
        return all(any(set(block) <= set(group) for group in found) for block in blocks)

    shares = _percent_interval(series, holds_all)
    return Outcome(
        f"{share:.0%} of folds",
        f"{sum(map(holds_all, folds(series)))} of {len(folds(series))} folds",
        _near(shares, 100 * share, 200 * math.sqrt(share * (1 - share) / PRINTED_FOLDS)),
        interval=_of_folds(shares),
    )


def _repeats(series: Series, measure: Callable[[Fold], float]) -> list[float]:
    """Each repeat's mean over its folds."""
    return [fmean(map(measure, validation.folds)) for validation in series.validations]


def _percent_interval(series: Series, share: Callable[[Fold], float]) -> Interval:
    """Student's interval over the repeats, which differ only by their seeds."""
    low, high = mean_interval(_repeats(series, share))
    return Interval(100 * max(low, 0), 100 * min(high, 1))


def _near(interval: Interval, printed: float, tolerance: float) -> bool | None:
    return all_of(
        throughout(interval, lambda ours: ours >= printed - tolerance),
        throughout(interval, lambda ours: ours <= printed + tolerance),
    )


def _of_folds(shares: Interval) -> str:
    return f"{shares.low:.0f}% to {shares.high:.0f}% of folds"
