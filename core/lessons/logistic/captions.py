"""Logistic regression's formulas and step captions."""

import numpy as np

from ...board.renderer import Arithmetic, Equation
from ...logistic import Step, sigmoid
from ..arithmetic import (
    ABBREVIATED_LENGTH,
    MIN_DIGITS,
    count_distinguishing_digits,
    describe_change,
    format_rounded,
    format_update,
    zero_roundoff,
)
from ..number_format import format_number
from ..settings import SettingValues
from ..shared.linear import LinearClassifier, get_feature_formula


def get_formulas(setting_values: SettingValues) -> tuple[str, str, str]:
    model = r"p = \sigma(f) = 1 / (1 + e^{-f}),\ \ f = \mathbf{w} \cdot \phi"
    likelihood = r"P = \prod p_i^{\,t_i} (1 - p_i)^{1 - t_i}"
    gradient = r"\mathbf{g} = \sum (t_i - p_i)\, \phi_i"
    if setting_values["class_count"] > 2:
        model = r"p_k = e^{f_k} / \textstyle\sum_j e^{f_j},\ \ f_k = \mathbf{w}_k \cdot \phi"
        likelihood = r"P = \prod_i \prod_k p_{ik}^{\,t_{ik}}"
        gradient = r"\mathbf{g}_k = \sum (t_{ik} - p_{ik})\, \phi_i"
    if not setting_values["penalty"]:
        return model, likelihood, gradient + r",\ \ " + get_feature_formula(setting_values)
    likelihood = r"\log P - \tfrac{\lambda}{2} (w_1^2 + w_2^2 + \cdots)"
    return model, likelihood, gradient + r" - \lambda\, (0, w_1, w_2, \dots)"


def _get_displayed_loss(step: Step) -> float:
    """Return the loss, or 0 below 1e-6: on separable classes it decreases without end."""
    return -step.objective if step.objective < -1e-6 else 0.0


def get_caption(lesson: LinearClassifier[Step], step: Step) -> str:
    if step.number == 0:
        return lesson.translate("start" if step.working.any() else "start_at_zero")
    previous = lesson.steps[step.number - 1]
    trend, losses = describe_change(_get_displayed_loss(previous), _get_displayed_loss(step))
    return lesson.translate(f"loss.{trend}", **losses)


def describe_loss(lesson: LinearClassifier[Step]) -> str:
    return lesson.translate("loss.penalised" if lesson.setting_values["penalty"] else "loss.plain")


def describe_start(lesson: LinearClassifier[Step], step: Step) -> Arithmetic:
    return [
        *lesson.describe_initial_weights(step.working),
        describe_loss(lesson),
        Equation(f"{lesson.translate('loss.name')} = {format_rounded(_get_displayed_loss(step))}"),
    ]


def describe_update(
    lesson: LinearClassifier[Step], previous: Step, step: Step, class_index: int
) -> Arithmetic:
    """Describe the update of `class_index`'s weights."""
    old, direction, new = (
        np.atleast_2d(values)[class_index]
        for values in (previous.working, step.change / step.rate, step.working)
    )
    w = lesson.format_class_symbol("w", class_index)
    # The last steps would need many digits, for a change that is invisible on the board.
    is_visible = count_distinguishing_digits(old[:ABBREVIATED_LENGTH], new[:ABBREVIATED_LENGTH]) == MIN_DIGITS
    if not (is_visible and (terms := format_update(old, step.rate, direction, new))):
        weights = format_rounded(zero_roundoff(new), abbreviate=True)
        return [lesson.translate("update.negligible"), Equation(f"{w} = {weights}")]
    rule = f"{w} ← {w} + η·{'H⁻¹g' if step.kind == 'newton' else 'g'}"
    class_note = lesson.translate("multiclass.largest_update", name=lesson.get_class_name(class_index))
    return [
        lesson.translate(f"update.{step.kind}"),
        *([class_note] if lesson.is_multiclass else []),
        Equation(rule + " = {before} + {rate} × {direction} = {after}".format(**terms)),
    ]


def describe_largest_residual(lesson: LinearClassifier[Step], row: int, log_odds: float) -> Arithmetic:
    """Describe t − p of the training point `row`, unless it rounds to 0. `log_odds` is of its true class."""
    k = lesson.class_indices[row]
    t = 1 if lesson.is_multiclass else k
    p = round(float(sigmoid(log_odds if t else -log_odds)), 3)
    if p == t:
        return []
    key = "multiclass.largest_residual" if lesson.is_multiclass else "largest_residual"
    return [
        lesson.translate(key, index=lesson.split.get_point_number(row), name=lesson.get_class_name(k)),
        Equation(f"t − p = {t} − {format_number(p)} = {format_number(t - p)}"),
    ]


def describe_threshold(lesson: LinearClassifier[Step], threshold: float) -> Arithmetic:
    """Give the value of f at which p equals `threshold`."""
    odds = f"{format_number(threshold)} / {format_number(1 - threshold)}"
    return [
        lesson.translate("threshold.boundary", threshold=format_number(threshold)),
        Equation(f"ln({odds}) = {format_rounded(np.log(threshold / (1 - threshold)))}"),
        lesson.translate("threshold.score"),
    ]


def format_probability(p: float, threshold: float) -> str:
    """Format `p` with 3 decimals, or with more if it would round to the other side of `threshold`."""
    decimals = next((n for n in range(3, 16) if (round(p, n) >= threshold) == (p >= threshold)), 16)
    return f"{p:.{decimals}f}"
