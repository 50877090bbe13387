"""Rules for the XCS study's words. Each docstring is the rule as the report states it.

"Steps" is the median over runs of the steps to 99% accuracy.
"""

import math

from linkagelab import notation
from linkagelab.pipeline.aggregate import final, link_shares, median_steps, solved
from linkagelab.pipeline.records import SOLVED
from linkagelab.pipeline.results import Series
from linkagelab.studies.evidence import Evidence, Outcome

PROBLEM = "parity3-mux6"
SIMILAR = 1.5
DELAYED = 2.5
RELIABLE = 0.8
EQUALLY_GENERAL = 0.1


def reliable(evidence: Evidence, learner: str) -> Outcome:
    """At least 8 in 10 runs reach 99%."""
    ours = evidence.runs(PROBLEM, learner)
    return Outcome("solves reliably", _outcome(ours), _is_reliable(ours))


def solves(evidence: Evidence, learner: str) -> Outcome:
    """The median run reaches 99%."""
    ours = evidence.runs(PROBLEM, learner)
    return Outcome("solves", _outcome(ours), math.isfinite(median_steps(ours)))


def similar(evidence: Evidence, learner: str) -> Outcome:
    """At most 1.5 times informed crossover's steps, and at least 8 in 10 runs solved."""
    ours, informed, measured = _race(evidence, learner, "informed")
    holds = ours <= SIMILAR * informed and _is_reliable(evidence.runs(PROBLEM, learner))
    return Outcome("similar to informed", measured, holds)


def outperforms(evidence: Evidence, learner: str) -> Outcome:
    """Fewer steps than informed crossover."""
    ours, informed, measured = _race(evidence, learner, "informed")
    return Outcome("ahead of informed", measured, ours < informed)


def clearly_ahead(evidence: Evidence, learner: str, rival: str) -> Outcome:
    """The rival needs more than 1.5 times the steps, which is to say that it is not similar."""
    ours, theirs, measured = _race(evidence, learner, rival)
    return Outcome(f"clearly ahead of {rival}", measured, theirs > SIMILAR * ours)


def delayed(evidence: Evidence, learner: str) -> Outcome:
    """At least 2.5 times informed crossover's steps."""
    ours, informed, measured = _race(evidence, learner, "informed")
    return Outcome(
        "strongly delayed", measured, math.isfinite(informed) and ours >= DELAYED * informed
    )


def disrupted(evidence: Evidence, learner: str) -> Outcome:
    """Mean final accuracy is under 99%, and below that of mutation alone."""
    ours = final(evidence.runs(PROBLEM, learner), "accuracy")
    alone = final(evidence.runs(PROBLEM, "mutation-only"), "accuracy")
    measured = f"ends at {ours:.1%}; mutation-only at {alone:.1%}"
    return Outcome("disrupted", measured, ours < min(SOLVED, alone))


def rate_independent(evidence: Evidence, learner: str) -> Outcome:
    """Between the two mutation rates, steps change by a smaller factor than informed's do."""
    factors, accounts = [], []
    for name in (learner, "informed"):
        both = [median_steps(evidence.runs(PROBLEM, name + rate)) for rate in ("", "-mu0.001")]
        factors.append(max(both) / min(both) if math.isfinite(max(both)) else math.inf)
        accounts.append(f"{name} {' to '.join(map(notation.steps, both))}")
    return Outcome("changes less than informed", "; ".join(accounts), factors[0] < factors[1])


def equally_general(evidence: Evidence, learner: str) -> Outcome:
    """Mean final specificity is within 10% of informed crossover's."""
    ours = final(evidence.runs(PROBLEM, learner), "specificity")
    informed = final(evidence.runs(PROBLEM, "informed"), "specificity")
    measured = f"specificity {ours:.3f}; informed {informed:.3f}"
    return Outcome("equal generality", measured, abs(ours - informed) <= EQUALLY_GENERAL * informed)


def finds_blocks(evidence: Evidence, learner: str) -> Outcome:
    """Over all runs and steps, pairs within a block are linked twice as often as other pairs."""
    problem = evidence.problem(PROBLEM)
    shares = link_shares(evidence.runs(PROBLEM, learner), problem.blocks, problem.n_bits)
    within, other = shares.mean()
    measured = f"links {within:.0%} of pairs within blocks, {other:.0%} of the others"
    return Outcome("identifies the blocks", measured, within > 0 and within >= 2 * other)


def _race(evidence: Evidence, learner: str, rival: str) -> tuple[float, float, str]:
    ours, theirs = evidence.runs(PROBLEM, learner), median_steps(evidence.runs(PROBLEM, rival))
    return median_steps(ours), theirs, f"{_outcome(ours)}; {rival} {notation.steps(theirs)}"


def _outcome(series: Series) -> str:
    steps = median_steps(series)
    median = f"{notation.steps(steps)} steps, " if math.isfinite(steps) else ""
    return f"{median}{solved(series)} of {len(series.curves)} solved"


def _is_reliable(series: Series) -> bool:
    return solved(series) >= RELIABLE * len(series.curves)
