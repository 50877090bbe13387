"""Rules for what needs no training. Each docstring is the rule as the report states it."""

import math
from itertools import product

import numpy as np

from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.rules import REWARD, analyse_rule
from linkagelab.problems.schemata import schema_matrix, surrogate_error
from linkagelab.studies.details import EncodingRow, Plateau, RuleRow, SchemaRow
from linkagelab.studies.evidence import Evidence
from linkagelab.studies.outcomes import Outcome


def estimates(
    evidence: Evidence, problem: str, condition: str, action: int, prediction: float, error: float
) -> Outcome:
    """Prediction and error, from all matching inputs, round to the printed ones."""
    printed = f"p = {prediction:.1f}, error = {error:.1f}"
    generator = evidence.problem(problem)
    n_symbols = len(condition.replace(" ", ""))
    if n_symbols != generator.n_bits:
        return Outcome(f"{printed} ({n_symbols} symbols)", f"{generator.n_bits} attributes", False)
    ours = analyse_rule(generator, condition, action)
    measured = f"p = {ours.prediction:.1f}, error = {ours.error:.1f}"
    row = RuleRow(problem, condition, action, ours.prediction, ours.error, prediction, error)
    return Outcome(printed, measured, printed == measured, row)


def encoding(evidence: Evidence, problem: str, condition: str, action: int, code: str) -> Outcome:
    """The printed code equals ours in every bit that is not drawn at random (?)."""
    prediction = analyse_rule(evidence.problem(problem), condition, action).prediction
    pairs = ["1?" if symbol == "#" else f"0{symbol}" for symbol in condition]
    ours = " ".join([*pairs, str(action if prediction >= REWARD / 2 else 1 - action)])
    holds = all(a in ("?", b) for a, b in zip(ours, code, strict=True))
    return Outcome(code, ours, holds, EncodingRow(ours, code))


def first_guidance(evidence: Evidence, problem: str, attributes: list[int]) -> Outcome:
    """Exactly these attributes lower a rule's error when specified alone."""
    generator = evidence.problem(problem)
    general = "#" * generator.n_bits
    baseline = analyse_rule(generator, general, 1).error
    helpful = [
        j
        for j in range(generator.n_bits)
        if analyse_rule(generator, f"{general[:j]}1{general[j + 1 :]}", 1).error < baseline
    ]
    return Outcome(f"attributes {attributes}", f"attributes {helpful}", helpful == attributes)


def needle(evidence: Evidence, problem: str, specified: int) -> Outcome:
    """Over all conditions, the error first falls at this many specified attributes."""
    generator = evidence.problem(problem)
    conditions = ["".join(symbols) for symbols in product("#01", repeat=generator.n_bits)]
    errors = {condition: analyse_rule(generator, condition, 1).error for condition in conditions}
    fewest = min(len(c) - c.count("#") for c in conditions if errors[c] < errors[conditions[0]])
    return Outcome(f"{specified} attributes", f"{fewest} attributes", fewest == specified)


def mapping(evidence: Evidence, groups: list[list[int]], example: str, vector: str) -> Outcome:
    """The example's row of the schema matrix is the printed one."""
    row = schema_matrix(np.array([list(map(int, example))]), groups).iloc[0]
    ours = " ".join(map(str, row))
    return Outcome(vector, ours, ours == vector, SchemaRow(groups, example))


def machines(evidence: Evidence, problem: str, count: int) -> Outcome:
    """The printed count is the number of pairs of the problem's classes."""
    classes = len(evidence.problem(problem).classes)
    pairs = math.comb(classes, 2)
    return Outcome(str(count), f"{pairs}, for {classes} classes", pairs == count)


def input_length(evidence: Evidence, bits: int, last_attribute: int, weights: int) -> Outcome:
    """The printed length fits the slides' own groups, and their count of weights with a bias."""
    measured = f"their groups hold {last_attribute + 1} bits, and their machines {weights - 1}"
    return Outcome(f"{bits} bits", measured, bits == last_attribute + 1 == weights - 1)


def plateau(evidence: Evidence, problem: str, models: list[list[list[int]]]) -> Outcome:
    """On all inputs, M2's least squared error equals M1's, and M3's is lower."""
    first, second, third = model_errors(evidence, problem, models)
    measured = f"M1 {first:g}, M2 {second:g}, M3 {third:g}"
    return Outcome("M1 = M2 > M3", measured, first == second > third, Plateau(problem, models))


def model_errors(evidence: Evidence, problem: str, models: list[list[list[int]]]) -> list[float]:
    """Irrelevant bits cannot change a least-squares fit to all rows, so they are left out."""
    relevant = evidence.problem(problem).spec.model_copy(update={"irrelevant": 0})
    return [surrogate_error(Problem(relevant), groups) for groups in models]
