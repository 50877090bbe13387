"""Which variants belong to one locus, so that it gives one finding and no phantom interaction.

An untyped locus that acts additively makes the markers around it look as if they interacted
(de los Campos, Sorensen and Toro, 2019). Loci are told from linkage disequilibrium alone.
"""

from collections.abc import Collection

import numpy as np
from scipy.sparse.csgraph import connected_components

from linkagelab.data.table import Group
from linkagelab.interactions.association import marginal_evidence
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.sample import Sample
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.terms import Evaluator
from linkagelab.stats.glm import least_squares

LEAST_VARIANTS, MAX_INBREEDING = 5, 0.1  # of a table that is taken for genotypes
LINKED, NEIGHBOUR = 0.1, 0.2  # correlations: of two variants, and of each with a third
STANDARD_ERRORS = 4.5  # that either must also exceed
MAIN_SHARE = 0.5  # of an interaction's evidence, that a main effect which explains it shows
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
        self.linked: dict[int, set[int]] = {j: set() for j in members}
        if len(members) < 2:
            return
        sizes = abs(self._correlations(members))
        chance = STANDARD_ERRORS / min(len(sample), ROWS) ** 0.5
        variants, places = np.array(self._variants), np.searchsorted(self._variants, members)
        near = sizes > max(NEIGHBOUR, chance)
        for j, row in zip(members, near, strict=True):
            self._neighbours[j] = {j, *variants[row].tolist()}
        shared = 1.0 * near @ near.T > 0
        loci = connected_components(shared | (sizes[:, places] > max(LINKED, chance)))[1]
        for j, locus in zip(members, loci, strict=True):
            self.linked[j] = set(np.array(members)[loci == locus].tolist()) - {j}

    def could_explain(self, group: Group, evidence: float) -> bool:
        """Whether two members share a locus with a main effect. The evidence is uncorrected."""
        near = {
            variant
            for j in group
            if not self.linked.get(j, set()).isdisjoint(group)
            for variant in self._neighbours[j]
        }
        if not near:
            return False
        null = WorkingModel.fitted(self._evaluator, (), self._covariates)
        main = marginal_evidence(self._evaluator, *null.response.residuals(null.linear))
        return bool(main[list(near)].max() > MAIN_SHARE * evidence)

    def _correlations(self, members: list[int]) -> np.ndarray:
        rows = np.arange(min(len(self._evaluator.sample), ROWS))
        design, own = self._evaluator.design(self._covariates, rows), self._dosages(members)
        own = own - least_squares(design, np.ones(len(rows)), own) @ design
        own = (own / np.linalg.norm(own, axis=1, keepdims=True).clip(1e-9)).astype(np.float32)
        chunks = (self._variants[k : k + CHUNK] for k in range(0, len(self._variants), CHUNK))
        return np.hstack([own @ self._dosages(chunk).T for chunk in chunks])

    def _dosages(self, variants: list[int]) -> np.ndarray:
        """Variants by rows: centred, of length one, and zero where missing."""
        sample = self._evaluator.sample
        codes = sample.codes[:ROWS].take(variants, axis=1)
        known = codes < sample.sizes[variants]
        values = np.multiply(known, codes, dtype=np.float32)
        values -= known * (values.sum(0) / known.sum(0).clip(1)).astype(np.float32)
        return (values / np.linalg.norm(values, axis=0).clip(1e-9)).T
