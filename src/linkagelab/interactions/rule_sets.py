"""The Boolean search as a stage: from a sample to rules, with their corrections."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, logsumexp

from linkagelab.interactions.features import Features, Spelled, Vocabulary
from linkagelab.interactions.sample import Sample
from linkagelab.interactions.scan import Mapper
from linkagelab.interactions.scope import EXACT_SHARE, RULES_SHARE, Scope
from linkagelab.interactions.search import search_rules
from linkagelab.interactions.stepwise import Classes
from linkagelab.interactions.terms import attributes_of


class Reach(NamedTuple):
    exhaustive_order: int
    sampled_order: int
    scanned_rows: int
    n_rows: int

    def after_first_stage(self, order: int, narrowed: bool) -> "Reach":
        """That stage scans all rows. Scans of the columns that it kept are not exhaustive."""
        if narrowed or order > self.exhaustive_order:
            return Reach(order, order if narrowed else self.sampled_order, self.n_rows, self.n_rows)
        return self


@dataclass(frozen=True)
class RuleSet:
    evidence: dict[Spelled, float]  # for each rule given the others, the greatest first
    levels: np.ndarray  # what they were fitted to, for each of the sample's rows
    log_counts: np.ndarray  # for each order, the logarithm of the number of features
    exact_evidence: float  # against shuffled labels being fitted exactly, if these were
    reach: Reach

    @property
    def exact(self) -> bool:
        """Whether the rules fit every row, and chance is no likely reason."""
        return self.exact_evidence > 0

    def code_length(self, rule: Spelled) -> float:
        """In nats: the logarithm of the number of rules of this shape."""
        features = sum(self.log_counts[len(feature)] for _, feature in rule)
        return features + (len(rule) - 1) * math.log(2) - math.lgamma(len(rule))

    def correction(self, rule: Spelled) -> float:
        """The logarithm of Bonferroni's divisor for a rule's effect.

        Rules of m factors have the weight 1 / (m (m + 1)), and so have features of m conditions.
        Both series sum to one. Either of two statistics may show the effect.
        """
        shapes = [len(rule), *(len(feature) for _, feature in rule)]
        return self.code_length(rule) + math.log(
            2 * math.prod(m * (m + 1) for m in shapes) / RULES_SHARE
        )

    @property
    def conditional_correction(self) -> float:
        """For a pair of factors, given the rest of their rule: the conditions that were tried."""
        return self.log_counts[1] + math.log(max(sum(map(len, self.evidence)), 1))

    def corrected(self, evidence: float, correction: float) -> float:
        """A part of an exact fit needs no correction, but is no surer than the whole."""
        return max(evidence - correction, min(evidence, self.exact_evidence))


def find_rules(
    sample: Sample,
    scope: Scope,
    offset: np.ndarray,
    rng: np.random.Generator,
    run: Mapper,
    report: Callable[[str], object],
) -> RuleSet:
    """Rules for the classes, or for what a number exceeds the offset by."""
    levels, numbers = sample.response.levels(offset)
    rows = sample.resampled()
    attributes = [j for j in sample.order.tolist() if scope.searches((j,))]
    codes = sample.codes if np.array_equal(rows, np.arange(len(sample))) else sample.codes[rows]
    seen, labels = np.unique(levels[rows], return_inverse=True)
    numeric = np.array([column.numeric for column in sample.columns])
    vocabulary = Vocabulary.learn(codes, sample.sizes, numeric, attributes)
    features = Features(vocabulary.conditions, codes, np.array(attributes, np.int64), scope.dropped)
    if scope.max_order == 1 or not len(vocabulary.conditions) or not labels.any():
        return RuleSet(
            {}, levels, features.log_counts, -math.inf, Reach(1, 1, len(rows), len(rows))
        )
    classes = Classes.of(features, labels, None if numbers is None else numbers[seen])
    budget = scope.budget(0 if len(scope.dropped) else codes.size)
    suggested = [tuple(map(attributes.index, group)) for group in scope.suggested]
    search = search_rules(features, vocabulary, classes, budget, suggested, rng, run, report)
    model = search.model
    selected = dict(zip(map(features.spell, model.rules), model.evidence, strict=True))
    evidence = -math.inf
    allowed = all(scope.searches(attributes_of(rule)) for rule in selected)
    if model.exact and allowed and numbers is None:
        evidence = _exact_evidence(list(selected), features.log_counts, np.bincount(labels))
        evidence = evidence if evidence > scope.threshold else -math.inf
    reach = Reach(search.exhaustive_order, search.sampled_order, search.scanned_rows, len(rows))
    return RuleSet(selected, levels, features.log_counts, evidence, reach)


def _exact_evidence(rules: list[Spelled], log_counts: np.ndarray, counts: np.ndarray) -> float:
    """Against shuffled labels being fitted exactly by any rules of this shape.

    So many rules fix their rows' classes once as many rows have theirs, which bounds the
    labellings that they fit. The shape's three numbers have weights 1 / (k (k + 1)).
    """
    order = max(len(feature) for rule in rules for _, feature in rule)
    length = max(map(len, rules))
    factors = math.log(2) + logsumexp(log_counts[1 : order + 1])
    choices = logsumexp([m * factors - math.lgamma(m + 1) for m in range(1, length + 1)])
    fitted = len(rules) * choices - math.lgamma(len(rules) + 1)
    fitted += (len(rules) + 1) * math.log(len(counts))
    shape = sum(math.log(k * (k + 1)) for k in (order, length, len(rules))) - math.log(EXACT_SHARE)
    return float(gammaln(counts.sum() + 1) - gammaln(counts + 1).sum() - fitted - shape)
