"""Which tables and functions this release ships, and which a database holds."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psycopg

import mpvsm_db
from mpvsm_db.db.connection import peek
from mpvsm_db.errors import DatabaseError

# The package itself in a wheel, and the repository in a checkout.
SCHEMA_FOLDER = Path(mpvsm_db.__path__[-1]) / "schema"
SQL_FOLDER = Path(mpvsm_db.__path__[-1]) / "sql"

# Its row is alembic's revision, and its comment is the hash of the files in sql/ and the release
# that loaded them.
VERSION_TABLE = "mpvsm_store.alembic_version"


@dataclass(frozen=True)
class SchemaVersion:
    """The revision of the tables, and the hash of the functions and views."""

    revision: str
    sql_hash: str
    loaded_by: str = field(default="", compare=False)
    """The release that loaded them, where a database says. Hashes have no order."""

    def refuse_if_newer_than(self, shipped: "SchemaVersion") -> None:
        if self.revision > shipped.revision:
            raise DatabaseError(
                f"This database was set up by a newer mpvsm: its tables are at revision "
                f"{self.revision}, and this release knows them up to {shipped.revision}.",
                "Install a newer release of mpvsm.",
            )
        if self.sql_hash != shipped.sql_hash and self.loaded_by and _is_later(self.loaded_by):
            raise DatabaseError(
                f"This database was set up by a newer mpvsm: its functions are those of "
                f"{self.loaded_by}, and this release is {release()}.",
                "Install a newer release of mpvsm.",
            )

    def refuse_if_older_than(self, shipped: "SchemaVersion") -> None:
        if self.revision < shipped.revision:
            raise DatabaseError(
                f"This database's tables are at revision {self.revision}, "
                f"and this release of mpvsm needs {shipped.revision}.",
                "Run `mpvsm db upgrade`. It keeps your corpora and models.",
            )


def release() -> str:
    """Return the version of this package."""
    from importlib.metadata import version

    return version("mpvsm")


def _is_later(other: str) -> bool:
    from packaging.version import Version

    return Version(other) > Version(release())


def sql_files() -> list[Path]:
    """Return the files of functions and views, in the order in which they load."""
    return sorted(SQL_FOLDER.glob("[!.]*.sql"))


def shipped_version() -> SchemaVersion:
    """Return this release's version, from file names and contents: alembic is slow to import."""
    revisions = SCHEMA_FOLDER.glob("versions/[0-9][0-9][0-9][0-9]*.py")
    # Read as text, so that a checkout's line endings don't count.
    texts = "\0".join(path.read_text(encoding="utf-8") for path in sql_files())
    return SchemaVersion(
        max(path.name[:4] for path in revisions), hashlib.sha256(texts.encode()).hexdigest()
    )


def installed_version(connection: psycopg.Connection[Any]) -> SchemaVersion | None:
    """Return the database's version, or None if mpvsm isn't installed there."""
    try:
        found = peek(
            connection,
            "SELECT pg_catalog.concat(version_num, ' ',"
            f" pg_catalog.obj_description(tableoid, 'pg_class')) FROM {VERSION_TABLE}",
        )
    except psycopg.errors.UndefinedTable:
        return None
    except psycopg.errors.InsufficientPrivilege as error:
        raise DatabaseError(
            f"This user may not read mpvsm's tables: {error.diag.message_primary}.",
            f"Ask their owner for USAGE on the schema mpvsm_store and SELECT on {VERSION_TABLE}.",
        ) from error
    return SchemaVersion(*found.split(" ", 2)) if found else None
