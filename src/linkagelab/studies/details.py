"""The numbers behind those claims that the report lays out as tables of their own."""

from dataclasses import dataclass

from linkagelab.pipeline.results import Series


@dataclass(frozen=True)
class RuleRow:
    """A row of the XCS study's Tables 1 to 3. A misprinted condition is given as corrected."""

    problem: str
    condition: str
    action: int
    prediction: float
    error: float
    printed_prediction: float
    printed_error: float


@dataclass(frozen=True)
class EncodingRow:
    ours: str
    printed: str


@dataclass(frozen=True)
class SchemaRow:
    groups: list[list[int]]
    example: str


@dataclass(frozen=True)
class Plateau:
    """The structural models M1, M2 and M3 on a problem."""

    problem: str
    models: list[list[list[int]]]


@dataclass(frozen=True)
class PrintedError:
    """A printed mean and deviation in percent, and the runs that it was compared with."""

    series: Series
    mean: float
    std: float


Detail = RuleRow | EncodingRow | SchemaRow | Plateau | PrintedError
