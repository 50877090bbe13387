"""The picture of a group that has too many cells for intervals: its table, as a heat map."""

import math
import textwrap
from collections import defaultdict
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from linkagelab.drawing import INK, PALE, WIDTH, label

MEANS = ["rows", "mean"]  # the columns of a regressor's table
_MOST_PANELS = 4
_MOST_TICKS = 32


class _Side(NamedTuple):
    """The rows or the columns of a heat map: combinations of some of a table's axes."""

    names: list[str]
    ticks: list[str]
    of_cell: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame, axes: range) -> Self:
        cells = list(table.index)
        levels = {j: _in_order(cells, j) for j in axes}
        places = np.array([[levels[j][cell[j]] for j in axes] for cell in cells], int)
        _, first, of_cell = np.unique(places, axis=0, return_index=True, return_inverse=True)
        room = max(8, 28 // max(len(axes), 1))
        ticks = [" | ".join(label(cells[i][j], room) for j in axes) for i in first]
        return cls([str(table.index.names[j]) for j in axes], ticks, of_cell.ravel())

    @property
    def longest(self) -> int:
        return max(map(len, self.ticks))

    def label(self, axis: Axis, inches: float) -> None:
        step = math.ceil(len(self.ticks) / _MOST_TICKS)
        axis.set_ticks(range(0, len(self.ticks), step), self.ticks[::step])
        names = " | ".join(map(label, self.names))
        axis.set_label_text(textwrap.fill(names, max(18, int(14 * inches))))


def _in_order(cells: list[tuple[str, ...]], axis: int) -> dict[str, int]:
    """Each level's place, from the order of the cells, which are sorted by value, not as text."""
    places = defaultdict(list)
    for _, run in groupby(cells, key=lambda cell: cell[:axis]):
        for place, level in enumerate(dict.fromkeys(cell[axis] for cell in run)):
            places[level].append(place)
    return {level: k for k, level in enumerate(sorted(places, key=lambda v: max(places[v])))}


def draw_heat_map(figure: Figure, table: pd.DataFrame, target: str) -> str:
    """A panel of means, or one for each class that varies most. Returns the caption."""
    n_axes, numbers = table.index.nlevels, table.to_numpy(float)
    half = (n_axes + 1) // 2
    down, across = _Side.of(table, range(half)), _Side.of(table, range(half, n_axes))
    means = list(table.columns) == MEANS
    rows = numbers[:, 0] if means else numbers.sum(axis=1)
    values = numbers[:, 1:] if means else numbers / rows[:, None]
    overall = np.average(values, axis=0, weights=rows)
    reach = max(np.abs(values - overall).max(), 0 if means else 0.01)  # one scale for all classes

    labelled = len(down.ticks) <= 16 and len(across.ticks) <= 9
    upright = across.longest <= (8 if labelled else 1)
    inner_width = min(4.2, max(1.0, (0.52 if labelled else 0.16) * len(across.ticks)))
    inner_height = min(5.0, max(0.8, (0.32 if labelled else 0.16) * len(down.ticks)))
    width = min(WIDTH, inner_width + 1.1 + 0.06 * down.longest)
    height = inner_height + 0.7 + (0 if upright else 0.06 * across.longest)
    per_line = int(WIDTH // width)
    shown = [0] if means else _varying(numbers, _MOST_PANELS if height < 3 else 2 * per_line)
    lines = math.ceil(len(shown) / per_line)
    per_line = math.ceil(len(shown) / lines)
    figure.set_size_inches(width * per_line, height * lines)

    sizes = np.zeros((len(down.ticks), len(across.ticks)))
    sizes[down.of_cell, across.of_cell] = rows
    for position, k in enumerate(shown, 1):
        grid = np.full(sizes.shape, np.nan)
        grid[down.of_cell, across.of_cell] = values[:, k]
        axes = figure.add_subplot(lines, per_line, position)
        _draw_cells(axes, grid, sizes if labelled else None, CenteredNorm(overall[k], reach), means)
        name = label(target, 20)
        axes.set_title(f"Mean {name}" if means else f"{name} = {label(table.columns[k], 20)}")
        down.label(axes.yaxis, inner_height)
        across.label(axes.xaxis, inner_width)
        axes.tick_params(axis="x", labelrotation=0 if upright else 90)

    caption = (
        f"{'The mean' if means else 'The share of a class'} in each cell, unadjusted: red is "
        "above that of all rows, and blue below. A hatched cell has no rows."
    )
    if values.shape[1] > max(len(shown), 2):
        caption += f" Of {values.shape[1]} classes, the {len(shown)} that vary most."
    return caption


def _varying(counts: np.ndarray, most: int) -> list[int]:
    """Of two classes, the second says it all. Of more, those with the largest chi-square."""
    if counts.shape[1] == 2:
        return [1]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    scores = ((counts - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=0)
    return sorted(np.argsort(-scores, kind="stable")[:most].tolist())


def _draw_cells(
    axes: Axes, grid: np.ndarray, sizes: np.ndarray | None, norm: CenteredNorm, means: bool
) -> None:
    """With `sizes`, each cell states its value and its rows."""
    write = ("{:.4g}" if means else "{:.0%}").format
    middle, reach = norm.vcenter, norm.halfrange
    floor, ceiling = (np.nanmin(grid), np.nanmax(grid)) if means else (0, 1)
    low, high = max(middle - reach, floor), min(middle + reach, ceiling)
    axes.patch.set(hatch="////", edgecolor=PALE)
    image = axes.imshow(grid, "RdBu_r", norm, aspect="auto", interpolation="nearest")
    bar = axes.figure.colorbar(
        image,
        ax=axes,
        ticks=[middle, *(end for end in (low, high) if abs(end - middle) > (high - low) / 6)],
        format=FuncFormatter(lambda value, _: write(value)),
        aspect=12,
        fraction=0.08,
    )
    bar.ax.set_ylim(low, high)
    bar.outline.set_visible(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if sizes is None:
        return
    for i, j in np.argwhere(sizes):
        color = "white" if abs(norm(grid[i, j]) - 0.5) > 0.3 else INK
        cell = f"{write(grid[i, j])}\nof {sizes[i, j]:,.0f}"
        axes.text(j, i, cell, ha="center", va="center", size=6.5, color=color, in_layout=False)
