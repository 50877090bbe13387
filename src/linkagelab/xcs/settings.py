"""The parameters of XCS as kernels see them, under the symbols of the literature."""

from typing import NamedTuple

import numpy as np

REWARD = np.float32(1000)  # for the right action; a wrong one earns 0

# Ways to recombine. Uniform crossover is block-wise, with each attribute a block.
NONE, BLOCKWISE, ONE_POINT, TWO_POINT, CUSTOM, COPY_GROUPS, SAMPLE_NETWORK = range(7)


class Settings(NamedTuple):
    population_size: int  # N
    learning_rate: np.float32  # beta
    accuracy_falloff: np.float32  # alpha
    error_threshold: np.float32  # epsilon_0
    accuracy_power: int  # nu
    ga_threshold: float  # theta_GA
    crossover_rate: float  # chi
    deletion_threshold: int  # theta_del
    deletion_fraction: np.float32  # delta
    subsumption_threshold: int  # theta_sub
    rank_scale: float  # the geometric scale of tau
    free_mutation: bool
    mcmc_steps: int
    roulette: bool  # selection; tournaments otherwise
    action_set_subsumption: bool
    gradient: bool
    inverse_variance: bool  # mixing; by fitness alone otherwise
