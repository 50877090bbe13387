"""BOA's Bayesian network with decision graphs, learned greedily by splits and merges.

The score is the Bayesian-Dirichlet metric with unit priors, less log2(n) / 2 bits a leaf. A graph
is held as a table from its parents' values to leaves, so splits and merges only relabel entries.
"""

import math
from typing import NamedTuple

import numpy as np

from linkagelab.kernels.bits import cardinality, popcount
from linkagelab.kernels.jit import inline, routine
from linkagelab.xcs.model import MAX_PARENTS, Network, make_network, no_parents

CELLS = 2**MAX_PARENTS
LEAF_BYTES = 256 << 20  # learning stops when the leaves fill this much memory
CALL_WORDS = 2**26  # words that one call of the kernel reads, about: Ctrl-C waits for it
SPLIT, MERGE = 0, 1


class Leaves(NamedTuple):
    """A pool of leaves. Column -1 of `counts` is for all the leaf's rules."""

    rules: np.ndarray  # by leaf, a bitset over the sample
    counts: np.ndarray  # leaf, variable: its rules with that variable 1; those whose target is 1
    best_split: np.ndarray
    split_gain: np.ndarray


class Graphs(NamedTuple):
    """All by target variable."""

    parents: np.ndarray
    n_parents: np.ndarray
    may_split: np.ndarray  # target, variable: a parent already, or free to become one
    reaches: np.ndarray  # target, variable: the variable is the target or a descendant
    leaf_of: np.ndarray
    leaves: np.ndarray
    n_leaves: np.ndarray
    gain: np.ndarray  # of the best operation
    operation: np.ndarray  # its kind, then (leaf, variable) or the places of two leaves


