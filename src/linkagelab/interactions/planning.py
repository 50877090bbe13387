"""Decides what a search needs: the subjects' column, and whether a first stage comes before it."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linkagelab.data.genotypes import Genotypes
from linkagelab.data.subjects import find_subject, subject_codes
from linkagelab.data.table import Table
from linkagelab.interactions.inputs import TrainingData
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.wide.recoding import Recoding
from linkagelab.interactions.wide.shortlist import (
    FirstStage,
    Shortlist,
    from_arrays,
    is_wide,
    may_be_wide,
)
from linkagelab.interactions.workers import Workers


class SearchPlan(NamedTuple):
    training: TrainingData
    scope: Scope
    first_stage: FirstStage | None

    def shortlist(self, scanned: Iterable[np.ndarray] | None = None) -> Shortlist:
        """Scan, unless that was done in parts."""
        if not (stage := self.first_stage):
            return Shortlist(np.arange(self.scope.attributes), self.scope, 1, [])
        return stage.shortlist(stage.scan() if scanned is None else from_arrays(scanned))


def plan_search(
    training: TrainingData,
    scope: Scope,
    workers: Workers,
    seek_subject: bool = False,
    nominal: Collection[int] = (),
) -> SearchPlan:
    """Wide tables, genotype files and a `scan_order` get a first stage."""
    source, recoding = training.source, None
    if isinstance(source, Genotypes):
        scope = replace(scope, genotypes=frozenset(range(source.others.shape[1], source.shape[1])))
    asked = bool(scope.genotypes or scope.scan_order)
    if asked or may_be_wide(scope.attributes):
        workers.report("reading the columns")
        recoding = Recoding(source, workers.map, nominal)
    if seek_subject and isinstance(source, Table):
        few_valued = np.flatnonzero(~recoding.many_valued).tolist() if recoding else []
        subject = find_subject(source, {*scope.covariates, *scope.focus, *few_valued})
        if subject is not None:
            ids = subject_codes(source, subject) if training.subjects is None else training.subjects
            training = training._replace(subjects=ids, ignored=[subject])
    if not recoding or not (asked or is_wide(recoding)):
        return SearchPlan(training, scope, None)
    if is_wide(recoding):
        training = training._replace(fingerprints=recoding.fingerprints)
    stage = FirstStage(recoding, training.sample, scope, workers, training.ignored)
    return SearchPlan(training, scope, stage)
