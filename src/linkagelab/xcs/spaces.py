"""Gymnasium's spaces as XCS sees them: observations as codes, and actions by number."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import Env, Space, spaces

from linkagelab.data.columns import MAX_CATEGORIES, Column
from linkagelab.data.encoding import Encoder

MAX_ACTIONS = 1_000
UNBOUNDED = 1e30  # environments write "no bound" as infinity or as the largest float
SURVEY_STEPS = 1_000


class ObservationCoder:
    """Each number of an observation is an attribute. A Box's get bins of equal width."""

    def __init__(self, env: Env[Any, Any], max_bins: int, source: np.random.Generator) -> None:
        self.space = env.observation_space
        low, high, whole, self._ordered = map(
            np.concatenate, zip(*_ranges(self.space), strict=True)
        )
        if (low < -UNBOUNDED).any() or (high > UNBOUNDED).any():
            seen = np.array([_flat(self.space, each) for each in _survey(env, source)])
            low = np.where(low < -UNBOUNDED, seen.min(axis=0), low)
            high = np.where(high > UNBOUNDED, seen.max(axis=0), high)
        listed = whole & (~self._ordered | (high - low < max_bins))
        self._sizes = np.where(listed, high - low + 1, np.where(high > low, max_bins, 1))
        if self._sizes.max() > MAX_CATEGORIES:
            raise ValueError(f"An observation may take at most {MAX_CATEGORIES:,} discrete values.")
        self._low = low - listed / 2
        self._width = np.where(listed | (high == low), 1, (high - low) / max_bins)
        self.encoder = Encoder(tuple(self._column(j, each) for j, each in enumerate(listed)))

    def _column(self, j: int, listed: bool) -> Column:
        edges = self._low[j] + self._width[j] * np.arange(1, self._sizes[j] + 1)
        levels = tuple((edges - 0.5).astype(int).tolist()) if listed else ()
        numeric = bool(self._ordered[j]) and levels != (0, 1)
        return Column(j, numeric, levels, tuple(edges[:-1].tolist()) if numeric else ())

    def codes(self, observations: Any) -> np.ndarray:
        """A row for each observation. A Box's numbers beyond its bins fall into the outer ones."""
        if isinstance(self.space, spaces.Tuple | spaces.Dict):
            observations = [_flat(self.space, each) for each in observations]
        numbers = np.asarray(observations, float).reshape(len(observations), -1)
        if numbers.shape[1] == len(self._sizes):
            bins = np.ceil((numbers - self._low) / self._width) - 1
            codes = np.minimum(np.maximum(bins, 0), self._sizes - 1)
            if ((codes == bins) | self._ordered & (bins == bins)).all():
                return codes.astype(np.uint16, order="C")
        raise ValueError(f"An observation does not lie in the agent's space, {self.space}.")


def _parts(space: Space[Any]) -> Any:
    return space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space)  # type: ignore[arg-type]


def _ranges(space: Space[Any]) -> Iterator[tuple[np.ndarray, ...]]:
    """For each number: its lowest and highest value, whether it is whole, and whether ordered."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for _, part in _parts(space):
            yield from _ranges(part)
        return
    low: Any
    high: Any
    if isinstance(space, spaces.Box):
        low, high = space.low, space.high
    elif isinstance(space, spaces.Discrete):
        low, high = space.start, space.start + space.n - 1
    elif isinstance(space, spaces.MultiDiscrete):
        low, high = space.start, space.start + space.nvec - 1
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape), np.ones(space.shape)
    else:
        raise ValueError(f"XCS needs observations of a fixed size, which {space} does not give.")
    whole, ordered = np.dtype(space.dtype).kind != "f", isinstance(space, spaces.Box)
    bounds = (np.ravel(bound).astype(float) for bound in (low, high))
    yield *bounds, np.full(np.size(low), whole), np.full(np.size(low), ordered)


def _flat(space: Space[Any], observation: Any) -> np.ndarray:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return np.concatenate([_flat(part, observation[key]) for key, part in _parts(space)])
    return np.ravel(observation).astype(float)


def _survey(env: Env[Any, Any], source: np.random.Generator) -> Iterator[Any]:
    """Observations under random actions, which stand in for the bounds that a space lacks."""
    actions = list_actions(env.action_space)
    observation, _ = env.reset(seed=int(source.integers(2**32)))
    for choice in source.integers(len(actions), size=SURVEY_STEPS):
        yield observation
        observation, _, terminated, truncated, _ = env.step(actions[choice])
        if terminated or truncated:
            yield observation
            observation, _ = env.reset()


def list_actions(space: Space[Any]) -> list[Any]:
    """All of a discrete space's actions, as its environment takes them."""
    if not isinstance(space, spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary):
        raise ValueError(f"XCS needs discrete actions; this environment's are {space}.")
    ((low, high, _, _),) = _ranges(space)
    if np.prod(high - low + 1) > MAX_ACTIONS:
        raise ValueError(f"{space} has more than the limit of {MAX_ACTIONS:,} actions.")
    actions = (low + list(np.ndindex(*(high - low + 1).astype(int)))).astype(space.dtype)
    if isinstance(space, spaces.Discrete):
        return list(actions.ravel().tolist())
    return list(actions.reshape(-1, *space.shape))
