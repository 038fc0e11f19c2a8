"""Exact tests of linear separability, by a search for the maximum margin.

A point of class t is classified correctly if (w_t − w_r)·φ > 0 for every other class r.
"""

import numpy as np

from ..run import Floats, Ints
from .min_norm import MinNormSolver
from .scaling import RELATIVE_ERROR, compute_whitening

TIE_TOLERANCE = 1e-9  # a point within this fraction of the data's scale from the line is on it


def is_separable(points: Floats, t: np.ndarray) -> bool:
    """Return whether some weights classify all `points` as their labels `t` with a positive margin."""
    constraints = MarginConstraints(points, t)
    # With every margin ≥ 1, the distance to the nearest point is 1 / |w|.
    tolerance = constraints.tolerance
    solver = MinNormSolver(constraints.weight_count, tolerance / 2, max_norm=1 / tolerance)
    return constraints.is_feasible(solver, min_margin=1)


def is_weakly_separable(points: Floats, t: np.ndarray) -> bool:
    """Return whether some weights give no point a negative margin, and at least one a positive margin."""
    constraints = MarginConstraints(points, t)
    tolerance = constraints.tolerance
    solver = MinNormSolver(constraints.weight_count, tolerance, max_norm=1 / (100 * tolerance))
    return constraints.is_feasible(solver, min_margin=0, min_total=1)


class MarginConstraints:
    """One constraint per point and other class. Class 0 has zero weights, and w concatenates the rest.

    The scale is a median and each φ is normalised, so that an outlier cannot compress the other points.
    """

    def __init__(self, points: Floats, t: np.ndarray) -> None:
        centre = np.median(points, axis=0)
        deviations = points - centre
        deviations[np.abs(deviations) <= RELATIVE_ERROR * np.abs(centre)] = 0
        scale = np.array(
            [np.median(np.abs(column[column != 0])) if column.any() else np.inf for column in deviations.T]
        )
        rows = np.vstack([np.ones(len(t)), (deviations / scale).T])
        rows /= np.abs(rows).max(axis=0)
        rounding_error = RELATIVE_ERROR * np.append(1, 1 + np.abs(centre) / scale)
        basis = compute_whitening(rows.T, rounding_error) * np.sqrt(len(t))
        self.φ = (basis.T @ rows).T
        margin_error = (rounding_error @ np.abs(basis)).max() / 8
        self.tolerance = float(np.clip(margin_error, TIE_TOLERANCE, 1e-5))  # the margin of a tie
        classes, self.t = np.unique(t, return_inverse=True)
        self.other_class_count = len(classes) - 1
        self.r = (self.t[:, None] + np.arange(1, len(classes))) % len(classes)  # each point's other classes
        self.weight_count = self.other_class_count * self.φ.shape[1]

    def compute_margins(self, w: Floats) -> Floats:
        f = np.pad(self.φ @ w.reshape(self.other_class_count, -1).T, ((0, 0), (1, 0)))
        return (np.take_along_axis(f, self.t[:, None], 1) - np.take_along_axis(f, self.r, 1)).ravel()

    def build_rows(self, indices: Ints) -> Floats:
        """Return the matrix that maps w to the margins at `indices`."""
        point_indices, identity = indices // self.other_class_count, np.eye(self.other_class_count + 1)[:, 1:]
        signs = identity[self.t[point_indices]] - identity[self.r.ravel()[indices]]
        return (signs[:, :, None] * self.φ[point_indices, None]).reshape(len(indices), -1)

    def sum_rows(self) -> Floats:
        """Return the sum of all constraint rows."""
        class_count = self.other_class_count + 1
        return ((class_count * (self.t == np.arange(1, class_count)[:, None]) - 1) @ self.φ).ravel()

    def is_feasible(self, solver: MinNormSolver, min_margin: float, min_total: float = 0) -> bool:
        """Return whether every margin can be at least `min_margin`, and their sum at least `min_total`.

        Few constraints are active, so this solves for a subset, adds those that are violated, and repeats.
        """
        row_sum, batch_size = self.sum_rows(), 16 * self.weight_count
        indices = np.arange(0, self.r.size, max(1, self.r.size // batch_size))
        while solver.solve_constraints(
            np.vstack([self.build_rows(indices), row_sum]),
            np.append(np.full(len(indices), min_margin), min_total),
        ):
            violations = min_margin - self.compute_margins(solver.w)
            violations[indices] = 0  # these hold, however the sums are rounded
            violated = np.flatnonzero(solver.is_violated(violations))
            if len(violated) == 0:
                return True
            indices = violated[np.argsort(-violations[violated])[:batch_size]]
        return False
