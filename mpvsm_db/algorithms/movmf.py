"""Mixtures of von Mises-Fisher distributions, fitted by EM (Banerjee et al. 2005)."""

import math
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints
from .compiled import compiled

# Identical points would drive a concentration to infinity.
_MAX_RESULTANT = 0.999
# A cluster this many nats behind a point's best takes none of it.
_NEGLIGIBLE = 9.0
_SEED_CANDIDATES = 256


@dataclass(frozen=True, slots=True)
class Mixture:
    """K non-empty clusters of n points in d dimensions."""

    directions: Floats  # K x d, unit rows
    concentrations: Floats
    weights: Floats
    labels: Ints
    """Each point's likeliest cluster."""
    log_likelihood: float
    """The mean over points."""


def fit_movmf(
    points: Floats,
    clusters: int,
    random: np.random.Generator,
    *,
    iterations: int = 10,
    pooling: float = 0.0,
) -> Mixture:
    """Fit up to `clusters` components to unit rows.

    Each cluster's spread is estimated as if it also held `pooling` points of average spread, which
    keeps a handful of near-copies from becoming a spike.
    """
    points = np.ascontiguousarray(points, np.float32)
    candidates = points[random.permutation(len(points))[:_SEED_CANDIDATES]]
    seeds = _spread_seeds(candidates, random.random(clusters))
    directions, concentrations, weights, labels, log_likelihood = _expect_and_maximize(
        points, candidates[seeds], iterations, pooling
    )
    used = np.bincount(labels, minlength=len(weights)) > 0
    return Mixture(
        directions[used],
        concentrations[used],
        weights[used] / weights[used].sum(),
        (np.cumsum(used) - 1)[labels],
        log_likelihood,
    )


@compiled
def log_normalizer(dimensions: int, concentration: float) -> float:
    """log C_d(kappa), from the uniform asymptotic expansion of I_v (DLMF 10.41.3).

    Kept in logs throughout: I_v itself overflows, and its scaled form underflows.
    """
    order = dimensions / 2 - 1
    radius = math.hypot(order, concentration)
    correction = (3 - 5 * (order / radius) ** 2) / (24 * radius)
    return (
        order * math.log(order + radius)
        - radius
        + 0.5 * math.log(2 * math.pi * radius)
        - math.log1p(correction)
        - dimensions / 2 * math.log(2 * math.pi)
    )


@compiled
def concentration_of(dimensions: int, resultant: float) -> float:
    """The kappa whose mean resultant length is `resultant` (Banerjee et al., equation 4.4)."""
    resultant = min(max(resultant, 1e-3), _MAX_RESULTANT)
    return resultant * (dimensions - resultant**2) / (1 - resultant**2)


@compiled
def _spread_seeds(points: Floats, draws: Floats) -> Ints:
    """k-means++: draw each seed in proportion to its distance from those before it."""
    seeds = np.zeros(len(draws), np.int64)
    distances = np.ones(len(points), np.float32)
    for k in range(len(draws)):
        target = draws[k] * distances.sum()
        if distances.max() < 1e-5:  # every point is already a seed's copy
            return seeds[:k]
        chosen = 0
        while chosen < len(points) - 1 and target >= distances[chosen]:
            target -= distances[chosen]
            chosen += 1
        seeds[k] = chosen
        cosines = np.dot(points, points[chosen])
        for i in range(len(points)):
            distances[i] = min(distances[i], max(1 - cosines[i], 0.0))
    return seeds


@compiled
def _expect_and_maximize(
    points: Floats, directions: Floats, iterations: int, pooling: float
) -> tuple[Floats, Floats, Floats, Ints, float]:
    n, d = points.shape
    clusters = len(directions)
    # Equal and sharp to begin with, so the first pass sends each point to its nearest seed.
    concentrations = np.full(clusters, 1e3)
    weights = np.full(clusters, 1 / clusters)
    biases = np.zeros(clusters)
    labels = np.zeros(n, np.int64)
    shares = np.zeros(clusters)
    log_likelihood = 0.0
    for iteration in range(iterations + 1):
        cosines = np.dot(points, directions.T)
        sums = np.zeros((clusters, d), np.float32)
        sizes = np.zeros(clusters)
        log_likelihood = 0.0
        moved = 0
        for i in range(n):
            best = 0
            for k in range(clusters):
                shares[k] = biases[k] + concentrations[k] * cosines[i, k]
                if shares[k] > shares[best]:
                    best = k
            moved += labels[i] != best
            labels[i] = best
            peak, total = shares[best], 0.0
            for k in range(clusters):
                shares[k] = math.exp(shares[k] - peak) if shares[k] > peak - _NEGLIGIBLE else 0.0
                total += shares[k]
            log_likelihood += (peak + math.log(total)) / n
            for k in range(clusters):
                if shares[k] > 0:
                    share = np.float32(shares[k] / total)
                    sizes[k] += share
                    for j in range(d):
                        sums[k, j] += share * points[i, j]
        if iteration == iterations or (iteration > 1 and moved == 0):
            break

        lengths = np.zeros(clusters)
        for k in range(clusters):
            lengths[k] = math.sqrt(np.dot(sums[k], sums[k])) + 1e-12
        pooled = lengths.sum() / n
        for k in range(clusters):
            for j in range(d):
                directions[k, j] = sums[k, j] / lengths[k]
            resultant = (lengths[k] + pooling * pooled) / (sizes[k] + pooling + 1e-12)
            concentrations[k] = concentration_of(d, resultant)
            weights[k] = sizes[k] / n
            biases[k] = math.log(weights[k] + 1e-300) + log_normalizer(d, concentrations[k])
    return directions, concentrations, weights, labels, log_likelihood
