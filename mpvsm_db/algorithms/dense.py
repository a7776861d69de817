"""The dense method: Reisinger and Mooney's prototypes in a latent space, grouped into senses."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .arrays import Flags, Floats, Ints, bounds_of, owners_of, sum_groups, unit_rows
from .contexts import ContextSpace, context_vectors
from .dense_settings import DenseSettings
from .description import keywords_of, typical_examples
from .inventory import Inventory
from .lexicon import Lexicon
from .meanings import Hierarchy, sense_vectors, spread_prototypes
from .merging import group_prototypes, sense_similarities
from .movmf import fit_movmf
from .sampling import sample_across_documents
from .spaces import Space
from .stream import Stream, capitalized_shares

FORM_DIMENSIONS = 6


@dataclass(frozen=True, slots=True)
class DenseSpaces:
    """What is learnt from the whole corpus before any word is clustered."""

    topic: Space
    substitution: Space
    word_topics: Floats
    word_substitutions: Floats
    contexts: ContextSpace

    def by_dimension(self, mix: tuple[float, float, float]) -> Floats:
        """A mix of topic, substitution and form, spread over the dimensions of a prototype."""
        widths = [self.word_topics.shape[1], self.word_substitutions.shape[1], FORM_DIMENSIONS]
        return np.repeat(np.array(mix, np.float32), widths)


@dataclass(frozen=True, slots=True)
class _Clusters:
    """The sampled occurrences of a run of words, in order of cluster."""

    positions: Ints
    bounds: Ints
    word_bounds: Ints
    contexts: Floats
    shares: Floats
    concentrations: Floats


def induce_senses(
    words: range, stream: Stream, lexicon: Lexicon, spaces: DenseSpaces, settings: DenseSettings
) -> Inventory:
    """Cluster each word's occurrences, and describe the prototypes and senses that result."""
    clusters = _cluster(words, stream, lexicon, spaces.contexts, settings)
    topics = spaces.topic.embed(stream.tokens, clusters.positions, clusters.bounds)
    substitutions = spaces.substitution.embed(stream.tokens, clusters.positions, clusters.bounds)
    divisible = ~lexicon.functional[words.start : words.stop]
    order, prototype_bounds, sense_bounds = _group(
        clusters, topics, substitutions, divisible, settings
    )
    hierarchy = Hierarchy(sense_bounds, prototype_bounds)
    clusters, own = _reordered(clusters, order), (topics[order], substitutions[order])

    word_ids = words.start + owners_of(sense_bounds)
    occurrence_bounds = clusters.bounds[prototype_bounds]
    sums = sum_groups(clusters.contexts, clusters.bounds)
    sense_centroids = unit_rows(sum_groups(sums, prototype_bounds))
    typicality = np.einsum(
        "ij,ij->i", clusters.contexts, sense_centroids[owners_of(occurrence_bounds)]
    )
    return Inventory(
        words,
        sense_bounds,
        prototype_bounds,
        keywords_of(
            stream, clusters.positions, occurrence_bounds, spaces.topic.window, word_ids, lexicon
        ),
        typical_examples(stream, clusters.positions, occurrence_bounds, typicality),
        _meanings(clusters, own, hierarchy, words, stream, lexicon, spaces, settings).astype(
            np.float16
        ),
        # SQL adds a context's parts at unit length each, so their lengths are applied here.
        (unit_rows(sums) * spaces.contexts.part_lengths).astype(np.float16),
        clusters.concentrations / settings.temperature,
        clusters.shares,
    )


def _cluster(
    words: range, stream: Stream, lexicon: Lexicon, space: ContextSpace, settings: DenseSettings
) -> _Clusters:
    positions, contexts, sizes, shares, concentrations = [], [], [], [], []
    for word in words:
        occurrences = stream.positions_of(word)
        count = settings.cluster_count(len(occurrences))
        weights = np.ones(len(occurrences))
        labels: Ints = np.zeros(len(occurrences), np.int64)
        concentration = 0.0
        if count > 1 or len(occurrences) > settings.sample_size:
            # Seeded by word, so that nothing depends on which worker has it.
            random = np.random.default_rng([settings.seed, word])
            chosen, weights = sample_across_documents(
                stream.documents_of(occurrences),
                settings.per_document,
                settings.least_sample,
                settings.sample_size,
                random,
            )
            occurrences, labels = occurrences[chosen], labels[chosen]
        points = context_vectors(stream.tokens, occurrences, lexicon.families, space)
        if count > 1:
            labels, concentration = _labels(points, count, settings, random)
            order = np.argsort(labels, kind="stable")
            occurrences, points, labels, weights = (
                occurrences[order], points[order], labels[order], weights[order]
            )  # fmt: skip
        positions.append(occurrences)
        contexts.append(points)
        sizes.append(np.bincount(labels))
        shares.append(np.bincount(labels, weights) / weights.sum())
        concentrations.append(concentration)
    counts = np.array([len(word_sizes) for word_sizes in sizes])
    return _Clusters(
        np.concatenate(positions),
        bounds_of(np.concatenate(sizes)),
        bounds_of(counts),
        np.concatenate(contexts),
        np.concatenate(shares),
        np.repeat(concentrations, counts),
    )


