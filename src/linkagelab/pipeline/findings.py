"""What an interaction search found, as a report shows it. Attributes go by their names."""

from dataclasses import dataclass, field
from typing import Literal

# What a fold found of a group: the group itself, one that holds it, some of it, or none of it.
Agreement = Literal["same", "larger", "part", "absent"]


@dataclass(frozen=True)
class EffectSize:
    """A row of the estimator's `effects()`. The first of a contrast's rows has no `change`."""

    outcome: str
    attribute: str
    contrast: str
    given: str
    rows: float | None
    estimate: float
    low: float
    high: float
    change: float | None
    change_low: float | None
    change_high: float | None


@dataclass(frozen=True)
class ProfilePoint:
    """A row of the estimator's `profile()`."""

    outcome: str
    x: float | str
    given: str
    estimate: float
    low: float
    high: float
    additive: float | None


@dataclass(frozen=True)
class GroupPicture:
    """The estimator's `profile()` along the attribute `x`, and its `group_table()`."""

    x: str
    continuous: bool
    points: list[ProfilePoint]
    axes: list[str]
    cells: list[list[str]]
    columns: list[str]
    values: list[list[float]]


@dataclass(frozen=True)
class FoundGroup:
    """A row of the estimator's `summary()`. Only the groups that are drawn have a `picture`."""

    attributes: list[str]
    effect: float
    interaction_effect: float | None
    p_value: float
    interaction_p: float | None
    exhaustive: bool
    stand_ins: list[str]
    folds: list[Agreement]
    sizes: list[EffectSize]
    picture: GroupPicture | None


@dataclass(frozen=True)
class NearMiss:
    """A row of the estimator's `candidates()`."""

    attributes: list[str]
    interaction_p: float
    uncorrected_p: float
    reason: str


@dataclass(frozen=True)
class FoldOnlyGroup:
    """A group that so many folds found, but the search of all rows did not."""

    attributes: list[str]
    folds: int


@dataclass(frozen=True)
class Locus:
    """A row of the estimator's `variants_`. A variant's value is its copies of `allele`."""

    chromosome: str
    position: int
    allele: str
    other_allele: str


@dataclass(frozen=True)
class QuantileCurve:
    """The estimator's `calibration()` for the tests of one order."""

    order: int
    inflation: float
    expected: list[float]
    observed: list[float]


@dataclass(frozen=True)
class Findings:
    """The search of all rows, and how far its `folds` agree. `search` states its reach."""

    target: str
    continuous: bool
    search: str
    groups: list[FoundGroup]
    blocks: list[list[str]]
    candidates: list[NearMiss]
    folds: int
    only_in_folds: list[FoldOnlyGroup]
    loci: dict[str, Locus] = field(default_factory=dict)  # of the variants that are named here
    chromosomes: dict[str, int] = field(default_factory=dict)  # each one's last known position
    calibration: list[QuantileCurve] = field(default_factory=list)

    @property
    def measure(self) -> str:
        """What the effect sizes are."""
        return "difference" if self.continuous else "odds ratio"

    @property
    def interactions(self) -> list[FoundGroup]:
        return [group for group in self.groups if len(group.attributes) > 1]

    @property
    def main_effects(self) -> list[FoundGroup]:
        return [group for group in self.groups if len(group.attributes) == 1]
