"""Classification metrics: the confusion matrix at one threshold, and the ROC curve over all thresholds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .run import Floats, Ints


@dataclass(frozen=True)
class Confusion:
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @property
    def precision(self) -> float | None:
        """The fraction of predicted positives that are correct; None if there are none."""
        predicted_count = self.true_positives + self.false_positives
        return self.true_positives / predicted_count if predicted_count else None

    @property
    def recall(self) -> float | None:
        """The fraction of positive points that are predicted positive; None if there are none."""
        positive_count = self.true_positives + self.false_negatives
        return self.true_positives / positive_count if positive_count else None

    @property
    def accuracy(self) -> float:
        correct = self.true_positives + self.true_negatives
        return correct / (correct + self.false_positives + self.false_negatives)


@dataclass(frozen=True)
class Roc:
    """A ROC curve from (0, 0) to (1, 1). Entry i predicts positive where score ≥ `thresholds[i]`."""

    false_positive_rates: Floats
    true_positive_rates: Floats
    thresholds: Floats

    @property
    def auc(self) -> float:
        """The area under the curve: the probability that a positive point scores above a negative one."""
        return float(np.trapezoid(self.true_positive_rates, self.false_positive_rates))


def predict_class_indices(f: Floats) -> Ints:
    """Return each point's class index: the argmax of 2-D scores `f`, or 1 where 1-D `f` is positive."""
    return f.argmax(axis=1) if f.ndim == 2 else (f > 0).astype(np.intp)


def confusion(scores: ArrayLike, t: ArrayLike, threshold: float = 0.5) -> Confusion:
    """Return the confusion matrix of `scores` ≥ `threshold` against the binary labels `t` (n_samples,)."""
    values = checks.validate_numbers(scores, "scores").ravel()
    predicted = values >= checks.validate_numbers(threshold, "threshold")
    positive = checks.validate_binary_labels(t, len(predicted))
    cells = predicted & positive, predicted & ~positive, ~predicted & positive, ~predicted & ~positive
    return Confusion(*(int(cell.sum()) for cell in cells))


def roc(scores: ArrayLike, t: ArrayLike) -> Roc:
    """Return the ROC curve of `scores` against the binary labels `t`, both of shape (n_samples,)."""
    values = checks.validate_numbers(scores, "scores").ravel()
    levels, level_index = np.unique(-values, return_inverse=True)  # highest first
    positive = checks.encode_signs(t, len(level_index)) > 0
    false_rates, true_rates = (
        np.cumsum(np.bincount(level_index + 1, mask)) / mask.sum() for mask in (~positive, positive)
    )
    return Roc(false_rates, true_rates, np.append(np.nextafter(-levels[0], np.inf), -levels))
