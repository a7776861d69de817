"""A model read back from its tables, to do in bulk what `sql/30_contexts.sql` does for one use."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import psycopg
from psycopg import sql

from ..algorithms import stream
from ..algorithms.arrays import Flags, Floats, Ints, Matrix
from ..algorithms.contexts import ContextSpace, context_vectors
from ..algorithms.cooccurrence import ORDERED_OFFSETS
from ..db.copy import decode_halfvecs, decode_sparsevecs, word_array
from ..db.partitions import partition
from .excerpts import Excerpt

_CONTEXT_WORDS = """
    SELECT "offset", word, vector, sparse FROM {} WHERE word = ANY(%s::text[]) ORDER BY 1
"""
_PROTOTYPES = """
    SELECT word, sense_id, coalesce(trained_sense, sense_id), coalesce(hidden, false),
           bias IS NOT NULL, share, coalesce(prior, share), concentration,
           coalesce(bias, 0), centroid,
           coalesce(sparse_centroid, CASE WHEN centroid IS NULL THEN sparse END)
    FROM {} WHERE word = ANY(%s::text[]) ORDER BY word, sense_id, prototype_id
"""
# Contexts are made this many at a time, which keeps them in the processor's cache.
_CHUNK = 2048


@dataclass(frozen=True, slots=True)
class Prototypes:
    """One word's, as parallel arrays in the order of their senses."""

    doubt: float
    """The chance that a context says nothing."""
    sense_ids: Ints
    trained_ids: Ints
    """Their senses before any merge."""
    hidden: Flags
    added: Flags
    shares: Floats
    log_priors: Floats
    concentrations: Floats
    centroids: Matrix

    def log_odds(self, fits: Floats) -> Floats:
        """For each context and prototype, up to a constant for each context."""
        evidence = self.concentrations * fits
        if self.added.any():
            # An added prototype's evidence is against the best of the trained ones.
            evidence += self.added * evidence[:, ~self.added].max(axis=1, keepdims=True)
        return self.log_priors + evidence

    def likeliest(self, fits: Floats) -> tuple[Ints, Floats]:
        """Each context's likeliest sense, and its probability."""
        log_odds = self.log_odds(fits)
        odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
        odds[~fits.any(axis=1)] = self.shares * ~self.hidden  # no known word
        if isinstance(self.centroids, np.ndarray):
            doubted = self.doubt / (1 - self.doubt) * odds.sum(axis=1) * fits.any(axis=1)
            odds += np.outer(doubted, self.shares / self.shares.sum())
        senses = np.unique(self.sense_ids[~self.hidden])
        by_sense = odds @ ((self.sense_ids[:, None] == senses) & ~self.hidden[:, None]).astype("f4")
        return senses[by_sense.argmax(axis=1)], np.minimum(
            by_sense.max(axis=1) / odds.sum(axis=1), 1
        )


class StoredModel:
    """What a version of a model holds for some `words`, and for contexts made of `vocabulary`.

    Tokens are as in `algorithms.stream`, with ids that index `vocabulary`.
    """

    def __init__(
        self,
        connection: psycopg.Connection[Any],
        model_id: int,
        words: Sequence[str],
        vocabulary: Sequence[str],
    ) -> None:
        cursor = connection.cursor(binary=True)

        def fetch(statement: str, table: str, keys: Sequence[str]) -> list[Any]:
            query = sql.SQL(statement).format(partition(table, model_id))
            return cursor.execute(query, [word_array(keys)], prepare=False).fetchall()

        [(weights, self._doubt)] = cursor.execute(
            "SELECT distance_weights, mpvsm_store.doubt() FROM mpvsm_store.model_versions"
            " WHERE model_id = %s",
            [model_id],
        ).fetchall()
        ids = {word: word_id for word_id, word in enumerate(vocabulary)}
        families = np.arange(len(ids), dtype=np.int32)
        for (forms,) in fetch("SELECT forms FROM {} WHERE word = ANY(%s::text[])", "words", words):
            if present := [ids[form] for form in forms if form in ids]:
                families[present] = present[0]

        prototypes = fetch(_PROTOTYPES, "prototypes", words)
        rows = fetch(_CONTEXT_WORDS, "context_words", vocabulary)
        is_dense = bool(prototypes) and prototypes[0][-2] is not None
        kind = _DenseContexts if is_dense else _SparseContexts
        self._contexts = kind(rows, ids, families, np.array(weights, np.float32))
        self.prototypes = self._by_word(prototypes) if prototypes else {}

    def fits(self, word: str, tokens: Ints, positions: Ints) -> Floats:
        """Each context's inner product with each prototype: all 0 if it has no known word."""
        centroids = self.prototypes[word].centroids
        chunks = (positions[i : i + _CHUNK] for i in range(0, len(positions), _CHUNK))
        return np.concatenate([self._contexts.fits(tokens, own, centroids) for own in chunks])

    def _by_word(self, rows: list[Any]) -> dict[str, Prototypes]:
        words, sense_ids, trained_ids, hidden, added, *numbers, dense, sparse = zip(
            *rows, strict=True
        )
        shares, priors, concentrations, biases = np.array(numbers, np.float32)
        log_priors = np.log(np.maximum(priors, 1e-30)) + biases
        marks = map(np.array, (sense_ids, trained_ids, hidden, added))
        columns = *marks, shares, log_priors, concentrations
        centroids = self._contexts.centroids(dense, sparse)
        found, start = {}, 0
        for word, own in groupby(words):
            end = start + len(list(own))
            arrays = (column[start:end] for column in (*columns, centroids))
            found[word] = Prototypes(self._doubt, *arrays)
            start = end
        return found


