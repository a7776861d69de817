"""Binary COPY, with arrays and vectors encoded straight from numpy."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import psycopg
from numpy.typing import NDArray
from psycopg import sql

ENCODED = "bytea"
"""The type to give a column whose values come from this module. Binary COPY carries no type
names, so bytes in a type's own wire format pass through as that type."""

_ARRAY_HEADER = struct.Struct(">5i")  # dimensions, has nulls, element type, length, lower bound
_VECTOR_HEADER = struct.Struct(">2H")  # dimensions, unused
_SPARSE_HEADER = struct.Struct(">3i")  # dimensions, non-zeros, unused
_WIRE_TYPES = {"int4": ">i4", "int8": ">i8", "float4": ">f4"}


def copy_rows(
    connection: psycopg.Connection[Any],
    table: sql.Composable,
    columns: Mapping[str, str],
    rows: Iterable[Sequence[object]],
) -> None:
    """Append rows to a table. `columns` maps each name to its PostgreSQL type."""
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(
        table, sql.SQL(", ").join(map(sql.Identifier, columns))
    )
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(list(columns.values()))
        for row in rows:
            copy.write_row(row)


def copy_columns(
    connection: psycopg.Connection[Any],
    table: sql.Composable,
    **columns: tuple[str, Iterable[object]],
) -> None:
    """Append rows given by column: each is its PostgreSQL type and its values."""
    values = (v.tolist() if isinstance(v, np.ndarray) else v for _, v in columns.values())
    types = {name: kind for name, (kind, _) in columns.items()}
    copy_rows(connection, table, types, zip(*values, strict=True))


def encode_halfvecs(vectors: NDArray[Any]) -> list[bytes]:
    """One `halfvec` for each row."""
    count, dimensions = vectors.shape
    return _encode_vectors(vectors.astype(">f2").ravel(), np.arange(count + 1) * dimensions)


def encode_sparsevecs(rows: Any) -> list[bytes]:
    """One `sparsevec` for each row of a scipy `csr_array`."""
    rows = rows.sorted_indices()
    rows.eliminate_zeros()
    indices, values = rows.indices.astype(">i4").tobytes(), rows.data.astype(">f4").tobytes()
    return [
        _SPARSE_HEADER.pack(rows.shape[1], end - start, 0)
        + indices[4 * start : 4 * end]
        + values[4 * start : 4 * end]
        for start, end in pairwise(rows.indptr.tolist())
    ]


def encode_vectors(values: NDArray[Any], bounds: NDArray[Any]) -> list[bytes | None]:
    """One `vector` for each stretch `values[bounds[i]:bounds[i + 1]]`, or NULL if it is empty."""
    encoded = _encode_vectors(values.astype(">f4"), bounds)
    return [vector if len(vector) > _VECTOR_HEADER.size else None for vector in encoded]


def _encode_vectors(values: NDArray[Any], bounds: NDArray[Any]) -> list[bytes]:
    body, size = values.tobytes(), values.itemsize
    return [
        _VECTOR_HEADER.pack(end - start, 0) + body[size * start : size * end]
        for start, end in pairwise(bounds.tolist())
    ]


def encode_arrays(values: NDArray[Any], bounds: NDArray[Any], element_type: str) -> list[bytes]:
    """One array of int4, int8 or float4 for each stretch `values[bounds[i]:bounds[i + 1]]`."""
    wire = np.dtype(_WIRE_TYPES[element_type])
    elements = np.empty(len(values), [("size", ">i4"), ("value", wire)])
    elements["size"], elements["value"] = wire.itemsize, values
    body, size, oid = (
        elements.tobytes(),
        elements.itemsize,
        psycopg.postgres.types[element_type].oid,
    )
    return [
        _ARRAY_HEADER.pack(1, 0, oid, end - start, 1) + body[size * start : size * end]
        for start, end in pairwise(bounds.tolist())
    ]


def text_elements(texts: Iterable[str]) -> NDArray[np.object_]:
    """Each text as it stands in an array, for `encode_text_arrays`."""
    return np.array([len(text).to_bytes(4) + text for text in map(str.encode, texts)], object)


def encode_text_arrays(texts: NDArray[np.object_], bounds: NDArray[Any]) -> list[bytes]:
    """One `text[]` for each stretch of some `text_elements`."""
    elements, oid = texts.tolist(), psycopg.postgres.types["text"].oid
    return [
        _ARRAY_HEADER.pack(1, 0, oid, end - start, 1) + b"".join(elements[start:end])
        for start, end in pairwise(bounds.tolist())
    ]


def word_array(words: Iterable[str]) -> str:
    """A `text[]` literal of stored words, which need no escapes. psycopg's own is far slower."""
    return "{" + ",".join([f'"{word}"' for word in words]) + "}"


def decode_int_arrays(encoded: bytes, sizes: NDArray[Any]) -> NDArray[np.int32]:
    """The values of non-empty `integer[]`s whose `array_send` forms were joined end to end."""
    header = _ARRAY_HEADER.size // 4
    owner = np.repeat(np.arange(1, len(sizes) + 1), sizes)
    return np.frombuffer(encoded, ">i4")[header * owner + 2 * np.arange(len(owner)) + 1].astype(
        np.int32
    )


def decode_halfvecs(encoded: Sequence[bytes]) -> NDArray[np.float32]:
    """A row for each `halfvec`, as a binary cursor gives them."""
    rows = np.frombuffer(b"".join(encoded), ">f2").reshape(len(encoded), -1)
    return rows[:, _VECTOR_HEADER.size // 2 :].astype(np.float32)


def decode_sparsevecs(
    encoded: Sequence[bytes],
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int64], int]:
    """The values, indices, row bounds and dimensions of some `sparsevec`s."""
    start = _SPARSE_HEADER.size
    sizes = [(len(vector) - start) // 8 for vector in encoded]
    halves = [
        (v[start : start + 4 * n], v[start + 4 * n :]) for v, n in zip(encoded, sizes, strict=True)
    ]
    indices, values = map(b"".join, zip(*halves, strict=True))
    return (
        np.frombuffer(values, ">f4").astype(np.float32),
        np.frombuffer(indices, ">i4").astype(np.int32),
        np.cumsum([0, *sizes]),
        _SPARSE_HEADER.unpack_from(encoded[0])[0],
    )
