"""Logistic regression: find the probabilities under which the observed classes are most likely.

Model       p = σ(f), f = w·φ with φ = (1, x, y, …), σ(α) = 1 / (1 + e^−α)
Criterion   log P = Σ t·log p + (1 − t)·log(1 − p) with t = 1 or 0, minus ½ λ (w1² + w2² + …)
Fit         the gradient is g = Σ (t − p)·φ − λw, and the curvature H = Σ p(1 − p)·φφᵀ + λ
            "gradient": w ← w + η·g        "newton": w ← w + H⁻¹g
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import checks, multiclass, softmax
from .numerics.scaling import Scaling
from .numerics.separability import is_weakly_separable
from .numerics.step_control import SoftmaxStepController, StepController
from .run import Floats, StepGenerator, Stop, run_to_end
from .scores import predict_class_indices
from .utils.recording import record_arguments


def sigmoid(α: ArrayLike) -> Floats:
    return 1 / (1 + np.exp(np.minimum(np.negative(α), 700.0)))  # exp overflows just above 700


def compute_log_likelihood(f: Floats, t: Floats) -> float:
    """Return log P. A point's factor in P is p = σ(f) if t = 1, and 1 − p = σ(−f) if t = 0."""
    α = (2 * t - 1) * f
    return float(np.sum(np.minimum(α, 0) - np.log1p(np.exp(-np.abs(α)))))  # Σ log σ(α), for any α


def compute_hessian(φ: Floats, p: Floats, λ: Floats) -> Floats:
    return (p * (1 - p) * φ.T) @ φ + np.diag(λ)  # [newton]


def maximise_likelihood(
    φ: Floats, t: Floats, w: Floats, λ: Floats, method: str, controller: StepController
) -> Iterator[tuple[Floats, Floats, Floats, Floats]]:
    """Yield w, p, g and the direction d at each step. Each row of `φ` is a point's (1, x, y, …)."""
    while True:
        p = sigmoid(φ @ w)  # [start]
        g = (t - p) @ φ - λ * w  # [gradient, newton]
        if method == "newton":
            H = compute_hessian(φ, p, λ)  # [newton]
            d = controller.solve_newton(H, g, p)  # [newton] H⁻¹g
        else:
            d = g  # [gradient]
        yield w, p, g, d
        η = controller.select_rate(w, d)  # as given, or halved until log P increases
        w = w + η * d  # [gradient, newton]


TEXTBOOK = (sigmoid, compute_log_likelihood, compute_hessian, maximise_likelihood)


@dataclass(frozen=True)
class Step:
    number: int
    kind: str  # "start", or the method
    weights: Floats  # (w0, w1, …) in the data's units; with more than two classes, one row per class
    working: Floats  # the same f for the points after `scaling`, on which the algorithm operates
    scaling: Scaling
    log_likelihood: float  # log P
    objective: float  # log P minus the penalty
    gradient: Floats  # of the objective, at `working`; it determines the next step
    change: Floats  # what was added to the previous `working`; zeros at the start
    rate: float  # `change` is this multiple of the previous g, or of Newton's H⁻¹g
    classes: np.ndarray  # the sorted labels. Of two, the second has t = 1

    CRITERION = "objective"

    def probabilities(self, points: ArrayLike) -> Floats:
        """Return the class probabilities, with shape (n_samples, n_classes), in the order of `classes`."""
        f = self._compute_logits(points)
        return softmax.softmax(f) if f.ndim == 2 else sigmoid(np.column_stack([-f, f]))

    def predict(self, points: ArrayLike) -> np.ndarray:
        """Return the most probable label for each row of `points`."""
        return self.classes[predict_class_indices(self._compute_logits(points))]

    def _compute_logits(self, points: ArrayLike) -> Floats:
        x = checks.validate_points(points, len(self.scaling.centre))
        return self.scaling.build_design_matrix(x) @ self.working.T


