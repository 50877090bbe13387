"""The studies' tables and diagrams that train nothing, each under its experiment's name."""

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import cast

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.container import BarContainer

from linkagelab import notation
from linkagelab.problems.schemata import schema_matrix
from linkagelab.report import diagrams, style
from linkagelab.report.document import Document
from linkagelab.studies.details import EncodingRow, Plateau, RuleRow, SchemaRow
from linkagelab.studies.exact import model_errors
from linkagelab.studies.scorecard import Scorecard

SLIDES_PROBLEMS = ("HPosDec", "HPosCount", "HParDec", "HParCount")


def rule_table(document: Document, name: str, scorecard: Scorecard) -> None:
    """Tables 1 to 3 of the XCS study."""
    claims = scorecard.about(name)
    encodings = [(c.detail, c.verdict) for c in claims if isinstance(c.detail, EncodingRow)]
    table = pd.DataFrame(
        asdict(claim.detail) | {"verdict": claim.verdict}
        for claim in claims
        if isinstance(claim.detail, RuleRow)
    )
    for (code, verdict), row in zip(encodings, table.index, strict=False):
        table.loc[row, ["encoding", "printed_encoding"]] = [code.ours, code.printed]
        if verdict != "reproduced":
            table.loc[row, "verdict"] = verdict
    table["verdict"] = table.pop("verdict")
    document.save_table(name, table)
    document.paragraph(
        "A right answer earns 1000 and a wrong one 0. A rule's prediction is its mean reward over "
        "all inputs that it matches, and its error the mean distance from that prediction. "
        "{} of the {} rows agree with the study as printed.",
        int((table["verdict"] == "reproduced").sum()),
        len(table),
    )
    shown = table.rename(columns=lambda column: column.replace("_", " ").capitalize())
    fixed = ["Condition", "Encoding", "Printed encoding"]
    for problem_name, part in shown.groupby("Problem", sort=False):
        caption = f"Rules on {problem_name}."
        if encodings:
            caption += (
                " An attribute's first bit says whether it is #, and its second holds the value; ? "
                "is drawn at random. The last bit is the action, flipped if the prediction is low."
            )
            part = part.drop(columns="Printed error")
        document.table(part.drop(columns="Problem"), caption, fixed)


def offspring_diagram(document: Document, name: str, _: Scorecard) -> None:
    document.figure(
        name,
        diagrams.offspring_generation(),
        "Four ways to make offspring from a model. The structure always comes from the whole "
        "population. Its probabilities are global or local, and it is sampled by probabilistic "
        "logic sampling (PLS) or a Markov chain (MCMC). The learner boa-n-m is setting n/m.",
    )


def method_diagram(document: Document, name: str, _: Scorecard) -> None:
    document.figure(
        name,
        diagrams.surrogate_method(),
        "The three layers of gESMC. The search starts with every attribute alone, and merges the "
        "best two groups for as long as that lowers the error.",
    )


def schema_mapping(document: Document, name: str, scorecard: Scorecard) -> None:
    cases = [c.detail for c in scorecard.about(name) if isinstance(c.detail, SchemaRow)]
    groups, examples = cases[0].groups, [case.example for case in cases]
    table = schema_matrix(np.array([list(map(int, example)) for example in examples]), groups)
    document.paragraph(
        "The groups {} give {} schemata: one for each combination of values within a group. An "
        "example matches one schema of each group. These rows form the matrix A, and the "
        "surrogate's coefficients x minimise the squared distance from Ax to the class numbers.",
        notation.groups(groups),
        table.shape[1],
    )
    table.insert(0, "example", examples)
    document.save_table(name, table)
    document.table(table.rename(columns=str.capitalize), fixed=["Example"])


def problem_diagram(document: Document, name: str, scorecard: Scorecard) -> None:
    names = [f"{family}-{bits}" for bits in (2, 3) for family in SLIDES_PROBLEMS]
    problems = {key: scorecard.evidence.problem(key) for key in names}
    drawn = {key: problems[key] for key in ("HPosDec-2", "HParCount-2", "HPosCount-3", "HParDec-3")}
    document.figure(
        name,
        diagrams.hierarchies(drawn, example=[0, 0, 1, 1, 0, 1]),
        "One input in four of the problems. Position is the place of a block's left-most 1, "
        "counted from the right, and parity is 1 for an odd number of ones. The decoder reads the "
        "blocks' values as digits, and count-ones counts the blocks whose value is 1.",
    )
    table = pd.DataFrame(
        [
            (key, p.spec.low, p.spec.high, notation.groups(p.blocks), p.n_bits, len(p.classes))
            for key, p in problems.items()
        ],
        columns=["problem", "low", "high", "blocks", "bits", "classes"],
    )
    document.save_table(name, table)
    document.table(table.rename(columns=str.capitalize))


def no_guidance(document: Document, name: str, scorecard: Scorecard) -> None:
    models = next(c.detail.models for c in scorecard.about(name) if isinstance(c.detail, Plateau))
    rows = []
    for problem in (f"{family}-3" for family in SLIDES_PROBLEMS):
        errors = model_errors(scorecard.evidence, problem, models)
        for number, (groups, error) in enumerate(zip(models, errors, strict=True), 1):
            model = f"M{number}: {notation.groups(groups)}"
            rows.append((problem, model, round(error, 4), round(100 * error / errors[0], 1)))
    table = pd.DataFrame(rows, columns=["problem", "model", "squared_error", "percent_of_m1"])
    document.save_table(name, table)
    second = table.groupby("problem").nth(1)
    bits = scorecard.evidence.problem(problem).n_bits
    document.paragraph(
        "To reach M3, a search that merges two groups at a time must pass through M2. On {}, M2 "
        "fits exactly as badly as M1, so nothing leads there. Merging up to three groups at once "
        "bridges the gap, at a price: among {} attributes the first step tries {} merges, not {}.",
        notation.joined(second.loc[second["percent_of_m1"] == 100, "problem"]),
        bits,
        math.comb(bits, 2) + math.comb(bits, 3),
        math.comb(bits, 2),
    )
    figure = style.new_figure(2.3)
    axes = figure.subplots()
    shades = ["#C8C8C8", "#858585", "#383838"]
    sns.barplot(table, x="problem", y="percent_of_m1", hue="model", palette=shades, ax=axes)
    for bars in axes.containers:
        axes.bar_label(cast(BarContainer, bars), fmt="%.0f", size=7)
    axes.set(xlabel="Problem", ylabel="Squared error (% of M1's)", ylim=(0, 110))
    sns.move_legend(axes, "center left", bbox_to_anchor=(1, 0.5), title=None)
    document.figure(name, figure, "The least squared error of each model, exactly, on all inputs.")


EXHIBITS: dict[str, Callable[[Document, str, Scorecard], None]] = {
    "table-1": rule_table,
    "table-2": rule_table,
    "table-3": rule_table,
    "figure-2": offspring_diagram,
    "method-diagram": method_diagram,
    "schema-mapping": schema_mapping,
    "problem-diagram": problem_diagram,
    "no-guidance": no_guidance,
}
