"""The config's schema. Light enough for the Snakefile: nothing here imports NumPy."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from linkagelab.pipeline.config.learner_types import learner_type
from linkagelab.problems.spec import ProblemSpec
from linkagelab.traits import Traits

Names = Annotated[list[str], Field(min_length=1)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class FileSpec(Strict):
    """A table of the user's own."""

    file: str
    target: str
    drop: list[str] = []
    types: dict[str, Literal["nominal", "numeric"]] = {}
    test: str | None = None


class FunctionSpec(Strict):
    """A problem of the user's own: `function(n_rows, rng, **arguments)` gives rows and labels."""

    function: str
    arguments: dict[str, Any] = {}
    true_blocks: list[list[NonNegativeInt]] | None = None


AnyProblem = ProblemSpec | FileSpec | FunctionSpec


class LearnerSpec(Strict):
    """`type` is a key of LEARNER_TYPES, or the import path of a scikit-learn classifier."""

    type: str
    parameters: dict[str, Any] = {}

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


class ProblemEntry(Entry):
    spec: AnyProblem


class LearnerEntry(Entry):
    spec: LearnerSpec


class Section(Strict):
    """An experiment's place in the report."""

    title: str | None = None
    description: str | None = None
    part: Literal["xcs-study", "gesmc-study", "extensions", "own"] = "own"


class LearningCurve(Section):
    protocol: Literal["learning-curve"]
    problems: Names
    learners: Names
    runs: PositiveInt = 10
    steps: PositiveInt
    test_every: PositiveInt | None = None
    test_size: PositiveInt = 2000
    stop_when_solved: bool = False


class CrossValidation(Section):
    protocol: Literal["cross-validation"]
    problems: Names
    learners: Names
    folds: Annotated[int, Field(ge=2)] = 10
    runs: PositiveInt = 1  # repeats, each on other folds
    rows: PositiveInt | None = None  # of a generated problem; by default, every row once


class Exhibit(Section):
    """A table or diagram that trains nothing. The experiment's name says which."""

    protocol: Literal["exhibit"]


Experiment = Annotated[LearningCurve | CrossValidation | Exhibit, Field(discriminator="protocol")]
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
