"""A Dirichlet-process mixture of von Mises-Fisher distributions, which picks its own K.

The search is for the likeliest partition, with the clusters' directions integrated out. It starts
from too many clusters and merges them, since moves of single points can't undo a needless split.
"""

import math

import numpy as np

from ..arrays import Floats, Ints, bounds_of
from ..compiled import compiled
from .components import totals_of
from .kmeans import kmeans_labels, refine_labels
from .points import Points, Rows, SparseRows, add_point, only_columns, product
from .seeding import spread_seeds
from .vmf import concentration_of, log_normalizer

# Half the columns only confirm labels that the other half chose, so they bear just this share of
# the prior. At 1, planted clusters go unnoticed; at 0.1, they begin to be split.
_JUDGED_PRIOR = 0.2
_LEAST_PROPOSED = 16
_SWEEPS = 2
_PARTNERS = 8


def dirichlet_labels(
    points: Points, most: int, iterations: int, random: np.random.Generator
) -> Ints:
    """Merge clusters and reassign their points, until no merging is better. At most `most` stay.

    Sparse points that share any one column look like a cluster. So half the columns propose the
    clusters, and the other half judge them.
    """
    proposing, judging, prior = points, points, 1.0
    if isinstance(points.rows, SparseRows):
        half = random.permutation(points.rows.shape[1]) % 2 == 0
        proposing, judging = only_columns(points.rows, half), only_columns(points.rows, ~half)
        prior = _JUDGED_PRIOR
    # Clusters that each held several real ones would pass for noise in few dimensions.
    seeds = spread_seeds(proposing, max(2 * most, _LEAST_PROPOSED), random)
    labels = kmeans_labels(proposing, seeds, iterations)
    for _ in range(iterations):
        totals = totals_of(judging, labels)
        gram = (totals.sums @ totals.sums.T).astype(np.float64)
        dimensions = effective_dimensions(judging, labels)
        owners = _likeliest_merging(gram, totals.self_products, dimensions, prior, most)
        kept, owners = np.unique(owners, return_inverse=True)
        if len(kept) == len(owners):
            break
        labels = refine_labels(proposing, owners[labels], _SWEEPS)
        if len(kept) == most:
            break
    return refine_labels(points, labels, iterations)


def effective_dimensions(points: Points, labels: Ints) -> float:
    """The dimension in which a cluster's cosines would vary as much as these clusters' do.

    The distribution spreads evenly in every direction, but contexts vary mostly in a few. Taken at
    face value, those few would be evidence for any number of clusters.
    """
    order = np.flatnonzero(points.squares)
    order = order[np.argsort(labels[order], kind="stable")]
    bounds = bounds_of(np.bincount(labels[order]))
    variance = _cosine_variance(points.rows, order, bounds, points.zero_sums(1))
    return max(1 / max(variance, 1 / points.dimensions), 2.0)


@compiled
def _cosine_variance(rows: Rows, order: Ints, bounds: Ints, scratch: Floats) -> float:
    """Among some pairs in each cluster, scaled as if the cluster were spread over the sphere."""
    deviations, freedom = 0.0, 1e-6
    for cluster in range(len(bounds) - 1):
        pairs, total, squares = 0, 0.0, 0.0
        for i in range(bounds[cluster], bounds[cluster + 1]):
            add_point(rows, order[i], scratch, 0, 1.0)
            for j in range(i + 1, min(i + 1 + _PARTNERS, bounds[cluster + 1])):
                cosine = np.float64(product(rows, order[j], scratch, 0))
                pairs, total, squares = pairs + 1, total + cosine, squares + cosine * cosine
            add_point(rows, order[i], scratch, 0, -1.0)
        if pairs > 1:
            deviations += squares - total * total / pairs
            freedom += (pairs - 1) * (1 - total / pairs) ** 2
    return deviations / freedom


@compiled
def log_evidence(dimensions: float, size: float, square: float) -> float:
    """The log density of a cluster's points, given their number and their sum's squared length.

    With the direction integrated over the sphere, that is C(kappa)^n C(0) / C(kappa |sum|).
    """
    pair_cosine = (square - size) / (size * (size - 1)) if size > 1.5 else 0.0
    concentration = concentration_of(dimensions, math.sqrt(max(pair_cosine, 0.0)))
    return (
        size * log_normalizer(dimensions, concentration)
        + log_normalizer(dimensions, 0.0)
        - log_normalizer(dimensions, concentration * math.sqrt(max(square, 0.0)))
    )


@compiled
def _log_prior(size: float) -> float:
    """A cluster's factor under the Chinese restaurant process, with alpha = 1."""
    return math.lgamma(max(size, 1.0))


@compiled
def _likeliest_merging(
    gram: Floats, sizes: Floats, dimensions: float, prior: float, most: int
) -> Ints:
    """Merge the best pair until one cluster is left, and return each one's owner at the best stage.

    The fragments of one cluster may only gain by merging once most of them have. The prior has no
    say in the order, or the largest cluster would swallow the rest.
    """
    count = len(sizes)
    owners, evidence, gains = np.arange(count), np.empty(count), np.empty((count, count))
    for a in range(count):
        evidence[a] = log_evidence(dimensions, sizes[a], gram[a, a])
    best_owners, posterior, best_posterior = owners.copy(), 0.0, 0.0
    best_left, changed = count, -1
    for left in range(count - 1, 0, -1):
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
        apart = _log_prior(sizes[kept]) + _log_prior(sizes[joining])
        sizes[kept] += sizes[joining]
        evidence[kept] += evidence[joining] + gain
        changed = kept
        posterior += gain + prior * (_log_prior(sizes[kept]) - apart)
        if posterior >= best_posterior or best_left > most:
            best_owners, best_posterior, best_left = owners.copy(), posterior, left
    return best_owners
