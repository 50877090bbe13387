"""What each score and measure is called, and how its values are written."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from linkagelab import notation
from linkagelab.pipeline.results import Series
from linkagelab.report.names import setting
from linkagelab.report.writeup import IntervalRow
from linkagelab.stats.intervals import Interval, mean_interval


@dataclass(frozen=True)
class Measure:
    """A share is recorded from 0 to 1 and shown in percent. Without `places`, the number of
    decimals follows the values.
    """

    words: str
    share: bool = False
    places: int | None = None
    limits: tuple[float, float] = (0, math.inf)

    @property
    def heading(self) -> str:
        return self.words[:1].upper() + self.words[1:] + (" (%)" if self.share else "")

    @property
    def scale(self) -> int:
        return 100 if self.share else 1

    def summarise(self, values: Iterable[float | None], overlap: float = 0) -> "Estimate":
        """Of the values that exist. `overlap` is as in `stats.intervals.standard_error`."""
        known = [value for value in values if value is not None and math.isfinite(value)]
        low, high = np.clip(mean_interval(known, overlap), *((0, 1) if self.share else self.limits))
        return Estimate(
            self,
            self.scale * float(np.mean(known)) if known else math.nan,
            self.scale * float(np.std(known, ddof=1)) if len(known) > 1 else math.nan,
            Interval(self.scale * float(low), self.scale * float(high)),
        )


@dataclass(frozen=True)
class Estimate:
    """A mean over runs or folds, in the unit that is shown."""

    measure: Measure
    mean: float
    deviation: float
    interval: Interval

    @property
    def places(self) -> int:
        if self.measure.places is not None:
            return self.measure.places
        return notation.decimals(float(np.fmax(abs(self.mean), self.deviation)))

    def write(self, value: float) -> str:
        return notation.number(value, self.places)

    @property
    def in_prose(self) -> str:
        return self.write(self.mean) + "%" * self.measure.share

    @property
    def spread(self) -> str:
        return notation.spread(self.mean, self.deviation, self.places)

    @property
    def bounds(self) -> str:
        return notation.interval(*self.interval, self.write)

    def row(self, series: Series, name: str, in_percent: bool) -> IntervalRow:
        """`in_percent` says how the experiment's other CSV files give a share."""
        scale = 1 if in_percent else self.measure.scale
        mean, low, high = (value / scale for value in (self.mean, *self.interval))
        shown = (self.measure.heading, self.write(self.mean), self.bounds)
        return IntervalRow(series, name, mean, Interval(low, high), *shown)


_KNOWN = {
    "error": Measure("error", share=True, places=2),
    "accuracy": Measure("accuracy", share=True, places=1),
    "balanced_accuracy": Measure("balanced accuracy", share=True, places=1),
    "log_loss": Measure("log loss", places=3),
    "auc": Measure("AUC", places=3, limits=(0, 1)),
    "rmse": Measure("RMSE"),
    "mae": Measure("MAE"),
    "r2": Measure("R²", places=3, limits=(-math.inf, 1)),
    "model_size": Measure("model size"),
    "rules": Measure("distinct rules", places=0),
    "n_compact_rules_": Measure("compacted rules", places=0),
    "specificity": Measure("specificity", places=3, limits=(0, 1)),
    "system_error": Measure("system error", places=3),
    "optimal_share": Measure("optimal rules present", share=True, places=1),
    "generality": Measure("generality", share=True, places=1),
    "steps_to_goal": Measure("steps to food", places=2),
    "efficiency": Measure("efficiency", share=True, places=1),
}


def measure(name: str) -> Measure:
    """Any other name is that of a number which a user's learner exposes."""
    return _KNOWN.get(name) or Measure(setting(name), limits=(-math.inf, math.inf))
