"""What the interaction search tells the pipeline and the report about itself."""

from linkagelab.interactions.set_counts import scan_size, sets_of
from linkagelab.traits import ScanWork, TableShape, Traits

# On one core, a second.
PAIR_RATE = 4e11  # sets times rows
TRIPLE_RATE = 1.5e11
READING_RATE = 1.5e9  # genotypes
ORDER_SLOWDOWN = 3  # for each order past triples
MAX_CLASS_SLOWDOWN = 4
READINGS = 3  # of the whole table, by a scan or by each of its parts
PART_MEGABYTES = 400  # the most that a part holds of the table, at a byte a cell
CONFIRMED_COLUMNS = 1_000  # about the most that a wide table's hits leave


def scan_seconds(rows: int, columns: int, order: int, focus: int = 0, classes: int = 2) -> float:
    """Of one core, to read the table and score those sets."""
    sizes = range(2, min(order, columns) + 1)
    scoring = rows * sum(sets_of(columns, size, focus) / _rate(size) for size in sizes)
    return scoring * min(max(classes - 1, 1), MAX_CLASS_SLOWDOWN) + reading_seconds(rows, columns)


def reading_seconds(rows: int, columns: int) -> float:
    return READINGS * rows * columns / READING_RATE


def _rate(size: int) -> float:
    return PAIR_RATE if size == 2 else TRIPLE_RATE / ORDER_SLOWDOWN ** (size - 3)


class LinkageTraits(Traits):
    lists = {"covariates": 1, "focus": 1}  # noqa: RUF012
    scans = True

    def scan(self, table: TableShape) -> ScanWork:
        order = int(self.number("scan_order", 2))
        order = min(order, int(self.number("max_order", order)))
        rows, focus = table.rows, self._named("focus", table.focus)
        columns = max(table.columns - self._named("covariates", table.covariates), 0)
        reading = reading_seconds(rows, columns)
        return ScanWork(
            sets=scan_size(columns, order, focus),
            order=order,
            seconds=scan_seconds(rows, columns, order, focus, table.classes) - reading,
            part_seconds=reading,
            part_megabytes=min(rows * columns / 1e6, PART_MEGABYTES),
            confirmed_cells=rows * min(table.columns, CONFIRMED_COLUMNS),
        )

    @property
    def title(self) -> str | None:
        return "Linkage model"

    def _named(self, parameter: str, of_problem: int) -> int:
        """How many columns have this role. The learner's entry overrules the problem's."""
        if parameter not in self.settings:
            return of_problem
        names = self.settings[parameter]
        return len(names) if isinstance(names, list) else int(names is not None)
