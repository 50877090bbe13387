"""Rules for the gESMC slides' results. Each docstring is the rule as the report states it."""

import math

import numpy as np

from linkagelab import notation
from linkagelab.pipeline.aggregate import folds, mean, percent_error, shown_model
from linkagelab.problems.hierarchical import all_patterns
from linkagelab.studies.details import PrintedError
from linkagelab.studies.evidence import Evidence, Outcome
from linkagelab.studies.formulas import add_terms, evaluate

POINT = 1.0  # percent


def error(evidence: Evidence, problem: str, learner: str, mean: float, std: float) -> Outcome:
    """Our mean error is within two printed standard deviations or one point, whichever is wider."""
    series = evidence.runs(problem, learner)
    ours, deviation = percent_error(series)
    holds = abs(ours - mean) <= max(2 * std, POINT)
    detail = PrintedError(series, mean, std)
    return Outcome(notation.spread(mean, std), notation.spread(ours, deviation), holds, detail)


def no_useful_model(evidence: Evidence, problem: str, learner: str) -> Outcome:
    """The error is at most one point below that of always naming the commonest class."""
    ours, _ = percent_error(evidence.runs(problem, learner))
    _, labels = evidence.problem(problem).enumerate()
    guess = 100 * (1 - np.bincount(labels).max() / len(labels))
    measured = f"error {ours:.2f}%; commonest class {guess:.2f}%"
    return Outcome("no useful model", measured, ours >= guess - POINT)


def size(evidence: Evidence, problem: str, learner: str, of: str, count: int) -> Outcome:
    """Our mean over the folds is within 1% of the printed count."""
    ours = mean(getattr(fold.model, of) for fold in folds(evidence.runs(problem, learner)))
    return Outcome(str(count), f"{round(ours, 1):g}", abs(ours - count) <= count / 100)


def input_length(evidence: Evidence, problem: str, bits: int) -> Outcome:
    """The inputs on which our machines have the printed number of weights have this many bits."""
    weights = mean(fold.model.weights for fold in folds(evidence.runs(problem, "svm")))
    return Outcome(f"{bits} bits", f"{weights - 1:g} bits and a bias", weights - 1 == bits)


def attributes(evidence: Evidence, problem: str, learner: str, irrelevant: bool) -> Outcome:
    """Irrelevant attributes appear in most folds' models if the slides say so, else in none."""
    relevant = {column for block in evidence.problem(problem).blocks for column in block}
    models = [fold.model for fold in folds(evidence.runs(problem, learner))]
    count = sum(not relevant.issuperset(model.attributes_used or ()) for model in models)
    return Outcome(
        "some irrelevant" if irrelevant else "only relevant",
        f"irrelevant ones in {count} of {len(models)} folds",
        count > len(models) / 2 if irrelevant else count == 0,
    )


def groups(
    evidence: Evidence,
    problem: str,
    learner: str,
    linked: list[list[int]],
    symmetric: tuple[list[list[int]], ...] = (),
) -> Outcome:
    """The model of all rows links the printed groups, up to a symmetry of the problem."""
    found = shown_model(evidence.runs(problem, learner)).groups or []
    ours = sorted(sorted(group) for group in found if len(group) > 1)
    holds = ours in [linked, *symmetric]
    return Outcome(notation.groups(linked), notation.groups(ours) or "no group", holds)


def formula(evidence: Evidence, problem: str, printed: str) -> Outcome:
    """The printed formula and ours name the same class on all 64 patterns of the relevant bits."""
    ours = shown_model(evidence.runs(problem, "gesmc"))
    generator = evidence.problem(problem)
    relevant = [column for block in generator.blocks for column in block]
    rows = np.zeros((2 ** len(relevant), generator.n_bits))
    rows[:, relevant] = all_patterns(len(relevant))
    surrogates = [evaluate(printed, rows), add_terms(ours.terms or [], rows)]
    theirs, mine = np.clip(np.rint(surrogates), 0, generator.classes[-1])
    same = int((theirs == mine).sum())
    return Outcome(printed, f"{ours.formula}; agrees on {same} of {len(rows)}", same == len(rows))


def blocks_found(evidence: Evidence, problem: str, share: float) -> Outcome:
    """The share of folds whose groups hold every block is within two binomial deviations."""
    blocks = evidence.problem(problem).blocks
    models = [fold.model for fold in folds(evidence.runs(problem, "gesmc"))]
    count = sum(
        all(any(set(block) <= set(group) for group in model.groups or []) for block in blocks)
        for model in models
    )
    holds = abs(count / len(models) - share) <= 2 * math.sqrt(share * (1 - share) / len(models))
    return Outcome(f"{share:.0%} of folds", f"{count} of {len(models)} folds", holds)
