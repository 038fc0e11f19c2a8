"""Softmax regression: logistic regression for three or more classes, with one row of weights per class.

Model       f_k = w_k·φ with φ = (1, x, y, …), and p_k = e^f_k / Σ_j e^f_j
Criterion   log P = Σ log p_t, where t is the point's class, minus ½ λ times the squared weights except w0
Fit         the gradient is g_k = Σ (t_k − p_k)·φ − λw_k, where t_k is 1 for the point's class and else 0
            "gradient": w ← w + η·g        "newton": w ← w + H⁻¹g
"""

from collections.abc import Iterator

import numpy as np

from .numerics.step_control import StepController
from .run import Floats


def softmax(f: Floats) -> Floats:
    """Return the class probabilities for the scores `f`, of shape (n_samples, n_classes)."""
    e = np.exp(f - f.max(axis=-1, keepdims=True))  # the shift leaves p unchanged, and prevents overflow
    return e / e.sum(axis=-1, keepdims=True)


def compute_log_likelihood(f: Floats, t: Floats) -> float:
    """Return log P. A point's log p_t is f_t − log Σ_j e^f_j."""
    return float(-np.sum(np.logaddexp.reduce(f - np.sum(t * f, axis=1, keepdims=True), axis=1)))


def compute_hessian(φ: Floats, p: Floats, λ: Floats) -> Floats:
    """Return H, which has a block Σ p_j (δ_jk − p_k)·φφᵀ for each pair of classes."""
    classes = range(p.shape[1])
    blocks = [[(p[:, j] * ((j == k) - p[:, k]) * φ.T) @ φ for k in classes] for j in classes]  # [newton]
    return np.block(blocks) + np.diag(np.tile(λ, len(classes)))  # [newton]


def maximise_likelihood(
    φ: Floats, t: Floats, w: Floats, λ: Floats, method: str, controller: StepController
) -> Iterator[tuple[Floats, Floats, Floats, Floats]]:
    """Yield w, p, g and the step direction d. `w` has a row per class, and `t` is one-hot."""
    while True:
        p = softmax(φ @ w.T)  # [start]
        g = (t - p).T @ φ - λ * w  # [gradient, newton]
        if method == "newton":
            H = compute_hessian(φ, p, λ)  # [newton]
            d = controller.solve_newton(H, g, p)  # [newton] H⁻¹g
        else:
            d = g  # [gradient]
        yield w, p, g, d
        η = controller.select_rate(w, d)  # as given, or halved until log P increases
        w = w + η * d  # [gradient, newton]


TEXTBOOK = (softmax, compute_log_likelihood, compute_hessian, maximise_likelihood)
