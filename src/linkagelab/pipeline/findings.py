"""What an interaction search found, as a report shows it. Attributes go by their names."""

from dataclasses import dataclass
from typing import Literal

# What a fold found of a group: the group itself, one that holds it, some of it, or none of it.
Agreement = Literal["same", "larger", "part", "absent"]


@dataclass(frozen=True)
class CellCounts:
    """A group's non-empty cells: each one's level on every axis, and its rows of each class."""

    axes: list[str]
    levels: list[list[str]]
    cells: list[list[int]]
    counts: list[list[int]]


@dataclass(frozen=True)
class FoundGroup:
    """A row of the estimator's `summary()`. Only the groups that are drawn have a `table`."""

    attributes: list[str]
    effect: float
    p_value: float
    interaction_p: float | None
    exhaustive: bool
    stand_ins: list[str]
    folds: list[Agreement]
    table: CellCounts | None


@dataclass(frozen=True)
class FoldOnlyGroup:
    """A group that so many folds found, but the search of all rows did not."""

    attributes: list[str]
    folds: int


@dataclass(frozen=True)
class Findings:
    """The search of all rows, and how far its `folds` agree. `search` states its reach."""

    classes: list[str]
    search: str
    groups: list[FoundGroup]
    blocks: list[list[str]]
    folds: int
    only_in_folds: list[FoldOnlyGroup]
