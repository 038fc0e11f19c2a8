"""The neural network regression lesson."""

from collections.abc import Callable

import numpy as np

from ...board import drawing
from ...board.layers import Layer, Path
from ...board.renderer import Handles, Question
from ...board.view import View
from ...network import Step
from ...run import Floats
from ..dataset_groups import CURVES
from ..network import formulas, settings
from ..network.base import NetworkLesson
from ..network.settings import to_layer_settings
from ..number_format import format_number
from ..settings import SettingValues, Switch
from ..shared.regression import Regression
from ..specification import Experiment

GOOD_FIT_ERROR = 0.025  # an E below this leaves under 5% of t's variance unexplained
MIN_NOISE_DURBIN_WATSON = 1.5  # independent residuals give about 2, and a missed trend gives less


class NetworkRegressionLesson(NetworkLesson, Regression[Step]):
    name = "network_curve"
    dataset_group = CURVES
    fits_curve = True
    curve_sample_count = 300
    thumbnail_size = (48, 1)
    settings = (
        *settings.ARCHITECTURE_SETTINGS,
        *settings.TRAINING_SETTINGS,
        Switch("parts", False, enabled_when=lambda values: values["layers"] > 0, is_display_only=True),
    )
    primary_settings = ("layers", "units1", "units2")
    experiments = (
        Experiment("parts", to_layer_settings(4) | {"parts": True, "epochs": 1000, "rate": 0.1}),
        Experiment(
            "corners",
            to_layer_settings(16) | {"activation": "relu", "epochs": 1000},
            pinned={"activation": "tanh"},
        ),
        Experiment(
            "step", to_layer_settings(1) | {"example": "step", "rate": 0.3}, pinned={"lesson": "polynomial"}
        ),
    )

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        return formulas.get_formulas(setting_values, "", r"\tfrac12 (f - t)^2")

    @property
    def input_names(self) -> list[str]:
        return ["x"]

    @property
    def output_names(self) -> list[str]:
        return ["f"]

    def evaluate_curve(self, step: Step, x: Floats) -> Floats:
        return step.predict(self.compute_features(np.column_stack([x, 0 * x])))

    def draw(self, step: Step, view: View) -> list[Layer]:
        residuals = Path(self.get_residual_segments(step), "rule", width=1.5, transition_key="residuals")
        return [
            residuals,
            *self.draw_unit_contributions(step, view),
            Path(self.sample_curve(step, view), width=3, transition_key="curve"),
        ]

    def draw_unit_contributions(self, step: Step, view: View) -> list[Layer]:
        """Return each last-hidden-layer unit's contribution to the curve, offset by the mean of t."""
        if not (self.setting_values["layers"] and (self.setting_values["parts"] or self.is_manual_fit)):
            return []
        x, (W, _), clip_bounds = view.sample_x(100), step.layers[-1], view.pad(0, 1)
        contributions = W.T * self.run_forward_pass(step, np.column_stack([x, 0 * x]))[0][-1]
        heights = (contributions * self.input_scaling.scale[1] + self.input_scaling.centre[1]).clip(
            clip_bounds.y0, clip_bounds.y1
        )
        lines = drawing.join_polylines(np.column_stack([x, height]) for height in heights)
        return [Path(lines, "accent", width=1.2, dash="dash", transition_key="parts")]

    def get_handles(self) -> Handles:
        """Return a handle at the x where each first-layer unit's pre-activation is 0."""
        if self.handle_positions is not None and self.get_manual_first_layer():
            return Handles(self.handle_positions, "x", is_user_set=True)
        x = np.linspace(self.x.min(), self.x.max(), self.layer_sizes[1] + 2)[1:-1]
        return Handles(np.column_stack([x, np.full(len(x), self.t.mean())]), "x")

    def get_manual_first_layer(self) -> tuple[Floats, Floats] | None:
        if self.handle_positions is None or len(self.handle_positions) != self.layer_sizes[1]:
            return None
        x = self.input_scaling.apply(self.handle_positions)[:, 0].clip(-1e3, 1e3)
        return np.ones((len(x), 1)), -x

    def compute_rms_error(self, step: Step) -> float:
        """Return the RMS error in the units of t. `step.error` is for standardised t."""
        return float(np.sqrt(2 * step.error) * self.input_scaling.scale[1])

    def get_metrics(self) -> dict[str, Callable[[Step], float]]:
        return self.get_error_metrics() | {"rms": self.compute_rms_error}

    def describe_fit_quality(self) -> list[str]:
        summary = self.translate("stop", rms=format_number(self.compute_rms_error(self.run.last), 3))
        return [summary] if self.run.last.error < GOOD_FIT_ERROR else [summary, *self.suggest_improvement()]

    def is_error_plausibly_noise(self) -> bool:
        residuals = (self.evaluate_curve(self.run.last, self.x) - self.t)[np.argsort(self.x, kind="stable")]
        return bool(np.sum(np.diff(residuals) ** 2) >= MIN_NOISE_DURBIN_WATSON * np.sum(residuals**2))

    def get_question(self, step: Step, next_step: Step, view: View) -> Question:
        return Question(
            self.translate("question", epoch=next_step.number),
            self.sample_curve(next_step, view),
            click_count=3,
        )
