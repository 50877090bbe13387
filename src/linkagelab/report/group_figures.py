"""The figures of `report.interactions`: the graph of groups, heat maps and stability."""

import math
import textwrap
from collections import Counter
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import CenteredNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from linkagelab import drawing
from linkagelab.pipeline.findings import CellCounts, FoundGroup
from linkagelab.report import style

_AGREEMENT = {
    "same": ("the same group", drawing.INDIGO),
    "larger": ("within a larger one", drawing.TEAL),
    "part": ("a part of it", drawing.SAND),
    "absent": ("not found", drawing.PALE),
}
_MOST_PANELS = 4
_MOST_TICKS = 32


def graph(groups: list[FoundGroup]) -> Figure:
    """Each group's own attributes are on its right; those that groups share are on the left."""
    uses = Counter(name for group in groups for name in group.attributes)
    places: dict[str | int, tuple[float, float]] = {}
    lines = 0.0
    for number, group in enumerate(groups, 1):
        own = [name for name in group.attributes if uses[name] == 1]
        places |= {name: (0.55, lines + i) for i, name in enumerate(own)}
        places[number] = (0, lines + max(len(own) - 1, 0) / 2)
        lines += max(len(own), 1) + 0.25
    shared = [name for name in uses if uses[name] > 1]
    spread = max(lines - 0.25, len(shared))
    places |= {
        name: (-1.2, (i + 0.5) * spread / len(shared) - 0.5) for i, name in enumerate(shared)
    }
    left, right = (-3.2 if shared else -1.0), 2.6  # in inches, with room for the names
    figure = drawing.new_figure(0.15 + 0.22 * spread, right - left)
    axes = figure.subplots()
    for number, group in enumerate(groups, 1):
        for name in group.attributes:
            axes.plot(*zip(places[number], places[name], strict=True), color=drawing.GREY, lw=0.6)
    disc = {"boxstyle": "circle,pad=0.25", "facecolor": drawing.INDIGO, "linewidth": 0}
    box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": drawing.GREY}
    for node, (x, y) in places.items():
        color, frame, side = (
            (drawing.INK, box, "left" if x > 0 else "right") if x else ("white", disc, "center")
        )
        axes.text(x, y, drawing.label(node), color=color, bbox=frame, ha=side, va="center", size=7)
    axes.set(xlim=(left, right), ylim=(spread - 0.5, -0.5))
    axes.set_axis_off()
    return figure


