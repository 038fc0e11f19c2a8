"""Linear regression by gradient descent: the simplest parametric method.

Model       f(x) = w0 + w1·x
Criterion   E = ½ Σ (f(x) − t)²
Fit         w ← w − η·g, with the gradient g = Σ (f(x) − t)·(1, x)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .numerics.scaling import Scaling, compute_whitening
from .run import Floats, StepGenerator, Stop, run_to_end
from .utils.recording import record_arguments

TOLERANCE = 1e-12  # converged when E can decrease by at most this fraction of a constant fit's E
DIVERGENCE_STEPS, DIVERGENCE_FACTOR = 6, 20  # consecutive increases of E, and their total factor


def run_gradient_descent(φ: Floats, t: Floats, w: Floats, η: float) -> Iterator[tuple[Floats, float, Floats]]:
    """Yield w, E and g at each step. Each row of `φ` is a point's (1, x). `fit` stops when g is about 0."""
    while True:
        f = φ @ w  # [start]
        E = np.sum((f - t) ** 2) / 2  # [start]
        g = (f - t) @ φ  # [step]
        yield w, float(E), g
        w = w - η * g  # [step]


TEXTBOOK = (run_gradient_descent,)


@dataclass(frozen=True)
class Step:
    number: int
    weights: Floats  # (w0, w1) in the data's units
    working: Floats  # the same line for x after `scaling`, on which the algorithm operates
    scaling: Scaling
    error: float  # E
    gradient: Floats  # at `working`; it determines the next step
    rate: float  # η

    def predict(self, x: ArrayLike) -> Floats:
        """Return f(x), with shape (n_samples,)."""
        return self.scaling.build_design_matrix(checks.validate_points(x, 1, "x")) @ self.working


@record_arguments
@run_to_end
def fit(
    x: ArrayLike,
    t: ArrayLike,
    *,
    rate: float | None = None,
    start: ArrayLike = (0.0, 0.0),
    standardise: bool = True,
    max_steps: int = 500,
) -> StepGenerator[Step]:
    """Fit a straight line by gradient descent.

    Parameters
    ----------
    x, t : array-like of shape (n_samples,)
        Inputs and targets.
    rate : float, optional
        Learning rate η. The default is half of `largest_stable_rate(x)`.
    start : array-like of shape (2,)
        Initial (w0, w1), in the data's units.
    standardise : bool
        Whether to fit on the z-scores of `x`.
    max_steps : int
        Maximum number of updates.

    Returns
    -------
    Run[Step]
        The start, then one step for each update.
    """
    x, t = checks.validate_xy(x, t)
    rate = largest_stable_rate(x, standardise=standardise) / 2 if rate is None else checks.validate_rate(rate)
    max_steps = checks.validate_integer("max_steps", max_steps, 0)
    scaling = Scaling.from_points(x[:, None], standardise)
    φ = scaling.build_design_matrix(x[:, None])
    w_start = scaling.scale_weights(checks.validate_weights(start, 2))
    basis = compute_whitening(φ, scaling.rounding_error)  # in it, |g|² / 2 is the remaining decrease of E
    threshold = len(t) * (TOLERANCE * t.var() + (1e-14 * np.abs(t).max() + checks.MIN_MAGNITUDE) ** 2)

    steps: list[Step] = []
    increases = 0
    for w, E, g in islice(run_gradient_descent(φ, t, w_start, rate), max_steps + 1):
        increases = increases + 1 if steps and E > steps[-1].error else 0
        steps.append(Step(len(steps), scaling.unscale_weights(w), w, scaling, E, g, rate))
        yield steps[-1]
        if np.sum((g @ basis) ** 2) <= threshold:
            return Stop.CONVERGED
        has_grown = increases >= DIVERGENCE_STEPS and E > DIVERGENCE_FACTOR * steps[-1 - increases].error
        if has_grown or np.abs(w - rate * g).max() > 1e90:
            return Stop.DIVERGED
    is_stable = rate <= largest_stable_rate(x, standardise=standardise)
    return Stop.STEP_LIMIT if is_stable else Stop.DIVERGED


def largest_stable_rate(x: ArrayLike, *, standardise: bool = True) -> float:
    """Return the learning rate above which descent on `x` diverges: 2 / the largest eigenvalue of ΦᵀΦ."""
    column = checks.validate_points(x, 1, "x")
    φ = Scaling.from_points(column, standardise).build_design_matrix(column)
    return float(2 / np.linalg.eigvalsh(φ.T @ φ)[-1])


def error_surface(x: ArrayLike, t: ArrayLike, w0: ArrayLike, w1: ArrayLike) -> Floats:
    """Return E on a grid of weights in the data's units, with shape (len(w1), len(w0)) for a contour plot."""
    x, t = checks.validate_xy(x, t)
    intercepts, slopes = checks.validate_numbers(w0, "w0").ravel(), checks.validate_numbers(w1, "w1").ravel()
    dx, dt = x - x.mean(), t - t.mean()
    best_slope = dx @ dt / (dx @ dx or 1)
    # The mean squared residual is that of the best line, plus one term for the slope and one for the offset.
    slope_error = np.mean((best_slope * dx - dt) ** 2) + (slopes - best_slope) ** 2 * x.var()
    offset = intercepts + (slopes * x.mean() - t.mean())[:, None]
    return (slope_error[:, None] + offset**2) * len(x) / 2
