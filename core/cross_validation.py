"""Cross-validation: evaluate a classifier on unseen points, using every point once as a test point.

Split the points into folds. For each fold, fit to the other folds and count the correct predictions in it.
The fraction of correct predictions over all folds estimates the accuracy on new points.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .errors import InputError
from .run import Floats, Ints, Run
from .splitting import tickets

FitFunction = Callable[[Floats, Ints], Run[Any]]
DEFAULT_FOLDS = 5


def split_folds(t: Ints, folds: int = DEFAULT_FOLDS) -> list[np.ndarray]:
    """Return a boolean mask of the points in each fold, given the class indices `t`."""
    fold = tickets(t) % folds  # [step] round-robin within each class
    return [fold == k for k in np.unique(fold)]


def count_correct(model: Any, x: Floats, t: Ints) -> tuple[int, int]:
    """Return the number of points that `model` classifies correctly, and the number of points."""
    return int(np.sum(model.predict(x) == t)), len(t)  # [step]


def evaluate_folds(
    fit: FitFunction, x: Floats, t: Ints, folds: int = DEFAULT_FOLDS
) -> Iterator[tuple[int, int]]:
    for test_mask in split_folds(t, folds):
        model = fit(x[~test_mask], t[~test_mask]).last  # [step]
        yield count_correct(model, x[test_mask], t[test_mask])


def pool_accuracy(counts: list[tuple[int, int]]) -> float:
    correct, total = np.sum(counts, axis=0)  # [step]
    return float(correct / total)  # [step]


TEXTBOOK = (split_folds, count_correct, evaluate_folds, pool_accuracy)


def can_cross_validate(t: Ints) -> bool:
    """Return whether two classes remain in the training set, whichever fold is held out."""
    return bool(np.sum(np.bincount(t) >= 2) >= 2)


def accuracy(fit: FitFunction, points: ArrayLike, labels: ArrayLike, folds: int = DEFAULT_FOLDS) -> float:
    """Return the cross-validated accuracy of a classifier, from 0 to 1.

    `fit` is a function such as `logistic.fit` or `partial(neighbours.fit, k=5)`. `points` has shape
    (n_samples, n_features), `labels` has shape (n_samples,), and `folds` is at least 2.
    """
    x = checks.validate_points(points)
    _, t = checks.encode_labels(labels, len(x))
    if not can_cross_validate(t):
        detail = f"labels has the class sizes {np.bincount(t)}"
        raise InputError("fit.too_few_for_cross_validation", detail=detail)
    return pool_accuracy(list(evaluate_folds(fit, x, t, checks.validate_integer("folds", folds, 2))))
