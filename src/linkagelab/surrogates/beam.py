"""Beam search for rules whose rows have residuals of one sign."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkagelab.kernels.bits import popcount
from linkagelab.kernels.jit import kernel
from linkagelab.surrogates.counting import fingerprints
from linkagelab.surrogates.features import Rule, as_rule
from linkagelab.surrogates.view import View, count_of, spread, sum_of

MAX_FACTORS = 10
HUBS = 8
LEAST_SPLIT = 2.0  # chi-squared: a factor that separates its context less is not tried


class Proposal(NamedTuple):
    gain: float  # chi-squared of the rule against all other rows
    rule: Rule
    split: float  # chi-squared of the rule against its sibling
    sibling: Rule  # the rule with its newest factor negated


class Beam:
    def __init__(
        self, view: View, features: Sequence[int], bits: np.ndarray, handicaps: np.ndarray
    ):
        """Rules are built from `features`. A feature's handicap is taken off its rules' gains."""
        self.view, self.features, self.handicaps = view, list(features), handicaps
        self.bits = view.arrange(bits)
        self._places = {feature: place for place, feature in enumerate(features)}

    def grow(self, width: int, proposed: int) -> list[Proposal]:
        """From the empty rule, one factor a level. Proposes the best rules of each level."""
        rules: list[Rule] = [()]
        contexts, best, proposals = self.view.all_rows[None], 0.0, []
        for _ in range(MAX_FACTORS):
            gains, splits = self._scores(contexts)
            level, contexts = self._children(
                rules, contexts, gains, splits, _best(gains, 4 * width)
            )
            if not level or level[0].gain < best:
                break
            rules, contexts, best = [p.rule for p in level[:width]], contexts[:width], level[0].gain
            proposals += level[:proposed]
        return proposals

    def complete(self, rules: list[Rule], proposed: int) -> list[Proposal]:
        """Propose the best last factor for each of these rules."""
        contexts = np.tile(self.view.all_rows, (len(rules), 1))
        for context, rule in zip(contexts, rules, strict=True):
            for factor in rule:
                bits = self.bits[self._places[factor >> 1]]
                context &= ~bits if factor & 1 else bits
        gains, splits = self._scores(contexts)
        by_rule = gains.reshape(len(rules), -1)
        each = by_rule.argmax(1) + np.arange(len(rules)) * by_rule.shape[1]
        chosen = each[_best(gains.ravel()[each], 4 * proposed)]
        return self._children(rules, contexts, gains, splits, chosen)[0][:proposed]

    def hub_cells(self) -> list[Rule]:
        """The cells of the features that interact, however weakly, with the most others."""
        sides = (self.bits, self.bits ^ self.view.all_rows)
        weight = sum(self._scores(side)[1].sum(1) for side in sides) - self.handicaps
        cells: list[Rule] = [()]
        level = cells
        for place in np.argsort(-weight, kind="stable")[:HUBS].tolist():
            factor = 2 * self.features[place]
            level = [as_rule((*cell, f)) for cell in level for f in (factor, factor + 1)]
            cells = cells + level
        return cells

    def _scores(self, contexts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        view = self.view
        return _scores(contexts, self.bits, self.handicaps, view.weights, view.mean, len(view.rows))

    def _children(
        self,
        rules: list[Rule],
        contexts: np.ndarray,
        gains: np.ndarray,
        splits: np.ndarray,
        chosen: np.ndarray,
    ) -> tuple[list[Proposal], np.ndarray]:
        """The chosen extensions and their bitsets, but only the first of any with equal rows."""
        parents, places, negated = np.unravel_index(chosen, gains.shape)
        bits = contexts[parents] & (self.bits[places] ^ (-negated).astype(np.uint64)[:, None])
        first = np.sort(np.unique(fingerprints(bits), return_index=True)[1])
        children = []
        picked = np.array([parents, places, negated]).T[first]
        for parent, place, sign in picked.tolist():
            factor = 2 * self.features[place] + sign
            rule, sibling = (as_rule((*rules[parent], f)) for f in (factor, factor ^ 1))
            children.append(
                Proposal(gains[parent, place, sign], rule, splits[parent, place], sibling)
            )
        return children, bits[first]


def _best(gains: np.ndarray, count: int) -> np.ndarray:
    """The flat indices of the largest positive gains, in order; ties go to the earlier."""
    flat = gains.ravel()
    chosen = np.flatnonzero(flat > 0)
    if len(chosen) > count:
        chosen = chosen[flat[chosen] >= np.partition(flat[chosen], -count)[-count]]
    return chosen[np.argsort(-flat[chosen], kind="stable")[:count]]


@kernel
def _scores(
    contexts: np.ndarray,
    bits: np.ndarray,
    handicaps: np.ndarray,
    weights: np.ndarray,
    mean: float,
    n_rows: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The gain of each context with each feature and its negation (0: no better), and the split."""
    gains = np.zeros((len(contexts), len(bits), 2))
    splits = np.zeros((len(contexts), len(bits)))
    for c in range(len(contexts)):
        whole = 0
        for w in range(len(weights)):
            whole += weights[w] * popcount(contexts[c, w])
        rows, total = count_of(whole), sum_of(whole, mean)
        before = total * total / spread(rows, n_rows)
        for f in range(len(bits)):
            tally = 0
            for w in range(len(weights)):
                tally += weights[w] * popcount(contexts[c, w] & bits[f, w])
            inside = count_of(tally)
            excess = sum_of(tally, mean) * rows - total * inside
            variance = inside * (rows - inside) * rows
            if variance == 0 or excess * excess < LEAST_SPLIT * variance:
                continue
            splits[c, f] = excess * excess / variance
            for negated in range(2):
                part = whole - tally if negated else tally
                gain = sum_of(part, mean) ** 2 / spread(count_of(part), n_rows) - handicaps[f]
                if gain > before:
                    gains[c, f, negated] = gain
    return gains, splits
