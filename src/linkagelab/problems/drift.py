"""Concept drift: a problem whose labels change at given steps, while its blocks stay."""

import numpy as np

from linkagelab.problems.hierarchical import Problem


class DriftedProblem(Problem):
    """The problem after so many changes of its concept."""

    def __init__(self, problem: Problem, changes: int) -> None:
        super().__init__(problem.spec)
        self._shift = changes if self.spec.drift == "labels" else 0
        self._negated = np.zeros(self.n_bits, np.uint8)
        if self.spec.drift == "bit":
            for change in range(changes):
                self._negated[self.blocks[change % len(self.blocks)][0]] ^= 1

    def bits(self, rows: np.ndarray) -> np.ndarray:
        return super().bits(rows) ^ self._negated

    def label(self, rows: np.ndarray) -> np.ndarray:
        return (super().label(rows) + self._shift) % len(self.classes)
