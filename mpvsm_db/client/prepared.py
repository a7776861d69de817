"""Prepared statements without a cursor, whose bookkeeping would be a fifth of a quick query."""

import re
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import psycopg
from psycopg.adapt import PyFormat, Transformer
from psycopg.generators import execute
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGresult

_numbers = count()


class Prepared:
    """A statement whose parameters are written `%b::type`, on an idle connection in autocommit.

    `cursor` gives the connection, and the loaders for the rows.
    """

    def __init__(self, cursor: psycopg.Cursor[Any], statement: str) -> None:
        self._connection = cursor.connection
        self._transformer = Transformer(cursor)
        self._name = b"mpvsm_%d" % next(_numbers)
        places = count(1)
        numbered, size = re.subn("%b", lambda _: f"${next(places)}", statement)
        self._statement = numbered.encode()
        self._formats = [PyFormat.TEXT] * size
        self._prepare()

    def fetch(self, values: Sequence[Any], make_row: Callable[[Any], Any]) -> list[Any]:
        dumped = self._transformer.dump_sequence(values, self._formats)
        try:
            result = self._run(dumped)
        except psycopg.errors.InvalidSqlStatementName:  # someone has run DEALLOCATE or DISCARD
            self._prepare()
            result = self._run(dumped)
        self._transformer.set_pgresult(result)
        rows = self._transformer.load_rows(0, result.ntuples, make_row)
        result.clear()
        return rows

    def _prepare(self) -> None:
        self._connection.pgconn.send_prepare(self._name, self._statement)
        self._result()

    def _run(self, dumped: Sequence[Any]) -> PGresult:
        self._connection.pgconn.send_query_prepared(self._name, dumped)
        return self._result()

    def _result(self) -> PGresult:
        # Unlike libpq's own wait, this one lets Ctrl-C cancel the query.
        result: PGresult = self._connection.wait(execute(self._connection.pgconn))[0]
        if result.status == ExecStatus.FATAL_ERROR:
            raise psycopg.errors.error_from_result(result)
        return result
