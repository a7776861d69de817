"""Adding the rows of SQL dumps to the graph that the XML gave, and accounting for the rest.

Where a table that would name an id is missing, the row is left out beside an XML dump, whose own
rows it might repeat. With no XML dump it is kept, and the id stands in for the title.
"""

import logging
from collections.abc import Mapping
from typing import Any

import psycopg
from psycopg.types.json import Jsonb

from mpvsm_db.loaders import NAMESPACE_NAMES, WIKI_TABLES

from ..db.tables import analyze
from .wiki_graph import wiki_statement

# Each row's page (from_id, from_namespace) and target (title, namespace, target_id), in any schema.
# A namespace is NULL where the schema doesn't say.
_ROWS = {
    "categorylinks": """
        SELECT cl_from AS from_id, cl_target_id AS target_id, 14 AS namespace,
               CASE cl_type WHEN 'subcat' THEN 14 WHEN 'file' THEN 6 END AS from_namespace,
               coalesce(nullif(cl_to, ''), lt_title) AS title
        FROM {categorylinks} LEFT JOIN {linktarget} ON lt_id = cl_target_id
    """,
    "pagelinks": """
        SELECT pl_from AS from_id, pl_target_id AS target_id, pl_from_namespace AS from_namespace,
               coalesce(lt_namespace, pl_namespace) AS namespace,
               coalesce(nullif(pl_title, ''), lt_title) AS title
        FROM {pagelinks} LEFT JOIN {linktarget} ON lt_id = pl_target_id
    """,
    "redirect": """
        SELECT rd_from AS from_id, NULL::bigint AS target_id, NULL::bigint AS from_namespace,
               rd_namespace AS namespace, rd_title AS title
        FROM {redirect}
    """,
    "page_props": """
        SELECT pp_page AS from_id, NULL::bigint AS target_id, 14 AS from_namespace,
               14 AS namespace, '' AS title
        FROM {page_props}
    """,
}
# Whether a row `r` of a page `p`, which may be unknown, is of a kind that the graph holds.
_FROM = "coalesce(p.namespace, r.from_namespace, 0)"
_BELONGS = {
    "redirect": f"{_FROM} IN (0, 14)",
    "categorylinks": f"{_FROM} IN (0, 14) AND p.redirect_to IS NULL",
    "pagelinks": f"{_FROM} = 0 AND p.redirect_to IS NULL AND coalesce(r.namespace, 0) = 0",
    "page_props": f"{_FROM} = 14",
}
_OUTSIDE = {
    "redirect": "pages that are neither articles nor categories",
    "categorylinks": "redirects, and pages that are neither articles nor categories",
    "pagelinks": "links from or to pages that aren't articles, and from redirects",
    "page_props": "pages that aren't categories",
}
_TITLE = "coalesce(r.title, '#target ' || r.target_id)"

# A page that was moved between two dumps keeps the title and the id that the XML gives it.
_ADD_PAGES = """
    INSERT INTO {pages} (document_id, page_id, namespace, title, hidden)
    SELECT DISTINCT ON (page_id) -page_id, page_id, page_namespace, page_title, false
    FROM {page} s
    WHERE page_namespace IN (0, 14) AND page_id > 0 AND page_title <> ''
      AND NOT EXISTS (SELECT FROM {pages} p WHERE p.page_id = s.page_id)
      AND NOT EXISTS (
          SELECT FROM {pages} p WHERE p.title = s.page_title AND p.namespace = s.page_namespace)
"""
_ADD_STAND_INS = """
    INSERT INTO {pages} (document_id, page_id, namespace, title, hidden)
    SELECT -from_id, from_id, coalesce(max(from_namespace), 0), '#page ' || from_id, false
    FROM (%s) r WHERE from_id > 0
    GROUP BY from_id HAVING coalesce(max(from_namespace), 0) IN (0, 14)
"""
_ADD_REDIRECTS = """
    UPDATE {pages} p
    SET redirect_to = CASE
        WHEN rd_interwiki <> '' THEN rd_interwiki || ':'
        WHEN rd_namespace = p.namespace THEN ''
        WHEN rd_namespace = 0 THEN ':'
        ELSE coalesce(%(names)s ->> rd_namespace::text, 'Namespace ' || rd_namespace) || ':'
        END || rd_title
    FROM {redirect} WHERE rd_from = p.page_id AND p.document_id < 0
"""
_HIDE = """
    UPDATE {pages} SET hidden = true
    WHERE namespace = 14 AND page_id IN (SELECT pp_page FROM {page_props})
"""
_ADD_ROWS = {
    "categorylinks": f"""
        INSERT INTO {{categories}} (document_id, is_subcategory, category)
        SELECT p.document_id, p.namespace = 14, {_TITLE} %s
        EXCEPT SELECT document_id, is_subcategory, category FROM {{categories}}
    """,
    "pagelinks": f"""
        INSERT INTO {{links}} (document_id, target)
        SELECT p.document_id, {_TITLE} %s EXCEPT SELECT document_id, target FROM {{links}}
    """,
}
_COUNT_AIMLESS_REDIRECTS = """
    SELECT count(*) FROM {page} s JOIN {pages} p USING (page_id)
    WHERE page_is_redirect = 1 AND p.document_id < 0 AND p.redirect_to IS NULL
"""

