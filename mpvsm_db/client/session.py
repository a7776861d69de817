"""Running statements on a connection that is either ours or lent by the caller."""

import threading
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, TypeAlias

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from ..db.connection import is_pooled, lift_timeouts, open_connection, peek, url_of
from ..db.schema_version import installed_version, shipped_version
from ..errors import DatabaseError, MpvsmError, QueryError
from .failures import explain, explained_connection
from .prepared import Prepared
from .results import Rows
from .vectors import FIND_VECTOR_TYPES, VECTOR_LOADERS

Connection: TypeAlias = psycopg.Connection[Any]
Parameters: TypeAlias = Sequence[Any] | Mapping[str, Any]

_UNWRAPPED = nullcontext()
_UNUSABLE = (TransactionStatus.UNKNOWN, TransactionStatus.ACTIVE)
# What a statement meets when a function or a view has changed under it.
_OUTDATED = (psycopg.ProgrammingError, psycopg.NotSupportedError)


class Session:
    """One connection, on which threads take turns.

    With `give_back`, the connection is lent: that is called at the end in place of closing it.
    """

    def __init__(self, connection: Connection, give_back: Callable[[], None] | None = None) -> None:
        self._connection = connection
        self._give_back = give_back
        self._lock = threading.Lock()
        self._closed = False
        self._prepared: dict[str, Prepared] = {}
        self._vector_types: list[tuple[int, str]] = []
        self._shipped = shipped_version()
        try:
            with self._explaining():
                self._check_lent_connection()
                self._url = url_of(connection)
                if installed_version(connection) != self._shipped:
                    from ..db.migrations import ensure_installed

                    ensure_installed(connection)
                self._prepares = not is_pooled(connection)
            self._vector_types = self.fetch(FIND_VECTOR_TYPES, ())
        except BaseException:
            self.close()
            raise

    @property
    def url(self) -> str:
        """Where a job opens connections of its own, unless the database has since been upgraded.

        Queries go through the database's own functions, but a job writes straight to the tables.
        """
        with self._lock, self._explaining(), self._scope():
            self._refuse_newer_database()
        return self._url

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._prepared.clear()
            (self._give_back or self._connection.close)()

    def fetch(self, statement: str, values: Parameters) -> list[Any]:
        """Run one of the client's own statements."""
        with self._lock, self._explaining(), self._scope(), self._new_cursor() as cursor:
            return cursor.execute(statement, values, prepare=False).fetchall()

    def call(
        self, statement: str, values: Sequence[Any], make_row: Callable[[Any], Any] = tuple
    ) -> list[Any]:
        """Run a statement that will be run often. Its parameters are written `%b::type`."""
        with self._lock:
            # Not `_explaining`: a generator costs time on every query's path.
            try:
                with self._scope():
                    status = self._connection.pgconn.transaction_status
                    if self._prepares and not self._give_back and status == TransactionStatus.IDLE:
                        if statement not in self._prepared:
                            self._prepared[statement] = Prepared(self._new_cursor(), statement)
                        return self._prepared[statement].fetch(values, make_row)
                    # psycopg prepares it only if the connection's owner allows that.
                    cursor = self._new_cursor().execute(statement, values, prepare=self._prepares)
                    return list(map(make_row, cursor.fetchall()))
            except (psycopg.Error, UnicodeError) as error:
                raise self._explain(error) from None

    def run(self, query: str, parameters: Parameters | None, model: str | None = None) -> Rows[Any]:
        """Run a user's SQL, and return the rows of its last statement."""
        if "\0" in query:
            # libpq would run only what comes before it.
            raise QueryError("The query holds a NUL character.", "Remove it.")
        with (
            self._lock,
            self._explaining(),
            self._scope(),
            _UNWRAPPED if model is None else self._choosing(model),
            self._new_cursor() as cursor,
        ):
            try:
                cursor.execute(query, parameters, prepare=False)
            except TypeError as error:
                raise QueryError(f"The parameters don't fit the query: {error}.") from None
            while cursor.nextset():
                pass
            columns = [column.name for column in cursor.description or ()]
            row = namedtuple("Row", columns, rename=True)  # type: ignore[misc]
            return Rows(map(row._make, cursor.fetchall() if columns else ()), columns)

    @contextmanager
    def stream(self, statement: str, values: Parameters) -> Iterator[psycopg.ServerCursor[Any]]:
        """A cursor on the server, for more rows than memory should hold."""
        with (
            self._lock,
            self._explaining(),
            self._scope(),
            self._connection.transaction(force_rollback=True),
            psycopg.ServerCursor(self._connection, "mpvsm_stream", row_factory=tuple_row) as cursor,
        ):
            # A cursor is otherwise planned for its first rows alone.
            self._connection.execute("SET LOCAL cursor_tuple_fraction = 1", prepare=False)
            yield cursor.execute(statement, values)

    @contextmanager
    def holding_lock(self, key: int) -> Iterator[None]:
        """Hold an advisory lock in a transaction of its own, so that a pooler can't hand it on."""
        with explained_connection(self.url) as connection:
            # At a higher level, its snapshot would hold back vacuum.
            connection.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
            lift_timeouts(connection)
            connection.execute(f"SELECT pg_catalog.pg_advisory_xact_lock({key:d})")
            yield
            # If the connection has gone, so has the lock, and the work done under it still counts.
            with suppress(psycopg.OperationalError):
                connection.rollback()

    @contextmanager
    def _choosing(self, model: str) -> Iterator[None]:
        """A transaction in which `model` answers: a pooler would hand a session's choice on."""
        choose = "SELECT pg_catalog.set_config('mpvsm.model', %s, true)"
        with self._connection.transaction(), self._new_cursor() as cursor:
            before = peek(
                self._connection, "SELECT pg_catalog.current_setting('mpvsm.model', true)"
            )
            cursor.execute(choose, [model], prepare=False)
            yield
            # A lender's transaction goes on.
            cursor.execute(choose, [before], prepare=False)

    def _scope(self) -> AbstractContextManager[object]:
        """Get ready for a statement, which will leave a lender's transaction as it was."""
        if self._closed:
            raise DatabaseError("This Database has been closed.", "Connect again.")
        connection = self._connection
        if self._give_back:
            self._check_lent_connection()
            idle = connection.pgconn.transaction_status == TransactionStatus.IDLE
            return _UNWRAPPED if idle and connection.autocommit else connection.transaction()
        # Lost, or left in the middle of a COPY.
        if connection.pgconn.transaction_status in _UNUSABLE:
            connection.close()
            self._connection = open_connection(self._url, keep_timeouts=True)
            self._prepared.clear()
        return _UNWRAPPED

    def _refuse_newer_database(self) -> None:
        if installed := installed_version(self._connection):
            installed.refuse_if_newer_than(self._shipped)

    def _check_lent_connection(self) -> None:
        if self._connection.closed:
            raise DatabaseError("The connection given to mpvsm is closed.", "Connect again.")
        if self._connection.pgconn.transaction_status == TransactionStatus.INERROR:
            raise DatabaseError(
                "The connection given to mpvsm is in a failed transaction.", "Roll it back."
            )

    def _new_cursor(self) -> psycopg.Cursor[Any]:
        # Not connection.cursor(): a lender may have chosen other cursors and rows.
        cursor = psycopg.Cursor(self._connection, row_factory=tuple_row)
        for oid, name in self._vector_types:
            cursor.adapters.register_loader(oid, VECTOR_LOADERS[name])
        return cursor

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (psycopg.Error, UnicodeError) as error:
            raise self._explain(error) from None

    def _explain(self, error: psycopg.Error | UnicodeError) -> MpvsmError:
        if isinstance(error, UnicodeError):
            return QueryError(f"The text can't be sent or read: {error}.", "Use valid Unicode.")
        if isinstance(error, _OUTDATED):
            try:
                with suppress(psycopg.Error):
                    self._refuse_newer_database()
            except DatabaseError as refusal:
                return refusal
        return explain(error, self._connection.closed)
