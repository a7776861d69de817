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
_INT4_OID = 23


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


def encode_halfvecs(vectors: NDArray[Any]) -> list[bytes]:
    """One `halfvec` for each row."""
    packed = np.zeros((len(vectors), 2 + vectors.shape[1]), ">f2")
    packed[:, 2:] = vectors
    packed.view(">u2")[:, 0] = vectors.shape[1]
    return [row.tobytes() for row in packed]


def encode_int_arrays(values: NDArray[Any], bounds: NDArray[Any]) -> list[bytes]:
    """One `integer[]` for each stretch `values[bounds[i]:bounds[i + 1]]`."""
    elements = np.full((len(values), 2), 4, ">i4")  # each value follows its size
    elements[:, 1] = values
    body = elements.tobytes()
    return [
        _ARRAY_HEADER.pack(1, 0, _INT4_OID, end - start, 1) + body[8 * start : 8 * end]
        for start, end in pairwise(bounds.tolist())
    ]


def decode_int_arrays(encoded: bytes, sizes: NDArray[Any]) -> NDArray[np.int32]:
    """The values of non-empty `integer[]`s whose `array_send` forms were joined end to end."""
    header = _ARRAY_HEADER.size // 4
    owner = np.repeat(np.arange(1, len(sizes) + 1), sizes)
    return np.frombuffer(encoded, ">i4")[header * owner + 2 * np.arange(len(owner)) + 1].astype(
        np.int32
    )
