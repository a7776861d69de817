"""The workers' side of a load: one part of a source into the corpus tables."""

from collections import Counter, defaultdict
from itertools import repeat
from typing import Any

import numpy as np
import psycopg
from psycopg import sql

from mpvsm_db.loaders import Document, Part, TablePart, WikiPage, digest_of, type_of

from ..algorithms.arrays import bounds_of
from ..algorithms.locating import locate_words
from ..algorithms.segmentation import blank_control_characters, passages
from ..algorithms.tokens import fold, has_words
from ..db.copy import ENCODED, copy_rows, encode_arrays
from ..db.partitions import partition
from .addresses import BATCHES_PER_PART, address, pack_places
from .wiki_staging import stage_part

# Larger batches make fewer occurrence rows. This is near the most that an address allows.
BATCH_LENGTH = 16_000_000

_COLUMNS = {
    "documents": {
        "document_id": "int8",
        "document": "text",
        "title": "text",
        "length": "int4",
        "date": "timestamptz",
        "digest": "int8",
        "kept": "jsonb",
    },
    "passages": {
        "address": "int8",
        "document_id": "int8",
        "start_char": "int4",
        "sentences_before": "int4",
        "sentence_starts": "int2[]",
        "text": "text",
    },
    "occurrences": {"batch": "int8", "word": "text", "occurrences": "int4", "places": ENCODED},
    "wiki_pages": {
        "document_id": "int8",
        "title": "text",
        "namespace": "int4",
        "redirect_to": "text",
        "hidden": "bool",
        "page_id": "int8",
    },
    "wiki_links": {
        "document_id": "int8",
        "start_char": "int4",
        "end_char": "int4",
        "anchor": "text",
        "target": "text",
        "folded_anchor": "text",
    },
    "wiki_categories": {"document_id": "int8", "category": "text", "is_subcategory": "bool"},
}


def load_part(
    connection: psycopg.Connection[Any], corpus_id: int, min_words: int, number: int, part: Part
) -> Counter[str]:
    """Store a part, and return a tally of what it held."""
    if isinstance(part, TablePart):
        stage_part(connection, corpus_id, part)
        return Counter()
    writer = BatchWriter(connection, corpus_id, number * BATCHES_PER_PART)
    for document in part.read():
        if min_words and document.is_article and not has_words(document.text, min_words):
            writer.tally["too_short"] += 1
        else:
            writer.add(document)
    writer.flush()
    return writer.tally


def unload_parts(connection: psycopg.Connection[Any], corpus_id: int, first: int) -> None:
    """Remove what part number `first` and all later ones stored."""
    batch = first * BATCHES_PER_PART
    for table, columns in _COLUMNS.items():
        column, least = (
            ("batch", batch) if "batch" in columns else ("document_id", address(batch, 0))
        )
        delete = sql.SQL("DELETE FROM {} WHERE {} >= %s")
        connection.execute(
            delete.format(partition(table, corpus_id), sql.Identifier(column)), [least]
        )


def kept_types(tally: Counter[str], column: str) -> set[str]:
    """The types of the values that a kept column had in the parts that were tallied."""
    keys = (key.split(":", 2) for key in tally if key.startswith("kept:"))
    return {kind for _, kind, name in keys if name == column}


class BatchWriter:
    """Gathers documents into batches, and writes each batch when it is full."""

    def __init__(self, connection: psycopg.Connection[Any], corpus_id: int, batch: int) -> None:
        self.tally: Counter[str] = Counter()
        self._connection = connection
        self._corpus_id = corpus_id
        self.batch = batch
        self._rows: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)
        self._texts: list[str] = []
        self._length = 0

    def add(self, document: Document) -> None:
        # A document is known by the address of its first character.
        document_id = address(self.batch, self._length)
        text = self._clean(document.text)
        title = document.title and self._clean(document.title)
        if document.wiki:
            self._add_wiki_page(document_id, document.id, title, text, document.wiki)
        if document.is_article:
            name, digest, kept = self._clean(document.id), digest_of(document), self._kept(document)
            self._rows["documents"].append(
                (document_id, name, title, len(text), document.date, digest, kept)
            )
            self.tally["documents"] += 1
            if not text or text.isspace():
                self.tally["empty"] += 1
        for passage in passages(text):
            piece = text[passage.start : passage.end]
            self._rows["passages"].append(
                (
                    address(self.batch, self._length),
                    document_id,
                    passage.start,
                    passage.sentences_before,
                    passage.sentence_starts,
                    piece,
                )
            )
            self._append(piece)
        self._append("\n")  # keeps documents' words apart, and gives an empty one an address

    def flush(self) -> None:
        self._add_occurrences()
        for table, rows in self._rows.items():
            copy_rows(self._connection, partition(table, self._corpus_id), _COLUMNS[table], rows)
        self._rows.clear()
        self._texts.clear()
        self.batch += 1
        self._length = 0

    def _clean(self, text: str) -> str:
        cleaned, replaced = blank_control_characters(text)
        self.tally["control_characters"] += replaced
        return cleaned

    def _kept(self, document: Document) -> dict[str, str] | None:
        kept = {}
        for name, value in document.kept.items():
            kept[name] = value = value if value.isprintable() else self._clean(value)
            self.tally[f"kept:{type_of(value)}:{name}"] += 1
        return kept or None

    def _append(self, text: str) -> None:
        self._texts.append(text)
        self._length += len(text)
        if self._length >= BATCH_LENGTH:
            self.flush()

    def _add_wiki_page(
        self, document_id: int, name: str, title: str | None, text: str, page: WikiPage
    ) -> None:
        # A page that was exported without its id is named by its title.
        page_id = int(name) if name.isdecimal() and len(name) < 19 else None
        self._rows["wiki_pages"].append(
            (document_id, title, page.namespace, page.redirect_to, page.hidden, page_id)
        )
        links = self._rows["wiki_links"]
        for start, end, target in page.links:
            anchor = text[start:end]
            folded = None if anchor.isascii() else fold(anchor)
            links.append((document_id, start, end, anchor, target, folded))
        links += [(document_id, None, None, None, target, None) for target in page.other_links]
        self._rows["wiki_categories"] += [
            (document_id, category, page.namespace != 0) for category in page.categories
        ]

    def _add_occurrences(self) -> None:
        located = locate_words("".join(self._texts))
        places = pack_places(located.starts, located.lengths, located.capitalized)
        by_word = np.sort(located.word_ids.astype(np.int64) << 32 | places).astype(np.int32)
        counts = np.bincount(located.word_ids, minlength=len(located.words))
        arrays = encode_arrays(by_word, bounds_of(counts), "int4")
        self._rows["occurrences"] += zip(repeat(self.batch), located.words, counts.tolist(), arrays)
        self.tally["occurrences"] += len(places)
