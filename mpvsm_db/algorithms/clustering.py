"""Sampling each word's occurrences and clustering their contexts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Floats, Ints, bounds_of, owners_of
from .compiled import compiled
from .contexts import ContextSpace, context_vectors
from .dense_settings import DenseSettings
from .lexicon import Lexicon
from .mixtures import fit_mixture
from .sampling import sample_across_documents
from .stream import Stream


@dataclass(frozen=True, slots=True)
class Clusters:
    """The sampled occurrences of a run of words, in order of cluster."""

    positions: Ints
    bounds: Ints
    word_bounds: Ints
    """Each word's clusters."""
    shares: Floats
    concentrations: Floats
    contexts: Floats
    """In the order in which they were sampled: they are too large to keep rearranging."""
    context_rows: Ints
    """Each position's row in `contexts`."""

    def reordered(self, order: Ints) -> Self:
        """The same clusters in another order, which keeps each word's together."""
        moved = np.argsort(np.argsort(order)[owners_of(self.bounds)], kind="stable")
        return type(self)(
            self.positions[moved],
            bounds_of(np.diff(self.bounds)[order]),
            self.word_bounds,
            self.shares[order],
            self.concentrations[order],
            self.contexts,
            self.context_rows[moved],
        )

    def context_sums(self) -> Floats:
        """The sum of each cluster's contexts."""
        return _sum_rows(self.contexts, self.context_rows, self.bounds)

    def context_fits(self, directions: Floats, bounds: Ints) -> Floats:
        """Each position's inner product with its group's direction."""
        return _fit_rows(self.contexts, self.context_rows, bounds, directions)


def cluster_occurrences(
    words: range, stream: Stream, lexicon: Lexicon, space: ContextSpace, settings: DenseSettings
) -> Clusters:
    """Cluster each word by itself, from a seed of its own, so that no worker's turn matters."""
    totals = np.diff(stream.bounds[words.start : words.stop + 1]).tolist()
    wanted = [settings.cluster_count(total) for total in totals]
    randoms, samples = {}, []
    for word, total, count in zip(words, totals, wanted, strict=True):
        occurrences = stream.positions_of(word)
        if count == 1 and total <= settings.least_sample:
            samples.append((occurrences, np.ones(total)))
            continue
        randoms[word] = np.random.default_rng([settings.seed, word])
        chosen, weights = sample_across_documents(
            stream.documents_of(occurrences),
            settings.per_document,
            settings.least_sample,
            settings.sample_size,
            randoms[word],
        )
        samples.append((occurrences[chosen], weights))
    positions, weights = map(np.concatenate, zip(*samples, strict=True))
    sample_bounds = bounds_of(np.array([len(sampled) for sampled, _ in samples]))
    contexts = context_vectors(stream.tokens, positions, lexicon.families, space)

    labels = np.zeros(len(positions), np.int64)
    concentrations = np.zeros(len(words))
    for i, count in enumerate(wanted):
        if count > 1:
            own = slice(sample_bounds[i], sample_bounds[i + 1])
            labels[own], concentrations[i] = _fit(contexts[own], count, settings, randoms[words[i]])
    counts = np.maximum.reduceat(labels, sample_bounds[:-1]) + 1
    word_bounds, owners = bounds_of(counts), owners_of(sample_bounds)
    labels += word_bounds[owners]
    order = np.argsort(labels, kind="stable")
    return Clusters(
        positions[order],
        bounds_of(np.bincount(labels)),
        word_bounds,
        np.bincount(labels, weights) / np.repeat(np.bincount(owners, weights), counts),
        np.repeat(concentrations, counts),
        contexts,
        order,
    )


def _fit(
    points: Floats, count: int, settings: DenseSettings, random: np.random.Generator
) -> tuple[Ints, float]:
    """Each point's cluster, and one concentration for all of them.

    A cluster's own concentration helps to fit it, but new contexts are looser than those it was
    fitted to, and would drain into the broadest cluster.
    """
    mixture = fit_mixture(
        points,
        count,
        random,
        algorithm="movmf",
        iterations=settings.iterations,
        pooling=settings.pooling,
    )
    labels = random.permutation(mixture.labels) if settings.random_clusters else mixture.labels
    return labels, float(mixture.concentrations @ mixture.weights)


@compiled
def _sum_rows(vectors: Floats, rows: Ints, bounds: Ints) -> Floats:
    sums = np.zeros((len(bounds) - 1, vectors.shape[1]), np.float32)
    for group in range(len(sums)):
        for i in range(bounds[group], bounds[group + 1]):
            vector = vectors[rows[i]]
            for k in range(len(vector)):
                sums[group, k] += vector[k]
    return sums


@compiled
def _fit_rows(vectors: Floats, rows: Ints, bounds: Ints, directions: Floats) -> Floats:
    fits = np.zeros(len(rows), np.float32)
    for group in range(len(directions)):
        for i in range(bounds[group], bounds[group + 1]):
            vector, fit = vectors[rows[i]], np.float32(0)
            for k in range(len(vector)):
                fit += vector[k] * directions[group, k]
            fits[i] = fit
    return fits
