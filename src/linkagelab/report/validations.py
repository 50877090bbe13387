"""The section of a cross-validation experiment."""

import math

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linkagelab import notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.config.schema import CrossValidation
from linkagelab.pipeline.records import Groups
from linkagelab.pipeline.results import Results, Series
from linkagelab.report import outline, style, text
from linkagelab.report.document import Document
from linkagelab.report.style import Looks
from linkagelab.studies.details import PrintedError
from linkagelab.studies.scorecard import Scorecard

METRICS = {
    "error": "Error (%)",
    "balanced_accuracy": "Balanced accuracy (%)",
    "model_size": "Model size (log scale)",
}
POINTS_A_PANEL = 40
MARKERS = "osD^vP<>Xh"


def add_validations(
    document: Document,
    results: Results,
    protocol: CrossValidation,
    scorecard: Scorecard,
    looks: Looks,
) -> None:
    repeats = f", repeated {protocol.runs} times" if protocol.runs > 1 else ""
    document.paragraph(
        "All learners are tested on the same rows: {} stratified folds{}, unless a problem has its "
        "own test file. Model size counts rules, tree nodes, machines, coefficients or cells.",
        protocol.folds,
        repeats,
    )
    comparisons = aggregate.comparison_table(results)
    document.bullets(_outcome(results, problem, comparisons) for problem in results.problems)
    document.save_table(f"{results.name}--folds", aggregate.fold_table(results))
    for name, share in outline.figures(results, math.ceil(POINTS_A_PANEL / len(results.learners))):
        document.figure(
            name,
            _scores(aggregate.fold_table(share), looks),
            "Scores on the test rows. A point is the mean over folds, and its bar one standard "
            "deviation. An empty model is drawn at size 1.",
        )
    _add_summary(document, results, scorecard)
    _add_groups(document, results)
    if len(comparisons):
        document.save_table(f"{results.name}--comparison", comparisons)
        header = ["Problem", "First", "Second", "Difference (points)", "p", "p (Holm)", "Better"]
        with document.folded("Every pair of learners compared"):
            document.table(
                comparisons.set_axis(header, axis=1),
                "Differences in error by the corrected resampled t-test. Holm's correction covers "
                f"the pairs of one problem, and names a better one at {aggregate.SIGNIFICANCE}.",
            )


def _outcome(results: Results, problem: str, comparisons: pd.DataFrame) -> str:
    errors = {
        s.learner: aggregate.percent_error(s)[0] for s in results.series if s.problem == problem
    }
    lowest = min(errors.values())
    best = [learner for learner, error in errors.items() if error == lowest]
    if len(errors) == 1:
        return f"{problem}: {best[0]} has an error of {lowest:.2f}%."
    sentence = f"{problem}: the lowest error is {lowest:.2f}%, by {notation.joined(best)}."
    pairs = [pair for pair in comparisons.itertuples() if pair.problem == problem]
    if not pairs:
        return f"{sentence} A single test set allows no test across folds."
    beaten = [p.second if p.first == p.better else p.first for p in pairs if p.better == best[0]]
    if beaten:
        return f"{sentence} Significantly worse: {notation.joined(beaten)}."
    return f"{sentence} No learner is significantly worse."


def _scores(folds: pd.DataFrame, looks: Looks) -> Figure:
    """A panel a metric. A band holds a problem's learners, or a learner of a lone problem."""
    band = "problem" if folds["problem"].nunique() > 1 else "learner"
    bands, learners = list(folds[band].unique()), list(folds["learner"].unique())
    in_band = len(learners) if band == "problem" else 1
    metrics = [metric for metric in METRICS if folds[metric].notna().any()]
    markers = [MARKERS[i % len(MARKERS)] for i in range(len(learners))]
    sizes = folds["model_size"].astype(float).clip(lower=1)
    figure = style.new_figure(0.95 + len(bands) * (0.14 + 0.11 * in_band))
    panels = figure.subplots(1, len(metrics), sharey=True)
    for axes, metric in zip(panels, metrics, strict=True):
        sns.pointplot(
            folds.assign(model_size=sizes),
            x=metric,
            y=band,
            hue="learner",
            order=bands,
            hue_order=learners,
            palette={learner: looks[learner].color for learner in learners},
            markers=markers,
            dodge=0.8 * (1 - 1 / in_band),
            errorbar="sd",
            linestyle="none",
            markersize=3.5,
            err_kws={"linewidth": 1.1},
            legend=False,
            ax=axes,
        )
        if metric == "model_size":
            axes.set(xscale="log", xlim=(sizes.min() / 2, sizes.max() * 2))
            style.label_logarithmic(axes.xaxis, notation.steps)
        else:
            _frame_percentages(axes)
        for boundary in np.arange(len(bands) - 1) + 0.5:
            axes.axhline(boundary, color=style.PALE, linewidth=0.8)
        axes.set(xlabel=METRICS[metric], ylabel="")
        axes.grid(axis="x", linestyle=":")
    panels[0].set_yticks(range(len(bands)), [text.label(name, 24) for name in bands])
    panels[0].set(ylabel=band.capitalize(), ylim=(len(bands) - 0.5, -0.5))
    if band == "problem":
        style.add_legend(figure, learners, looks, markers)
    else:
        panels[0].set_title(text.label(folds["problem"].iloc[0]), loc="left")
    return figure


def _add_summary(document: Document, results: Results, scorecard: Scorecard) -> None:
    table = aggregate.validation_table(results)
    document.save_table(results.name, table)
    printed = {
        id(claim.detail.series): claim
        for claim in scorecard.about(results.name)
        if isinstance(claim.detail, PrintedError)
    }
    claims = [printed.get(id(series)) for series in results.series]
    shown = {
        "Problem": table["problem"],
        "Learner": table["learner"],
        "Error (%)": [notation.spread(*aggregate.percent_error(s)) for s in results.series],
        "Printed": [claim and claim.published for claim in claims],
        "Verdict": [claim and claim.verdict for claim in claims],
        "Balanced accuracy (%)": table["balanced_accuracy"].map("{:.2f}".format),
        "Model size": table["model_size"].map("{:,.1f}".format, na_action="ignore"),
    }
    document.table(pd.DataFrame(shown).dropna(axis=1, how="all"))


def _add_groups(document: Document, results: Results) -> None:
    rows = []
    for series in results.series:
        if (groups := aggregate.shown_model(series).groups) is not None:
            linked = _linked(groups)
            names = results.data[series.problem].columns
            listing = notation.groups(linked, names) or "none"
            rows.append((series.problem, series.learner, listing, _agreement(series, linked)))
    if rows:
        table = pd.DataFrame(rows, columns=["problem", "learner", "groups", "folds_agreeing"])
        document.save_table(f"{results.name}--groups", table)
        document.table(
            table.set_axis(["Problem", "Learner", "Linked attributes", "Same in folds"], axis=1),
            "The groups of two or more attributes in the model of all rows.",
        )


def _linked(groups: Groups) -> Groups:
    return sorted(tuple(sorted(group)) for group in groups if len(group) > 1)


def _agreement(series: Series, linked: Groups) -> str:
    same = [_linked(fold.model.groups or []) == linked for fold in aggregate.folds(series)]
    return f"{sum(same)} of {len(same)}"


def _frame_percentages(axes: Axes) -> None:
    """Show at least a few points, and nothing beyond 0 and 100 but a margin."""
    low, high = axes.get_xlim()
    low, high = max(min(low, high - 2), 0), min(max(high, low + 2), 100)
    margin = (high - low) / 25
    axes.set_xlim(low - margin, high + margin)
    axes.locator_params("x", nbins=5)
