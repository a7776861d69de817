"""Mixtures of von Mises-Fisher distributions, fitted by EM (Banerjee et al. 2005).

A sparse point has so little in common with the others that its own weight would hold it in its
cluster. So it is held out: it is scored against the sums of the other points, as they stand when
its turn comes, since points that all moved at once would only trade places.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from .components import Components, Totals, estimate, totals_of
from .mixture import Mixture
from .points import Points, Rows, add_point, fill_products, squared_lengths

# A cluster this many nats behind a point's best takes none of it.
_NEGLIGIBLE = 9.0


def fit_movmf(
    points: Points, labels: Ints, iterations: int, pooling: float, *, hard: bool
) -> Mixture:
    """Improve on the partition `labels`, which is overwritten."""
    totals = totals_of(points, labels)
    count, clusters = len(labels), len(totals.sizes)
    shares = np.zeros((count, clusters), np.float32)
    shares[np.arange(count), labels] = 1
    members = np.bincount(labels)
    for iteration in range(iterations):
        components = estimate(totals, float(points.dimensions), pooling, points.sparse)
        sizes, products = totals.sizes.copy(), None
        if isinstance(points.rows, np.ndarray):
            sums = totals.sums.copy()
            products = points.rows @ sums.T
        else:
            sums = totals.sums
        log_likelihood, moved = _reassign(
            *points, products, components, hard, totals, shares, labels, members
        )
        totals.squares[:] = squared_lengths(totals.sums)
        if moved == 0 and iteration > 0:
            break
    used = members > 0
    sums, sizes = sums[used], sizes[used]
    sums /= np.sqrt(squared_lengths(sums) + 1e-24).astype(np.float32)[:, None]
    labels = (np.cumsum(used) - 1)[labels]
    return Mixture(
        sums, components.concentrations[used], sizes / sizes.sum(), labels, log_likelihood
    )


@compiled
def _reassign(
    rows: Rows,
    own_squares: Floats,
    batch_products: Floats | None,
    components: Components,
    hard: bool,
    totals: Totals,
    shares: Floats,
    labels: Ints,
    members: Ints,
) -> tuple[float, int]:
    """The E step, which keeps `totals` up to date. Without `batch_products`, points are held out.

    Returns the mean log likelihood, and how many points changed their label.
    """
    sums, squares, sizes, self_pairs, self_products = totals
    _, slopes, biases = components
    clusters = len(sizes)
    products, scores, scales = (
        np.empty(clusters, np.float32),
        np.empty(clusters),
        np.empty(clusters),
    )
    for k in range(clusters):
        scales[k] = slopes[k] / math.sqrt(squares[k] + 1e-12)
    log_likelihood, moved = 0.0, 0
    for i in range(len(labels)):
        home, own = labels[i], own_squares[i]
        if batch_products is None:
            fill_products(rows, i, sums, products)
            for k in range(clusters):
                scores[k] = biases[k] + scales[k] * products[k]
            for k in range(clusters):
                if shares[i, k] > 0:
                    others = products[k] - shares[i, k] * own
                    square = squares[k] - shares[i, k] * (products[k] + others)
                    cosine = others / math.sqrt(square) if square > 1e-3 else 0.0
                    scores[k] = biases[k] + slopes[k] * cosine
        else:
            for k in range(clusters):
                scores[k] = biases[k] + scales[k] * batch_products[i, k]

        best, peak = 0, scores[0]
        for k in range(1, clusters):
            if scores[k] > peak:
                best, peak = k, scores[k]
        # Held out, a cluster's last point would have nothing to stay for.
        pinned = batch_products is None and members[home] == 1
        if pinned:
            best = home
        total = 0.0
        for k in range(clusters):
            if k == best:
                scores[k] = 1
            elif hard or pinned or scores[k] < peak - _NEGLIGIBLE:
                scores[k] = 0
            else:
                scores[k] = math.exp(scores[k] - peak)
            total += scores[k]
        log_likelihood += peak + (math.log(total) if total > 1 else 0.0)

        for k in range(clusters):
            old = np.float64(shares[i, k])
            if scores[k] == 0 and old == 0:
                continue
            shares[i, k] = scores[k] / total
            change = shares[i, k] - old
            if change != 0:
                add_point(rows, i, sums, k, change)
                sizes[k] += change
                if batch_products is None:
                    self_pairs[k] += change * (2 * old + change)
                    self_products[k] += change * (2 * old + change) * own
                    squares[k] += change * (2 * products[k] + change * own)
                    scales[k] = slopes[k] / math.sqrt(max(squares[k], 1e-3))
        members[home] -= 1
        members[best] += 1
        labels[i] = best
        moved += best != home
    return log_likelihood / len(labels), moved
