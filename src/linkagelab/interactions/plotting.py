"""The picture of a group: its fitted effect with 95% intervals, beside the additive model's."""

import math
import textwrap

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from linkagelab.drawing import GREY, INDIGO, PALE, PALETTE, SETTINGS, WIDTH, label
from linkagelab.interactions.heat_maps import draw_heat_map

FITTED, ADDITIVE = "With the interaction", "Expected without it"
MOST_SERIES = 6  # in one panel
MOST_CLASSES = 4


def plot_group(profile: pd.DataFrame, table: pd.DataFrame, target: str) -> Figure:
    """The picture as a figure of pyplot's, which `plt.show()` and notebooks display."""
    from matplotlib import pyplot

    figure = pyplot.figure()
    draw_group(figure, profile, table, target)
    return figure


def draw_group(figure: Figure, profile: pd.DataFrame, table: pd.DataFrame, target: str) -> str:
    """Size and fill an empty figure from `profile()` and `group_table()`. Returns its caption."""
    with matplotlib.rc_context(SETTINGS):
        figure.set_layout_engine("constrained")
        if profile.empty:
            return draw_heat_map(figure, table, target)
        continuous, additive = profile.attrs["continuous"], profile["additive"].notna().any()
        if not additive:
            draw, most = _main_effect, MOST_SERIES
        elif profile["given"].nunique() <= MOST_SERIES:
            draw, most = _side_by_side, MOST_CLASSES
        else:
            draw, most = _small_curves if continuous else _forest, 1
        outcomes = _varying_outcomes(profile, most)
        draw(figure, profile[profile["outcome"].isin(outcomes)], target)
        if not outcomes[0]:
            for axes in figure.axes:
                (axes.set_xlim if draw is _forest else axes.set_ylim)(_view(profile))
    quantity = "probabilities" if outcomes[0] else "means"
    caption = f"Fitted {quantity} with 95% {'bands' if continuous else 'intervals'}"
    caption += ", adjusted for the other effects."
    if additive:
        marks = "Dashed lines" if continuous else "Hollow points"
        caption += f" {marks} show what the additive model expects."
    if len(outcomes) < (classes := profile["outcome"].nunique()):
        caption += f" The picture shows {len(outcomes)} of {classes} classes, by largest effect."
    return caption


def _view(profile: pd.DataFrame) -> tuple[float, float] | None:
    """The range of means to show. A rare level's vast interval runs off it, and hides nothing."""
    means = profile[["estimate", "additive"]].to_numpy(float)
    least, most = np.nanmin(means), np.nanmax(means)
    room = max(most - least, 2 * (profile["high"] - profile["low"]).median())
    low = max(min(profile["low"].min(), least), least - room)
    high = min(max(profile["high"].max(), most), most + room)
    return (low - (high - low) / 20, high + (high - low) / 20) if low < high else None


def _varying_outcomes(profile: pd.DataFrame, most: int) -> list[str]:
    """The classes that stray most from the additive model or, in a main effect, from their mean."""
    outcome = profile["outcome"]
    expected = profile["additive"].fillna(profile["estimate"].groupby(outcome).transform("mean"))
    gaps = (profile["estimate"] - expected).abs().groupby(outcome).mean()
    return list(gaps.nlargest(most).index)


def _main_effect(figure: Figure, profile: pd.DataFrame, target: str) -> None:
    outcomes = profile["outcome"].unique()
    wide = len(outcomes) > 1 or len(_levels(profile)) > 6
    figure.set_size_inches(WIDTH if wide else WIDTH / 2, 2.2)
    axes = figure.subplots()
    _draw_series(axes, profile, "outcome", fitted=True)
    _label_x(axes, profile, figure.get_figwidth() - 0.8)
    if len(outcomes) == 1:
        axes.set_ylabel(_quantity(outcomes[0], target))
    else:
        axes.set_ylabel("Probability")
        _add_legend(figure, axes, [f"{target} = {outcome}" for outcome in outcomes])


def _side_by_side(figure: Figure, profile: pd.DataFrame, target: str) -> None:
    outcomes = profile.groupby("outcome", sort=False)
    figure.set_size_inches(WIDTH, 0.8 + 2 * len(outcomes))
    panels = figure.subplots(len(outcomes), 2, sharey="row", squeeze=False)
    for (outcome, points), (left, right) in zip(outcomes, panels, strict=True):
        for axes in (left, right):
            _draw_series(axes, points, "given", fitted=axes is left)
            _label_x(axes, profile, WIDTH / 2 - 0.5)
        left.set_ylabel(_quantity(str(outcome), target))
    panels[0, 0].set_title(FITTED)
    panels[0, 1].set_title(ADDITIVE)
    _add_legend(figure, panels[0, 0], list(profile["given"].unique()))


