"""The dense method: Reisinger and Mooney's prototypes in a latent space, grouped into senses."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from .arrays import Floats, Ints, owners_of, unit_rows
from .cluster_settings import ClusterSettings
from .clustering import Clusters, cluster_occurrences
from .contexts import ContextSpace, context_vectors
from .cooccurrence import ppmi_rows
from .cues import cues_of
from .dense_settings import DenseSettings, Mix
from .description import keywords_of, typical_examples
from .grouping import as_exemplars, merge_clusters, order_senses
from .heritage import Heritage
from .inventory import Inventory
from .joining import NEIGHBOURS, join_groups
from .lexicon import Lexicon
from .links import Links, linked_concepts
from .matrices import mean_rows, sum_rows
from .meanings import sense_vectors, spread_prototypes
from .merging import sense_similarities
from .prior import Prior
from .scanning import Scannable, nearest_dense, scannable
from .spaces import Space
from .stream import Stream, capitalized_shares

FORM_DIMENSIONS = 6


@dataclass(frozen=True)
class DenseSpaces:
    """What is learnt from the whole corpus before any word is clustered."""

    topic: Space
    substitution: Space
    word_topics: Floats
    word_substitutions: Floats
    contexts: ContextSpace
    fitted_words: int
    prior: Prior | None = None

    def of_words(self, words: Ints) -> Floats:
        """Their topic and substitution vectors, side by side."""
        return np.hstack([self.word_topics[words], self.word_substitutions[words]])

    @cached_property
    def commonest(self) -> Scannable:
        """The words that the spaces were fitted to, among which a word's neighbours are sought."""
        return scannable(self.of_words(np.arange(self.fitted_words)))

    def by_dimension(self, mix: Mix) -> Floats:
        """A mix, spread over the dimensions of a prototype."""
        widths = [self.word_topics.shape[1], self.word_substitutions.shape[1], FORM_DIMENSIONS]
        widths.append(self.prior.vectors.shape[1] if self.prior else 0)
        return np.repeat(np.array(mix, np.float32), widths)


def induce_senses(
    words: Ints,
    stream: Stream,
    lexicon: Lexicon,
    links: Links,
    spaces: DenseSpaces,
    settings: DenseSettings,
    clustering: ClusterSettings,
    heritage: Heritage,
) -> Inventory:
    """Cluster each word's occurrences, and describe the prototypes and senses that result."""
    tokens = stream.tokens
    contexts_of = partial(context_vectors, tokens, families=lexicon.families, space=spaces.contexts)
    clusters, contexts = cluster_occurrences(words, stream, contexts_of, clustering, heritage)
    topics, substitutions = _embed(clusters, tokens, spaces)
    groups = _group(
        words, clusters, topics, substitutions, stream, lexicon, spaces, settings, clustering
    )
    order, hierarchy = order_senses(clusters, groups, heritage)
    clusters, topics, substitutions = clusters.reordered(order), topics[order], substitutions[order]
    if clustering.clusters == "all":
        clusters, hierarchy = as_exemplars(clusters, hierarchy)
        topics, substitutions = _embed(clusters, tokens, spaces)
    sense_bounds, prototype_bounds = hierarchy

    positions, bounds = clusters.positions, clusters.bounds[prototype_bounds]
    word_ids = words[owners_of(sense_bounds)]
    rows, counts = ppmi_rows(tokens, positions, bounds, spaces.topic.window)
    of_senses = (
        spaces.topic.project(rows.only(hierarchy.divided)),
        spaces.substitution.embed(tokens, positions, bounds, hierarchy.divided),
    )
    capitalized = capitalized_shares(tokens, positions, bounds)
    traits = [capitalized, lexicon.inflected[word_ids], lexicon.functional[word_ids]]
    shares = np.add.reduceat(clusters.shares, prototype_bounds[:-1]).astype(np.float32)
    blends = settings.topic_blend, settings.substitution_blend
    meanings = [
        sense_vectors(senses, of_words[word_ids], shares, hierarchy, blend)
        for senses, of_words, blend in zip(
            of_senses, (spaces.word_topics, spaces.word_substitutions), blends, strict=True
        )
    ]
    parts = [
        spread_prototypes(senses, own, hierarchy, blend)
        for senses, own, blend in zip(meanings, (topics, substitutions), blends, strict=True)
    ]
    owners = owners_of(prototype_bounds)
    parts.append(_written_forms(np.column_stack(traits), settings)[owners])
    if spaces.prior:
        nearby = rows._replace(values=rows.values * np.sqrt(counts))
        priors = spaces.prior.of_senses(
            words, sense_bounds, np.hstack(meanings), nearby, np.diff(bounds)
        )
        parts.append(priors[owners])
    mix = np.sqrt(spaces.by_dimension(settings.similarity_mix))
    # Part by part, or a word with distant senses would be ranked mostly by its written form.
    means = [unit_rows(mean_rows(part, clusters.word_bounds)) for part in parts]

    sums = sum_rows(contexts, clusters.context_rows, clusters.bounds)
    # A small cluster's centroid is noisy, and would catch other senses' contexts.
    leaning = (settings.centroid_leaning * hierarchy.divided[owners, None]).astype(np.float32)
    of_whole_senses = unit_rows(np.add.reduceat(sums, prototype_bounds[:-1]))[owners]
    centroids = unit_rows((1 - leaning) * unit_rows(sums) + leaning * of_whole_senses)
    keywords = keywords_of(rows, counts, word_ids, lexicon)
    return Inventory(
        words,
        sense_bounds,
        prototype_bounds,
        keywords,
        typical_examples(stream, clusters, contexts, bounds),
        unit_rows(np.hstack(parts) * mix).astype(np.float16),
        (np.hstack(means) * mix).astype(np.float16),
        # SQL adds a context's parts at unit length each, so their lengths are applied here.
        (centroids * spaces.contexts.part_lengths).astype(np.float16),
        clusters.concentrations / settings.temperature,
        clusters.shares,
        linked_concepts(links, tokens, positions, bounds, hierarchy.divided, capitalized),
        heritage.inherited(positions, bounds, sense_bounds),
        cues=cues_of(stream, positions, bounds, keywords, lexicon, capitalized),
    )


