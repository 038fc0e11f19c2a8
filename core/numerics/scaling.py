"""Standardisation: a fit operates on z = (x − centre) / scale, so it is invariant to units and offsets."""

from dataclasses import dataclass

import numpy as np

from ..run import Floats

RELATIVE_ERROR = 16 * np.finfo(float).eps  # a bound on the rounding error of a few operations


@dataclass(frozen=True)
class Scaling:
    centre: Floats  # (d,): each column's mean; 0 without standardisation
    scale: Floats  # (d,): its standard deviation; 1 without standardisation, or if it is constant
    rounding_error: Floats  # (d + 1,): a bound on the absolute error of each entry of φ

    @classmethod
    def from_points(cls, points: Floats, standardise: bool = True) -> Scaling:
        centre, scale = np.zeros(points.shape[1]), np.ones(points.shape[1])
        low, high = points.min(axis=0), points.max(axis=0)
        rounding_error = RELATIVE_ERROR * np.maximum(-low, high)
        if standardise:
            varies = high - low > rounding_error
            centre = np.where(varies, points.mean(axis=0), low)
            scale = np.where(varies, [column.std() for column in points.T], 1.0)
            rounding_error = np.where(varies, rounding_error, high - low)
        return cls(centre, scale, np.append(RELATIVE_ERROR, rounding_error / scale))

    def apply(self, points: Floats) -> Floats:
        return (points - self.centre) / self.scale

    def invert(self, z: Floats) -> Floats:
        return z * self.scale + self.centre

    def build_design_matrix(self, points: Floats) -> Floats:
        """Return the (N, d + 1) matrix whose rows are φ = (1, z), so that f = φ·w."""
        phi = np.ones((len(points), len(self.centre) + 1), order="F")
        np.subtract(points, self.centre, out=phi[:, 1:])  # in place, as the table may be large
        phi[:, 1:] /= self.scale
        return phi

    def unscale_weights(self, scaled_weights: Floats) -> Floats:
        """Return the weights that give the same f from x as `scaled_weights` give from z."""
        weights = scaled_weights.copy()  # one row, or one per class
        weights[..., 1:] /= self.scale
        weights[..., 0] -= weights[..., 1:] @ self.centre
        return weights

    def scale_weights(self, weights: Floats) -> Floats:
        scaled_weights = weights * np.append(1, self.scale)
        scaled_weights[..., 0] += weights[..., 1:] @ self.centre
        return scaled_weights


def compute_whitening(phi: Floats, rounding_error: Floats) -> Floats:
    """Return a matrix B for which the columns of `phi` @ B are orthonormal.

    Directions in which `phi` varies by at most `rounding_error` (constant or duplicate columns) are omitted.
    """
    gram, noise = phi.T @ phi, rounding_error * np.sqrt(len(phi))
    norms = np.sqrt(gram.diagonal())
    norms[norms <= noise] = np.inf
    eigenvalues, vectors = np.linalg.eigh(gram / norms / norms[:, None])
    if eigenvalues[0] > 1e-10:
        singular_values, axes = np.sqrt(eigenvalues), vectors.T
    else:  # nearly collinear columns: φᵀφ has lost the precision that distinguishes them
        _, singular_values, axes = np.linalg.svd(np.linalg.qr(phi, mode="r") / norms, full_matrices=False)
    is_significant = singular_values > np.abs(axes) @ (noise / norms) + RELATIVE_ERROR * len(singular_values)
    return (axes[is_significant] / norms).T / singular_values[is_significant]
