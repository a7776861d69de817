"""What mpvsm requires of a database, each requirement with its remedy."""

from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg.rows import tuple_row

from mpvsm_db.db.schema_version import installed_version, shipped_version
from mpvsm_db.errors import DatabaseError

OLDEST_SERVER = 15
OLDEST_PGVECTOR = (0, 8)


@dataclass(frozen=True)
class Check:
    """Whether one requirement is met. The remedy is empty when it is."""

    requirement: str
    ok: bool
    detail: str
    remedy: str = ""


def run_checks(connection: psycopg.Connection[Any]) -> list[Check]:
    """Check every requirement, changing nothing."""
    return [*check_server(connection), _check_schema(connection)]


def check_server(connection: psycopg.Connection[Any]) -> list[Check]:
    """Check what must hold before mpvsm can be installed."""
    return [_check_version(connection), _check_encoding(connection), _check_pgvector(connection)]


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
    with connection.transaction(), connection.cursor(row_factory=tuple_row) as cursor:
        found = cursor.execute(
            "SELECT default_version, installed_version"
            " FROM pg_catalog.pg_available_extensions WHERE name = 'vector'"
        ).fetchone()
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


def _recent_enough(version: str) -> bool:
    return tuple(int(part) for part in version.split(".")[:2]) >= OLDEST_PGVECTOR


def _check(requirement: str, ok: bool, detail: str, remedy: str) -> Check:
    return Check(requirement, ok, detail, "" if ok else remedy)
