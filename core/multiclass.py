"""The perceptron for three or more classes: each class has its own weights, and the largest f wins.

Model       f_k = w_k·φ with φ = (1, x, y, …); the class is the k whose f_k is largest
Criterion   E = Σ f_r − f_t over the misclassified points, where r is the other class with the largest f
Fit         w_t ← w_t + η·φ and w_r ← w_r − η·φ for one misclassified point
"""

from collections.abc import Callable, Iterator

import numpy as np

from .numerics.tolerance import ZeroTolerance
from .run import Floats, Ints

Selector = Callable[[np.ndarray, int], int]  # mask of misclassified points, previous index -> next index


def compute_margins(f: Floats, t: Ints) -> tuple[Floats, Ints]:
    """Return f_t − f_r and the best other class r for each point. `f` has shape (n_samples, n_classes)."""
    rows = np.arange(len(t))
    other_scores = np.where(t[:, None] == np.arange(f.shape[1]), -np.inf, f)
    r = other_scores.argmax(axis=1)  # [start]
    return f[rows, t] - f[rows, r], r  # [start]


def update_weights(
    φ: Floats, t: Ints, w: Floats, η: float, select: Selector, tolerance: ZeroTolerance
) -> Iterator[tuple[Floats, int, float, int]]:
    """Yield w, the error count, E and the last updated point. `w` has a row per class; `t` is 0, 1, …"""
    i = -1
    while True:
        margins, r = compute_margins(φ @ w.T, t)  # [start]
        misclassified = margins <= tolerance.get_error_bound(w)  # [start] a tie is an error
        E = -np.sum(np.minimum(margins, 0))  # [start]
        yield w, int(np.count_nonzero(misclassified)), abs(float(E)), i
        if not misclassified.any():
            return
        i, w = select(misclassified, i), w.copy()  # [step]
        w[t[i]] += η * φ[i]  # [step] towards the true class
        w[r[i]] -= η * φ[i]  # [step] and away from the best other class


TEXTBOOK = (compute_margins, update_weights)
