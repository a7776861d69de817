"""Estimating each cluster's distribution from the points that it holds."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from .points import Points, squared_lengths
from .vmf import concentration_of, log_normalizer


class Totals(NamedTuple):
    """Sums over each cluster's points x, of which it holds shares s."""

    sums: Floats  # of s x
    squares: Floats  # the squared lengths of `sums`
    sizes: Floats  # of s
    self_pairs: Floats  # of s^2
    self_products: Floats  # of s^2 x . x


class Components(NamedTuple):
    concentrations: Floats
    slopes: Floats
    biases: Floats
    """A point's log joint density with a cluster is its bias, plus its slope times their cosine."""


def totals_of(points: Points, labels: Ints) -> Totals:
    sums, sizes = points.sums(labels), np.bincount(labels).astype(np.float64)
    self_products = np.bincount(labels, points.squares).astype(np.float64)
    return Totals(sums, squared_lengths(sums), sizes, sizes.copy(), self_products)


@compiled
def estimate(totals: Totals, dimensions: float, pooling: float, held_out: bool) -> Components:
    """The M step: each cluster's spread, as if it also held `pooling` points of average spread.

    Few points in many dimensions have a long sum by chance, since each agrees with itself. With
    `held_out`, the spread comes from pairs of different points instead. The slope then follows the
    cosine that a new point can expect, which is lower while the direction is uncertain.
    """
    clusters = len(totals.sizes)
    # Each cluster's resultant, or with `held_out` its square, is `agreement / evidence`.
    agreement, evidence = np.empty(clusters), np.empty(clusters)
    all_agreement, all_evidence, count = 0.0, 1e-12, 0.0
    for k in range(clusters):
        size = totals.sizes[k] + 1e-12
        if held_out:
            agreement[k] = (totals.squares[k] - totals.self_products[k]) / size
            evidence[k] = size - totals.self_pairs[k] / size
        else:
            agreement[k], evidence[k] = math.sqrt(totals.squares[k]), size
        all_agreement += agreement[k]
        all_evidence += evidence[k]
        count += size
    pooled = all_agreement / all_evidence if all_evidence > 1e-3 else 0.0
    prior = pooling + held_out  # a lone point has no pairs at all

    components = Components(np.empty(clusters), np.empty(clusters), np.empty(clusters))
    for k in range(clusters):
        resultant = expected = (agreement[k] + prior * pooled) / (evidence[k] + prior)
        if held_out:
            pair_cosine, others = max(resultant, 1e-6), max(totals.sizes[k] - 1, 1.0)
            resultant = math.sqrt(pair_cosine)
            expected = pair_cosine / math.sqrt(pair_cosine + (1 - pair_cosine) / others)
        components.concentrations[k] = concentration_of(dimensions, resultant)
        components.slopes[k] = concentration_of(dimensions, expected)
        log_weight = math.log(totals.sizes[k] / count) if totals.sizes[k] > 1e-6 else -1e300
        components.biases[k] = log_weight + log_normalizer(dimensions, components.slopes[k])
    return components
