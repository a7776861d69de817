"""Three inner loops that compiled code can call, written in LLVM's vector types.

numba keeps no running totals in vector registers, and has no half precision. LLVM fits a vector of
any width to the processor. Arrays must be contiguous, and no index is checked.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numba
import numba.core.cgutils
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

cgutils: Any = numba.core.cgutils

TILE_ROWS, TILE_COLUMNS = 6, 32
"""The totals of `multiply_bytes`, which fill twelve of AVX2's sixteen registers."""

# Runs of columns, widest first: how many vectors each has, and of how many lanes.
_RUNS = ((4, 16), (3, 16), (2, 16), (1, 8), (1, 1))
_CACHE_LINE = 64
_BYTE, _SHORT, _INT, _LONG = map(ir.IntType, (8, 16, 32, 64))
_FLOAT = ir.FloatType()


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a cache line, so that its rows straddle no more than they must."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    space = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -space.ctypes.data % _CACHE_LINE
    return space[start : start + size].view(dtype).reshape(shape)


def for_add_rows(matrix: NDArray[Any]) -> NDArray[Any]:
    """In single precision, or in half precision, which reaches compiled code as its bits."""
    if matrix.dtype == np.float16:
        return np.ascontiguousarray(matrix).view(np.uint16)
    return np.ascontiguousarray(matrix, np.float32)


class _Array(NamedTuple):
    """An argument, while its code is written."""

    builder: Any
    data: Any
    shape: list[Any]

    def load(self, index: Any, kind: Any) -> Any:
        return self.builder.load(self._address(index, kind), align=1)

    def store(self, index: Any, value: Any) -> None:
        self.builder.store(value, self._address(index, value.type), align=1)

    def item(self, index: Any) -> Any:
        return self.builder.load(self.builder.gep(self.data, [index]))

    def _address(self, index: Any, kind: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(self.data, [index]), kind.as_pointer())