class _Side(NamedTuple):
    """The rows or the columns of a heat map: combinations of some of a table's axes."""

    names: list[str]
    ticks: list[str]
    of_cell: np.ndarray

    @classmethod
    def of(cls, table: CellCounts, axes: range) -> "_Side":
        keys, of_cell = np.unique(np.array(table.cells)[:, axes], axis=0, return_inverse=True)
        room = max(8, 28 // max(len(axes), 1))
        levels = [[drawing.label(level, room) for level in table.levels[j]] for j in axes]
        ticks = [" | ".join(words[k] for words, k in zip(levels, key, strict=True)) for key in keys]
        return cls([table.axes[j] for j in axes], ticks, of_cell.ravel())

    @property
    def longest(self) -> int:
        return max(map(len, self.ticks))

    def label(self, axis: Axis, inches: float) -> None:
        step = math.ceil(len(self.ticks) / _MOST_TICKS)
        axis.set_ticks(range(0, len(self.ticks), step), self.ticks[::step])
        names = " | ".join(drawing.label(name) for name in self.names)
        axis.set_label_text(textwrap.fill(names, max(18, int(14 * inches))))


def heat_map(table: CellCounts, classes: list[str]) -> tuple[Figure, int]:
    """A panel for each class, or for those that vary most. Also returns the number of panels."""
    counts, n_axes = np.array(table.counts, float), len(table.axes)
    half = (n_axes + 1) // 2
    down, across = _Side.of(table, range(half)), _Side.of(table, range(half, n_axes))
    grid = np.zeros((len(down.ticks), len(across.ticks), len(classes)))
    np.add.at(grid, (down.of_cell, across.of_cell), counts)
    labelled = len(down.ticks) <= 16 and len(across.ticks) <= 9
    upright = across.longest <= (8 if labelled else 1)
    inner_width = min(4.2, max(1.0, (0.52 if labelled else 0.16) * len(across.ticks)))
    inner_height = min(5.0, max(0.8, (0.32 if labelled else 0.16) * len(down.ticks)))
    width = min(drawing.WIDTH, inner_width + 1.1 + 0.06 * down.longest)
    height = inner_height + 0.7 + (0 if upright else 0.06 * across.longest)
    per_line = int(drawing.WIDTH // width)
    shown = _varying_classes(counts, _MOST_PANELS if height < 3 else 2 * per_line)
    lines = math.ceil(len(shown) / per_line)
    per_line = math.ceil(len(shown) / lines)
    figure = drawing.new_figure(height * lines, width * per_line)
    for position, label in enumerate(shown, 1):
        axes = figure.add_subplot(lines, per_line, position)
        _draw_shares(axes, grid, label, labelled)
        axes.set_title(f"Class {drawing.label(classes[label], 20)}")
        down.label(axes.yaxis, inner_height)
        across.label(axes.xaxis, inner_width)
        axes.tick_params(axis="x", labelrotation=0 if upright else 90)
    return figure, len(shown)


def _varying_classes(counts: np.ndarray, most: int) -> list[int]:
    """Of two classes, the second says it all. Of more, those with the largest chi-square."""
    if counts.shape[1] == 2:
        return [1]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    scores = ((counts - expected) ** 2 / expected).sum(axis=0)
    return sorted(np.argsort(-scores, kind="stable")[:most].tolist())


def _draw_shares(axes: Axes, grid: np.ndarray, label: int, labelled: bool) -> None:
    """All classes share one scale of colour, so that a small difference stays pale."""
    sizes, overall = grid.sum(axis=2), grid.sum(axis=(0, 1)) / grid.sum()
    all_shares = grid / np.maximum(sizes, 1)[:, :, None]
    reach = max(np.abs(all_shares - overall)[sizes > 0].max(), 0.01)
    shares, middle = np.ma.masked_where(sizes == 0, all_shares[:, :, label]), overall[label]
    low, high = max(middle - reach, 0), min(middle + reach, 1)
    norm = CenteredNorm(middle, reach)
    axes.patch.set(hatch="////", edgecolor=drawing.PALE)
    image = axes.imshow(shares, style.DIVERGING, norm, aspect="auto", interpolation="nearest")
    bar = axes.figure.colorbar(
        image,
        ax=axes,
        ticks=[middle, *(end for end in (low, high) if abs(end - middle) > (high - low) / 6)],
        format=PercentFormatter(1, 0),
        aspect=12,
        fraction=0.08,
    )
    bar.ax.set_ylim(low, high)
    bar.outline.set_visible(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    for i, j in np.argwhere(sizes) if labelled else ():
        color = "white" if abs(norm(shares[i, j]) - 0.5) > 0.38 else drawing.INK
        cell = f"{shares[i, j]:.0%}\nof {sizes[i, j]:,.0f}"
        axes.text(j, i, cell, ha="center", va="center", size=6.5, color=color, in_layout=False)


def stability(groups: list[FoundGroup]) -> Figure:
    states = np.array([[list(_AGREEMENT).index(s) for s in group.folds] for group in groups])
    figure = drawing.new_figure(0.85 + 0.22 * len(groups), 5.6)
    axes = figure.subplots()
    colors = ListedColormap([color for _, color in _AGREEMENT.values()])
    axes.pcolormesh(states, cmap=colors, vmin=0, vmax=3, edgecolors="white", linewidth=1.5)
    names = [drawing.label(f"{n}: {', '.join(g.attributes)}", 44) for n, g in enumerate(groups, 1)]
    folds = np.arange(0, states.shape[1], math.ceil(states.shape[1] / 15))
    axes.set_yticks(np.arange(len(groups)) + 0.5, names)
    axes.set_xticks(folds + 0.5, folds + 1)
    axes.set_xlabel("Fold")
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    keys = [Patch(color=color, label=words) for words, color in _AGREEMENT.values()]
    figure.legend(handles=keys, loc="outside upper center", ncols=4, handlelength=1)
    return figure
