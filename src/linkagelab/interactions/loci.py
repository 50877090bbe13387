"""Which variants belong to one locus, so that it gives one finding and no phantom interaction.

An untyped locus that acts additively makes the markers around it look as if they interacted
(de los Campos, Sorensen and Toro, 2019). Loci are told from linkage disequilibrium alone.
"""

import math
from collections.abc import Collection

import numpy as np
from scipy.sparse.csgraph import connected_components

from linkagelab.interactions.association import marginal_evidence
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.sample import Sample
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.terms import Evaluator, Term
from linkagelab.stats.glm import least_squares

LEAST_VARIANTS, MAX_INBREEDING = 5, 0.1  # of a table that is taken for genotypes
LINKED, NEIGHBOUR = 0.05, 0.2  # correlations that join two variants: their own, or with a third
CORRELATED = 0.1
STANDARD_ERRORS = 4.5  # that each of these must also exceed
LEFTOVER_LEVEL = 0.02
MAIN_RATIO = {True: 0.5, False: 2.0}  # of its evidence to a pair's, by whether that is correlated
ROWS, CHUNK = 16_384, 256


def genotype_columns(sample: Sample, scope: Scope) -> frozenset[int]:
    """Those of a genotype file, or else those that hold 0, 1 and 2, if in Hardy-Weinberg shares."""
    counting = [j for j, c in enumerate(sample.columns) if c.levels in ((0, 1, 2), (0, 1))]
    full = [j for j in counting if sample.columns[j].size == 3]
    if scope.genotypes or len(full) < LEAST_VARIANTS:
        return scope.genotypes
    codes, weights = sample.codes[:ROWS, full[:CHUNK]], sample.weights[:ROWS]
    counts = np.array([weights @ (codes == code) for code in range(3)])
    shares = counts / counts.sum(0).clip(1e-9)
    frequency = shares[1] / 2 + shares[2]
    inbreeding = 1 - shares[1] / (2 * frequency * (1 - frequency)).clip(1e-9)
    return frozenset(counting if np.median(abs(inbreeding)) < MAX_INBREEDING else ())


class Loci:
    """Of some attributes, from their correlations with all variants, given the covariates."""

    def __init__(self, evaluator: Evaluator, scope: Scope, attributes: Collection[int]) -> None:
        sample, self._evaluator = evaluator.sample, evaluator
        self._covariates = [evaluator.main_effect(j) for j in sorted(scope.covariates)]
        self._variants = sorted(genotype_columns(sample, scope) - scope.covariates)
        members = sorted(set(attributes).intersection(self._variants))
        self._neighbours: dict[int, set[int]] = {}
        self._correlated: dict[int, set[int]] = {}
        self.linked: dict[int, set[int]] = {j: set() for j in members}
        if len(members) < 2:
            return
        sizes = self._correlations(members)
        chance = STANDARD_ERRORS / min(len(sample), ROWS) ** 0.5
        variants, places = np.array(self._variants), np.searchsorted(self._variants, members)
        near = sizes > max(NEIGHBOUR, chance)
        for j, row, close in zip(members, sizes, near, strict=True):
            self._neighbours[j] = {j, *variants[close].tolist()}
            self._correlated[j] = set(variants[row > max(CORRELATED, chance)].tolist()) - {j}
        shared = 1.0 * near @ near.T > 0
        loci = connected_components(shared | (sizes[:, places] > max(LINKED, chance)))[1]
        for j, locus in zip(members, loci, strict=True):
            self.linked[j] = set(np.array(members)[loci == locus].tolist()) - {j}

    def could_explain(self, term: Term, evidence: float) -> bool:
        """Whether one additive locus could make a term pass with this uncorrected evidence.

        Two members must share a locus. Either that has a main effect which is large beside the
        term's, or its other variants have an effect that the term and its members do not explain.
        """
        evaluator, group = self._evaluator, term.group
        sharing = [j for j in group if not self.linked.get(j, set()).isdisjoint(group)]
        if not sharing:
            return False
        locus = set(sharing).union(*(self.linked[j] for j in sharing))
        variants = sorted(set().union(*(self._neighbours[j] for j in locus)))

        def strongest(terms: list[Term]) -> float:
            model = WorkingModel.fitted(evaluator, (), [*self._covariates, *terms])
            residuals = model.response.residuals(model.linear)
            return float(marginal_evidence(evaluator, *residuals)[variants].max())

        correlated = any(not self._correlated[j].isdisjoint(group) for j in sharing)
        if strongest([]) > MAIN_RATIO[correlated] * evidence:
            return True
        own = [*map(evaluator.main_effect, group), *term.margins(), term]
        return strongest(own) > math.log(len(variants) / LEFTOVER_LEVEL)

    def _correlations(self, members: list[int]) -> np.ndarray:
        """The smaller in size of that given the target too, and that without.

        Sampling by the target correlates its causes, and so does adjusting for it.
        """
        sample, own = self._evaluator.sample, self._dosages(members)
        rows = np.arange(min(len(sample), ROWS))
        covariates = self._evaluator.design(self._covariates, rows)
        designs = covariates, np.vstack([covariates, sample.response.subset(rows).observed()])
        own = np.vstack([own - least_squares(d, np.ones(len(rows)), own) @ d for d in designs])
        own = (own / np.linalg.norm(own, axis=1, keepdims=True).clip(1e-3)).astype(np.float32)
        chunks = (self._variants[k : k + CHUNK] for k in range(0, len(self._variants), CHUNK))
        sizes = abs(np.hstack([own @ self._dosages(chunk).T for chunk in chunks]))
        return np.minimum(*np.split(sizes, 2))

    def _dosages(self, variants: list[int]) -> np.ndarray:
        """Variants by rows: centred, of length one, and zero where missing."""
        sample = self._evaluator.sample
        codes = sample.codes[:ROWS].take(variants, axis=1)
        known = codes < sample.sizes[variants]
        values = np.multiply(known, codes, dtype=np.float32)
        values -= known * (values.sum(0) / known.sum(0).clip(1)).astype(np.float32)
        return (values / np.linalg.norm(values, axis=0).clip(1e-9)).T
