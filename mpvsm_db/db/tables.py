"""Making and dropping a version's tables, which a builder can do only through sql/15_tables.sql.

Each is named by its stem and its version's id, as in `passages_7`. Making one that exists
leaves it as it is.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import psycopg

Connection = psycopg.Connection[Any]


def create_partition(connection: Connection, table: str, version_id: int) -> None:
    """Make an empty, unattached table like its parent, whose key column fills itself."""
    connection.execute("SELECT mpvsm_store.create_partition(%s, %s::integer)", [table, version_id])


def attach(connection: Connection, table: str, version_id: int) -> None:
    connection.execute("SELECT mpvsm_store.attach_partition(%s, %s::integer)", [table, version_id])


def create_table(
    connection: Connection,
    table: str,
    version_id: int,
    types: Mapping[str, str],
    *,
    key: Sequence[str] = (),
    unlogged: bool = False,
) -> None:
    """Make a table for a build's own use, with a built-in type for each column, if need be."""
    name = f"{table}_{version_id}"
    connection.execute(
        "SELECT mpvsm_store.create_table(%s, %s, %s::text[]::regtype[], %s, %s)"
        " WHERE to_regclass('mpvsm_store.' || %s) IS NULL",
        [name, list(types), list(types.values()), list(key), unlogged, name],
    )


def analyze(
    connection: Connection, table: str, version_id: int, columns: Sequence[str] = ()
) -> None:
    connection.execute(
        "SELECT mpvsm_store.analyze_table(%s, %s)", [f"{table}_{version_id}", list(columns)]
    )


def drop_table(connection: Connection, table: str, version_id: int) -> None:
    """Drop it if it exists."""
    connection.execute("SELECT mpvsm_store.drop_table(%s)", [f"{table}_{version_id}"])
