"""Dense and sparse points behind the few operations that the algorithms need.

Each algorithm keeps the sum of every cluster's points, as K x d. Beside sparse points that array is
in column order, so that one non-zero meets all the clusters in one run of memory.
"""

import inspect
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, cast

import numba
import numpy as np
from numba.extending import overload
from scipy.sparse import csr_array

from ..arrays import Flags, Floats, Ints, owners_of
from ..compiled import OPTIONS, Function, compiled


class SparseRows(NamedTuple):
    """Compressed rows, with the columns renumbered to leave out those that no row uses."""

    values: Floats
    columns: Ints
    bounds: Ints
    shape: tuple[int, int]


Rows: TypeAlias = Floats | SparseRows


class Points(NamedTuple):
    rows: Rows
    squares: Floats
    """Each row's squared length: 1, or 0 for an empty context."""

    @property
    def sparse(self) -> bool:
        return isinstance(self.rows, SparseRows)

    @property
    def dimensions(self) -> int:
        """The distribution needs a circle at least."""
        return max(self.rows.shape[1], 2)

    def zero_sums(self, clusters: int) -> Floats:
        return np.zeros((clusters, self.rows.shape[1]), np.float32, "F" if self.sparse else "C")

    def sums(self, labels: Ints) -> Floats:
        """The sum of each cluster's points."""
        sums = self.zero_sums(int(labels.max()) + 1)
        _add_points(self.rows, labels, sums)
        return sums


def prepare(points: Floats | csr_array) -> Points:
    if isinstance(points, np.ndarray):
        dense = np.ascontiguousarray(points, np.float32)
        return Points(dense, np.vecdot(dense, dense))
    if not points.has_canonical_format:
        points = points.copy()
        points.sum_duplicates()
    values, bounds = np.asarray(points.data, np.float32), points.indptr.astype(np.int64)
    columns, width, squares = _compact(values, points.indices, bounds, points.shape[1])
    return Points(SparseRows(values, columns, bounds, (len(squares), width)), squares)


def only_columns(rows: SparseRows, wanted: Flags) -> Points:
    """The same points with the other columns zeroed, at unit length again."""
    values, owners = rows.values * wanted[rows.columns], owners_of(rows.bounds)
    lengths = np.sqrt(np.bincount(owners, values * values, rows.shape[0]))
    values /= np.maximum(lengths, 1e-30)[owners]
    return Points(rows._replace(values=values), (lengths > 0).astype(np.float32))


@compiled
def _compact(values: Floats, columns: Ints, bounds: Ints, width: int) -> tuple[Ints, int, Floats]:
    """Number the columns in order of first use, and take the rows' squared lengths on the way."""
    numbers = np.zeros(width, np.uint32)  # from 1, so that 0 is a column not yet seen
    renumbered = np.empty(len(columns), np.uint32)
    squares = np.zeros(len(bounds) - 1, np.float32)
    used = 0
    for i in range(len(squares)):
        for entry in range(bounds[i], bounds[i + 1]):
            if numbers[columns[entry]] == 0:
                used += 1
                numbers[columns[entry]] = used
            renumbered[entry] = numbers[columns[entry]] - 1
            squares[i] += values[entry] * values[entry]
    return renumbered, used, squares


def _or_if_dense(dense: Callable[..., Any]) -> Callable[[Function], Function]:
    """Join two forms of an operation. Compiled code gets the one that suits its rows."""

    def join(sparse: Function) -> Function:
        def operation(*arguments: Any) -> Any:
            raise NotImplementedError(f"{sparse.__name__} is only for compiled code")

        def choose(*types: Any) -> Any:
            return dense if isinstance(types[0], numba.types.Array) else sparse

        choose.__signature__ = inspect.signature(sparse)  # type: ignore[attr-defined]
        operation.__qualname__ = sparse.__qualname__
        overload(operation, jit_options=OPTIONS, strict=False)(choose)
        return cast("Function", operation)

    return join


