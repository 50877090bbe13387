"""The figures of `report.interactions`: the graph of groups, heat maps and stability."""

import math
import textwrap
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from linkagelab.report import style, text

Group = dict[str, Any]

_AGREEMENT = {
    "same": ("the same group", style.INDIGO),
    "larger": ("within a larger one", style.TEAL),
    "part": ("a part of it", style.SAND),
    "absent": ("not found", style.PALE),
}
_LABELLED_CELLS = 81  # larger heat maps show colours alone
_MOST_TICKS = 32


def graph(groups: list[Group]) -> Figure:
    """Groups that share attributes are drawn together; small clusters go three to a row."""
    network = nx.Graph()
    for number, group in enumerate(groups, 1):
        network.add_edges_from((number, name) for name in group["attributes"])
    clusters = [
        nx.Graph([edge for edge in network.edges if edge[0] in nodes])  # in a repeatable order
        for nodes in nx.connected_components(network)
    ]
    small = [cluster for cluster in clusters if len(cluster) <= 6]
    rows = [[cluster] for cluster in clusters if len(cluster) > 6]
    rows += [small[start : start + 3] for start in range(0, len(small), 3)]
    heights = [min(6.5, 0.62 * math.sqrt(max(map(len, row))) ** 1.25) for row in rows]
    across = 3 if len(small) < len(clusters) else max(map(len, rows))
    figure = style.new_figure(sum(heights), style.WIDTH * across / 3)
    grid = figure.add_gridspec(len(rows), across, height_ratios=heights)
    for i, row in enumerate(rows):
        for j, cluster in enumerate(row):
            _draw_cluster(
                figure.add_subplot(grid[i, j] if len(cluster) <= 6 else grid[i, :]), cluster
            )
    return figure


def _draw_cluster(axes: Axes, cluster: nx.Graph) -> None:
    hubs = [node for node in cluster if isinstance(node, int)]
    if len(hubs) > 1:
        places = nx.kamada_kawai_layout(cluster)
    else:
        names = list(cluster[hubs[0]])
        angles = 2 * np.pi * np.arange(len(names)) / len(names)
        places = {name: (np.sin(a), np.cos(a)) for name, a in zip(names, angles, strict=True)}
        places[hubs[0]] = (0, 0)
    for edge in cluster.edges:
        ends = np.transpose([places[node] for node in edge])
        axes.plot(*ends, color=style.GREY, linewidth=0.9 if len(hubs) < 12 else 0.4)
    disc = {"boxstyle": "circle,pad=0.3", "facecolor": style.INDIGO, "linewidth": 0}
    box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": style.GREY}
    for node, (x, y) in places.items():
        look: dict[str, Any] = {"color": "white", "bbox": disc} if node in hubs else {"bbox": box}
        axes.text(x, y, text.label(node, 22), ha="center", va="center", size=7.5, **look)
    axes.margins(0.2 if len(cluster) <= 6 else 0.08)
    axes.set_axis_off()


def heat_map(table: dict[str, Any], classes: list[str]) -> tuple[Figure, int]:
    """A panel for each class, or for those that vary most. Also returns the number of panels."""
    cells, counts = np.array(table["cells"]).T, np.array(table["counts"], float)
    half = len(table["axes"]) // 2
    sides = [range(half), range(half, len(table["axes"]))]
    (down, row_of), (across, column_of) = (
        np.unique(cells[:, side], axis=0, return_inverse=True) for side in sides
    )
    grid = np.zeros((len(down), len(across), len(classes)))
    grid[row_of.ravel(), column_of.ravel()] = counts
    labelled = len(down) * len(across) <= _LABELLED_CELLS and len(across) <= 12
    ticks = [_ticks(table, side, keys) for side, keys in zip(sides, (down, across), strict=True)]
    longest = [max(map(len, labels)) for labels in ticks]
    slanted = longest[1] > (6 if labelled else 1)
    width = 1.6 + 0.06 * longest[0] + (0.52 if labelled else 0.16) * max(len(across), 2)
    width = min(style.WIDTH, width)
    height = min(
        7, (0.38 if labelled else 0.16) * max(len(down), 2) + 0.85 + 0.055 * longest[1] * slanted
    )
    per_row = int(style.WIDTH // width)
    shown = _varying_classes(counts, per_row * (3 if labelled else 2))
    per_row = min(per_row, len(shown))
    lines = math.ceil(len(shown) / per_row)
    figure = style.new_figure(height * lines, width * per_row)
    for position, label in enumerate(shown):
        axes = figure.add_subplot(lines, per_row, position + 1)
        _draw_shares(axes, grid, label, labelled)
        axes.set_title(f"Share of class {text.label(classes[label], 20)}")
        for axis, side, labels in zip((axes.yaxis, axes.xaxis), sides, ticks, strict=True):
            step = math.ceil(len(labels) / _MOST_TICKS)
            axis.set_ticks(
                range(0, len(labels), step) if side else [], labels[::step] if side else []
            )
            room = height if axis is axes.yaxis else width
            names = [
                text.label(table["axes"][j], max(10, int(22 * room / len(side)))) for j in side
            ]
            axis.set_label_text(textwrap.fill(" | ".join(names), int(12 * room)))
        axes.tick_params(axis="x", labelrotation=90 * slanted)
    return figure, len(shown)


def _ticks(table: dict[str, Any], side: range, keys: np.ndarray) -> list[str]:
    room = max(6, 36 // max(len(side), 2))
    return [
        " | ".join(
            text.label(table["levels"][j][code], room) for j, code in zip(side, key, strict=True)
        )
        for key in keys
    ]


def _varying_classes(counts: np.ndarray, most: int) -> list[int]:
    """Of two classes, the second says it all. Of more, those with the largest chi-square."""
    if counts.shape[1] == 2:
        return [1]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    scores = ((counts - expected) ** 2 / expected).sum(axis=0)
    return sorted(np.argsort(-scores, kind="stable")[:most].tolist())


def _draw_shares(axes: Axes, grid: np.ndarray, label: int, labelled: bool) -> None:
    sizes = grid.sum(axis=2)
    shares = np.ma.masked_where(sizes == 0, grid[:, :, label] / np.maximum(sizes, 1))
    overall = grid[:, :, label].sum() / sizes.sum()
    norm = TwoSlopeNorm(overall, 0, 1)
    axes.patch.set(hatch="////", edgecolor=style.PALE)
    image = axes.imshow(shares, style.DIVERGING, norm, aspect="auto", interpolation="nearest")
    axes.figure.colorbar(
        image,
        ax=axes,
        ticks=[0, overall, 1],
        format=PercentFormatter(1, 0),
        aspect=12,
        fraction=0.08,
    ).outline.set_visible(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    for i, j in np.argwhere(sizes) if labelled else ():
        color = "white" if abs(norm(shares[i, j]) - 0.5) > 0.38 else style.INK
        cell = f"{shares[i, j]:.0%}\nof {sizes[i, j]:,.0f}"
        axes.text(j, i, cell, ha="center", va="center", size=6.5, color=color, in_layout=False)


def stability(groups: list[Group]) -> Figure:
    states = np.array([[list(_AGREEMENT).index(s) for s in group["folds"]] for group in groups])
    figure = style.new_figure(0.85 + 0.22 * len(groups), 5.6)
    axes = figure.subplots()
    colors = ListedColormap([color for _, color in _AGREEMENT.values()])
    axes.pcolormesh(states, cmap=colors, vmin=0, vmax=3, edgecolors="white", linewidth=1.5)
    names = [text.label(f"{n}: {', '.join(g['attributes'])}", 44) for n, g in enumerate(groups, 1)]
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
