"""A truncated SVD of a sparse matrix, by subspace iteration (Halko et al. 2011)."""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from .arrays import Floats, Ints
from .compiled import compiled
from .cooccurrence import Rows

_OVERSAMPLING = 32
PASSES = 4
# Directions this much weaker than the strongest are rounding error.
_RANK_TOLERANCE = 1e-6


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
    rotation, strengths = _principal_axes(basis.T @ image)
    half = image @ (rotation / np.sqrt(strengths))
    rotation, strengths = _principal_axes(half.T @ half)
    singular = np.sqrt(strengths[:rank])
    return half @ (rotation[:, :rank] / singular), singular


def _principal_axes(symmetric: Floats) -> tuple[Floats, Floats]:
    strengths, axes = np.linalg.eigh(symmetric.astype(np.float64))
    strong = np.flatnonzero(strengths > _RANK_TOLERANCE * strengths[-1])[::-1]
    return axes[:, strong].astype(np.float32), strengths[strong].astype(np.float32)


def times(rows: Rows, matrix: Floats) -> Floats:
    """A @ matrix."""
    product = np.zeros((len(rows.bounds) - 1, matrix.shape[1]), np.float32)
    _add_product(*rows, matrix, product)
    return product


def add_gram_product(rows: Rows, matrix: Floats, total: Floats) -> None:
    """total += AᵀA @ matrix."""
    _add_transposed_product(*rows, times(rows, matrix), total)


@compiled
def add_rows(matrix: Floats, rows: Ints, weights: Floats, total: Floats) -> None:
    """total += weights @ matrix[rows], four rows at a time so that their cache misses overlap."""
    for j in range(0, len(rows) - 3, 4):
        a, b, c, d = matrix[rows[j]], matrix[rows[j + 1]], matrix[rows[j + 2]], matrix[rows[j + 3]]
        p, q, r, s = weights[j], weights[j + 1], weights[j + 2], weights[j + 3]
        for k in range(len(total)):
            total[k] += p * a[k] + q * b[k] + r * c[k] + s * d[k]
    for j in range(len(rows) // 4 * 4, len(rows)):
        a, p = matrix[rows[j]], weights[j]
        for k in range(len(total)):
            total[k] += p * a[k]


@compiled
def _add_product(bounds: Ints, features: Ints, values: Floats, matrix: Floats, out: Floats) -> None:
    for row in range(len(out)):
        start, end = bounds[row], bounds[row + 1]
        add_rows(matrix, features[start:end], values[start:end], out[row])


@compiled
def _add_transposed_product(
    bounds: Ints, features: Ints, values: Floats, matrix: Floats, out: Floats
) -> None:
    for row in range(len(matrix)):
        source = matrix[row]
        for j in range(bounds[row], bounds[row + 1]):
            total, value = out[features[j]], values[j]
            for k in range(len(source)):
                total[k] += value * source[k]
