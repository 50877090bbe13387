"""The figures of `report.interactions`: the graph of groups, and their stability."""

import math
from collections import Counter

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from linkagelab import drawing
from linkagelab.pipeline.findings import FoundGroup
from linkagelab.report.group_sentences import title

_AGREEMENT = {
    "same": ("the same group", drawing.INDIGO),
    "larger": ("within a larger one", drawing.TEAL),
    "part": ("a part of it", drawing.SAND),
    "absent": ("not found", drawing.PALE),
}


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


def stability(groups: list[FoundGroup]) -> Figure:
    states = np.array([[list(_AGREEMENT).index(s) for s in group.folds] for group in groups])
    figure = drawing.new_figure(0.85 + 0.22 * len(groups), 5.6)
    axes = figure.subplots()
    colors = ListedColormap([color for _, color in _AGREEMENT.values()])
    axes.pcolormesh(states, cmap=colors, vmin=0, vmax=3, edgecolors="white", linewidth=1.5)
    names = [drawing.label(f"{n}: {title(g.attributes)}", 44) for n, g in enumerate(groups, 1)]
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
