"""Reads off a fitted model whatever a report can say about it."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from linkagelab.pipeline.records import Groups, ModelSummary

MAX_LINES = 300


def summarise(model: Any, columns: Sequence[Any]) -> ModelSummary:
    """The model's size and structure. `columns` are the names under which it saw the attributes."""
    used = getattr(model, "attributes_used_", None)
    return ModelSummary(
        size=count(model, "model_size_") if hasattr(model, "model_size_") else _foreign_size(model),
        groups=indexed(getattr(model, "groups_", None), columns),
        blocks=indexed(getattr(model, "blocks_", None), columns),
        nodes=count(model, "n_nodes_"),
        leaves=count(model, "n_leaves_"),
        attributes_used=None if used is None else sorted(_indices(used, columns)),
        machines=count(model, "n_machines_"),
        weights=count(model, "n_weights_"),
    )


def indexed(groups: Iterable[Iterable[Any]] | None, columns: Sequence[Any]) -> Groups | None:
    return None if groups is None else [_indices(group, columns) for group in groups]


def count(model: Any, attribute: str) -> int | None:
    value = getattr(model, attribute, None)
    return None if value is None else int(value)


def describe(model: Any, columns: Sequence[Any]) -> ModelSummary:
    """The summary, with the model in readable form."""
    text = model.describe() if hasattr(model, "describe") else _foreign_text(model, columns)
    lines = text.splitlines()
    if len(lines) > MAX_LINES:
        text = "\n".join([*lines[:MAX_LINES], f"... and {len(lines) - MAX_LINES:,} more lines"])
    formula = model.formula() if hasattr(model, "formula") else None
    terms = getattr(model, "terms_", None) if formula else None
    return dataclasses.replace(summarise(model, columns), text=text, formula=formula, terms=terms)


def _indices(names: Iterable[Any], columns: Sequence[Any]) -> tuple[int, ...]:
    """A model that saw an array gives indices already."""
    return tuple(columns.index(name) if name in columns else int(name) for name in names)


def _foreign_size(model: Any) -> int | None:
    """Tree nodes, coefficients or support vectors of a scikit-learn model."""
    if hasattr(model, "named_steps"):
        return _foreign_size(model[-1])
    if hasattr(model, "tree_"):
        return int(model.tree_.node_count)
    if hasattr(model, "estimators_"):
        members = getattr(model.estimators_, "flat", model.estimators_)  # boosting holds an array
        sizes = [_foreign_size(member) for member in members]
        return None if None in sizes else sum(filter(None, sizes))
    for numbers in ("coef_", "support_", "feature_log_prob_", "theta_"):
        if isinstance(values := getattr(model, numbers, None), np.ndarray):
            return values.size
    return None


def _foreign_text(model: Any, columns: Sequence[Any]) -> str:
    if hasattr(model, "named_steps"):
        try:
            return _foreign_text(model[-1], model[:-1].get_feature_names_out())
        except AttributeError:  # a step that does not name its columns
            return repr(model)
    names = [str(name) for name in columns]
    if hasattr(model, "tree_"):
        from sklearn.tree import export_text

        return export_text(model, feature_names=names, max_depth=MAX_LINES)
    if np.ndim(getattr(model, "coef_", 0)) in (1, 2):
        heading, numbers = "Coefficients", np.atleast_2d(model.coef_)
    elif hasattr(model, "feature_importances_"):
        heading, numbers = "Importances", np.atleast_2d(model.feature_importances_)
    else:
        return repr(model)
    lines = (
        f"{name}: {' '.join(f'{number:.3g}' for number in row)}"
        for name, row in zip(names, np.transpose(numbers), strict=True)
    )
    return "\n".join([repr(model), f"{heading}:", *lines])
