"""A group's estimates as DataFrames."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from linkagelab.interactions.effects import Effect, Estimates, Point


def effects_frame(estimates: Estimates, classes: Sequence[Any] | None) -> pd.DataFrame:
    frame = _frame(estimates.effects, Effect._fields, "rows", classes)
    frame.attrs["measure"] = "difference" if classes is None else "odds ratio"
    return frame


def profile_frame(estimates: Estimates, classes: Sequence[Any] | None) -> pd.DataFrame:
    frame = _frame(estimates.profile, Point._fields, "estimate", classes)
    frame.attrs.update(x=estimates.x, continuous=frame["x"].dtype == float)
    return frame


def _frame(
    rows: Sequence[Any], fields: tuple[str, ...], first_number: str, classes: Sequence[Any] | None
) -> pd.DataFrame:
    frame = pd.DataFrame(list(rows), columns=list(fields))
    frame["outcome"] = ["" if classes is None else str(classes[k]) for k in frame["outcome"]]
    return frame.astype(dict.fromkeys(fields[fields.index(first_number) :], float))