def _embed(clusters: Clusters, tokens: Ints, spaces: DenseSpaces) -> tuple[Floats, Floats]:
    """In both spaces. A word's only cluster takes its word's vectors, so it needs none."""
    several = np.diff(clusters.word_bounds)[owners_of(clusters.word_bounds)] > 1
    uses = tokens, clusters.positions, clusters.bounds, several
    return spaces.topic.embed(*uses), spaces.substitution.embed(*uses)


def _group(
    words: Ints,
    clusters: Clusters,
    topics: Floats,
    substitutions: Floats,
    stream: Stream,
    lexicon: Lexicon,
    spaces: DenseSpaces,
    settings: DenseSettings,
    clustering: ClusterSettings,
) -> Ints:
    """Merge each word's clusters by topic, then join the groups that one other word fits."""
    sizes = np.diff(clusters.bounds).astype(np.float32)
    # Few counts make a noisy vector, which looks far from everything unless it is lengthened.
    scale = np.sqrt(1 + settings.noise_occurrences / sizes)[:, None]
    topics, substitutions = topics * scale, substitutions * scale
    groups = merge_clusters(
        clusters,
        lambda own, own_sizes: sense_similarities(topics[own], substitutions[own], own_sizes),
        lexicon.descriptive[words],
        settings.merge_threshold,
        clustering,
    )

    divided = np.flatnonzero(np.maximum.reduceat(groups, clusters.word_bounds[:-1]))
    pool = spaces.fitted_words
    neighbours = nearest_dense(
        spaces.of_words(words[divided]),
        lexicon.families[words[divided]],
        spaces.commonest,
        np.zeros(pool, np.float32),
        lexicon.families[:pool],
        NEIGHBOURS,
    )
    capitalized = capitalized_shares(stream.tokens, clusters.positions, clusters.bounds)
    for word, near in zip(divided.tolist(), neighbours, strict=True):
        own = slice(*clusters.word_bounds[word : word + 2])
        evidence = sizes[own], topics[own], substitutions[own], capitalized[own]
        near_topics = spaces.word_topics[near[near >= 0]]
        groups[own] = join_groups(groups[own], *evidence, near_topics, settings.join_threshold)
    return groups


def _written_forms(traits: Floats, settings: DenseSettings) -> Floats:
    """Two dimensions for each trait, so that an inner product falls as two words differ in it."""
    angles = np.pi / 2 * traits
    forms = np.hstack([np.cos(angles), np.sin(angles)]) * np.sqrt(np.tile(settings.form_mix, 2))
    return np.asarray(forms, np.float32)
