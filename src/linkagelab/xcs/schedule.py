"""Builds a classifier system from its parameters, and runs its periodic tasks."""

import pkgutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from itertools import combinations

import numpy as np

from linkagelab.data.encoding import Encoder
from linkagelab.xcs import settings as kinds
from linkagelab.xcs.batches import BATCH_ROWS
from linkagelab.xcs.bins import refined
from linkagelab.xcs.conditions import make_layout
from linkagelab.xcs.guidance import Blocks, Guide
from linkagelab.xcs.memory import Memory
from linkagelab.xcs.parameters import (
    XCSParameters,
    custom_functions,
    kernel_settings,
    variation_rates,
)
from linkagelab.xcs.system import ClassifierSystem
from linkagelab.xcs.variation import make_operators

FIRST_RUN, MAX_RUN, RUN_SECONDS = 64, 10_000, 0.1  # Ctrl-C waits for the end of a run of steps
FIRST_REFINEMENT = 8_000  # the step at which bins first move; they do again at each doubling
RECOMBINATION = {"none": kinds.NONE, "one-point": kinds.ONE_POINT, "two-point": kinds.TWO_POINT}
BLOCK_FINDER = "linkagelab.interactions.blocks:find_linkage"  # imported only if a run uses it


class Schedule:
    """Tasks fall due at fixed step counts, so how steps are cut into calls changes nothing."""

    def __init__(
        self,
        parameters: XCSParameters,
        encoder: Encoder,
        n_actions: int,
        memory: Memory,
        source: np.random.Generator,
        multi_step: bool = False,
    ) -> None:
        _check_blocks(parameters, len(encoder.columns))
        # A copy, since an estimator and a schedule that held each other would be freed late.
        parameters = XCSParameters(
            **{f.name: getattr(parameters, f.name) for f in fields(XCSParameters)}
        )
        self.parameters, self.encoder, self.n_actions = parameters, encoder, n_actions
        self.memory, self._source, self._multi_step = memory, source, multi_step
        self._longest_run, self._next_refinement = FIRST_RUN, FIRST_REFINEMENT
        self.system = self._make_system(encoder)
        self.guide = None
        if parameters.crossover == "guided":
            rates = self._rates(encoder)
            given, (own,) = parameters.blocks, source.spawn(1)
            blocks = pkgutil.resolve_name(BLOCK_FINDER) if given is None else given
            self.guide = Guide(self.system, memory, parameters.blockwise, *rates, own, blocks)

    @property
    def blocks(self) -> Blocks:
        return self.guide.blocks if self.guide else _informed_blocks(self.parameters)

    @property
    def links(self) -> list[tuple[int, int]]:
        within = (pair for block in self.blocks for pair in combinations(sorted(block), 2))
        return self.system.links() or sorted(within)

    @contextmanager
    def run(self) -> Iterator[int]:
        """Do the tasks that are due, and say how many steps may follow in one run.

        Runs are kept short by the clock, which changes no result.
        """
        until_tasks = self._do_tasks()
        before, start = self.system.steps, time.perf_counter()
        yield min(until_tasks, self._longest_run)
        seconds = max(time.perf_counter() - start, 1e-9)
        affordable = int((self.system.steps - before) * RUN_SECONDS / seconds)
        least = BATCH_ROWS if self.system.batched else 1  # a shorter batch is hardly quicker
        self._longest_run = max(min(affordable, 8 * self._longest_run, MAX_RUN), least)

    def _do_tasks(self) -> int:
        """Returns the steps until the next are due."""
        system, guide, parameters = self.system, self.guide, self.parameters
        if system.steps == self._next_refinement:
            if self.memory.numbers and self.memory.seen:
                self.encoder = refined(self.encoder, system, self.memory)
            self._next_refinement *= 2
        if guide and system.steps == guide.due:
            guide.review(system, self.encoder)
        since_model = system.steps % parameters.model_interval
        if system.steps and not since_model:
            system.defragment()
            if parameters.crossover in ("ecga", "boa"):
                filtered = system.filtered(parameters.model_experience, parameters.model_error)
                if system.recombination == kinds.BLOCKWISE:  # the first model slows the steps
                    self._longest_run = FIRST_RUN
                system.remodel(parameters.crossover, filtered, parameters.local_sample)
        until_review = guide.due - system.steps if guide else MAX_RUN
        until_model = parameters.model_interval - since_model
        return min(until_model, until_review, self._next_refinement - system.steps)

    def widen(self, encoder: Encoder) -> None:
        """Carry the population over to an encoder that knows more values."""
        pairs = zip(self.encoder.columns, encoder.columns, strict=True)
        system = self._make_system(encoder)
        new_codes = [old.codes_in(new) for old, new in pairs]
        system.take_over(self.system, new_codes)
        for field, codes in enumerate(new_codes):
            self.memory.codes[:, field] = codes[self.memory.codes[:, field]]
        self.encoder, self.system = encoder, system
        if self.guide:
            self.guide.specify_rate, _ = self._rates(encoder)
            self.guide.set_operators(system)

    def _rates(self, encoder: Encoder) -> tuple[float, float]:
        return variation_rates(self.parameters, encoder.columns, self.n_actions, self._multi_step)

    def _make_system(self, encoder: Encoder) -> ClassifierSystem:
        parameters = self.parameters
        specify_rate, mutation_rate = self._rates(encoder)
        rates = np.full(len(encoder.columns), specify_rate)
        functions = custom_functions(parameters)
        recombination = RECOMBINATION.get(parameters.crossover, kinds.BLOCKWISE)
        return ClassifierSystem(
            make_layout(encoder.columns, self.n_actions),
            kernel_settings(parameters, self.n_actions, self._multi_step),
            kinds.CUSTOM if "crossover" in functions else recombination,
            make_operators(rates, mutation_rate, _informed_blocks(parameters), ["crossover"]),
            functions,
            self._source,
            self._multi_step,
        )


def _informed_blocks(parameters: XCSParameters) -> Blocks:
    blocks = parameters.blocks
    return blocks if parameters.crossover == "informed" and blocks is not None else []


def _check_blocks(parameters: XCSParameters, n_attributes: int) -> None:
    if parameters.blocks is None:
        if parameters.crossover == "informed":
            raise ValueError('crossover="informed" needs `blocks`: lists of column indices.')
        return
    named = [j for block in parameters.blocks for j in block]
    if len(set(named)) < len(named) or max(named, default=0) >= n_attributes:
        raise ValueError(f"`blocks` must be disjoint lists of column indices below {n_attributes}.")
