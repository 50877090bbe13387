"""A long scan's size and expected time, to be said before it starts."""

from linkagelab.interactions.set_counts import scan_size
from linkagelab.interactions.traits import scan_seconds
from linkagelab.wording import counted

LONG = 5.0  # seconds


def forecast(
    rows: int, columns: int, order: int = 2, focus: int = 0, threads: int = 1
) -> str | None:
    """None for a short scan."""
    if (seconds := scan_seconds(rows, columns, order, focus) / threads) < LONG:
        return None
    units = [(3600, "hours"), (60, "minutes"), (1, "seconds")]
    size, unit = next(pair for pair in units if seconds >= 2 * pair[0])
    sets = "pairs" if order == 2 else f"sets of up to {order}"
    return (
        f"Scanning {scan_size(columns, order, focus):,} {sets} of {columns:,} columns on {rows:,} "
        f"rows takes about {seconds / size:,.0f} {unit} with {counted(threads, 'thread')}, "
        "or five times that without AVX-512."
    )
