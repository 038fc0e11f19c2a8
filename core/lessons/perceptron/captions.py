"""The perceptron's captions, arithmetic and quiz prompt."""

import numpy as np

from ...board.renderer import Arithmetic, Equation
from ...perceptron import Step
from ..arithmetic import format_rounded, format_update, zero_roundoff
from ..shared.linear import LinearClassifier


def get_caption(lesson: LinearClassifier[Step], step: Step) -> str:
    if step.corrected is None:
        if lesson.manual_weights is not None and step.working.any():
            return lesson.translate("start_manual")
        return lesson.translate("start" if step.working.any() else "start_at_zero")
    key = "mistake" if step.mistakes else "last_mistake"
    return lesson.translate(key, index=lesson.split.get_point_number(step.corrected), count=step.mistakes)


def describe_error(lesson: LinearClassifier[Step], step: Step) -> Arithmetic:
    error = zero_roundoff(step.error, np.abs(step.working).max())
    if not step.mistakes:
        key = "no_errors"
    else:
        key = "errors" if error else "multiclass." * lesson.is_multiclass + "ties"
    return [lesson.translate(key, count=step.mistakes), Equation(f"E = {format_rounded(error)}")]


def describe_update(lesson: LinearClassifier[Step], step: Step, row: int) -> Arithmetic:
    """Describe the correction of the training point `row`, which led to `step`."""
    before, after, rate = lesson.steps[step.number - 1].working, step.working, lesson.setting_values["rate"]
    k = lesson.class_indices[row]
    phi = step.scaling.build_design_matrix(lesson.training_features[[row]])[0]
    f = format_rounded(zero_roundoff(step.f_before or 0, np.abs(before * phi).max()))
    if lesson.is_multiclass:
        r = int(np.argmin(after[:, 0] - before[:, 0]))
        name, rival = lesson.get_class_name(k), lesson.get_class_name(r)
        cause: Arithmetic = [
            lesson.translate("multiclass.cause", name=name, rival=rival),
            Equation(f"f({name}) − f({rival}) = {f}"),
        ]
        terms = format_update(before[k], rate, phi, after[k])
        template = "w({name}) ← w({name}) + η·φ = {before} + {rate} × {direction} = {after}"
        rival_weights = format_rounded(zero_roundoff(after[r]), abbreviate=True)
        equations = terms and [
            Equation(template.format(name=name, **terms)),
            Equation(f"w({rival}) ← w({rival}) − η·φ = {rival_weights}"),
        ]
    else:
        cause = [lesson.translate("cause", t="+1" if k else "−1", f=f)]
        terms = format_update(before, rate * (2 * k - 1), phi, after)
        template = "w ← w + η·t·φ = {before} + {rate} × {sign} × {direction} = {after}"
        equations = terms and [Equation(template.format(sign="1" if k else "(−1)", **terms))]
    if not equations:
        return [*cause, lesson.translate("/lesson.negligible_update")]
    return [*cause, lesson.translate("update"), *equations]


def get_question_prompt(lesson: LinearClassifier[Step], step: Step, next_step: Step) -> str:
    """Name the point of the next correction, which the board does not show.

    For one straight boundary, also give the change of f, from which the answer can be computed.
    """
    assert next_step.corrected is not None
    values = {
        "index": lesson.split.get_point_number(next_step.corrected),
        "point": format_rounded(lesson.training_set.xy[next_step.corrected]),
    }
    if not lesson.has_straight_boundary:
        return lesson.translate("question.curved", **values)
    f, change = map(lesson.format_equation, (step.weights, next_step.weights - step.weights))
    return lesson.translate("question.straight", f=f, change=change, **values)
