"""Reisinger and Mooney's own method: unigram contexts, weighted by tf-idf or chi-squared."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from .arrays import Floats, Ints, Sparse, owners_of
from .cluster_settings import ClusterSettings
from .clustering import cluster_occurrences
from .compiled import compiled
from .cooccurrence import Window, ppmi_rows, topic_window
from .description import keywords_of, typical_examples
from .grouping import as_exemplars, merge_clusters, order_senses
from .heritage import Heritage
from .inventory import Inventory
from .lexicon import Lexicon
from .links import Links, linked_concepts
from .matrices import heaviest, mean_rows, normalized, sum_rows
from .stream import (
    FLAG_BITS,
    STARTS_DOCUMENT,
    Stream,
    capitalized_shares,
    ends_of,
    family_at,
    prefetch_window,
    reach,
)

# Ranking every sense against every candidate costs in proportion to this.
CANDIDATE_FEATURES = 200
_KEYWORD_CANDIDATES = 30_000
# The mean cosine of two contexts in a cluster too small to measure it in.
_LEAST_OVERLAP = 0.01


@dataclass(frozen=True, slots=True)
class SparseSettings:
    """Every model records these. `docs/method.md` says how they were chosen."""

    weighting: str
    stop_words: int
    """The commonest this many words are not features, or one word in fifty if that is fewer."""
    prototype_features: int
    window: int = 20
    features: int = 16_000
    merge_threshold: float = 0.06
    concentration: float = 150
    """One for all words: a sparse context overlaps a prototype far less than its members do."""


# Chi-squared discounts common words by itself.
SPARSE_DEFAULTS = {
    "tfidf": SparseSettings("tfidf", stop_words=1000, prototype_features=80),
    "chi2": SparseSettings("chi2", stop_words=0, prototype_features=200),
}


@dataclass(frozen=True, slots=True)
class Features:
    """The words that count in a context. A feature's index is its dimension."""

    word_ids: Ints
    of_words: Ints
    """Each word's feature, or -1, with one more entry for words outside the vocabulary."""
    weights: Floats
    """What one sighting adds to a context."""
    rates: Floats
    """Each one's share of all sightings."""
    keyword_window: Window