def _labels(
    points: Floats, count: int, settings: DenseSettings, random: np.random.Generator
) -> tuple[Ints, float]:
    """Each point's cluster, and one concentration for all of them.

    A cluster's own concentration helps to fit it, but new contexts are looser than those it was
    fitted to, and would drain into the broadest cluster.
    """
    mixture = fit_movmf(
        points, count, random, iterations=settings.iterations, pooling=settings.pooling
    )
    labels = random.permutation(mixture.labels) if settings.random_clusters else mixture.labels
    return labels, float(mixture.concentrations @ mixture.weights)


def _group(
    clusters: _Clusters,
    topics: Floats,
    substitutions: Floats,
    divisible: Flags,
    settings: DenseSettings,
) -> tuple[Ints, Ints, Ints]:
    """An order of the clusters that puts each sense's together, and the bounds that it gives."""
    sizes = np.diff(clusters.bounds).astype(np.float32)
    # Few counts make a noisy vector, which would look far from everything.
    correction = np.sqrt(1 + settings.noise_occurrences / sizes)[:, None]
    topics, substitutions = topics * correction, substitutions * correction
    senses = np.zeros(len(sizes), np.int64)
    for word, (start, end) in enumerate(pairwise(clusters.word_bounds.tolist())):
        if end - start > 1 and divisible[word]:
            own = slice(start, end)
            senses[own] = group_prototypes(
                sense_similarities(topics[own], substitutions[own], sizes[own]),
                sizes[own],
                settings.merge_threshold,
                max(settings.least_sense_size, settings.least_sense_share * sizes[own].sum()),
            )
    owners = owners_of(clusters.word_bounds)
    sense_bounds = bounds_of(np.maximum.reduceat(senses, clusters.word_bounds[:-1]) + 1)
    senses += sense_bounds[owners]
    sense_shares = np.bincount(senses, clusters.shares)[senses]
    order = np.lexsort((-clusters.shares, senses, -sense_shares, owners))
    changes = np.flatnonzero(np.diff(senses[order], prepend=-1, append=-1))
    return order, changes, sense_bounds


def _reordered(clusters: _Clusters, order: Ints) -> _Clusters:
    moved = np.argsort(np.argsort(order)[owners_of(clusters.bounds)], kind="stable")
    return _Clusters(
        clusters.positions[moved],
        bounds_of(np.diff(clusters.bounds)[order]),
        clusters.word_bounds,
        clusters.contexts[moved],
        clusters.shares[order],
        clusters.concentrations[order],
    )


def _meanings(
    clusters: _Clusters,
    own: tuple[Floats, Floats],
    hierarchy: Hierarchy,
    words: range,
    stream: Stream,
    lexicon: Lexicon,
    spaces: DenseSpaces,
    settings: DenseSettings,
) -> Floats:
    """Each prototype's vector: its topic, what can stand in its place, and its written form."""
    tokens, positions = stream.tokens, clusters.positions
    bounds = clusters.bounds[hierarchy.prototype_bounds]
    word_ids = words.start + owners_of(hierarchy.sense_bounds)
    shares = np.add.reduceat(clusters.shares, hierarchy.prototype_bounds[:-1]).astype(np.float32)
    parts = []
    for space, of_words, of_clusters in zip(
        (spaces.topic, spaces.substitution),
        (spaces.word_topics, spaces.word_substitutions),
        own,
        strict=True,
    ):
        of_senses = sense_vectors(
            space.embed(tokens, positions, bounds), of_words[word_ids], shares, hierarchy
        )
        parts.append(spread_prototypes(of_senses, of_clusters, hierarchy))

    traits = [
        capitalized_shares(tokens, positions, bounds),
        lexicon.inflected[word_ids],
        lexicon.functional[word_ids],
    ]
    # Two dimensions for each trait, so that the inner product falls as two words differ in it.
    angles = np.pi / 2 * np.column_stack(traits)[owners_of(hierarchy.prototype_bounds)]
    form = np.hstack([np.cos(angles), np.sin(angles)]) * np.sqrt(np.tile(settings.form_mix, 2))
    parts.append(form.astype(np.float32))
    return unit_rows(np.hstack(parts) * np.sqrt(spaces.by_dimension(settings.similarity_mix)))
