"""Offspring from a model: global or local probabilities, sampled by PLS or by MCMC.

Encoded rules are handled eight at a time, as lanes: a word holds one variable, a byte a rule.
"""

from typing import NamedTuple

import numpy as np

from linkagelab.kernels.bits import ONE, ZERO, lowest_bit, popcount
from linkagelab.kernels.jit import inline, routine
from linkagelab.kernels.random import below, random_word, uniform
from linkagelab.xcs.conditions import Layout, generalise, has_bit, specify
from linkagelab.xcs.model import MAX_PARENTS, Encoding, Network, PopulationModel
from linkagelab.xcs.variation import adopt_input

_BYTE = np.uint64(255)
_ONES = np.uint64(0x0101010101010101)
_HIGH = np.uint64(32)
_MARGIN = np.float32(0.05)  # MCMC keeps all probabilities this far from 0 and 1


class Sampler(NamedTuple):
    """Working memory."""

    encoded: np.ndarray  # the two parents, which become the offspring; then the local rules
    bytes: np.ndarray  # by byte of a genome, that byte of each lane's rule
    lanes: np.ndarray  # by variable, and a last one that stays 0
    indices: np.ndarray  # by variable, the values of its parents
    counts: np.ndarray  # by leaf: local rules in the low half, those with a 1 in the high
    probability: np.ndarray  # by leaf


def make_sampler(model: PopulationModel, local_sample: int) -> Sampler:
    variables = len(model.encoding.position)
    return Sampler(
        encoded=np.zeros((2 + local_sample, len(model.encoding.markers)), np.uint64),
        bytes=np.zeros(8 * len(model.encoding.markers), np.uint64),
        lanes=np.zeros(variables + 1, np.uint64),
        indices=np.zeros(variables, np.uint64),
        counts=np.zeros(len(model.network.probability), np.uint64),
        probability=model.network.probability.copy(),
    )


@inline
def copy_groups(groups: np.ndarray, donors: np.ndarray, bits: np.ndarray, rng: np.ndarray) -> None:
    """Sample a marginal product model: each group comes from a random donor."""
    for word in range(len(bits)):
        bits[word] = ZERO
    for group in range(len(groups)):
        donor = np.uint64(below(rng, len(donors)))
        for word in range(len(bits)):
            bits[word] |= donors[donor, word] & groups[group, word]


@routine
def sample_network(
    network: Network, position: np.ndarray, sampler: Sampler, mcmc_steps: int, rng: np.ndarray
) -> None:
    """Replace the two encoded parents by offspring."""
    if len(sampler.encoded) > 2:
        _localise(network, position, sampler)
    if mcmc_steps:
        for child in range(2):
            _load(position, sampler.encoded[child : child + 1], sampler)
            _walk(network, sampler, mcmc_steps, rng)
            _store(position, sampler, sampler.encoded[child : child + 1])
    else:
        _sample_forward(network, sampler, rng)
        _store(position, sampler, sampler.encoded[:2])


@inline
def _load(position: np.ndarray, encoded: np.ndarray, sampler: Sampler) -> None:
    """Put up to eight rules into the lanes: first whole bytes, then a bit of each."""
    for byte in range(len(sampler.bytes)):
        sampler.bytes[byte] = ZERO
    for lane in range(len(encoded)):
        for word in range(encoded.shape[1]):
            bits = encoded[lane, word]
            for byte in range(8):
                value = bits >> np.uint64(8 * byte) & _BYTE
                sampler.bytes[np.uint64(8 * word + byte)] |= value << np.uint64(8 * lane)
    for variable in range(len(position)):
        place = np.uint64(position[variable])
        sampler.lanes[variable] = (
            sampler.bytes[place >> np.uint64(3)] >> (place & np.uint64(7)) & _ONES
        )


@inline
def _store(position: np.ndarray, sampler: Sampler, encoded: np.ndarray) -> None:
    """The inverse of `_load`."""
    for byte in range(len(sampler.bytes)):
        sampler.bytes[byte] = ZERO
    for variable in range(len(position)):
        place = np.uint64(position[variable])
        sampler.bytes[place >> np.uint64(3)] |= sampler.lanes[variable] << (place & np.uint64(7))
    for lane in range(len(encoded)):
        for word in range(encoded.shape[1]):
            bits = ZERO
            for byte in range(8):
                value = sampler.bytes[np.uint64(8 * word + byte)] >> np.uint64(8 * lane) & _BYTE
                bits |= value << np.uint64(8 * byte)
            encoded[lane, word] = bits


@inline
def _indices(network: Network, lanes: np.ndarray, variable: int) -> np.uint64:
    """In each lane, the values of the variable's parents."""
    indices = ZERO
    for place in range(MAX_PARENTS):
        indices |= lanes[network.parents[variable, place]] << np.uint64(place)
    return indices


