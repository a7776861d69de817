"""Reading a stored wiki's articles, links and categories, placed in the token stream."""

from collections import defaultdict
from functools import partial
from itertools import count, pairwise
from typing import Any

import numpy as np
import psycopg
from psycopg import sql

from ..algorithms.arrays import Ints, bounds_of
from ..algorithms.links import Links
from ..algorithms.sasa.categories import Categories, is_functional
from ..db.connection import open_connection
from ..db.copy import word_array
from ..db.partitions import partition
from .addresses import OFFSET_BITS
from .reading import Locator, ReadCorpus
from .site import Site
from .workspace import Shared

_CATEGORY = 14

# A link's ends are counted from its document's address, as if the document lay in one batch.
_SPANS = """
    SELECT target,
           string_agg(int8send(document_id + start_char) || int8send(document_id + end_char), '')
    FROM {wiki_links}
    WHERE document_id >= %s AND document_id < %s AND start_char IS NOT NULL AND (
        %s OR strpos(anchor, ' ') = 0
        OR coalesce(folded_anchor, lower(anchor COLLATE "C")) IN (SELECT unnest(%s::text[])))
    GROUP BY target
"""
_REDIRECTS = """
    SELECT title, resolves_to FROM {wiki_pages} WHERE namespace = 0 AND resolves_to IS NOT NULL
"""
_DOCUMENT_AND_BATCH_STARTS = f"""
    SELECT document_id + start_char, address FROM {{passages}}
    WHERE address >= %s AND address < %s
      AND (start_char = 0 OR address & {(1 << OFFSET_BITS) - 1} = 0)
    ORDER BY address
"""
_FIRST_PAGES_OF_BATCHES = f"""
    SELECT min(document_id) FROM {{wiki_pages}} GROUP BY document_id >> {OFFSET_BITS} ORDER BY 1
"""


class WikiReader:
    """Reads one corpus. A corpus that is no wiki has articles, and nothing else."""

    def __init__(self, site: Site, corpus: ReadCorpus) -> None:
        self._site = site
        self._corpus = corpus

    def articles(self) -> tuple[Ints, list[str], Ints]:
        """Each one's id, title and first position."""
        rows = self._rows(
            "SELECT document_id, coalesce(title, document) FROM {documents} ORDER BY 1"
        )
        ids = np.array([document_id for document_id, _ in rows])
        return ids, [title for _, title in rows], self._corpus.locator.load().positions_from(ids)

    def links(self, articles: list[str], *, with_phrases: bool) -> Links:
        """Links in the text, through redirects. `articles` are the first concepts."""
        corpus, lexicon = self._corpus, self._corpus.lexicon.load()
        terms = [] if with_phrases else lexicon.words[lexicon.singles :]
        place = partial(
            _place_links, self._site.url, corpus.corpus_id, corpus.locator, with_phrases, terms
        )
        firsts = [first for (first,) in self._rows(_FIRST_PAGES_OF_BATCHES)]
        targets: defaultdict[str, int] = defaultdict(count().__next__)
        pieces = []
        for own in self._site.workers.map(place, pairwise([*firsts, np.iinfo(np.int64).max])):
            numbers = np.fromiter(map(targets.__getitem__, own.titles), np.int32)
            pieces.append((own.positions, own.lengths, numbers[own.concepts]))
        if not targets:
            return _no_links(articles)

        redirects = dict(self._rows(_REDIRECTS))
        ids = defaultdict(
            count(len(articles)).__next__,
            {title: i for i, title in reversed(list(enumerate(articles)))},
        )
        concepts = np.empty(len(targets), np.int64)
        for target in sorted(targets):
            concepts[targets[target]] = ids[redirects.get(target, target)]
        titles = articles + [title for title, i in ids.items() if i >= len(articles)]
        positions, lengths, linked = map(np.concatenate, zip(*pieces, strict=True))
        return Links(positions, lengths, concepts[linked], titles)

    def categories(self, article_ids: Ints) -> tuple[Categories, list[str]]:
        """The topical categories that hold articles, and their names."""
        pages = self._rows(
            "SELECT document_id, title, hidden FROM {wiki_pages} WHERE namespace = %s", _CATEGORY
        )
        members = dict(
            self._rows("SELECT category, array_agg(document_id) FROM {wiki_categories} GROUP BY 1")
        )
        hidden = {title for _, title, is_hidden in pages if is_hidden}
        rows = {document_id: row for row, document_id in enumerate(article_ids.tolist())}
        names = sorted(
            name
            for name, ids in members.items()
            if name not in hidden and not is_functional(name) and not rows.keys().isdisjoint(ids)
        )
        numbers = {name: number for number, name in enumerate(names)}
        children = {page: numbers[title] for page, title, _ in pages if title in numbers}

        filed, edges = [], set()
        for number, name in enumerate(names):
            filed += [(rows[page], number) for page in members[name] if page in rows]
            for child in (children[page] for page in members[name] if page in children):
                if child != number:
                    edges |= {(child, number), (number, child)}
        lists = *_lists(filed, len(rows)), *_lists(list(edges), len(names))
        return Categories(*lists), names

    def _rows(self, query: str, *values: object) -> list[Any]:
        connection = self._site.connection
        with connection.transaction():
            # Walking an index in order would visit its table at random.
            connection.execute("SET LOCAL enable_indexscan = off; SET LOCAL work_mem = '128MB'")
            return _fetch(connection, self._corpus.corpus_id, query, *values)


def share_linked_words(site: Site, corpus: ReadCorpus) -> Shared[Links]:
    """The links that can say which article a word stands for."""
    return site.workspace.share("links", WikiReader(site, corpus).links([], with_phrases=False))


def _place_links(
    url: str,
    corpus_id: int,
    locator: Shared[Locator],
    with_phrases: bool,
    terms: list[str],
    span: tuple[int, int],
) -> Links:
    """The links of the pages in a span of ids, whose targets are their concepts."""
    with open_connection(url) as connection:
        targets = _fetch(connection, corpus_id, _SPANS, *span, with_phrases, word_array(terms))
        if not targets:
            return _no_links([])
        counted, actual = np.array(
            _fetch(connection, corpus_id, _DOCUMENT_AND_BATCH_STARTS, *span)
        ).T
    spans = np.frombuffer(b"".join(packed for _, packed in targets), ">i8").reshape(-1, 2)
    order = np.argsort(spans[:, 0])
    edges = spans[order].ravel()
    shifts = (actual - counted)[counted.searchsorted(edges, "right") - 1]
    starts, ends = locator.load().positions_from(edges + shifts).reshape(-1, 2).T
    linked = np.repeat(np.arange(len(targets)), [len(packed) // 16 for _, packed in targets])[order]
    worded = ends > starts
    return Links(starts[worded], (ends - starts)[worded], linked[worded], [t for t, _ in targets])


def _no_links(titles: list[str]) -> Links:
    none = np.zeros(0, np.int64)
    return Links(none, none, none, titles)


def _fetch(
    connection: psycopg.Connection[Any], corpus_id: int, query: str, *values: object
) -> list[Any]:
    tables = ("documents", "passages", "wiki_pages", "wiki_links", "wiki_categories")
    names = {table: partition(table, corpus_id) for table in tables}
    return connection.cursor(binary=True).execute(sql.SQL(query).format(**names), values).fetchall()


def _lists(pairs: list[tuple[int, int]], owners: int) -> tuple[Ints, Ints]:
    """The bounds and values of each owner's list, from pairs of an owner and a value."""
    own, values = np.array(sorted(pairs), np.int64).reshape(-1, 2).T
    return bounds_of(np.bincount(own, minlength=owners)), values.copy()
