"""Lessons that run a student's update rule beside their own, and compare the two at every step."""

import inspect
import reprlib
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from msgspec import structs

from .. import checks, line, logistic, perceptron
from ..board.layers import Layer, Path
from ..board.renderer import Arithmetic, Equation, Series
from ..board.scene import join_sentences
from ..board.view import View
from ..errors import InputError
from ..lessons.arithmetic import format_rounded
from ..lessons.kmeans.drawing import get_centroid_name
from ..lessons.kmeans.lesson import KMeansLesson
from ..lessons.lesson import Lesson
from ..lessons.line.lesson import LineLesson
from ..lessons.logistic.lesson import LogisticLesson
from ..lessons.number_format import SIGNIFICANT_DIGITS, format_number, format_vector
from ..lessons.perceptron.lesson import PerceptronLesson
from ..lessons.settings import never
from ..numerics.tolerance import ZeroTolerance
from ..run import Floats
from . import user_code

RULE_COLOUR = "c3"
MAX_CHART_RATIO = 3
RATE_FACTOR = 0.5
CLASSIFIER_SETTINGS = ("rate", "degree", "held_out", "measure", "curves", "max_steps")
STEP_TOLERANCE, VALUE_TOLERANCE = 1e-6, 1e-11  # relative to the update, and to the parameters


@dataclass(frozen=True)
class Comparison:
    agrees: bool
    message: str
    step: int | None = None  # the first step at which the rule differs or fails
    yours: Floats | None = None  # the rule's result at that step
    ours: Floats | None = None
    steps: list[Any] = field(default_factory=list, repr=False)  # the rule's run

    def __repr__(self) -> str:
        return self.message


