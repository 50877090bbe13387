"""The figures of a wide scan: where its pairs lie, and whether its tests are calibrated."""

import math

import numpy as np
from matplotlib.figure import Figure

from linkagelab import drawing
from linkagelab.pipeline.findings import Findings, QuantileCurve

TESTS = {1: "single columns", 2: "a sample of pairs"}


def mapped_pairs(findings: Findings) -> tuple[dict[int, list[str]], list[list[str]]]:
    """The pairs of variants among the findings, by their numbers, and among the candidates."""

    def is_mapped(names: list[str]) -> bool:
        return len(names) == 2 and all(name in findings.loci for name in names)

    numbered = enumerate((group.attributes for group in findings.interactions), 1)
    found = {number: names for number, names in numbered if is_mapped(names)}
    return found, [miss.attributes for miss in findings.candidates if is_mapped(miss.attributes)]


def pair_map(findings: Findings) -> Figure:
    """The chromosomes lie end to end on both axes, and a pair's later variant is upwards."""
    lengths = np.maximum(list(findings.chromosomes.values()), 1) / 1e6
    ends = lengths.cumsum()
    starts = dict(zip(findings.chromosomes, ends - lengths, strict=True))

    def point(names: list[str]) -> list[float]:
        loci = [findings.loci[name] for name in names]
        return sorted(starts[locus.chromosome] + locus.position / 1e6 for locus in loci)

    found, near = mapped_pairs(findings)
    figure = drawing.new_figure(5.0, 4.9)
    axes = figure.subplots()
    axes.axline((0, 0), slope=1, color=drawing.GREY, lw=0.6)
    for pairs, name, fill, edge in (
        (near, "near miss", "none", drawing.ROSE),
        (list(found.values()), "finding", drawing.INDIGO, drawing.INDIGO),
    ):
        if pairs:
            x, y = np.transpose([point(names) for names in pairs])
            axes.plot(x, y, "o", mfc=fill, mec=edge, ms=5.5, label=name, clip_on=False, zorder=3)
    for number, names in found.items():
        left, height = point(names)
        axes.annotate(str(number), (left, height), (5, 4), textcoords="offset points")
    for axis, which in ((axes.xaxis, "first"), (axes.yaxis, "second")):
        if len(starts) == 1:
            only = drawing.label(next(iter(starts)))
            axis.set_label_text(f"The {which} variant, Mb on chromosome {only}")
            continue
        is_wide = lengths >= ends[-1] / 70
        labels = [drawing.label(name, 6) for name in np.array(list(starts))[is_wide]]
        axis.set_ticks((ends - lengths / 2)[is_wide], labels, size=5.5 if len(labels) > 12 else 7.5)
        axis.set_ticks(ends[is_wide], minor=True)
        axis.grid(which="minor", lw=0.5)
        axis.set_tick_params(which="both", length=0)
        axis.set_label_text(f"The {which} variant's chromosome")
    axes.tick_params("x", labelrotation=90 if len(starts) > 12 else 0)
    axes.set(xlim=(0, ends[-1]), ylim=(0, ends[-1]), aspect="equal")
    axes.legend(loc="lower right", frameon=True, framealpha=1)
    return figure


def quantile_plot(curves: list[QuantileCurve]) -> Figure:
    figure = drawing.new_figure(2.9, 3.1 * len(curves))
    for axes, curve in zip(figure.subplots(1, len(curves), squeeze=False)[0], curves, strict=True):
        axes.axline((0, 0), slope=1, color=drawing.GREY, lw=0.6)
        axes.scatter(curve.expected, curve.observed, s=7, color=drawing.INDIGO, linewidths=0)
        factor = f", λ = {curve.inflation:.2f}" if math.isfinite(curve.inflation) else ""
        axes.set(title=TESTS[curve.order].capitalize() + factor, xlim=(0, None), ylim=(0, None))
        axes.set(xlabel="Expected -log10 p", ylabel="Observed -log10 p")
    return figure
