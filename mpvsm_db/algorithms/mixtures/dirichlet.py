"""A Dirichlet-process mixture of von Mises-Fisher distributions, which picks its own K.

The search is for the likeliest partition, with the clusters' directions integrated out. It starts
from too many clusters and merges them, since moves of single points can't undo a needless split.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from .kmeans import refine_labels
from .points import Points
from .vmf import concentration_of, log_normalizer

# The process's concentration, alpha.
_NEW_CLUSTER_WEIGHT = 1.0


def dirichlet_labels(points: Points, labels: Ints, rounds: int) -> Ints:
    """Merge the clusters of `labels` and reassign their points, until no merging is better."""
    for _ in range(rounds):
        sums, sizes = points.sums(labels), np.bincount(labels, points.squares).astype(np.float64)
        owners = _likeliest_merging(
            (sums @ sums.T).astype(np.float64), sizes, float(points.dimensions)
        )
        kept, owners = np.unique(owners, return_inverse=True)
        if len(kept) == len(sizes):
            break
        labels = refine_labels(points, owners[labels], 2)
    return labels


@compiled
def log_evidence(dimensions: float, size: float, square: float) -> float:
    """A cluster's term in the log posterior, given its size and its sum's squared length.

    That is its prior under the Chinese restaurant process, times its points' density with the
    direction integrated over the sphere: C(kappa)^n C(0) / C(kappa |sum|).
    """
    pair_cosine = (square - size) / (size * (size - 1)) if size > 1.5 else 0.0
    concentration = concentration_of(dimensions, math.sqrt(max(pair_cosine, 0.0)))
    return (
        math.log(_NEW_CLUSTER_WEIGHT)
        + math.lgamma(max(size, 1.0))
        + size * log_normalizer(dimensions, concentration)
        + log_normalizer(dimensions, 0.0)
        - log_normalizer(dimensions, concentration * math.sqrt(max(square, 0.0)))
    )


@compiled
def _likeliest_merging(gram: Floats, sizes: Floats, dimensions: float) -> Ints:
    """Merge the best pair until one cluster is left, and return each one's owner at the best stage.

    The fragments of one cluster may only gain by merging once most of them have.
    """
    count = len(sizes)
    owners, evidence, gains = np.arange(count), np.empty(count), np.empty((count, count))
    for a in range(count):
        evidence[a] = log_evidence(dimensions, sizes[a], gram[a, a])
    best_owners, posterior, best_posterior = owners.copy(), 0.0, 0.0
    changed = -1
    for _ in range(count - 1):
        gain, kept, joining = -np.inf, 0, 0
        for a in range(count):
            for b in range(a if owners[a] == a else 0):
                if owners[b] != b:
                    continue
                if changed < 0 or a == changed or b == changed:
                    square = gram[a, a] + 2 * gram[a, b] + gram[b, b]
                    merged = log_evidence(dimensions, sizes[a] + sizes[b], square)
                    gains[a, b] = merged - evidence[a] - evidence[b]
                if gains[a, b] > gain:
                    gain, kept, joining = gains[a, b], b, a
        for other in range(count):
            gram[kept, other] += gram[joining, other]
        for other in range(count):
            gram[other, kept] += gram[other, joining]
            if owners[other] == joining:
                owners[other] = kept
        sizes[kept] += sizes[joining]
        evidence[kept] += evidence[joining] + gain
        changed = kept
        posterior += gain
        if posterior >= best_posterior:
            best_owners, best_posterior = owners.copy(), posterior
    return best_owners
