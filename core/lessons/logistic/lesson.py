"""The logistic regression lesson."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import features, logistic, perceptron, softmax
from ...board import regions
from ...board.drawing import join_polylines
from ...board.layers import Layer, Markers, Path
from ...board.renderer import Arithmetic, Series, SideChart
from ...board.view import View
from ...logistic import Step, sigmoid
from ...run import Floats, Ints, Run, Stop
from ...source_code import listing
from ...source_code.listing import Listing
from ..incremental import start_fit
from ..lesson import Exercise
from ..number_format import add_subscript, format_number, format_vector
from ..settings import Choice, DiscreteSlider, Number, SettingValues, Switch, create_log_scale
from ..shared.advice import LOWER_RATE, MORE_STEPS, STANDARDISE, Remedy, describe_remedies
from ..shared.classifier import (
    CURVES_SETTING,
    TEST_FRACTION_SETTING,
    get_prediction_columns,
    is_criterion_plotted,
)
from ..shared.linear import DEGREE_SETTING, LinearClassifier, apply_weights
from ..shared.pipeline import PipelineStep
from ..specification import Experiment
from . import captions
from . import drawing as drawing

UNSCALED_SETTINGS: dict[str, object] = {"standardise": False, "max_steps": 50}
MAX_PERCEPTRON_STEPS = 300
METHOD_SETTING = Choice("method", "gradient", ("gradient", "newton"), namespace="logistic")
THRESHOLD_SETTING = Number(
    "threshold", 0.5, 0.01, 0.99, 0.01, namespace="logistic", location="panel", is_display_only=True
)
USE_NEWTON = Remedy("newton", "method", value="newton")
REMEDIES = {
    Stop.STEP_LIMIT: (STANDARDISE, USE_NEWTON, MORE_STEPS),
    Stop.DIVERGED: (LOWER_RATE, Remedy("auto_rate", "auto_rate", value=True)),
}


def _uses_fixed_rate(setting_values: SettingValues) -> bool:
    return setting_values["method"] == "gradient" and not setting_values["auto_rate"]


class LogisticLesson(LinearClassifier[Step]):
    name = "logistic"
    source_module = logistic
    class_name_keys = ("zero", "one")
    default_example = "overlap"  # separable classes have no finite maximum
    standardises_examples = True  # gradient descent then takes about 10 steps, not 1,000
    max_playback_frames = 60
    default_handle_offsets = (*LinearClassifier.default_handle_offsets, (0.2, -0.03))
    settings = (
        METHOD_SETTING,
        Switch("auto_rate", True, enabled_when=lambda setting_values: setting_values["method"] == "gradient"),
        DiscreteSlider(
            "rate", 0.001, create_log_scale(-5, 2), namespace="lesson", enabled_when=_uses_fixed_rate
        ),
        DiscreteSlider("penalty", 0.0, (0.0, *create_log_scale(-2, 3))),
        DEGREE_SETTING,
        TEST_FRACTION_SETTING,
        Switch("race", False, is_display_only=True),
        Switch("perceptron", False, is_display_only=True),
        Switch("sigma", True, location="more", is_display_only=True),
        Choice(
            "measure",
            "loss",
            ("loss", "mistakes"),
            location="more",
            enabled_when=is_criterion_plotted,
            is_display_only=True,
        ),
        CURVES_SETTING,
        DiscreteSlider("max_steps", 100, (20, 50, 100, 300, 1000, 3000), namespace="lesson", location="more"),
        THRESHOLD_SETTING,
    )
    primary_settings = ("degree",)
    experiments = (
        Experiment("race", UNSCALED_SETTINGS | {"example": "outlier", "race": True}),
        Experiment(
            "separable",
            UNSCALED_SETTINGS | {"example": "two_clouds", "method": "newton", "penalty": 10.0},
            pinned={"penalty": 0.0},
        ),
        Experiment(
            "overshoot", UNSCALED_SETTINGS | {"auto_rate": False, "rate": 0.01}, pinned={"rate": 0.001}
        ),
        Experiment("rings", {"example": "rings", "degree": 2}),
        Experiment("three", {"example": "penguins", "method": "newton", "penalty": 1.0}, panel="confusion"),
        Experiment(
            "overfit", {"sample": 1, "degree": 4, "method": "newton", "held_out": 0.5}, pinned={"degree": 1}
        ),
    )

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        return captions.get_formulas(setting_values)

    @classmethod
    def get_stage_key(cls, stage: str, setting_values: SettingValues) -> str:
        if stage == "criterion" and setting_values["penalty"]:
            return "criterion_penalised"
        if stage == "fit":
            return "fit_newton" if setting_values["method"] == "newton" else stage
        return f"multiclass.{stage}" if setting_values["class_count"] > 2 else stage

    @classmethod
    def has_side_chart(cls, setting_values: SettingValues) -> bool:
        return setting_values["sigma"]

    @property
    def fit_options(self) -> dict[str, Any]:
        options = self._select_settings("method", "penalty", "standardise", "max_steps")
        rate = None if self.setting_values["auto_rate"] else self.setting_values["rate"]
        return options | {"rate": rate, "start": self.manual_weights}

    def fit(self) -> Run[Step]:
        return self.fit_with_method(self.setting_values["method"])

    def fit_with_method(self, method: str) -> Run[Step]:
        options: dict[str, Any] = self.fit_options | {"method": method}
        return start_fit(
            options["max_steps"], logistic.fit, self.training_features, self.training_set.label, **options
        )

    @property
    def other_method(self) -> str:
        return "newton" if self.setting_values["method"] == "gradient" else "gradient"

    @cached_property
    def other_method_run(self) -> Run[Step]:
        return self.fit_with_method(self.other_method)

    @cached_property
    def perceptron_run(self) -> Run[perceptron.Step]:
        options = {"standardise": self.setting_values["standardise"], "max_steps": MAX_PERCEPTRON_STEPS}
        return start_fit(
            MAX_PERCEPTRON_STEPS, perceptron.fit, self.training_features, self.class_indices, **options
        )

    def _get_runs(self) -> list[Run[Any]]:
        race = [self.other_method_run] if self.setting_values["race"] else []
        return [self.run, *race, *([self.perceptron_run] if self.setting_values["perceptron"] else [])]

    def get_model(self, step: Step) -> Any:
        if not self.has_custom_threshold:
            return super().get_model(step)
        expand = partial(features.expand, degree=self.degree)
        return PipelineStep(step, self.input_scaling, expand, self.setting_values["threshold"])

    def get_listing(self) -> Listing:
        return listing.build_listing(softmax) if self.is_multiclass else super().get_listing()

    def compute_probabilities(self, f: Floats) -> Floats:
        """Return the probability of class 1 for the logits `f` or, if multiclass, that of each class."""
        return softmax.softmax(f) if self.is_multiclass else sigmoid(f)

    def predict_labels(self, f: Floats) -> Ints:
        return super().predict_labels(
            f if self.is_multiclass else sigmoid(f) >= self.setting_values["threshold"]
        )

    def compute_training_logits(self, step: Step) -> Floats:
        return apply_weights(step.weights, self.training_features)

    def compute_log_odds(self, step: Step, rows: Ints | slice = slice(None)) -> Floats:
        """Return the log-odds of the true class for the training points `rows`."""
        f, k = apply_weights(step.weights, self.training_features[rows]), self.class_indices[rows]
        if not self.is_multiclass:
            return f * (2 * k - 1)
        true_class_mask = k[:, None] == np.arange(f.shape[1])
        return f[true_class_mask] - np.logaddexp.reduce(np.where(true_class_mask, -np.inf, f), axis=1)

    def find_largest_residual(self, step: Step) -> int:
        """Return the training point with the largest |t − p| in the gradient that led to `step`."""
        return int(self.compute_log_odds(self.steps[step.number - 1]).argmin())

    def compute_probability_contour(self, step: Step, p: float, view: View) -> Floats:
        """Return the polyline on which the probability is `p`."""
        return self.compute_boundary(np.append(step.weights[0] - np.log(p / (1 - p)), step.weights[1:]), view)

    def compute_decision_boundary(self, step: Step, view: View) -> Floats:
        if self.has_custom_threshold:
            return self.compute_probability_contour(step, self.setting_values["threshold"], view)
        return super().compute_decision_boundary(step, view)

    def draw_background(self, view: View) -> list[Layer]:
        if not self.setting_values["perceptron"]:
            return []
        return [
            Path(self.compute_boundary(perceptron.best(self.perceptron_run).weights, view), "c3", dash="dash")
        ]

    def draw(self, step: Step, view: View) -> list[Layer]:
        p = self.compute_probabilities(self.evaluate_on_grid(step.weights, view)[1])
        class_probabilities = p if self.is_multiclass else np.dstack([1 - p, p])
        layers: list[Layer] = [
            regions.draw_probability_raster(class_probabilities, self.points.present_labels, view)
        ]
        if not self.is_multiclass:
            levels = 1 - drawing.BAND_PROBABILITY, drawing.BAND_PROBABILITY
            bands = join_polylines([self.compute_probability_contour(step, p, view) for p in levels])
            key = "bands" if self.degree == 1 else ""
            layers.append(Path(bands, "muted", width=1, dash="dot", transition_key=key))
        if self.has_custom_threshold:
            layers.append(Path(self.compute_decision_boundary(step, view), "accent"))
        if step.number and step is not self.run.last:
            point = self.training_set.xy[[self.find_largest_residual(step)]]
            layers.append(Markers(point, "accent", hollow=True, size=24))
        layers += self.draw_outline(step, view)
        if not self.is_multiclass:
            layers += drawing.draw_gradient_arrow(self, step.weights, self.translate("gradient_arrow"))
        return layers

    @property
    def has_custom_threshold(self) -> bool:
        return not self.is_multiclass and self.setting_values["threshold"] != THRESHOLD_SETTING.default

    def get_footnote(self) -> str:
        values = self.setting_values
        is_drawn = {
            "bands": not self.is_multiclass,
            "threshold": self.has_custom_threshold,
            "perceptron": values["perceptron"],
        }
        threshold = format_number(values["threshold"])
        legend = [self.translate(f"legend.{key}", threshold=threshold) for key in is_drawn if is_drawn[key]]
        return " ".join([*legend, super().get_footnote()]).strip()

    def get_side_chart(self) -> SideChart | None:
        if not self.setting_values["sigma"]:
            return None
        description, x_label, y_label = (
            self.translate("multiclass." * self.is_multiclass + key)
            for key in ("sigma", "sigma_axis", "p_axis")
        )
        return drawing.create_sigmoid_chart((x_label, y_label), description)

    def draw_side_chart(self, step: Step) -> list[Layer]:
        if not self.setting_values["sigma"]:
            return []
        shown = self.split.shown_training_indices
        f = (
            self.compute_log_odds(step, shown)
            if self.is_multiclass
            else apply_weights(step.weights, self.training_features[shown])
        )
        targets = {
            label: 1 if self.is_multiclass else k for k, label in enumerate(self.points.present_labels)
        }
        return drawing.draw_sigmoid_points(f, self.training_set.label[shown], targets)

    def get_caption(self, step: Step) -> str:
        return captions.get_caption(self, step)

    def get_arithmetic(self, step: Step) -> Arithmetic:
        if step.number == 0:
            return [*captions.describe_start(self, step), *self.describe_model(step)]
        previous = self.steps[step.number - 1]
        k = int(np.linalg.norm(np.atleast_2d(step.change), axis=1).argmax())  # the class that moved most
        arithmetic = [captions.describe_loss(self), *captions.describe_update(self, previous, step, k)]
        if step is not self.run.last:  # the last step needs the space for the stop reason
            i = self.find_largest_residual(step)
            arithmetic += captions.describe_largest_residual(
                self, i, float(self.compute_log_odds(previous, slice(i, i + 1))[0])
            )
        return [*arithmetic, *self.describe_model(step, k)]

    def describe_decision_rule(self) -> Arithmetic:
        if self.has_custom_threshold:
            return captions.describe_threshold(self, self.setting_values["threshold"])
        return super().describe_decision_rule()

    def get_pseudo_code(self) -> list[str]:
        gradient = (
            "penalised" if self.setting_values["penalty"] else "plain"
        ) + "_multiclass" * self.is_multiclass
        keys = ("start", "loop", gradient, self.setting_values["method"], "stop")
        return [self.translate(f"code.{key}") for key in keys]

    def get_pseudo_code_line(self, step: Step) -> int:
        return 4 if step is self.run.last and self.run.stop == Stop.CONVERGED else 3 if step.number else 0

    def describe_stop_reason(self) -> list[str]:
        if self.is_multiclass and self.run.stop == Stop.NO_FINITE_MAXIMUM:
            return [self.translate("multiclass.no_finite_maximum")]
        reason = self.translate(f"stop.{self.run.stop}", count=self.run.last.number)
        return [reason, *describe_remedies(self, REMEDIES.get(self.run.stop, ()))]

    def get_training_metrics(self) -> dict[str, Callable[[Step], float]]:
        metrics: dict[str, Any] = {
            "loss": lambda step: -step.log_likelihood,
            "mistakes": self.count_training_errors,
        }
        if self.setting_values["penalty"]:
            metrics = {"penalised": lambda step: -step.objective} | metrics
        prefers_mistakes = self.setting_values["measure"] == "mistakes"
        return {"mistakes": self.count_training_errors} | metrics if prefers_mistakes else metrics

    def get_reference_series(self, metric: str) -> list[Series]:
        if not self.setting_values["race"]:
            return []
        name, steps = self.translate(f"choice.method.{self.other_method}"), self.other_method_run.steps
        return [Series(name, np.arange(len(steps)), list(map(self.get_metrics()[metric], steps)), "c4")]

    def compute_line_weights(self, handles: Floats) -> Floats:
        return drawing.compute_line_weights(self, handles)

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        f = self.compute_decision_values(step.weights, position[None])
        p, label = self.compute_probabilities(f)[0], self.predict_labels(f)[0]
        values = {
            "point": format_vector(position),
            "name": self.classes[label],
            "f": self.format_decision_values(step.weights, position),
        }
        if self.is_multiclass:
            probabilities = self.format_by_class(f"{probability:.3f}" for probability in p)
            sentence = self.translate("multiclass.probe", p=probabilities, **values)
        else:
            threshold = self.setting_values["threshold"]
            sentence = self.translate(
                "probe.reached" if p >= threshold else "probe.below",
                p=captions.format_probability(float(p), threshold),
                threshold=format_number(threshold),
                **values,
            )
        return sentence, [self.draw_prediction_marker(position, label)]

    def get_predictions(self) -> dict[str, ArrayLike]:
        f = self.compute_decision_values(self.run.last.weights, self.points.xy)
        outputs = self.to_class_columns("f", f) | self.to_class_columns("p", self.compute_probabilities(f))
        return outputs | get_prediction_columns(self, self.predict_labels(f))

    def create_exercise(self, step: Step) -> Exercise:
        f = self.compute_training_logits(step)
        p, log_likelihoods = self.compute_probabilities(f), -np.logaddexp(0, -self.compute_log_odds(step))
        answer_columns = (
            self.to_class_columns("f", f)
            | self.to_class_columns("p", p)
            | ({} if self.is_multiclass else {"t − p": self.class_indices - p})
        )
        results = self.label_weights(partial(add_subscript, "w"), step.working)
        results["log P"] = step.log_likelihood
        results |= self.label_weights(partial(add_subscript, "g"), step.gradient)
        return Exercise(
            self.get_given_columns(step.scaling, self.class_indices),
            answer_columns | {self.translate("log_likelihood"): log_likelihoods},
            results,
        )

    def describe_givens(self, step: Step) -> list[str]:
        return [self.translate("/export.given.rate", rate=format_number(step.rate))] if step.number else []
