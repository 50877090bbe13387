"""The figure of a cross-validation experiment."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from linkagelab import drawing, notation
from linkagelab.pipeline.results import Series
from linkagelab.report import style
from linkagelab.report.measures import measure
from linkagelab.report.names import NamedResults
from linkagelab.report.style import Looks
from linkagelab.report.validation_tables import Beside, estimate

MARKERS = "osD^vP<>Xh"
_PRINTED: dict[str, Any] = {
    "marker": "|",
    "markersize": 8,
    "markeredgewidth": 1.2,
    "color": drawing.INK,
    "ls": "none",
}


def scores(
    results: NamedResults,
    names: Sequence[str],
    looks: Looks,
    printed: dict[tuple[str, str], Beside],
) -> Figure:
    """A panel a score. A band holds a problem's learners, or a learner of a lone problem.

    `printed` holds a study's errors, by the config's names. As there, a bar is then one standard
    deviation, and not the interval.
    """
    problems = list(dict.fromkeys(series.problem for series in results.series))
    learners = list(results.learners)
    lone = len(problems) == 1
    bands, in_band = (learners, 1) if lone else (problems, len(learners))
    markers = [MARKERS[j % len(MARKERS)] for j in range(len(learners))]

    def height(series: Series) -> float:
        j = learners.index(series.learner)
        return j if lone else problems.index(series.problem) + 0.8 * ((j + 0.5) / in_band - 0.5)

    drawn = [n for n in names if any(math.isfinite(estimate(s, n).mean) for s in results.series)]
    figure = drawing.new_figure(1.05 + len(bands) * (0.14 + 0.11 * in_band))
    panels = figure.subplots(1, len(drawn), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, drawn, strict=True):
        for series in results.series:
            beside = printed.get(results.keys_of(series))
            value = estimate(beside.error.series if beside else series, name)
            y, color = height(series), looks[series.learner].color
            marker = markers[learners.index(series.learner)]
            if name != "model_size":
                spread = (max(value.mean - value.deviation, 0), value.mean + value.deviation)
                axes.plot(spread if printed else value.interval, [y, y], color=color, linewidth=1.1)
            x = max(value.mean, 1) if name == "model_size" else value.mean
            axes.plot(x, y, marker, color=color, markersize=4.5, markeredgewidth=0)
            if name == "error" and beside:
                axes.plot(beside.error.mean, y, **_PRINTED)
        for boundary in range(1, len(bands)):
            axes.axhline(boundary - 0.5, color=drawing.PALE, linewidth=0.8)
        _frame(axes, name, len(drawn))
    panels[0].set_yticks(range(len(bands)), [drawing.label(name, 30) for name in bands])
    panels[0].set_ylim(len(bands) - 0.5, -0.5)
    if lone:
        panels[0].set_title(drawing.label(problems[0], 48), loc="left")
    else:
        extra = [Line2D([], [], label="As printed", **_PRINTED)] if printed else []
        style.add_legend(figure, learners, looks, markers, extra)
    return figure


def _frame(axes: Axes, name: str, n_panels: int) -> None:
    unit, (low, high) = measure(name), axes.dataLim.intervalx
    heading = textwrap.fill(unit.heading, 80 // n_panels)
    if name == "model_size":
        heading += ("\n" if n_panels > 3 else " ") + "(log scale)"
        axes.set(xscale="log", xlim=(low / 2, high * 2))
        style.label_logarithmic(axes.xaxis, notation.steps, most=20 // n_panels)
    else:
        if unit.share:  # at least a few points, and nothing beyond 0 and 100 but a margin
            low, high = max(min(low, high - 2), 0), min(max(high, low + 2), 100)
            axes.set_xlim(low - (high - low) / 16, high + (high - low) / 16)
        axes.locator_params("x", nbins=min(6, 16 // n_panels))
        axes.ticklabel_format(axis="x", scilimits=(-3, 3), useOffset=False)
    axes.set_xlabel(heading)
    axes.grid(axis="x", linestyle=":")
