"""Grows a C4.5 tree, then prunes it by pessimistic error with subtree raising."""

import math
from statistics import NormalDist

import numpy as np

from linkagelab.baselines.splitting import Scratch, best_test
from linkagelab.baselines.tree import (
    ATTRIBUTE,
    BRANCHES,
    CUT,
    FIRST_CHILD,
    LEAF,
    TOLERANCE,
    TrainingRows,
    Tree,
    count_classes,
    divide,
    misclassified,
    reachable,
    total,
)
from linkagelab.kernels.jit import inline, kernel, routine
from linkagelab.kernels.stopping import stoppable

_BRIEF_ROWS, _BRIEF_CELLS = 2_000, 100_000  # even a degenerate tree is then built in a moment
_SIMPLER_MARGIN = 0.1 + TOLERANCE  # the extra errors that a smaller tree may make


def build_tree(sample: TrainingRows, min_leaf: float, confidence: float) -> Tree:
    rows, weights = np.arange(len(sample.labels), dtype=np.int32), np.ones(len(sample.labels))
    limit = confidence, NormalDist().inv_cdf(1 - confidence)

    def build(stop: np.ndarray) -> Tree:
        tree = Tree(*_grow(sample, rows, weights, min_leaf, Scratch.allocate(sample, stop)))
        if not stop[0]:
            _collapse(tree, np.zeros(len(tree.nodes)))
            _prune(tree, sample, rows, weights, limit, stop)
        return tree

    brief = len(rows) <= _BRIEF_ROWS and sample.codes.size <= _BRIEF_CELLS
    return reachable(stoppable(build, brief))


@kernel
def _grow(
    sample: TrainingRows, rows: np.ndarray, weights: np.ndarray, min_leaf: float, scratch: Scratch
) -> tuple[np.ndarray, np.ndarray]:
    nodes, counts, size = np.zeros((64, 4), np.int64), np.zeros((64, sample.n_classes)), 1
    pending = [(0, rows, weights)]
    while pending and not scratch.stop[0]:
        node, rows, weights = pending.pop()
        count_classes(sample.labels, rows, weights, counts[node])
        attribute = LEAF
        large_enough = total(counts[node]) > 2 * min_leaf - TOLERANCE
        if large_enough and misclassified(counts[node]) > TOLERANCE:
            attribute = best_test(sample, rows, weights, min_leaf, scratch)
        nodes[node, ATTRIBUTE] = attribute
        if attribute == LEAF:
            continue
        branches = 2 if sample.numeric[attribute] else sample.sizes[attribute]
        nodes[node, CUT] = scratch.cuts[attribute]
        nodes[node, FIRST_CHILD], nodes[node, BRANCHES] = size, branches
        _push_branches(pending, sample.codes, nodes[node], rows, weights)
        size += branches
        if size > len(nodes):
            nodes, counts = _enlarged(nodes, 2 * size), _enlarged(counts, 2 * size)
    return nodes[:size], counts[:size]


@kernel
def _enlarged(array: np.ndarray, length: int) -> np.ndarray:
    larger = np.zeros((length, array.shape[1]), array.dtype)
    for i in range(len(array)):
        for j in range(array.shape[1]):
            larger[i, j] = array[i, j]
    return larger


@inline
def _make_leaf(node: np.ndarray) -> None:
    node[ATTRIBUTE], node[BRANCHES] = LEAF, 0


@inline
def _children(node: np.ndarray) -> range:
    return range(node[FIRST_CHILD], node[FIRST_CHILD] + node[BRANCHES])


@routine
def _collapse(tree: Tree, errors: np.ndarray) -> None:
    """Removes each subtree that makes no fewer training errors than a leaf would."""
    for node in range(len(errors) - 1, -1, -1):
        as_leaf = misclassified(tree.counts[node])
        errors[node] = as_leaf if tree.nodes[node, ATTRIBUTE] == LEAF else 0.0
        for child in _children(tree.nodes[node]):
            errors[node] += errors[child]
        if errors[node] >= as_leaf - 1e-3:
            _make_leaf(tree.nodes[node])


