"""Student's t distribution, for intervals whose σ is estimated."""

from functools import cache
from math import exp, lgamma, pi, sqrt

import numpy as np

from ..run import Floats


@cache
def compute_critical_value(level: float, degrees_of_freedom: int) -> float:
    """Return the t for which the interval [−t, t] has the probability `level`."""
    ν = degrees_of_freedom
    peak = exp(lgamma((ν + 1) / 2) - lgamma(ν / 2)) / sqrt(ν * pi)

    def compute_density(t: Floats | float) -> Floats:
        return peak * np.exp(-(ν + 1) / 2 * np.log1p(t**2 / ν))

    nodes, weights = _get_quadrature_rule()
    t = 0.0
    for _ in range(20):  # Newton's method, which cannot overshoot because the density decreases
        mass = t * weights @ compute_density(t * (nodes + 1) / 2)
        t += float((level - mass) / (2 * compute_density(t)))
    return t


@cache
def _get_quadrature_rule() -> tuple[Floats, Floats]:
    """Return the nodes and weights of Gauss–Legendre quadrature on [−1, 1]."""
    return np.polynomial.legendre.leggauss(64)
