"""The dense method: Reisinger and Mooney's prototypes in a latent space, grouped into senses."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .arrays import Flags, Floats, Ints, bounds_of, owners_of, sum_groups, unit_rows
from .clustering import Clusters, cluster_occurrences
from .contexts import ContextSpace
from .cooccurrence import ppmi_rows
from .dense_settings import DenseSettings
from .description import keywords_of, typical_examples
from .inventory import Inventory
from .lexicon import Lexicon
from .meanings import Hierarchy, sense_vectors, spread_prototypes
from .merging import group_prototypes, sense_similarities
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


def induce_senses(
    words: range, stream: Stream, lexicon: Lexicon, spaces: DenseSpaces, settings: DenseSettings
) -> Inventory:
    """Cluster each word's occurrences, and describe the prototypes and senses that result."""
    clusters = cluster_occurrences(words, stream, lexicon, spaces.contexts, settings)
    tokens = stream.tokens
    # A word's only cluster takes its word's vectors, so it needs none of its own.
    several = np.diff(clusters.word_bounds)[owners_of(clusters.word_bounds)] > 1
    topics = spaces.topic.embed(tokens, clusters.positions, clusters.bounds, several)
    substitutions = spaces.substitution.embed(tokens, clusters.positions, clusters.bounds, several)
    divisible = ~lexicon.functional[words.start : words.stop]
    order, prototype_bounds, sense_bounds = _group(
        clusters, topics, substitutions, divisible, settings
    )
    hierarchy = Hierarchy(sense_bounds, prototype_bounds)
    clusters = clusters.reordered(order)

    positions, bounds = clusters.positions, clusters.bounds[prototype_bounds]
    word_ids = words.start + owners_of(sense_bounds)
    rows, counts = ppmi_rows(tokens, positions, bounds, spaces.topic.window)
    of_senses = (
        spaces.topic.project(rows.only(hierarchy.divided)),
        spaces.substitution.embed(tokens, positions, bounds, hierarchy.divided),
    )
    traits = [
        capitalized_shares(tokens, positions, bounds),
        lexicon.inflected[word_ids],
        lexicon.functional[word_ids],
    ]
    shares = np.add.reduceat(clusters.shares, prototype_bounds[:-1]).astype(np.float32)
    parts = [
        spread_prototypes(
            sense_vectors(senses, of_words[word_ids], shares, hierarchy, blend),
            own,
            hierarchy,
            blend,
        )
        for senses, of_words, own, blend in zip(
            of_senses,
            (spaces.word_topics, spaces.word_substitutions),
            (topics[order], substitutions[order]),
            (settings.topic_blend, settings.substitution_blend),
            strict=True,
        )
    ]
    parts.append(_written_forms(np.column_stack(traits), settings)[owners_of(prototype_bounds)])
    mix = np.sqrt(spaces.by_dimension(settings.similarity_mix))
    # Part by part, or a word with distant senses would be ranked mostly by its written form.
    means = [unit_rows(sum_groups(part, clusters.word_bounds)) for part in parts]

    sums = clusters.context_sums()
    typicality = clusters.context_fits(sum_groups(sums, prototype_bounds), bounds)
    return Inventory(
        words,
        sense_bounds,
        prototype_bounds,
        keywords_of(rows, counts, word_ids, lexicon),
        typical_examples(stream, positions, bounds, typicality),
        unit_rows(np.hstack(parts) * mix).astype(np.float16),
        (np.hstack(means) * mix).astype(np.float16),
        # SQL adds a context's parts at unit length each, so their lengths are applied here.
        (unit_rows(sums) * spaces.contexts.part_lengths).astype(np.float16),
        clusters.concentrations / settings.temperature,
        clusters.shares,
    )


def _group(
    clusters: Clusters,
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


def _written_forms(traits: Floats, settings: DenseSettings) -> Floats:
    """Two dimensions for each trait, so that an inner product falls as two words differ in it."""
    angles = np.pi / 2 * traits
    forms = np.hstack([np.cos(angles), np.sin(angles)]) * np.sqrt(np.tile(settings.form_mix, 2))
    return np.asarray(forms, np.float32)
