"""Sampling each word's occurrences and clustering their contexts, for every method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Floats, Ints, Matrix, bounds_of, owners_of
from .cluster_settings import ClusterSettings
from .heritage import Heritage
from .mixtures import fit_mixture
from .sampling import sample_across_documents
from .stream import Stream


@dataclass(frozen=True, slots=True)
class Clusters:
    """The sampled occurrences of some words, in order of cluster.

    In a combined model, an occurrence is in one cluster of each clustering.
    """

    positions: Ints
    context_rows: Ints
    """Each position's row among the contexts, which are too large to keep rearranging."""
    bounds: Ints
    word_bounds: Ints
    """Each word's clusters."""
    shares: Floats
    concentrations: Floats

    def reordered(self, order: Ints) -> Self:
        """The same clusters in another order, which keeps each word's together."""
        moved = np.argsort(np.argsort(order)[owners_of(self.bounds)], kind="stable")
        return type(self)(
            self.positions[moved],
            self.context_rows[moved],
            bounds_of(np.diff(self.bounds)[order]),
            self.word_bounds,
            self.shares[order],
            self.concentrations[order],
        )


def cluster_occurrences(
    words: Ints,
    stream: Stream,
    contexts_of: Callable[[Ints], Matrix],
    settings: ClusterSettings,
    heritage: Heritage,
) -> tuple[Clusters, Matrix]:
    """The clusters, and the contexts that they were found in.

    Each word has a seed of its own, so that it doesn't matter which worker has it.
    """
    randoms, wanted = {}, []
    samples: list[tuple[Ints, Floats]] = []
    for i, word in enumerate(words.tolist()):
        occurrences = stream.positions_of(word)
        wanted.append(settings.cluster_counts(len(occurrences)))
        if list(wanted[i]) == [1] and len(occurrences) <= settings.least_sample:
            samples.append((occurrences, np.ones(len(occurrences))))
            continue
        randoms[i] = np.random.default_rng([settings.seed, word])
        chosen, weights = sample_across_documents(
            stream.documents_of(occurrences),
            settings.per_document,
            settings.least_sample,
            settings.sample_size,
            randoms[i],
        )
        samples.append((occurrences[chosen], weights))
    positions, weights = map(np.concatenate, zip(*samples, strict=True))
    sample_bounds = bounds_of(np.array([len(sampled) for sampled, _ in samples]))
    contexts = contexts_of(positions)

    labels = np.zeros((len(wanted[0]), len(positions)), np.int64)  # clusterings x occurrences
    concentrations = np.zeros(len(words))
    for i, random in randoms.items():
        own = slice(sample_bounds[i], sample_bounds[i + 1])
        labels[:, own], concentrations[i] = _fit(contexts[own], wanted[i], settings, random)
    heritage.steer(labels, positions, sample_bounds, contexts)
    counts = np.maximum.reduceat(labels[-1], sample_bounds[:-1]) + 1
    word_bounds, owners = bounds_of(counts), owners_of(sample_bounds)
    flat = (labels + word_bounds[owners]).ravel()
    rows = np.argsort(flat, kind="stable") % len(positions)
    totals = np.repeat(np.bincount(owners, weights) * len(labels), counts)
    clusters = Clusters(
        positions[rows],
        rows,
        bounds_of(np.bincount(flat)),
        word_bounds,
        np.bincount(flat, np.tile(weights, len(labels))) / totals,
        np.repeat(concentrations, counts),
    )
    return clusters, contexts


def _fit(
    points: Matrix, counts: Sequence[int], settings: ClusterSettings, random: np.random.Generator
) -> tuple[Ints, float]:
    """Each point's cluster in each clustering, numbered on, and one concentration for them all.

    A cluster's own concentration helps to fit it, but new contexts are looser than those it was
    fitted to, and would drain into the broadest cluster.
    """
    size = points.shape[0]
    labels = np.zeros((len(counts), size), np.int64)
    concentration = 0.0
    for row, count in enumerate(counts):
        if min(count, size) > 1:
            mixture = fit_mixture(
                points,
                min(count, size),
                random,
                algorithm=settings.clustering,
                iterations=settings.iterations,
                pooling=settings.pooling,
            )
            found = mixture.labels
            labels[row] = random.permutation(found) if settings.random_clusters else found
            concentration += float(mixture.concentrations @ mixture.weights) / len(counts)
        if row:
            labels[row] += labels[row - 1].max() + 1
    return labels, concentration
