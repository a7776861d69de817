"""What mpvsm requires of a database, each requirement with its remedy."""

import os
from dataclasses import dataclass, replace
from typing import Any

import psycopg

from mpvsm_db.db.connection import TIMEOUTS, is_pooled, peek
from mpvsm_db.db.schema_version import installed_version, shipped_version
from mpvsm_db.errors import DatabaseError

OLDEST_SERVER = 15
OLDEST_PGVECTOR = (0, 8)
# A build takes one for each worker, and these for itself.
BUILD_CONNECTIONS = 4
AMPLE_WORKERS = 8
QUERIES_AT_ONCE = 16

_POOLED = (
    "It goes through a pooler, so no statement is prepared. "
    f"A build needs a pool of {BUILD_CONNECTIONS} more than its workers."
)
_FREE_CONNECTIONS = """
    SELECT least(
        current_setting('max_connections')::int - sum(s.numbackends)
            - current_setting('superuser_reserved_connections')::int
            - coalesce(current_setting('reserved_connections', true)::int, 0),
        (SELECT datconnlimit - numbackends FROM pg_database JOIN pg_stat_database USING (datname)
         WHERE datname = current_database() AND datconnlimit >= 0),
        (SELECT rolconnlimit - (SELECT count(*) FROM pg_stat_activity WHERE usename = rolname)
         FROM pg_roles WHERE rolname = session_user AND rolconnlimit >= 0))
    FROM pg_stat_database s
"""
_LOCKS = """
    SELECT ARRAY[current_setting('max_locks_per_transaction')::int,
                 current_setting('max_connections')::int, count(*)]
    FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = 'mpvsm_store' AND relispartition
"""
# By oid, because to look a table up by name takes the right that is in question.
_RIGHTS = """
    SELECT json_build_object(
        'owner', relowner::regrole::text,
        'query', has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
                 AND has_schema_privilege('mpvsm', 'USAGE'),
        'build', has_table_privilege(c.oid, 'INSERT'))
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = 'mpvsm_store' AND relname = 'model_versions'
"""


@dataclass(frozen=True)
class Check:
    """Whether one requirement is met. The remedy is empty when it is."""

    requirement: str
    ok: bool
    detail: str
    remedy: str = ""
    required: bool = True
    """False if queries work without it, and it only limits building or the load."""


def run_checks(connection: psycopg.Connection[Any]) -> list[Check]:
    """Check every requirement, changing nothing."""
    rights = peek(connection, _RIGHTS)
    pooled = is_pooled(connection)
    return [
        *check_server(connection),
        *(replace(check, required=not rights) for check in check_pgvector_schema(connection)),
        _check_schema(connection),
        *(_check_rights(rights) if rights else [_check_right_to_install(connection)]),
        _check_writable(connection),
        Check("A direct connection or a pooler", True, _POOLED if pooled else "It is direct."),
        _check_timeouts(connection, pooled),
        _check_connections(connection),
        _check_locks(connection),
    ]


def check_server(connection: psycopg.Connection[Any]) -> list[Check]:
    """Check what must hold before mpvsm can be installed."""
    return [_check_version(connection), _check_encoding(connection), _check_pgvector(connection)]


def check_pgvector_schema(connection: psycopg.Connection[Any]) -> list[Check]:
    """Check that this user can name pgvector's types, if it is enabled."""
    found = peek(
        connection,
        "SELECT json_build_array(extnamespace::regnamespace::text, quote_ident(current_user),"
        " has_schema_privilege(extnamespace, 'USAGE')) FROM pg_extension WHERE extname = 'vector'",
    )
    if not found:
        return []
    schema, user, usable = found
    detail = f"pgvector is in the schema {schema}" + ("." if usable else f", closed to {user}.")
    remedy = f"To install, upgrade or build, ask for: GRANT USAGE ON SCHEMA {schema} TO {user}"
    return [_check("USAGE on pgvector's schema", usable, detail, remedy)]


def _check_version(connection: psycopg.Connection[Any]) -> Check:
    major, minor = divmod(connection.info.server_version, 10_000)
    return _check(
        f"PostgreSQL {OLDEST_SERVER} or later",
        major >= OLDEST_SERVER,
        f"The server is PostgreSQL {major}.{minor}.",
        "Upgrade the server, or use the local one: drop --db and MPVSM_DATABASE_URL.",
    )


def _check_encoding(connection: psycopg.Connection[Any]) -> Check:
    encoding = connection.info.parameter_status("server_encoding")
    return _check(
        "UTF8 encoding",
        encoding == "UTF8",
        f"The database's encoding is {encoding}.",
        "Use a database made by: CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0",
    )


def _check_pgvector(connection: psycopg.Connection[Any]) -> Check:
    requirement = "pgvector {}.{} or later".format(*OLDEST_PGVECTOR)
    install = (
        f"Install {requirement} on the server (in Docker, use the pgvector/pgvector image), "
        "or use the local server: drop --db and MPVSM_DATABASE_URL."
    )
    found = peek(
        connection,
        "SELECT ARRAY[default_version, installed_version]"
        " FROM pg_catalog.pg_available_extensions WHERE name = 'vector'",
    )
    if not found:
        return Check(requirement, False, "The server doesn't have pgvector.", install)
    available, installed = found
    if installed and _recent_enough(installed):
        return Check(requirement, True, f"pgvector {installed} is enabled.")
    if not _recent_enough(available):
        return Check(requirement, False, f"The server has pgvector {available}.", install)
    if installed:
        remedy = "Have its owner run: ALTER EXTENSION vector UPDATE"
        return Check(requirement, False, f"The database has pgvector {installed}.", remedy)
    return Check(requirement, True, f"pgvector {available} is on the server, not yet enabled.")


