"""Base classes of classification lessons: the train/test split and the accuracy on each set."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...board import grading
from ...board.points import Points
from ...board.renderer import CriterionChart, NumberedStep, Question, Series
from ...board.view import View
from ...run import Floats, Ints
from ...splitting import TEST_FRACTIONS
from ...text import translate
from ..capabilities import SupportsSourceListing
from ..dataset_groups import CLASSES
from ..lesson import Lesson
from ..number_format import format_percent
from ..renderer import LessonRenderer, describe_pin, get_comparable_pin
from ..settings import Choice, DiscreteSlider, SettingValues

TRAINING_ACCURACY, TEST_ACCURACY = "/classifier.training_accuracy", "/classifier.test_accuracy"
TEST_FRACTION_SETTING = DiscreteSlider(
    "held_out",
    0.0,
    (0.0, *TEST_FRACTIONS),
    lambda fraction, language: f"{fraction:.0%}" if fraction else translate("app.none", language),
    namespace="classifier",
)
CURVES_SETTING = Choice(
    "curves",
    "accuracy",
    ("accuracy", "criterion"),
    namespace="classifier",
    location="more",
    enabled_when=lambda setting_values: setting_values["held_out"] > 0,
    is_display_only=True,
)


def is_criterion_plotted(setting_values: SettingValues) -> bool:
    return not setting_values["held_out"] or setting_values["curves"] == "criterion"


class DataSplit:
    """A train/test split of `points` that holds out about `test_fraction` of them."""

    def __init__(self, points: Points, test_fraction: float) -> None:
        self.test_mask = points.get_test_mask(test_fraction)
        self.training_rows = np.flatnonzero(~self.test_mask)
        self.shown_training_indices = np.flatnonzero(np.isin(self.training_rows, points.shown))

    def get_point_number(self, training_index: int) -> int:
        """Return the 1-based number by which captions and tables refer to a training point."""
        return int(self.training_rows[training_index]) + 1


class Classifier[Step: NumberedStep](Lesson[Step]):
    """A lesson that fits `training_set` and draws all `points`. TEST_FRACTION_SETTING adds a test set."""

    dataset_group = CLASSES

    @abstractmethod
    def classify(self, step: Step, xy: Floats) -> Ints:
        """Return the labels that `step` predicts for `xy`, of shape (n_samples, 2); −1 on a boundary."""

    def get_training_metrics(self) -> Mapping[str, Callable[[Step], float]]:
        """Return the algorithm's own metrics, to which `get_metrics` adds the accuracies."""
        return {}

    @cached_property
    def split(self) -> DataSplit:
        return DataSplit(self.points, self.test_fraction)

    @cached_property
    def training_set(self) -> Points:
        return self.points.take(self.split.training_rows) if self.split.test_mask.any() else self.points

    @cached_property
    def test_set(self) -> Points:
        return self.points.take(np.flatnonzero(self.split.test_mask))

    @property
    def is_multiclass(self) -> bool:
        return len(self.points.present_labels) > 2

    def get_class_name(self, class_index: int) -> str:
        """Return the name of a class. `class_index` counts only the classes that have points."""
        return self.classes[self.points.present_labels[class_index]]

    def count_training_errors(self, step: Step) -> int:
        return self._get_cached_error_count(step, self.training_set)

    def count_test_errors(self, step: Step) -> int:
        return self._get_cached_error_count(step, self.test_set)

    def _count_errors(self, step: Step, points: Points) -> int:
        return int(np.sum(self.classify(step, points.xy) != points.label))

    def _get_cached_error_count(self, step: Step, points: Points) -> int:
        """Cache `_count_errors`, because each slice of a fit plots every step again."""
        if (key := (id(step), points)) not in self._error_counts:
            self._error_counts[key] = self._count_errors(step, points), step  # holding `step` pins its id
        return self._error_counts[key][0]

    @cached_property
    def _error_counts(self) -> dict[tuple[int, Points], tuple[int, Step]]:
        return {}

    def compute_training_accuracy(self, step: Step) -> float:
        return 1 - self.count_training_errors(step) / len(self.training_set)

    def compute_test_accuracy(self, step: Step) -> float:
        return 1 - self.count_test_errors(step) / len(self.test_set)

    def format_score(self, step: Step) -> str:
        training = format_percent(self.compute_training_accuracy(step))
        if not len(self.test_set):
            return self.translate("/classifier.score.without_test_set", training=training)
        test, count = format_percent(self.compute_test_accuracy(step)), len(self.test_set)
        return self.translate("/classifier.score.with_test_set", training=training, test=test, count=count)

    def get_metrics(self) -> Mapping[str, Callable[[Step], float]]:
        if not len(self.test_set):
            return self.get_training_metrics()
        accuracies = {
            TRAINING_ACCURACY: self.compute_training_accuracy,
            TEST_ACCURACY: self.compute_test_accuracy,
        }
        if self.setting_values.get("curves", CURVES_SETTING.default) == "accuracy":
            return {**accuracies, **self.get_training_metrics()}
        return {**self.get_training_metrics(), **accuracies}

    def get_criterion_chart(self) -> CriterionChart | None:
        if next(iter(self.get_metrics()), None) != TRAINING_ACCURACY:
            return super().get_criterion_chart()
        series = [
            _create_percent_series(
                self, TRAINING_ACCURACY, self.translate("/classifier.training"), "accent", "solid"
            ),
            _create_percent_series(self, TEST_ACCURACY, self.translate("/classifier.test"), "ink", "dot"),
        ]
        if (pinned := get_comparable_pin(self)) and TEST_ACCURACY in pinned.get_metrics():
            name = self.translate("/classifier.pinned_test", name=describe_pin(self))
            series.append(_create_percent_series(pinned, TEST_ACCURACY, name, "pinned", "dash"))
        return CriterionChart(
            self.translate("/classifier.accuracy"),
            self.translate(self.step_label_key),
            series,
            from_zero=False,
        )


