"""Array types, and the two operations on rows that every algorithm needs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length 1. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled


def bounds_of(sizes: Ints) -> Ints:
    """Where each group starts in a flat array, and where the last one ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(sizes, dtype=np.int64)])
