"""What every algorithm returns."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, unit_rows
from .components import estimate, totals_of
from .points import Points


@dataclass(frozen=True, slots=True)
class Mixture:
    """K non-empty clusters of n points in d dimensions.

    For sparse points, the dimensions are the columns that they use, in order of first use.
    """

    directions: Floats  # K x d, unit rows
    concentrations: Floats
    weights: Floats
    labels: Ints
    """Each point's cluster."""
    log_likelihood: float
    """The mean over points. Only soft movMF sums over clusters: the rest take each point's own."""


def mixture_of(points: Points, labels: Ints, pooling: float) -> Mixture:
    """Describe a partition with no empty cluster."""
    totals = totals_of(points, labels)
    components = estimate(totals, float(points.dimensions), pooling, points.sparse)
    weights = totals.sizes / len(labels)
    mean_cosines = np.sqrt(totals.squares) / totals.sizes
    log_likelihood = float(weights @ (components.biases + components.slopes * mean_cosines))
    return Mixture(
        unit_rows(totals.sums), components.concentrations, weights, labels, log_likelihood
    )