class RuleLesson(Lesson[Any]):
    """While the rule agrees, it continues from the reference values, so that rounding cannot accumulate."""

    rule: ClassVar[Callable[..., Any]]
    rule_parameters: ClassVar[tuple[str, ...]] = ("w", "phi", "t", "rate")
    # The settings under which the rule's arguments determine the reference step. Others keep their defaults.
    compatible_settings: ClassVar[tuple[str, ...]]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.comparison = self.finish_fit()._compare_runs()

    @abstractmethod
    def get_rule_arguments(self, rule_step: Any, reference: Any, agreed: bool) -> tuple[Any, ...] | None:
        """Return the arguments that advance `rule_step` to match the step `reference`; None to skip."""

    def compute_step_fields(self, working: Floats) -> dict[str, Any]:
        """Return the step fields that the criterion chart reads, for the scaled weights `working`."""
        return {}

    def create_rule_step(self, reference: Any, working: Floats) -> Any:
        weights = reference.scaling.unscale_weights(working)
        return replace(reference, working=working, weights=weights, **self.compute_step_fields(working))

    def describe_difference(self, reference: Any, actual: Floats) -> list[str]:
        previous = self.steps[reference.number - 1].working
        values = _format_distinct(actual, reference.working) | {"previous": format_vector(previous)}
        sentences = [self.translate("/notebook.rule.differs", step=reference.number, **values)]
        actual_change, expected_change = actual - previous, reference.working - previous
        ratio = np.vdot(actual_change, expected_change) / (np.vdot(expected_change, expected_change) or 1)
        if not actual_change.any():
            sentences.append(self.translate("/notebook.rule.unchanged"))
        elif np.allclose(actual_change, ratio * expected_change, rtol=1e-5, atol=0):
            key = "opposite" if np.isclose(ratio, -1) else "scaled"
            sentences.append(self.translate(f"/notebook.rule.{key}", ratio=format_vector([ratio])[1:-1]))
        return sentences

    def describe_rule_step(self, step: Any) -> Arithmetic:
        weights = format_rounded(step.working, SIGNIFICANT_DIGITS, abbreviate=True)
        return [self.translate("/notebook.rule.current_weights"), Equation(f"w = {weights}")]

    @cached_property
    def phi(self) -> Floats:
        inputs = self.training_features if hasattr(self, "training_features") else self.points.xy[:, :1]
        return self.steps[0].scaling.build_design_matrix(inputs)

    def _compare_runs(self) -> Comparison:
        if len(self.points.present_labels) > 2:
            return Comparison(False, self.translate("/notebook.rule.two_classes"))
        steps, sentences, mismatch = [self.steps[0]], list[str](), dict[str, Any]()
        for previous, reference in zip(self.steps, self.steps[1:], strict=False):
            try:
                actual = self._advance_rule(steps[-1], reference, agreed=not mismatch)
            except InputError as error:
                sentences += self._describe_failure(error)
                mismatch = mismatch or {"step": reference.number, "ours": reference.working}
                break
            if not mismatch and not _is_close(actual, reference.working, previous.working):
                sentences += self.describe_difference(reference, actual)
                mismatch = {"step": reference.number, "yours": actual, "ours": reference.working}
            if mismatch and np.abs(actual).max() > checks.MAX_MAGNITUDE:
                sentences.append(self.translate("/notebook.rule.diverged", step=reference.number))
                break
            steps.append(self.create_rule_step(reference, actual) if mismatch else reference)
        if mismatch:
            return Comparison(False, join_sentences(sentences, self.language), steps=steps, **mismatch)
        was_called = len(steps) > 1
        if was_called and "rate" in self.rule_parameters and (rate_mismatch := self._check_other_rate()):
            return replace(rate_mismatch, steps=steps)
        key = "/notebook.rule.agrees" if was_called else "/notebook.rule.untried"
        return Comparison(was_called, self.translate(key, count=len(steps) - 1), steps=steps)

    def _check_other_rate(self) -> Comparison | None:
        """Repeat step 1 at another rate, since a rule that ignores `rate` agrees when it is 1."""
        previous, reference = self.steps[:2]
        *arguments, rate = self.get_rule_arguments(previous, reference, True) or ()
        expected = previous.working + RATE_FACTOR * (reference.working - previous.working)
        try:
            actual = self._call_rule([*arguments, RATE_FACTOR * rate], reference)
        except InputError as error:
            message = join_sentences(self._describe_failure(error), self.language)
            return Comparison(False, message, reference.number, ours=expected)
        if _is_close(actual, expected, previous.working):
            return None
        rates = {"rate": format_number(rate), "other": format_number(RATE_FACTOR * rate)}
        message = self.translate("/notebook.rule.other_rate", **rates, **_format_distinct(actual, expected))
        return Comparison(False, message, reference.number, actual, expected)

    def _advance_rule(self, rule_step: Any, reference: Any, agreed: bool) -> Floats:
        arguments = self.get_rule_arguments(rule_step, reference, agreed)
        return rule_step.working if arguments is None else self._call_rule(arguments, reference)

    def _call_rule(self, arguments: Sequence[Any], reference: Any) -> Floats:
        copies = [argument.copy() if isinstance(argument, np.ndarray) else argument for argument in arguments]
        with user_code.capture_errors("notebook.rule.raised", step=reference.number):
            result = type(self).rule(*copies)
        return self._validate_result(result, reference)

    def _validate_result(self, result: Any, reference: Any) -> Floats:
        context = {
            "step": reference.number,
            "name": self.rule_parameters[0],
            "shape": reference.working.shape,
        }
        if result is None:
            raise InputError("notebook.rule.returned_none", **context)
        try:
            values = checks.validate_unmasked(result)
        except InputError:
            values = np.array(None)
        if values.dtype.kind not in "iuf":
            raise InputError("notebook.rule.not_numbers", returned=reprlib.repr(result), **context)
        if values.shape != reference.working.shape:
            raise InputError("notebook.rule.shape", actual=values.shape, **context)
        if not np.isfinite(values).all():
            raise InputError(f"notebook.rule.not_finite.{self.rule_parameters[0]}", **context)
        return values.astype(float)

    def _describe_failure(self, error: InputError) -> list[str]:
        source = user_code.find_error_line(type(self).rule, error.__cause__)
        location = [self.translate("/notebook.rule.line", line=source)] if source else []
        return [error.sentence(self.language), *location]

    def get_rule_step(self, step: Any) -> Any:
        """Return the rule's step with the number of `step`, or None if the rule failed before it."""
        steps = self.comparison.steps
        return steps[step.number] if step.number < len(steps) else None

    def draw_overlay(self, step: Any, view: View) -> list[Layer]:
        outline = self.draw_outline(rule_step, view) if (rule_step := self.get_rule_step(step)) else []
        return [*super().draw_overlay(step, view), *map(_apply_rule_style, outline)]

    def get_arithmetic(self, step: Any) -> Arithmetic:
        rule_step = self.get_rule_step(step)
        differs = rule_step and rule_step is not step
        return super().get_arithmetic(step) + (self.describe_rule_step(rule_step) if differs else [])

    def get_reference_series(self, metric: str) -> list[Series]:
        """Add the rule's series, clipped so that a diverging rule does not flatten the reference curve."""
        get_value, name = self.get_metrics()[metric], self.translate("/notebook.rule.yours")
        values = np.array([*map(get_value, self.comparison.steps)])
        ceiling = MAX_CHART_RATIO * max(map(get_value, self.steps))
        clipped = np.where(np.append(0, values[:-1]) > ceiling, np.nan, np.minimum(values, ceiling))
        series = Series(name, np.arange(len(values)), clipped[: len(values)], RULE_COLOUR, "dash")
        return [*super().get_reference_series(metric), series]

    def get_footnote(self) -> str:
        return f"{self.translate('/notebook.rule.legend')} {super().get_footnote()}".strip()