@inline
def _localise(network: Network, position: np.ndarray, sampler: Sampler) -> None:
    """A leaf that local rules reach takes their frequency; any other keeps its global one."""
    roots, others = network.order[: network.roots], network.order[network.roots :]
    for first in range(2, len(sampler.encoded), 8):
        rules = sampler.encoded[first : first + 8]
        _load(position, rules, sampler)
        for i in range(len(roots)):
            high = np.uint64(popcount(sampler.lanes[roots[i]])) << _HIGH
            sampler.counts[network.leaf_of[roots[i], 0]] += np.uint64(len(rules)) | high
        for i in range(len(others)):
            sampler.indices[i] = _indices(network, sampler.lanes, others[i])
        for lane in range(len(rules)):
            shift = np.uint64(8 * lane)
            for i in range(len(others)):
                variable = others[i]
                leaf = network.leaf_of[variable, sampler.indices[i] >> shift & _BYTE]
                sampler.counts[leaf] += ONE | (sampler.lanes[variable] >> shift & ONE) << _HIGH
    for leaf in range(len(sampler.counts)):
        reached = np.float32(np.int32(sampler.counts[leaf] & np.uint64(2**31 - 1)))
        ones = np.float32(np.int32(sampler.counts[leaf] >> _HIGH))
        local, fallback = ones / max(reached, np.float32(1)), network.probability[leaf]
        sampler.probability[leaf] = local if reached > 0 else fallback
        sampler.counts[leaf] = ZERO


@inline
def _sample_forward(network: Network, sampler: Sampler, rng: np.ndarray) -> None:
    """Probabilistic logic sampling of two lanes."""
    for i in range(network.roots):
        _sample_variable(network, sampler, network.order[i], ZERO, rng)
    for i in range(network.roots, len(network.order)):
        variable = network.order[np.uint64(i)]
        _sample_variable(
            network, sampler, variable, _indices(network, sampler.lanes, variable), rng
        )


@inline
def _sample_variable(
    network: Network, sampler: Sampler, variable: int, indices: np.uint64, rng: np.ndarray
) -> None:
    noise = random_word(rng)
    first = sampler.probability[network.leaf_of[variable, indices & _BYTE]]
    second = sampler.probability[network.leaf_of[variable, indices >> np.uint64(8) & _BYTE]]
    sampler.lanes[variable] = _flip(first, noise) | _flip(second, noise >> _HIGH) << np.uint64(8)


@inline
def _flip(probability: np.float32, noise: np.uint64) -> np.uint64:
    """1 with this probability, from the lowest 24 bits of the noise."""
    draw = np.float32(np.int32(noise & np.uint64(2**24 - 1)))
    return np.uint64(draw < np.float32(2**24) * probability)


@inline
def _likelihood(
    network: Network, sampler: Sampler, variable: np.uint64, index: np.uint64
) -> np.float32:
    of_one = sampler.probability[network.leaf_of[variable, index]]
    of_value = abs(np.float32(np.int32(~sampler.lanes[variable] & ONE)) - of_one)
    return _MARGIN + (np.float32(1) - _MARGIN - _MARGIN) * of_value


@inline
def _walk(network: Network, sampler: Sampler, steps: int, rng: np.ndarray) -> None:
    """MCMC in the first lane: flip a random bit with probability after / (before + after)."""
    index = sampler.indices
    for variable in range(len(index)):
        index[variable] = _indices(network, sampler.lanes, variable) & _BYTE
    for _ in range(steps):
        flipped = np.uint64(below(rng, len(index)))
        family = range(network.child_edges[flipped], network.child_edges[flipped + ONE])
        before = np.float64(_likelihood(network, sampler, flipped, index[flipped]))
        odds = (1.0 - before) / before
        for edge in family:
            child, mask = np.uint64(network.children[edge, 0]), network.children[edge, 1]
            after = _likelihood(network, sampler, child, index[child] ^ np.uint64(mask))
            odds *= after / _likelihood(network, sampler, child, index[child])
        if uniform(rng) * (1.0 + odds) >= 1.0:
            sampler.lanes[flipped] ^= ONE
            for edge in family:
                index[network.children[edge, 0]] ^= np.uint64(network.children[edge, 1])


@inline
def decode(
    layout: Layout,
    encoding: Encoding,
    bits: np.ndarray,
    flip_class: bool,
    codes: np.ndarray,
    genome: np.ndarray,
    rng: np.ndarray,
) -> None:
    """Turn a parent's genome into the offspring that `bits` encode.

    An attribute in `encoding.flags` takes the sampled symbol. Any other takes only the sampled
    marker: where that specifies what the parent does not, the value comes from the input.
    """
    for word in range(len(bits)):
        flags = encoding.flags[word]
        specified = bits[word] & flags
        second = bits[word] & specified >> ONE
        first = (second ^ specified >> ONE) >> ONE
        others = genome[word] & ~(flags | flags >> ONE | flags >> np.uint64(2))
        genome[word] = others | specified | second | first
        changed = (bits[word] ^ genome[word]) & encoding.markers[word]
        while changed:
            position = 64 * word + lowest_bit(changed)
            field = int(layout.field_of[position])
            if has_bit(bits, position):
                adopt_input(layout, genome, field, int(codes[field]), rng)
            else:
                generalise(layout, genome, field)
            changed &= changed - ONE
    if encoding.binary_class:
        action = int(has_bit(bits, encoding.position[-1]) == flip_class)
        specify(layout, genome, len(codes), action, action)
