"""Tolerances for values that are 0 in exact arithmetic, when w is a sum of many updates η·t·φ."""

import numpy as np

from ..run import Floats

ACCUMULATED_ERROR = 1e-13  # the relative rounding error of a weight after thousands of additions


class ZeroTolerance:
    def __init__(self, φ: Floats, rounding_error: Floats, η: float) -> None:
        magnitudes = np.abs(φ).max(axis=0)
        self.per_weight = rounding_error + ACCUMULATED_ERROR * magnitudes
        self.per_step = η * rounding_error @ magnitudes
        self.min_weight = ACCUMULATED_ERROR * η * magnitudes

    def get_error_bound(self, w: Floats) -> float:
        """Return a bound on the rounding error of f, or of f_t − f_r if `w` has one row per class."""
        return float((np.abs(w) @ self.per_weight).sum() + self.per_step)

    def snap_to_zero(self, w: Floats) -> Floats:
        """Return `w` with rounding residues set to 0, so that 0.1 + 0.2 − 0.3 is displayed as 0."""
        return np.where(np.abs(w) > self.min_weight, w, 0.0)
