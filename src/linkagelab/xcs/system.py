"""One classifier system over plain codes: its state, and the tasks between runs of steps."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from linkagelab.kernels.bits import cardinality
from linkagelab.kernels.random import kernel_state
from linkagelab.xcs import boa, ecga
from linkagelab.xcs.batches import BATCH_ROWS, WIDE_GENOME, InputBatch, make_batch
from linkagelab.xcs.conditions import Layout, genome_of, read_genes, write_genes
from linkagelab.xcs.custom import CustomFunctions
from linkagelab.xcs.evolution import Breeder
from linkagelab.xcs.learning import SystemState, learn_rows
from linkagelab.xcs.matching import make_sets, predict_payoffs
from linkagelab.xcs.model import (
    MAX_PARENTS,
    PopulationModel,
    columns_of,
    empty_model,
    encoded_sample,
    make_encoding,
)
from linkagelab.xcs.population import living, make_population, refill
from linkagelab.xcs.sampling import make_sampler
from linkagelab.xcs.settings import COPY_GROUPS, REWARD, SAMPLE_NETWORK, Settings
from linkagelab.xcs.variation import Operators

CALL_RULES = 2**26  # rules times rows in one call of a kernel: Ctrl-C waits for it


class ClassifierSystem:
    def __init__(
        self,
        layout: Layout,
        settings: Settings,
        recombination: int,
        operators: Operators,
        functions: Mapping[str, Any],
        source: np.random.Generator,
        multi_step: bool,
    ) -> None:
        self.layout, self.settings, self.operators = layout, settings, operators
        self.n_attributes = len(layout.start) - 1
        self.n_actions = int(layout.marker[-1] - layout.start[-1])
        capacity = settings.population_size + self.n_actions + 2
        self.batched = len(layout.field_of) > WIDE_GENOME and not multi_step
        first_indexed = int(layout.start[-1]) // 64 if self.batched else 0  # the action's field
        self.population = make_population(capacity, len(layout.field_of), first_indexed)
        self.rng = kernel_state(source)
        self._functions = CustomFunctions(functions, layout, capacity, source)
        self._edges = np.zeros((0, 2), int)  # between the model's variables
        self._sets = make_sets(self.population)
        self._breed_by(recombination, empty_model(make_encoding(layout)), local_sample=0)

    @property
    def steps(self) -> int:
        return int(self.population.totals[0].steps)

    @property
    def state(self) -> SystemState:
        breeder = Breeder(
            self.recombination, self.operators, self._functions.operators(), *self._parts
        )
        parts = self.population, self.layout, self._sets, breeder, self.settings
        return SystemState(*parts, self.rng)

    def learn(self, rows: np.ndarray, rewards: np.ndarray) -> np.ndarray:
        """One step a row, given what each action would earn. Returns the actions tried."""
        actions = np.empty(len(rows), np.int64)
        for part, batch in self._batches(rows, len(rows), learning=True):
            learn_rows(self.state, rows[part], batch, rewards[part], actions[part])
        return actions

    def payoffs(self, rows: np.ndarray, prior: np.ndarray | None = None) -> np.ndarray:
        """Each row's prediction array. `prior` is an action's payoff where no rule matches."""
        if prior is None:
            prior = np.full(self.n_actions, float(REWARD) / self.n_actions)
        payoffs = np.empty((len(rows), self.n_actions))
        state = self.population, self.layout, make_sets(self.population), self.settings
        most = CALL_RULES // len(self.population.rules)
        for part, batch in self._batches(rows, most, learning=False):
            predict_payoffs(*state, rows[part], batch, prior, payoffs[part])
        return payoffs

    def _batches(
        self, rows: np.ndarray, most: int, learning: bool
    ) -> Iterator[tuple[slice, InputBatch]]:
        size = BATCH_ROWS if self.batched else max(most, 1)
        for first in range(0, len(rows), size):
            part = slice(first, first + size)
            yield part, make_batch(self.population, self.layout, rows[part], learning)

    def specificity(self) -> float:
        population = self.population
        markers = population.genomes & self.layout.markers
        specified = cardinality(markers) @ population.rules["numerosity"]
        return float(specified / max(population.totals[0].numerosity, 1) / self.n_attributes)

    def genes(self) -> tuple[np.ndarray, np.ndarray]:
        """The rules' genes, as `read_genes` gives them, and their numbers."""
        slots = living(self.population)
        genes = np.empty((len(slots), len(self.layout.start), 2), np.int32)
        read_genes(self.layout, self.population.genomes[slots], genes)
        return genes, self.population.rules[slots]

    def take_over(self, old: "ClassifierSystem", new_codes: Sequence[np.ndarray]) -> None:
        """Take over from a system that knew fewer values, given each attribute's new codes."""
        genes, rules = old.genes()
        for field, codes in enumerate(new_codes):
            genes[:, field] = np.append(codes, -1)[genes[:, field]]
        genomes = np.zeros((len(genes), self.population.genomes.shape[1]), np.uint64)
        write_genes(self.layout, genes, genomes)
        refill(self.population, genomes, rules, old.steps)

    def keep_only(self, slots: np.ndarray) -> None:
        population = self.population
        refill(population, population.genomes[slots], population.rules[slots], self.steps)
        self._sets.matched[:] = 0

    def defragment(self) -> None:
        """Matching costs as much for an empty slot as for a rule, so close large gaps."""
        totals = self.population.totals[0]
        if totals.rules + 512 < 0.85 * totals.slots:
            self.keep_only(living(self.population))

    def filtered(self, min_experience: int, max_error: float) -> np.ndarray:
        """The slots of the experienced, low-error rules, each as often as its numerosity."""
        rules = self.population.rules
        passes = (rules["experience"] >= min_experience) & (rules["error"] <= max_error)
        return np.repeat(np.arange(len(rules)), rules["numerosity"] * passes)

    def remodel(self, method: str, slots: np.ndarray, local_sample: int) -> None:
        """From now on, breed by an ECGA or BOA model of these rules, if there are any."""
        if not len(slots):
            return
        encoding = make_encoding(self.layout, sample_values=local_sample > 0)
        sample = encoded_sample(self.population, slots, encoding, self.rng)
        columns, model = columns_of(sample, encoding), empty_model(encoding)
        if method == "boa":
            network = boa.learn_network(columns)
            self._breed_by(SAMPLE_NETWORK, model._replace(network=network), local_sample)
            self._edges = np.column_stack(
                [np.repeat(np.arange(len(columns) - 1), MAX_PARENTS), network.parents.ravel()]
            )
            return
        groups = ecga.learn_groups(columns)
        self._edges = np.array([pair for group in groups for pair in combinations(group, 2)])
        if self.settings.mcmc_steps:
            model = model._replace(network=ecga.as_network(groups, columns))
            self._breed_by(SAMPLE_NETWORK, model, local_sample)
        else:
            masks = np.array([genome_of(self.layout, encoding.position[group]) for group in groups])
            model = model._replace(sample=sample, groups=masks)
            self._breed_by(COPY_GROUPS, model, local_sample)

    def _breed_by(self, recombination: int, model: PopulationModel, local_sample: int) -> None:
        self.recombination = recombination
        winners = np.zeros(2 + local_sample, np.int64)
        offspring = np.zeros((2, self.population.genomes.shape[1]), np.uint64)
        self._parts = model, make_sampler(model, local_sample), winners, offspring

    def links(self) -> list[tuple[int, int]]:
        """The pairs of attributes whose bits the model links."""
        attributes = ({a // 2, b // 2} for a, b in self._edges.tolist())
        pairs = {(min(ends), max(ends)) for ends in attributes}
        return sorted((a, b) for a, b in pairs if a < b < self.n_attributes)