@kernel
def _prune(
    tree: Tree,
    sample: TrainingRows,
    rows: np.ndarray,
    weights: np.ndarray,
    limit: tuple[float, float],
    stop: np.ndarray,
) -> None:
    """From the leaves up, each subtree stays, becomes a leaf or yields to its largest branch."""
    nodes, counts = tree
    errors = np.zeros(len(nodes))
    pending = [(0, rows, weights)]
    while pending and not stop[0]:
        node, rows, weights = pending.pop()
        if node >= 0:  # on the way down; a node waits for its branches as ~node
            count_classes(sample.labels, rows, weights, counts[node])
            errors[node] = _pessimistic_errors(
                total(counts[node]), misclassified(counts[node]), limit
            )
            if nodes[node, ATTRIBUTE] != LEAF:
                pending.append((~node, rows, weights))
                _push_branches(pending, sample.codes, nodes[node], rows, weights)
            continue
        node = ~node
        largest, as_subtree = nodes[node, FIRST_CHILD], 0.0
        for child in _children(nodes[node]):
            as_subtree += errors[child]
            if total(counts[child]) > total(counts[largest]) - TOLERANCE:
                largest = child
        as_branch = errors[node]
        if nodes[largest, ATTRIBUTE] != LEAF:
            as_branch = _errors_below(nodes, largest, sample, rows, weights, limit, stop)
        if errors[node] < min(as_subtree, as_branch) + _SIMPLER_MARGIN:
            _make_leaf(nodes[node])
        elif as_branch < as_subtree + _SIMPLER_MARGIN:
            for field in range(nodes.shape[1]):
                nodes[node, field] = nodes[largest, field]
            pending.append((node, rows, weights))
        else:
            errors[node] = as_subtree


@kernel
def _errors_below(
    nodes: np.ndarray,
    top: int,
    sample: TrainingRows,
    rows: np.ndarray,
    weights: np.ndarray,
    limit: tuple[float, float],
    stop: np.ndarray,
) -> float:
    """The pessimistic errors of the subtree at `top` if it were given these rows."""
    errors, counts = 0.0, np.zeros(sample.n_classes)
    pending = [(top, rows, weights)]
    while pending and not stop[0]:
        node, rows, weights = pending.pop()
        if nodes[node, ATTRIBUTE] == LEAF:
            n = total(weights)
            right = _largest_class(sample.labels, rows, weights, counts)
            errors += _pessimistic_errors(n, n - right, limit)
        else:
            _push_branches(pending, sample.codes, nodes[node], rows, weights)
    return errors


@routine
def _largest_class(
    labels: np.ndarray, rows: np.ndarray, weights: np.ndarray, zeros: np.ndarray
) -> float:
    """Its weight. Only these rows' classes are touched in `zeros`, and are then cleared again."""
    largest = 0.0
    for i in range(len(rows)):
        zeros[labels[rows[i]]] += weights[i]
        largest = max(largest, zeros[labels[rows[i]]])
    for row in rows:
        zeros[labels[row]] = 0.0
    return largest


@kernel
def _push_branches(
    pending: list[tuple[int, np.ndarray, np.ndarray]],
    codes: np.ndarray,
    node: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
) -> None:
    rows, weights, bounds = divide(codes, node, rows, weights)
    for branch in range(node[BRANCHES]):
        low, high = bounds[branch], bounds[branch + 1]
        pending.append((node[FIRST_CHILD] + branch, rows[low:high], weights[low:high]))


@routine
def _pessimistic_errors(n: float, errors: float, limit: tuple[float, float]) -> float:
    """The upper confidence limit of a leaf's errors: exact for none, Wilson's from one on."""
    confidence, z = limit
    if n < TOLERANCE:
        return 0.0
    if errors >= 1:
        return _wilson_limit(n, errors, z)
    for_none = n * (1 - confidence ** (1 / n))
    return for_none + errors * (_wilson_limit(n, 1.0, z) - for_none)


@inline
def _wilson_limit(n: float, errors: float, z: float) -> float:
    if errors + 0.5 >= n:
        return max(n, errors)
    rate = (errors + 0.5) / n
    spread = z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
    return n * (rate + z * z / (2 * n) + spread) / (1 + z * z / n)
