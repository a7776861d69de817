"""What has been done towards an unfinished version: a table of named results.

A task's record commits with its work. So a build that is run again skips what is there, and a task
that a cluster runs twice, even at once, takes effect once.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import psycopg
from psycopg import sql

from .connection import lift_timeouts, open_connection
from .copy import copy_rows
from .partitions import partition
from .tables import create_table

Connection: TypeAlias = psycopg.Connection[Any]

# Piece 0 claims the name and holds a result in JSON. A large value follows it in pieces.
_COLUMNS = {"name": "text", "piece": "int4", "content": "bytea"}
# A piece fills a page, with room for its name. Larger ones would go through TOAST, which costs the
# server three times as much.
PIECE_BYTES = 8000


@dataclass(frozen=True, slots=True)
class Journal:
    """A handle that can be sent to a worker."""

    url: str = field(repr=False)
    table: str
    version_id: int

    def create(self, connection: Connection, *, lasting: bool = True) -> None:
        """Make the table if it is missing. One that isn't `lasting` is emptied by a crash."""
        key = ["name", "piece"]
        create_table(
            connection, self.table, self.version_id, _COLUMNS, key=key, unlogged=not lasting
        )

    def once(self, name: str, work: Callable[[Connection], Any]) -> Any:
        """Do `work` in a transaction unless it is recorded, and return its result as JSON would."""
        with self._transaction() as connection:
            claim = self._sql("INSERT INTO {table} VALUES (%s, 0) ON CONFLICT DO NOTHING")
            if connection.execute(claim, [name]).rowcount:
                result = json.dumps(work(connection)).encode()
                record = self._sql("UPDATE {table} SET content = %s WHERE name = %s AND piece = 0")
                connection.execute(record, [result, name])
            else:
                recall = self._sql("SELECT content FROM {table} WHERE name = %s AND piece = 0")
                [(result,)] = connection.execute(recall, [name])
        return json.loads(result)

    def results(self, connection: Connection) -> dict[str, Any]:
        """Every recorded result, by name."""
        rows = connection.execute(self._sql("SELECT name, content FROM {table} WHERE piece = 0"))
        return {name: json.loads(result) for name, result in rows}

    def forget(self, connection: Connection, names: Iterable[str]) -> None:
        connection.execute(self._sql("DELETE FROM {table} WHERE name = ANY(%s)"), [list(names)])

    def write(self, name: str, pieces: Iterable[bytes]) -> None:
        """Record a large value."""
        rows = ((name, number, piece) for number, piece in enumerate(pieces, start=1))
        self.once(name, lambda connection: copy_rows(connection, self._name, _COLUMNS, rows))

    def read(self, name: str) -> Iterator[bytes]:
        query = self._sql(
            "SELECT content FROM {table} WHERE name = %s AND piece > 0 ORDER BY piece"
        )
        with self._transaction() as connection:
            connection.execute("SET LOCAL enable_sort = off")  # the key has them in order
            for (piece,) in connection.cursor(binary=True).stream(query, [name]):
                yield piece

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with open_connection(self.url) as connection:
            connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
            with connection.transaction():
                # What a crash loses, it loses with its record. Publishing waits for the disk.
                connection.execute("SET LOCAL synchronous_commit = off")
                lift_timeouts(connection)
                yield connection

    @property
    def _name(self) -> sql.Identifier:
        return partition(self.table, self.version_id)

    def _sql(self, text: str) -> sql.Composed:
        return sql.SQL(text).format(table=self._name)
