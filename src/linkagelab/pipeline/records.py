"""What a run leaves behind. Attributes are column indices, and shares run from 0 to 1.

A field is None where the learner has no such thing.
"""

from dataclasses import dataclass, field
from typing import Any

from linkagelab.pipeline.findings import Findings

SOLVED = 0.99  # the score at which a learning curve counts as solved, by default
HIGHER_IS_BETTER = ("balanced_accuracy", "auc", "r2")  # of a fold's scores

Groups = list[tuple[int, ...]]


@dataclass(frozen=True)
class DataInfo:
    """A problem's data. `true_blocks` serves for scoring; `notes` says what loading left out."""

    columns: list[str]
    classes: list[str]
    n_rows: int | None  # None for a generated stream
    true_blocks: Groups | None
    notes: list[str]
    continuous: bool = False  # the target is, and there are no classes
    covariates: list[str] = field(default_factory=list)
    focus: list[str] = field(default_factory=list)
    drift_at: list[int] = field(default_factory=list)  # the concept changes after these steps
    optimum: float | None = None  # a maze's least mean number of steps


@dataclass(frozen=True)
class ModelSummary:
    """A fitted model. Only the one that a report shows has `text`, `formula` and `findings`."""

    size: int | None = None
    groups: Groups | None = None
    blocks: Groups | None = None
    nodes: int | None = None
    leaves: int | None = None
    attributes_used: list[int] | None = None
    machines: int | None = None
    weights: int | None = None
    text: str | None = None
    formula: str | None = None
    terms: list[tuple[float, list[tuple[int, int]]]] | None = None  # as gESMC's `terms_`
    findings: Findings | None = None


@dataclass(frozen=True)
class Checkpoint:
    """A test. In a maze a step is an episode, and accuracy the share of starts that reach food."""

    step: int
    accuracy: float
    rules: int | None  # the macro-population
    specificity: float | None
    links: list[tuple[int, int]] | None
    blocks: Groups | None
    balanced_accuracy: float | None = None
    measures: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Goal:
    """A run is solved at its first test after step `since` whose score reaches the threshold."""

    score: str = "accuracy"  # a checkpoint's field or measure
    threshold: float = SOLVED
    since: int = 0

    def met(self, point: Checkpoint) -> bool:
        value = point.measures.get(self.score, getattr(point, self.score, None))
        return point.step > self.since and value is not None and value >= self.threshold


@dataclass(frozen=True)
class Curve:
    """One run of a learning curve. With `stop_when_solved` it may end early.

    An experiment's first run holds its final model.
    """

    run: int
    seed: int
    checkpoints: list[Checkpoint]
    model: ModelSummary | None
    goal: Goal = Goal()
    measures: dict[str, float] = field(default_factory=dict)  # taken once, at its end

    @property
    def steps_to_solve(self) -> int | None:
        return next((point.step for point in self.checkpoints if self.goal.met(point)), None)


@dataclass(frozen=True)
class Fold:
    """Classes score `error`, `balanced_accuracy`, `log_loss` and `auc`, and numbers `rmse`, `mae`
    and `r2`. A score is absent where the learner or the fold leaves it undefined.
    """

    n_train: int
    n_test: int
    scores: dict[str, float]
    model: ModelSummary
    chosen: dict[str, Any] | None = None  # the settings that tuning chose

    @property
    def error(self) -> float:
        return self.scores["error"]

    @property
    def balanced_accuracy(self) -> float:
        return self.scores["balanced_accuracy"]


@dataclass(frozen=True)
class Validation:
    """One repeat of a cross-validation, on the same folds for every learner.

    A separate test file makes a single fold. Run 0 holds the model of all training rows.
    """

    run: int
    seed: int
    folds: list[Fold]
    model: ModelSummary | None
    chosen: dict[str, Any] | None = None  # the settings that tuning chose for that model


@dataclass(frozen=True)
class ConfirmedScan:
    """The model of a scan's merged hits. Its `DataInfo` does not list the columns."""

    run: int
    seed: int
    n_columns: int
    model: ModelSummary
    saved: str | None  # as model.json, if the rows came from a file


@dataclass(frozen=True)
class Timing:
    """A run's CPU seconds of training. They vary, so they are stored apart from its results."""

    run: int
    seconds: float
    seconds_to_solve: float | None = None
    discovery_seconds: float | None = None


@dataclass(frozen=True)
class Batch:
    """The runs of one job."""

    data: DataInfo
    curves: list[Curve]
    validations: list[Validation]
    scans: list[ConfirmedScan] = field(default_factory=list)
