"""A table or a view in the database, read in one read-only transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import sql

from mpvsm_db.db.connection import lift_timeouts, open_connection
from mpvsm_db.errors import SourceError

from .table import Cells, Reading, Table, in_batches

PREFIX = "table:"

_ROWS_FETCHED = 2000
# As PostgreSQL reads the name, or else in any letter case.
_RELATIONS = """
    SELECT c.oid, format('%%I.%%I', n.nspname, c.relname), c.reltuples
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND CASE
        WHEN to_regclass(%(name)s) IS NOT NULL THEN c.oid = to_regclass(%(name)s)
        ELSE lower(n.nspname || '.' || c.relname) = lower(%(name)s)
             OR lower(c.relname) = lower(%(name)s) AND pg_table_is_visible(c.oid) END
"""
_COLUMNS = """
    SELECT attname, format_type(atttypid, atttypmod),
           EXISTS (SELECT FROM pg_constraint
                   WHERE conrelid = attrelid AND contype = 'p' AND conkey = ARRAY[attnum])
    FROM pg_attribute WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""
# Values are stored as text, which must not depend on who reads them; nor may the rows' order.
_SETTINGS = """
    SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'iso_8601';
    SET LOCAL extra_float_digits = 1; SET LOCAL synchronize_seqscans = off;
    SET LOCAL cursor_tuple_fraction = 1
"""


def qualified(source: str, url: str) -> str:
    """The source with its schema, so that it names the same table under any search path."""
    with _connected(source, url) as connection:
        return PREFIX + _find(connection, source)[1]


@contextmanager
def open_relation(source: str, url: str, _: Reading) -> Iterator[Table]:
    """Read the columns of `table:SCHEMA.NAME` from the catalog."""
    with _connected(source, url) as connection:
        oid, name, estimate = _find(connection, source)
        with connection.transaction(force_rollback=True):
            # Then format_type gives every type of the user's its schema.
            connection.execute("SET LOCAL search_path = ''")
            columns = connection.execute(_COLUMNS, [oid]).fetchall()
        names = [column for column, *_ in columns]

        def read(positions: Sequence[int]) -> Iterator[Cells]:
            values = sql.SQL(", ").join(
                sql.SQL("coalesce({}::text, '')").format(sql.Identifier(names[at]))
                for at in positions
            )
            with connection.cursor("mpvsm_source") as cursor:
                cursor.itersize = _ROWS_FETCHED
                cursor.execute(sql.SQL("SELECT {} FROM {}").format(values, sql.SQL(name)))
                for cells in in_batches(enumerate(cursor, 1), range(len(positions))):
                    done = min(cells.numbers[-1] / estimate, 1) if estimate > 0 else 0
                    yield cells._replace(done=done)

        yield Table(
            source,
            names,
            read,
            types={column: kind for column, kind, _ in columns},
            key=next((column for column, _, is_key in columns if is_key), None),
        )


@contextmanager
def _connected(source: str, url: str) -> Iterator[psycopg.Connection[Any]]:
    try:
        with open_connection(url) as connection:
            connection.read_only = True
            with connection.transaction():
                lift_timeouts(connection)
                connection.execute(_SETTINGS)
                yield connection
    except psycopg.Error as error:
        is_right = isinstance(error, psycopg.errors.InsufficientPrivilege)
        raise SourceError(
            f"{source} can't be read: {error.diag.message_primary or error}.",
            "Ask its owner to grant USAGE on its schema and SELECT on it."
            if is_right
            else "Check that SELECT reads it under this name, with double quotes as in SQL.",
        ) from error


def _find(connection: psycopg.Connection[Any], source: str) -> tuple[int, str, float]:
    found = connection.execute(_RELATIONS, {"name": source.removeprefix(PREFIX)}).fetchall()
    if len(found) != 1:
        raise SourceError(
            f"The database has no table or view {source.removeprefix(PREFIX)}.",
            "Write it as in SQL: table:public.tickets, or 'table:sales.\"Open Tickets\"'. "
            "It must be in the database that mpvsm uses, which --db names.",
        )
    oid, name, estimate = found[0]
    return oid, name, estimate
