"""The minimum-norm w subject to constraints a·w ≥ b, by Goldfarb and Idnani's dual active-set method.

Start from w = 0. Take the most violated constraint, and move w until it holds, in the direction that
preserves the active constraints (those that hold with equality). w is always a combination of the active rows
with multipliers ≥ 0, and a row whose multiplier reaches 0 is dropped. |w| grows, so the method cannot cycle.
"""

import numpy as np

from ..run import Floats


class MinNormSolver:
    """A constraint holds to within `tolerance` · |w|. The search fails once |w| must exceed `max_norm`."""

    def __init__(self, dimension: int, tolerance: float, max_norm: float) -> None:
        self.tolerance, self.max_norm = tolerance, max_norm
        self.w, self.multipliers = np.zeros(dimension), np.empty(0)
        self.Q, self.R = np.empty((dimension, 0)), np.empty((0, 0))  # QR = the active rows, as columns

    def is_violated(self, violations: Floats) -> np.ndarray:
        return violations > self.tolerance * np.linalg.norm(self.w)

    def solve_constraints(self, rows: Floats, lower_bounds: Floats) -> bool:
        """Return whether `rows` @ w ≥ `lower_bounds` is feasible together with the active constraints.

        Inactive constraints of earlier calls are not retained.
        """
        while self.is_violated(violations := lower_bounds - rows @ self.w).any():
            worst = violations.argmax()
            if not self._activate_constraint(rows[worst], lower_bounds[worst]):
                return False
        return True

    def _activate_constraint(self, a: Floats, b: float) -> bool:
        multiplier = 0.0
        while True:
            projection, residual = self._project_row(a)
            r = np.linalg.solve(self.R, projection)  # a = r · (the active rows) + residual
            squared_norm = residual @ residual
            violation = b - a @ self.w
            dual_steps = np.divide(self.multipliers, r, out=np.full(len(r), np.inf), where=r > 0)
            primal_step = violation / squared_norm if squared_norm > 0 else np.inf
            step = min(primal_step, dual_steps.min(initial=np.inf))
            if step * violation + self.w @ self.w > self.max_norm**2:  # a lower bound on the solution's |w|²
                return False
            self.w, self.multipliers = self.w + step * residual, np.maximum(self.multipliers - step * r, 0)
            multiplier += float(step)
            if step == primal_step:
                break
            self._drop_constraint(int(dual_steps.argmin()))
        self.Q = np.column_stack([self.Q, residual / squared_norm**0.5])
        self.multipliers = np.append(self.multipliers, multiplier)
        self.R = np.block([[self.R, projection[:, None]], [np.zeros(len(projection)), squared_norm**0.5]])
        return True

    def _project_row(self, a: Floats) -> tuple[Floats, Floats]:
        """Decompose `a` as Q @ projection + residual, orthogonalising twice to remove rounding error."""
        projection = a @ self.Q
        residual = a - self.Q @ projection
        return projection, (residual - self.Q @ (residual @ self.Q)) * (len(projection) < len(a))

    def _drop_constraint(self, j: int) -> None:
        R = np.delete(self.R, j, axis=1)
        rotation, R[j:-1, j:] = np.linalg.qr(R[j:, j:])  # restores the triangular form
        self.Q, self.R = np.column_stack([self.Q[:, :j], self.Q[:, j:] @ rotation]), R[:-1]
        self.multipliers = np.delete(self.multipliers, j)
