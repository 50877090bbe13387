"""The sizes, colours and labels that all figures share. Importing this module changes nothing."""

from typing import Any

from matplotlib.figure import Figure

WIDTH = 7.2  # inches: a journal's two columns
DPI = 170

# Paul Tol's "muted" scheme, which stays distinct under the common kinds of colour blindness.
INDIGO, ROSE, TEAL, SAND = "#332288", "#CC6677", "#44AA99", "#DDCC77"
PALETTE = (INDIGO, ROSE, TEAL, "#999933", "#88CCEE", "#882255", SAND, "#AA4499", "#117733")
INK, GREY, PALE = "#222222", "#777777", "#E4E4E4"

SETTINGS: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.labelsize": 8.5,
    "axes.titlesize": 9,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.06,
    "figure.labelsize": 8.5,
    "font.size": 8.5,
    "grid.color": PALE,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # users' names stay text
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
}


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """An empty figure, in inches. Add axes with its `subplots`; it needs no closing."""
    return Figure((width, height), dpi=DPI, layout="constrained")


def label(value: Any, width: int = 32) -> str:
    """A plot label of at most `width` characters, shortened in the middle."""
    text = " ".join(str(value).split())
    if len(text) <= width:
        return text
    return f"{text[: width // 2]}…{text[len(text) - (width - 1) // 2 :]}"
