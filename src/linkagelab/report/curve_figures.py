"""Figures of learning-curve and multi-step experiments."""

import math
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from linkagelab import drawing, notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.records import DataInfo
from linkagelab.pipeline.results import Results, Series
from linkagelab.report import style
from linkagelab.report.course import Course
from linkagelab.report.measures import measure
from linkagelab.report.names import setting
from linkagelab.report.style import Looks

CROWDED = 7  # curves in one panel
SNAPSHOTS = (0.04, 0.15, 0.35, 1.0)  # when links are shown, as shares of a run
AXES = {"blocks": "block count", "irrelevant": "irrelevant bits"}  # keys that do not say enough


def learning_curves(results: Results, course: Course, looks: Looks) -> Figure:
    """The score beside the population's size or, in a race, beside each run's steps to solve."""
    panels = _panels(results)
    has_rules = any(series.curves[0].checkpoints[-1].rules for series in results.series)
    height = max(2.2, 0.6 + 0.24 * max(map(len, panels.values())))
    figure = drawing.new_figure(0.45 + height * len(panels))
    grid = figure.subplots(len(panels), 2, squeeze=False)
    keys: list[Line2D] = []
    for (title, members), (left, right) in zip(panels.items(), grid, strict=True):
        data = results.data[members[0].problem]
        _bands(left, members, course.score, course, looks)
        keys += _landmarks(left, data)
        left.set_title(drawing.label(title, 64), loc="left")
        if course.race or not has_rules:
            _finishes(right, members, course, looks)
        else:
            _bands(right, members, "rules", course, looks)
            right.set(ylim=(0, 1.05 * right.dataLim.ymax))
            right.yaxis.set_major_formatter(_count())
    distinct = {key.get_label(): key for key in keys}
    style.add_legend(figure, results.learners, looks, extra=list(distinct.values()))
    return figure


def measure_curves(results: Results, names: list[str], course: Course, looks: Looks) -> Figure:
    """A panel for each of the measures, on one problem."""
    rows = math.ceil(len(names) / 3)
    columns = math.ceil(len(names) / rows)
    figure = drawing.new_figure(0.6 + 2 * rows, 4.6 if columns == 1 else drawing.WIDTH)
    for place, name in enumerate(names, 1):
        _bands(figure.add_subplot(rows, columns, place), results.series, name, course, looks)
    figure.axes[0].set_title(drawing.label(results.series[0].problem, 48), loc="left")
    style.add_legend(figure, results.learners, looks)
    return figure


def block_recovery(members: list[Series], data: DataInfo, course: Course, looks: Looks) -> Figure:
    figure = drawing.new_figure(2.6)
    panels = figure.subplots(1, 2, sharey=True)
    for series in members:
        shares = aggregate.link_shares(series, data.true_blocks or [], len(data.columns))
        for axes, column in zip(panels, shares, strict=True):
            axes.plot(shares.index, 100 * shares[column], **looks[series.learner]._asdict())
    for axes, title in zip(panels, ["Pairs within a true block", "All other pairs"], strict=True):
        axes.set(ylim=(-2, 102), xlabel=f"Learning {course.unit} (log scale)", xscale="log")
        axes.set_title(title, loc="left")
        axes.grid(axis="y")
        style.label_logarithmic(axes.xaxis, notation.steps)
    panels[0].set(ylabel="Linked (%)")
    style.add_legend(figure, [series.learner for series in members], looks)
    return figure


def links(series: Series, data: DataInfo, course: Course) -> Figure:
    """Heat maps of linked pairs, with the columns sorted so that true blocks form squares."""
    blocks = data.true_blocks or []
    order = list(
        dict.fromkeys([*(j for block in blocks for j in block), *range(len(data.columns))])
    )
    steps = aggregate.trajectories(series, "accuracy").index
    moments = sorted({steps[math.ceil(share * len(steps)) - 1] for share in SNAPSHOTS})
    figure = drawing.new_figure(2.1)
    panels = figure.subplots(1, len(moments), squeeze=False, sharey=True)[0]
    for axes, step in zip(panels, moments, strict=True):
        matrix = aggregate.link_matrix(series, step, len(order))[np.ix_(order, order)]
        image = axes.imshow(100 * matrix, cmap="Greys", vmin=0, vmax=100, interpolation="nearest")
        middles = []
        for block in blocks:
            start = min(map(order.index, block)) - 0.5
            size = len(block)
            square = Rectangle((start, start), size, size, fill=False, ec=drawing.ROSE, zorder=3)
            axes.add_patch(square).set_clip_on(False)
            middles.append(start + size / 2)
        every = math.ceil(len(order) / 8 / np.mean([len(block) for block in blocks] or [1]))
        names = [str(number + 1) for number in range(len(blocks))]
        axes.set_xticks(middles[::every], names[::every])
        axes.set_yticks(middles[::every], names[::every])
        axes.set(
            title=f"{notation.steps(step)} {course.unit}", xlabel="Block" if blocks else "Attribute"
        )
        axes.tick_params(length=0)
        axes.spines[:].set(visible=True, color=drawing.PALE)
    panels[0].set(ylabel=panels[0].get_xlabel())
    figure.colorbar(image, ax=panels, label="Runs that link (%)", shrink=0.7, pad=0.015)
    return figure