def _small_curves(figure: Figure, profile: pd.DataFrame, target: str) -> None:
    series = profile.groupby("given", sort=False)
    across = 3 if len(series) <= 9 else 4 if len(series) <= 16 else 6
    down = math.ceil(len(series) / across)
    figure.set_size_inches(WIDTH, 0.4 + down * (1.5 if across < 6 else 1.1))
    panels = figure.subplots(down, across, sharex=True, sharey=True).ravel()
    for (given, points), axes in zip(series, panels, strict=False):
        for fitted in (True, False):
            _draw_series(axes, points, "given", fitted, palette=(INDIGO if fitted else GREY,))
        axes.set_title(textwrap.fill(label(given, 90), 105 // across), size=7)
    for spare in range(len(series), len(panels)):
        panels[spare].remove()
        panels[spare - across].tick_params(labelbottom=True)
    figure.supxlabel(label(profile.attrs["x"], 80))
    figure.supylabel(_quantity(profile["outcome"].iloc[0], target, 50))


def _forest(figure: Figure, profile: pd.DataFrame, target: str) -> None:
    """Many combinations of categories: a line each, with a point for each level of `x`."""
    lines, names = pd.factorize(profile["given"])
    levels, outcome = _levels(profile), profile["outcome"].iloc[0]
    figure.set_size_inches(WIDTH, 1.1 + len(names) * max(0.18, 0.07 * len(levels)))
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    for k, level in enumerate(levels):
        chosen = (profile["x"] == level).to_numpy()
        points, color = profile[chosen], PALETTE[k % len(PALETTE)]
        y = lines[chosen] + _offset(k, len(levels), 0.6)
        left.hlines(y, points["low"], points["high"], color=color, lw=1)
        left.plot(points["estimate"], y, "o", color=color, ms=3.5, label="series")
        right.plot(points["additive"], y, "o", color=color, ms=3.5, mfc="white", mec=color)
    left.set_yticks(range(len(names)), [label(name, 56) for name in names])
    left.set_ylim(len(names) - 0.5, -0.5)
    for axes, title in ((left, FITTED), (right, ADDITIVE)):
        axes.set(title=title, xlabel=_quantity(outcome, target))
        axes.tick_params(axis="y", length=0)
        for line in range(1, len(names), 2):
            axes.axhspan(line - 0.5, line + 0.5, color=PALE, alpha=0.4, lw=0, zorder=0)
    if outcome:
        left.xaxis.set_major_formatter(PercentFormatter(1))
    _add_legend(figure, left, [f"{profile.attrs['x']} = {level}" for level in levels])


def _draw_series(
    axes: Axes, profile: pd.DataFrame, by: str, fitted: bool, palette: tuple[str, ...] = PALETTE
) -> None:
    """A colour for each value of `by`: a curve with its band, or points with their intervals."""
    series, levels = profile.groupby(by, sort=False), pd.Index(_levels(profile))
    for k, (_, points) in enumerate(series):
        color, y = palette[k], points["estimate" if fitted else "additive"]
        if profile.attrs["continuous"]:
            x = points["x"].to_numpy(float)
            axes.plot(x, y, color=color, ls="solid" if fitted else "dashed", label="series")
            if fitted:
                axes.fill_between(x, points["low"], points["high"], color=color, alpha=0.18, lw=0)
            continue
        x = levels.get_indexer(pd.Index(points["x"])) + _offset(k, len(series), 0.25)
        if by == "given":  # lines that are not parallel show the interaction
            axes.plot(x, y, color=color, lw=0.7, alpha=0.6, ls="solid" if fitted else "dashed")
        if fitted:
            axes.vlines(x, points["low"], points["high"], color=color, lw=1.2)
        size, face = 4.5 if len(levels) <= 12 else 3, color if fitted else "white"
        axes.plot(x, y, "o", color=color, ms=size, mfc=face, mec=color, mew=1, label="series")
    if profile["outcome"].iloc[0]:
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def _levels(profile: pd.DataFrame) -> list[str]:
    return [] if profile.attrs["continuous"] else list(profile["x"].unique())


def _offset(k: int, count: int, room: float) -> float:
    """Sets apart the intervals that share a place."""
    return room * (k - (count - 1) / 2) / count


def _label_x(axes: Axes, profile: pd.DataFrame, inches: float) -> None:
    axes.set_xlabel(label(profile.attrs["x"], 50))
    if levels := [label(level, 20) for level in _levels(profile)]:
        step = math.ceil(len(levels) / (8 * inches))
        places, shown = np.arange(len(levels))[::step], levels[::step]
        upright = 0.065 * (max(map(len, shown)) + 1) * len(shown) <= inches
        axes.set_xticks(places, shown, rotation=0 if upright else 90)
        axes.set_xlim(-0.5, len(levels) - 0.5)


def _quantity(outcome: str, target: str, width: int = 32) -> str:
    name = label(target)
    words = f"Probability of {name} = {label(outcome, 20)}" if outcome else f"Mean {name}"
    return textwrap.fill(words, width)


def _add_legend(figure: Figure, axes: Axes, names: list[str]) -> None:
    handles, names = axes.get_legend_handles_labels()[0], [label(name, 90) for name in names]
    room = max(int(figure.get_figwidth() / (0.55 + 0.062 * max(map(len, names)))), 1)
    rows = math.ceil(len(names) / room)
    figure.set_figheight(figure.get_figheight() + 0.17 * (rows - 1))
    figure.legend(handles, names, loc="outside lower center", ncols=math.ceil(len(names) / rows))