def _dense_product(rows: Floats, i: int, sums: Floats, k: int) -> float:
    total = np.float32(0)
    for j in range(rows.shape[1]):
        total += rows[i, j] * sums[k, j]
    return total  # type: ignore[return-value]


@_or_if_dense(_dense_product)
def product(rows: Any, i: int, sums: Floats, k: int) -> float:
    """Point i's inner product with sum k."""
    total = np.float32(0)
    for entry in range(rows.bounds[i], rows.bounds[i + 1]):
        total += rows.values[entry] * sums[k, rows.columns[entry]]
    return total  # type: ignore[return-value]


def _dense_products(rows: Floats, i: int, sums: Floats, products: Floats) -> None:
    # Four sums at a time share each load of the point.
    blocked = len(sums) - len(sums) % 4
    for k in range(0, blocked, 4):
        a = b = c = d = np.float32(0)
        for j in range(rows.shape[1]):
            a += rows[i, j] * sums[k, j]
            b += rows[i, j] * sums[k + 1, j]
            c += rows[i, j] * sums[k + 2, j]
            d += rows[i, j] * sums[k + 3, j]
        products[k], products[k + 1], products[k + 2], products[k + 3] = a, b, c, d
    for k in range(blocked, len(sums)):
        products[k] = product(rows, i, sums, k)


@_or_if_dense(_dense_products)
def fill_products(rows: Any, i: int, sums: Floats, products: Floats) -> None:
    """Point i's inner product with every sum."""
    for k in range(len(products)):
        products[k] = 0
    for entry in range(rows.bounds[i], rows.bounds[i + 1]):
        value, column = rows.values[entry], rows.columns[entry]
        for k in range(len(products)):
            products[k] += value * sums[k, column]


def _dense_add(rows: Floats, i: int, sums: Floats, k: int, share: float) -> None:
    for j in range(rows.shape[1]):
        sums[k, j] += np.float32(share) * rows[i, j]


@_or_if_dense(_dense_add)
def add_point(rows: Any, i: int, sums: Floats, k: int, share: float) -> None:
    """Add a share of point i, which may be negative, to sum k."""
    for entry in range(rows.bounds[i], rows.bounds[i + 1]):
        sums[k, rows.columns[entry]] += np.float32(share) * rows.values[entry]


def _dense_squares(rows: Floats, sums: Floats, squares: Floats) -> None:
    for k in range(len(sums)):
        squares[k] = product(sums, k, sums, k)


@_or_if_dense(_dense_squares)
def fill_squares(rows: Any, sums: Floats, squares: Floats) -> None:
    """Every sum's squared length."""
    for k in range(len(sums)):
        squares[k] = 0
    for j in range(sums.shape[1]):
        for k in range(len(sums)):
            squares[k] += sums[k, j] * sums[k, j]


def _dense_normalize(rows: Floats, sums: Floats, squares: Floats, directions: Floats) -> None:
    for k in range(len(sums)):
        scale = np.float32(1 / math.sqrt(squares[k] + 1e-24))
        for j in range(sums.shape[1]):
            directions[k, j] = scale * sums[k, j]


@_or_if_dense(_dense_normalize)
def normalize(rows: Any, sums: Floats, squares: Floats, directions: Floats) -> None:
    """Every sum at unit length."""
    scales = np.empty(len(sums), np.float32)
    for k in range(len(sums)):
        scales[k] = 1 / math.sqrt(max(squares[k], 1e-3))
    for j in range(sums.shape[1]):
        for k in range(len(sums)):
            directions[k, j] = scales[k] * sums[k, j]


@compiled
def _add_points(rows: Rows, labels: Ints, sums: Floats) -> None:
    for i in range(len(labels)):
        if labels[i] >= 0:
            add_point(rows, i, sums, labels[i], 1.0)


def squared_lengths(sums: Floats) -> Floats:
    squares: Floats = np.einsum("kj,kj->k", sums, sums).astype(np.float64)
    return squares
