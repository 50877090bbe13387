"""The numbers that an experiment asks for by name, beyond accuracy."""

from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import numpy as np

from linkagelab.pipeline.origins.shapes import Stream, StreamRows
from linkagelab.problems.spec import REWARD

Measure = Callable[[Any], float | None]


def measure(model: Any, names: Iterable[str], known: dict[str, Measure]) -> dict[str, float]:
    """A name that is not `known` is an attribute or a method of the learner.

    A measure that this learner lacks is left out, as is one that is not finite.
    """
    known = {"generality": _generality} | known
    values = {name: known[name](model) if name in known else _own(model, name) for name in names}
    return {name: float(v) for name, v in values.items() if v is not None and np.isfinite(v)}


def stream_measures(stream: Stream, step: int) -> dict[str, Measure]:
    return {
        "system_error": lambda model: _system_error(model, stream.test(step)),
        "optimal_share": lambda model: _optimal_share(model, stream),
    }


def _own(model: Any, name: str) -> float | None:
    value = getattr(model[-1] if hasattr(model, "named_steps") else model, name, None)
    value = value() if callable(value) else value
    if value is not None and not isinstance(value, Real | np.bool_):
        raise ValueError(f"the measure {name} must be a number, not {type(value).__name__}")
    return None if value is None else float(value)


def _generality(model: Any) -> float | None:
    specificity = getattr(model, "specificity_", None)
    return None if specificity is None else 1 - specificity


def _system_error(model: Any, test: StreamRows) -> float | None:
    """How far the greedy action's predicted payoff is from its reward, as a share of the range."""
    if not hasattr(model, "predict_payoff"):
        return None
    payoffs = np.nan_to_num(model.predict_payoff(test.rows))
    rewards = test.rewards
    if rewards is None:
        rewards = REWARD * (test.labels[:, None] == model.classes_)
    errors = np.abs(payoffs - rewards)[np.arange(len(payoffs)), payoffs.argmax(axis=1)]
    return np.average(errors, weights=test.weights) / REWARD


def _optimal_share(model: Any, stream: Stream) -> float | None:
    """%[O]. The learner lists its rules, and never sees the optimal ones."""
    if stream.optimal_rules is None or not hasattr(model, "rules"):
        return None
    optimal, n_columns = stream.optimal_rules(), len(stream.info.columns)
    rules = model.rules(compact=False).iloc[:, : n_columns + 1].to_numpy().tolist()
    present = {("".join(map(str, condition)), action) for *condition, action in rules}
    return len(optimal & present) / len(optimal)
