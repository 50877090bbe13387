"""Cross-validation of any estimator, and tuning by an inner one."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from linkagelab.pipeline.protocols.fitting import fit
from linkagelab.pipeline.protocols.models import summarise
from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.pipeline.protocols.scores import score
from linkagelab.pipeline.protocols.splits import FoldRows, make_splits
from linkagelab.pipeline.records import HIGHER_IS_BETTER, Fold


@dataclass(frozen=True)
class Tuner:
    """Stands in for a learner: the candidate that does best on the training rows' own folds."""

    candidates: list[tuple[dict[str, Any], Any]]  # the swept settings, and the learner with them
    criterion: str | None  # a score's name; by default the error
    folds: int
    seed: int

    def choose(self, data: Observations) -> tuple[dict[str, Any], Any]:
        """Of candidates that tie, the first."""
        criterion = self.criterion or ("rmse" if data.continuous else "error")
        parts = [split.parts(data) for split in make_splits(data, self.folds, self.seed)]

        def loss(learner: Any) -> float:
            folds = [score(fit(deepcopy(learner), train), test) for train, test in parts]
            values = [scores[criterion] for scores in folds if criterion in scores]
            if not values:
                raise ValueError(f"cannot tune by {criterion}: there is only {', '.join(folds[0])}")
            return -fmean(values) if criterion in HIGHER_IS_BETTER else fmean(values)

        return min(self.candidates, key=lambda candidate: loss(candidate[1]))


def fit_copy(learner: Any, data: Observations) -> tuple[Any, dict[str, Any] | None]:
    """A fitted copy of the learner, and the settings chosen if it is a Tuner.

    scikit-learn's `clone` would lose the settings and the seed that came in `**kwargs`.
    """
    chosen = None
    if isinstance(learner, Tuner):
        chosen, learner = learner.choose(data)
    return fit(deepcopy(learner), data), chosen


def score_splits(learner: Any, data: Observations, splits: Iterable[FoldRows]) -> Iterator[Fold]:
    """Fit a copy of the learner on each split, and score it on the rows held out."""
    for split in splits:
        train, test = split.parts(data)
        model, chosen = fit_copy(learner, train)
        yield Fold(
            n_train=_cases(split.train, split.train_counts),
            n_test=_cases(split.test, split.test_counts),
            scores=score(model, test),
            model=summarise(model, list(data.rows.columns)),
            chosen=chosen,
        )


def _cases(rows: np.ndarray, counts: np.ndarray | None) -> int:
    return len(rows) if counts is None else int(counts.sum())
