"""Learners compared over several problems: Friedman's test and the critical-difference diagram."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from linkagelab import drawing, notation
from linkagelab.pipeline.results import Series
from linkagelab.report.document import Document, ResultTable
from linkagelab.report.names import NamedResults
from linkagelab.report.writeup import significant
from linkagelab.stats.comparisons import SIGNIFICANCE, MeanRanks, friedman

LEAST_PROBLEMS = 3  # two can show next to nothing


def add_ranks(
    document: Document, results: NamedResults, loss: Callable[[Series], float], ranked_by: str
) -> None:
    learners = list(results.learners)
    if len(results.problems) < LEAST_PROBLEMS or len(learners) < 2:
        return
    losses = [[loss(series) for series in results.on(problem)] for problem in results.problems]
    outcome = friedman(np.array(losses))
    test = "Friedman test" if len(learners) > 2 else "sign test"
    test += f", {notation.p_phrase(outcome.p_value)}"
    document.paragraph(
        "Ranked by {} on each of the {} problems, the learners {} ({}).",
        ranked_by,
        len(losses),
        "differ significantly" if outcome.p_value < SIGNIFICANCE else "do not differ significantly",
        test,
    )
    if behind := [name for j, name in enumerate(learners) if j not in outcome.cliques()[0]]:
        best = learners[outcome.cliques()[0][0]]
        document.paragraph("By Nemenyi's test, {} is ahead of {}.", best, notation.joined(behind))
    document.figure(
        f"{results.name}--ranks",
        critical_differences(learners, outcome),
        "Critical-difference diagram. A thick bar joins learners that are not shown to differ: "
        "their mean ranks are within the critical difference (CD), or the overall test finds "
        f"nothing at {SIGNIFICANCE}.",
    )
    data = pd.DataFrame({"learner": learners, "mean_rank": outcome.ranks}).assign(
        p_value=outcome.p_value, critical_difference=outcome.critical_difference
    )
    data = significant(data.sort_values("mean_rank", kind="stable"), 4, list(data)[1:])
    shown = {"Learner": data["learner"], "Mean rank": data["mean_rank"].map("{:.2f}".format)}
    caption = (
        f"Mean ranks by {ranked_by} ({test}; critical difference "
        f"{outcome.critical_difference:.2f})."
    )
    name = f"{results.name}--ranks"
    document.show(ResultTable(name, results.keyed(data), pd.DataFrame(shown), caption))


def critical_differences(learners: list[str], outcome: MeanRanks) -> Figure:
    """Demšar's diagram: the better half of the learners on the left, the rest on the right."""
    order = np.argsort(outcome.ranks, kind="stable")
    bars = [clique for clique in outcome.cliques() if len(clique) > 1]
    last, half = len(learners), math.ceil(len(learners) / 2)
    first_line = 0.9 + 0.45 * len(bars)
    figure = drawing.new_figure(0.75 + 0.2 * (first_line + half))
    axes = figure.subplots()
    right = max(last, 1 + outcome.critical_difference)
    margin = 0.04 * (right - 1)
    for place, j in enumerate(order):
        left = place < half
        x = 1 - margin if left else last + margin
        y = first_line + (place if left else last - 1 - place)
        rank = outcome.ranks[j]
        axes.plot([rank, rank, x], [0, y, y], color=drawing.GREY, linewidth=0.8, clip_on=False)
        axes.annotate(
            f"{drawing.label(learners[j], 34)} ({rank:.2f})",
            (x, y),
            (-3 if left else 3, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            size=8,
            annotation_clip=False,
        )
    for place, clique in enumerate(bars):
        ends = [outcome.ranks[clique[0]] - margin / 4, outcome.ranks[clique[-1]] + margin / 4]
        axes.plot(ends, [0.5 + 0.45 * place] * 2, color=drawing.INDIGO, linewidth=3, clip_on=False)
    y = first_line + half + 0.2
    axes.plot([1, 1 + outcome.critical_difference], [y, y], "|-", color=drawing.INK, clip_on=False)
    words = f"CD = {outcome.critical_difference:.2f}"
    axes.text(1 + outcome.critical_difference / 2, y + 0.25, words, ha="center", va="top", size=8)
    axes.set(xlim=(1 - margin, right + margin), ylim=(y + 1, 0), yticks=[])
    axes.set_xticks(range(1, last + 1, math.ceil(last / 15)))
    axes.set_xlabel("Mean rank (1 is best)")
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, last))
    return figure
