"""What each sense and prototype means, in one space.

A cluster's own counts say what is particular to it, but they are few. Its word's vector comes from
every occurrence and inflection, but mixes the senses. These functions take the best of each.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .arrays import Floats, owners_of, unit_rows
from .grouping import Hierarchy
from .matrices import mean_rows

_RIDGE = 1e-3
_REMAINDER_WEIGHT = 1.3
_LEAST_DEVIATION = 0.3


class Blend(NamedTuple):
    """How one space mixes a word's vector, its senses' counts and its clusters' counts."""

    least_leaning: float
    """The weight of the word's vector in even its smallest sense."""
    leaning: float
    """Added to that in proportion to the square of the sense's share."""
    least_spread: float
    mean_length: float


def sense_vectors(
    own: Floats, words: Floats, shares: Floats, hierarchy: Hierarchy, blend: Blend
) -> Floats:
    """Each sense's own vector, with the part of its word's vector that no sense accounts for.

    Only a sense that is most of its word also leans on the whole of that vector, so a minority
    sense keeps its own neighbours. `words` has a row for each sense.
    """
    accounted = np.zeros_like(own)
    for start, end in pairwise(hierarchy.sense_bounds.tolist()):
        if end - start > 1:
            senses = own[start:end]
            gram = senses @ senses.T + _RIDGE * np.eye(end - start, dtype=np.float32)
            accounted[start:end] = np.linalg.solve(gram, senses @ words[start]) @ senses
    shares = shares[:, None]
    leaning = blend.least_leaning + blend.leaning * shares**2
    blended = own + _REMAINDER_WEIGHT * shares**0.25 * (words - accounted) + leaning * words
    return np.where(hierarchy.divided[:, None], unit_rows(blended), words)


def spread_prototypes(senses: Floats, own: Floats, hierarchy: Hierarchy, blend: Blend) -> Floats:
    """Set each prototype off from its sense in the direction of its own counts.

    The offsets cancel within a sense, so their noise stays out of its mean. AvgSim is the product
    of two words' mean prototypes, and would mark a word down for having distant senses; so a word
    whose senses are close has its prototypes spread further, until all means are about as long.
    """
    bounds = hierarchy.prototype_bounds
    owners = owners_of(bounds)
    centres = senses[owners]
    offsets = own - np.einsum("ij,ij->i", own, centres)[:, None] * centres
    offsets -= mean_rows(offsets, bounds)[owners]

    word_bounds = bounds[hierarchy.sense_bounds]
    excess = np.square(mean_rows(centres, word_bounds)).sum(axis=1) / blend.mean_length**2 - 1
    deviation = np.sqrt(mean_rows(np.square(offsets), word_bounds).sum(axis=1))
    spread = np.sqrt(np.maximum(excess, 0)) / np.maximum(deviation, _LEAST_DEVIATION)
    offsets *= np.maximum(spread, blend.least_spread)[owners_of(word_bounds), None]
    return unit_rows(centres + offsets)
