"""Writing a model for other programs. Each export is one statement, and so one snapshot."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from typing import IO, Any

import psycopg

from ..errors import ExportError
from ..export_formats import EXPORT_FORMATS, EXPORT_VIEWS
from .destinations import Destination, writing
from .session import Session
from .tables import spreadsheet_cell

Cursor = psycopg.ServerCursor[Any]
Writer = Callable[[Cursor, IO[bytes]], int]

_ROWS_AT_ONCE = 20_000
_VECTORS_AT_ONCE = 500

_RULES = """
    SELECT word, synonyms
    FROM (SELECT word, CASE WHEN %(approved_only)s THEN approved ELSE approved || learnt END
          FROM mpvsm_store.engine_synonyms(mpvsm_store.model_id(%(model)s))) AS r (word, synonyms)
    WHERE cardinality(synonyms) > 0 ORDER BY word COLLATE "C"
"""
# Commonest first, so that gensim's `limit` keeps the most useful. Only ids are sorted.
_SENSE_VECTORS = """
    SELECT s.total, s.word, s.sense_id,
           (SELECT mpvsm_store.unit(mpvsm_store.total(mpvsm_store.single(p.dense, NULL)))::text
            FROM mpvsm_store.prototypes_of(s.model_id, s.word) p WHERE p.sense_id = s.sense_id)
    FROM (SELECT count(*) OVER () AS total, model_id, word, sense_id FROM mpvsm_store.senses
          WHERE model_id = (SELECT mpvsm_store.model_id(%(model)s))
          ORDER BY occurrences DESC, sense_id) s
"""
# Also an error if the model has gone, where a view would merely be empty.
_METHOD = """
    SELECT (SELECT method FROM mpvsm_store.model_versions WHERE model_id = id)
    FROM mpvsm_store.model_id(%s) AS id
"""


class Exporting:
    """A method of Model."""

    _session: Session
    name: str

    def export(
        self,
        format: str,
        file: Destination,
        *,
        view: str | None = None,
        approved_only: bool = False,
        overwrite: bool = False,
    ) -> int:
        """Write solr, elasticsearch, word2vec, csv or parquet, and count the rules or rows written.

        `file` is a path, "-" or a binary file. csv and parquet hold a `view`: senses, synonyms,
        expansions, tags or trends. `approved_only` leaves learnt synonyms out of a synonyms file.
        """
        statement, write = _plan(format, view, approved_only)
        [(method,)] = self._session.fetch(_METHOD, [self.name])
        if format == "word2vec" and method != "dense":
            raise _sparse_vectors()
        values = {"model": self.name, "approved_only": approved_only}
        with writing(file, overwrite) as stream, self._session.stream(statement, values) as cursor:
            return write(cursor, stream)


def _plan(format: str, view: str | None, approved_only: bool) -> tuple[str, Writer]:
    if format not in EXPORT_FORMATS:
        raise ExportError(f"There is no format {format!r}.", f"Use {', '.join(EXPORT_FORMATS)}.")
    is_rules = format in ("solr", "elasticsearch")
    if approved_only and not is_rules:
        raise ExportError(
            f"{format} can't be limited to approved synonyms.",
            "That is for solr and elasticsearch.",
        )
    if is_rules or format == "word2vec":
        if view is not None:
            raise ExportError(f"{format} has no choice of view.", "That is for csv and parquet.")
        return (_RULES, _write_rules) if is_rules else (_SENSE_VECTORS, _write_vectors)
    if view not in (None, *EXPORT_VIEWS):
        raise ExportError(f"There is no view {view!r}.", f"Use {', '.join(EXPORT_VIEWS)}.")
    name, order = EXPORT_VIEWS[view or "senses"]
    statement = f"SELECT * FROM mpvsm.{name} WHERE model = %(model)s ORDER BY {order}"
    return statement, _write_csv if format == "csv" else _write_parquet


def _sparse_vectors() -> ExportError:
    return ExportError(
        "This model's vectors are sparse, with thousands of dimensions, and word2vec's format "
        "holds dense ones.",
        "Train a model with --method dense, or read these with mpvsm.prototypes(word).",
    )


def _batches(cursor: Cursor, size: int = _ROWS_AT_ONCE) -> Iterator[list[Any]]:
    while rows := cursor.fetchmany(size):
        yield rows


def _write_rules(cursor: Cursor, stream: IO[bytes]) -> int:
    """One-way rules. The word is on both sides, because => replaces what it matches."""
    stream.write(b"# Synonyms from mpvsm. Apply them to queries, with a synonym graph filter.\n")
    for rows in _batches(cursor):
        for word, synonyms in rows:
            terms = [re.sub(r"[\\,=]|^#", r"\\\g<0>", term) for term in (word, *synonyms)]
            stream.write(f"{terms[0]} => {', '.join(terms)}\n".encode())
    return cursor.rownumber or 0


def _write_vectors(cursor: Cursor, stream: IO[bytes]) -> int:
    written = 0
    for rows in _batches(cursor, _VECTORS_AT_ONCE):
        for total, word, sense_id, vector in rows:
            if vector is None:  # retrained since its method was read
                raise _sparse_vectors()
            numbers = vector.strip("[]").split(",")
            if not written:
                stream.write(f"{total} {len(numbers)}\n".encode())
            # No word holds an underscore, so a key can be read back.
            stream.write(f"{'_'.join(word.split())}#{sense_id} {' '.join(numbers)}\n".encode())
            written += 1
    return written


def _write_csv(cursor: Cursor, stream: IO[bytes]) -> int:
    def write(rows: list[Any]) -> None:
        text = io.StringIO()
        csv.writer(text).writerows(map(spreadsheet_cell, row) for row in rows)
        stream.write(text.getvalue().encode())

    write([[column.name for column in cursor.description or ()]])
    for rows in _batches(cursor):
        write(rows)
    return cursor.rownumber or 0


def _write_parquet(cursor: Cursor, stream: IO[bytes]) -> int:
    import pyarrow
    import pyarrow.parquet

    types: dict[str, Any] = {
        "bool": pyarrow.bool_(),
        "int4": pyarrow.int32(),
        "int8": pyarrow.int64(),
        "float4": pyarrow.float32(),
        "date": pyarrow.date32(),
        "text": pyarrow.string(),
    }
    schema = pyarrow.schema(
        (column.name, types[psycopg.postgres.types[column.type_code].name])
        for column in cursor.description or ()
    )
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        for rows in _batches(cursor):
            columns: list[Any] = list(zip(*rows, strict=True))
            writer.write_batch(pyarrow.record_batch(columns, schema=schema))
    return cursor.rownumber or 0
