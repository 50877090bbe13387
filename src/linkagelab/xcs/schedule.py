"""Builds a classifier system from its parameters, and does its chores when they fall due."""

import pkgutil
from dataclasses import fields
from itertools import combinations

import numpy as np

from linkagelab.data.encoding import Encoder
from linkagelab.xcs import settings as kinds
from linkagelab.xcs.conditions import make_layout
from linkagelab.xcs.guidance import Blocks, Guide
from linkagelab.xcs.parameters import XCSParameters, kernel_settings, variation_rates
from linkagelab.xcs.system import ClassifierSystem
from linkagelab.xcs.variation import make_operators

MAX_RUN = 10_000  # steps between chances for Ctrl-C
RECOMBINATION = {"none": kinds.NONE, "one-point": kinds.ONE_POINT, "two-point": kinds.TWO_POINT}
BLOCK_FINDER = "linkagelab.interactions.groups:find_linkage"  # imported only if a run uses it


class Schedule:
    """Chores fall due at fixed step counts, so how steps are cut into calls changes nothing."""

    def __init__(
        self,
        parameters: XCSParameters,
        encoder: Encoder,
        n_actions: int,
        source: np.random.Generator,
    ) -> None:
        _check_blocks(parameters, len(encoder.columns))
        # A copy, since an estimator and a schedule that held each other would be freed late.
        parameters = XCSParameters(
            **{f.name: getattr(parameters, f.name) for f in fields(XCSParameters)}
        )
        self.parameters, self.encoder, self.n_actions = parameters, encoder, n_actions
        self._source = source
        self.system = self._make_system(encoder)
        self.guide = None
        if parameters.crossover == "guided":
            rates = variation_rates(parameters, encoder.columns, n_actions)
            given, (own,) = parameters.blocks, source.spawn(1)
            blocks = pkgutil.resolve_name(BLOCK_FINDER) if given is None else given
            self.guide = Guide(self.system, parameters.blockwise, *rates, own, blocks)

    @property
    def blocks(self) -> Blocks:
        return self.guide.blocks if self.guide else _informed_blocks(self.parameters)

    @property
    def links(self) -> list[tuple[int, int]]:
        within = (pair for block in self.blocks for pair in combinations(sorted(block), 2))
        return self.system.links() or sorted(within)

    def next_run(self) -> int:
        """Do what is due before the next step. Returns how many steps may follow in one run."""
        system, guide, parameters = self.system, self.guide, self.parameters
        if guide and system.steps == guide.due:
            guide.review(system, self.encoder)
        since_model = system.steps % parameters.model_interval
        if system.steps and not since_model:
            system.tidy()
            if parameters.crossover in ("ecga", "boa"):
                filtered = system.filtered(parameters.model_experience, parameters.model_error)
                system.remodel(parameters.crossover, filtered, parameters.local_sample)
        until_review = guide.due - system.steps if guide else MAX_RUN
        return min(MAX_RUN, parameters.model_interval - since_model, until_review)

    def widen(self, encoder: Encoder) -> None:
        """Carry the population over to an encoder that knows more values."""
        pairs = zip(self.encoder.columns, encoder.columns, strict=True)
        system = self._make_system(encoder)
        system.succeed(self.system, [old.codes_in(new) for old, new in pairs])
        self.encoder, self.system = encoder, system
        if self.guide:
            rates = variation_rates(self.parameters, encoder.columns, self.n_actions)
            self.guide.specify_rate = rates[0]
            self.guide.equip(system)

    def _make_system(self, encoder: Encoder) -> ClassifierSystem:
        parameters = self.parameters
        specify_rate, mutation_rate = variation_rates(parameters, encoder.columns, self.n_actions)
        rates = np.full(len(encoder.columns), specify_rate)
        return ClassifierSystem(
            make_layout(encoder.columns, self.n_actions),
            kernel_settings(parameters),
            RECOMBINATION.get(parameters.crossover, kinds.BLOCKWISE),
            make_operators(rates, mutation_rate, _informed_blocks(parameters), ["crossover"]),
            self._source,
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
