"""The working model of a search, and the null model that it gives each test."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.association import RELATED, correlations
from linkagelab.interactions.sample import Sample
from linkagelab.interactions.terms import Evaluator, Term, merged
from linkagelab.stats.responses import Response

NULL_WORK = 1.5e7  # rows times squared functions, of the terms that a null refits freely
LEAST_ROOM, MOST_ROOM = 24, 120
ROWS_PER_FUNCTION = 8
PRECISION = {True: 0.1, False: 1e-6}  # of the working model, by whether classes could separate
POOLED = 3  # functions that stand for all other terms


@dataclass(frozen=True)
class WorkingModel:
    """Main effects, covariates and the interactions chosen so far, fitted on the working scale."""

    evaluator: Evaluator
    active: tuple[int, ...]  # the attributes that smooth terms may hold, the strongest first
    coefficients: Mapping[Term, np.ndarray]  # predictors by functions
    linear: np.ndarray

    @classmethod
    def fitted(
        cls,
        evaluator: Evaluator,
        active: tuple[int, ...],
        terms: Iterable[Term],
        near: np.ndarray | None = None,
    ) -> Self:
        terms = merged(terms)
        design, response = evaluator.design(terms), evaluator.sample.response
        fit = response.fit(design, PRECISION[response.discrete], near)
        ends = np.cumsum([1, *map(evaluator.width, terms)])
        parts = np.split(fit.coefficients, ends[:-1], axis=1)[1:]
        return cls(evaluator, active, dict(zip(terms, parts, strict=True)), fit.linear)

    @property
    def response(self) -> Response:
        return self.evaluator.sample.response

    @property
    def terms(self) -> list[Term]:
        return list(self.coefficients)

    @property
    def width(self) -> int:
        return 1 + sum(map(self.evaluator.width, self.coefficients))

    def extended(self, terms: Iterable[Term]) -> Self:
        """Refitted with these terms and their margins."""
        terms = list(terms)
        if not terms:
            return self
        mains = [
            self.evaluator.main_effect(j, whole=False) for t in terms for j in t.group if t.sizes
        ]
        margins = [margin for term in terms for margin in term.margins()]
        return self.fitted(
            self.evaluator, self.active, [*self.terms, *mains, *margins, *terms], self.linear
        )

    def refitted(self, sample: Sample) -> Self:
        """The same terms, for the same rows with another response."""
        return self.fitted(self.evaluator.on(sample), self.active, self.terms)

    def without(self, terms: Iterable[Term]) -> Self:
        """Less these terms' effects, and not refitted."""
        terms = list(terms)
        left = {term: part for term, part in self.coefficients.items() if term not in terms}
        result = replace(self, coefficients=left, linear=self.linear - self.effect(terms))
        result.__dict__["_correlations"] = self._correlations
        return result

    def effect(self, terms: Iterable[Term], rows: np.ndarray | None = None) -> np.ndarray:
        total = np.zeros((len(self.linear), self.linear.shape[1] if rows is None else len(rows)))
        for term in terms:
            total += self.coefficients[term] @ self.evaluator.values(term, rows)
        return total

    def likeness(self, group: Group) -> dict[int, float]:
        """Each active attribute's greatest correlation with a member of the group."""
        places, matrix = self._correlations
        closest = matrix[[places[j] for j in group if j in places]].max(0, initial=0)
        return dict(zip(self.active, closest.tolist(), strict=True)) | dict.fromkeys(group, 1.0)

    def known_rows(
        self, group: Group, context: np.ndarray | None = None, members: bool = True
    ) -> np.ndarray:
        """Where the members are known, and the related attributes that they might fill in for."""
        attribute, likeness = self.evaluator.attribute, self.likeness(group)
        known = np.ones(self.linear.shape[1], bool) if context is None else context
        for j in group if members else ():
            known = known & attribute(j).known if attribute(j).has_gaps else known
        related = {j for term in self.coefficients for j in term.group if likeness[j] > RELATED}
        enough = np.count_nonzero(known) / 2
        for j in sorted(related - set(group), key=lambda j: -likeness[j]):
            if (
                attribute(j).has_gaps
                and np.count_nonzero(both := known & attribute(j).known) > enough
            ):
                known = both
        return np.flatnonzero(known)

    def null(
        self,
        group: Group,
        required: Iterable[Term],
        rows: np.ndarray,
        admits: Callable[[Term], bool] | None = None,
        pool: bool = True,
    ) -> np.ndarray:
        """The design of a model in which the group's members do not all act together.

        It holds the required terms, and all the model's terms that do not hold the whole group,
        unless `admits` says otherwise. Those most related to the group are refitted freely, as
        far as the rows afford, and the rest keep their fitted shapes up to a common factor.
        """
        evaluator, likeness, members = self.evaluator, self.likeness(group), set(group)
        admits = admits or (lambda term: not members.issubset(term.group))
        others = sorted(
            filter(admits, self.coefficients),
            key=lambda term: -sum(map(likeness.__getitem__, term.group)) / len(term.group),
        )
        room = np.clip(
            np.sqrt(NULL_WORK / max(len(rows), 1) / len(self.linear)), LEAST_ROOM, MOST_ROOM
        )
        if others:
            room = min(room, self.response.take(rows).effective_rows / ROWS_PER_FUNCTION)
        free, pooled = list(required), list[Term]()
        spanned = {term.key: term for term in merged(free)}
        for term in others:
            if term.key not in spanned or merged([term, spanned[term.key]]) != [spanned[term.key]]:
                room -= evaluator.width(term)
                (free if room >= 0 else pooled).append(term)
        design = evaluator.design(
            merged(free), None if len(rows) == len(evaluator.sample) else rows
        )
        if not (pooled and pool and len(rows)):
            return design
        rest = set(self.coefficients) - set(pooled)
        if len(pooled) <= len(rest):
            offset = self.effect(pooled, rows)
        else:
            offset = self.linear[:, rows] - self.effect((t for t in self.terms if t in rest), rows)
        return np.concatenate([design, as_functions(offset)])

    @cached_property
    def _correlations(self) -> tuple[dict[int, int], np.ndarray]:
        places = {j: place for place, j in enumerate(self.active)}
        return places, correlations(self.evaluator, self.active)


def as_functions(linear: np.ndarray) -> np.ndarray:
    """Fitted predictors as terms of a design: centred, and for many classes their main axes."""
    linear = linear - linear.mean(1, keepdims=True)
    if len(linear) > 1:
        linear -= linear.mean(0)
        linear = np.linalg.eigh(linear @ linear.T)[1].T[-min(POOLED, len(linear) - 1) :] @ linear
    return linear / (linear.std() + 1e-9)
