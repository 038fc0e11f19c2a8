"""The neural network lesson."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ... import features, neighbours
from ...board import drawing, regions
from ...board.layers import Layer, Markers, Path
from ...board.renderer import Handles, Question
from ...board.view import View
from ...network import Step
from ...numerics.layers import unpack_layers
from ...run import Floats, Ints
from ...softmax import softmax
from ..number_format import format_percent, format_vector
from ..settings import MultiSelect, SettingValues, Switch
from ..shared.advice import describe_remedies
from ..shared.classifier import (
    CURVES_SETTING,
    TEST_FRACTION_SETTING,
    ComparableClassifier,
    create_boundary_question,
    get_prediction_columns,
)
from . import diagnosis, formulas, settings
from .base import NetworkLesson
from .experiments import EXPERIMENTS

GRID_SHAPE = (168, 90)  # fine enough for a spiral's arms
COARSE_GRID_SHAPE = (70, 38)  # for Predict's answer, which is computed for every frame
OVERFITTING_GAP = 0.1  # training accuracy minus test accuracy
MIN_OVERFITTING_ACCURACY = 0.9  # on the training set; below it, a smaller model would not help
REFERENCE_MAX_K = 5  # of the nearest-neighbours classifier whose leave-one-out error estimates the noise
MAX_REFERENCE_ERROR_RATIO = 2 / 3  # to the majority class's errors; above it, the points may just be sparse
MAX_NOISE_ERROR_RATIO = 1.25  # the network's errors, relative to that estimate


class NetworkClassifierLesson(NetworkLesson, ComparableClassifier[Step]):
    name = "network"
    class_name_keys = ("/logistic.zero", "/logistic.one")
    default_example = "rings"  # not linearly separable
    thumbnail_size = (24, 24)
    settings = (
        *settings.ARCHITECTURE_SETTINGS,
        MultiSelect("inputs", ["x", "y"], (*features.NAMED_FEATURES,), formatter=lambda name, _: name),
        *settings.TRAINING_SETTINGS,
        TEST_FRACTION_SETTING,
        CURVES_SETTING,
        Switch(
            "lines",
            False,
            location="more",
            enabled_when=lambda setting_values: setting_values["layers"] > 0,
            is_display_only=True,
        ),
    )
    primary_settings = ("layers", "units1")
    experiments = EXPERIMENTS

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        output = r"p = \mathrm{softmax}(f)" if setting_values.get("class_count", 2) > 2 else r"p = \sigma(f)"
        return formulas.get_formulas(setting_values, output, r"-\log p_t")

    @property
    def input_names(self) -> list[str]:
        return [name for name in features.NAMED_FEATURES if name in self.setting_values["inputs"]]

    @property
    def output_names(self) -> list[str]:
        return [
            self.classes[label] for label in self.points.present_labels[0 if self.is_multiclass else -1 :]
        ]

    def compute_class_scores(self, step: Step, xy: Floats) -> Floats:
        """Return the output logits. With a single output f, the two classes' scores are (0, f)."""
        f = step.compute_outputs(self.compute_features(xy.reshape(-1, 2)))
        return (f if self.is_multiclass else np.hstack([0 * f, f])).reshape(*xy.shape[:-1], -1)

    def classify(self, step: Step, xy: Floats) -> Ints:
        return step.predict(self.compute_features(xy))

    def get_training_metrics(self) -> dict[str, Callable[[Step], float]]:
        return self.get_error_metrics() | {"mistakes": self.count_training_errors}

    def compute_boundary(self, step: Step, view: View, grid_shape: tuple[int, int] = GRID_SHAPE) -> Floats:
        grid = view.sample_grid(*grid_shape)
        return regions.compute_boundaries(grid, self.compute_class_scores(step, grid))

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        return [Path(self.compute_boundary(step, view), width=2)]

    def draw(self, step: Step, view: View) -> list[Layer]:
        grid = view.sample_grid(*GRID_SHAPE)
        f = self.compute_class_scores(step, grid)
        raster = regions.draw_probability_raster(softmax(f), self.points.present_labels, view)
        return [
            raster,
            *self.draw_first_layer_lines(step, grid),
            Path(regions.compute_boundaries(grid, f), width=2),
        ]

    def draw_first_layer_lines(self, step: Step, grid: Floats) -> list[Layer]:
        """Return the contour on which each first-layer unit's pre-activation is 0."""
        if not (self.setting_values["layers"] and (self.setting_values["lines"] or self.is_manual_fit)):
            return []
        coarse, (W, b) = grid[::4, ::4], step.layers[0]
        pre_activations = W @ self.compute_features(coarse.reshape(-1, 2)).T + b
        lines = [drawing.compute_contour(coarse, a.reshape(coarse.shape[:2])) for a in pre_activations]
        return [Path(drawing.join_polylines(lines), "accent", width=1.2, dash="dash")]

    def get_handles(self) -> Handles | None:
        """Return two handles on each first-layer unit's line."""
        if self.input_names[:2] != ["x", "y"]:
            return None
        if self.handle_positions is not None and self.get_manual_first_layer():
            return Handles(self.handle_positions, is_user_set=True)
        W, b = unpack_layers(self.random_weights, self.layer_sizes)[0]
        angle = np.arctan2(W[:, 1], W[:, 0])
        normal = np.column_stack([np.cos(angle), np.sin(angle)])
        midpoint, tangent = -np.tanh(b) * normal, normal[:, ::-1] * (1, -1)
        return Handles(
            self.input_scaling.invert(np.hstack([midpoint - tangent, midpoint + tangent]).reshape(-1, 2))
        )

    def get_manual_first_layer(self) -> tuple[Floats, Floats] | None:
        """Return units that are positive to the left of the line from their first handle to their second."""
        if (
            self.handle_positions is None
            or len(self.handle_positions) != 2 * self.layer_sizes[1]
            or self.input_names[:2] != ["x", "y"]
        ):
            return None
        handles = self.input_scaling.apply(self.handle_positions).clip(-1e3, 1e3)
        normal = (handles[1::2] - handles[::2])[:, ::-1] * (-1, 1)
        normal /= np.maximum(np.hypot(*normal.T), 1e-9)[:, None]
        return np.pad(normal, ((0, 0), (0, self.layer_sizes[0] - 2))), -np.sum(normal * handles[::2], axis=1)

    def describe_fit_quality(self) -> list[str]:
        last = self.run.last
        accuracy = self.compute_training_accuracy(last)
        is_test_worse = len(self.test_set) and self.compute_test_accuracy(last) < accuracy - OVERFITTING_GAP
        if is_test_worse and accuracy >= MIN_OVERFITTING_ACCURACY:
            remedies = diagnosis.get_overfitting_remedies(self)
            return [self.translate("stop.overfitted"), *describe_remedies(self, remedies)]
        if error_count := self.count_training_errors(last):
            return [self.translate("stop.mistakes", count=error_count), *self.suggest_improvement()]
        return [
            self.translate(
                "stop.perfect_with_test_set" if len(self.test_set) else "stop.perfect_without_test_set"
            )
        ]

    def is_error_plausibly_noise(self) -> bool:
        sample = self.training_set.take(self.split.shown_training_indices)
        if len(sample.present_labels) < 2:
            return False
        reference_run = neighbours.fit(sample.xy, sample.label, REFERENCE_MAX_K)
        reference_errors = neighbours.select_best_step(reference_run).left_out
        majority_errors = len(sample) - np.bincount(sample.label).max()
        network_errors = np.sum(self.classify(self.run.last, sample.xy) != sample.label)
        return bool(
            reference_errors <= MAX_REFERENCE_ERROR_RATIO * majority_errors
            and network_errors <= MAX_NOISE_ERROR_RATIO * reference_errors
        )

    def get_question(self, step: Step, next_step: Step, view: View) -> Question | None:
        compute_boundary = partial(self.compute_boundary, grid_shape=COARSE_GRID_SHAPE)
        return create_boundary_question(self, step, next_step, view, compute_boundary)

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        p = softmax(self.compute_class_scores(step, position))
        probabilities = ", ".join(
            f"{self.get_class_name(k)}: {format_percent(probability)}" for k, probability in enumerate(p)
        )
        marker = Markers([position], f"c{self.points.present_labels[p.argmax()]}", symbol="diamond")
        return self.translate("probe", point=format_vector(position), probabilities=probabilities), [marker]

    def get_predictions(self) -> dict[str, ArrayLike]:
        last, xy = self.run.last, self.points.xy
        p = {
            f"p({self.get_class_name(k)})": column
            for k, column in enumerate(softmax(self.compute_class_scores(last, xy)).T)
        }
        return {**p, **get_prediction_columns(self, self.classify(last, xy))}
