"""The geometric margin of a line, and the perceptron's mistake bound."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .numerics.min_norm import MinNormSolver
from .numerics.scaling import RELATIVE_ERROR, Scaling
from .numerics.separability import is_separable
from .run import Floats


@dataclass(frozen=True)
class Bound:
    """The quantities of Novikoff's theorem, for the perceptron's feature vectors φ = (1, x, y, …)."""

    radius: float  # R, the maximum of |φ|
    gamma: float  # γ, the maximum of min t·w·φ subject to |w| = 1
    weights: Floats  # the line that attains γ, in the data's units

    @property
    def corrections(self) -> float:
        """(R / γ)², the maximum number of perceptron updates from w = 0."""
        return (self.radius / self.gamma) ** 2


def margin(weights: ArrayLike, points: ArrayLike, t: ArrayLike) -> float:
    """Return the minimum signed distance of `points` from the line `weights`, given binary labels `t`.

    It is negative if a point is misclassified, and 0 if `weights` define no line, as for w = 0.
    """
    x = checks.validate_points(points)
    w = checks.validate_weights(weights, x.shape[1] + 1, name="weights")
    norm = np.linalg.norm(w[1:])
    return float(np.min((w[0] + x @ w[1:]) * checks.encode_signs(t, len(x))) / norm) if norm else 0.0


def bound(points: ArrayLike, t: ArrayLike, *, standardise: bool = True) -> Bound | None:
    """Return R and γ, or None if the binary labels `t` are not separable or γ / R is too small to compute."""
    x = checks.validate_points(points)
    signs = checks.encode_signs(t, len(x))
    if not is_separable(x, signs):
        return None
    scaling = Scaling.from_points(x, standardise)
    signed = scaling.build_design_matrix(x) * signs[:, None]
    radius = float(np.linalg.norm(signed, axis=1).max())

    # The optimal w has the minimum norm subject to t·w·φ ≥ 1 at every point.
    tolerance = RELATIVE_ERROR * radius
    solver = MinNormSolver(signed.shape[1], tolerance, max_norm=1e-3 / tolerance)
    if not solver.solve_constraints(signed, np.ones(len(x))):
        return None
    w = solver.w
    return Bound(radius, float(np.min(signed @ w) / np.linalg.norm(w)), scaling.unscale_weights(w))