def choose_features(tokens: Ints, lexicon: Lexicon, settings: SparseSettings) -> Features:
    """The features with the greatest tf-idf weight over the whole corpus."""
    counts = lexicon.counts[: lexicon.singles]
    frequencies, documents = _document_frequencies(tokens, len(lexicon.words))
    # Plus one, so that a corpus of one document has weights too.
    idf = np.log((documents + 1) / frequencies[: len(counts)])
    overall = np.where(lexicon.functional[: len(counts)], 0, counts * idf)
    overall[: min(settings.stop_words, len(overall) // 50)] = 0
    ranked = np.argsort(-overall, kind="stable")[: settings.features]
    word_ids = np.sort(ranked[: max(1, np.count_nonzero(overall))])
    of_words = np.full(len(lexicon.words) + 1, -1, np.int32)
    of_words[word_ids] = np.arange(len(word_ids))
    rates = lexicon.counts[word_ids] / lexicon.counts[word_ids].sum()
    # A single context's chi-squared is all but 1 / rate, which leaves only its rarest word to
    # cluster by. Contexts take the root of that; prototypes take the statistic itself.
    weights = idf[word_ids] if settings.weighting == "tfidf" else rates**-0.5
    keyword_window = topic_window(counts / len(tokens), _KEYWORD_CANDIDATES, settings.window)
    return Features(word_ids, of_words, weights.astype("f4"), rates.astype("f4"), keyword_window)


def induce_sparse_senses(
    words: Ints,
    stream: Stream,
    lexicon: Lexicon,
    links: Links,
    features: Features,
    settings: SparseSettings,
    clustering: ClusterSettings,
    heritage: Heritage,
) -> Inventory:
    """Cluster each word's occurrences, and describe the prototypes and senses that result."""

    def counts_of(positions: Ints) -> Sparse:
        return context_counts(
            stream.tokens, positions, lexicon.families, features.of_words, settings.window
        )

    def contexts_of(positions: Ints) -> Sparse:
        return unit_contexts(counts_of(positions), features)

    clusters, contexts = cluster_occurrences(words, stream, contexts_of, clustering, heritage)
    sums = sum_rows(contexts, clusters.context_rows, clusters.bounds)
    groups = merge_clusters(
        clusters,
        lambda own, sizes: _similarities(sums[own], sizes),
        ~lexicon.functional[words],
        settings.merge_threshold,
        clustering,
    )
    order, hierarchy = order_senses(clusters, groups, heritage)
    clusters, weighted = clusters.reordered(order), sums[order]
    if clustering.clusters == "all":
        clusters, hierarchy = as_exemplars(clusters, hierarchy)
        weighted = contexts[clusters.context_rows]
    if settings.weighting == "chi2":
        rows = np.arange(len(clusters.positions))
        counts = sum_rows(counts_of(clusters.positions), rows, clusters.bounds)
        weighted = chi_squared(counts, features.rates)
    vectors = normalized(heaviest(weighted, settings.prototype_features))

    bounds = clusters.bounds[hierarchy.prototype_bounds]
    rows_and_counts = ppmi_rows(stream.tokens, clusters.positions, bounds, features.keyword_window)
    capitalized = capitalized_shares(stream.tokens, clusters.positions, bounds)
    means = mean_rows(vectors, clusters.word_bounds)
    return Inventory(
        words,
        *hierarchy,
        keywords_of(*rows_and_counts, words[owners_of(hierarchy.sense_bounds)], lexicon),
        typical_examples(stream, clusters, contexts, bounds),
        vectors,
        normalized(heaviest(means, CANDIDATE_FEATURES)),
        None,
        np.full(len(clusters.shares), settings.concentration),
        clusters.shares,
        linked_concepts(
            links, stream.tokens, clusters.positions, bounds, hierarchy.divided, capitalized
        ),
        heritage.inherited(clusters.positions, bounds, hierarchy.sense_bounds),
    )


def _similarities(sums: Sparse, sizes: Floats) -> Floats:
    """Cosines between clusters' mean contexts, whose lengths are estimated without self-pairs."""
    columns, compact = np.unique(sums.indices, return_inverse=True)
    dense = np.zeros((len(sizes), len(columns)), np.float32)
    dense[owners_of(sums.indptr), compact] = sums.data
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    overlaps = (dense @ dense.T - np.diag(sizes)) / np.maximum(pairs, 1)
    lengths = np.sqrt(np.maximum(overlaps.diagonal(), _LEAST_OVERLAP))
    cosines: Floats = overlaps / np.outer(lengths, lengths)
    return cosines


def chi_squared(counts: Sparse, rates: Floats) -> Sparse:
    """Pearson's statistic for each count against its row's total, where it is above chance."""
    rate = rates[counts.indices]
    expected = np.repeat(counts.sum(axis=1), np.diff(counts.indptr)) * rate
    excess = np.maximum(counts.data - expected, 0)
    statistic = excess**2 / (expected * np.maximum(1 - rate, 1e-6))
    return csr_array((statistic, counts.indices, counts.indptr), counts.shape)


def unit_contexts(counts: Sparse, features: Features) -> Sparse:
    """Rows of `context_counts`, which are weighted in place, at length 1."""
    counts.data *= features.weights[counts.indices]
    return normalized(counts)


def context_counts(
    tokens: Ints, positions: Ints, families: Ints, of_words: Ints, window: int
) -> Sparse:
    """A row of features for each position, without any form of the word that stands there."""
    bounds = np.zeros(len(positions) + 1, np.int32)
    columns = np.empty(2 * window * len(positions), np.int32)
    _fill_columns(tokens, positions, families, of_words, window, bounds, columns)
    shape = (len(positions), of_words.max() + 1)
    counts = csr_array((np.ones(bounds[-1], np.float32), columns[: bounds[-1]], bounds), shape)
    counts.sum_duplicates()
    return counts


@compiled
def _fill_columns(
    tokens: Ints,
    positions: Ints,
    families: Ints,
    of_words: Ints,
    window: int,
    bounds: Ints,
    columns: Ints,
) -> None:
    used = 0
    for i, position in enumerate(positions):
        prefetch_window(tokens, positions, i)
        first, last = ends_of(position)
        family = family_at(tokens, position, families)
        left, right = reach(tokens, position, window, STARTS_DOCUMENT)
        for near in range(first - left, last + right + 1):
            word = tokens[near] >> FLAG_BITS
            if of_words[word] >= 0 and not first <= near <= last and families[word] != family:
                columns[used] = of_words[word]
                used += 1
        bounds[i + 1] = used


@compiled
def _document_frequencies(tokens: Ints, words: int) -> tuple[Ints, int]:
    frequencies, last_seen = np.zeros(words + 1, np.int64), np.zeros(words + 1, np.int64)
    documents = 0
    for token in tokens:
        documents += token & STARTS_DOCUMENT > 0
        frequencies[token >> FLAG_BITS] += last_seen[token >> FLAG_BITS] != documents
        last_seen[token >> FLAG_BITS] = documents
    return frequencies[:words], documents
