"""Latent spaces: where any group of occurrences lands, given what surrounds it."""

from dataclasses import dataclass

import numpy as np

from .arrays import Flags, Floats, Ints, only_groups, unit_rows
from .contexts import ContextSpace
from .cooccurrence import ORDERED_OFFSETS, Rows, Window, ppmi_rows
from .factorization import banded, times

# The rates at which a context word's weight halves (Arora et al. 2017). Next to the target,
# even very common words tell: "in the spring of", "a spring".
_AROUND_DAMPING = 3e-4
_ADJACENT_DAMPING = 1e-2
_ADJACENT_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Space:
    """A projection of PPMI rows, and the mean direction that is taken off the result."""

    window: Window
    basis: Floats  # features x dimensions
    centre: Floats

    def embed(self, tokens: Ints, positions: Ints, bounds: Ints, wanted: Flags) -> Floats:
        """A unit vector for each wanted group of positions, from that group's own counts."""
        kept, kept_bounds = only_groups(bounds, wanted)
        return self.project(ppmi_rows(tokens, positions[kept], kept_bounds, self.window)[0])

    def project(self, rows: Rows) -> Floats:
        """A unit vector for each PPMI row."""
        return unit_rows(unit_rows(times(banded(rows), self.basis)) - self.centre)


def scaled_basis(singular_vectors: Floats, singular_values: Floats, power: float) -> Floats:
    """The projection that takes a row of A to its row of U S^power."""
    return np.ascontiguousarray(singular_vectors * singular_values ** (power - 1))


def context_space(
    topics: Floats, substitution: Space, rates: Floats, width: int, adjacent_dimensions: int
) -> ContextSpace:
    """Weight and centre word vectors so that a sum of them says what is unusual about a context."""
    damping = _AROUND_DAMPING / (_AROUND_DAMPING + rates[:, None])
    around = unit_rows(topics)
    around -= _mean(around, rates * damping[:, 0])
    around *= damping

    words = substitution.window.words
    blocks = substitution.basis.reshape(len(ORDERED_OFFSETS), words + 2, -1)
    adjacent = unit_rows(blocks[:, :words, :adjacent_dimensions])
    adjacent *= np.sqrt(_ADJACENT_DAMPING / (_ADJACENT_DAMPING + rates[:words, None]))
    for block, offset in zip(adjacent, ORDERED_OFFSETS, strict=True):
        block -= _mean(block, rates[:words])
        block /= abs(offset)
    weights = 1 - np.arange(width, dtype=np.float32) / width
    # In half precision, so that training sees the contexts that queries will.
    return ContextSpace(
        around.astype("f2", "C"), weights, adjacent.astype("f2", "C"), _ADJACENT_SHARE
    )


def _mean(vectors: Floats, weights: Floats) -> Floats:
    mean: Floats = (weights / weights.sum()).astype(np.float32) @ vectors
    return mean
