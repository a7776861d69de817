"""Ordering each word's clusters into senses, for every method."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .arrays import Flags, Floats, Ints, bounds_of, owners_of
from .cluster_settings import ClusterSettings
from .clustering import Clusters
from .heritage import Heritage
from .merging import group_prototypes


class Hierarchy(NamedTuple):
    """Each word's senses, and each sense's prototypes, as bounds."""

    sense_bounds: Ints
    prototype_bounds: Ints

    @property
    def divided(self) -> Flags:
        """Whether each sense's word has others."""
        return np.diff(self.sense_bounds)[owners_of(self.sense_bounds)] > 1


def merge_clusters(
    clusters: Clusters,
    similarities_of: Callable[[slice, Floats], Floats],
    divisible: Flags,
    threshold: float,
    settings: ClusterSettings,
) -> Ints:
    """Each cluster's group, numbered from 0 within its word.

    `similarities_of` is given one word's clusters and their sizes.
    """
    sizes = np.diff(clusters.bounds).astype(np.float32)
    least = settings.least_sense_size * len(settings.cluster_counts(settings.sample_size))
    senses = np.zeros(len(sizes), np.int64)
    for word, (start, end) in enumerate(pairwise(clusters.word_bounds.tolist())):
        if end - start > 1 and divisible[word]:
            own = slice(start, end)
            smallest = max(least, settings.least_sense_share * sizes[own].sum())
            if sizes[own].sum() >= 2 * smallest:
                similarities = similarities_of(own, sizes[own])
                senses[own] = group_prototypes(similarities, sizes[own], threshold, smallest)
    return senses


def as_exemplars(clusters: Clusters, hierarchy: Hierarchy) -> tuple[Clusters, Hierarchy]:
    """A cluster for each occurrence. One context says too little to find senses by, so it keeps
    the sense of the cluster that it was in."""
    sizes = np.diff(clusters.bounds)
    exemplars = replace(
        clusters,
        bounds=np.arange(len(clusters.positions) + 1),
        word_bounds=clusters.bounds[clusters.word_bounds],
        shares=np.repeat(clusters.shares / sizes, sizes),
        concentrations=np.repeat(clusters.concentrations, sizes),
    )
    return exemplars, Hierarchy(hierarchy.sense_bounds, clusters.bounds[hierarchy.prototype_bounds])


def order_senses(clusters: Clusters, groups: Ints, heritage: Heritage) -> tuple[Ints, Hierarchy]:
    """An order of the clusters that puts each sense's together, largest first, and its bounds."""
    senses = groups.copy()
    heritage.regroup(senses, np.diff(clusters.bounds).astype(np.float32), clusters.word_bounds)
    owners = owners_of(clusters.word_bounds)
    sense_bounds = bounds_of(np.maximum.reduceat(senses, clusters.word_bounds[:-1]) + 1)
    senses += sense_bounds[owners]
    sense_shares = np.bincount(senses, clusters.shares)[senses]
    order = np.lexsort((-clusters.shares, senses, -sense_shares, owners))
    changes = np.flatnonzero(np.diff(senses[order], prepend=-1, append=-1))
    return order, Hierarchy(sense_bounds, changes)
