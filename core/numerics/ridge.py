"""The normal equations of least squares with a ridge penalty."""

import numpy as np

from ..run import Floats


def solve_ridge(A: Floats, b: Floats, λ: float, P: Floats) -> np.ndarray:
    """Solve (A + λ·PᵀP)·w = b for w.

    The entries of `P` can be so large that `A` would be lost in that sum, so this uses matrix square roots.
    """
    root = np.linalg.cholesky(A)
    q, r = np.linalg.qr(np.vstack([root.T, np.sqrt(λ) * P]))
    return np.linalg.solve(r, np.linalg.solve(root, b) @ q[: len(b)])