logger = logging.getLogger("mpvsm")


def merge_tables(
    connection: psycopg.Connection[Any], corpus_id: int, files: Mapping[str, str]
) -> None:
    """Merge the staged tables. `files` names the file of each one that was given."""
    with connection.transaction():
        # No table has an index yet, so one low estimate would make a nested loop quadratic.
        connection.execute(
            "SET LOCAL enable_nestloop = off; SET LOCAL jit = off; SET LOCAL work_mem = '128MB'"
        )
        _Merge(connection, corpus_id, files).run()


class _Merge:
    def __init__(
        self, connection: psycopg.Connection[Any], corpus_id: int, files: Mapping[str, str]
    ) -> None:
        self._connection = connection
        self._corpus_id = corpus_id
        self._files = files
        has_xml = self._execute("SELECT FROM {pages} LIMIT 1").rowcount
        self._keeps_page_ids = not has_xml and "page" not in files
        self._keeps_target_ids = not has_xml and "linktarget" not in files

    def run(self) -> None:
        given = [table for table in _BELONGS if table in self._files]
        staged = (f"staged_{table}" for table in WIKI_TABLES)
        for table in ("wiki_pages", "wiki_links", "wiki_categories", *staged):
            analyze(self._connection, table, self._corpus_id)
        self._execute(_ADD_PAGES)
        if self._keeps_page_ids and given:
            pages = (f"SELECT from_id, from_namespace FROM ({_ROWS[table]}) r" for table in given)
            self._execute(_ADD_STAND_INS % " UNION ALL ".join(pages))
        analyze(self._connection, "wiki_pages", self._corpus_id)
        self._execute(_ADD_REDIRECTS, {"names": Jsonb(NAMESPACE_NAMES)})
        self._execute(_HIDE)
        for table in given:
            if table in _ADD_ROWS:
                self._add_rows(table)
            self._account_for(table)
        self._account_for_names()

    def _add_rows(self, table: str) -> None:
        title = _TITLE if self._keeps_target_ids else "r.title"
        rows = f"""
            FROM ({_ROWS[table]}) r JOIN {{pages}} p ON p.page_id = r.from_id
            WHERE {_BELONGS[table]} AND {title} IS NOT NULL
        """
        self._execute(_ADD_ROWS[table] % rows)

    def _account_for(self, table: str) -> None:
        counts = self._execute(
            f"""
            SELECT count(*), count(*) FILTER (WHERE NOT belongs),
                   count(*) FILTER (WHERE belongs AND no_page),
                   count(*) FILTER (WHERE belongs AND no_title)
            FROM (SELECT {_BELONGS[table]} AND other.page_id IS NULL AS belongs,
                         p.page_id IS NULL OR p.title LIKE '#%' AS no_page,
                         r.title IS NULL AND p.page_id IS NOT NULL AS no_title
                  FROM ({_ROWS[table]}) r
                  LEFT JOIN {{pages}} p ON p.page_id = r.from_id
                  LEFT JOIN {{page}} other
                      ON other.page_id = r.from_id AND other.page_namespace NOT IN (0, 14)) kinds
            """
        )
        [(rows, outside, no_page, no_title)] = counts.fetchall()
        notes = []
        if outside:
            notes.append(f"Left out {outside:,} for {_OUTSIDE[table]}.")
        if no_page:
            notes.append(self._unnamed(no_page, "page", "page", self._keeps_page_ids))
        if no_title:
            notes.append(self._unnamed(no_title, "target", "linktarget", self._keeps_target_ids))
        if notes:
            logger.warning(
                "Of the %s rows of %s: %s", f"{rows:,}", self._files[table], " ".join(notes)
            )

    def _unnamed(self, rows: int, what: str, table: str, kept: bool) -> str:
        if table in self._files:
            return (
                f"Left out {rows:,} whose {what} isn't in {self._files[table]}. A few are normal, "
                "as a wiki changes while it is dumped; if there are many, use files of one date."
            )
        remedy = f"add the wiki's {table}.sql.gz to resolve them"
        if kept:
            titles = f"under titles like '#{what} 12'"
            return f"Kept {rows:,} whose {what} is only an id, {titles}: {remedy}."
        if table == "page":
            return (
                f"Left out {rows:,} whose page is no article or category of the XML dump, as talk "
                f"and user pages aren't. If the XML is only part of the wiki, {remedy}."
            )
        return f"Left out {rows:,} whose {what} is only an id: {remedy}."

    def _account_for_names(self) -> None:
        [(aimless,)] = self._execute(_COUNT_AIMLESS_REDIRECTS).fetchall()
        if aimless:
            logger.warning(
                "%s names redirects whose targets no source gives, so they count as ordinary "
                "pages: %s. Add the wiki's redirect.sql.gz of the same date.",
                self._files["page"],
                f"{aimless:,}",
            )
        if "linktarget" in self._files and not self._files.keys() & _ADD_ROWS:
            logger.warning(
                "%s adds nothing without the wiki's categorylinks.sql.gz or pagelinks.sql.gz.",
                self._files["linktarget"],
            )

    def _execute(
        self, text: str, values: Mapping[str, object] | None = None
    ) -> psycopg.Cursor[Any]:
        return self._connection.execute(wiki_statement(text, self._corpus_id), values)
