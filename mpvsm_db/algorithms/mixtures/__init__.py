"""Clustering unit vectors, dense or sparse, as mixtures of von Mises-Fisher distributions."""

from .fitting import ALGORITHMS, fit_mixture
from .mixture import Mixture

__all__ = ["ALGORITHMS", "Mixture", "fit_mixture"]
