"""Which version a name means: publishing at once, rolling back, and dropping."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from ..errors import BuildError, UnknownCorpusError, UnknownModelError
from .corpus_views import refresh_corpus_view
from .lease import Lease
from .partitions import CORPUS, MODEL
from .sweeping import sweep

Connection = psycopg.Connection[Any]


def hold_corpus(connection: Connection, lease: Lease, name: str) -> int:
    """The id of a corpus's current version, which will outlast the lease. Waits for a sync."""
    held = None
    # It may be replaced before the lock is granted.
    while (current := find_corpus(connection, name)) != held:
        lease.hold(CORPUS, current)
        held = current
    return current


def find_corpus(connection: Connection, name: str) -> int:
    """The id of a corpus's current version."""
    current = dict(
        connection.execute(
            "SELECT name, corpus_id FROM mpvsm_store.corpus_versions WHERE is_current ORDER BY name"
        ).fetchall()
    )
    if name not in current:
        raise UnknownCorpusError(
            f"There is no corpus named {name!r}.",
            f"The corpora are: {', '.join(current)}." if current else "Load one with `mpvsm load`.",
        )
    return int(current[name])


def hold_predecessor(connection: Connection, lease: Lease, model_id: int) -> int | None:
    """The published version that a begun one is to replace, which will outlast this build."""
    find = """
        SELECT n.model_id FROM mpvsm_store.model_names n
        JOIN mpvsm_store.model_versions v USING (name) WHERE v.model_id = %s
    """
    if found := connection.execute(find, [model_id]).fetchone():
        lease.hold(MODEL, found[0])
    return found[0] if found else None


def replay_edits(connection: Connection, model_id: int) -> None:
    """Bring a version up to date with people's edits of its model's senses."""
    connection.execute("SELECT mpvsm_store.replay_edits(%s)", [model_id])


def publish_corpus(connection: Connection, corpus_id: int) -> None:
    """Make a loaded version the one that its name means."""
    with catalog_change(connection):
        connection.execute(
            """
            UPDATE mpvsm_store.corpus_versions SET is_current = false
            WHERE name = (SELECT name FROM mpvsm_store.corpus_versions WHERE corpus_id = %s)
            """,
            [corpus_id],
        )
        [(name,)] = connection.execute(
            """
            UPDATE mpvsm_store.corpus_versions
            SET is_current = true, loaded_at = now(), recipe = NULL
            WHERE corpus_id = %s RETURNING name
            """,
            [corpus_id],
        )
        refresh_corpus_view(connection, name)


def publish_model(
    connection: Connection, model_id: int, *, gives_way: bool = False, may_be_default: bool = True
) -> None:
    """Make a trained version the one that its name means, keeping the last one for rollback.

    It becomes the default if there is none, or if the default is one that gives way.
    """
    values = {"id": model_id, "gives_way": gives_way}
    with catalog_change(connection):
        connection.execute(
            """
            WITH numbered AS (
                UPDATE mpvsm_store.model_versions v
                SET built_at = now(),
                    recipe = NULL,
                    version = (SELECT coalesce(max(version), 0) + 1
                               FROM mpvsm_store.model_versions WHERE name = v.name)
                WHERE model_id = %(id)s
                RETURNING name
            )
            INSERT INTO mpvsm_store.model_names AS n (name, model_id, gives_way)
            SELECT name, %(id)s, %(gives_way)s FROM numbered
            ON CONFLICT (name) DO UPDATE
            SET model_id = excluded.model_id,
                previous_id = n.model_id,
                gives_way = n.gives_way AND excluded.gives_way
            """,
            values,
        )
        # Those made since it was trained. The lock holds off any more.
        replay_edits(connection, model_id)
        if not may_be_default:
            return
        connection.execute("UPDATE mpvsm_store.model_names SET is_default = false WHERE gives_way")
        connection.execute(
            """
            UPDATE mpvsm_store.model_names SET is_default = true
            WHERE model_id = %(id)s
              AND NOT EXISTS (SELECT FROM mpvsm_store.model_names WHERE is_default)
            """,
            values,
        )


def set_default_model(connection: Connection, name: str) -> None:
    """Make a model the one that answers when none is named."""
    with catalog_change(connection):
        _require_model(connection, name)
        connection.execute("UPDATE mpvsm_store.model_names SET is_default = false")
        connection.execute(
            "UPDATE mpvsm_store.model_names SET is_default = true, gives_way = false"
            " WHERE name = %s",
            [name],
        )


def roll_back_model(connection: Connection, name: str) -> None:
    """Swap a model's published version with the one before it."""
    with catalog_change(connection):
        _require_model(connection, name)
        swapped = connection.execute(
            """
            UPDATE mpvsm_store.model_names SET model_id = previous_id, previous_id = model_id
            WHERE name = %s AND previous_id IS NOT NULL RETURNING model_id
            """,
            [name],
        )
        if not swapped.rowcount:
            raise BuildError(
                f"Model {name!r} has been built only once: there is no earlier version."
            )
        replay_edits(connection, swapped.fetchall()[0][0])


def drop_model(connection: Connection, name: str) -> None:
    """Remove every version of a model. Its corpus stays."""
    with catalog_change(connection):
        _require_model(connection, name)
        connection.execute("DELETE FROM mpvsm_store.model_names WHERE name = %s", [name])
        connection.execute(
            "UPDATE mpvsm_store.model_versions SET recipe = NULL WHERE name = %s", [name]
        )
    sweep(connection)


def drop_corpus(connection: Connection, name: str) -> None:
    """Remove a corpus from which no model takes its examples."""
    with catalog_change(connection):
        find_corpus(connection, name)
        users = connection.execute(
            """
            SELECT DISTINCT n.name
            FROM mpvsm_store.model_names n
            JOIN mpvsm_store.model_versions v ON v.model_id IN (n.model_id, n.previous_id)
            JOIN mpvsm_store.corpus_versions c USING (corpus_id)
            WHERE c.name = %s ORDER BY 1
            """,
            [name],
        ).fetchall()
        if users:
            raise BuildError(
                f"Corpus {name!r} holds the examples of: {', '.join(user for (user,) in users)}.",
                "Drop those models first, with `mpvsm models drop`.",
            )
        connection.execute(
            """
            WITH dropped AS (
                UPDATE mpvsm_store.corpus_versions SET is_current = false, recipe = NULL
                WHERE name = %s RETURNING corpus_id)
            UPDATE mpvsm_store.model_versions SET recipe = NULL WHERE corpus_id IN (TABLE dropped)
            """,
            [name],
        )
        refresh_corpus_view(connection, name)
    sweep(connection)


@contextmanager
def catalog_change(connection: Connection) -> Iterator[None]:
    """A transaction that takes its turn with other changes, and holds up no reader."""
    with connection.transaction():
        connection.execute("LOCK mpvsm_store.model_names IN SHARE ROW EXCLUSIVE MODE")
        yield


def _require_model(connection: Connection, name: str) -> None:
    try:
        connection.execute("SELECT mpvsm_store.model_id(%s)", [name])
    except psycopg.errors.UndefinedObject as error:
        raise UnknownModelError(
            str(error.diag.message_primary), error.diag.message_hint or ""
        ) from None
