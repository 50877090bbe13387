"""What a search may report, and how alpha is shared among all that it could have reported."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from linkagelab.data.table import Group
from linkagelab.interactions.set_counts import sets_of

ALPHA = 0.01
# Shares of alpha. Products of three attributes get half of HIGHER_SHARE, of four a quarter...
MAIN_SHARE, PAIRS_SHARE, HIGHER_SHARE, RULES_SHARE, EXACT_SHARE = 0.15, 0.55, 0.1, 0.15, 0.05
WORK_PER_CELL = 2e4  # words counted for each cell of the table, within the next two bounds
LEAST_WORK, MOST_WORK = 1e8, 4e9


@dataclass(frozen=True)
class Scope:
    attributes: int  # of the whole table
    alpha: float = ALPHA
    effort: float = 1.0
    covariates: frozenset[int] = frozenset()
    focus: frozenset[int] = frozenset()
    max_order: int | None = None
    scan_order: int | None = None
    genotypes: frozenset[int] = frozenset()  # attributes that are known to count alleles
    # What the first stage of a wide table hands on:
    suggested: tuple[Group, ...] = ()  # its best groups
    neighbours: frozenset[int] = frozenset()  # attributes that are kept only to be named
    dropped: Collection[int] = ()  # the number of conditions on each attribute that is not searched

    @property
    def threshold(self) -> float:
        """The evidence, minus the logarithm of a corrected p-value, that a finding must exceed."""
        return -math.log(self.alpha)

    def budget(self, cells: int) -> float:
        """The words that scans may count, in a table of this size."""
        return self.effort * min(max(WORK_PER_CELL * cells, LEAST_WORK), MOST_WORK)

    def searches(self, group: Group) -> bool:
        excluded = any(j in self.covariates or j in self.neighbours for j in group)
        return len(group) <= (self.max_order or len(group)) and not excluded

    def reports(self, group: Group) -> bool:
        return self.searches(group) and not (self.focus and self.focus.isdisjoint(group))

    def correction(self, order: int) -> float:
        """The logarithm of Bonferroni's divisor for a smooth term of this order."""
        sets = sets_of(self.attributes - len(self.covariates), order, len(self.focus))
        share = {1: MAIN_SHARE, 2: PAIRS_SHARE}.get(order, HIGHER_SHARE / 2 ** (order - 2))
        return math.log(max(sets, 1)) - math.log(share)
