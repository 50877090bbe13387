"""The kernel of all exhaustive scans: weighted sizes of the intersections of two lists of bitsets.

Each word of 64 rows has one weight. Four bitsets meet four at a time, and their 16 sums stay in
vector registers. That block is written in LLVM's portable IR, since no loop compiles to it.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from linkagelab.kernels.jit import kernel, routine

LANES = 8  # words of a vector; a bitset has a whole number of vectors
BLOCK = 4
MAX_WEIGHT = 2**15 - 1


@kernel
def aligned_bitsets(count: int, n_words: int) -> np.ndarray:
    """Empty bitsets, none of whose vectors straddles two cache lines."""
    words = np.zeros(count * n_words + LANES, np.uint64)
    start = (LANES - np.int64(words.ctypes.data) // 8 % LANES) % LANES
    return words[start : start + count * n_words].reshape(count, n_words)


@kernel
def tally_space(left: int, right: int) -> np.ndarray:
    """Room for `tally_into`, which writes whole blocks."""
    return np.empty((-(-left // BLOCK) * BLOCK, -(-right // BLOCK) * BLOCK), np.int32)


@routine
def tally_into(left: np.ndarray, right: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """`out[i, j]` becomes the weight of the rows in both `left[i]` and `right[j]`.

    The weights are 16-bit integers, and the sums must fit 32 bits. Few `left` bitsets are best.
    """
    for j in range(0, len(right), BLOCK):
        for i in range(0, len(left), BLOCK):
            _block(left, right, weights, out, i, j)


@kernel
def tallies(left: np.ndarray, right: np.ndarray, weights: np.ndarray) -> np.ndarray:
    out = tally_space(len(left), len(right))
    tally_into(left, right, weights, out)
    return out[: len(left), : len(right)]


def _block(
    left: np.ndarray, right: np.ndarray, weights: np.ndarray, out: np.ndarray, i: int, j: int
) -> None:
    """As the interpreter runs it."""
    sums = np.bitwise_count(left[i : i + BLOCK, None] & right[j : j + BLOCK]) @ weights.astype(int)
    out[i : i + len(sums), j : j + sums.shape[1]] = sums


_BITSETS = types.uint64[:, ::1]
_ARGUMENTS = (_BITSETS, _BITSETS, types.int16[::1], types.int32[:, ::1], types.int64, types.int64)
_WORDS = ir.VectorType(ir.IntType(64), LANES)
_SUMS = ir.VectorType(ir.IntType(32), 2 * LANES)


@type_callable(_block)
def _type_block(_: Any) -> Any:
    return lambda left, right, weights, out, i, j: types.none(*_ARGUMENTS)


@lower_builtin(_block, *_ARGUMENTS)
def _lower_block(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    left, right, weights, out = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, args[:4], strict=False)
    )
    i, j = args[4:]
    index = i.type

    def row(array: Any, first: Any, k: int) -> Any:
        """Past the last row, the last."""
        count, width = cgutils.unpack_tuple(builder, array.shape)
        wanted, last = builder.add(first, index(k)), builder.sub(count, index(1))
        chosen = builder.select(builder.icmp_signed("<", wanted, last), wanted, last)
        return builder.gep(array.data, [builder.mul(chosen, width)])

    def vector(pointer: Any, offset: Any, kind: Any) -> Any:
        return builder.bitcast(builder.gep(pointer, [offset]), kind.as_pointer())

    def shuffle(first: Any, second: Any, lanes: Any) -> Any:
        mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
        return builder.shuffle_vector(first, second, mask)

    popcount = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_WORDS, [_WORDS]), f"llvm.ctpop.v{LANES}i64"
    )
    rows = [
        [row(array, first, k) for k in range(BLOCK)] for array, first in ((left, i), (right, j))
    ]
    sums = [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in range(BLOCK**2)]
    with cgutils.for_range_slice(builder, index(0), weights.nitems, index(LANES)) as (w, _):
        short = builder.load(vector(weights.data, w, ir.VectorType(ir.IntType(16), LANES)), align=2)
        weight = builder.sext(shuffle(short, short, [k // 2 for k in range(2 * LANES)]), _SUMS)
        xs, ys = ([builder.load(vector(p, w, _WORDS), align=8) for p in side] for side in rows)
        for k, total in enumerate(sums):
            counts = builder.call(popcount, [builder.and_(xs[k // BLOCK], ys[k % BLOCK])])
            weighted = builder.mul(builder.bitcast(counts, _SUMS), weight)
            builder.store(builder.add(builder.load(total), weighted), total)
    # Add neighbouring lanes, two vectors into one, until each sum has a lane. Odd lanes start at 0.
    even, odd = range(0, 4 * LANES, 2), range(1, 4 * LANES, 2)
    level = [builder.load(total) for total in sums]
    level = [shuffle(a, b, even) for a, b in zip(level[::2], level[1::2], strict=True)]
    while len(level) > 1:
        pairs = zip(level[::2], level[1::2], strict=True)
        level = [builder.add(shuffle(a, b, even), shuffle(a, b, odd)) for a, b in pairs]
    for k in range(BLOCK):
        part = shuffle(level[0], level[0], range(k * BLOCK, (k + 1) * BLOCK))
        builder.store(part, vector(row(out, i, k), j, part.type), align=4)
    return context.get_dummy_value()
