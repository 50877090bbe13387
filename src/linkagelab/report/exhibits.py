"""The studies' tables and diagrams that train nothing, each under its experiment's name."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import cast

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.container import BarContainer

from linkagelab import drawing, notation
from linkagelab.problems.schemata import schema_matrix
from linkagelab.report import diagrams
from linkagelab.report.document import ResultTable
from linkagelab.report.writeup import Writeup, tidy_table
from linkagelab.studies.details import EncodingRow, Plateau, RuleRow, SchemaRow
from linkagelab.studies.exact import model_errors
from linkagelab.studies.scorecard import Scorecard

SLIDES_PROBLEMS = ("HPosDec", "HPosCount", "HParDec", "HParCount")


def rule_table(name: str, scorecard: Scorecard) -> Writeup:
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
    caption = (
        "A rule's prediction is its mean reward over all inputs that it matches, a right answer "
        "earning 1000, and its error the mean distance from that prediction. Where the study "
        "prints another value, that follows in brackets."
    )
    shown = {
        "Problem": table["problem"].map(scorecard.evidence.label),
        "Condition": table["condition"],
        "Action": table["action"],
        "Prediction": _beside_printed(table["prediction"], table["printed_prediction"]),
        "Error": _beside_printed(table["error"], table["printed_error"]),
    }
    if encodings:
        caption += (
            " An attribute's first bit says whether it is #, and its second holds the value; ? is "
            "drawn at random. The last bit is the action, flipped if the prediction is low."
        )
        shown["Encoding"] = table["encoding"]
    summary = tidy_table(
        name, table, pd.DataFrame(shown | {"Verdict": table["verdict"]}), caption, 2
    )
    return Writeup(summary=replace(summary, fixed=("Condition", "Encoding")))


def _beside_printed(ours: pd.Series, printed: pd.Series) -> list[str]:
    """The printed value follows in brackets, where it differs."""
    written = ((f"{a:.1f}", f"{b:.1f}") for a, b in zip(ours, printed, strict=True))
    return [a if a == b else f"{a} ({b})" for a, b in written]


def offspring_diagram(name: str, _: Scorecard) -> Writeup:
    writeup = Writeup()
    writeup.figures.figure(
        name,
        diagrams.offspring_generation(),
        "Four ways to make offspring from a model. The structure always comes from the whole "
        "population. Its probabilities are global or local, and it is sampled by probabilistic "
        "logic sampling (PLS) or a Markov chain (MCMC).",
    )
    return writeup


def method_diagram(name: str, _: Scorecard) -> Writeup:
    writeup = Writeup()
    writeup.figures.figure(
        name,
        diagrams.surrogate_method(),
        "The three layers of gESMC. The search starts with every attribute alone, and merges the "
        "best two groups for as long as that lowers the error.",
    )
    return writeup


def schema_mapping(name: str, scorecard: Scorecard) -> Writeup:
    cases = [c.detail for c in scorecard.about(name) if isinstance(c.detail, SchemaRow)]
    groups, examples = cases[0].groups, [case.example for case in cases]
    table = schema_matrix(np.array([list(map(int, example)) for example in examples]), groups)
    method = (
        f"The groups {notation.groups(groups)} give {table.shape[1]} schemata: one for each "
        "combination of values within a group. An example matches one schema of each group. These "
        "rows form the matrix A, and the surrogate's coefficients x minimise the squared distance "
        "from Ax to the class numbers."
    )
    table.insert(0, "example", examples)
    shown, caption = table.rename(columns=str.capitalize), "The schemata that each example matches."
    return Writeup(method, summary=ResultTable(name, table, shown, caption, fixed=("Example",)))


def problem_diagram(name: str, scorecard: Scorecard) -> Writeup:
    names = [f"{family}-{bits}" for bits in (2, 3) for family in SLIDES_PROBLEMS]
    problems = {key: scorecard.evidence.problem(key) for key in names}
    label = scorecard.evidence.label
    drawn = {
        label(key): problems[key]
        for key in ("HPosDec-2", "HParCount-2", "HPosCount-3", "HParDec-3")
    }
    writeup = Writeup()
    writeup.figures.figure(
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
    shown = table.assign(problem=table["problem"].map(label)).set_axis(
        ["Problem", "Lower level", "Upper level", "Blocks", "Bits", "Classes"], axis=1
    )
    caption = "The eight problems, with the blocks of their relevant bits."
    writeup.analysis.show(ResultTable(name, table, shown, caption))
    return writeup


def no_guidance(name: str, scorecard: Scorecard) -> Writeup:
    models = next(c.detail.models for c in scorecard.about(name) if isinstance(c.detail, Plateau))
    rows = []
    for problem in (f"{family}-3" for family in SLIDES_PROBLEMS):
        errors = model_errors(scorecard.evidence, problem, models)
        for number, (groups, error) in enumerate(zip(models, errors, strict=True), 1):
            model = f"M{number}: {notation.groups(groups)}"
            rows.append((problem, model, round(error, 4), round(100 * error / errors[0], 1)))
    table = pd.DataFrame(rows, columns=["problem", "model", "squared_error", "percent_of_m1"])
    named = table.assign(problem=table["problem"].map(scorecard.evidence.label))
    shown = named.assign(
        squared_error=table["squared_error"].map("{:.4f}".format),
        percent_of_m1=table["percent_of_m1"].map("{:.1f}".format),
    ).set_axis(["Problem", "Model", "Squared error", "Share of M1's (%)"], axis=1)
    caption = "The least squared error of each model, exactly, on all inputs."
    writeup = Writeup()
    writeup.analysis.show(ResultTable(name, table, shown, caption, keys=2))
    second = named.groupby("problem").nth(1)
    bits = scorecard.evidence.problem(problem).n_bits
    writeup.figures.paragraph(
        "To reach M3, a search that merges two groups at a time must pass through M2. On {}, M2 "
        "fits exactly as badly as M1, so nothing leads there. Merging up to three groups at once "
        "bridges the gap, at a price: among {} attributes the first step tries {} merges, not {}.",
        notation.joined(second.loc[second["percent_of_m1"] == 100, "problem"]),
        bits,
        math.comb(bits, 2) + math.comb(bits, 3),
        math.comb(bits, 2),
    )
    figure = drawing.new_figure(2.3)
    axes = figure.subplots()
    shades = ["#C8C8C8", "#858585", "#383838"]
    sns.barplot(named, x="problem", y="percent_of_m1", hue="model", palette=shades, ax=axes)
    for bars in axes.containers:
        axes.bar_label(cast(BarContainer, bars), fmt="%.0f", size=7)
    axes.set(xlabel="Problem", ylabel="Squared error (% of M1's)", ylim=(0, 110))
    sns.move_legend(axes, "center left", bbox_to_anchor=(1, 0.5), title=None)
    writeup.figures.figure(name, figure, caption)
    return writeup


EXHIBITS: dict[str, Callable[[str, Scorecard], Writeup]] = {
    "table-1": rule_table,
    "table-2": rule_table,
    "table-3": rule_table,
    "figure-2": offspring_diagram,
    "method-diagram": method_diagram,
    "schema-mapping": schema_mapping,
    "problem-diagram": problem_diagram,
    "no-guidance": no_guidance,
}
