"""Polynomial regression by least squares. The steps are the degrees 0, 1, … M.

Model       f(x) = Σ wₘ·xᵐ for m = 0…M
Criterion   E = ½ Σ (f(x) − t)²
Fit         E is minimal where its gradient is zero: ΦᵀΦ·w = Φᵀt, with a row of Φ for each point

Ridge adds ½ λ (a1² + … + aM²) to E, where f = Σ aₘ·zᵐ and z is x standardised.
The columns of Φ come from numerics/basis.py: they span the powers of x, and are better conditioned.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .errors import InputError
from .numerics.basis import NewtonBasis
from .numerics.ridge import solve_ridge
from .numerics.scaling import Scaling
from .run import Floats, Run, Stop
from .utils.recording import record_arguments

MAX_DEGREE = 20


def solve_least_squares(
    Φ: Floats, t: Floats, λ: float = 0.0, to_a: Floats | None = None, min_degree: int = 0
) -> Iterator[tuple[np.ndarray, float]]:
    """Yield the optimal w and its E for each degree M from `min_degree`. For ridge, a = `to_a` @ w."""
    A, b = Φ.T @ Φ, Φ.T @ t
    for M in range(min_degree, Φ.shape[1]):
        m = slice(0, M + 1)  # degree M uses the columns 0…M
        if λ and to_a is not None:
            w = solve_ridge(A[m, m], b[m], λ, to_a[1 : M + 1, m])  # [ridge]
        else:
            w = np.linalg.solve(A[m, m], b[m])  # [exact] ΦᵀΦ·w = Φᵀt
        f = Φ[:, m] @ w  # [exact, ridge]
        E = np.sum((f - t) ** 2) / 2  # [exact, ridge]
        yield w, float(E)


TEXTBOOK = (solve_least_squares,)


@dataclass(frozen=True)
class Step:
    number: int  # the degree
    kind: str  # "exact" least squares, or "ridge"
    weights: Floats  # of 1, x, x², … in the data's units
    working: Floats  # of 1, z, z², …, where z is x after `scaling`; ridge acts on these
    scaling: Scaling
    error: float  # E
    rms: float  # the root mean squared residual, √(2E / N)
    objective: float  # E plus the ridge term
    basis: NewtonBasis
    coefficients: Floats  # of the basis

    def predict(self, x: ArrayLike) -> Floats:
        """Return f(x). Evaluating `weights` instead is inaccurate for large x, where their terms cancel."""
        x = checks.validate_numbers(x, "x")
        with np.errstate(over="ignore", invalid="ignore"):
            f = self.basis.evaluate(self.coefficients, x)
        if not np.all(np.abs(f) < checks.MAX_MAGNITUDE**3):
            raise InputError("fit.prediction_overflow", detail=f"max |x| is {np.abs(x).max():g}")
        return f


@record_arguments
def fit(x: ArrayLike, t: ArrayLike, degree: int, *, ridge: float = 0.0) -> Run[Step]:
    """Fit polynomials of degree 0 to `degree` by least squares.

    Parameters
    ----------
    x, t : array-like of shape (n_samples,)
        Inputs and targets.
    degree : int
        Highest degree, from 0 to 20. It is lowered to the number of distinct `x` minus 1.
    ridge : float
        L2 penalty λ on the `working` weights, except the constant term.

    Returns
    -------
    Run[Step]
        One step for each degree.
    """
    x, t = checks.validate_xy(x, t)
    degree = checks.validate_integer("degree", degree, 0, MAX_DEGREE)
    ridge = checks.validate_non_negative("ridge", ridge)
    scaling = Scaling.from_points(x[:, None])

    kind, steps = "ridge" if ridge else "exact", []
    with np.errstate(all="ignore"):  # an overflow raises InputError below
        basis, Φ = NewtonBasis.from_points(x, degree)
        to_x, to_a = basis.to_monomials(), basis.to_monomials(scaling.centre[0], scaling.scale[0])
        for M, (w, E) in enumerate(solve_least_squares(Φ, t - t[0], ridge, to_a)):
            w[0] += t[0]  # subtracted and restored, so that an offset in t loses no precision
            weights, a = to_x[: M + 1, : M + 1] @ w, to_a[: M + 1, : M + 1] @ w
            rms, objective = float(np.sqrt(2 * E / len(x))), E + float(ridge * a[1:] @ a[1:]) / 2
            if not np.isfinite([*weights, objective]).all():
                raise InputError("fit.coefficient_overflow", degree=degree)
            steps.append(Step(M, kind, weights, a, scaling, E, rms, objective, basis, w))
    return Run(tuple(steps), Stop.CONVERGED)
