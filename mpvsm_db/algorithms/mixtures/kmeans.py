"""Spherical k-means (Dhillon and Modha 2001), by Hartigan's moves of one point at a time.

The objective is the sum of each point's cosine with its centroid, which is the total length of the
clusters' sums. A point goes where it adds most to that, judged with its own weight left out. So no
cluster empties, and a point isn't held in place by being part of its own centroid.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from .points import Points, Rows, add_point, fill_products, squared_lengths

# A sweep that raises the objective by less than this share is the last.
_TOLERANCE = 1e-3
# Rounding must not move a point back and forth.
_LEAST_GAIN = 1e-5


def kmeans_labels(points: Points, seeds: Ints, sweeps: int) -> Ints:
    """Grow a cluster from each seed, then sweep over the points up to `sweeps` more times."""
    labels = np.full(len(points.squares), -1)
    labels[seeds] = np.arange(len(seeds))
    return refine_labels(points, labels, sweeps + 1)


def refine_labels(points: Points, labels: Ints, sweeps: int) -> Ints:
    """Improve `labels` in place. A point labelled -1 has no cluster yet."""
    sums = points.sums(labels)
    squares, sizes = squared_lengths(sums), np.bincount(labels[labels >= 0])
    before = 0.0
    for _ in range(sweeps):
        _sweep(points.rows, points.squares, labels, sums, squares, sizes)
        objective = np.sqrt(squares).sum()
        if objective - before <= _TOLERANCE * objective:
            break
        before = objective
    # Empty contexts fit nowhere, so they go where they matter least.
    labels[labels < 0] = sizes.argmax()
    return labels


@compiled
def _sweep(
    rows: Rows, own_squares: Floats, labels: Ints, sums: Floats, squares: Floats, sizes: Ints
) -> None:
    clusters = len(sums)
    products, gains = np.empty(clusters, np.float32), np.empty(clusters, np.float32)
    lengths = np.sqrt(squares).astype(np.float32)
    for i in range(len(labels)):
        home, own = labels[i], own_squares[i]
        if own == 0 or (home >= 0 and sizes[home] == 1):
            continue
        fill_products(rows, i, sums, products)
        for k in range(clusters):
            # |s + x| - |s|, in a form that doesn't cancel
            growth = products[k] + products[k] + own
            grown = np.sqrt(abs(lengths[k] * lengths[k] + growth))
            gains[k] = growth / (grown + lengths[k])
        without = 0.0
        if home >= 0:
            without = max(squares[home] - 2 * products[home] + own, 0.0)
            gains[home] = math.sqrt(squares[home]) - math.sqrt(without) + _LEAST_GAIN
        best, most = 0, gains[0]
        for k in range(1, clusters):
            if gains[k] > most:
                best, most = k, gains[k]
        if best == home:
            continue
        if home >= 0:
            add_point(rows, i, sums, home, -1.0)
            squares[home], lengths[home] = without, math.sqrt(without)
            sizes[home] -= 1
        add_point(rows, i, sums, best, 1.0)
        squares[best] = max(squares[best] + 2 * products[best] + own, 0.0)
        lengths[best] = math.sqrt(squares[best])
        sizes[best] += 1
        labels[i] = best
