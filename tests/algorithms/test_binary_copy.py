"""Arrays encoded in numpy, as PostgreSQL itself reads and writes them."""

import json
from itertools import pairwise

import numpy as np
import pytest
from psycopg import sql

from mpvsm_db.db import copy
from mpvsm_db.db.connection import open_connection

BOUNDS = np.array([0, 0, 1, 4, 4, 6])


@pytest.fixture(scope="module")
def connection(create_empty_database):
    with open_connection(create_empty_database()) as connection:
        connection.execute("CREATE EXTENSION vector")
        yield connection


def round_trip(connection, kind, encoded):
    with connection.transaction(force_rollback=True):
        connection.execute(f"CREATE TABLE t (place int4, value {kind})")
        places = ("int4", np.arange(len(encoded)))
        copy.copy_columns(connection, sql.SQL("t"), place=places, value=(copy.ENCODED, encoded))
        rows = connection.execute("SELECT value FROM t ORDER BY place").fetchall()
    return [json.loads(value) if isinstance(value, str) else value for (value,) in rows]


def stretches(values):
    return [values[start:end] for start, end in pairwise(BOUNDS)]


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("int4", [0, -1, 2**31 - 1, -(2**31), 7, 256]),
        ("int8", [0, -1, 2**63 - 1, -(2**63), 7, 2**40]),
        ("float4", [0, -1.5, 0.25, 1e10, 7, float("inf")]),
    ],
)
def test_number_arrays(connection, kind, values):
    encoded = copy.encode_arrays(np.array(values), BOUNDS, kind)
    assert round_trip(connection, f"{kind}[]", encoded) == stretches(values)


def test_text_arrays(connection):
    texts, ids = ["unused", "", "NULL", 'a,"b"}\\', "हिन्दी😀"], [4, 1, 2, 3, 4, 4]
    encoded = copy.encode_text_arrays(copy.text_elements(texts)[ids], BOUNDS)
    assert round_trip(connection, "text[]", encoded) == stretches([texts[i] for i in ids])
    empty = copy.encode_text_arrays(copy.text_elements([]), np.zeros(3, int))
    assert round_trip(connection, "text[]", empty) == [[], []]


def test_vectors_are_null_where_empty(connection):
    values = [0, -1.5, 0.25, 3, 7, 1024]
    encoded = copy.encode_vectors(np.array(values), BOUNDS)
    assert round_trip(connection, "vector", encoded) == [v or None for v in stretches(values)]


def test_halfvecs_from_any_memory_layout(connection):
    vectors = np.random.default_rng(0).standard_normal((300, 4)).T
    stored = round_trip(connection, "halfvec", copy.encode_halfvecs(vectors))
    assert np.array_equal(np.array(stored, np.float16), vectors.astype(np.float16))


def test_integer_arrays_are_decoded_end_to_end(connection):
    arrays = [[5], [-1, 2**31 - 1, 0], [8, 9]]
    sent = [connection.execute("SELECT array_send(%s::int4[])", [a]).fetchone()[0] for a in arrays]
    decoded = copy.decode_int_arrays(b"".join(sent), np.array([1, 3, 2]))
    assert decoded.tolist() == [value for array in arrays for value in array]