class ComparableClassifier[Step: NumberedStep](Classifier[Step], SupportsSourceListing):
    """A classifier that the comparison lesson can draw, and refit on each fold."""

    @property
    @abstractmethod
    def fit_options(self) -> dict[str, Any]:
        """The keyword arguments of `source_module.fit`."""

    @abstractmethod
    def compute_class_scores(self, step: Step, xy: Floats) -> Floats:
        """Return scores of shape (…, n_classes) for `xy` of shape (…, 2). The highest is the prediction."""


def create_boundary_question[Step: NumberedStep](
    lesson: Classifier[Step],
    step: Step,
    next_step: Step,
    view: View,
    compute_boundary: Callable[[Step, View], Floats],
) -> Question | None:
    """Ask where the boundary moves to, unless the board shows none to extrapolate from."""
    if not grading.is_polyline_visible(compute_boundary(step, view), lesson.data_bounds):
        return None
    answer = compute_boundary(next_step, view)
    prompt = lesson.translate("/classifier.question")
    return Question(prompt, answer, click_count=2) if np.isfinite(answer).any() else None


def get_prediction_columns(lesson: Classifier[Any], labels: Ints) -> dict[str, ArrayLike]:
    """Return each point's predicted class by name, and which set it is in."""
    columns: dict[str, ArrayLike] = {
        lesson.translate("/classifier.predicted"): lesson.points.format_labels(labels)
    }
    if len(lesson.test_set):
        sets = np.array(
            [lesson.translate("/classifier.training"), lesson.translate("/classifier.test")], object
        )
        columns[lesson.translate("/classifier.set")] = sets[lesson.split.test_mask.astype(int)]
    return columns


def _create_percent_series(
    lesson: LessonRenderer[Any], metric: str, name: str, colour: str, dash: str
) -> Series:
    """Evaluate `metric` at the playback steps only, since each takes a pass over the points."""
    steps, compute = [lesson.steps[i] for i in lesson.playback_indices], lesson.get_metrics()[metric]
    return Series(
        name, [step.number for step in steps], [100 * compute(step) for step in steps], colour, dash
    )
