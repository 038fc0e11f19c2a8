"""The polynomial regression lesson. Its steps are the degrees."""

import dataclasses
from collections.abc import Callable
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ... import datasets, polynomial
from ...board import drawing
from ...board.layers import Layer, Markers, Path
from ...board.renderer import Arithmetic, Handles, Question, Series
from ...board.theme import get_group_colour
from ...board.view import View
from ...polynomial import MAX_DEGREE, Step
from ...run import Floats, Run
from .. import settings
from ..arithmetic import MIN_DIGITS, count_distinguishing_digits, describe_change, format_rounded
from ..capabilities import CompleteLesson, Script, format_call
from ..dataset_groups import CURVES
from ..lesson import Exercise
from ..number_format import add_subscript
from ..settings import DiscreteSlider, MultiSelect, Number, SettingValues, Switch
from ..shared.regression import Regression, get_residual_columns
from ..specification import Experiment
from . import calculations
from .curve_labels import create_curve_labels, estimate_viewport

DEGREES = tuple(map(str, range(MAX_DEGREE + 1)))
NO_COMPARISON: dict[str, object] = {"compare": []}


class PolynomialLesson(Regression[Step], CompleteLesson):
    name = "polynomial"
    dataset_group = CURVES
    source_module = polynomial
    step_label_key = "degree"
    curve_sample_count = 300
    settings = (
        Number("degree", 5, 0, MAX_DEGREE),
        MultiSelect(
            "compare", ["3", "4"], DEGREES, formatter=lambda degree, _: f"M = {degree}", is_display_only=True
        ),
        DiscreteSlider("ridge", 0.0, (0.0, *settings.create_log_scale(-6, 3, (1,)))),
        Switch(
            "truth",
            True,
            enabled_when=lambda setting_values: setting_values["example"] is not None,
            is_display_only=True,
        ),
        Switch("residuals", True, is_display_only=True),
        Switch("beyond", False, is_display_only=True),
        dataclasses.replace(settings.create_seed_setting(), is_display_only=True),  # of the validation folds
    )
    primary_settings = ("degree",)
    experiments = (
        Experiment("overfit", NO_COMPARISON | {"degree": 18}, pinned={"degree": 6}, panel="validation"),
        Experiment(
            "ridge", NO_COMPARISON | {"degree": 18, "ridge": 0.01}, pinned={"ridge": 0.0}, panel="ridge"
        ),
        Experiment("beyond", NO_COMPARISON | {"degree": 8, "beyond": True}),
        Experiment(
            "variance", NO_COMPARISON | {"example": "sine", "degree": 9}, pinned={"degree": 1}, panel="refits"
        ),
    )

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        error = r"E_D = \tfrac12 \sum_n (f(x_n) - t_n)^2"
        solve = r"\Phi^\top \Phi\, \mathbf{w} = \Phi^\top \mathbf{t}, \quad \Phi_{nm} = x_n^m"
        if setting_values["ridge"]:
            error = r"\tfrac12 \sum_n (f(x_n) - t_n)^2 + \tfrac{\lambda}{2} \sum_{m \ge 1} a_m^2"
            solve = r"(\Phi^\top \Phi + \lambda\,\mathrm{diag}(0,1,\dots))\,\mathbf{a} = \Phi^\top \mathbf{t}"
        return r"f(x) = \sum_{m=0}^{M} w_m x^m", error, solve

    @classmethod
    def get_stage_key(cls, stage: str, setting_values: SettingValues) -> str:
        return f"{stage}_ridge" if setting_values["ridge"] and stage != "model" else stage

    def fit(self) -> Run[Step]:
        if self.setting_values["beyond"]:
            self.axes = replace(self.axes, default_bounds=self.points.default_bounds.pad(0.35, 0.5))
        return self.fit_degrees(self.setting_values["degree"])

    def fit_degrees(self, degree: int) -> Run[Step]:
        return polynomial.fit(self.x, self.t, degree, ridge=self.setting_values["ridge"])

    def evaluate_curve(self, step: Step, x: Floats) -> Floats:
        return step.predict(x)

    @cached_property
    def comparison_steps(self) -> list[Step]:
        degrees = sorted(map(int, self.setting_values["compare"]))
        steps = (
            self.fit_degrees(degrees[-1]).steps if max(degrees, default=0) >= len(self.steps) else self.steps
        )
        return [steps[degree] for degree in degrees if degree < len(steps)]

    def generate_sample(self, seed_offset: int = 0, with_noise: bool = True) -> datasets.Dataset:
        """Regenerate the example. A non-zero `seed_offset` gives another sample of it."""
        values = self.setting_values
        generate = datasets.CURVES[self.points.true_function or values["example"]]
        return generate(values["size"], values["noise"] * with_noise, values["sample"] + seed_offset)

    @cached_property
    def true_function(self) -> datasets.Curve | None:
        """The example's generating function, or None once none of the example's points remains."""
        if self.points.true_function is None:
            return None
        dataset = self.generate_sample()
        return dataset.curve if np.isin(dataset.points @ (1, 1j), self.points.xy @ (1, 1j)).any() else None

    @cached_property
    def manual_fit(self) -> Step | None:
        """The polynomial that interpolates the handles."""
        if self.handle_positions is None or not self.has_valid_handles(len(self.steps)):
            return None
        return polynomial.fit(
            self.handle_positions[:, 0], self.handle_positions[:, 1], self.run.last.number
        ).last

    @cached_property
    def manual_error(self) -> float:
        return float(np.sum((self.manual_fit.predict(self.x) - self.t) ** 2)) / 2 if self.manual_fit else 0.0

    def get_handles(self) -> Handles:
        if self.handle_positions is not None and self.manual_fit:
            return Handles(self.handle_positions, "y", is_user_set=True)
        # Chebyshev nodes: with even spacing, moving one handle would make the curve oscillate at the ends.
        bounds, handle_count = self.points.default_bounds, len(self.steps)
        nodes = np.cos(np.pi * (np.arange(handle_count) + 0.5) / handle_count)
        x = bounds.centre[0] - 0.45 * bounds.size[0] * nodes
        return Handles(np.column_stack([x, np.full(handle_count, self.t.mean())]), "y")

    def draw_background(self, view: View) -> list[Layer]:
        if not self.setting_values["beyond"]:
            return []
        _, _, y0, y1 = padded = view.pad(1, 1)
        intervals = (padded.x0, self.x.min()), (self.x.max(), padded.x1)
        rectangles = np.array(
            [[(left, y0), (right, y0), (right, y1), (left, y1)] for left, right in intervals]
        )
        return [Path(drawing.join_polylines(rectangles), "muted", width=0, fill=0.1)]

    def is_manual_step(self, step: Step) -> bool:
        """Return whether the user's curve replaces `step`, as it does step 0 while You try is active."""
        return self.is_manual_fit and self.manual_fit is not None and step.number == 0

    def draw(self, step: Step, view: View) -> list[Layer]:
        is_manual = self.is_manual_step(step)
        curves = (
            {}
            if is_manual
            else {f"M = {step.number}": Path(self.sample_curve(step, view), width=3, transition_key="curve")}
        )
        for i, other in enumerate(self.comparison_steps):
            if other.number < step.number or (step is self.run.last and other.number > step.number):
                curves[f"M = {other.number}"] = Path(
                    self.sample_curve(other, view), get_group_colour(i), width=2
                )
        if self.true_function and self.setting_values["truth"]:
            x = view.sample_x(self.curve_sample_count)
            true_curve = np.column_stack([x, self.true_function(x)])
            curves[self.translate("true_curve")] = Path(true_curve, "muted", width=1.5, dash="dash")
        if self.manual_fit:
            curves[self.translate("manual_curve")] = Path(self.sample_curve(self.manual_fit, view), "accent")
        layers: list[Layer] = [
            *reversed(curves.values()),
            *create_curve_labels(curves, estimate_viewport(view, self.axes.default_bounds), self.points.xy),
        ]
        if self.setting_values["residuals"]:
            residual_segments = self.get_residual_segments(
                self.manual_fit if is_manual and self.manual_fit else step
            )
            layers.insert(0, Path(residual_segments, "rule", width=1.5, transition_key="residuals"))
            if not is_manual:
                point = self.points.xy[[self.find_largest_residual(step)]]
                layers.append(Markers(point, "accent", hollow=True, size=20))
        return layers

    def find_largest_residual(self, step: Step) -> int:
        return int(np.abs(step.predict(self.x) - self.t).argmax())

    def get_errors(self, step: Step) -> tuple[float, float]:
        """Return the training errors of the previous degree and of `step`."""
        previous = self.steps[max(0, step.number - 1)]
        return self.zero_error_roundoff(previous.error), self.zero_error_roundoff(step.error)

    def get_caption(self, step: Step) -> str:
        if self.is_manual_step(step):
            best = polynomial.fit(self.x, self.t, self.run.last.number).last
            error, minimum = (
                format_rounded(self.zero_error_roundoff(value)) for value in (self.manual_error, best.error)
            )
            return self.translate("caption.manual", error=error, minimum=minimum)
        trend, errors = describe_change(*self.get_errors(step))
        return self.translate(f"caption.{trend if step.number else 'constant'}", degree=step.number, **errors)

    def get_arithmetic(self, step: Step) -> Arithmetic:
        if self.is_manual_step(step):
            manual_error = self.zero_error_roundoff(self.manual_error)
            return [*calculations.describe_error(self, manual_error), self.translate("arithmetic.prompt")]
        previous_error, error = self.get_errors(step)
        items = calculations.describe_curve(self, step)
        if error:
            digits = count_distinguishing_digits(previous_error, error) or MIN_DIGITS
            items += calculations.describe_largest_residual(self, step, self.find_largest_residual(step))
            items += calculations.describe_error(self, error, digits)
        else:
            items.append(self.translate("arithmetic.no_error"))
        trend, errors = describe_change(previous_error, error)
        if trend != "unchanged":
            items.append(self.translate("arithmetic.previous", degree=step.number - 1, **errors))
        if ridge := self.setting_values["ridge"]:
            items += calculations.describe_penalty(self, step, ridge)
        return items

    def get_pseudo_code_line(self, step: Step) -> int:
        return 4 if step is self.run.last else 2

    def describe_stop_reason(self) -> list[str]:
        degree, requested_degree = self.run.last.number, self.setting_values["degree"]
        if degree < requested_degree:
            return [
                self.translate(
                    "stop.degree_reduced", count=degree + 1, degree=degree, requested=requested_degree
                )
            ]
        if self.setting_values["ridge"]:
            return [self.translate("stop.ridge", degree=degree)]
        return [
            self.translate("stop.exact" if len(self.x) == degree + 1 else "stop.least_squares", degree=degree)
        ]

    def get_metrics(self) -> dict[str, Callable[[Step], float]]:
        return {"error": lambda step: step.error, "rms": lambda step: step.rms}

    def get_reference_series(self, metric: str) -> list[Series]:
        return (
            [self.create_constant_series("manual_curve", self.manual_error, "c1")] if self.manual_fit else []
        )

    def get_question(self, step: Step, next_step: Step, view: View) -> Question:
        return Question(
            self.translate("question", degree=next_step.number),
            self.sample_curve(next_step, view),
            click_count=3,
        )

    def get_parameters(self, step: Step) -> dict[str, float]:
        weights = np.pad(step.weights, (0, self.run.last.number - step.number))
        return {f"w{m}": float(w) for m, w in enumerate(weights)}

    def describe_givens(self, step: Step) -> list[str]:
        return [self.translate("/regression.given", degree=step.number)]

    def create_exercise(self, step: Step) -> Exercise:
        weights = {add_subscript("w", m): w for m, w in enumerate(step.weights)}
        answer_columns = get_residual_columns(self.evaluate_curve(step, self.x), self.t)
        return Exercise(
            {"x": self.x, "t": self.t}, answer_columns, weights | {self.translate("metric.error"): step.error}
        )

    def create_script(self) -> Script:
        fit_call = format_call("fit", "*points.T", **self._select_settings("degree", "ridge"))
        return Script(
            f"run = {fit_call}\nresult = run.last.predict(points[:, 0])", self.run.last.predict(self.x)
        )
