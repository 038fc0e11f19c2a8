"""Joint least-squares fit of a polynomial and a seasonal term, for every degree at once."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from ..polynomial import solve_least_squares
from ..run import Floats

MIN_DEGREES_OF_FREEDOM = 2  # an interpolating fit has no residuals from which to estimate its error


@dataclass(frozen=True)
class NestedFits:
    """The fits of every degree. The design matrix has the seasonal columns, then degrees 0, 1, 2, …"""

    end: float  # the last position fitted
    fourier_mean: Floats
    projection: Floats  # maps the Fourier terms to the components that the training points identify
    r_inverse: Floats  # R⁻¹, where the design matrix is QR
    coefficients: Floats  # shape (n_columns, n_degrees)

    @property
    def seasonal_column_count(self) -> int:
        return self.projection.shape[1]

    @property
    def degree(self) -> int:
        return self.coefficients.shape[1] - 1

    def build_design_matrix(self, position: Floats, fourier_terms: Floats) -> Floats:
        powers = legvander(2 * position / self.end - 1, self.degree)
        return np.hstack([(fourier_terms - self.fourier_mean) @ self.projection, powers])

    def predict(self, position: Floats, fourier_terms: Floats) -> Floats:
        """Return the predictions, with shape (len(`position`), n_degrees)."""
        return self.build_design_matrix(position, fourier_terms) @ self.coefficients

    def compute_leverage(self, position: Floats, fourier_terms: Floats) -> Floats:
        """Return φᵀ(ΦᵀΦ)⁻¹φ, the fitted curve's variance relative to the noise, with a column per degree."""
        squares = (self.build_design_matrix(position, fourier_terms) @ self.r_inverse) ** 2
        return np.cumsum(squares, axis=1)[:, self.seasonal_column_count :]


def fit_all_degrees(position: Floats, fourier_terms: Floats, t: Floats, degree: int) -> NestedFits:
    """Fit every degree from 0 to `degree`, or to the highest that the points determine."""
    fourier_mean = fourier_terms.mean(axis=0)
    centred = fourier_terms - fourier_mean
    eigenvalues, projection = np.linalg.eigh(centred.T @ centred)
    component_order = np.flatnonzero(eigenvalues > 0.01 * len(t))[::-1]
    projection = projection[:, component_order[: max(len(t) - MIN_DEGREES_OF_FREEDOM - 2, 0)]]
    seasonal_count = projection.shape[1]
    degree = max(min(degree, len(t) - seasonal_count - 1 - MIN_DEGREES_OF_FREEDOM), 0)

    # A Fourier term and a high power can be nearly collinear, so the columns are orthogonalised first.
    design = np.hstack([centred @ projection, legvander(2 * position / position[-1] - 1, degree)])
    r = np.asarray(np.linalg.qr(design, mode="r"), float)
    is_independent = np.abs(r.diagonal()[seasonal_count:]) > 1e-7 * np.sqrt(len(t))
    rank = seasonal_count + int(np.cumprod(is_independent).sum())
    r_inverse = np.asarray(np.linalg.inv(r[:rank, :rank]), float)
    fits = solve_least_squares(design[:, :rank] @ r_inverse, t - t[0], min_degree=seasonal_count)  # [exact]
    coefficients = np.column_stack([r_inverse[:, : len(w)] @ w for w, _ in fits])
    coefficients[seasonal_count] += t[0]  # t was shifted by t[0], so that a large offset costs no precision
    return NestedFits(float(position[-1]), fourier_mean, projection, r_inverse, coefficients)


def compute_rms(errors: Floats) -> Floats:
    """Return each column's root mean square. `hypot` avoids the overflow of squaring a huge error."""
    return np.hypot.reduce(np.abs(errors)) / np.sqrt(len(errors))
