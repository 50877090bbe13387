"""Text columns that were coded together, against one vocabulary, get their own words back."""

from itertools import pairwise

import numpy as np

from linkagelab.kernels.jit import routine


def split_vocabulary(
    codes: np.ndarray, height: int, word_of: np.ndarray
) -> tuple[np.ndarray, list[slice]]:
    """Cell `codes[column, row]` stands for the word `word_of[code]`, in the first `height` rows.

    Returns the words that the columns hold, and each column's span among them. `codes` is changed
    to count within those spans, by first appearance.
    """
    held, starts = np.empty(codes.size, np.int32), np.zeros(len(codes) + 1, np.int64)
    _renumber(codes, height, word_of, np.full(len(word_of), -1, np.int32), held, starts)
    return held[: starts[-1]], [slice(*ends) for ends in pairwise(starts.tolist())]


@routine
def _renumber(
    codes: np.ndarray,
    height: int,
    word_of: np.ndarray,
    places: np.ndarray,
    held: np.ndarray,
    starts: np.ndarray,
) -> None:
    """List each column's own words in `held`, from its start on, and number its rows by them."""
    count = 0
    for column in range(len(codes)):
        first = count
        for row in range(height):
            word = np.uint32(word_of[codes[column, row]])
            if places[word] < first:
                places[word], held[count] = count, word
                count += 1
            codes[column, row] = places[word] - first
        starts[column + 1] = count
