"""What a search may report, and how alpha is shared among all that it could have reported."""

import math
from dataclasses import dataclass

from linkagelab.data.table import Group

ALPHA = 0.01
# Shares of alpha. Products of three attributes get half of HIGHER_SHARE, of four a quarter...
MAIN_SHARE, PAIRS_SHARE, HIGHER_SHARE, RULES_SHARE, EXACT_SHARE = 0.15, 0.55, 0.1, 0.15, 0.05


@dataclass(frozen=True)
class Scope:
    attributes: int
    alpha: float = ALPHA
    effort: float = 1.0
    covariates: frozenset[int] = frozenset()
    focus: frozenset[int] = frozenset()
    max_order: int | None = None

    @property
    def threshold(self) -> float:
        """The evidence, minus the logarithm of a corrected p-value, that a finding must exceed."""
        return -math.log(self.alpha)

    def searches(self, group: Group) -> bool:
        return len(group) <= (self.max_order or len(group)) and self.covariates.isdisjoint(group)

    def reports(self, group: Group) -> bool:
        return self.searches(group) and not (self.focus and self.focus.isdisjoint(group))

    def correction(self, order: int) -> float:
        """The logarithm of Bonferroni's divisor for a smooth term of this order."""
        searched = self.attributes - len(self.covariates)
        sets = math.comb(searched, order)
        if self.focus:
            sets -= math.comb(searched - len(self.focus), order)
        share = {1: MAIN_SHARE, 2: PAIRS_SHARE}.get(order, HIGHER_SHARE / 2 ** (order - 2))
        return math.log(max(sets, 1)) - math.log(share)
