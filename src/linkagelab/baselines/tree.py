"""A decision tree as arrays: how training rows divide at a node, and how new rows descend."""

from typing import NamedTuple

import numpy as np

from linkagelab.kernels.jit import inline, kernel, routine

LEAF = -1
MISSING = -1
NOMINAL = -1  # the cut of a node that has one branch for each value
TOLERANCE = 1e-6  # weights and scores closer than this are equal, as in J48

ATTRIBUTE, CUT, FIRST_CHILD, BRANCHES = range(4)  # the columns of `Tree.nodes`


class TrainingRows(NamedTuple):
    """The training rows. A number's code is its rank among the column's distinct numbers."""

    codes: np.ndarray  # attributes by rows
    labels: np.ndarray
    n_classes: int
    sizes: np.ndarray  # each attribute's count of codes
    numeric: np.ndarray
    numbers: np.ndarray  # the sorted distinct numbers of one numeric attribute after another
    starts: np.ndarray  # where each attribute's begin in `numbers`


class Tree(NamedTuple):
    """The root is node 0. Siblings are adjacent. Codes up to a node's cut take its first branch."""

    nodes: np.ndarray
    counts: np.ndarray  # the training weight of each class, at each node


@inline
def total(weights: np.ndarray) -> float:
    result = 0.0
    for weight in weights:
        result += weight
    return result


@inline
def misclassified(counts: np.ndarray) -> float:
    """The weight outside the largest class."""
    largest = 0.0
    for count in counts:
        largest = max(largest, count)
    return total(counts) - largest


@routine
def count_classes(
    labels: np.ndarray, rows: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> None:
    for label in range(len(counts)):
        counts[label] = 0.0
    for i in range(len(rows)):
        counts[labels[rows[i]]] += weights[i]


@inline
def _branch(code: int, cut: int) -> int:
    return code if cut == NOMINAL or code == MISSING else int(code > cut)


@kernel
def divide(
    codes: np.ndarray, node: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows and weights of all branches, and the bounds between branches.

    A row without a value goes down every branch, weighted by the branch's share of the rest.
    """
    column, cut, branches = codes[node[ATTRIBUTE]], node[CUT], node[BRANCHES]
    shares = np.zeros(branches)
    bounds = np.zeros(branches + 1, np.int64)
    unknown = 0
    for i in range(len(rows)):
        branch = _branch(column[rows[i]], cut)
        if branch == MISSING:
            unknown += 1
        else:
            shares[branch] += weights[i]
            bounds[branch + 1] += 1
    known = total(shares)
    ends = np.zeros(branches, np.int64)
    for branch in range(branches):
        shares[branch] = shares[branch] / known if known > TOLERANCE else 1 / branches
        ends[branch] = bounds[branch]
        bounds[branch + 1] += bounds[branch] + (unknown if shares[branch] > TOLERANCE else 0)
    new_rows, new_weights = np.empty(bounds[branches], np.int32), np.empty(bounds[branches])
    for i in range(len(rows)):
        branch = _branch(column[rows[i]], cut)
        if branch != MISSING:
            new_rows[ends[branch]], new_weights[ends[branch]] = rows[i], weights[i]
            ends[branch] += 1
            continue
        for branch in range(branches):
            if shares[branch] > TOLERANCE:
                new_rows[ends[branch]] = rows[i]
                new_weights[ends[branch]] = weights[i] * shares[branch]
                ends[branch] += 1
    return new_rows, new_weights, bounds


def reachable(tree: Tree) -> Tree:
    """The tree without the nodes that pruning cut off, in breadth-first order. Spoils `tree`."""
    kept = np.zeros(len(tree.nodes), np.int64)
    kept = kept[: _list_reachable(tree.nodes, kept)]
    return Tree(tree.nodes[kept], tree.counts[kept])


@routine
def _list_reachable(nodes: np.ndarray, kept: np.ndarray) -> int:
    """Returns their count, and points each to its first child's place in `kept`."""
    done, size = 0, 1
    while done < size:
        node = nodes[kept[done]]
        for branch in range(node[BRANCHES]):
            kept[size + branch] = node[FIRST_CHILD] + branch
        node[FIRST_CHILD] = size
        done, size = done + 1, size + node[BRANCHES]
    return size


@kernel
def probabilities(tree: Tree, thresholds: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A branch that no training row took answers as its parent would."""
    nodes, counts = tree
    result = np.zeros((len(values), counts.shape[1]))
    totals, weights = np.empty(len(nodes)), np.empty(len(nodes))
    pending = np.zeros(len(nodes), np.int64)
    for node in range(len(nodes)):
        totals[node] = total(counts[node])
    for row in range(len(values)):
        pending[0], weights[0], top = 0, 1.0, 1
        while top:
            top -= 1
            node, weight = pending[top], weights[top]
            while nodes[node, ATTRIBUTE] != LEAF:
                value, first = values[row, nodes[node, ATTRIBUTE]], nodes[node, FIRST_CHILD]
                if np.isnan(value):
                    for child in range(first, first + nodes[node, BRANCHES]):
                        if totals[child] > TOLERANCE:
                            pending[top], weights[top] = (
                                child,
                                weight * totals[child] / totals[node],
                            )
                            top += 1
                    weight = 0.0
                    break
                nominal = nodes[node, CUT] == NOMINAL
                child = first + (int(value) if nominal else int(value > thresholds[node]))
                if totals[child] <= TOLERANCE:
                    break
                node = child
            for label in range(counts.shape[1]):
                result[row, label] += weight * counts[node, label] / totals[node]
    return result
