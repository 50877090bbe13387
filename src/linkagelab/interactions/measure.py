"""Tests one named group, without a search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from linkagelab.data.classifier import encode_labels
from linkagelab.data.genotypes import Genotypes
from linkagelab.data.rows import finite_numbers
from linkagelab.data.subjects import find_subject, subject_codes
from linkagelab.data.table import Name, Table
from linkagelab.interactions.additive import with_main_effects
from linkagelab.interactions.effects import estimate_effects
from linkagelab.interactions.frames import effects_frame, profile_frame
from linkagelab.interactions.group_tables import Tabulator
from linkagelab.interactions.inputs import TrainingData, indices_of, weighted_rows
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.stages import on_its_scale, weighed
from linkagelab.interactions.terms import Evaluator
from linkagelab.interactions.testing import judge_product
from linkagelab.interactions.workers import one_thread

MAX_ORDER = 8
MOST_CLASSES = 20  # a numeric target with more values, or with fractions, is continuous


@dataclass(frozen=True)
class Measurement:
    """The test of one group.

    Attributes
    ----------
    p_value : against the members' effects adding up on some scale; not corrected for any search.
    working_scale_p : the same on one scale alone: log-odds, or the target's after any
        transformation. If only this is small, the interaction depends on the scale.
    effects, profile : as the estimators' methods of these names give them.
    """

    p_value: float
    working_scale_p: float
    effects: pd.DataFrame
    profile: pd.DataFrame


def measure_interaction(
    X: Any,
    y: Any,
    group: Sequence[Name],
    covariates: Sequence[Name] | None = None,
    sample_weight: Any = None,
    subjects: Any = None,
    continuous: bool | None = None,
) -> Measurement:
    """Test whether the attributes of `group` interact, as when replicating a finding.

    Parameters
    ----------
    X, y, sample_weight, subjects : as for `LinkageClassifier.fit`.
    group : two or more columns. The effects reported are those of the first.
    covariates : columns to adjust for. All other columns only tell which rows repeat.
    continuous : whether `y` is a number and not a class. By default it is if it holds fractions
        or more than 20 distinct numbers.
    """
    table, y, weights, ids = weighted_rows(X, y, sample_weight, subjects)
    if isinstance(table, Genotypes):
        named = [*indices_of(group, table, "group"), *indices_of(covariates, table, "covariates")]
        table, ids = (
            Table(table.frame(np.unique(named))),
            np.arange(len(table)) if ids is None else ids,
        )
    members, forced = indices_of(group, table, "group"), indices_of(covariates, table, "covariates")
    if not 2 <= len(members) <= MAX_ORDER:
        raise ValueError(f"group must name 2 to {MAX_ORDER} different columns; got {group!r}.")
    if len(y) != len(table):
        raise ValueError(f"X has {len(table):,} rows, and y has {len(y):,}.")
    classes, targets = _targets(y, continuous)
    subject = find_subject(table, [*members, *forced]) if subjects is None else None
    ids = ids if subject is None else subject_codes(table, subject)
    sample = TrainingData(table, targets, weights, ids).sample(np.arange(table.shape[1]))
    scope, active, tested = (
        Scope(1),
        tuple(dict.fromkeys([*members, *forced])),
        tuple(sorted(members)),
    )
    with one_thread():
        evaluator = Evaluator(sample)
        if not (shapes := evaluator.shapes(tested)):
            raise ValueError(
                f"A column of {group!r} has only one value, so it interacts with none."
            )
        terms = [*map(evaluator.main_effect, active), *(last := list(shapes)[-1]).margins(), last]
        full = on_its_scale(WorkingModel.fitted(evaluator, active, terms))
        evaluator = Evaluator(weighed(full))
        lines = [evaluator.main_effect(j, whole=j not in members) for j in active]
        model = with_main_effects(
            WorkingModel.fitted(evaluator, active, lines), scope, curves_only=True
        )
        best, verdict = judge_product(model, evaluator.shapes(tested))
        axes = Tabulator(evaluator).axes(tested, [], recut=False)
        estimates = estimate_effects(model, best, axes, frozenset(members[:1]), frozenset(forced))
    p_value, working = (math.exp(-max(e, 0)) for e in (verdict.evidence, verdict.on_working_scale))
    return Measurement(
        p_value, working, effects_frame(estimates, classes), profile_frame(estimates, classes)
    )


def _targets(y: Any, continuous: bool | None) -> tuple[list[Any] | None, np.ndarray]:
    values = column_or_1d(y, warn=True)
    if continuous is None:
        numbers = np.unique(values[~pd.isna(values)]) if values.dtype.kind in "iuf" else np.zeros(0)
        continuous = len(numbers) > MOST_CLASSES or bool((numbers % 1).any())
    if continuous:
        return None, finite_numbers(values, "y")
    classes, labels = encode_labels(y)
    return classes.tolist(), labels
