"""The look of every figure. Importing this module applies it."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any, NamedTuple

import seaborn as sns
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

WIDTH = 7.2  # inches: a journal's two columns
DPI = 170

# Paul Tol's "muted" scheme, which stays distinct under the common kinds of colour blindness.
INDIGO, ROSE, TEAL, SAND, WINE = "#332288", "#CC6677", "#44AA99", "#DDCC77", "#882255"
PALETTE = (INDIGO, ROSE, TEAL, SAND, WINE, "#88CCEE", "#117733", "#AA4499", "#999933")
INK, GREY, PALE = "#222222", "#777777", "#E4E4E4"
SEQUENTIAL, DIVERGING = "mako_r", "vlag"
DASHES = ("solid", (0, (4, 1.4)), (0, (1.2, 1.2)), (0, (5, 1.2, 1.2, 1.2)))

sns.set_theme(
    context="paper",
    style="ticks",
    palette=PALETTE,
    font="DejaVu Sans",  # comes with Matplotlib, so figures are the same everywhere
    rc={
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.labelsize": 8.5,
        "axes.titlesize": 9,
        "font.size": 8.5,
        "grid.color": PALE,
        "legend.fontsize": 8,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # so a logarithmic axis needs a formatter of its own
        "xtick.labelsize": 7.5,
        "ytick.labelsize": 7.5,
    },
)


class Look(NamedTuple):
    color: str
    linestyle: Any


def looks(figures: Iterable[Sequence[str]]) -> dict[str, Look]:
    """One look per learner, given the learners of each figure.

    Learners that meet in a figure differ in colour while colours last. Those that share a
    colour differ in their dashes.
    """
    figures = list(figures)
    chosen: dict[str, Look] = {}
    for name in dict.fromkeys(name for learners in figures for name in learners):
        peers = {peer for learners in figures if name in learners for peer in learners}
        near = [look.color for peer, look in chosen.items() if peer in peers]
        used = [look.color for look in chosen.values()]
        color = min((*PALETTE, INK), key=lambda color: (near.count(color), used.count(color)))
        chosen[name] = Look(color, DASHES[used.count(color) % len(DASHES)])
    return chosen


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """An empty figure, in inches. Add axes with its `subplots`; it needs no closing."""
    return Figure((width, height), dpi=DPI, layout="constrained")


def png(figure: Figure) -> bytes:
    """The figure as a small PNG. Its layout is then fixed, which makes a second format cheap."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    figure.set_layout_engine("none")
    image = Image.frombuffer("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
    buffer = BytesIO()
    image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(buffer, "png")
    return buffer.getvalue()


def pdf(figure: Figure) -> bytes:
    """The figure as a PDF with no date in it."""
    buffer = BytesIO()
    figure.savefig(buffer, format="pdf", metadata={"CreationDate": None})
    return buffer.getvalue()
