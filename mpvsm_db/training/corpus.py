"""Loading a corpus: parts go to the workers, then the whole is checked and indexed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from mpvsm_db.loaders import Part, Plan, common_type

from ..db import versions
from ..db.partitions import CORPUS, partition
from ..db.unfinished import Begun
from ..errors import SourceError
from ..options import require_at_least
from ..progress import Progress, ignore_progress, portion
from .indexing import index_version
from .loading import kept_types
from .parts import WIKI_FINISHED, WIKI_JOINED, load_parts
from .recipes import corpus_recipe
from .site import Site, open_site
from .wiki_graph import GraphSize, finish_graph
from .wiki_merging import merge_tables
from .wiki_staging import Staging

_READING_SHARE = 0.92


@dataclass(frozen=True, slots=True)
class LoadReport:
    """What a load stored."""

    documents: int
    occurrences: int
    control_characters: int
    """How many were replaced by spaces."""
    too_short: int
    """How many documents were left out for having fewer than `min_words` words."""
    graph: GraphSize | None = None
    """None if no source was a wiki's dump."""
    empty: int = 0
    """How many of the documents have no text."""
    repeated_rows: int = 0
    """How many rows were left out for having the id and the content of an earlier one."""
    bad_rows: int = 0
    """How many rows `skip_bad_rows` left out."""


def load(
    url: str,
    parts: Iterable[Part],
    name: str,
    *,
    min_words: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = ignore_progress,
) -> LoadReport:
    """Load parts as the corpus `name`. Models of its earlier version keep their own text."""
    with open_site(url, workers, scheduler) as site:
        progress = site.announcing(progress)
        site.take_turns(CORPUS, [name], progress)
        corpus = site.begin(CORPUS, name, corpus_recipe(site.connection, parts, min_words))
        report = fill_corpus(site, corpus, parts, min_words, progress)
        with site.publishing():
            versions.publish_corpus(site.connection, corpus.id)
    return report


def fill_corpus(
    site: Site, version: Begun, parts: Iterable[Part], min_words: int, progress: Progress
) -> LoadReport:
    """Fill a begun corpus version, leaving it ready to publish."""
    require_at_least("min_words", min_words, 0)
    connection, corpus_id, journal = site.connection, version.id, site.journal(version)
    staging = Staging(connection, corpus_id)
    tally = load_parts(
        site, journal, parts, staging, min_words, portion(progress, 0, _READING_SHARE)
    )
    report = LoadReport(
        tally["documents"],
        tally["occurrences"],
        tally["control_characters"],
        tally["too_short"],
        empty=tally["empty"],
    )
    if isinstance(parts, Plan):
        record_source(connection, corpus_id, parts, tally)
        report = replace(
            report, repeated_rows=parts.reading.repeated_rows, bad_rows=parts.reading.bad_rows
        )
    if report.too_short and not report.documents:
        raise SourceError(
            f"Every document has fewer than {min_words:,} words.",
            "Lower --min-words, or leave it out.",
        )

    _refuse_repeated_ids(connection, corpus_id)
    if staging.files:
        progress("Joining the wiki's tables", _READING_SHARE)
        journal.once(WIKI_JOINED, partial(merge_tables, corpus_id=corpus_id, files=staging.files))
        staging.drop_tables()
    pages = partition("wiki_pages", corpus_id)
    has_pages = connection.execute(sql.SQL("SELECT FROM {} LIMIT 1").format(pages)).rowcount
    if not report.occurrences and not has_pages:
        if staging.files:
            raise SourceError(
                "The SQL dumps hold no articles or categories.",
                "Add the wiki's pages-articles XML dump, or its page.sql.gz.",
            )
        raise SourceError(
            "The sources hold no words.",
            "Give a column of text, text files, MediaWiki XML dumps, or Gigaword stories.",
        )
    index_version(site, CORPUS, corpus_id, portion(progress, _READING_SHARE, 1))
    if has_pages:
        size = journal.once(WIKI_FINISHED, lambda own: asdict(finish_graph(own, corpus_id)))
        report = replace(report, graph=GraphSize(**size))
    connection.execute(
        "UPDATE mpvsm_store.corpus_versions SET documents = %s, occurrences = %s"
        " WHERE corpus_id = %s",
        [report.documents, report.occurrences, corpus_id],
    )
    return report


def record_source(
    connection: psycopg.Connection[Any], corpus_id: int, plan: Plan, tally: Counter[str]
) -> bool:
    """Store how a corpus was read, and types that hold its kept values, earlier and new.

    Return whether the kept columns have changed.
    """
    [(earlier,)] = connection.execute(
        "SELECT kept_columns FROM mpvsm_store.corpus_versions WHERE corpus_id = %s", [corpus_id]
    )
    columns = []
    for name, declared in plan.reading.kept_columns.items():
        types = kept_types(tally, name) | {kind for column, kind in earlier if column == name}
        columns.append([name, declared or common_type(types)])
    connection.execute(
        "UPDATE mpvsm_store.corpus_versions SET source = %s, kept_columns = %s"
        " WHERE corpus_id = %s",
        [Jsonb(plan.record()), Jsonb(columns), corpus_id],
    )
    return bool(columns != earlier)


def _refuse_repeated_ids(connection: psycopg.Connection[Any], corpus_id: int) -> None:
    repeated = connection.execute(
        sql.SQL(
            "SELECT left(document, 80), count(*), min(title), max(title) FROM ("
            "  SELECT document, title FROM {} UNION ALL"
            "  SELECT page_id::text, title FROM {} WHERE namespace = 14 AND page_id IS NOT NULL"
            ") pages GROUP BY document HAVING count(*) > 1 LIMIT 1"
        ).format(partition("documents", corpus_id), partition("wiki_pages", corpus_id))
    ).fetchone()
    if repeated:
        document, times, *titles = repeated
        named = " and ".join(repr(title) for title in dict.fromkeys(titles) if title)
        raise SourceError(
            f"{times} documents have the id {document!r}" + (f" ({named})." if named else "."),
            "Leave out sources that overlap, and load different wikis as different corpora.",
        )
