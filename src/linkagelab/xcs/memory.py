"""The latest steps, for guidance, for moving bins and for compacting rules. None is replayed."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linkagelab.xcs.settings import REWARD
from linkagelab.xcs.system import ClassifierSystem

USUAL_STEPS, STEPS_PER_ATTRIBUTE, MAX_CELLS = 2**14, 200, 2**24
MAX_PAYOFF_LEVELS = 32


class Examples(NamedTuple):
    """Distinct labelled rows. A last column beyond the attributes holds the action."""

    codes: np.ndarray
    labels: np.ndarray
    complete: bool  # whether the labels say all that the rules have to predict


class Memory(ABC):
    """Ring buffers of one length. `numbers` holds each binned attribute's raw values."""

    def __init__(self, n_attributes: int) -> None:
        wanted = max(USUAL_STEPS, STEPS_PER_ATTRIBUTE * n_attributes)
        self.capacity, self.seen = min(wanted, MAX_CELLS // n_attributes), 0
        self.codes = np.zeros((self.capacity, n_attributes), np.uint16)
        self.actions = np.zeros(self.capacity, np.int64)
        self.payoffs = np.zeros(self.capacity, np.float32)
        self.numbers: dict[int, np.ndarray] = {}

    def remember(
        self,
        codes: np.ndarray,
        actions: np.ndarray,
        payoffs: np.ndarray,
        numbers: Mapping[int, np.ndarray],
    ) -> None:
        for j in numbers.keys() - self.numbers.keys():
            self.numbers[j] = np.full(self.capacity, np.nan)
        pairs: list[tuple[np.ndarray, np.ndarray]]
        pairs = [(self.codes, codes), (self.actions, actions), (self.payoffs, payoffs)]
        pairs += [(self.numbers[j], values) for j, values in numbers.items()]
        done = 0
        while done < len(codes):
            start = self.seen % self.capacity
            count = min(len(codes) - done, self.capacity - start)
            for ring, values in pairs:
                ring[start : start + count] = values[done : done + count]
            self.seen += count
            done += count

    def latest(self, count: int) -> np.ndarray:
        """The places in the buffers of at most so many steps, the oldest first."""
        first = self.seen - min(self.seen, self.capacity, count)
        return np.arange(first, self.seen) % self.capacity

    def recent_error(self, system: ClassifierSystem, count: int) -> float:
        places = self.latest(count)
        errors = self.errors(system.payoffs(self.codes[places]), places)
        return float(errors.mean()) if len(places) else 1.0

    @abstractmethod
    def errors(self, predicted: np.ndarray, places: np.ndarray) -> np.ndarray:
        """How wrong these prediction arrays are for those steps, from 0 to about 1."""

    @abstractmethod
    def examples(self, count: int) -> Examples:
        """What a search for blocks learns from."""

    @abstractmethod
    def best_actions(self, system: ClassifierSystem) -> Examples:
        """What compacted rules have to get right."""

    @abstractmethod
    def steps_per_example(self, n_actions: int) -> int: ...


class LabelMemory(Memory):
    """Steps that revealed their input's class, which stands as their action."""

    def errors(self, predicted: np.ndarray, places: np.ndarray) -> np.ndarray:
        return (predicted.argmax(axis=1) != self.actions[places]).astype(float)

    def examples(self, count: int) -> Examples:
        places = self.latest(count)
        return _distinct(self.codes[places], self.actions[places], True)

    def best_actions(self, system: ClassifierSystem) -> Examples:
        return self.examples(USUAL_STEPS)

    def steps_per_example(self, n_actions: int) -> int:
        return n_actions if n_actions > 2 else 1


class PayoffMemory(Memory):
    """Steps with the action tried and its payoff, which does not tell the best action."""

    def errors(self, predicted: np.ndarray, places: np.ndarray) -> np.ndarray:
        expected = predicted[np.arange(len(places)), self.actions[places]]
        return abs(expected - self.payoffs[places]) / float(REWARD)

    def examples(self, count: int) -> Examples:
        """A few payoff levels are classes. Of more, only the side of the median is kept."""
        places = self.latest(count)
        payoffs = self.payoffs[places]
        levels, labels = np.unique(payoffs, return_inverse=True)
        if not (few := len(levels) <= MAX_PAYOFF_LEVELS):
            labels = (payoffs > np.median(payoffs)).astype(np.int64)
        codes = np.column_stack([self.codes[places], self.actions[places].astype(np.uint16)])
        return _distinct(codes, labels, few)

    def best_actions(self, system: ClassifierSystem) -> Examples:
        codes = self.codes[self.latest(USUAL_STEPS)]
        return _distinct(codes, system.payoffs(codes).argmax(axis=1), False)

    def steps_per_example(self, n_actions: int) -> int:
        return 1


def _distinct(codes: np.ndarray, labels: np.ndarray, complete: bool) -> Examples:
    """Each example once: a row that is drawn again is no new evidence."""
    examples = np.column_stack([codes, labels.astype(np.uint16)])
    first = np.sort(np.unique(examples.view(f"V{2 * examples.shape[1]}"), return_index=True)[1])
    return Examples(codes[first], labels[first], complete)
