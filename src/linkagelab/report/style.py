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

from linkagelab.drawing import INK, PALETTE, SETTINGS, label

DASHES = ("solid", (0, (4, 1.4)), (0, (1.2, 1.2)), (0, (5, 1.2, 1.2, 1.2)))

sns.set_theme(
    context="paper",
    style="ticks",
    palette=PALETTE,
    font="DejaVu Sans",  # comes with Matplotlib, so figures are the same everywhere
    rc=SETTINGS,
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


def add_legend(
    figure: Figure,
    learners: Iterable[str],
    looks: Looks,
    markers: Sequence[str] = (),
    extra: Sequence[Line2D] = (),
) -> None:
    """A key below the panels, of lines or else of `markers`. The figure grows to hold it."""
    names = list(learners)
    handles = [Line2D([], [], **looks[name]._asdict()) for name in names]
    for handle, marker in zip(handles, markers, strict=False):
        handle.set(marker=marker, linestyle="none")
    handles += extra
    labels = [label(name, 60) for name in (*names, *(line.get_label() for line in extra))]
    room = int(figure.get_figwidth() / (0.55 + 0.062 * max(map(len, labels))))
    rows = math.ceil(len(labels) / max(room, 1))
    columns = math.ceil(len(labels) / rows)
    figure.set_figheight(figure.get_figheight() + 0.17 * (rows - 1))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, columnspacing=1.4)


def label_logarithmic(axis: Axis, write: Callable[[float], str], most: int = 9) -> None:
    """Plain numbers on a logarithmic axis: denser where it spans few powers of ten."""
    low, high = sorted(axis.get_view_interval())
    powers = math.log10(high / low)
    subs = (1, 2, 5) if 3 * powers < most / 2 + 2 else (1, 3) if 2 * powers < most / 2 + 1 else (1,)
    axis.set_major_locator(LogLocator(subs=subs, numticks=most if subs == (1,) else 99))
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
