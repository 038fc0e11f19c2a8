"""The perceptron: find a line that separates two classes, by updating on one misclassified point at a time.

Model       f = w·φ with φ = (1, x, y, …); the class is +1 where f > 0, and −1 where f < 0
Criterion   E = Σ −f·t over the misclassified points; f = 0 counts as misclassified
Fit         w ← w + η·t·φ for one misclassified point
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from . import checks, multiclass
from .multiclass import Selector
from .numerics.scaling import Scaling
from .numerics.separability import is_separable
from .numerics.tolerance import ZeroTolerance
from .run import Floats, Run, StepGenerator, Stop, run_to_end
from .scores import predict_class_indices
from .utils.recording import record_arguments


def update_weights(
    φ: Floats, t: Floats, w: Floats, η: float, select: Selector, tolerance: ZeroTolerance
) -> Iterator[tuple[Floats, int, float, int]]:
    """Yield w, the error count, E and the last updated point. Each row of `φ` is a point's (1, x, y, …)."""
    i = -1
    while True:
        ft = (φ @ w) * t  # [start] positive where a point is classified correctly
        misclassified = ft <= tolerance.get_error_bound(w)  # [start] f·t ≤ 0, up to rounding
        E = -np.sum(np.minimum(ft, 0))  # [start] only the misclassified points contribute
        yield w, int(np.count_nonzero(misclassified)), abs(float(E)), i
        if not misclassified.any():
            return
        i = select(misclassified, i)  # [step]
        w = w + η * t[i] * φ[i]  # [step]


def select_next_error(misclassified: np.ndarray, previous_index: int) -> int:
    """Return the index of the first misclassified point after `previous_index`, wrapping around."""
    remaining = misclassified[previous_index + 1 :]
    return int(previous_index + 1 + remaining.argmax() if remaining.any() else misclassified.argmax())


TEXTBOOK = (update_weights, select_next_error)


@dataclass(frozen=True)
class Step:
    number: int
    weights: Floats  # (w0, w1, …) in the data's units; with more than two classes, one row per class
    working: Floats  # the same line for the points after `scaling`, on which the algorithm operates
    scaling: Scaling
    mistakes: int
    error: float  # E
    corrected: int | None  # the index of the point that this update used; None at the start
    f_before: float | None  # f at that point before the update; with more classes, f_t − f_r
    classes: np.ndarray  # the sorted labels. Of two, the second has t = +1

    def predict(self, points: ArrayLike) -> np.ndarray:
        """Return the label for each row of `points`."""
        φ = self.scaling.build_design_matrix(checks.validate_points(points, len(self.scaling.centre)))
        return self.classes[predict_class_indices(φ @ self.working.T)]


@record_arguments
@run_to_end
def fit(
    points: ArrayLike,
    labels: ArrayLike,
    *,
    rate: float = 1.0,
    start: str | ArrayLike = "zero",
    order: str = "fixed",
    standardise: bool = True,
    max_steps: int = 10_000,
    patience: int = 300,
    seed: int = 0,
) -> StepGenerator[Step]:
    """Train a perceptron. More than two classes use multiclass.py.

    Parameters
    ----------
    points : array-like of shape (n_samples, n_features)
    labels : array-like of shape (n_samples,)
        Class labels of any sortable type.
    rate : float
        Learning rate η.
    start : {"zero", "random"} or array-like of shape (n_features + 1,) or (n_classes, n_features + 1)
        Initialisation method, or initial weights in the data's units, with w0 first.
    order : {"fixed", "shuffled"}
        Whether misclassified points are selected cyclically or at random.
    standardise : bool
        Whether to fit on the z-scores of `points`.
    max_steps : int
        Maximum number of updates.
    patience : int
        Number of updates after which the run continues only if the classes are linearly separable.
    seed : int

    Returns
    -------
    Run[Step]
        The start, then one step for each update.
    """
    x = checks.validate_points(points)
    classes, k = checks.encode_labels(labels, len(x))
    rate, rng = checks.validate_rate(rate), checks.create_rng(seed)
    shuffled = checks.validate_choice("order", order, ("fixed", "shuffled")) == "shuffled"
    max_steps = checks.validate_integer("max_steps", max_steps, 0)
    patience = min(checks.validate_integer("patience", patience, 0), max_steps)

    scaling = Scaling.from_points(x, standardise)
    φ, w_start = scaling.build_design_matrix(x), _initialise_weights(start, x, len(classes), scaling, rng)
    tolerance = ZeroTolerance(φ, scaling.rounding_error, rate)
    select = (lambda mask, _: int(rng.choice(np.flatnonzero(mask)))) if shuffled else select_next_error

    if len(classes) == 2:
        updates = update_weights(φ, 2.0 * k - 1, w_start, rate, select, tolerance)
    else:
        updates = multiclass.update_weights(φ, k, w_start, rate, select, tolerance)

    steps: list[Step] = []
    for w, mistakes, E, i in islice(updates, max_steps + 1):
        corrected = f_before = None
        if steps:
            f = φ[i] @ steps[-1].working.T
            f = float(f if len(classes) == 2 else f[k[i]] - np.delete(f, k[i]).max())
            corrected, f_before = i, f if abs(f) > tolerance.get_error_bound(steps[-1].working) else 0.0
            w = tolerance.snap_to_zero(w)
        weights = scaling.unscale_weights(w)
        steps.append(Step(len(steps), weights, w, scaling, mistakes, E, corrected, f_before, classes))
        yield steps[-1]
        if mistakes == 0:
            return Stop.CONVERGED
        if steps[-1].number == patience and not is_separable(x, k):
            return Stop.NOT_SEPARABLE
    return Stop.STEP_LIMIT


def best(run: Run[Step]) -> Step:
    """Return the earliest step with the fewest mistakes: the line to keep if `run` cannot converge."""
    return min(run.steps, key=lambda step: step.mistakes)


def _initialise_weights(
    start: str | ArrayLike, x: Floats, class_count: int, scaling: Scaling, rng: np.random.Generator
) -> Floats:
    if not isinstance(start, str):
        return scaling.scale_weights(checks.validate_weights(start, x.shape[1] + 1, class_count))
    class_shape = () if class_count == 2 else (class_count,)
    if checks.validate_choice("start", start, ("zero", "random")) == "zero":
        return np.zeros((*class_shape, x.shape[1] + 1))
    normal = np.round(rng.normal(size=(*class_shape, x.shape[1])), 2)
    anchor = scaling.apply(x[rng.integers(len(x), size=3)]).mean(axis=0)  # the line passes through it
    return np.insert(normal, 0, -normal @ anchor, axis=-1)
