"""Copies of MediaWiki's tables, where the rows of SQL dumps wait until every source is read.

The tables refer to each other and to the XML by id, and may come in any order.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import psycopg

from mpvsm_db.loaders import WIKI_TABLES, Part, TablePart, XmlPart

from ..db.copy import copy_rows
from ..db.partitions import partition
from ..db.tables import create_table, drop_table
from ..errors import SourceError


class Staging:
    """Watches a load's parts go by, and makes the tables if any part needs them."""

    def __init__(self, connection: psycopg.Connection[Any], corpus_id: int) -> None:
        self.files: dict[str, str] = {}
        """The first file that was given for each table."""
        self._connection = connection
        self._corpus_id = corpus_id
        self._wikis: dict[str, str] = {}

    def watch(self, parts: Iterable[Part]) -> Iterator[Part]:
        for part in parts:
            if isinstance(part, TablePart):
                if not self.files:
                    self._create_tables()
                self.files.setdefault(part.table.name, part.label)
                self._note_wiki(part.wiki, part.label)
            elif isinstance(part, XmlPart):
                self._note_wiki(part.site.database, part.label)
            yield part

    def drop_tables(self) -> None:
        for table in WIKI_TABLES:
            drop_table(self._connection, f"staged_{table}", self._corpus_id)

    def _create_tables(self) -> None:
        for table, types in WIKI_TABLES.items():
            create_table(self._connection, f"staged_{table}", self._corpus_id, types)

    def _note_wiki(self, wiki: str | None, label: str) -> None:
        """Ids from two wikis would join, and give a graph of nonsense."""
        if wiki:
            self._wikis.setdefault(wiki, label)
        if self.files and len(self._wikis) > 1:
            origins = " and ".join(f"{file} is from {name}" for name, file in self._wikis.items())
            raise SourceError(f"{origins}.", "Load different wikis as different corpora.")


def stage_part(connection: psycopg.Connection[Any], corpus_id: int, part: TablePart) -> None:
    """Copy a part's rows. Columns that its schema lacks stay NULL."""
    table, columns = part.table.name, part.columns()
    rows: Iterable[tuple[object, ...]] = zip(*columns.values(), strict=True)
    if table == "page_props":
        rows = (row for row in rows if "hiddencat" in row)
    types = {name: WIKI_TABLES[table][name] for name in columns}
    copy_rows(connection, partition(f"staged_{table}", corpus_id), types, rows)
