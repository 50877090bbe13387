"""Boxes and arrows: the studies' diagrams and the pipeline's DAG. Positions are in inches."""

from typing import NamedTuple

import networkx as nx
import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from linkagelab import drawing
from linkagelab.problems.hierarchical import Problem
from linkagelab.wording import counted


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def side(self, name: str) -> tuple[float, float]:
        dx, dy = {"left": (-1, 0), "right": (1, 0), "top": (0, 1), "bottom": (0, -1)}[name]
        return self.x + dx * self.width / 2, self.y + dy * self.height / 2


class Diagram:
    def __init__(self, height: float) -> None:
        self.figure = drawing.new_figure(height)
        self.figure.set_layout_engine("none")
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, drawing.WIDTH), ylim=(0, height))
        self.axes.set_axis_off()

    def box(self, box: Box, title: str, detail: str = "", color: str = drawing.GREY) -> Box:
        corner = (box.x - box.width / 2, box.y - box.height / 2)
        tint = 0.88 + 0.12 * np.array(to_rgb(color))
        outline = FancyBboxPatch(
            corner, box.width, box.height, "round,pad=0,rounding_size=0.04", fc=tint, ec=color
        )
        self.axes.add_patch(outline)
        self.write(box.x, box.y + 0.068 * len(detail.splitlines()), title, bold=bool(detail))
        self.write(box.x, box.y - 0.085, detail, size=7)
        return box

    def write(self, x: float, y: float, words: str, size: float = 8, bold: bool = False) -> None:
        weight = "bold" if bold else "normal"
        self.axes.text(x, y, words, size=size, weight=weight, ha="center", va="center")

    def arrow(self, start: Box, end: Box, sides: str = "right left", bend: float = 0) -> None:
        leaves, enters = sides.split()
        arrow = FancyArrowPatch(
            start.side(leaves),
            end.side(enters),
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={bend}",
            color=drawing.GREY,
            mutation_scale=8,
            shrinkA=0,
            shrinkB=1,
            zorder=0,
        )
        self.axes.add_patch(arrow)


def offspring_generation() -> Figure:
    """Figure 2 of the XCS study."""
    diagram = Diagram(3.1)
    structure = diagram.box(
        Box(3.45, 1.55, 1.3, 0.6), "Structure", "ECGA's groups or\nBOA's decision graphs"
    )
    offspring = diagram.box(Box(6.68, 1.55, 0.92, 0.6), "Offspring", "then mutated\nand inserted")
    lanes = [
        (2.4, drawing.INDIGO, "0", "bottom top", "top bottom", [
            ("Population", "all rules"),
            ("Filtered rules", "experienced\nand accurate"),
            ("Global", "probabilities from\nthe filtered rules"),
        ]),
        (0.7, drawing.ROSE, "n", "", "bottom top", [
            ("Action set", "the current niche"),
            ("Local sample", "n tournament\nwinners"),
            ("Local", "probabilities from\nthe local sample"),
        ]),
    ]  # fmt: skip
    for y, color, local, to_structure, from_structure, stages in lanes:
        source, rules, probabilities = (
            diagram.box(Box(x, y, width, 0.56), *words, color)
            for (x, width), words in zip([(0.56, 1), (1.9, 1.1), (3.45, 1.3)], stages, strict=True)
        )
        diagram.arrow(source, rules)
        diagram.arrow(rules, probabilities)
        diagram.arrow(structure, probabilities, from_structure)
        if to_structure:
            diagram.arrow(rules, structure, "bottom left", bend=0.3)
        for offset, title, detail in [
            (0.36, f"PLS ({local}/0)", "draw every bit\nfrom the model"),
            (-0.36, f"MCMC ({local}/m)", "try m bit flips\non a parent"),
        ]:
            sampler = diagram.box(Box(5.1, y + offset, 1.15, 0.56), title, detail, color)
            diagram.arrow(probabilities, sampler)
            outer = (offset > 0) == (y > structure.y)
            side = ("top" if y > structure.y else "bottom") if outer else "left"
            diagram.arrow(sampler, offspring, f"right {side}")
    return diagram.figure


