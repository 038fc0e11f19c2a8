"""Base class of classifiers with the model f = w·φ: features, decision boundary and handles.

Two classes have one w and one f. With more, each class has a row of w and an entry on the last axis of f.
"""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ... import features
from ...board import drawing, regions
from ...board.layers import Layer, Markers, Path
from ...board.points import Points
from ...board.renderer import Arithmetic, Equation, Handles, NumberedStep, Question, SideChartRenderer
from ...board.theme import get_group_colour
from ...board.view import View
from ...errors import InputError
from ...numerics.scaling import Scaling
from ...run import Floats, Ints
from ...scores import predict_class_indices
from ..arithmetic import format_linear_equation, format_rounded, parenthesise_negative, zero_roundoff
from ..capabilities import CompleteLesson, Script, format_call
from ..number_format import SIGNIFICANT_DIGITS
from ..settings import Number, SettingValues
from .classifier import ComparableClassifier, create_boundary_question
from .pipeline import PipelineStep

DEGREE_SETTING = Number("degree", 1, 1, features.MAX_DEGREE, namespace="classifier")
MANUAL_WEIGHT_SCALE = 2  # gives each of several classes p ≈ 0.9 at its own handle


def get_feature_formula(setting_values: SettingValues) -> str:
    return r"\phi = (1, x, y)" if setting_values["degree"] == 1 else r"\phi = (1, x, y, x^2, \dots)"


def apply_weights(weights: Floats, inputs: Floats) -> Floats:
    """Return f = w·φ, where `weights` start with the bias and `inputs` omit the leading 1."""
    return weights[..., 0] + inputs @ weights[..., 1:].T


class WeightedStep(NumberedStep, Protocol):
    @property
    def weights(self) -> Floats: ...


