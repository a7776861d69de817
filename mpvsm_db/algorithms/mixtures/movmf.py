"""Mixtures of von Mises-Fisher distributions, fitted by EM (Banerjee et al. 2005).

A sparse point has so little in common with the others that its own weight would hold it in its
cluster. So it is held out: it is scored against the sums of the other points, as they stand when
its turn comes, since points that all moved at once would only trade places.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from .components import Components, Totals, estimate
from .mixture import Mixture
from .points import Points, Rows, add_point, fill_products, fill_squares, normalize

# A cluster this many nats behind a point's best takes none of it.
_NEGLIGIBLE = 9.0


def fit_movmf(
    points: Points, labels: Ints, clusters: int, iterations: int, pooling: float, *, hard: bool
) -> Mixture:
    """Improve on the partition `labels`, which is overwritten."""
    sums = points.zero_sums(clusters)
    directions, concentrations, sizes, members, log_likelihood = _expect_and_maximize(
        points.rows,
        points.squares,
        points.rows if isinstance(points.rows, np.ndarray) else None,
        labels,
        sums,
        float(points.dimensions),
        iterations,
        pooling,
        hard,
    )
    if not members.all():
        used = members > 0
        directions, concentrations, sizes = directions[used], concentrations[used], sizes[used]
        labels = (np.cumsum(used) - 1)[labels]
    return Mixture(directions, concentrations, sizes / sizes.sum(), labels, log_likelihood)


@compiled
def _expect_and_maximize(
    rows: Rows,
    own_squares: Floats,
    dense: Floats | None,
    labels: Ints,
    sums: Floats,
    dimensions: float,
    iterations: int,
    pooling: float,
    hard: bool,
) -> tuple[Floats, Floats, Floats, Ints, float]:
    """`dense` is `rows` again, or None: that lets the compiler drop the other kind's branches."""
    clusters = len(sums)
    totals = Totals(
        sums, np.zeros(clusters), np.zeros(clusters), np.zeros(clusters), np.zeros(clusters)
    )
    shares = np.zeros((len(labels), clusters), np.float32)
    members, sizes = np.zeros(clusters, np.int64), np.zeros(clusters)
    for i in range(len(labels)):
        k = labels[i]
        add_point(rows, i, sums, k, 1.0)
        shares[i, k] = 1
        members[k] += 1
        totals.sizes[k] += 1
        totals.self_pairs[k] += 1
        totals.self_products[k] += own_squares[i]

    directions = sums if dense is None else np.zeros(sums.shape, np.float32)
    for iteration in range(iterations):
        fill_squares(rows, sums, totals.squares)
        components = estimate(totals, dimensions, pooling, dense is None)
        for k in range(clusters):
            sizes[k] = totals.sizes[k]
        if dense is None:
            cosines = None
        else:
            normalize(rows, sums, totals.squares, directions)
            cosines = np.dot(dense, directions.T)
        log_likelihood, moved = _reassign(
            rows, own_squares, cosines, components, hard, totals, shares, labels, members
        )
        if moved == 0 and iteration > 0:
            break
    if dense is None:
        normalize(rows, sums, totals.squares, directions)
    return directions, components.concentrations, sizes, members, log_likelihood


@compiled
def _reassign(
    rows: Rows,
    own_squares: Floats,
    cosines: Floats | None,
    components: Components,
    hard: bool,
    totals: Totals,
    shares: Floats,
    labels: Ints,
    members: Ints,
) -> tuple[float, int]:
    """The E step, which keeps `totals` up to date. Without `cosines`, points are held out.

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
        if cosines is None:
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
                scores[k] = biases[k] + slopes[k] * cosines[i, k]

        best, peak, second = 0, scores[0], -np.inf
        for k in range(1, clusters):
            second = max(second, min(peak, scores[k]))
            if scores[k] > peak:
                best, peak = k, scores[k]
        # Held out, a cluster's last point would have nothing to stay for.
        pinned = cosines is None and members[home] == 1
        if pinned:
            best = home
        total, floor = 0.0, np.inf if hard or pinned else peak - _NEGLIGIBLE
        if best == home and second < floor and shares[i, home] == 1:  # as most points soon are
            log_likelihood += peak
            continue
        for k in range(clusters):
            if k == best:
                scores[k] = 1
            elif scores[k] < floor:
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
                if cosines is None:
                    self_pairs[k] += change * (2 * old + change)
                    self_products[k] += change * (2 * old + change) * own
                    squares[k] += change * (2 * products[k] + change * own)
                    scales[k] = slopes[k] / math.sqrt(max(squares[k], 1e-3))
        members[home] -= 1
        members[best] += 1
        labels[i] = best
        moved += best != home
    return log_likelihood / len(labels), moved
