"""Clustering unit vectors, dense or sparse, as mixtures of von Mises-Fisher distributions."""

from .fitting import fit_mixture
from .mixture import Mixture

__all__ = ["Mixture", "fit_mixture"]