def _kernel(write: Callable[..., None]) -> Callable[..., None]:
    """Make an intrinsic of `write(builder, features, *arguments)`, where arrays are `_Array`s."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def unwrap(kind: Any, value: Any) -> Any:
            if not isinstance(kind, numba.types.Array):
                return context.cast(builder, value, kind, numba.int64)
            array = context.make_array(kind)(context, builder, value)
            return _Array(builder, array.data, cgutils.unpack_tuple(builder, array.shape))

        arguments = map(unwrap, signature.args[0], cgutils.unpack_tuple(builder, values[0]))
        triple, _, features = context.codegen().magic_tuple()
        write(builder, {triple.split("-")[0], *features.split(",")}, *arguments)

    def typed(_context: Any, *kinds: Any) -> Any:
        if all(getattr(kind, "layout", "C") == "C" for kind in kinds):
            return numba.void(numba.types.StarArgTuple.from_types(kinds)), emit  # type: ignore[no-untyped-call]
        return None

    typed.__name__, typed.__doc__ = write.__name__, write.__doc__
    kernel: Callable[..., None] = intrinsic(typed)
    return kernel


@_kernel
def add_rows(
    builder: Any, features: set[str], matrix: _Array, rows: _Array, weights: _Array, total: _Array
) -> None:
    """total += weights @ matrix[rows]. The matrix comes through `for_add_rows`."""
    for columns, vector in _runs(builder, matrix.shape[1]):
        sums = [cgutils.alloca_once_value(builder, total.load(at, vector)) for at in columns]
        for places, weight in _weighted_rows(builder, matrix, rows, weights, columns, vector):
            for place, own in zip(places, sums, strict=True):
                if matrix.data.type.pointee == _SHORT:
                    halves = matrix.load(place, ir.VectorType(_SHORT, vector.count))
                    row = _widened(builder, features, halves)
                else:
                    row = matrix.load(place, vector)
                builder.store(_multiply_add(builder, weight, row, builder.load(own)), own)
        for column, own in zip(columns, sums, strict=True):
            total.store(column, builder.load(own))


@_kernel
def add_to_rows(
    builder: Any, _features: set[str], matrix: _Array, rows: _Array, weights: _Array, source: _Array
) -> None:
    """matrix[rows] += outer(weights, source), in single precision."""
    for columns, vector in _runs(builder, matrix.shape[1]):
        parts = [source.load(at, vector) for at in columns]
        for places, weight in _weighted_rows(builder, matrix, rows, weights, columns, vector):
            for at, part in zip(places, parts, strict=True):
                matrix.store(at, _multiply_add(builder, weight, part, matrix.load(at, vector)))


@_kernel
def multiply_bytes(
    builder: Any, features: set[str], left: _Array, right: _Array, out: _Array, column: Any
) -> None:
    """Add a product of small integers to `out[:, column : column + TILE_COLUMNS]`, modulo 2^16.

    Dimensions go in pairs. `left` is pairs x TILE_ROWS x 4, with each pair twice over, from 0 to
    128. `right` is pairs x TILE_COLUMNS x 2, from -127 to 127. `out` is TILE_ROWS x any, of int16.
    """
    shorts, octets = ir.VectorType(_SHORT, 16), ir.VectorType(_BYTE, 32)
    places = {
        (row, part): builder.add(
            builder.mul(out.shape[1], _LONG(row)), builder.add(column, _LONG(part))
        )
        for row in range(TILE_ROWS)
        for part in range(0, TILE_COLUMNS, shorts.count)
    }
    sums = {
        key: cgutils.alloca_once_value(builder, out.load(at, shorts)) for key, at in places.items()
    }
    with cgutils.for_range(builder, left.shape[0]) as pair:

        def at(step: int, offset: int) -> Any:
            return builder.add(builder.mul(pair.index, _LONG(step)), _LONG(offset))

        for (row, part), total in sums.items():
            own = _repeated(builder, left.load(at(4 * TILE_ROWS, 4 * row), _INT), 8)
            others = right.load(at(2 * TILE_COLUMNS, 2 * part), octets)
            products = _pair_products(builder, features, builder.bitcast(own, octets), others)
            builder.store(builder.add(builder.load(total), products), total)
    for key, place in places.items():
        out.store(place, builder.load(sums[key]))


def _runs(builder: Any, columns: Any) -> Iterator[tuple[list[Any], Any]]:
    """Loops that cover some columns. In each: where its vectors start, and their type."""
    start = _LONG(0)
    for vectors, lanes in _RUNS:
        width = _LONG(vectors * lanes)
        stop = builder.sub(columns, builder.urem(builder.sub(columns, start), width))
        with cgutils.for_range_slice(builder, start, stop, width) as (first, _):
            starts = [builder.add(first, _LONG(i * lanes)) for i in range(vectors)]
            yield starts, ir.VectorType(_FLOAT, lanes)
        start = stop


def _weighted_rows(
    builder: Any, matrix: _Array, rows: _Array, weights: _Array, columns: list[Any], vector: Any
) -> Iterator[tuple[list[Any], Any]]:
    """A loop over rows: where each has these columns, and its weight in every lane."""
    with cgutils.for_range(builder, rows.shape[0]) as loop:
        start = builder.mul(builder.zext(rows.item(loop.index), _LONG), matrix.shape[1])
        weight = _repeated(builder, weights.item(loop.index), vector.count)
        yield [builder.add(start, column) for column in columns], weight


def _repeated(builder: Any, value: Any, count: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, 1)(None), value, _INT(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INT, count)(None))


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])


def _widened(builder: Any, features: set[str], halves: Any) -> Any:
    """Finite numbers in half precision, given as bits, in single precision."""
    count = halves.type.count
    floats, ints = ir.VectorType(_FLOAT, count), ir.VectorType(_INT, count)
    if features & {"+f16c", "aarch64", "arm64"}:
        return builder.fpext(builder.bitcast(halves, ir.VectorType(ir.HalfType(), count)), floats)
    # Elsewhere LLVM would call a function that numba doesn't link. Move the fields, and rebias.
    moved = builder.shl(builder.sext(halves, ints), ints([13] * count))
    bits = builder.and_(moved, ints([0x8FFFFFFF] * count))
    return builder.fmul(builder.bitcast(bits, floats), floats([2.0**112] * count))


def _pair_products(builder: Any, features: set[str], unsigned: Any, signed: Any) -> Any:
    """Multiply 32 bytes by 32, and add the products two by two."""
    shorts = ir.VectorType(_SHORT, 16)
    if "+avx2" in features:
        kind = ir.FunctionType(shorts, [unsigned.type, signed.type])
        name = "llvm.x86.avx2.pmadd.ub.sw"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, name), [unsigned, signed]
        )
    a, b, eight = (
        builder.bitcast(unsigned, shorts),
        builder.bitcast(signed, shorts),
        shorts([8] * 16),
    )
    low = builder.mul(
        builder.and_(a, shorts([255] * 16)), builder.ashr(builder.shl(b, eight), eight)
    )
    return builder.add(low, builder.mul(builder.lshr(a, eight), builder.ashr(b, eight)))
