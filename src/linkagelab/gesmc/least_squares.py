"""Kernels that build and solve a surrogate's normal equations from joint counts."""

import numpy as np

from linkagelab.kernels.jit import inline, kernel, routine


@kernel
def cross_validate(
    counts: np.ndarray,
    kept: np.ndarray,
    added: np.ndarray,
    targets: np.ndarray,
    gram: np.ndarray,
    sums: np.ndarray,
    ridge: float,
    coefficients: np.ndarray,
) -> np.ndarray:
    """The squared error removed from each test fold. Fills in the coefficients that did it.

    `gram` and `sums` are the equations of all rows.
    """
    explained, train_gram = np.zeros(len(counts)), np.zeros(gram.shape)
    for fold in range(len(counts)):
        test_gram, test_sums = equations(counts[fold], kept, added[fold], targets)
        _subtract(gram, test_gram, train_gram)
        _subtract(sums, test_sums, coefficients[fold])
        solve(train_gram, coefficients[fold], ridge)
        explained[fold] = _explained(test_gram, test_sums, coefficients[fold])
    return explained


@kernel
def equations(
    counts: np.ndarray, kept: np.ndarray, added: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The normal equations: the Gram matrix's upper triangle, and the targets' sums.

    The model is one added group, then the kept schemata. `counts` and `added` count their rows
    jointly with each present schema and then with each class.
    """
    n_added, first_class, size = len(added), len(counts), len(added) + len(kept)
    gram, sums = np.zeros((size, size)), np.zeros((size, targets.shape[1]))
    for i in range(size):
        row = added[i] if i < n_added else counts[kept[i - n_added]]
        for j in range(max(i, n_added), size):
            gram[i, j] = row[kept[j - n_added]]
        for label in range(len(targets)):
            rows = row[first_class + label]
            if i < n_added:
                gram[i, i] += rows
            _add_multiple(sums[i], rows, targets[label])
    return gram, sums


@routine
def _subtract(whole: np.ndarray, part: np.ndarray, rest: np.ndarray) -> None:
    for i in range(whole.shape[0]):
        for j in range(whole.shape[1]):
            rest[i, j] = whole[i, j] - part[i, j]


@routine
def solve(gram: np.ndarray, sums: np.ndarray, ridge: float) -> None:
    """Replace `sums` by the coefficients, eliminating within the upper triangle of `gram`.

    A group's schemata share no row, so the first group's own block costs nothing.
    """
    size = len(gram)
    for i in range(size):
        gram[i, i] += ridge
        for j in range(i + 1, size):
            factor = -gram[i, j] / gram[i, i]
            _add_multiple(gram[j, j:], factor, gram[i, j:])
            _add_multiple(sums[j], factor, sums[i])
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            _add_multiple(sums[i], -gram[i, j], sums[j])
        for t in range(sums.shape[1]):
            sums[i, t] /= gram[i, i]


@routine
def _explained(gram: np.ndarray, sums: np.ndarray, solution: np.ndarray) -> float:
    """The squared error that the solution removes from the rows of these equations.

    Overwrites `sums`.
    """
    total = 0.0
    for i in range(len(gram)):
        _add_multiple(sums[i], -gram[i, i] / 2, solution[i])
        for j in range(i + 1, len(gram)):
            _add_multiple(sums[i], -gram[i, j], solution[j])
        for t in range(sums.shape[1]):
            total += 2 * solution[i, t] * sums[i, t]
    return total


@inline
def _add_multiple(total: np.ndarray, factor: float, row: np.ndarray) -> None:
    if factor != 0:
        for k in range(len(total)):
            total[k] += factor * row[k]
