"""An occurrence's context as a unit vector. `sql/30_contexts.sql` builds the same from a text."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .compiled import compiled, prefetch
from .cooccurrence import ORDERED_OFFSETS
from .simd import add_rows, aligned_zeros, for_add_rows
from .stream import FLAG_BITS, STARTS_DOCUMENT, ends_of, family_at, prefetch_window, reach

_HALVES_IN_CACHE_LINE = 32


class ContextSpace(NamedTuple):
    """A context has two parts: what the words around it are about, and who its neighbours are."""

    around: Floats  # vocabulary x d
    weights: Floats
    """For each distance in `around`."""
    adjacent: Floats  # ORDERED_OFFSETS x commonest words x e
    adjacent_share: float
    """The second part's share of the squared length."""

    @property
    def part_lengths(self) -> Floats:
        """For each dimension, the length of the part that it is in."""
        lengths = np.sqrt([1 - self.adjacent_share, self.adjacent_share], dtype=np.float32)
        return np.repeat(lengths, [self.around.shape[1], self.adjacent.shape[2]])


def context_vectors(tokens: Ints, positions: Ints, families: Ints, space: ContextSpace) -> Floats:
    """A row for each position, leaving out every form of the word that stands there."""
    width = space.around.shape[1] + space.adjacent.shape[2]
    vectors = aligned_zeros((len(positions), width), np.float32)
    tables = for_add_rows(space.around), space.weights, for_add_rows(space.adjacent)
    _fill_contexts(tokens, positions, families, *tables, space.adjacent_share, vectors)
    return vectors


@compiled
def _fill_contexts(
    tokens: Ints,
    positions: Ints,
    families: Ints,
    around: Floats,
    weights: Floats,
    adjacent: Floats,
    adjacent_share: float,
    vectors: Floats,
) -> None:
    blocks, commonest, _ = adjacent.shape
    by_offset = adjacent.reshape(blocks * commonest, adjacent.shape[2])
    near = np.empty(2 * len(weights) + blocks, np.uint32)
    near_weights, ones = np.empty(len(near), np.float32), np.ones(blocks, np.float32)
    for i in range(len(positions)):
        position = positions[i]
        prefetch_window(tokens, positions, i)
        first, last = ends_of(position)
        family = family_at(tokens, position, families)
        topic, neighbours = vectors[i, : around.shape[1]], vectors[i, around.shape[1] :]
        left, right = reach(tokens, position, len(weights), STARTS_DOCUMENT)
        count = np.uint64(0)  # unsigned indexes spare the test for negative ones
        for end, step, extent in ((first, -1, left), (last, 1, right)):
            for gap in range(extent):
                word = np.uint32(tokens[np.uint64(end + step * (gap + 1))] >> FLAG_BITS)
                if word < len(families):
                    for column in range(0, around.shape[1], _HALVES_IN_CACHE_LINE):
                        prefetch(around, word * around.shape[1] + column)
                    near[count], near_weights[count] = word, weights[gap]
                    count += np.uint64(families[word] != family)
        add_rows(around, near[:count], near_weights[:count], topic)
        count = np.uint64(0)
        for block, offset in enumerate(ORDERED_OFFSETS):
            if -left <= offset <= right:
                word = np.uint32(tokens[(last if offset > 0 else first) + offset] >> FLAG_BITS)
                if word < commonest and families[word] != family:
                    near[count] = block * commonest + word
                    count += np.uint64(1)
        add_rows(by_offset, near[:count], ones, neighbours)
        _rescale(topic, 1 - adjacent_share)
        _rescale(neighbours, adjacent_share)


@compiled
def _rescale(vector: Floats, squared_length: float) -> None:
    total = np.float32(1e-30)
    for k in range(len(vector)):
        total += vector[k] * vector[k]
    scale = np.float32(math.sqrt(squared_length / total))
    for k in range(len(vector)):
        vector[k] *= scale