@record_arguments
@run_to_end
def fit(
    points: ArrayLike,
    labels: ArrayLike,
    *,
    method: str = "newton",
    rate: float | None = None,
    penalty: float = 0.0,
    start: ArrayLike | None = None,
    standardise: bool = True,
    max_steps: int = 500,
) -> StepGenerator[Step]:
    """Fit logistic regression by maximum likelihood. More than two classes use softmax.py.

    Parameters
    ----------
    points : array-like of shape (n_samples, n_features)
    labels : array-like of shape (n_samples,)
        Class labels of any sortable type.
    method : {"newton", "gradient"}
    rate : float, optional
        Learning rate η of the "gradient" method. By default, a line search sets it at each step.
    penalty : float
        L2 penalty λ on the `working` weights, except w0.
    start : array-like of shape (n_features + 1,) or (n_classes, n_features + 1), optional
        Initial weights in the data's units, with w0 first. The default is zeros.
    standardise : bool
        Whether to fit on the z-scores of `points`.
    max_steps : int
        Maximum number of updates.

    Returns
    -------
    Run[Step]
        The start, then one step for each update.
    """
    x = checks.validate_points(points)
    classes, k = checks.encode_labels(labels, len(x))
    method = checks.validate_choice("method", method, ("newton", "gradient"))
    rate = None if rate is None or method == "newton" else checks.validate_rate(rate)
    max_steps = checks.validate_integer("max_steps", max_steps, 0)
    scaling = Scaling.from_points(x, standardise)
    φ, λ, is_binary = scaling.build_design_matrix(x), _expand_penalty(penalty, x), len(classes) == 2
    w_start = np.zeros(len(λ) if is_binary else (len(classes), len(λ)))
    if start is not None:
        w_start = scaling.scale_weights(checks.validate_weights(start, len(λ), len(classes)))
    rounding = scaling.rounding_error
    if is_binary:
        t, maximise, hessian = k.astype(float), maximise_likelihood, compute_hessian
        controller = StepController(
            φ, λ, rounding, lambda w: compute_log_likelihood(φ @ w, t), w_start, method, rate
        )
    else:
        t, maximise, hessian = np.eye(len(classes))[k], softmax.maximise_likelihood, softmax.compute_hessian
        w_start -= w_start.mean(axis=0)  # a shift common to all classes leaves p unchanged
        controller = SoftmaxStepController(
            φ, λ, rounding, lambda w: softmax.compute_log_likelihood(φ @ w.T, t), w_start, method, rate
        )

    steps: list[Step] = []
    previous_d = np.zeros(w_start.shape)
    iterations, stop = maximise(φ, t, w_start, λ, method, controller), None
    while not stop:
        w, p, g, d = next(iterations)
        log_p, objective, _ = controller.evaluations[-1]
        kind, weights, η = method if steps else "start", scaling.unscale_weights(w), controller.η
        change = η * previous_d
        steps.append(Step(len(steps), kind, weights, w, scaling, log_p, objective, g, change, η, classes))
        yield steps[-1]
        stop, previous_d = controller.get_stop_reason(g, d, max_steps), d

    # On separable data, scaling w up always increases P. Run the exact test only if the fit is inconclusive.
    if penalty:
        return stop
    if method == "gradient":
        controller.solve_newton(hessian(φ, p, λ), g, p)  # records the curvature, as Newton's steps do
    margins = (2 * t - 1) * (φ @ w) if is_binary else multiclass.compute_margins(φ @ w.T, k)[0]
    is_unbounded = np.all(margins > np.sum(np.abs(w) @ rounding)) or (
        not controller.proves_finite_maximum(g) and is_weakly_separable(x, k)
    )
    return Stop.NO_FINITE_MAXIMUM if is_unbounded else stop


def probability(weights: ArrayLike, points: ArrayLike) -> Floats:
    """Return p = σ(f) of the positive class for each row of `points`. `weights` are in the data's units."""
    return sigmoid(_compute_logits(weights, points))


def factors(weights: ArrayLike, points: ArrayLike, t: ArrayLike) -> Floats:
    """Return each point's factor in the likelihood P: p where `t` is 1, and 1 − p elsewhere."""
    f = _compute_logits(weights, points)
    return sigmoid(np.where(checks.validate_binary_labels(t, len(f)), f, -f))


def curvature(step: Step, points: ArrayLike, penalty: float = 0.0) -> Floats:
    """Return H at `step.working`, given the fit's `points` and `penalty`. H does not depend on t."""
    x = checks.validate_points(points, len(step.scaling.centre))
    φ, p, λ = step.scaling.build_design_matrix(x), step.probabilities(x), _expand_penalty(penalty, x)
    return compute_hessian(φ, p[:, 1], λ) if len(step.classes) == 2 else softmax.compute_hessian(φ, p, λ)


def _compute_logits(weights: ArrayLike, points: ArrayLike) -> Floats:
    x = checks.validate_points(points)
    w = checks.validate_weights(weights, x.shape[1] + 1, name="weights")
    return w[0] + x @ w[1:]


def _expand_penalty(penalty: float, x: Floats) -> Floats:
    """Return λ for each weight. The intercept w0 is not penalised."""
    return np.append(0.0, np.full(x.shape[1], checks.validate_non_negative("penalty", penalty)))
