"""Beam search for rules whose rows have residuals of one sign."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkagelab.interactions.features import rule_bits
from linkagelab.interactions.rules import (
    Rule,
    as_rule,
    cells_of,
    factor_of,
    negation,
)
from linkagelab.interactions.view import View, spread, sum_of
from linkagelab.kernels.counting import first_distinct
from linkagelab.kernels.jit import kernel
from linkagelab.kernels.tallies import tallies

MAX_FACTORS = 10
MODIFIERS = 8
FIRST_MODIFIERS = 3
LEAST_SPLIT = 2.0  # chi-squared: a factor that separates its context less is not tried


class Proposal(NamedTuple):
    gain: float  # chi-squared of the rule against all other rows
    rule: Rule
    split: float  # chi-squared of the rule against its sibling
    sibling: Rule  # the rule with its newest factor negated


class Beam:
    def __init__(
        self, view: View, features: Sequence[int], bits: np.ndarray, penalties: np.ndarray
    ):
        """Rules are built from `features`. A feature's penalty is taken off its rules' gains."""
        self.view, self.features, self.penalties = view, np.array(features), penalties
        self.bits = view.arrange(bits)
        self._places = {feature: place for place, feature in enumerate(features)}

    def grow(self, width: int, proposed: int) -> list[Proposal]:
        """From the empty rule, one factor a level. Proposes the best rules of each level."""
        rules, contexts = np.zeros((1, 0), np.int64), self.view.all_rows[None]
        best, proposals = 0.0, []
        for level in range(1, MAX_FACTORS + 1):
            gains, splits = self._scores(contexts)
            chosen, contexts = self._distinct(contexts, _best(gains, 3 * width), width)
            parents, factors = self._extensions(chosen)
            rules = np.column_stack([rules[parents], factors])
            hopeless = level * np.log(2 * len(self.features)) if level > 3 else 0.0
            if not len(chosen) or gains.flat[chosen[0]] < max(best, hopeless):
                break
            best = gains.flat[chosen[0]]
            proposals += _proposals(rules[:proposed].tolist(), chosen[:proposed], gains, splits)
        return proposals

    def complete(self, rules: list[Rule], proposed: int) -> list[Proposal]:
        """Propose the best last factor for each of these rules."""
        contexts = self._rule_bits(rules)
        gains, splits = self._scores(contexts)
        by_rule = gains.reshape(len(rules), -1)
        each = by_rule.argmax(1) + np.arange(len(rules)) * by_rule.shape[1]
        chosen = self._distinct(contexts, each[_best(gains.flat[each], 3 * proposed)], proposed)[0]
        parents, factors = self._extensions(chosen)
        pairs = zip(parents.tolist(), factors.tolist(), strict=True)
        return _proposals([[*rules[parent], f] for parent, f in pairs], chosen, gains, splits)

    def modifier_cells(self) -> list[Rule]:
        """The cells of the effect modifiers: features that interact weakly with many others.

        Within the cells of the first few, the rest stand out more.
        """
        usable = np.flatnonzero(np.isfinite(self.penalties))
        ranked = self._by_interaction(usable, self.view.all_rows[None])
        cells = self._rule_bits(self._cells(ranked[:FIRST_MODIFIERS]))
        rest = self._by_interaction(ranked[FIRST_MODIFIERS : 4 * MODIFIERS], cells)
        modifiers = np.concatenate([ranked[:FIRST_MODIFIERS], rest])[:MODIFIERS]
        return [
            cell for count in range(len(modifiers)) for cell in self._cells(modifiers[: count + 1])
        ]

    def _by_interaction(self, places: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Rank features by the splits of all others, on both of their sides within each cell."""
        weights = -self.penalties[places]
        for side in (self.bits[places], ~self.bits[places]):
            for cell in cells:
                weights += self._scores(side & cell)[1].sum(1)
        return places[np.argsort(-weights, kind="stable")]

    def _cells(self, places: np.ndarray) -> list[Rule]:
        return cells_of(self.features[places].tolist())

    def _rule_bits(self, rules: list[Rule]) -> np.ndarray:
        return rule_bits(
            rules, lambda some: self.bits[[self._places[f] for f in some]], self.view.all_rows
        )

    def _scores(self, contexts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _scores(self.view, np.ascontiguousarray(contexts), self.bits, self.penalties)

    def _extensions(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The context and the new factor that each flat index into the gains stands for."""
        parents, places, negated = self._unravel(chosen)
        return parents, factor_of(self.features[places], negated)

    def _unravel(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rest, negated = np.divmod(chosen, 2)
        return *np.divmod(rest, len(self.features)), negated

    def _distinct(
        self, contexts: np.ndarray, chosen: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first so many chosen extensions that hold on different rows, and their bitsets."""
        parents, places, negated = self._unravel(chosen)
        bits = contexts[parents] & (self.bits[places] ^ (-negated).astype(np.uint64)[:, None])
        first = first_distinct(bits)[:count]
        return chosen[first], bits[first]


def _proposals(
    rules: list[list[int]], chosen: np.ndarray, gains: np.ndarray, splits: np.ndarray
) -> list[Proposal]:
    """Each rule lists its newest factor last."""
    return [
        Proposal(
            gains.flat[i],
            as_rule(rule),
            splits.flat[i // 2],
            as_rule([*rule[:-1], negation(rule[-1])]),
        )
        for rule, i in zip(rules, chosen.tolist(), strict=True)
    ]


def _best(gains: np.ndarray, count: int) -> np.ndarray:
    """The flat indices of the largest positive gains, in order; ties go to the earlier."""
    flat = gains.ravel()
    chosen = np.flatnonzero(flat > 0)
    if len(chosen) > count:
        chosen = chosen[flat[chosen] >= np.partition(flat[chosen], -count)[-count]]
    return chosen[np.argsort(-flat[chosen], kind="stable")[:count]]


@kernel
def _scores(
    view: View, contexts: np.ndarray, bits: np.ndarray, penalties: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gain of each context with each feature and its negation (0: no better), and the split."""
    gains = np.zeros((len(contexts), len(bits), 2))
    splits = np.zeros((len(contexts), len(bits)))
    everywhere, n_rows = view.all_rows.reshape(1, -1), len(view.rows)
    sizes = tallies(everywhere, contexts, view.ones)
    wholes = tallies(everywhere, contexts, view.weights)
    counts, weights = tallies(contexts, bits, view.ones), tallies(contexts, bits, view.weights)
    for c in range(len(contexts)):
        rows = float(sizes[0, c])
        total = sum_of(wholes[0, c], rows, view.mean)
        before = total * total / spread(rows, n_rows)
        for f in range(len(bits)):
            inside = float(counts[c, f])
            within = sum_of(weights[c, f], inside, view.mean)
            excess = within * rows - total * inside
            variance = inside * (rows - inside) * rows
            if variance == 0 or excess * excess < LEAST_SPLIT * variance:
                continue
            splits[c, f] = excess * excess / variance
            for negated in range(2):
                part, size = (total - within, rows - inside) if negated else (within, inside)
                gain = part * part / spread(size, n_rows) - penalties[f]
                if gain > before:
                    gains[c, f, negated] = gain
    return gains, splits
