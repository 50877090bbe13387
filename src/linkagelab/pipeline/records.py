"""What a run leaves behind. Attributes are column indices, and shares run from 0 to 1.

A field is None where the learner has no such thing.
"""

from dataclasses import dataclass

from linkagelab.pipeline.findings import Findings

SOLVED = 0.99  # the test accuracy at which a learning curve counts as solved

Groups = list[tuple[int, ...]]


@dataclass(frozen=True)
class DataInfo:
    """A problem's data. `true_blocks` serves for scoring; `notes` says what loading left out."""

    columns: list[str]
    classes: list[str]
    n_rows: int | None  # None for a generated stream
    true_blocks: Groups | None
    notes: list[str]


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
    step: int
    accuracy: float
    rules: int | None  # the macro-population
    specificity: float | None
    links: list[tuple[int, int]] | None
    blocks: Groups | None


@dataclass(frozen=True)
class Curve:
    """One run of a learning curve. With `stop_when_solved` it may end early.

    Run 0 holds its final model.
    """

    run: int
    seed: int
    checkpoints: list[Checkpoint]
    model: ModelSummary | None

    @property
    def steps_to_solve(self) -> int | None:
        return next((point.step for point in self.checkpoints if point.accuracy >= SOLVED), None)


@dataclass(frozen=True)
class Fold:
    n_train: int
    n_test: int
    error: float
    balanced_accuracy: float
    model: ModelSummary


@dataclass(frozen=True)
class Validation:
    """One repeat of a cross-validation, on the same folds for every learner.

    A separate test file makes a single fold. Run 0 holds the model of all training rows.
    """

    run: int
    seed: int
    folds: list[Fold]
    model: ModelSummary | None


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
