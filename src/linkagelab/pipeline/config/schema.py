"""The config's schema. Light enough for the Snakefile: nothing here imports NumPy."""

import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from linkagelab.pipeline.config import limits
from linkagelab.pipeline.config.learner_types import learner_type
from linkagelab.pipeline.config.sweeps import variants
from linkagelab.pipeline.records import SOLVED
from linkagelab.problems.maze_spec import MazeSpec
from linkagelab.problems.spec import ProblemSpec
from linkagelab.traits import Traits

TEST_EVERY = 10_000
MIN_TESTS = 10
MEASURES = ("system_error", "optimal_share", "generality")

ONE_OR_MORE = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
Texts = Annotated[list[str], ONE_OR_MORE]
Names = Annotated[list[str], Field(min_length=1), ONE_OR_MORE]
Runs = Annotated[int, Field(gt=0, le=limits.MAX_RUNS)]
Folds = Annotated[int, Field(ge=2, le=limits.MAX_FOLDS)]
Score = Literal["error", "balanced_accuracy", "log_loss", "auc", "rmse", "mae", "r2"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class FileSpec(Strict):
    """A table of the user's own, or genotypes in PLINK's files."""

    file: str
    target: str | None = Field(None, validate_default=True)
    samples: str | None = None
    drop: Texts = []
    types: dict[str, Literal["nominal", "numeric"]] = {}
    test: str | None = None
    covariates: Texts = []
    focus: Texts = []
    subject: Literal[False] | str | None = None
    weight: str | None = None
    missing: Texts = []
    encoding: str | None = None
    separator: str | None = None
    header: NonNegativeInt | list[PositiveInt] | None = None

    @property
    def genotypes(self) -> bool:
        return _is_bed(self.file)

    @property
    def files(self) -> list[tuple[str, str]]:
        """All that is read, each with the key that names it."""
        file = Path(self.file)
        suffixes = (".BIM", ".FAM") if file.suffix.isupper() else (".bim", ".fam")
        beside = [("file", str(file.with_suffix(suffix))) for suffix in suffixes if self.genotypes]
        named = [("file", self.file), *beside, ("samples", self.samples), ("test", self.test)]
        return [(key, path) for key, path in named if path is not None]

    @field_validator("target")
    @classmethod
    def _check_target(cls, target: str | None, known: ValidationInfo) -> str | None:
        if target is None and not _is_bed(known.data.get("file", "")):
            raise ValueError("is required")
        return target


def _is_bed(file: str) -> bool:
    return Path(file).suffix.lower() == ".bed"


class FunctionSpec(Strict):
    """A problem of the user's own: `function(n_rows, rng, **arguments)` gives rows and labels."""

    function: str
    arguments: dict[str, Any] = {}
    true_blocks: list[list[NonNegativeInt]] | None = None


AnyProblem = ProblemSpec | FileSpec | FunctionSpec | MazeSpec


class LearnerSpec(Strict):
    """`type` is a key of LEARNER_TYPES, or the import path of a scikit-learn estimator."""

    type: str
    parameters: dict[str, Any] = {}
    tune: Literal[True] | Score | None = None
    grid: dict[str, list[Any]] = {}  # the values among which a tuned learner chooses

    @property
    def candidates(self) -> list[tuple[dict[str, Any], "LearnerSpec"]]:
        """Each choice from the grid, with the learner that it makes. Without a grid, one."""
        traits = learner_type(self.type).traits
        return [
            (
                swept,
                LearnerSpec(type=self.type, parameters=traits(self.parameters | swept).completed()),
            )
            for _, _, swept in variants("", self.grid)
        ]

    @property
    def import_path(self) -> str:
        return learner_type(self.type).import_path

    @property
    def traits(self) -> Traits:
        return learner_type(self.type).traits(self.parameters)


class Entry(Strict):
    """A list of values makes one entry a value, all of one `family`: the name in the config."""

    family: str
    swept: dict[str, Any] = {}
    label: str | None = None  # what a report calls it
    spec: Any = None

    def written(self) -> dict[str, Any]:
        """The entry as a user writes it: a list that is one value stands inside another list."""
        entry = self.spec.model_dump(mode="json", exclude_defaults=True)
        own = entry.pop("parameters", {}) | entry.pop("arguments", {})
        entry |= {key: [value] if isinstance(value, list) else value for key, value in own.items()}
        grid = entry.pop("grid", {})
        return entry | grid | ({"label": self.label} if self.label else {})


class ProblemEntry(Entry):
    spec: AnyProblem


class LearnerEntry(Entry):
    spec: LearnerSpec


class Section(Strict):
    """An experiment's place in the report."""

    title: str | None = None
    description: str | None = None
    part: Literal["xcs-study", "gesmc-study", "extensions", "own"] = "own"


class Trials(Section):
    """An experiment that trains every one of its learners on every one of its problems."""

    problems: Names
    learners: Names


class Progress(Trials):
    """Runs that are tested at regular steps."""

    runs: Runs = 10
    first_run: Annotated[int, Field(ge=0, le=limits.MAX_RUNS)] = 0
    test_every: PositiveInt | None = None
    stop_when_solved: bool = False
    measures: Texts = []
    final_measures: Texts = []

    @property
    def length(self) -> int:
        """Of a run, in steps or episodes."""
        raise NotImplementedError

    @property
    def interval(self) -> int:
        return self.test_every or min(TEST_EVERY, max(self.length // MIN_TESTS, 1))

    @property
    def tests(self) -> int:
        return -(-self.length // self.interval)

    @property
    def all_measures(self) -> list[str]:
        return self.measures + self.final_measures

    @field_validator("measures", "final_measures")
    @classmethod
    def _check_measures(cls, names: list[str]) -> list[str]:
        for name in set(names) - set(MEASURES):
            near = difflib.get_close_matches(name, MEASURES, n=1, cutoff=0.85)
            if near and not name.endswith("_"):
                raise ValueError(f"unknown measure {name!r}; did you mean {near[0]!r}?")
            if not name.isidentifier():
                raise ValueError(f"{name!r} is not {', '.join(MEASURES)} or a learner's attribute")
        return names

    @model_validator(mode="after")
    def _check_tests(self) -> Self:
        if self.tests > limits.MAX_TESTS:
            raise ValueError(
                f"a run has {self.tests:,} tests; the limit is {limits.MAX_TESTS:,}, "
                "so raise test_every"
            )
        return self


class LearningCurve(Progress):
    protocol: Literal["learning-curve"]
    steps: PositiveInt
    test_size: PositiveInt = 2000
    solved_by: Literal["balanced_accuracy", "accuracy"] = "balanced_accuracy"
    solved_at: Annotated[float, Field(gt=0, le=1)] = SOLVED

    @property
    def length(self) -> int:
        return self.steps


class MultiStep(Progress):
    protocol: Literal["multi-step"]
    episodes: PositiveInt
    tolerance: Annotated[float, Field(ge=0)] = 0.03  # of the optimal steps, for a solved run

    @property
    def length(self) -> int:
        return self.episodes

    @property
    def steps(self) -> int:
        return self.episodes


class CrossValidation(Trials):
    protocol: Literal["cross-validation"]
    folds: Folds = 10
    runs: Runs = 1  # repeats, each on other folds
    rows: PositiveInt | None = None  # of a generated problem; by default, every row once
    distinct: bool = False  # those rows are drawn without replacement
    inner_folds: Folds = 3  # on which a tuned learner chooses

    @property
    def tests(self) -> int:
        return self.folds


class Scan(Trials):
    """One fit on all rows, with its exhaustive scan cut into jobs. The cut changes no result."""

    protocol: Literal["scan"]
    minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 3  # of one core, a part
    parts: Annotated[int, Field(gt=0, le=limits.MAX_PARTS)] | None = None  # overrules `minutes`
    rows: PositiveInt | None = None  # of a generated problem; by default, every row once
    runs: ClassVar[int] = 1
    tests: ClassVar[int] = 1


class Exhibit(Section):
    """A table or diagram that trains nothing. The experiment's name says which."""

    protocol: Literal["exhibit"]


TrainingExperiment = LearningCurve | MultiStep | CrossValidation
Experiment = Annotated[TrainingExperiment | Scan | Exhibit, Field(discriminator="protocol")]
EXHIBITS = (
    "table-1",
    "table-2",
    "table-3",
    "figure-2",
    "schema-mapping",
    "method-diagram",
    "problem-diagram",
    "no-guidance",
)


@dataclass(frozen=True)
class Setup:
    """An experiment, with the problems and learners that it names."""

    name: str
    experiment: Experiment
    problems: dict[str, ProblemEntry]
    learners: dict[str, LearnerEntry]

    def as_data(self) -> dict[str, Any]:
        return _SETUP.dump_python(self, mode="json")


_SETUP = TypeAdapter(Setup)
