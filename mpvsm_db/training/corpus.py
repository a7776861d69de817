"""Loading a corpus: parts go to the workers, then the whole is checked and indexed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import psycopg
from psycopg import sql

from mpvsm_db.loaders import Part

from ..db.partitions import CORPUS, partition
from ..errors import SourceError
from ..options import require_at_least
from ..progress import Progress, portion
from .indexing import index_version
from .loading import load_part
from .site import Site

_READING_SHARE = 0.92

# UNION drops rows already seen, so a loop ends by itself, and its pages resolve to nothing.
_RESOLVE_REDIRECTS = """
    WITH RECURSIVE hops (document_id, namespace, target) AS (
        SELECT document_id, namespace, redirect_to FROM {pages} WHERE redirect_to IS NOT NULL
        UNION
        SELECT h.document_id, h.namespace, p.redirect_to
        FROM hops h JOIN {pages} p ON p.title = h.target AND p.namespace = h.namespace
        WHERE p.redirect_to IS NOT NULL
    )
    UPDATE {pages} page SET resolves_to = h.target
    FROM hops h
    WHERE h.document_id = page.document_id
      AND NOT EXISTS (
          SELECT FROM {pages} p
          WHERE p.title = h.target AND p.namespace = h.namespace AND p.redirect_to IS NOT NULL)
"""


@dataclass(frozen=True, slots=True)
class LoadReport:
    """What a load stored."""

    documents: int
    occurrences: int
    control_characters: int
    """How many were replaced by spaces."""
    too_short: int
    """How many documents were left out for having fewer than `min_words` words."""


def fill_corpus(
    site: Site, corpus_id: int, parts: Iterable[Part], min_words: int, progress: Progress
) -> LoadReport:
    """Fill a begun corpus version, leaving it ready to publish."""
    require_at_least("min_words", min_words, 0)
    connection = site.connection
    tally: Counter[str] = Counter()
    done = 0.0
    progress("Loading text", done)
    for share, counted in site.workers.map(
        partial(load_part, site.url, corpus_id, min_words), enumerate(parts)
    ):
        tally += counted
        done += share
        progress("Loading text", _READING_SHARE * min(done, 1))
    report = LoadReport(
        tally["documents"], tally["occurrences"], tally["control_characters"], tally["too_short"]
    )
    if report.too_short and not report.documents:
        raise SourceError(
            f"Every document has fewer than {min_words:,} words.",
            "Lower --min-words, or leave it out.",
        )

    pages = partition("wiki_pages", corpus_id)
    has_pages = connection.execute(sql.SQL("SELECT FROM {} LIMIT 1").format(pages)).rowcount
    if not report.occurrences and not has_pages:
        raise SourceError(
            "The sources hold no words.",
            "Give text files, MediaWiki XML dumps, or Gigaword files with stories.",
        )
    _refuse_repeated_ids(connection, corpus_id)
    index_version(site, CORPUS, corpus_id, portion(progress, _READING_SHARE, 1))
    connection.execute(sql.SQL(_RESOLVE_REDIRECTS).format(pages=pages))
    connection.execute(
        "UPDATE mpvsm_store.corpus_versions SET documents = %s, occurrences = %s"
        " WHERE corpus_id = %s",
        [report.documents, report.occurrences, corpus_id],
    )
    return report


def _refuse_repeated_ids(connection: psycopg.Connection[Any], corpus_id: int) -> None:
    repeated = connection.execute(
        sql.SQL(
            "SELECT left(document, 80), count(*), min(title), max(title) FROM {}"
            " GROUP BY document HAVING count(*) > 1 LIMIT 1"
        ).format(partition("documents", corpus_id))
    ).fetchone()
    if repeated:
        document, times, *titles = repeated
        named = " and ".join(repr(title) for title in dict.fromkeys(titles) if title)
        raise SourceError(
            f"{times} documents have the id {document!r}" + (f" ({named})." if named else "."),
            "Leave out sources that overlap, and load different wikis as different corpora.",
        )
