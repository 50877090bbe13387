"""An experiment's share of the report, in pieces that a page can arrange."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from linkagelab.pipeline.results import Series
from linkagelab.report.document import Document, ResultTable
from linkagelab.report.names import NamedResults
from linkagelab.stats.intervals import Interval


def fragment() -> Document:
    return Document(export=True)


@dataclass
class Writeup:
    """`figures` and `summary` are what the front page repeats. `analysis` follows them on the
    experiment's own page, and `details` is folded away there.
    """

    method: str = ""
    outcomes: list[str] = field(default_factory=list)
    figures: Document = field(default_factory=fragment)
    summary: ResultTable | None = None
    analysis: Document = field(default_factory=fragment)
    details: Document = field(default_factory=fragment)


def tidy_table(
    name: str, data: pd.DataFrame, shown: pd.DataFrame, caption: str, keys: int
) -> ResultTable:
    """Without empty columns. The first key is the problem, and a lone one leads the caption."""
    filled = shown.loc[:, (shown.notna() & shown.ne("")).any().to_numpy()]
    if filled["Problem"].nunique() > 1:
        return ResultTable(name, data, filled, caption, keys)
    caption = f"{filled['Problem'].iloc[0]}. {caption}"
    return ResultTable(name, data, filled.drop(columns="Problem"), caption, keys - 1)


class IntervalRow(NamedTuple):
    series: Series
    name: str
    estimate: float
    interval: Interval
    heading: str
    written: str
    bounds: str


def interval_table(results: NamedResults, rows: list[IntervalRow], caption: str) -> ResultTable:
    """A row for each measure that a learner has."""
    rows = [row for row in rows if not math.isnan(row.estimate)]
    data = pd.DataFrame(
        [(r.series.problem, r.series.learner, r.name, r.estimate, *r.interval) for r in rows],
        columns=["problem", "learner", "measure", "estimate", "low", "high"],
    )
    shown = pd.DataFrame(
        [(r.series.problem, r.series.learner, r.heading, r.written, r.bounds) for r in rows],
        columns=["Problem", "Learner", "Measure", "Estimate", "95% interval"],
    )
    data = results.keyed(significant(data, 5, ["estimate", "low", "high"]))
    return tidy_table(f"{results.name}--intervals", data, shown, caption, keys=3)


def significant(table: pd.DataFrame, digits: int, columns: list[str]) -> pd.DataFrame:
    """The table with these columns rounded, for numbers of any scale."""
    present = [column for column in columns if column in table]
    return table.assign(
        **{c: table[c].astype(float).map(lambda x: float(f"{x:z.{digits}g}")) for c in present}
    )
