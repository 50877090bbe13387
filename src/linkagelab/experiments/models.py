"""Reads off a fitted model whatever a report can say about it."""

from collections.abc import Iterable, Sequence
from typing import Any

from linkagelab.experiments.records import Groups, Model


def summarise(model: Any, columns: Sequence[Any]) -> Model:
    """The model's size and structure. `columns` are the names under which it saw the attributes."""
    index = {name: j for j, name in enumerate(columns)}

    def indexed(groups: Iterable[Iterable[Any]] | None) -> Groups | None:
        if groups is None:
            return None
        return [tuple(int(index.get(name, name)) for name in group) for group in groups]

    used = getattr(model, "attributes_used_", None)
    return Model(
        size=count(model, "model_size_"),
        groups=indexed(getattr(model, "groups_", None)),
        blocks=indexed(getattr(model, "blocks_", None)),
        nodes=count(model, "n_nodes_"),
        leaves=count(model, "n_leaves_"),
        attributes_used=None if used is None else sorted(int(index.get(j, j)) for j in used),
        machines=count(model, "n_machines_"),
        weights=count(model, "n_weights_"),
    )


def count(model: Any, attribute: str) -> int | None:
    value = getattr(model, attribute, None)
    return None if value is None else int(value)
