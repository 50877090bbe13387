"""The look of every figure. Importing this module applies it."""

import math
import warnings
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from io import BytesIO
from typing import Any, NamedTuple

import seaborn as sns
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from PIL import Image

from linkagelab.report import text

WIDTH = 7.2  # inches: a journal's two columns
DPI = 170

# Paul Tol's "muted" scheme, which stays distinct under the common kinds of colour blindness.
INDIGO, ROSE, TEAL, SAND = "#332288", "#CC6677", "#44AA99", "#DDCC77"
PALETTE = (INDIGO, ROSE, TEAL, "#999933", "#88CCEE", "#882255", SAND, "#AA4499", "#117733")
INK, GREY, PALE = "#222222", "#777777", "#E4E4E4"
DIVERGING = "vlag"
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
        "figure.constrained_layout.h_pad": 0.06,
        "figure.constrained_layout.w_pad": 0.06,
        "font.size": 8.5,
        "grid.color": PALE,
        "legend.fontsize": 8,
        "legend.frameon": False,
        "lines.linewidth": 1.4,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # hence `label_logarithmic`
        "xtick.labelsize": 7.5,
        "ytick.labelsize": 7.5,
    },
)
# A letter that the font lacks is drawn as a box; the tables beside each figure give the name.
warnings.filterwarnings(
    "ignore", "Glyph .* missing from font|Matplotlib currently does not support"
)


class Look(NamedTuple):
    color: str
    linestyle: Any


Looks = dict[str, Look]


def looks(figures: Iterable[Sequence[str]], method: Mapping[str, Hashable]) -> Looks:
    """One look per learner, given the learners of each figure and the method of each learner.

    Learners that meet in a figure differ in colour while colours last. Otherwise, those of one
    method share a colour, and differ in their dashes. The learner in most figures chooses first.
    """
    figures = list(figures)
    chosen: Looks = {}
    for name, _ in Counter(name for learners in figures for name in learners).most_common():
        peers = {peer for learners in figures if name in learners for peer in learners}
        near = [look.color for peer, look in chosen.items() if peer in peers]
        kin = [look.color for other, look in chosen.items() if method[other] == method[name]]
        color = min((*kin, *PALETTE, INK), key=near.count)
        taken = [look.linestyle for look in chosen.values() if look.color == color]
        chosen[name] = Look(color, min(DASHES, key=taken.count))
    return chosen


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """An empty figure, in inches. Add axes with its `subplots`; it needs no closing."""
    return Figure((width, height), dpi=DPI, layout="constrained")


def add_legend(
    figure: Figure, learners: Iterable[str], looks: Looks, markers: Sequence[str] = ()
) -> None:
    """A key below the panels, of lines or else of `markers`. The figure grows to hold it."""
    names = list(learners)
    handles = [Line2D([], [], **looks[name]._asdict()) for name in names]
    for handle, marker in zip(handles, markers, strict=False):
        handle.set(marker=marker, linestyle="none")
    labels = [text.label(name, 60) for name in names]
    room = int(figure.get_figwidth() / (0.55 + 0.062 * max(map(len, labels))))
    rows = math.ceil(len(names) / max(room, 1))
    columns = math.ceil(len(names) / rows)
    figure.set_figheight(figure.get_figheight() + 0.17 * (rows - 1))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, columnspacing=1.4)


def label_logarithmic(axis: Axis, write: Callable[[float], str]) -> None:
    """Plain numbers on a logarithmic axis: denser where it spans few powers of ten."""
    low, high = sorted(axis.get_view_interval())
    axis.set_major_locator(LogLocator(subs=(1, 3) if high < 300 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: write(value)))
    axis.set_minor_formatter(NullFormatter())


def png(figure: Figure) -> bytes:
    """The figure as a small PNG. Its layout is then fixed, which makes a second format cheap."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    figure.set_layout_engine("none")
    image = Image.frombuffer("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
    buffer = BytesIO()
    image.convert("RGB").quantize(256, Image.Quantize.MEDIANCUT).save(buffer, "png")
    return buffer.getvalue()


def pdf(figure: Figure) -> bytes:
    """The figure as a PDF with no date in it."""
    buffer = BytesIO()
    figure.savefig(buffer, format="pdf", metadata={"CreationDate": None})
    return buffer.getvalue()
