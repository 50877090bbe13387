"""What a learner tells the pipeline and the report about itself, given its settings in the config.

Every cluster job parses the Snakefile, so traits import nothing heavy. No estimator imports its
traits, so a better estimate or title retrains nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

ALL_CORES = 1024  # this machine's count would say nothing of a compute node's
CELL_SECONDS = 5e-7  # of one fit


@dataclass(frozen=True)
class Workload:
    """One fit on a table of `cells`, or one pass over a stream of `steps` rows."""

    columns: int
    cells: float
    steps: int | None = None


@dataclass(frozen=True)
class TableShape:
    rows: int
    columns: int
    classes: int  # 0 for a continuous target
    covariates: int = 0  # of those columns
    focus: int = 0


@dataclass(frozen=True)
class ScanWork:
    """An exhaustive scan. Its parts share the `seconds` of one core, and each adds its own."""

    sets: int
    order: int  # of the largest
    seconds: float
    part_seconds: float
    part_megabytes: float  # beyond those for the rows
    confirmed_cells: int  # of the columns that the merged hits leave


class Traits:
    """Those of any scikit-learn estimator. Each of our learners' packages has a subclass."""

    # The parameters whose one value is a list (1) or a list of lists (2), and so no sweep.
    lists: ClassVar[Mapping[str, int]] = {"blocks": 2}
    incremental: ClassVar[bool] = False  # follows a stream without being fitted anew
    scans: ClassVar[bool] = False  # has `scan_part`, and a `fit` that takes the parts as `scanned`

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = settings

    def completed(self) -> dict[str, Any]:
        """The settings, with those that they imply."""
        return dict(self.settings)

    @property
    def true_blocks_parameter(self) -> str | None:
        """The parameter that is to be given the problem's true blocks."""
        return "blocks" if self.settings.get("blocks") is True else None

    @property
    def needs_true_blocks(self) -> bool:
        return self.true_blocks_parameter is not None

    @property
    def code(self) -> tuple[str, ...]:
        """The modules that these settings bring in, beyond those that the estimator imports."""
        return ()

    def seconds(self, work: Workload) -> float:
        return work.cells * CELL_SECONDS

    def megabytes(self, work: Workload) -> float:
        """Memory beyond that for the rows."""
        return 0

    def scan(self, table: TableShape) -> ScanWork:
        """Of a learner that `scans`."""
        raise NotImplementedError

    @property
    def threads(self) -> int:
        """A negative `n_jobs` asks for every core: as many as Snakemake will give one job."""
        jobs = int(self.number("n_jobs", 1))
        return ALL_CORES if jobs < 0 else max(jobs, 1)

    @property
    def title(self) -> str | None:
        """The name that a reader knows it by, if it has one."""
        return None

    @property
    def variant(self) -> str | None:
        """Learners of one type and variant share a colour."""
        return None

    @property
    def ingredients(self) -> dict[str, Any]:
        """Its named parts. The report compares learners that differ by one missing part."""
        return {}

    @property
    def told_structure(self) -> bool:
        """Whether its links between attributes are given, and not learned."""
        return bool(self.settings.get("blocks"))

    def number(self, parameter: str, usual: float) -> float:
        """A numeric setting, or `usual`. Settings have not been checked when costs are asked."""
        value = self.settings.get(parameter)
        return value if isinstance(value, int | float) else usual
