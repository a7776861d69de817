"""Dropping what no name, model, query or build needs any more."""

import time
from contextlib import suppress
from typing import Any

import psycopg
from psycopg import sql

from .partitions import CORPUS, MODEL, STORE, VersionKind, drop_tables

Connection = psycopg.Connection[Any]

RESUMABLE_DAYS = 7
_PATIENCE_SECONDS = 1

_UNNEEDED = {
    MODEL: """NOT EXISTS (
        SELECT FROM mpvsm_store.model_names n WHERE v.model_id IN (n.model_id, n.previous_id))""",
    CORPUS: """NOT is_current AND NOT EXISTS (
        SELECT FROM mpvsm_store.model_versions m WHERE m.corpus_id = v.corpus_id)""",
}
_UNUSED = """
    {unneeded} AND (recipe IS NULL OR attempted_at < now() - make_interval(days => {days}))
"""
# `least` also puts right a number that was restored from another server.
_CONDEMN = """
    UPDATE {catalog} v SET recipe = NULL, unused_since = least(unused_since, pg_current_xact_id())
    WHERE {key} = %s AND {unused}
    RETURNING unused_since = pg_current_xact_id(), {published_at} IS NOT NULL
"""
# DROP TABLE ignores snapshots, so a query that began earlier would find the version half gone.
_MAY_BE_READ = """
    SELECT FROM pg_stat_activity a, {catalog} v
    WHERE {key} = %s AND a.datname = current_database() AND a.usesysid IS NOT NULL
      AND a.pid <> pg_backend_pid() AND age(a.backend_xmin) >= age(v.unused_since::xid)
"""
_PUBLISHED_WITH_STAGED_TABLES = """
    SELECT {key} FROM {catalog} WHERE {published_at} IS NOT NULL AND EXISTS (
        SELECT FROM unnest(%s::text[]) AS staged
        WHERE to_regclass(format('mpvsm_store.%%s_%%s', staged, {key})) IS NOT NULL)
"""


def sweep(connection: Connection) -> None:
    """Drop unused versions whole. Any that is busy is left for the next sweep."""
    for kind in (MODEL, CORPUS):
        finished = connection.execute(_of(kind, _PUBLISHED_WITH_STAGED_TABLES), [list(kind.staged)])
        for (version_id,) in finished.fetchall():
            with suppress(psycopg.errors.LockNotAvailable):
                drop_tables(connection, kind.staged, version_id)
        unused = connection.execute(_of(kind, "SELECT {key} FROM {catalog} v WHERE {unused}"))
        for (version_id,) in unused.fetchall():
            with suppress(psycopg.errors.LockNotAvailable):
                _drop_if_free(connection, kind, version_id)


def abandon_stopped_builds(connection: Connection) -> list[str]:
    """Give up the work that waits to be resumed, and return the names that it was for."""
    names = set()
    for kind in (MODEL, CORPUS):
        abandon = """
            UPDATE {catalog} SET recipe = NULL
            WHERE CASE WHEN recipe IS NOT NULL THEN pg_try_advisory_xact_lock(%s, {key}) END
            RETURNING name
        """
        names |= {name for (name,) in connection.execute(_of(kind, abandon), [kind.lock_space])}
    sweep(connection)
    return sorted(names)


def _drop_if_free(connection: Connection, kind: VersionKind, version_id: int) -> None:
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        [(is_free,)] = connection.execute(
            "SELECT pg_try_advisory_xact_lock(%s, %s::integer)", [kind.lock_space, version_id]
        )
        # Its build may have published it, and let go, since the list was read.
        condemned = is_free and connection.execute(_of(kind, _CONDEMN), [version_id]).fetchone()
    if not condemned:
        return
    is_newly_unused, was_published = condemned
    deadline = time.monotonic() + _PATIENCE_SECONDS * is_newly_unused
    while was_published and connection.execute(_of(kind, _MAY_BE_READ), [version_id]).rowcount:
        if time.monotonic() > deadline:
            return
        time.sleep(0.05)
    drop_tables(connection, kind.tables + kind.staged, version_id)
    connection.execute(_of(kind, "DELETE FROM {catalog} WHERE {key} = %s"), [version_id])


def _of(kind: VersionKind, text: str) -> sql.Composed:
    return sql.SQL(text).format(
        catalog=sql.Identifier(STORE, kind.catalog),
        key=sql.Identifier(kind.key),
        published_at=sql.Identifier(kind.published_at),
        unused=sql.SQL(_UNUSED).format(unneeded=sql.SQL(_UNNEEDED[kind]), days=RESUMABLE_DAYS),
    )
