"""Bringing a database's tables, functions and views up to this release."""

import threading
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg import sql
from psycopg.rows import scalar_row

from mpvsm_db.db import schema_version
from mpvsm_db.db.connection import lift_timeouts, open_connection, peek, url_of
from mpvsm_db.db.health import check_pgvector_schema, check_server
from mpvsm_db.db.partitions import CORPUS, MODEL
from mpvsm_db.db.reloading import Reload
from mpvsm_db.db.schema_version import VERSION_TABLE, installed_version, shipped_version
from mpvsm_db.errors import DatabaseError

if TYPE_CHECKING:
    import sqlalchemy

UPGRADE_LOCK = int.from_bytes(b"mpvsm:up")
# Queries queue behind an upgrade that waits for a table, so it mustn't wait for long.
LOCK_TIMEOUT = "30s"

# alembic keeps the running migration in module globals.
_alembic_lock = threading.Lock()

_ON_THE_PRIMARY = "Run `mpvsm db upgrade` on the primary server, as a user who may write."
_BUILD_LOCKS = f"""
    SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database
    WHERE datname = current_database() AND locktype = 'advisory'
      AND classid IN ({CORPUS.lock_space}, {MODEL.lock_space})
"""


def ensure_installed(connection: psycopg.Connection[Any]) -> None:
    """Install mpvsm or reload its functions if need be, but never alter existing tables."""
    installed, shipped = installed_version(connection), shipped_version()
    if installed == shipped:
        return
    if installed:
        installed.refuse_if_newer_than(shipped)
        installed.refuse_if_older_than(shipped)
    _upgrade(connection, even_if_current=False)


def upgrade(connection: psycopg.Connection[Any]) -> None:
    """Migrate the tables and reload the functions and views, all or nothing."""
    _upgrade(connection, even_if_current=True)


def _upgrade(callers: psycopg.Connection[Any], *, even_if_current: bool) -> None:
    import sqlalchemy

    # Ours could write where the caller's connection was made not to.
    if peek(callers, "SHOW transaction_read_only") == "on":
        raise DatabaseError(
            "This release of mpvsm has to set up its tables or functions in this database, "
            "and the connection is read-only.",
            _ON_THE_PRIMARY,
        )
    role = peek(callers, "SHOW role")
    # SQLAlchemy rolls back and reconfigures any connection that it is given, so it gets its own.
    with open_connection(url_of(callers)) as connection:
        connection.autocommit = False
        # Whoever waited for the lock must see what its last holder did.
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        engine = sqlalchemy.create_engine(
            "postgresql+psycopg://", creator=lambda: connection, poolclass=sqlalchemy.StaticPool
        )
        try:
            # SQLAlchemy first asks for current_schema(), which fails under some paths.
            connection.execute("SET LOCAL search_path = pg_catalog")
            with engine.begin() as transaction:
                lift_timeouts(connection)
                connection.execute("SELECT pg_catalog.set_config('role', %s, true)", [role])
                _require_suitable_server(connection)
                connection.execute("SELECT pg_catalog.pg_advisory_xact_lock(%s)", [UPGRADE_LOCK])
                if even_if_current or installed_version(connection) != shipped_version():
                    _install(connection, transaction)
        except sqlalchemy.exc.DBAPIError as error:
            raise _explain(error.orig or error) from error
        except psycopg.Error as error:
            raise _explain(error) from error


def _require_suitable_server(connection: psycopg.Connection[Any]) -> None:
    for check in [*check_server(connection), *check_pgvector_schema(connection)]:
        if not check.ok:
            raise DatabaseError(f"{check.detail} mpvsm needs {check.requirement}.", check.remedy)


def _install(connection: psycopg.Connection[Any], transaction: "sqlalchemy.Connection") -> None:
    shipped = shipped_version()
    if installed := installed_version(connection):
        installed.refuse_if_newer_than(shipped)
    connection.execute(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
    pgvector_schema = sql.Identifier(_enable_pgvector(connection))
    connection.execute(sql.SQL("SET LOCAL search_path = {}").format(pgvector_schema))
    for schema in ("mpvsm", "mpvsm_store"):
        # IF NOT EXISTS would ask for the right to create schemas even when they are there.
        if not _value(connection, f"SELECT to_regnamespace('{schema}')"):
            connection.execute(f"CREATE SCHEMA {schema}")
    reload = Reload(connection)
    if not installed or installed.revision != shipped.revision:
        # A build's tables join ours at its end, and by then would have the wrong columns.
        if _value(connection, _BUILD_LOCKS):
            raise DatabaseError(
                "The tables can't be upgraded while a build or a sync is running.",
                "Run `mpvsm db upgrade` when it has ended.",
            )
        migrate_tables(transaction, shipped.revision)
        # For the same reason, one that was stopped can't be resumed, and the next sweeps it away.
        for kind in (CORPUS, MODEL) if installed else ():
            connection.execute(
                f"UPDATE mpvsm_store.{kind.catalog} SET recipe = NULL WHERE recipe IS NOT NULL"
            )
    for path in schema_version.sql_files():
        try:
            reload.load(path)
        except psycopg.Error as error:
            raise _explain(error, f"load {path.name}") from error
    reload.finish()
    stamp = f"{shipped.sql_hash} {schema_version.release()}"
    connection.execute(f"COMMENT ON TABLE {VERSION_TABLE} IS '{stamp}'")


def _enable_pgvector(connection: psycopg.Connection[Any]) -> str:
    """Create the extension if it is absent, and return the name of its schema."""
    find_schema = (
        "SELECT nspname FROM pg_catalog.pg_extension"
        " JOIN pg_catalog.pg_namespace ON pg_namespace.oid = extnamespace WHERE extname = 'vector'"
    )
    if not _value(connection, find_schema):
        try:
            connection.execute("CREATE EXTENSION vector SCHEMA public")
        except (psycopg.errors.InsufficientPrivilege, psycopg.errors.InvalidSchemaName) as error:
            raise DatabaseError(
                f"Can't enable pgvector in this database: {error.diag.message_primary}.",
                "Have a superuser run this in it, with any schema: CREATE EXTENSION vector",
            ) from error
    return str(_value(connection, find_schema))


def migrate_tables(transaction: "sqlalchemy.Connection", revision: str) -> None:
    """Run the revisions up to this one."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": transaction})
    config.set_main_option("script_location", str(schema_version.SCHEMA_FOLDER).replace("%", "%%"))
    with _alembic_lock:
        command.upgrade(config, revision)


def _value(connection: psycopg.Connection[Any], query: str) -> object:
    return connection.cursor(row_factory=scalar_row).execute(query).fetchone()


def _explain(error: BaseException, action: str = "set up mpvsm's tables") -> DatabaseError:
    match error:
        case psycopg.errors.InsufficientPrivilege():
            remedy = (
                "Run `mpvsm db upgrade` as the owner of the schemas mpvsm and mpvsm_store, "
                "or for a first install as a user with CREATE on the database."
            )
        case psycopg.errors.ReadOnlySqlTransaction():
            remedy = _ON_THE_PRIMARY
        case psycopg.errors.LockNotAvailable():
            remedy = "Run `mpvsm db upgrade` when builds and long transactions have ended."
        case _:
            remedy = "Nothing was changed. `mpvsm db doctor` checks the requirements."
    return DatabaseError(f"Can't {action}: {error}", remedy)
