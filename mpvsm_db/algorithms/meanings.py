"""What each sense and prototype means, in one space.

A cluster's own counts say what is particular to it, but they are few. Its word's vector comes from
every occurrence and inflection, but mixes the senses. These functions take the best of each.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, mean_groups, owners_of, unit_rows

_RIDGE = 1e-3
_MEAN_LENGTH = 0.82
_LEAST_SPREAD = 0.25
_LEAST_DEVIATION = 0.3


class Hierarchy(NamedTuple):
    """Each word's senses, and each sense's prototypes, as bounds."""

    sense_bounds: Ints
    prototype_bounds: Ints


def sense_vectors(own: Floats, words: Floats, shares: Floats, hierarchy: Hierarchy) -> Floats:
    """Each sense's own vector, with the part of its word's vector that no sense accounts for.

    Only a sense that is most of its word also leans on the whole of that vector, so a minority
    sense keeps its own neighbours. `words` has a row for each sense.
    """
    accounted = own * np.einsum("ij,ij->i", own, words)[:, None]
    for start, end in pairwise(hierarchy.sense_bounds.tolist()):
        if end - start > 1:
            senses = own[start:end]
            gram = senses @ senses.T + _RIDGE * np.eye(end - start, dtype=np.float32)
            accounted[start:end] = np.linalg.solve(gram, senses @ words[start]) @ senses
    shares = shares[:, None]
    blended = own + 1.3 * shares**0.25 * (words - accounted) + (0.1 + 2 * shares**2) * words
    undivided = np.diff(hierarchy.sense_bounds)[owners_of(hierarchy.sense_bounds), None] == 1
    return np.where(undivided, words, unit_rows(blended))


def spread_prototypes(senses: Floats, own: Floats, hierarchy: Hierarchy) -> Floats:
    """Set each prototype off from its sense in the direction of its own counts.

    The offsets cancel within a sense, so their noise stays out of its mean. AvgSim is the product
    of two words' mean prototypes, and would mark a word down for having distant senses; so a word
    whose senses are close has its prototypes spread further, until all means are about as long.
    """
    bounds = hierarchy.prototype_bounds
    owners = owners_of(bounds)
    centres = senses[owners]
    offsets = own - np.einsum("ij,ij->i", own, centres)[:, None] * centres
    offsets -= mean_groups(offsets, bounds)[owners]

    word_bounds = bounds[hierarchy.sense_bounds]
    excess = np.square(mean_groups(centres, word_bounds)).sum(axis=1) / _MEAN_LENGTH**2 - 1
    deviation = np.sqrt(mean_groups(np.square(offsets), word_bounds).sum(axis=1))
    spread = np.sqrt(np.maximum(excess, 0)) / np.maximum(deviation, _LEAST_DEVIATION)
    offsets *= np.maximum(spread, _LEAST_SPREAD)[owners_of(word_bounds), None]
    return unit_rows(centres + offsets)