def stream_of(excerpt: Excerpt) -> tuple[Ints, Ints]:
    """An excerpt's tokens, in the ids of its own words, and the positions of its occurrences."""
    tokens = excerpt.located.word_ids << stream.FLAG_BITS
    tokens[excerpt.run_starts[excerpt.run_starts < len(tokens)]] |= stream.STARTS_DOCUMENT
    return tokens, stream.spanning(excerpt.firsts, excerpt.lasts - excerpt.firsts + 1)


class _DenseContexts:
    def __init__(
        self, rows: list[Any], ids: dict[str, int], families: Ints, weights: Floats
    ) -> None:
        self._families = families
        tables = {}
        for offset, group in groupby(rows, itemgetter(0)):
            _, words, vectors, _ = zip(*group, strict=True)
            tables[offset] = [ids[word] for word in words], decode_halfvecs(vectors)
        around, around_columns = _compact([tables.get(0)], len(ids))
        adjacent, columns = _compact([tables.get(step) for step in ORDERED_OFFSETS], len(ids))
        self._columns = np.concatenate([around_columns, columns])
        self._space = ContextSpace(around[0], weights, adjacent, 0.5)

    def centroids(self, dense: Sequence[bytes], _sparse: Sequence[bytes]) -> Matrix:
        # The stored centroids expect each part of a context at unit length.
        return decode_halfvecs(dense).take(self._columns, axis=1) / self._space.part_lengths

    def fits(self, tokens: Ints, positions: Ints, centroids: Matrix) -> Floats:
        fits: Floats = context_vectors(tokens, positions, self._families, self._space) @ centroids.T
        return fits


def _compact(tables: list[tuple[list[int], Floats] | None], size: int) -> tuple[Floats, Ints]:
    """A row for every word in each table, without the columns that only pad them."""
    used = [vectors.any(axis=0) for _, vectors in filter(None, tables)]
    columns = np.flatnonzero(np.any(used, axis=0))
    compact = np.zeros((len(tables), size, len(columns)), np.float32)
    for block, table in zip(compact, tables, strict=True):
        if table:
            block[table[0]] = table[1].take(columns, axis=1)
    return compact, columns


class _SparseContexts:
    def __init__(
        self, rows: list[Any], ids: dict[str, int], families: Ints, weights: Floats
    ) -> None:
        self._families, self._window = families, len(weights)
        word_ids = np.array([ids[row[1]] for row in rows], np.int64)
        self._features = np.full(len(ids) + 1, -1, np.int32)
        self._features[word_ids] = np.arange(len(rows))
        self._vectors = _sparse_rows([row[3] for row in rows]) if rows else None

    def centroids(self, _dense: Sequence[bytes], sparse: Sequence[bytes]) -> Matrix:
        return _sparse_rows(sparse)

    def fits(self, tokens: Ints, positions: Ints, centroids: Matrix) -> Floats:
        from ..algorithms.matrices import normalized
        from ..algorithms.sparse import context_counts

        if self._vectors is None:
            return np.zeros((len(positions), centroids.shape[0]), np.float32)
        counts = context_counts(tokens, positions, self._families, self._features, self._window)
        fits: Floats = (normalized(counts @ self._vectors) @ centroids.T).toarray()
        return fits


def _sparse_rows(encoded: Sequence[bytes]) -> Matrix:
    from scipy.sparse import csr_array

    values, indices, bounds, dimensions = decode_sparsevecs(encoded)
    return csr_array((values, indices, bounds), (len(encoded), dimensions))
