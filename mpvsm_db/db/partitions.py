"""Each version of a corpus or a model lives in partitions of its own.

They are filled as plain tables, indexed when attached, and dropped whole, so a build neither slows
the queries of other versions nor leaves dead rows behind.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import sql

from . import tables

STORE = "mpvsm_store"


@dataclass(frozen=True, slots=True)
class VersionKind:
    """The tables that hold one kind of versioned thing."""

    noun: str
    published_at: str
    """The catalog's column that is NULL until a version is published."""
    tables: tuple[str, ...]
    lock_space: int
    """The first half of the advisory lock that a build holds on a version."""
    also_staged: tuple[str, ...] = ()

    @property
    def catalog(self) -> str:
        return f"{self.noun}_versions"

    @property
    def key(self) -> str:
        return f"{self.noun}_id"

    @property
    def journal(self) -> str:
        return f"{self.noun}_journal"

    @property
    def scratch(self) -> str:
        return f"{self.noun}_scratch"

    @property
    def staged(self) -> tuple[str, ...]:
        """Tables that a build may make for its own use, which go once it has published."""
        return self.journal, self.scratch, *self.also_staged


CORPUS = VersionKind(
    "corpus",
    "loaded_at",
    # Those that take longest to index come first.
    ("wiki_links", "occurrences", "passages", "documents", "wiki_pages", "wiki_categories"),
    0x6D707663,
    tuple(
        f"staged_{table}"
        for table in ("page", "redirect", "linktarget", "categorylinks", "pagelinks", "page_props")
    ),
)
MODEL = VersionKind(
    "model",
    "built_at",
    ("prototypes", "senses", "words", "synonym_candidates", "context_words", "concepts", "tags"),
    0x6D70766D,
)


def partition(table: str, version_id: int) -> sql.Identifier:
    """The table that holds one version's rows."""
    return sql.Identifier(STORE, f"{table}_{version_id}")


def create_partitions(
    connection: psycopg.Connection[Any], kind: VersionKind, version_id: int
) -> None:
    """Make a version's empty, unattached tables."""
    for table in kind.tables:
        tables.create_partition(connection, table, version_id)


def attach_partition(connection: psycopg.Connection[Any], table: str, version_id: int) -> None:
    """Index a filled table and join it to its parent. This blocks no reader."""
    tables.attach(connection, table, version_id)
    tables.analyze(connection, table, version_id)


def drop_tables(connection: psycopg.Connection[Any], names: Iterable[str], version_id: int) -> None:
    """Drop a version's tables, or raise LockNotAvailable rather than hold up running queries."""
    for table in names:
        with connection.transaction():
            connection.execute("SET LOCAL lock_timeout = '200ms'")
            tables.drop_table(connection, table, version_id)