def learn_network(columns: np.ndarray) -> Network:
    count, words = len(columns) - 1, columns.shape[1]
    capacity = max(min(count * 2 * CELLS, LEAF_BYTES // (8 * (words + count))), count)
    leaves = Leaves(
        rules=np.empty((capacity, words), np.uint64),
        counts=np.empty((capacity, count + 1, 2), np.int32),
        best_split=np.empty(capacity, np.int64),
        split_gain=np.empty(capacity),
    )
    roots = np.repeat(np.arange(count), CELLS).reshape(count, CELLS)
    graphs = Graphs(
        parents=no_parents(count),
        n_parents=np.zeros(count, np.int64),
        may_split=~np.eye(count, count + 1, dtype=bool),
        reaches=np.eye(count, dtype=bool),
        leaf_of=roots,
        leaves=roots.copy(),
        n_leaves=np.ones(count, np.int64),
        gain=np.zeros(count),
        operation=np.zeros((count, 3), np.int64),
    )
    log_factorial = np.zeros(int(cardinality(columns[-1])) + 2)
    _fill_log_factorials(log_factorial)
    batch = max(CALL_WORDS // (count * (words + count)), 1)
    for first in range(0, count, batch):
        _plant(columns, graphs, leaves, log_factorial, first, min(first + batch, count))
    new_leaf = count
    while new_leaf < capacity and graphs.gain.max() > 0:
        new_leaf = _grow(columns, graphs, leaves, log_factorial, new_leaf, batch)
    used = np.sort(graphs.leaves[np.arange(CELLS) < graphs.n_leaves[:, None]])
    number = np.zeros(capacity, np.uint32)
    number[used] = np.arange(len(used))
    total, ones = leaves.counts[used, -1].T
    ancestors = graphs.reaches.sum(axis=0) - 1
    return make_network(graphs.parents, ancestors, number[graphs.leaf_of], ones / total)


@routine
def _fill_log_factorials(log_factorial: np.ndarray) -> None:
    for k in range(1, len(log_factorial)):
        log_factorial[k] = log_factorial[k - 1] + math.log(k)


@routine
def _plant(
    columns: np.ndarray,
    graphs: Graphs,
    leaves: Leaves,
    log_factorial: np.ndarray,
    first: int,
    end: int,
) -> None:
    """Start these variables' graphs, with one leaf each."""
    for target in range(first, end):
        for word in range(columns.shape[1]):
            leaves.rules[target, word] = columns[-1, word]
        _count(columns, graphs, leaves, target, target)
        leaves.best_split[target] = -1
        _plan(graphs, leaves, target, log_factorial)


@routine
def _grow(
    columns: np.ndarray,
    graphs: Graphs,
    leaves: Leaves,
    log_factorial: np.ndarray,
    new_leaf: int,
    operations: int,
) -> int:
    """Apply the best operation of all graphs, up to so many times. Returns the next free leaf."""
    count = len(graphs.gain)
    for _ in range(operations):
        target = 0
        for other in range(count):
            if graphs.gain[other] > graphs.gain[target]:
                target = other
        if graphs.gain[target] <= 0 or new_leaf == len(leaves.rules):
            break
        first, second = graphs.operation[target, 1], graphs.operation[target, 2]
        if graphs.operation[target, 0] == MERGE:
            _merge(graphs, leaves, target, first, second)
        elif graphs.may_split[target, second]:  # else another graph's split now forbids it
            _split(columns, graphs, leaves, target, first, second, new_leaf)
            new_leaf += 1
        _plan(graphs, leaves, target, log_factorial)
    return new_leaf


@inline
def _count(columns: np.ndarray, graphs: Graphs, leaves: Leaves, target: int, leaf: int) -> None:
    rules, targets = leaves.rules[leaf], columns[target]
    for variable in range(len(columns)):
        total = ones = 0
        if graphs.may_split[target, variable]:
            column = columns[variable]
            for word in range(len(rules)):
                total += popcount(rules[word] & column[word])
                ones += popcount(rules[word] & column[word] & targets[word])
        leaves.counts[leaf, variable, 0], leaves.counts[leaf, variable, 1] = total, ones


@inline
def _score(total: int, ones: int, log_factorial: np.ndarray) -> float:
    """A leaf's log marginal likelihood."""
    return float(log_factorial[ones] + log_factorial[total - ones] - log_factorial[total + 1])


@inline
def _find_split(
    graphs: Graphs, leaves: Leaves, target: int, leaf: int, log_factorial: np.ndarray
) -> None:
    total, ones = leaves.counts[leaf, -1, 0], leaves.counts[leaf, -1, 1]
    whole = _score(total, ones, log_factorial)
    leaves.best_split[leaf], leaves.split_gain[leaf] = len(graphs.gain), 0.0
    for variable in range(len(graphs.gain)):
        if graphs.may_split[target, variable]:
            part, part_ones = leaves.counts[leaf, variable, 0], leaves.counts[leaf, variable, 1]
            gain = _score(part, part_ones, log_factorial) - whole
            gain += _score(total - part, ones - part_ones, log_factorial)
            if gain > leaves.split_gain[leaf]:
                leaves.best_split[leaf], leaves.split_gain[leaf] = variable, gain


@routine
def _plan(graphs: Graphs, leaves: Leaves, target: int, log_factorial: np.ndarray) -> None:
    """Find a graph's best split or, if none raises the score, its best merge."""
    penalty = math.log(len(log_factorial) - 2) / 2
    best, operation = 1e-9, (SPLIT, -1, -1)
    own = graphs.leaves[target, : graphs.n_leaves[target]]
    for i in range(len(own)):
        leaf = own[i]
        if leaves.best_split[leaf] < 0 or not graphs.may_split[target, leaves.best_split[leaf]]:
            _find_split(graphs, leaves, target, leaf, log_factorial)
        if leaves.split_gain[leaf] - penalty > best:
            best = leaves.split_gain[leaf] - penalty
            operation = (SPLIT, leaf, leaves.best_split[leaf])
    if operation[1] < 0:
        for i in range(len(own)):
            total, ones = leaves.counts[own[i], -1, 0], leaves.counts[own[i], -1, 1]
            apart = _score(total, ones, log_factorial) - penalty
            for j in range(i):
                more, more_ones = leaves.counts[own[j], -1, 0], leaves.counts[own[j], -1, 1]
                gain = _score(total + more, ones + more_ones, log_factorial) - apart
                gain -= _score(more, more_ones, log_factorial)
                if gain > best:
                    best, operation = gain, (MERGE, j, i)
    graphs.gain[target] = best if operation[1] >= 0 else 0.0
    for i in range(3):
        graphs.operation[target, i] = operation[i]


@inline
def _split(
    columns: np.ndarray,
    graphs: Graphs,
    leaves: Leaves,
    target: int,
    leaf: int,
    variable: int,
    new_leaf: int,
) -> None:
    """The new leaf takes the rules in which the variable is 1."""
    mask = 1 << _place_of(graphs, target, variable)
    for cell in range(CELLS):
        moves = (graphs.leaf_of[target, cell] == leaf) & (cell & mask != 0)
        graphs.leaf_of[target, cell] = new_leaf if moves else graphs.leaf_of[target, cell]
    stay, leave, column = leaves.rules[leaf], leaves.rules[new_leaf], columns[variable]
    for word in range(len(stay)):
        leave[word] = stay[word] & column[word]
        stay[word] ^= leave[word]
    _count(columns, graphs, leaves, target, new_leaf)
    _pool_counts(leaves, leaf, new_leaf, -1)
    leaves.best_split[new_leaf] = -1
    graphs.leaves[target, graphs.n_leaves[target]] = new_leaf
    graphs.n_leaves[target] += 1


@inline
def _merge(graphs: Graphs, leaves: Leaves, target: int, first: int, second: int) -> None:
    kept, dropped = graphs.leaves[target, first], graphs.leaves[target, second]
    for cell in range(CELLS):
        leaf = graphs.leaf_of[target, cell]
        graphs.leaf_of[target, cell] = kept if leaf == dropped else leaf
    for word in range(leaves.rules.shape[1]):
        leaves.rules[kept, word] |= leaves.rules[dropped, word]
    _pool_counts(leaves, kept, dropped, 1)
    graphs.n_leaves[target] -= 1
    graphs.leaves[target, second] = graphs.leaves[target, graphs.n_leaves[target]]


@inline
def _pool_counts(leaves: Leaves, leaf: int, other: int, sign: int) -> None:
    for variable in range(leaves.counts.shape[1]):
        for kind in range(2):
            leaves.counts[leaf, variable, kind] += sign * leaves.counts[other, variable, kind]
    leaves.best_split[leaf] = -1


@inline
def _place_of(graphs: Graphs, target: int, parent: int) -> int:
    """The parent's place. A new parent rules out all splits that would close a cycle."""
    place = graphs.n_parents[target]
    for known in range(place):
        if graphs.parents[target, known] == parent:
            return known
    graphs.parents[target, place] = parent
    graphs.n_parents[target] += 1
    count = len(graphs.gain)
    for ancestor in range(count):
        if graphs.reaches[ancestor, parent] and not graphs.reaches[ancestor, target]:
            for variable in range(count):
                graphs.reaches[ancestor, variable] |= graphs.reaches[target, variable]
                graphs.may_split[ancestor, variable] &= not graphs.reaches[target, variable]
    if place + 1 == MAX_PARENTS:
        for variable in range(count):
            graphs.may_split[target, variable] = False
        for known in range(MAX_PARENTS):
            graphs.may_split[target, graphs.parents[target, known]] = True
    return int(place)
