"""Beginning a version, or taking up one that an earlier build left unfinished.

A version's recipe is a digest of all that it is made from. It is cleared when the version is
published or abandoned, and until then it keeps the version from being swept.
"""

from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from ..errors import BuildError
from .lease import Lease
from .partitions import CORPUS, MODEL, STORE, VersionKind, create_partitions

Connection = psycopg.Connection[Any]

MAX_NAME_LENGTH = 200


class Begun(NamedTuple):
    kind: VersionKind
    id: int
    is_resumed: bool


def check_name(name: str) -> None:
    """Refuse a corpus or model name that couldn't be typed back."""
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable() and name == name.strip()):
        raise BuildError(
            f"{name[:MAX_NAME_LENGTH]!r} can't be a name.",
            f"Use 1 to {MAX_NAME_LENGTH} printable characters, with no space at either end.",
        )


def begin(
    connection: Connection, lease: Lease, kind: VersionKind, name: str, recipe: str, **more: object
) -> Begun:
    """The version of this name and recipe, which is made if need be. Others are abandoned.

    The lease must have taken its turn at the name. `more` are the catalog's other columns.
    """
    catalog, key = sql.Identifier(STORE, kind.catalog), sql.Identifier(kind.key)
    find = sql.SQL("SELECT {}, recipe FROM {} WHERE name = %s AND recipe IS NOT NULL")
    for version_id, made_from in connection.execute(find.format(key, catalog), [name]).fetchall():
        if made_from != recipe:
            abandon(connection, kind, version_id)
            continue
        lease.hold(kind, version_id)
        if note_attempt(connection, kind, version_id):
            return Begun(kind, version_id, is_resumed=True)

    values = {"name": name, "recipe": recipe, **more}
    insert = sql.SQL("INSERT INTO {} (attempted_at, {}) VALUES (now(), {}) RETURNING {}").format(
        catalog,
        sql.SQL(", ").join(map(sql.Identifier, values)),
        sql.SQL(", ").join(map(sql.Placeholder, values)),
        key,
    )
    with connection.transaction():
        [(version_id,)] = connection.execute(insert, values).fetchall()
        lease.hold(kind, version_id)
        create_partitions(connection, kind, version_id)
    return Begun(kind, version_id, is_resumed=False)


def note_attempt(connection: Connection, kind: VersionKind, version_id: int) -> bool:
    """Restart the time for which a version waits to be resumed. False if it waits no longer."""
    note = sql.SQL("UPDATE {} SET attempted_at = now() WHERE {} = %s AND recipe IS NOT NULL")
    names = sql.Identifier(STORE, kind.catalog), sql.Identifier(kind.key)
    return bool(connection.execute(note.format(*names), [version_id]).rowcount)


def abandon(connection: Connection, kind: VersionKind, version_id: int) -> None:
    """Leave an unfinished version to the next sweep, with any unfinished models of it."""
    for each in (CORPUS, MODEL) if kind is CORPUS else (MODEL,):
        clear = sql.SQL("UPDATE {} SET recipe = NULL WHERE {} = %s AND recipe IS NOT NULL")
        names = sql.Identifier(STORE, each.catalog), sql.Identifier(kind.key)
        connection.execute(clear.format(*names), [version_id])
