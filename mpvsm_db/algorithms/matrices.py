"""The operations on rows that dense and sparse methods share, each in both forms."""

import numpy as np
from scipy.sparse import csr_array, vstack

from .arrays import Floats, Ints, Matrix, Sparse, unit_rows
from .compiled import compiled
from .cooccurrence import Rows
from .factorization import times


def sum_rows(matrix: Matrix, rows: Ints, bounds: Ints) -> Matrix:
    """The sum of each group `matrix[rows[bounds[i]:bounds[i + 1]]]`."""
    return _weighted_sums(np.ones(len(rows), np.float32), rows, bounds, matrix)


def mean_rows(matrix: Matrix, bounds: Ints) -> Matrix:
    """The mean of each group of consecutive rows, in single precision."""
    sizes = np.diff(bounds)
    weights = np.repeat(1 / sizes, sizes).astype(np.float32)
    return _weighted_sums(weights, np.arange(len(weights)), bounds, matrix)


def in_single_precision(matrix: Matrix) -> Matrix:
    """A copy. From half precision, this is several times faster than `astype`."""
    return mean_rows(matrix, np.arange(matrix.shape[0] + 1))


def _weighted_sums(weights: Floats, rows: Ints, bounds: Ints, matrix: Matrix) -> Matrix:
    if isinstance(matrix, np.ndarray):
        return times(Rows(bounds, rows, weights), matrix)
    shape = (len(bounds) - 1, matrix.shape[0])
    groups = csr_array((weights, rows.astype(np.int32), bounds.astype(np.int32)), shape)
    return groups @ matrix.astype(np.float32, copy=False)


def lengths_of(matrix: Matrix) -> Floats:
    """Each row's Euclidean length."""
    lengths: Floats = np.sqrt((matrix * matrix).sum(axis=1))
    return lengths


def scale_rows(matrix: Matrix, factors: Floats) -> Matrix:
    """Each row times its factor."""
    if isinstance(matrix, np.ndarray):
        return matrix * factors[:, None]
    data = matrix.data * np.repeat(factors.astype(np.float32), np.diff(matrix.indptr))
    return csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def normalized(matrix: Matrix) -> Matrix:
    """Each row at length 1. A zero row stays zero."""
    if isinstance(matrix, np.ndarray):
        return unit_rows(matrix)
    return scale_rows(matrix, 1 / np.maximum(lengths_of(matrix), 1e-12))


def stacked(matrices: list[Matrix]) -> Matrix:
    """The rows of several matrices of one kind, in single precision."""
    if isinstance(matrices[0], np.ndarray):
        return np.vstack(matrices, dtype=np.float32)
    return csr_array(vstack(matrices, format="csr"))


def heaviest(matrix: Sparse, count: int) -> Sparse:
    """Each row cut to its `count` largest values. Ties go to the first columns."""
    matrix = matrix.copy()
    _zero_all_but_largest(matrix.indptr, matrix.indices, matrix.data, count)
    matrix.eliminate_zeros()
    matrix.sort_indices()
    return matrix


def grouped_products(a: Matrix, b: Matrix, rows: Ints, starts: Ints, ends: Ints) -> Floats:
    """For each row i of `a`, its products with `b[rows[starts[i]:ends[i]]]`, end to end."""
    products = np.zeros((ends - starts).sum(), np.float32)
    if isinstance(a, np.ndarray):
        _dense_products(a, b, rows, starts, ends, products)
    else:
        parts = (b.indptr, b.indices, b.data)
        _sparse_products(
            a.indptr, a.indices, a.data, *parts, a.shape[1], rows, starts, ends, products
        )
    return products


@compiled
def _zero_all_but_largest(bounds: Ints, columns: Ints, values: Floats, count: int) -> None:
    for row in range(len(bounds) - 1):
        own, places = values[bounds[row] : bounds[row + 1]], columns[bounds[row] : bounds[row + 1]]
        if len(own) > count:
            least = np.partition(own, len(own) - count)[len(own) - count]
            ties = count - (own > least).sum()
            last = np.partition(places[own == least], ties - 1)[ties - 1]
            for j in range(len(own)):
                if own[j] < least or (own[j] == least and places[j] > last):
                    own[j] = 0


@compiled
def _dense_products(
    a: Floats, b: Floats, rows: Ints, starts: Ints, ends: Ints, out: Floats
) -> None:
    done = 0
    for i in range(len(a)):
        for row in rows[starts[i] : ends[i]]:
            product = np.float32(0)
            for k in range(a.shape[1]):
                product += a[i, k] * b[row, k]
            out[done] = product
            done += 1


@compiled
def _sparse_products(
    a_bounds: Ints,
    a_columns: Ints,
    a_values: Floats,
    b_bounds: Ints,
    b_columns: Ints,
    b_values: Floats,
    width: int,
    rows: Ints,
    starts: Ints,
    ends: Ints,
    out: Floats,
) -> None:
    spread = np.zeros(width, np.float32)
    done = 0
    for i in range(len(starts)):
        for j in range(a_bounds[i], a_bounds[i + 1]):
            spread[a_columns[j]] = a_values[j]
        for row in rows[starts[i] : ends[i]]:
            product = np.float32(0)
            for j in range(b_bounds[row], b_bounds[row + 1]):
                product += spread[np.uint32(b_columns[j])] * b_values[j]
            out[done] = product
            done += 1
        for j in range(a_bounds[i], a_bounds[i + 1]):
            spread[a_columns[j]] = 0
