"""Seeding, and a SplitMix64 generator for kernels with its state in a small array."""

import math

import numpy as np
from sklearn.utils import check_random_state

from linkagelab.kernels.jit import inline

RandomState = int | np.random.RandomState | None
_TINY = 1e-20  # an exponential of 0 would succeed even with probability 0
_BITS_OF_SQRT_HALF = np.sqrt(0.5).view(np.int64)


def generator(random_state: RandomState) -> np.random.Generator:
    """The NumPy generator for an estimator's `random_state`."""
    return np.random.default_rng(
        check_random_state(random_state).randint(2**32, size=4, dtype="u4")
    )


def kernel_state(source: np.random.Generator) -> np.ndarray:
    """A state for the functions below: the counter, and the bits of a spare exponential draw."""
    counter = source.integers(2**64, dtype=np.uint64)
    return np.array([counter, np.float64(source.standard_exponential()).view(np.uint64)])


@inline
def scramble(word: np.uint64) -> np.uint64:
    """A bijective hash of one word."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def random_word(rng: np.ndarray) -> np.uint64:
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    return scramble(rng[0])


@inline
def uniform(rng: np.ndarray) -> np.float64:
    """A number in [0, 1)."""
    return np.int64(random_word(rng) >> np.uint64(11)) * np.float64(2.0**-53)


@inline
def below(rng: np.ndarray, limit: int) -> int:
    """An integer in [0, limit), for a limit under 2**32."""
    return int(np.int64(((random_word(rng) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)))


def geometric_scale(probability: float) -> float:
    """What `geometric` takes, for this probability of success."""
    if probability in (0, 1):
        return 0.0 if probability else 1e300
    return -1 / math.log1p(-probability)


@inline
def geometric(rng: np.ndarray, scale: float) -> int:
    """The failures before the first success.

    Callers branch on the result, so each call prepares the next one's logarithm.
    """
    exponential = np.uint64(rng[1]).view(np.float64)
    rng[1] = np.float64(_TINY - _log(1.0 - uniform(rng))).view(np.uint64)
    return int(min(exponential * scale, 2.0**40))


@inline
def _log(x: np.float64) -> np.float64:
    """The natural logarithm within 1e-9. A call to `math.log` would spill all registers."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _BITS_OF_SQRT_HALF) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    square = s * s
    series = (
        2
        + square * (2 / 3 + square * (2 / 5))
        + square * square * square * (2 / 7 + square * (2 / 9))
    )
    return exponent * math.log(2) + s * series
