"""The latest examples whose class XCS has found out, for guidance and for compacting rules."""

from typing import NamedTuple

import numpy as np

MAX_EXAMPLES = 2**14
MAX_CELLS = 2**24


class Memory(NamedTuple):
    codes: np.ndarray  # a ring whose length is a power of two
    labels: np.ndarray
    seen: np.ndarray  # one number


def make_memory(n_attributes: int) -> Memory:
    rows = min(MAX_EXAMPLES, 1 << (MAX_CELLS // n_attributes).bit_length() - 1)
    return Memory(
        np.zeros((rows, n_attributes), np.uint16), np.zeros(rows, np.int64), np.zeros(1, np.int64)
    )


def remember(memory: Memory, codes: np.ndarray, labels: np.ndarray) -> None:
    capacity = len(memory.labels)
    while len(labels):
        start = int(memory.seen[0]) % capacity
        count = min(len(labels), capacity - start)
        memory.codes[start : start + count], codes = codes[:count], codes[count:]
        memory.labels[start : start + count], labels = labels[:count], labels[count:]
        memory.seen[0] += count


def latest(memory: Memory, count: int = MAX_EXAMPLES) -> tuple[np.ndarray, np.ndarray]:
    seen, capacity = int(memory.seen[0]), len(memory.labels)
    rows = np.arange(seen - min(seen, capacity, count), seen) % capacity
    return memory.codes[rows], memory.labels[rows]


def distinct(codes: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each example once: a row that is drawn again is no new evidence."""
    examples = np.column_stack([codes, labels.astype(np.uint16)])
    first = np.sort(np.unique(examples.view(f"V{2 * examples.shape[1]}"), return_index=True)[1])
    return codes[first], labels[first]
