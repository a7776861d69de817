"""From each word's clusters of articles to its concept vectors. A sense has one prototype."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, Sparse, bounds_of, owners_of
from ..cluster_settings import ClusterSettings
from ..cooccurrence import Rows, ppmi_rows
from ..description import keywords_of, most_typical
from ..grouping import Hierarchy
from ..heritage import Heritage
from ..inventory import ConceptVectors, Inventory
from ..lexicon import Lexicon
from ..links import linked_concepts
from ..matrices import grouped_products, heaviest, normalized, scale_rows, sum_rows
from ..sparse import CANDIDATE_FEATURES, Features, context_counts, unit_contexts
from ..stream import Stream, capitalized_shares
from .dividing import Divider
from .graph import Graph
from .labels import labels_of
from .settings import SasaSettings

# Of each sense, for its keywords and examples.
_DESCRIBED_OCCURRENCES = 300


@dataclass(frozen=True, slots=True)
class Wiki:
    """What is learnt from the whole corpus before any word is clustered."""

    graph: Graph
    features: Features
    heads: Ints
    """As in `Surroundings`."""


def induce_sasa_senses(
    words: Ints,
    stream: Stream,
    lexicon: Lexicon,
    wiki: Wiki,
    settings: SasaSettings,
    clustering: ClusterSettings,
    heritage: Heritage,
) -> Inventory:
    """Cluster the articles that mention each word, and weigh each cluster's concepts."""
    graph, features = wiki.graph, wiki.features
    divider = Divider(stream, lexicon, graph, features, wiki.heads, settings, clustering)
    divisions = [divider.divide(word, heritage) for word in words.tolist()]
    sense_bounds = bounds_of(np.array([len(division.sizes) for division in divisions]))
    senses, owners = np.arange(sense_bounds[-1] + 1), owners_of(sense_bounds)

    first_concept, shape = len(features.weights), (len(owners), len(graph.discounts))
    rows = np.concatenate(
        [first + d.senses for first, d in zip(sense_bounds, divisions, strict=False)]
    )
    articles = np.concatenate([division.articles for division in divisions])
    mentions = np.concatenate([division.mentions for division in divisions], dtype=np.float32)
    contained = csr_array((mentions, (rows, articles)), shape)
    linked = _stacked([d.links for d in divisions], first_concept + shape[1])[:, first_concept:]
    counts = contained * settings.counts_articles + linked * settings.counts_links
    weighted = counts.power(settings.count_power)
    weighted.data *= graph.discounts[weighted.indices]
    relevances = scale_rows(
        weighted, _idf(contained, words, sense_bounds, stream, lexicon, settings)
    )
    of_words = normalized(
        heaviest(sum_rows(relevances, senses[:-1], sense_bounds), settings.concepts)
    )
    relevances = heaviest(relevances, settings.concepts)

    contexts = _stacked([division.words for division in divisions], first_concept)
    centroids = normalized(heaviest(contexts, settings.context_features))
    sizes = np.concatenate([division.sizes for division in divisions])
    shares = sizes / np.bincount(owners, sizes)[owners]
    positions, bounds = np.concatenate([d.positions for d in divisions]), bounds_of(sizes)
    divided = Hierarchy(sense_bounds, senses).divided
    capitalized = capitalized_shares(stream.tokens, positions, bounds)
    named = linked_concepts(graph.links, stream.tokens, positions, bounds, divided, capitalized)
    concepts, labels = labels_of(counts, contained, named, sense_bounds, graph)
    inherited_ids = heritage.inherited(positions, bounds, sense_bounds)

    positions, bounds = _thinned(positions, bounds)
    uses = context_counts(
        stream.tokens, positions, lexicon.families, features.of_words, settings.window
    )
    typicality = grouped_products(
        centroids, unit_contexts(uses, features), np.arange(len(positions)), bounds[:-1], bounds[1:]
    )
    nearby = ppmi_rows(stream.tokens, positions, bounds, features.keyword_window)
    return Inventory(
        words,
        sense_bounds,
        senses,
        keywords_of(*nearby, words[owners], lexicon),
        most_typical(stream, positions, bounds, typicality),
        normalized(relevances),
        normalized(heaviest(of_words, CANDIDATE_FEATURES)),
        centroids,
        np.full(len(owners), settings.concentration),
        shares,
        concepts,
        inherited_ids,
        [label or lexicon.words[word] for label, word in zip(labels, words[owners], strict=True)],
        shares**settings.share_power,
        ConceptVectors(of_words, heaviest(relevances, settings.text_concepts)),
    )


def _idf(
    contained: Sparse,
    words: Ints,
    sense_bounds: Ints,
    stream: Stream,
    lexicon: Lexicon,
    settings: SasaSettings,
) -> Floats:
    """The DF of TFIDFs is the articles in the sense's cluster. SaSA-t's is all of the word's."""
    owners, frequencies = owners_of(sense_bounds), np.diff(contained.indptr)
    if settings.variant == "sasa-t":
        frequencies = np.add.reduceat(frequencies, sense_bounds[:-1])[owners]
    # Only a sample of a very common word's occurrences is indexed.
    families, articles = lexicon.families[words][owners], len(stream.document_starts)
    unseen = lexicon.counts[families] / np.diff(stream.bounds)[families]
    idf: Floats = np.log((articles + 1) / np.minimum(frequencies * unseen, articles))
    return idf


def _stacked(blocks: list[Rows], width: int) -> Sparse:
    bounds = bounds_of(np.concatenate([np.diff(block.bounds) for block in blocks]))
    values = np.concatenate([block.values for block in blocks])
    features = np.concatenate([block.features for block in blocks])
    return csr_array((values, features, bounds), (len(bounds) - 1, width))


def _thinned(positions: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """An evenly spaced few from each group."""
    groups = [
        positions[start : end : 1 + (end - start - 1) // _DESCRIBED_OCCURRENCES]
        for start, end in pairwise(bounds.tolist())
    ]
    return np.concatenate(groups), bounds_of(np.array([len(group) for group in groups]))
