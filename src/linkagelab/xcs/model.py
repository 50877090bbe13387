"""Probabilistic models of the population, over the two-bit encoding of rules.

The encoding keeps two bits of each field where they lie in the genome: the marker, which says
that the attribute is specified, and the bit before it, which for a binary attribute is its
value. That bit is random under "don't care". In the action's field it is the class bit.
"""

from typing import NamedTuple

import numpy as np

from linkagelab.kernels.bits import ONE, bit, pack
from linkagelab.kernels.jit import inline, routine
from linkagelab.kernels.random import random_word
from linkagelab.xcs.conditions import Layout, genome_of, has_bit
from linkagelab.xcs.population import Population
from linkagelab.xcs.settings import REWARD

MAX_PARENTS = 8  # the values of a variable's parents then fit in one byte


class Encoding(NamedTuple):
    """Variables 2a and 2a + 1 are the value and marker of attribute a; the class bit is last."""

    position: np.ndarray  # by variable, its bit in a genome
    markers: np.ndarray  # a genome of the attributes' markers
    flags: np.ndarray  # a genome of the markers of those whose values are sampled: binary ones
    binary_class: bool


class Network(NamedTuple):
    """A Bayesian network whose decision graphs are unrolled into tables."""

    order: np.ndarray  # the variables, parents first
    roots: int  # how many, at the start of `order`, have no parents
    parents: np.ndarray  # variable, place; an unused place names a variable past the last
    children: np.ndarray  # of each variable in turn: (child, its bit in the child's index)
    child_edges: np.ndarray
    leaf_of: np.ndarray  # variable, values of its parents
    probability: np.ndarray  # by leaf: that its variable is 1


class PopulationModel(NamedTuple):
    encoding: Encoding
    sample: np.ndarray  # the encoded rules that the model was learned from
    groups: np.ndarray  # ECGA's linkage groups, as genomes
    network: Network


def make_encoding(layout: Layout, sample_values: bool = True) -> Encoding:
    """Without `sample_values`, a model decides only which attributes an offspring specifies."""
    markers = layout.marker[:-1]
    binary = (layout.marker - layout.start == 2) & (layout.start // 64 == layout.marker // 64)
    return Encoding(
        position=np.stack([layout.marker - 1, layout.marker], axis=1).ravel()[:-1],
        markers=layout.markers,
        flags=genome_of(layout, markers[binary[:-1] & sample_values]),
        binary_class=bool(layout.marker[-1] - layout.start[-1] == 2),
    )


def empty_model(encoding: Encoding) -> PopulationModel:
    nothing = np.zeros((0, len(encoding.markers)), np.uint64)
    return PopulationModel(
        encoding,
        nothing,
        nothing,
        make_network(no_parents(0), np.zeros(0), np.zeros((0, 0)), np.zeros(0)),
    )


def encoded_sample(
    population: Population, slots: np.ndarray, encoding: Encoding, rng: np.ndarray
) -> np.ndarray:
    sample = np.empty((len(slots), len(encoding.markers)), np.uint64)
    _encode_all(population, slots.astype(np.uint32), encoding, sample, rng)
    return sample


def columns_of(sample: np.ndarray, encoding: Encoding) -> np.ndarray:
    """For each variable, a bitset over the sample's rules; last, the bitset of all of them."""
    by_byte = np.ascontiguousarray(sample.view(np.uint8).T)
    masks = (1 << (encoding.position & 7)).astype(np.uint8)
    variables = by_byte[encoding.position >> 3] & masks[:, None]
    return np.vstack([pack(variables), pack(np.ones(len(sample), bool))])


def no_parents(count: int) -> np.ndarray:
    """The `parents` of a network of so many independent variables."""
    return np.full((count, MAX_PARENTS), count, np.uint32)


def make_network(
    parents: np.ndarray, ancestors: np.ndarray, leaf_of: np.ndarray, probability: np.ndarray
) -> Network:
    """`ancestors` counts each variable's. The first parent is the lowest bit of an index."""
    count = len(parents)
    edges = np.argsort(parents, axis=None, kind="stable")
    child, place = np.divmod(edges, MAX_PARENTS)
    return Network(
        order=np.argsort(ancestors, kind="stable").astype(np.uint32),
        roots=int((ancestors == 0).sum()),
        parents=parents,
        children=np.column_stack([child, 1 << place]).astype(np.uint32),
        child_edges=np.searchsorted(parents.flat[edges], np.arange(count + 1)).astype(np.uint32),
        # Rows of exactly 1 kB would compete for the same few cache sets.
        leaf_of=np.hstack([leaf_of, leaf_of[:, :16]]).astype(np.uint32),
        probability=probability.astype(np.float32),
    )


@inline
def encode(
    population: Population, slot: int, encoding: Encoding, bits: np.ndarray, rng: np.ndarray
) -> None:
    genome = population.genomes[slot]
    for word in range(len(bits)):
        markers = encoding.markers[word]
        unspecified = (markers & ~genome[word]) >> ONE
        kept = genome[word] & (markers | markers >> ONE)
        bits[word] = kept | (unspecified & random_word(rng))
    # With two classes, a rule that expects no reward speaks for the other class. With more,
    # the bit says only whether the rule expects a reward.
    position = encoding.position[-1]
    class_bit = encoding.binary_class and has_bit(genome, position)
    if class_bit != expects_nothing(population, slot):
        bits[position >> 6] |= bit(position)


@inline
def expects_nothing(population: Population, slot: int) -> bool:
    return bool(population.rules[slot].prediction < REWARD / 2)


@routine
def _encode_all(
    population: Population,
    slots: np.ndarray,
    encoding: Encoding,
    sample: np.ndarray,
    rng: np.ndarray,
) -> None:
    for i in range(len(slots)):
        encode(population, slots[i], encoding, sample[i], rng)