def _check_schema(connection: psycopg.Connection[Any]) -> Check:
    requirement = "Current tables and functions"
    upgrade = "Run `mpvsm db upgrade`."
    shipped = shipped_version()
    try:
        installed = installed_version(connection)
        if not installed:
            return Check(requirement, False, "mpvsm isn't installed in this database.", upgrade)
        installed.refuse_if_newer_than(shipped)
        installed.refuse_if_older_than(shipped)
    except DatabaseError as error:
        return Check(requirement, False, error.cause, error.remedy)
    if installed != shipped:
        return Check(requirement, False, "The functions are of another release.", upgrade)
    return Check(requirement, True, f"The tables are at revision {installed.revision}.")


def _check_right_to_install(connection: psycopg.Connection[Any]) -> Check:
    # An administrator may have made the schemas, in place of granting CREATE on the database.
    needed = peek(
        connection,
        """
        SELECT concat_ws('; ',
            CASE WHEN NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'vector')
                  AND NOT EXISTS (SELECT FROM pg_available_extension_versions
                                  WHERE name = 'vector' AND trusted)
                  AND current_setting('is_superuser') = 'off' THEN 'CREATE EXTENSION vector' END,
            CASE WHEN NOT has_database_privilege(current_database(), 'CREATE') AND 2 > (
                     SELECT count(*) FROM pg_namespace WHERE nspname IN ('mpvsm', 'mpvsm_store')
                     AND has_schema_privilege(oid, 'CREATE'))
                 THEN format('GRANT CREATE ON DATABASE %I TO %I', current_database(), current_user)
            END)
        """,
    )
    remedy = f"Have an administrator run this in the database: {needed}"
    return _check("The right to install", not needed, _has(not needed), remedy)


def _check_rights(rights: dict[str, Any]) -> list[Check]:
    ask = f"Ask {rights['owner']} for a role that `mpvsm db roles` lists:"
    query, build = rights["query"], rights["build"]
    return [
        _check("The right to query", query, _has(query), f"{ask} any will do."),
        _advise("The right to build", build, _has(build), f"{ask} the builder."),
    ]


def _check_writable(connection: psycopg.Connection[Any]) -> Check:
    requirement = "A connection that can write"
    if peek(connection, "SELECT pg_is_in_recovery()"):
        detail, remedy = "The server is a standby.", "connect to the primary"
    elif peek(connection, "SHOW transaction_read_only") == "on":
        detail = "Its transactions are read-only."
        remedy = "connect as a user whose default_transaction_read_only is off"
    else:
        return Check(requirement, True, "It can.")
    return _advise(requirement, False, detail, f"To build, tag, edit or upgrade, {remedy}.")


def _check_timeouts(connection: psycopg.Connection[Any], pooled: bool) -> Check:
    requirement = "Time to build"
    # reset_val is from before `open_connection` lifted them.
    limits = peek(
        connection,
        "SELECT json_object_agg(name, reset_val || unit) FROM pg_settings"
        f" WHERE name IN {tuple(TIMEOUTS)} AND reset_val <> '0' AND source <> 'client'",
    )
    if not limits:
        return Check(requirement, True, "The server sets no timeout.")
    detail = f"The server sets {', '.join(f'{name} = {limit}' for name, limit in limits.items())}."
    if not pooled:
        return Check(requirement, True, f"{detail} Only queries are held to that.")
    user = peek(connection, "SELECT quote_ident(session_user)")
    lifts = "; ".join(f"ALTER ROLE {user} SET {name} = 0" for name in limits)
    remedy = f"A build may be cut short through a pooler. Connect directly for it, or run: {lifts}"
    return _advise(requirement, False, detail, remedy)


def _check_connections(connection: psycopg.Connection[Any]) -> Check:
    # This one will be free too.
    free = max(peek(connection, _FREE_CONNECTIONS), 0) + 1
    workers = free - BUILD_CONNECTIONS
    fewer = f"Build with --workers {workers}, or close" if workers > 0 else "To build, close"
    return _advise(
        "Free connections",
        workers >= min(os.cpu_count() or 1, AMPLE_WORKERS),
        f"This user can open {free}, and a build takes {BUILD_CONNECTIONS} more than its workers.",
        f"{fewer} other connections, or raise max_connections or the CONNECTION LIMIT.",
    )


def _check_locks(connection: psycopg.Connection[Any]) -> Check:
    # A generic plan locks every partition and its indexes, in a table that all sessions share.
    each, sessions, partitions = peek(connection, _LOCKS)
    needed = -(-partitions * min(sessions, QUERIES_AT_ONCE) // sessions)
    return _advise(
        "Room for locks",
        each >= needed,
        f"max_locks_per_transaction is {each}, for {partitions} partitions and indexes.",
        f"Many queries at once may run out. Raise it to {2 * needed}, or drop unused models.",
    )


def _has(right: bool) -> str:
    return "This user has it." if right else "This user lacks it."


def _advise(requirement: str, ok: bool, detail: str, remedy: str) -> Check:
    return replace(_check(requirement, ok, detail, remedy), required=False)


def _recent_enough(version: str) -> bool:
    return tuple(int(part) for part in version.split(".")[:2]) >= OLDEST_PGVECTOR


def _check(requirement: str, ok: bool, detail: str, remedy: str) -> Check:
    return Check(requirement, ok, detail, "" if ok else remedy)