def _is_close(actual: Floats, expected: Floats, previous: Floats) -> bool:
    change, magnitude = np.abs(expected - previous).max(), np.abs([expected, previous]).max()
    return bool(np.abs(actual - expected).max() <= STEP_TOLERANCE * change + VALUE_TOLERANCE * magnitude)


def _format_distinct(actual: Floats, expected: Floats) -> dict[str, str]:
    precisions = range(SIGNIFICANT_DIGITS, 17)
    digits = next((n for n in precisions if format_vector(actual, n) != format_vector(expected, n)), 17)
    return {"actual": format_vector(actual, digits), "expected": format_vector(expected, digits)}


def _apply_rule_style(layer: Any) -> Layer:
    style = {"dash": "dash", "width": 4} if isinstance(layer, Path) else {"hollow": True, "size": 32}
    key = layer.transition_key and f"rule {layer.transition_key}"
    return structs.replace(layer, colour=RULE_COLOUR, transition_key=key, **style)


class LineRuleLesson(RuleLesson, LineLesson):
    compatible_settings = ("rate", "surface", "squares", "max_steps")

    def get_rule_arguments(self, rule_step: Any, reference: Any, agreed: bool) -> tuple[Any, ...]:
        return rule_step.working, self.phi, self.t, reference.rate

    def compute_step_fields(self, working: Floats) -> dict[str, Any]:
        _, error, gradient = next(line.run_gradient_descent(self.phi, self.t, working, 0))
        return {"error": error, "gradient": gradient}


class PerceptronRuleLesson(RuleLesson, PerceptronLesson):
    compatible_settings = (*CLASSIFIER_SETTINGS, "start", "order", "vectors", "seed")

    @cached_property
    def signs(self) -> Floats:
        return 2.0 * self.class_indices - 1

    @cached_property
    def tolerance(self) -> ZeroTolerance:
        return ZeroTolerance(self.phi, self.steps[0].scaling.rounding_error, self.setting_values["rate"])

    def select_next_error(self, rule_step: Any) -> int | None:
        """Return the rule's next misclassified point, for use after it has departed from the reference."""
        w = rule_step.working
        errors = self.phi @ w * self.signs <= self.tolerance.get_error_bound(w)
        return perceptron.select_next_error(errors, rule_step.corrected) if errors.any() else None

    def get_rule_arguments(self, rule_step: Any, reference: Any, agreed: bool) -> tuple[Any, ...] | None:
        i = self.corrected = reference.corrected if agreed else self.select_next_error(rule_step)
        rate = self.setting_values["rate"]
        return None if i is None else (rule_step.working, self.phi[i], self.signs[i], rate)

    def compute_step_fields(self, working: Floats) -> dict[str, Any]:
        updates = perceptron.update_weights(
            self.phi, self.signs, working, 0, perceptron.select_next_error, self.tolerance
        )
        _, mistakes, error, _ = next(updates)
        return {"mistakes": mistakes, "error": error, "corrected": self.corrected}

    def describe_difference(self, reference: Any, actual: Floats) -> list[str]:
        i = reference.corrected
        values = {"phi": format_vector(self.phi[i]), "t": format_vector([self.signs[i]])[1:-1]}
        sentences = super().describe_difference(reference, actual)
        return [*sentences, self.translate("/notebook.rule.point", **values)]


