"""Array types, and operations on rows and on groups of rows."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any
"""A scipy `csr_array`, whose stubs don't follow arithmetic."""
Matrix: TypeAlias = Any
"""Rows of either kind: `Floats` or `Sparse`."""


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length 1. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled


def bounds_of(sizes: Ints | Flags) -> Ints:
    """Where each group starts in a flat array, and where the last one ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(sizes, dtype=np.int64)])


def owners_of(bounds: Ints) -> Ints:
    """The group that each element is in."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def only_groups(bounds: Ints, wanted: Flags) -> tuple[Flags, Ints]:
    """Which elements stay, and the new bounds, when the groups that aren't wanted are emptied."""
    sizes = np.diff(bounds)
    return np.repeat(wanted, sizes), bounds_of(sizes * wanted)


def turns_within(keys: Ints) -> Ints:
    """For each element, how many before it have the same key."""
    order = np.argsort(keys * len(keys) + np.arange(len(keys)))  # stable, but several times faster
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1))
    turns = np.empty(len(keys), np.int64)
    turns[order] = np.arange(len(keys)) - np.repeat(starts[:-1], np.diff(starts))
    return turns


def unpad(padded: Ints) -> tuple[Ints, Ints]:
    """The values and bounds of lists that were padded with -1 to one length."""
    present = padded >= 0
    return padded[present], bounds_of(present.sum(axis=1))
