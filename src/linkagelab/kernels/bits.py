"""Bitsets as arrays of 64-bit words: item i is bit i % 64 of word i // 64."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import lower_builtin, type_callable

from linkagelab.kernels.jit import inline

ZERO = np.uint64(0)
ONE = np.uint64(1)


def pack(flags: np.ndarray) -> np.ndarray:
    """Pack the last axis of a Boolean array into words, padded with zeros."""
    packed = np.packbits(np.ascontiguousarray(flags), axis=-1, bitorder="little")
    words = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def unpack(words: np.ndarray) -> np.ndarray:
    """The inverse of `pack`, with the padding."""
    return np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little").view(bool)


def cardinality(bitsets: np.ndarray) -> np.ndarray:
    """The number of items in each bitset along the last axis."""
    return np.bitwise_count(bitsets).sum(axis=-1, dtype=np.int64)


@inline
def bit(item: int) -> np.uint64:
    """The mask of an item within its word."""
    return ONE << np.uint64(item & 63)


@inline
def count_common(first: np.ndarray, second: np.ndarray) -> int:
    """The size of the intersection of two bitsets."""
    count = 0
    for word in range(len(first)):
        count += popcount(first[word] & second[word])
    return count


def popcount(word: np.uint64) -> int:
    """The number of set bits. One instruction within a kernel."""
    return int(word).bit_count()


def lowest_bit(word: np.uint64) -> int:
    """The position of the lowest set bit, or 64. One instruction within a kernel."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


@type_callable(popcount)
@type_callable(lowest_bit)
def _word_to_integer(_: Any) -> Any:
    return lambda word: types.int64 if word == types.uint64 else None


@lower_builtin(popcount, types.uint64)
def _lower_popcount(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(args[0])


@lower_builtin(lowest_bit, types.uint64)
def _lower_lowest_bit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.cttz(args[0], context.get_constant(types.boolean, False))
