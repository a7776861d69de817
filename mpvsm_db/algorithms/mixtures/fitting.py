"""The one way in to every clustering algorithm."""

import numpy as np
from scipy.sparse import csr_array

from ...options import CLUSTERINGS
from ..arrays import Floats, Ints
from .dirichlet import dirichlet_labels
from .kmeans import kmeans_labels
from .mixture import Mixture, mixture_of
from .movmf import fit_movmf
from .points import Points, prepare
from .seeding import spread_seeds


def fit_mixture(
    points: Floats | csr_array,
    clusters: int,
    random: np.random.Generator,
    *,
    algorithm: str,
    iterations: int = 10,
    pooling: float = 0.0,
) -> Mixture:
    """Fit up to `clusters` components to rows of length 1 or 0.

    Each cluster's spread is estimated as if it also held `pooling` points of average spread, which
    keeps a handful of near-copies from becoming a spike. That affects only movMF's labels.
    """
    if algorithm not in CLUSTERINGS:
        raise ValueError(f"algorithm must be one of {', '.join(CLUSTERINGS)}, not {algorithm!r}")
    if min(points.shape[0], clusters, iterations) < 1 or pooling < 0:
        raise ValueError(
            f"can't fit {points.shape[0]} points with {clusters=}, {iterations=} and {pooling=}"
        )
    prepared, pooling = prepare(points), float(pooling)
    if algorithm == "dp":
        labels = dirichlet_labels(prepared, clusters, iterations, random)
        return mixture_of(prepared, labels, pooling)
    seeds = spread_seeds(prepared, clusters, random)
    if len(seeds) == 1:
        return mixture_of(prepared, np.zeros(points.shape[0], np.int64), pooling)
    if algorithm == "kmeans":
        return mixture_of(prepared, kmeans_labels(prepared, seeds, iterations), pooling)
    labels, hard = _first_partition(prepared, seeds), algorithm == "movmf-hard"
    return fit_movmf(prepared, labels, len(seeds), iterations, pooling, hard=hard)


def _first_partition(points: Points, seeds: Ints) -> Ints:
    """Each point's nearest seed. Most sparse points share no column with any, so those grow."""
    if not isinstance(points.rows, np.ndarray):
        return kmeans_labels(points, seeds, 1)
    labels: Ints = (points.rows @ points.rows[seeds].T).argmax(axis=1)
    return labels
