"""Guided variation: find blocks in remembered examples, and hand them to the operators.

docs/guided.md gives the method and the reason for each constant.
"""

import math
import time
from collections.abc import Collection, Sequence
from typing import Protocol

import numpy as np

from linkagelab.data.encoding import Encoder
from linkagelab.xcs.memory import Memory
from linkagelab.xcs.system import ClassifierSystem
from linkagelab.xcs.variation import make_operators

FIRST_ROWS, ROWS_PER_BIT = 2_000, 20  # for each attribute, and each bit that it takes to name one
FIRST_EFFORT = 0.1
GROWTH = 3  # of the sample, the effort and the wait, after a search that leaves errors
LEAST_WAIT, SETTLED_WAIT = 30_000, 128_000
USUAL_WORK = 20_000 * 20  # rules times attributes; beyond it, a step slows in proportion
BINNED_COST = 5  # of searching a binned column, with its smooth terms, against any other
REVIEW_INTERVAL, REVIEW_ROWS = 10_000, 200
SOLVED, PROGRESS, DRIFT = 0.99, 0.1, 0.2
EXACT_ROWS, EXACT_MUTATION = 250, 0.1
DROP_RATE = 0.3  # how often an offspring loses an exact block that hardly any group holds
RECOVERY = 30_000  # the steps that a default fit leaves a restarted population
NEVER = 2**62

Blocks = Sequence[Sequence[int]]


class FoundBlocks(Protocol):
    @property
    def groups(self) -> Blocks:
        """The sets of attributes that interact."""

    @property
    def blocks(self) -> Blocks:
        """A partition of their attributes."""

    @property
    def exact(self) -> bool:
        """Whether those attributes account for every label."""


class BlockFinder(Protocol):
    def __call__(
        self,
        codes: np.ndarray,
        sizes: np.ndarray,
        labels: np.ndarray,
        rng: np.random.Generator,
        /,
        *,
        numeric: np.ndarray,
        effort: float,
    ) -> FoundBlocks: ...


class Guide:
    """Decides when to search, and what the operators make of the result."""

    blocks: Blocks
    due: int  # the step of the next review
    recovered = 0  # the step by which the population has grown back after its last restart
    _exact: bool
    _next_search: int
    _best_accuracy: float
    _earlier_accuracy: float  # when a search was last due

    def __init__(
        self,
        system: ClassifierSystem,
        memory: Memory,
        blockwise: Collection[str],
        specify_rate: float,
        mutation_rate: float,
        source: np.random.Generator,
        blocks: Blocks | BlockFinder,
    ) -> None:
        self.memory, self.blockwise, self.source = memory, blockwise, source
        self.specify_rate, self.mutation_rate = specify_rate, mutation_rate
        self.seconds = 0.0
        self._begin(system)
        if callable(blocks):
            self._find_blocks = blocks
        else:
            self.due = NEVER
            self._use_exact(system, blocks, groups=[])

    def review(self, system: ClassifierSystem, encoder: Encoder) -> None:
        """Call when `due` steps are done."""
        start = time.thread_time()
        accuracy = 1 - self.memory.recent_error(system, REVIEW_ROWS)
        if accuracy < self._best_accuracy - DRIFT:
            self._begin(system)
        else:
            self._best_accuracy = max(self._best_accuracy, accuracy)
            if system.steps >= self._next_search:
                progressing = self._exact and accuracy > self._earlier_accuracy + PROGRESS
                if not self._wait or not (progressing or accuracy >= SOLVED):
                    self._search(system, encoder)
                self._next_search, self._earlier_accuracy = system.steps + self._wait, accuracy
            self.due = system.steps + REVIEW_INTERVAL
        self.seconds += time.thread_time() - start

    def _begin(self, system: ClassifierSystem) -> None:
        """As plain XCS, until enough examples from now on are remembered."""
        attributes = system.n_attributes
        self._use_partial(system, [])
        wanted = int(ROWS_PER_BIT * attributes * math.log2(attributes))
        self._rows = min(max(FIRST_ROWS, wanted), self.memory.capacity)
        self._effort, self._wait, self._best_accuracy = FIRST_EFFORT, 0, 0.0
        self._since = self.memory.seen
        steps_per_row = self.memory.steps_per_example(system.n_actions)
        self.due = self._next_search = system.steps + self._rows * steps_per_row

    def _search(self, system: ClassifierSystem, encoder: Encoder) -> None:
        fresh = self.memory.seen - self._since
        codes, labels, complete = self.memory.examples(min(self._rows, fresh))
        if not len(labels):
            return
        numeric = np.array([*(column.numeric for column in encoder.columns), False])
        sizes, width = np.append(encoder.sizes, system.n_actions), codes.shape[1]
        found = self._find_blocks(
            codes, sizes[:width], labels, self.source, numeric=numeric[:width], effort=self._effort
        )
        blocks, groups = (_within(s, system.n_attributes) for s in (found.blocks, found.groups))
        # A search costs a usual step's time for each cell and pair of classes: learn for as long.
        step_cost = max(system.settings.population_size * system.n_attributes / USUAL_WORK, 1)
        binned = sum(column.is_binned for column in encoder.columns)
        cells = len(codes) * (width + (BINNED_COST - 1) * binned)
        cost = int(cells * system.n_actions / 2 / step_cost)
        self._wait = max(GROWTH * self._wait, cost, LEAST_WAIT)
        if found.exact and complete and blocks and len(labels) >= EXACT_ROWS:
            self._wait = max(self._wait, SETTLED_WAIT)
            self._use_exact(system, blocks, groups)
        else:
            self._rows, self._effort = GROWTH * self._rows, min(GROWTH * self._effort, 1.0)
            self._use_partial(system, blocks)

    def _use_partial(self, system: ClassifierSystem, blocks: Blocks) -> None:
        self.blocks, self._exact = blocks, False
        self.set_operators(system)

    def _use_exact(self, system: ClassifierSystem, blocks: Blocks, groups: Blocks) -> None:
        """Start over with blocks that explain every example, from the accurate rules."""
        if not (self._exact and blocks == self.blocks):
            self.blocks, self._groups, self._exact = blocks, groups, True
            self.set_operators(system)
            settings = system.settings
            accurate = system.filtered(
                settings.subsumption_threshold, float(settings.error_threshold)
            )
            system.keep_only(np.unique(accurate))
            self.recovered = system.steps + RECOVERY if system.steps else 0

    def set_operators(self, system: ClassifierSystem) -> None:
        """Partial blocks are kept whole, but rule no attribute out."""
        blocks, mutation_rate = self.blocks, self.mutation_rate
        rates = np.full(system.n_attributes, self.specify_rate)
        if not self._exact:
            blocks = [block for block in blocks if len(block) > 1]
        if self._exact and "covering" in self.blockwise:
            rates[:] = 0
            for block in blocks:
                memberships = [block[0] in group for group in self._groups]
                rates[list(block)] = np.mean(memberships) if memberships else self.specify_rate
        values = system.layout.marker - system.layout.start
        all_binary = all(values[list(block)].max() <= 2 for block in blocks)
        if self._exact and all_binary and "mutation" in self.blockwise:
            mutation_rate *= EXACT_MUTATION
        operators = make_operators(rates, mutation_rate, blocks, self.blockwise)
        if self._exact and self._groups and "mutation" in self.blockwise:
            operators = operators._replace(drop_rate=DROP_RATE * (1 - rates))
        system.operators = operators


def _within(sets: Blocks, n_attributes: int) -> Blocks:
    """Without the action's column."""
    kept = (tuple(j for j in members if j < n_attributes) for members in sets)
    return [members for members in kept if members]
