"""The lessons in a Jupyter notebook. docs/notebook.md shows how to use them."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ..text import translate

if TYPE_CHECKING:
    from .live import LiveBoard


def has_widgets() -> bool:
    return find_spec("anywidget") is not None


def board(
    subject: Any,
    points: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    *,
    rule: Callable[..., ArrayLike] | None = None,
    language: str = "en",
    **settings: Any,
) -> LiveBoard:
    """Return an interactive board for a lesson or a scikit-learn estimator.

    Parameters
    ----------
    subject : str or estimator
        A lesson's name, or an estimator with `fit` and `predict`.
    points : array-like of shape (n_samples, 2), optional
        For a curve, the columns are x and t; or pass x here and t as `labels`.
    labels : array-like of shape (n_samples,), optional
    rule : callable, optional
        An update rule to compare with the lesson's. For "line" and "logistic", `rule(w, phi, t, rate)`
        returns w, and `phi` has a row (1, x, …) per point. For "perceptron", `phi` and `t` are those of
        one misclassified point. For "kmeans", `rule(centres, points)` returns the centres.
    language : {"en", "ja"}
    **settings
        Initial values of the lesson's settings.
    """
    if not has_widgets():
        raise ModuleNotFoundError(translate("notebook.needs_extra"), name="anywidget")
    from .live import LiveBoard

    return LiveBoard(subject, points, labels, rule, language, settings)
