"""Linear regression, the first example of the parametric method."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ... import line
from ...board.layers import Layer, Markers, Path
from ...board.renderer import Arithmetic, Equation, Handles, Question, Series, SideChart, SideChartRenderer
from ...board.view import View
from ...line import Step
from ...run import Floats, Run, Stop
from ...text import translate
from .. import settings
from ..arithmetic import (
    EQUATION_TOLERANCE,
    describe_change,
    format_halving,
    format_linear_equation,
    format_rounded,
    format_update,
)
from ..capabilities import CompleteLesson, Script, format_call
from ..dataset_groups import LINES
from ..incremental import cache_by_step_count, start_fit
from ..lesson import Exercise
from ..number_format import format_number
from ..settings import Choice, DiscreteSlider, SettingValues, Switch
from ..shared.regression import Regression, get_residual_columns
from ..specification import Experiment
from .error_surface import ErrorSurface, compute_weights_through

AUTOMATIC_RATE = 0.0
LARGE_RATES = (0.02, 0.03, 0.05, 0.1, 0.12, 0.14, 0.15, 0.2, 0.3, 1.0)
RATES = (AUTOMATIC_RATE, *settings.create_log_scale(-6, -2), *LARGE_RATES)
STEP_LIMITS = (30, 100, 500, 2000, 5000)
MIN_SPEEDUP = 2  # another rate is suggested only if it converges this many times as fast


def format_rate(rate: float, language: str) -> str:
    """Label a slider value. 0 selects a rate automatically, since the stable rates depend on the data."""
    return format_number(rate) if rate else translate("line.automatic", language)


def round_to_power_of_ten(values: Floats, max_unit: Floats) -> Floats:
    """Round `values` to the largest power of ten up to `max_unit`, so that step 1 can be checked by hand."""
    unit = 10.0 ** np.floor(np.log10(max_unit))
    return (values / unit).round() * unit


class LineLesson(Regression[Step], CompleteLesson, SideChartRenderer):
    name = "line"
    dataset_group = LINES
    source_module = line
    initial_step = 0
    max_playback_frames = 80
    settings = (
        DiscreteSlider("rate", AUTOMATIC_RATE, RATES, formatter=format_rate),
        Choice("surface", "contours", ("contours", "solid"), is_display_only=True),
        Switch("squares", True, is_display_only=True),
        DiscreteSlider("max_steps", 5000, STEP_LIMITS, namespace="lesson", location="more"),
    )
    primary_settings = ("rate",)
    experiments = (
        Experiment("large", {"rate": 0.15}, pinned={"rate": 0.1}),
        Experiment("small", {"rate": 0.003, "max_steps": 500}, pinned={"rate": 0.1}, panel="rates"),
        Experiment("round", {"standardise": True}, pinned={"standardise": False}),
        Experiment("outlier", {"example": "outlier", "standardise": True}),
    )

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        return (
            r"f(x) = w_0 + w_1 x",
            r"E = \tfrac12 \sum_n (f(x_n) - t_n)^2",
            r"\mathbf{w} \leftarrow \mathbf{w} - \eta\, \mathbf{g}, \quad \mathbf{g} = \nabla E",
        )

    @classmethod
    def has_side_chart(cls, setting_values: SettingValues) -> bool:
        return True

    def fit(self) -> Run[Step]:
        # 70% of the stability limit, truncated to one digit: fast, stable and easy to multiply by.
        digits, exponent = f"{0.7 * self.max_stable_rate:e}".split("e")
        rate, max_steps = self.setting_values["rate"], self.setting_values["max_steps"]
        options = self.get_fit_options(rate or float(f"{digits[0]}e{exponent}"), max_steps)
        return start_fit(max_steps, line.fit, self.x, self.t, **options)

    def get_fit_options(self, rate: float, max_steps: int) -> dict[str, Any]:
        start = compute_weights_through(self.get_handles().positions)
        standardise = self.setting_values["standardise"]
        return {"rate": rate, "start": start, "standardise": standardise, "max_steps": max_steps}

    def fit_with_rate(self, rate: float, max_steps: int) -> Run[Step]:
        return line.fit(self.x, self.t, **self.get_fit_options(rate, max_steps))

    @cached_property
    def max_stable_rate(self) -> float:
        return line.largest_stable_rate(self.x, standardise=self.setting_values["standardise"])

    @cached_property
    def error_surface(self) -> ErrorSurface:
        return ErrorSurface(self.points, self.steps[0].scaling)

    def evaluate_curve(self, step: Step, x: Floats) -> Floats:
        return step.scaling.build_design_matrix(x[:, None]) @ step.working

    def get_handles(self) -> Handles:
        if self.handle_positions is not None and self.has_valid_handles(2):
            return Handles(
                self.handle_positions, "y", move_together=True, always_visible=True, is_user_set=True
            )
        bounds = self.points.default_bounds
        positions = bounds.centre + bounds.size * [[-0.36, 0.02], [0.36, 0.17]]
        positions = round_to_power_of_ten(positions, bounds.size / 10)
        return Handles(positions, "y", move_together=True, always_visible=True)

    def get_handle_positions(self, position: Floats) -> Floats:
        x = self.get_handles().positions[:, :1]
        weights = round_to_power_of_ten(position, self.error_surface.axes.default_bounds.size / 100)
        return np.column_stack([x, self.steps[0].scaling.build_design_matrix(x) @ weights])

    def draw_background(self, view: View) -> list[Layer]:
        return [Path(self.sample_curve(self.steps[0], view), "accent", width=1.2, dash="dot")]

    def draw(self, step: Step, view: View) -> list[Layer]:
        residual_segments = self.get_residual_segments(step)
        layers: list[Layer] = [Path(residual_segments, "c1", width=1.5, transition_key="residuals")]
        if self.setting_values["squares"]:
            layers.append(
                Path(residual_segments, "c1", width=0.5, fill=0.13, squares=True, transition_key="squares")
            )
        return layers + self.draw_outline(step, view)

    def get_side_chart(self) -> SideChart:
        axes, description = self.error_surface.axes, self.translate("surface")
        if self.setting_values["surface"] == "solid":
            return SideChart(
                axes, [], description, is_clickable=True, surface=self.error_surface.create_surface()
            )
        background = self.error_surface.draw_contours(self.translate("minimum"))
        if isinstance(self.pinned, LineLesson):
            pinned_trajectory = [
                self.error_surface.scaling.scale_weights(s.weights) for s in self.pinned.steps
            ]
            background.append(Path(pinned_trajectory, "pinned", width=2, dash="dash"))
        return SideChart(axes, background, description, is_clickable=True)

    @property
    @cache_by_step_count
    def trajectory(self) -> Floats:
        """(w0, w1, E) at every step, with shape (n_steps, 3)."""
        return np.array([(*step.working, step.error) for step in self.steps])

    def draw_side_chart(self, step: Step) -> list[Layer]:
        if self.setting_values["surface"] == "solid":
            return []
        visited = self.trajectory[: step.number + 1, :2]
        return [
            Path(visited[:-1], "accent", width=2),
            Path(visited[[max(0, step.number - 1), -1]], "accent", width=2, transition_key="last_step"),
            Markers(visited[:1], "accent", symbol="square", size=9),
            Markers(visited[-1:], "c1", size=12, transition_key="w"),
        ]

    def get_trajectory(self, step: Step) -> Floats | None:
        return self.trajectory[: step.number + 1].T if self.setting_values["surface"] == "solid" else None

    def get_hint(self) -> str:
        hint = super().get_hint()
        return self.translate("try_no_squares") if hint and not self.setting_values["squares"] else hint

    def get_caption(self, step: Step) -> str:
        error = self.zero_error_roundoff(step.error)
        if step.number == 0:
            key = "caption.squares" if self.setting_values["squares"] else "caption.segments"
            return self.translate(key, error=format_rounded(error))
        trend, errors = describe_change(self.zero_error_roundoff(self.steps[step.number - 1].error), error)
        return self.translate(f"caption.{trend}", **errors)

    def get_arithmetic(self, step: Step) -> Arithmetic:
        bounds = self.points.default_bounds
        f = format_linear_equation(step.weights, "x", bounds.corners[:, :1], bounds.size[1])
        line_items: Arithmetic = [Equation(f"f(x) = {f}"), *self.describe_date_unit()]
        if step.number == 0:
            min_error = format_rounded(self.zero_error_roundoff(self.error_surface.optimum.error))
            has_prompt = self.is_interactive and step is not self.run.last
            return [
                self.translate("arithmetic.start"),
                *line_items,
                self.translate("arithmetic.error"),
                Equation(f"E = ½ × Σ r² = {format_halving(self.zero_error_roundoff(step.error))}"),
                self.translate("arithmetic.minimum", minimum=min_error),
                *[self.translate("arithmetic.prompt")] * has_prompt,
            ]
        previous = self.steps[step.number - 1]
        terms = format_update(previous.working, -step.rate, previous.gradient, step.working)
        if terms is None:
            update: Arithmetic = [self.translate("/lesson.negligible_update")]
        else:
            chain = "w ← w − η·g = {before} − {rate} × {direction} = {after}".format(**terms)
            update = [self.translate("arithmetic.update"), Equation(chain)]
        is_rescaled = terms and self.setting_values["standardise"]
        line_key = "arithmetic.line_standardised" if is_rescaled else "arithmetic.line"
        return [*update, self.translate(line_key), *line_items]

    def get_pseudo_code_line(self, step: Step) -> int:
        is_at_minimum = step is self.run.last and self.outcome in ("converged", "reached")
        return 0 if step.number == 0 else 4 if is_at_minimum else 3

    @property
    def outcome(self) -> str:
        """`run.stop`, or "reached" if the last line is visibly optimal but not within `line.TOLERANCE`."""
        if self.run.stop == Stop.STEP_LIMIT:
            optimal_f = self.error_surface.optimum.predict(self.error_surface.z)
            deviation = np.abs(self.evaluate_curve(self.run.last, self.x) - optimal_f).max()
            if deviation <= EQUATION_TOLERANCE * self.points.default_bounds.size[1]:
                return "reached"
        return self.run.stop

    def select_remedy(self) -> str | None:
        """Return the name of a change that the settings allow, and that gets nearer to the minimum."""
        rate = self.run.last.rate
        fastest_rate = max(RATES, key=self.error_surface.compute_convergence_speed)
        speed, max_speed = map(self.error_surface.compute_convergence_speed, (rate, fastest_rate))
        if max_speed > MIN_SPEEDUP * speed:
            return "larger_rate" if fastest_rate > rate else "smaller_rate"
        if self.setting_values["max_steps"] < STEP_LIMITS[-1]:
            return "more_steps"
        return None if self.setting_values["standardise"] else "standardise"

    def describe_stop_reason(self) -> list[str]:
        last, optimum = self.run.last, self.error_surface.optimum
        _, errors = describe_change(*map(self.zero_error_roundoff, (last.error, optimum.error)))
        values = {
            "count": last.number,
            "rate": format_rounded(last.rate),
            "limit": format_rounded(self.max_stable_rate),
            "error": errors["before"],
            "minimum": errors["after"],
        }
        sentences = [self.translate(f"stop.{self.outcome}", **values)]
        if self.outcome == Stop.STEP_LIMIT and (remedy := self.select_remedy()):
            sentences.append(self.translate(f"stop.{remedy}", **values))
        return sentences + [self.translate("constant_x")] * (optimum.number == 0)

    def get_metrics(self) -> dict[str, Callable[[Step], float]]:
        return {"error": lambda step: step.error}

    def get_reference_series(self, metric: str) -> list[Series]:
        return [self.create_constant_series("minimum", self.error_surface.optimum.error, "muted")]

    def get_question(self, step: Step, next_step: Step, view: View) -> Question:
        return Question(self.translate("question"), self.sample_curve(next_step, view), click_count=2)

    def get_parameters(self, step: Step) -> dict[str, float]:
        return dict(zip(("w0", "w1"), step.weights.tolist(), strict=True))

    def describe_givens(self, step: Step) -> list[str]:
        return [self.translate("/export.given.rate", rate=format_number(step.rate))] if step.number else []

    def create_exercise(self, step: Step) -> Exercise:
        x, f = step.scaling.apply(self.x[:, None])[:, 0], self.evaluate_curve(step, self.x)
        r, (w0, w1), (g0, g1) = f - self.t, step.working, step.gradient
        results = {"w₀": w0, "w₁": w1, "E": step.error, "g₀": g0, "g₁": g1}
        return Exercise({"x": x, "t": self.t}, get_residual_columns(f, self.t) | {"r·x": r * x}, results)

    def create_script(self) -> Script:
        options = self.get_fit_options(self.run.last.rate, self.setting_values["max_steps"])
        fit_call = format_call("fit", "*points.T", **options)
        return Script(f"run = {fit_call}\nresult = run.last.weights", self.run.last.weights)
