"""Step control for logistic regression: the Newton solve, the line search, and the stopping criteria."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..checks import MAX_MAGNITUDE
from ..run import Floats, Stop
from .scaling import RELATIVE_ERROR, compute_whitening

CONVERGENCE_TOLERANCES = {"newton": 1e-15, "gradient": 1e-9}  # on the objective's remaining relative gain
SEPARATION_LOG_P = -1e-3  # a log P that only a separating line can exceed
DIVERGENCE_STEPS = 12  # this many decreases that end below the start mean that the rate is too large
HESSIAN_JITTER = 1e-30  # added to H, so that it is invertible even where every p is 0 or 1


class Evaluation(NamedTuple):
    log_p: float
    objective: float  # log P minus the penalty
    relative_error: float  # a bound on the objective's rounding error

    def is_below(self, other: Evaluation) -> bool:
        return self.objective < other.objective * (1 + other.relative_error)


class StepController:
    """The learning rate and convergence state of one run, which starts at the weights `w`."""

    MAX_VARIANCE = 1 / 4  # of t in any direction: the maximum of p(1 − p)

    def __init__(
        self,
        φ: Floats,
        λ: Floats,
        rounding_error: Floats,
        log_p: Callable[[Floats], float],
        w: Floats,
        method: str,
        rate: float | None,
    ) -> None:
        self.φ, self.λ, self.rounding_error, self.log_p, self.method = φ, λ, rounding_error, log_p, method
        self.basis = self._compute_basis(w)
        self.uses_line_search = method == "gradient" and rate is None
        self.η = self.initial_rate = 1.0 if method == "newton" else rate or self._compute_safe_rate()
        self.evaluations, self.decrease_count = [self._evaluate_objective(w)], 0
        self.min_curvature = 0.0  # of the last H solved

    def solve_newton(self, H: Floats, g: Floats, p: Floats) -> Floats:
        """Return H⁻¹g, excluding the directions in which the points do not vary."""
        values, vectors = np.linalg.eigh(self.basis.T @ H @ self.basis)
        if values[0] < 1e-11 * np.sum(H.diagonal() @ self.basis**2):  # ill-conditioned: use √H
            root = np.vstack([np.sqrt(p * (1 - p))[:, None] * self.φ, np.diag(np.sqrt(self.λ))]) @ self.basis
            _, singular_values, rows = np.linalg.svd(np.linalg.qr(root, mode="r"))
            values, vectors = singular_values**2, rows.T
        axes, self.min_curvature = self.basis @ vectors, float(values.min())
        return axes @ (g @ axes / (values + HESSIAN_JITTER))

    def select_rate(self, w: Floats, d: Floats) -> float:
        """Return η for the step from `w` along `d`: the given rate, or one found by backtracking."""
        current, self.η = self.evaluations[-1], 2 * self.η if self.uses_line_search else self.initial_rate
        while self._is_overshoot(current, candidate := self._evaluate_objective(w + self.η * d), d):
            self.η /= 2
        if candidate.is_below(current) and candidate.objective < self.evaluations[0].objective:
            self.decrease_count += 1
        self.evaluations.append(candidate)
        return self.η

    def get_stop_reason(self, g: Floats, d: Floats, max_steps: int) -> Stop | None:
        current, gradient_norm = self.evaluations[-1], np.linalg.norm(g.ravel() @ self.basis)
        remaining_gain = np.vdot(g, d) if self.method == "newton" else gradient_norm**2
        tolerance = max(CONVERGENCE_TOLERANCES[self.method], current.relative_error**2)
        threshold = tolerance * min(-current.objective, len(self.φ))
        is_separated = not self.λ.any() and current.log_p > SEPARATION_LOG_P
        if remaining_gain <= threshold or gradient_norm < 1e-15 or is_separated:
            return Stop.CONVERGED
        if self.decrease_count == DIVERGENCE_STEPS or self.initial_rate * np.abs(d).max() > MAX_MAGNITUDE**2:
            return Stop.DIVERGED
        if len(self.evaluations) <= max_steps:
            return None
        recent = np.array([evaluation.objective for evaluation in self.evaluations[-DIVERGENCE_STEPS:]])
        is_oscillating = self.method == "gradient" and np.any(np.diff(recent) < 1e-9 * recent[1:])
        return Stop.DIVERGED if is_oscillating else Stop.STEP_LIMIT

    def proves_finite_maximum(self, g: Floats) -> bool:
        """Return whether a maximum must exist: along a separating direction, gradient ≥ curvature."""
        return bool(np.linalg.norm(g @ self.basis) + 1e-8 < self.min_curvature)

    def _compute_basis(self, w: Floats) -> Floats:
        """Return a well-conditioned basis in which to invert H. Newton's step is the same in any basis."""
        φ, λ = self.φ, self.λ
        return compute_whitening(np.vstack([φ, np.diag(np.sqrt(λ))]) if λ.any() else φ, self.rounding_error)

    def _evaluate_objective(self, w: Floats) -> Evaluation:
        log_p = self.log_p(w)
        relative_error = min(1e-12 + float(np.sum(np.abs(w) @ self.rounding_error)), 1e-5)
        return Evaluation(log_p, log_p - float(np.vdot(self.λ * w, w)) / 2, relative_error)

    def _is_overshoot(self, current: Evaluation, candidate: Evaluation, d: Floats) -> bool:
        if self.method == "newton":
            return candidate.is_below(current)
        # Armijo's condition: a step must achieve half of its linear gain. The safe rate always does.
        predicted_gain = self.η * float(np.vdot(d, d))
        return self.η > self.initial_rate and candidate.objective - current.objective < predicted_gain / 2

    def _compute_safe_rate(self) -> float:
        """Return the largest power of ten that is at most 1 / the maximum possible curvature."""
        max_curvature = np.linalg.eigvalsh(self.φ.T @ self.φ * self.MAX_VARIANCE + np.diag(self.λ))[-1]
        return float(10 ** -np.ceil(np.log10(max_curvature)))


class SoftmaxStepController(StepController):
    """Step control for one row of weights per class. H refers to the flattened weights."""

    MAX_VARIANCE = 1 / 2

    def solve_newton(self, H: Floats, g: Floats, p: Floats) -> Floats:
        values, vectors = np.linalg.eigh(self.basis.T @ H @ self.basis)
        axes, self.min_curvature = self.basis @ vectors, float(values.min())
        # A lower curvature is rounding error.
        noise = RELATIVE_ERROR / 16 * np.sum(H.diagonal() @ self.basis**2) + HESSIAN_JITTER
        return (axes @ (g.ravel() @ axes / np.maximum(values, noise))).reshape(g.shape)

    def proves_finite_maximum(self, g: Floats) -> bool:
        return super().proves_finite_maximum(np.sqrt(2) * g.ravel())  # f_t − f_r changes √2 times as fast

    def _compute_basis(self, w: Floats) -> Floats:
        """Restrict the basis to differences between the classes' weights, which alone affect p."""
        differences = np.linalg.eigh(np.eye(len(w)) - 1 / len(w))[1][:, 1:]
        return np.asarray(np.kron(differences, super()._compute_basis(w)), np.float64)