class LinearClassifier[Step: WeightedStep](ComparableClassifier[Step], CompleteLesson, SideChartRenderer):
    # From the centre of the default bounds, as fractions of their size.
    default_handle_offsets: tuple[tuple[float, float], ...] = ((0.05, 0.3), (-0.05, -0.3))
    _grid_cache: tuple[View, Floats, Floats] | None = None

    @cached_property
    def degree(self) -> int:
        return self.setting_values["degree"]

    @property
    def has_straight_boundary(self) -> bool:
        """Whether the decision boundary is one straight line."""
        return self.degree == 1 and not self.is_multiclass

    @cached_property
    def input_scaling(self) -> Scaling:
        """The scaling before polynomial expansion: powers of large values, such as years, are collinear."""
        if not len(self.points):
            raise InputError("fit.no_points")
        return Scaling.from_points(
            self.training_set.xy, self.degree > 1 and self.setting_values["standardise"]
        )

    @cached_property
    def training_features(self) -> Floats:
        """The training points' φ without its leading 1, of shape (n_samples, n_features)."""
        return self.compute_features(self.training_set.xy)

    @cached_property
    def test_features(self) -> Floats:
        return self.compute_features(self.test_set.xy)

    @cached_property
    def class_indices(self) -> Ints:
        """Each training point's index among the classes that have points."""
        return np.searchsorted(self.points.present_labels, self.training_set.label)

    @cached_property
    def feature_names(self) -> list[str]:
        is_standardised = self.degree > 1 and self.setting_values["standardise"]
        return features.names(self.degree, ("u", "v") if is_standardised else ("x", "y"))

    def compute_features(self, xy: Floats) -> Floats:
        return xy if self.degree == 1 else features.expand(self.input_scaling.apply(xy), self.degree)

    def compute_decision_values(self, weights: Floats, xy: Floats) -> Floats:
        """Return f at `xy`, of shape (…, 2). A multiclass result has a last axis of classes."""
        inputs = self.compute_features(xy.reshape(-1, 2))
        return apply_weights(weights, inputs).reshape(xy.shape[:-1] + weights.shape[:-1])

    def evaluate_on_grid(self, weights: Floats, view: View) -> tuple[Floats, Floats]:
        """Return a grid over `view` and f on it. The grid's features are cached for the next step."""
        cached = self._grid_cache  # read once: an export may be drawing in another thread
        if cached is None or cached[0] != view:
            grid = view.sample_grid()
            cached = self._grid_cache = view, grid, self.compute_features(grid.reshape(-1, 2))
        _, grid, phi = cached
        return grid, apply_weights(weights, phi).reshape(grid.shape[:2] + weights.shape[:-1])

    def compute_boundary(self, weights: Floats, view: View) -> Floats:
        """Return the polyline of the decision boundary: f = 0, or where the two highest scores tie."""
        if weights.ndim == 2:
            return regions.compute_boundaries(*self.evaluate_on_grid(weights, view))
        if self.degree == 1:
            return drawing.get_line_endpoints(weights, view)
        return drawing.compute_contour(*self.evaluate_on_grid(weights, view))

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        key = "boundary" if self.has_straight_boundary else ""
        return [Path(self.compute_boundary(step.weights, view), transition_key=key)]

    def draw_regions(self, weights: Floats, view: View) -> list[Layer]:
        """Return a tinted region for each class."""
        if self.has_straight_boundary:
            return drawing.draw_half_planes(weights, self.points.present_labels, view)
        grid, f = self.evaluate_on_grid(weights, view)
        return regions.draw_regions(grid, self.to_class_scores(f), self.points.present_labels)

    def predict_labels(self, f: Floats) -> Ints:
        """Return the labels for the decision values `f`."""
        return self.points.present_labels[predict_class_indices(f)]

    def classify(self, step: Step, xy: Floats) -> Ints:
        return self.predict_labels(self.compute_decision_values(step.weights, xy))

    def compute_class_scores(self, step: Step, xy: Floats) -> Floats:
        return self.to_class_scores(self.compute_decision_values(step.weights, xy))

    def to_class_scores(self, f: Floats) -> Floats:
        """Return `f` with a last axis of classes. With two classes, the scores are (0, f)."""
        return f if self.is_multiclass else np.stack([0 * f, f], axis=-1)

    def _count_errors(self, step: Step, points: Points) -> int:
        inputs = self.training_features if points is self.training_set else self.test_features
        return int(np.sum(self.predict_labels(apply_weights(step.weights, inputs)) != points.label))

    def get_model(self, step: Step) -> Any:
        expand = partial(features.expand, degree=self.degree)
        return step if self.degree == 1 else PipelineStep(step, self.input_scaling, expand)

    def format_by_class(self, values: Iterable[str]) -> str:
        """Label `values` with the class names, as in "A: 0.2, B: 0.7, C: 0.1"."""
        return ", ".join(f"{self.get_class_name(k)}: {value}" for k, value in enumerate(values))

    def describe_initial_weights(self, scaled_weights: Floats) -> Arithmetic:
        if self.is_multiclass and not scaled_weights.any():
            return [self.translate("/classifier.zero_weights_by_class")]
        equations = [
            Equation(f"{self.format_class_symbol('w', k)} = {format_rounded(w, abbreviate=True)}")
            for k, w in enumerate(np.atleast_2d(zero_roundoff(scaled_weights)))
        ]
        return [self.translate("/classifier.initial_weights" + "_by_class" * self.is_multiclass), *equations]

    def format_class_symbol(self, symbol: str, class_index: int) -> str:
        """Return `symbol`, followed by the class's name if each class has its own, as in "w(B)"."""
        return f"{symbol}({self.get_class_name(class_index)})" if self.is_multiclass else symbol

    def to_class_columns(self, symbol: str, values: Floats) -> dict[str, ArrayLike]:
        """Return `values` as table columns: one named `symbol`, or one for each class."""
        if values.ndim == 1:
            return {symbol: values}
        return {f"{symbol} ({self.get_class_name(k)})": column for k, column in enumerate(values.T)}

    @property
    def sample_features(self) -> Floats:
        """At most 100 rows of `training_features`, enough to estimate the range of f."""
        return self.training_features[:: len(self.training_features) // 100 + 1]

    def format_equation(self, weights: Floats) -> str:
        """Format one decision function in the data's own units."""
        return format_linear_equation(weights, self.feature_names, self.sample_features)

    def describe_model(self, step: Step, class_index: int = 0) -> Arithmetic:
        """Return the model's equations.

        A multiclass polynomial model would fill the page, so only that of `class_index` is given.
        """
        if not step.weights[..., 1:].any():
            return []
        is_standardised, weights = self.setting_values["standardise"], np.atleast_2d(step.weights)
        class_indices = range(len(weights)) if self.degree == 1 or not self.is_multiclass else [class_index]
        return [
            *([self.translate("/classifier.standardised_weights")] if is_standardised else []),
            *(self._describe_input_scaling() if is_standardised and self.degree > 1 else []),
            *self.describe_decision_rule(),
            *(
                Equation(f"{self.format_class_symbol('f', k)} = {self.format_equation(weights[k])}")
                for k in class_indices
            ),
        ]

    def describe_decision_rule(self) -> Arithmetic:
        """Say how f decides the class. The equations of f follow it."""
        return [
            self.translate("/classifier.multiclass_model" if self.is_multiclass else "/classifier.boundary")
        ]

    def _describe_input_scaling(self) -> Arithmetic:
        scaling = self.input_scaling
        digits = SIGNIFICANT_DIGITS + int(self.points.default_bounds.offset_digits.max())
        centres = [format_rounded(value, digits) for value in zero_roundoff(scaling.centre, scaling.scale)]
        spreads = [format_rounded(value, SIGNIFICANT_DIGITS) for value in scaling.scale]
        return [
            self.translate("/classifier.standardised_inputs"),
            *(
                Equation(f"{scaled} = ({raw} − {parenthesise_negative(centre)}) / {spread}")
                for scaled, raw, centre, spread in zip("uv", "xy", centres, spreads, strict=True)
            ),
        ]

    def format_decision_values(self, weights: Floats, point: Floats) -> str:
        """Format f at `point`, for each class if there are more than two."""
        f = zero_roundoff(
            self.compute_decision_values(weights, point[None])[0],
            np.abs(apply_weights(weights, self.sample_features)).max(),
        )
        return (
            f"({self.format_by_class(map(format_rounded, f))})" if self.is_multiclass else format_rounded(f)
        )

    def label_weights(self, get_name: Callable[[int], str], values: Floats) -> dict[str, float]:
        """Return `values`, shaped like the weights, by `get_name(index)` and, if multiclass, class name."""
        suffixes = (
            [f" ({self.classes[label]})" for label in self.points.present_labels]
            if self.is_multiclass
            else [""]
        )
        rows = zip(suffixes, np.atleast_2d(values), strict=True)
        return {get_name(i) + suffix: float(value) for suffix, row in rows for i, value in enumerate(row)}

    def get_parameters(self, step: Step) -> dict[str, float]:
        return self.label_weights("w{}".format, step.weights)

    def get_given_columns(self, scaling: Scaling, t: Ints) -> dict[str, ArrayLike]:
        """Return a worksheet's given columns: the scaled features, and each point's `t` or class name."""
        columns = dict(zip(self.feature_names, scaling.apply(self.training_features).T, strict=True))
        return {**columns, "t": [*map(self.get_class_name, self.class_indices)] if self.is_multiclass else t}

    def get_handles(self) -> Handles:
        if self.manual_weights is not None and self.handle_positions is not None:
            return Handles(self.handle_positions, move_together=True, is_user_set=True)
        if self.is_multiclass:
            means = [
                self.training_set.xy[self.class_indices == k].mean(axis=0)
                for k in range(len(self.points.present_labels))
            ]
            return Handles(np.array(means), move_together=True)
        bounds = self.points.default_bounds
        return Handles(bounds.centre + bounds.size * self.default_handle_offsets, move_together=True)

    @cached_property
    def manual_weights(self) -> Floats | None:
        """The initial weights that the handles define, or None if they are unset or their count is wrong."""
        handle_count = len(self.points.present_labels if self.is_multiclass else self.default_handle_offsets)
        if self.handle_positions is None or len(self.handle_positions) != handle_count:
            return None
        compute_weights = self.compute_prototype_weights if self.is_multiclass else self.compute_line_weights
        weights = compute_weights(self.input_scaling.apply(self.handle_positions))
        return np.concatenate(
            [weights, np.zeros((*weights.shape[:-1], self.training_features.shape[1] - 2))], axis=-1
        )

    def compute_prototype_weights(self, handles: Floats) -> Floats:
        """Return the weights of the nearest-prototype rule, which is linear, for one handle per class."""
        size = self.points.default_bounds.size
        unit = (size.max() if self.axes.equal_aspect else size) / self.input_scaling.scale
        centroid = handles.mean(axis=0)
        offsets = (handles - centroid) / unit
        squared_norms = np.sum(offsets**2, axis=1)
        weights = np.column_stack([-squared_norms / 2 - offsets / unit @ centroid, offsets / unit])
        return weights * MANUAL_WEIGHT_SCALE / max(squared_norms.mean(), 1e-6)

    def compute_line_weights(self, handles: Floats) -> Floats:
        """Return the weights of the line through two `handles`, positive to the left of first → second."""
        first, second = handles
        spread = Scaling.from_points(self.training_features[:, :2], self.setting_values["standardise"]).scale
        normal = np.array([first[1] - second[1], second[0] - first[0]])
        normal /= np.hypot(*normal * spread) or 1.0  # a unit vector in scaled coordinates
        return np.append(-normal @ first, normal)

    def compute_decision_boundary(self, step: Step, view: View) -> Floats:
        """Return the polyline on which the predicted class changes."""
        return self.compute_boundary(step.weights, view)

    def get_question(self, step: Step, next_step: Step, view: View) -> Question | None:
        return create_boundary_question(self, step, next_step, view, self.compute_decision_boundary)

    def draw_prediction_marker(self, point: Floats, label: int) -> Layer:
        return Markers([point], get_group_colour(label), symbol="diamond")

    def create_script(self) -> Script:
        inputs = "points"
        if self.degree > 1:
            scaling = f"Scaling.from_points(points, {self.setting_values['standardise']})"
            inputs = f"features.expand({scaling}.apply(points), {self.degree})"
        fit_call = format_call("fit", "inputs", "label", **self.fit_options)
        code = f"inputs = {inputs}\nrun = {fit_call}\nresult = run.last.weights"
        return Script(code, self.run.last.weights, (features,))
