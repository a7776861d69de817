"""Finishing a wiki's graph once all its pages are in: following redirects, and counting."""

from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import sql

from mpvsm_db.loaders import WIKI_TABLES

from ..db.partitions import partition
from ..db.tables import analyze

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
# A target with a colon is in another namespace, unless a category has that title.
_MOVE_TO_REDIRECTED_CATEGORIES = """
    WITH moved AS (
        DELETE FROM {categories} k USING {pages} r
        WHERE r.namespace = 14 AND r.title = k.category AND r.resolves_to IS NOT NULL
          AND (strpos(r.resolves_to, ':') = 0 OR EXISTS (
              SELECT FROM {pages} p WHERE p.title = r.resolves_to AND p.namespace = 14))
        RETURNING k.document_id, k.is_subcategory, r.resolves_to
    )
    INSERT INTO {categories} (document_id, is_subcategory, category)
    SELECT DISTINCT * FROM moved m
    WHERE NOT EXISTS (
        SELECT FROM {categories} k
        WHERE k.document_id = m.document_id AND k.category = m.resolves_to)
"""
_COUNT = """
    SELECT count(*) FILTER (WHERE namespace = 0 AND redirect_to IS NULL),
           count(*) FILTER (WHERE namespace = 0 AND redirect_to IS NOT NULL),
           count(*) FILTER (WHERE namespace = 14),
           (SELECT count(*) FROM {links}), (SELECT count(*) FROM {categories})
    FROM {pages}
"""


@dataclass(frozen=True, slots=True)
class GraphSize:
    """What a corpus holds of a wiki."""

    articles: int
    redirects: int
    """Those among articles. A category that redirects counts as a category page."""
    category_pages: int
    links: int
    category_links: int


def wiki_statement(text: str, corpus_id: int) -> sql.Composed:
    """Name a corpus's {pages}, {links} and {categories}, and its copies of MediaWiki's tables."""
    stored = {name: f"wiki_{name}" for name in ("pages", "links", "categories")}
    staged = {name: f"staged_{name}" for name in WIKI_TABLES}
    return sql.SQL(text).format(
        **{name: partition(table, corpus_id) for name, table in (stored | staged).items()}
    )


def finish_graph(connection: psycopg.Connection[Any], corpus_id: int) -> GraphSize:
    """Resolve the redirects of a corpus whose tables are indexed."""
    connection.execute(wiki_statement(_RESOLVE_REDIRECTS, corpus_id))
    analyze(connection, "wiki_pages", corpus_id)
    connection.execute(wiki_statement(_MOVE_TO_REDIRECTED_CATEGORIES, corpus_id))
    [counts] = connection.execute(wiki_statement(_COUNT, corpus_id)).fetchall()
    return GraphSize(*counts)
