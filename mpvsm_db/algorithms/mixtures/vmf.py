"""The von Mises-Fisher distribution, with density C_d(kappa) exp(kappa mu . x)."""

import math

from ..compiled import compiled

# Identical points would drive a concentration to infinity.
_MAX_RESULTANT = 0.999
# From here up, the asymptotic expansion is within 1e-4.
_ASYMPTOTIC_RADIUS = 30


@compiled
def log_normalizer(dimensions: float, concentration: float) -> float:
    """log C_d(kappa), from I_v's power series or its uniform expansion (DLMF 10.25.2, 10.41.3).

    Kept in logs throughout: I_v itself overflows, and its scaled form underflows.
    """
    order = dimensions / 2 - 1
    radius = math.sqrt(order * order + concentration * concentration)
    log_circles = dimensions / 2 * math.log(2 * math.pi)
    if radius < _ASYMPTOTIC_RADIUS:
        total, term, step = 1.0, 1.0, 0
        while term > 1e-10 * total:
            step += 1
            term *= concentration * concentration / (4 * step * (order + step))
            total += term
        return order * math.log(2.0) + math.lgamma(order + 1) - math.log(total) - log_circles
    correction = (3 - 5 * order * order / (radius * radius)) / (24 * radius)
    return (
        order * math.log(order + radius)
        - radius
        + 0.5 * math.log(2 * math.pi * radius)
        - math.log1p(correction)
        - log_circles
    )


@compiled
def concentration_of(dimensions: float, resultant: float) -> float:
    """The kappa whose mean resultant length is `resultant` (Banerjee et al., equation 4.4)."""
    resultant = min(max(resultant, 1e-3), _MAX_RESULTANT)
    return resultant * (dimensions - resultant * resultant) / (1 - resultant * resultant)