def surrogate_method() -> Figure:
    """The three layers of gESMC."""
    diagram = Diagram(2.35)
    layers = [
        ("Structural layer", "which attributes are linked\n \n[0 2] [1]"),
        ("Surrogate layer", "least squares gives each\nschema a coefficient\nf = Σ c(schema)"),
        ("Classification layer", "the class nearest to f\n \nf = 1.75 gives class 2"),
    ]
    structure, surrogate, classifier = (
        diagram.box(Box(1.0 + 2.2 * i, 1.2, 1.65, 0.8), *words, drawing.INDIGO)
        for i, words in enumerate(layers)
    )
    diagram.arrow(structure, surrogate)
    diagram.arrow(surrogate, classifier)
    examples = diagram.box(Box(2.1, 2.1, 1.4, 0.3), "Labelled examples")
    diagram.arrow(examples, structure, "left top")
    diagram.arrow(examples, surrogate, "right top")
    diagram.arrow(diagram.box(Box(5.4, 2.1, 1.2, 0.3), "New example"), classifier, "bottom top")
    diagram.arrow(classifier, diagram.box(Box(6.83, 1.2, 0.55, 0.3), "Class"))
    diagram.arrow(surrogate, structure, "bottom bottom", bend=-0.35)
    diagram.write(2.1, 0.22, "the cross-validated error decides which groups to merge next", size=7)
    return diagram.figure


def hierarchies(problems: dict[str, Problem], example: list[int]) -> Figure:
    """How each problem, of which there are four, turns the example's bits into a class."""
    diagram = Diagram(4.1)
    for place, (name, problem) in enumerate(problems.items()):
        left, top = 0.3 + 3.6 * (place % 2), 3.93 - 2.08 * (place // 2)
        row = np.zeros((1, problem.n_bits), np.uint8)
        row[0, : len(example)] = example
        diagram.write(left + 1.5, top, name, size=9, bold=True)
        diagram.box(Box(left + 2.65, top - 0.45, 0.8, 0.26), "…")
        diagram.write(left + 2.65, top - 0.23, f"{problem.spec.irrelevant} irrelevant", size=7)
        verdict = f"{problem.spec.high}: class {problem.label(row)[0]}"
        upper = diagram.box(Box(left + 1.02, top - 1.57, 1.5, 0.28), verdict, color=drawing.ROSE)
        for block, value in zip(problem.blocks, problem.block_values(row)[:, 0], strict=True):
            middle = left + 0.12 + 0.36 * float(np.mean(block))
            words = f"{problem.spec.low} {value}"
            lower = diagram.box(Box(middle, top - 1.0, 0.68, 0.28), words, color=drawing.INDIGO)
            diagram.arrow(lower, upper._replace(x=(middle + upper.x) / 2), "bottom top")
            for j in block:
                bit = diagram.box(
                    Box(left + 0.12 + 0.36 * j, top - 0.45, 0.3, 0.26), str(row[0, j])
                )
                diagram.write(bit.x, top - 0.23, f"x{j}", size=7)
                diagram.arrow(bit, lower._replace(x=(middle + bit.x) / 2), "bottom top")
    return diagram.figure


def dag(jobs: dict[str, int], edges: list[tuple[str, str]]) -> Figure:
    """The rules from left to right. An edge that a longer path implies is left out."""
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(jobs)
    stages = [sorted(stage) for stage in nx.topological_generations(graph)]
    height = 0.2 + 0.65 * max(map(len, stages))
    pitch = drawing.WIDTH / len(stages)
    diagram = Diagram(height)
    boxes = {}
    for i, stage in enumerate(stages):
        for j, rule in enumerate(stage):
            y = height / 2 + 0.65 * ((len(stage) - 1) / 2 - j)
            box = Box(pitch * (i + 0.5), y, min(0.78 * pitch, 1.4), 0.48)
            boxes[rule] = diagram.box(box, rule, counted(jobs[rule], "job"), drawing.INDIGO)
    for start, end in sorted(nx.transitive_reduction(graph).edges):
        diagram.arrow(boxes[start], boxes[end])
    return diagram.figure