def growth(
    results: Results, key: str, cost: Callable[[Series], list[float]], label: str, looks: Looks
) -> Figure:
    """Each run's cost against the problems' swept `key`, with a line through the medians."""
    figure = drawing.new_figure(2.5, 4.2)
    axes = figure.subplots()
    runs = pd.DataFrame(
        (series.learner, results.problems[series.problem].swept[key], value)
        for series in results.series
        for value in cost(series)
    ).set_axis(["learner", "setting", "cost"], axis=1)
    ceiling = 1.15 * max(filter(math.isfinite, runs["cost"]), default=1) or 1
    for learner, own in runs.groupby("learner", sort=False):
        medians = own.groupby("setting")["cost"].median()
        axes.plot(medians.index, medians, marker="_", ms=12, **looks[learner]._asdict())
        _dots(axes, own["setting"], own["cost"].clip(upper=ceiling), own["cost"], looks[learner])
    axes.set(
        xlabel=AXES.get(key, setting(key)).capitalize(), ylabel=label, ylim=(0, 1.05 * ceiling)
    )
    axes.set_xticks(sorted(set(runs["setting"])))
    axes.yaxis.set_major_formatter(_count())
    axes.grid(axis="y")
    style.add_legend(figure, results.learners, looks)
    return figure


def _panels(results: Results) -> dict[str, list[Series]]:
    """One panel a problem. A crowded one is split by a setting of which there are two values."""
    settings = pd.DataFrame([entry.spec.parameters for entry in results.learners.values()])
    shared = settings.set_axis(list(results.learners)).dropna(axis=1).astype(str)
    halving = shared.loc[:, shared.nunique() == 2].iloc[:, : int(len(shared) > CROWDED)]
    panels: dict[str, list[Series]] = {}
    for series in results.series:
        own = halving.loc[series.learner].items()
        half = "".join(f", {setting(key)} {value}" for key, value in own)
        panels.setdefault(series.problem + half, []).append(series)
    return panels


def _bands(axes: Axes, members: Iterable[Series], name: str, course: Course, looks: Looks) -> None:
    unit = measure(name)
    for series in members:
        runs = unit.scale * aggregate.trajectories(series, name)
        middle, deviation = runs.mean(axis=1), runs.std(axis=1).fillna(0)
        low = np.maximum(middle - deviation, runs.min(axis=1))
        high = np.minimum(middle + deviation, runs.max(axis=1))
        look = looks[series.learner]
        axes.fill_between(runs.index, low, high, color=look.color, alpha=0.16, lw=0)
        axes.plot(runs.index, middle, marker="o" if len(runs) == 1 else "", **look._asdict())
    axes.set(xlabel=f"Learning {course.unit}", ylabel=drawing.label(unit.heading), xlim=(0, None))
    axes.xaxis.set(major_locator=MaxNLocator(5, steps=[1, 2, 2.5, 5]), major_formatter=_count())
    axes.grid(axis="y")


def _landmarks(axes: Axes, data: DataInfo) -> list[Line2D]:
    """A maze's optimum, and the steps at which a problem changes."""
    stroke: dict[str, Any] = {"color": drawing.GREY, "linewidth": 0.9, "zorder": 1.8}
    lines = [
        axes.axvline(step, ls=":", label="The concept changes", **stroke) for step in data.drift_at
    ]
    if data.optimum is not None:
        lines.append(axes.axhline(data.optimum, ls="--", label="Optimum", **stroke))
        top = max(axes.get_ylim()[1], 2 * data.optimum)
        axes.set(yscale="log", ylim=(0.85 * data.optimum, 1.1 * top))
        axes.set_ylabel(f"{axes.get_ylabel()} (log scale)")
        style.label_logarithmic(axes.yaxis, "{:g}".format)
    return lines


def _finishes(axes: Axes, members: list[Series], course: Course, looks: Looks) -> None:
    for row, series in enumerate(members):
        steps = [aggregate.steps_to_solve(curve) for curve in series.curves]
        heights = row + np.linspace(-0.25, 0.25, len(steps) + 2)[1:-1]
        _dots(axes, np.minimum(steps, course.budget), heights, steps, looks[series.learner])
        if math.isfinite(median := aggregate.median_steps(series)):
            axes.add_line(Line2D([median] * 2, [row - 0.33, row + 0.33], color=drawing.INK))
    names = [textwrap.fill(drawing.label(series.learner, 44), 24) for series in members]
    axes.set_yticks(range(len(members)), names)
    axes.set(xlabel=course.cost, xlim=(0, None), ylim=(len(members) - 0.5, -0.5))
    axes.xaxis.set(major_locator=MaxNLocator(4, steps=[1, 2, 2.5, 5]), major_formatter=_count())
    axes.grid(axis="x")


def _dots(
    axes: Axes, x: Iterable[float], y: Iterable[float], costs: Iterable[float], look: style.Look
) -> None:
    """A dot for each run that solved its problem, and a cross for each that did not."""
    solved = np.isfinite(list(costs))
    markers = {True: "o", False: "X"}
    sns.scatterplot(
        x=list(x), y=list(y), style=solved, markers=markers, color=look.color, legend=False, ax=axes
    )
    axes.collections[-1].set_clip_on(False)


def _count() -> FuncFormatter:
    return FuncFormatter(lambda value, _: notation.steps(value))
