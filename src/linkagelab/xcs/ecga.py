"""ECGA's marginal product model, learned greedily by minimum description length."""

import math

import numpy as np

from linkagelab.kernels.bits import cardinality, count_common
from linkagelab.kernels.jit import routine
from linkagelab.xcs.model import MAX_PARENTS, Network, make_network, no_parents

MAX_GROUP = MAX_PARENTS + 1


def learn_groups(columns: np.ndarray) -> list[list[int]]:
    """Merge the two groups that shorten the description most, until no merge does."""
    everyone = columns[-1]
    n = int(cardinality(everyone))
    groups = [[variable] for variable in range(len(columns) - 1)]
    # For each group, a bitset of rules for each combination of its values that occurs.
    cells = [np.stack([everyone & ~column, column]) for column in columns[:-1]]
    data_bits = np.array([_data_bits(own, columns[-1:], n) for own in cells])
    saving = np.zeros((len(groups), len(groups)))

    def weigh(a: int, b: int) -> None:
        entries = 2 ** len(groups[a]), 2 ** len(groups[b])
        if groups[b] and a != b and len(groups[a]) + len(groups[b]) <= MAX_GROUP:
            model_bits = math.log2(n + 1) * (entries[0] - 1) * (entries[1] - 1)
            joint = _data_bits(cells[a], cells[b], n)
            saving[a, b] = data_bits[a] + data_bits[b] - joint - model_bits

    for a in range(len(groups)):
        for b in range(a):
            weigh(a, b)
    while saving.max() > 0:
        a, b = divmod(int(saving.argmax()), len(groups))
        data_bits[a] = _data_bits(cells[a], cells[b], n)
        product = (cells[a][:, None] & cells[b]).reshape(-1, len(everyone))
        cells[a] = product[product.any(axis=1)]
        groups[a], groups[b] = sorted(groups[a] + groups[b]), []
        saving[[a, b]] = saving[:, [a, b]] = 0
        for other in range(len(groups)):
            weigh(a, other)
    return sorted(group for group in groups if group)


@routine
def _data_bits(first: np.ndarray, second: np.ndarray, n: int) -> float:
    """n times the entropy of the joint distribution of two groups."""
    bits = 0.0
    for i in range(len(first)):
        for j in range(len(second)):
            count = count_common(first[i], second[j])
            if count:
                bits += count * math.log2(n / count)
    return bits


def as_network(groups: list[list[int]], columns: np.ndarray) -> Network:
    """The same distribution by the chain rule, which MCMC can walk."""
    parents, ancestors = no_parents(len(columns) - 1), np.zeros(len(columns) - 1, int)
    leaf_of = np.zeros((len(parents), 2**MAX_PARENTS), int)
    probability: list[float] = []
    for group in groups:
        cells = columns[-1:]
        for place, variable in enumerate(group):
            parents[variable, :place], ancestors[variable] = group[:place], place
            leaf_of[variable, : len(cells)] = len(probability) + np.arange(len(cells))
            cells = np.concatenate([cells & ~columns[variable], cells & columns[variable]])
            zeros, ones = cardinality(cells).reshape(2, -1)
            probability += np.where(zeros + ones, ones / (zeros + ones).clip(1), 0.5).tolist()
    return make_network(parents, ancestors, leaf_of, np.array(probability))
