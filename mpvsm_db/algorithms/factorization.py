"""A truncated SVD of a sparse matrix, by subspace iteration (Halko et al. 2011)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.linalg

from .arrays import Floats, Ints
from .compiled import compiled
from .cooccurrence import Rows
from .simd import add_rows, add_to_rows, aligned_zeros, for_add_rows

_OVERSAMPLING = 32
PASSES = 4
# Directions this much weaker than the strongest are rounding error.
_RANK_TOLERANCE = 1e-6
_BAND_FEATURES = 1024


def right_singular_vectors(
    gram_times: Callable[[Floats], Floats], features: int, rank: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Up to `rank` singular vectors of A, as columns, and their singular values.

    `gram_times(Q)` is AᵀAQ. It is the only use of A, so the caller can spread it over workers.
    """
    image = gram_times(random.standard_normal((features, rank + _OVERSAMPLING), np.float32))
    for _ in range(PASSES - 1):
        basis = scipy.linalg.qr(image, mode="economic", check_finite=False)[0]
        image = gram_times(basis)
    # The Nyström form, AᵀA ≈ HHᵀ, gets more from the last pass than projecting onto `basis` would.
    rotation, strengths = principal_axes(basis.T @ image)
    half = image @ (rotation / np.sqrt(strengths))
    rotation, strengths = principal_axes(half.T @ half)
    singular = np.sqrt(strengths[:rank])
    return half @ (rotation[:, :rank] / singular), singular


def principal_axes(symmetric: Floats) -> tuple[Floats, Floats]:
    """Its eigenvectors, as columns, and eigenvalues: strongest first, without rounding errors."""
    strengths, axes = np.linalg.eigh(symmetric.astype(np.float64))
    strong = np.flatnonzero(strengths > _RANK_TOLERANCE * strengths[-1])[::-1]
    return axes[:, strong].astype(np.float32), strengths[strong].astype(np.float32)


class Banded(NamedTuple):
    """A sparse matrix cut into bands of features, whose rows of a dense matrix stay in cache."""

    bands: Rows
    """Every row's part of the first band, then of the second, and so on."""
    height: int


def banded(rows: Rows) -> Banded:
    """This repays its cost in one product, unless the rows are short."""
    height, bands = len(rows.bounds) - 1, int(rows.features.max(initial=0)) // _BAND_FEATURES + 1
    bounds = np.zeros(height * bands + 1, np.int64)
    cut = Rows(bounds, np.empty_like(rows.features), np.empty_like(rows.values))
    _fill_bands(rows, cut)
    return Banded(cut, height)


def times(sparse: Rows | Banded, matrix: Floats) -> Floats:
    """A @ matrix, which may be in half precision."""
    rows, height = sparse if isinstance(sparse, Banded) else (sparse, len(sparse.bounds) - 1)
    product = aligned_zeros((height, matrix.shape[1]), np.float32)
    _add_product(*rows, for_add_rows(matrix), product)
    return product


def add_gram_product(sparse: Banded, matrix: Floats, total: Floats) -> None:
    """total += AᵀA @ matrix."""
    _add_transposed_product(*sparse.bands, times(sparse, matrix), total)


@compiled
def _fill_bands(rows: Rows, cut: Rows) -> None:
    height = len(rows.bounds) - 1
    ends = np.zeros((height, (len(cut.bounds) - 1) // height), np.int64)
    for row in range(height):
        for feature in rows.features[rows.bounds[row] : rows.bounds[row + 1]]:
            ends[row, feature // _BAND_FEATURES] += 1
    cut.bounds[1:] = np.cumsum(ends.T)
    for row in range(height):
        places = cut.bounds[row:-1:height].astype(np.uint64)
        for j in range(np.uint64(rows.bounds[row]), np.uint64(rows.bounds[row + 1])):
            band = rows.features[j] // _BAND_FEATURES
            cut.features[places[band]], cut.values[places[band]] = rows.features[j], rows.values[j]
            places[band] += np.uint64(1)


@compiled
def _add_product(bounds: Ints, features: Ints, values: Floats, matrix: Floats, out: Floats) -> None:
    for part in range(len(bounds) - 1):
        own = slice(bounds[part], bounds[part + 1])
        add_rows(matrix, features[own], values[own], out[part % len(out)])


@compiled
def _add_transposed_product(
    bounds: Ints, features: Ints, values: Floats, matrix: Floats, out: Floats
) -> None:
    for part in range(len(bounds) - 1):
        own = slice(bounds[part], bounds[part + 1])
        add_to_rows(out, features[own], values[own], matrix[part % len(matrix)])
