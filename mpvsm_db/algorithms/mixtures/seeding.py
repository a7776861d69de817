"""Choosing the points that clusters start from."""

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from .points import Points, Rows, add_point, product

_CANDIDATES = 256


def spread_seeds(points: Points, clusters: int, random: np.random.Generator) -> Ints:
    """Up to `clusters` distinct points, by k-means++ on a sample."""
    order = random.permutation(len(points.squares))
    draws = random.random(min(clusters, len(order)))
    candidates = order[points.squares[order] > 0.5]
    if len(candidates) == 0:
        return order[:1]
    sample = candidates[: max(_CANDIDATES, 2 * clusters)]
    seeds = _draw(points.rows, sample, draws, points.zero_sums(1))
    if len(seeds) < len(draws) and len(sample) < len(candidates):  # the sample was mostly copies
        seeds = _draw(points.rows, candidates, draws, points.zero_sums(1))
    return seeds


@compiled
def _draw(rows: Rows, candidates: Ints, draws: Floats, latest: Floats) -> Ints:
    """Draw each seed in proportion to its distance from those before it."""
    seeds = np.empty(len(draws), np.int64)
    distances = np.empty(len(candidates))
    for i in range(len(candidates)):
        distances[i] = 1
    total = float(len(candidates))
    for k in range(len(draws)):
        if total == 0:  # every point is already a seed's copy
            return seeds[:k]
        remaining = draws[k] * total
        for i in range(len(candidates)):
            if distances[i] > 0 and remaining >= 0:
                seeds[k] = candidates[i]
                remaining -= distances[i]
        add_point(rows, seeds[k], latest, 0, 1.0)
        total = 0.0
        for i in range(len(candidates)):
            distance = 1.0 - product(rows, candidates[i], latest, 0)
            if distance < distances[i]:
                distances[i] = distance if distance > 1e-5 else 0.0
            total += distances[i]
        add_point(rows, seeds[k], latest, 0, -1.0)
    return seeds