class LogisticRuleLesson(RuleLesson, LogisticLesson):
    compatible_settings = (*CLASSIFIER_SETTINGS, "auto_rate", "race", "perceptron", "sigma", "threshold")

    def get_rule_arguments(self, rule_step: Any, reference: Any, agreed: bool) -> tuple[Any, ...]:
        return rule_step.working, self.phi, self.class_indices.astype(float), reference.rate

    def compute_step_fields(self, working: Floats) -> dict[str, Any]:
        log_p = logistic.compute_log_likelihood(self.phi @ working, self.class_indices.astype(float))
        return {"log_likelihood": log_p, "objective": log_p}


class KMeansRuleLesson(RuleLesson, KMeansLesson):
    rule_parameters = ("centres", "points")
    compatible_settings = ("k", "start", "seed")

    def get_rule_arguments(self, rule_step: Any, reference: Any, agreed: bool) -> tuple[Any, ...] | None:
        """Call the rule only on "move" steps: it computes a round, which the lesson shows as two steps."""
        is_move = reference.kind == "move"
        return (rule_step.working, self.transform_points(self.points.xy)) if is_move else None

    def create_rule_step(self, reference: Any, working: Floats) -> Any:
        costs = self.similarity.compute_cost_matrix(self.transform_points(self.points.xy), working)
        labels = costs.argmin(axis=0)
        sizes, objective = np.bincount(labels, minlength=len(working)), float(costs.min(axis=0).sum())
        return replace(reference, working=working, labels=labels, sizes=sizes, objective=objective)

    def describe_difference(self, reference: Any, actual: Floats) -> list[str]:
        j = int(np.abs(actual - reference.working).max(axis=1).argmax())
        previous = self.get_previous_step(reference).working[j]
        values = {"name": get_centroid_name(j), "previous": format_vector(previous)}
        values |= _format_distinct(actual[j], reference.working[j])
        reseeded = [self.translate("/notebook.rule.reseeded")] if j in reference.reseeded else []
        return [self.translate("/notebook.rule.centre_differs", step=reference.number, **values), *reseeded]

    def describe_rule_step(self, step: Any) -> Arithmetic:
        centres = [
            Equation(f"{get_centroid_name(j)} = {format_vector(m)}") for j, m in enumerate(step.working)
        ]
        return [self.translate("/notebook.rule.current_centres"), *centres]


RULE_LESSONS: dict[str, type[RuleLesson]] = {
    lesson_class.name: lesson_class
    for lesson_class in (LineRuleLesson, PerceptronRuleLesson, LogisticRuleLesson, KMeansRuleLesson)
}


def create_rule_lesson(name: object, rule: Callable[..., Any]) -> type[Lesson[Any]]:
    if not isinstance(name, str) or name not in RULE_LESSONS:
        raise InputError(
            "notebook.rule.unsupported_lesson", options=[*RULE_LESSONS], value=reprlib.repr(name)
        )
    base = RULE_LESSONS[name]
    try:
        inspect.signature(rule).bind(*base.rule_parameters)
    except TypeError:
        values = {"parameters": ", ".join(base.rule_parameters), "name": base.rule_parameters[0]}
        value = getattr(rule, "__name__", None) or reprlib.repr(rule)
        raise InputError("notebook.rule.signature", value=value, **values) from None
    except ValueError:
        pass  # a compiled function may have no signature
    compatible = base.compatible_settings
    settings = tuple(
        setting if setting.name in compatible else replace(setting, enabled_when=never)
        for setting in base.settings
    )
    # The experiments' answers describe the lesson without a rule.
    return type(base.__name__, (base,), {"rule": staticmethod(rule), "settings": settings, "experiments": ()})
