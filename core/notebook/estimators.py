"""Lessons that wrap a scikit-learn estimator. They use duck typing, so scikit-learn is never imported."""

from abc import abstractmethod
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from inspect import ismodule
from textwrap import shorten
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..board.layers import Layer, Markers, Path
from ..board.renderer import Arithmetic
from ..board.theme import SYMBOLS, get_group_colour
from ..board.view import View
from ..errors import InputError
from ..lessons import settings
from ..lessons.capabilities import SupportsProbe
from ..lessons.dataset_groups import CLUSTERS, CURVES
from ..lessons.lesson import Lesson
from ..lessons.number_format import format_number, format_percent, format_vector
from ..lessons.settings import Setting, never
from ..lessons.shared.classifier import TEST_FRACTION_SETTING, Classifier
from ..lessons.shared.regression import Regression
from ..run import Floats, Ints, Run, Stop
from . import data, decision_regions, user_code

MAX_TITLE_LENGTH = 90


@dataclass(frozen=True)
class Step:
    number: int
    model: Any  # a fitted copy of the estimator

    def predict(self, points: ArrayLike) -> np.ndarray:
        return self.model.predict(checks.validate_points(points))


def clone_estimator(estimator: Any) -> Any:
    return estimator.__sklearn_clone__() if hasattr(estimator, "__sklearn_clone__") else deepcopy(estimator)


class EstimatorLesson(SupportsProbe):
    """A lesson whose run has one step: a fitted clone of `estimator`."""

    name = "notebook"
    estimator: ClassVar[Any]
    title: ClassVar[str]
    replays_runs = False
    seed_parameters: ClassVar[list[str]]  # its `random_state` parameters that are None
    splitter_parameters: ClassVar[list[str]]  # its parameters, such as `cv`, that hold an unseeded splitter
    label_map: ClassVar[data.LabelMap]
    warning = ""

    @classmethod
    def get_all_settings(cls) -> dict[str, Setting]:
        """Hide `standardise`, since scaling belongs in the user's pipeline."""
        inherited = super().get_all_settings()
        is_random = bool(cls.seed_parameters or cls.splitter_parameters)
        seed = settings.create_seed_setting(enabled_when=lambda _: is_random)
        standardise = replace(inherited["standardise"], enabled_when=never)
        return inherited | {"seed": seed, "standardise": standardise}

    @abstractmethod
    def get_fit_arguments(self) -> tuple[np.ndarray, ...]:
        """Return the positional arguments of the estimator's `fit`."""

    def fit(self) -> Run[Step]:
        checks.validate_points(self.points.xy)
        arguments = [np.array(array) for array in self.get_fit_arguments()]  # `fit` may modify them
        with user_code.capture_errors("notebook.estimator.fit_failed", name=self.title) as caught:
            model = clone_estimator(self.estimator)
            if self.seed_parameters:  # makes refits, and therefore Undo, deterministic
                model.set_params(**dict.fromkeys(self.seed_parameters, self.setting_values["seed"]))
            for name in self.splitter_parameters:
                model.get_params()[name].random_state = self.setting_values["seed"]
            model.fit(*arguments)
        if not hasattr(model, "predict"):
            raise InputError("notebook.estimator.no_predict", name=type(model).__name__)
        self.warning = user_code.describe_error(caught[0].message) if caught else ""  # type: ignore[arg-type]
        return Run((Step(0, model),), Stop.CONVERGED)

    def call_predict(self, step: Step, x: Floats, convert: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Return `convert` of the model's predictions for `x`, which have shape (n_samples,)."""
        with user_code.capture_errors("notebook.estimator.predict_failed", name=self.title):
            return convert(np.asarray(step.model.predict(np.array(x))).reshape(len(x)))

    def get_support_vectors(self, step: Step) -> Floats:
        """Return the support vectors if the model is an SVM or a pipeline that ends in one; else none."""
        final_estimator = step.model.steps[-1][1] if hasattr(step.model, "named_steps") else step.model
        fitted_row_count, *_ = getattr(final_estimator, "shape_fit_", [0])  # differs if frozen or resampled
        if fitted_row_count != len(self.training_set) or self.points.is_sampled:
            return np.empty((0, 2))
        return self.training_set.xy[final_estimator.support_]

    def draw_support_vectors(self, step: Step) -> Layer:
        return Markers(self.get_support_vectors(step), "accent", hollow=True, size=18)

    def get_footnote(self) -> str:
        count = len(self.get_support_vectors(self.run.last))
        support = [self.translate("estimator.support", count=count)] if count else []
        warning = [self.translate("estimator.warning", warning=self.warning)] if self.warning else []
        return " ".join([*support, *warning, super().get_footnote()]).strip()

    def get_hint(self) -> str:
        return self.translate("estimator.hint")

    def get_criterion_chart(self) -> Any:
        return None


class ClassifierLesson(EstimatorLesson, Classifier[Step]):
    class_name_keys = ("/logistic.zero", "/logistic.one")
    settings = (TEST_FRACTION_SETTING,)

    def get_fit_arguments(self) -> tuple[np.ndarray, ...]:
        checks.encode_labels(self.training_set.label, len(self.training_set))
        return self.training_set.xy, data.decode_labels(self.points, self.training_set.label, self.label_map)

    def classify(self, step: Step, xy: Floats) -> Ints:
        present = self.points.present_labels
        values = data.decode_labels(self.points, present, self.label_map)

        def encode_predictions(predictions: np.ndarray) -> Ints:
            matches = predictions[:, None] == values
            return np.where(matches.any(axis=1), present[matches.argmax(axis=1)], -1)

        return self.call_predict(step, xy, encode_predictions)

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        return decision_regions.draw_regions(lambda xy: self.classify(step, xy), view)[-1:]

    def draw(self, step: Step, view: View) -> list[Layer]:
        regions = decision_regions.draw_regions(lambda xy: self.classify(step, xy), view)
        return [*regions, self.draw_support_vectors(step)]

    def get_caption(self, step: Step) -> str:
        count = len(self.training_set)
        correct = count - self.count_training_errors(step)
        return self.translate("estimator.classified", name=self.title, correct=correct, count=count)

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        if (label := self.classify(step, position[None])[0]) < 0:
            return self.translate("estimator.probe_none", point=format_vector(position)), []
        values = {"point": format_vector(position), "name": self.classes[label]}
        if hasattr(step.model, "predict_proba"):
            with user_code.capture_errors("notebook.estimator.predict_failed", name=self.title):
                user_label = data.decode_labels(self.points, label, self.label_map)
                class_index = list(step.model.classes_).index(user_label)
                values["p"] = format_percent(step.model.predict_proba(position[None])[0, class_index])
        message = self.translate("estimator.probe_likely" if "p" in values else "estimator.probe", **values)
        return message, [Markers([position], get_group_colour(label), symbol="diamond")]


class RegressorLesson(EstimatorLesson, Regression[Step]):
    dataset_group = CURVES
    curve_sample_count = 600

    def get_fit_arguments(self) -> tuple[np.ndarray, ...]:
        return self.x[:, None], self.t

    def evaluate_curve(self, step: Step, x: Floats) -> Floats:
        """Return the predictions. NaN, as isotonic regression gives outside the data, draws a gap."""
        return self.call_predict(step, x[:, None], lambda array: array.astype(float, casting="same_kind"))

    def draw(self, step: Step, view: View) -> list[Layer]:
        residuals = Path(self.get_residual_segments(step), "rule", width=1.5)
        return [residuals, *self.draw_outline(step, view), self.draw_support_vectors(step)]

    def get_caption(self, step: Step) -> str:
        f = self.call_predict(step, self.x[:, None], partial(checks.validate_numbers, name="predict(x)"))
        rms = format_number(np.sqrt(np.mean((f - self.t) ** 2)))
        return self.translate("estimator.regressed", name=self.title, count=len(self.x), rms=rms)


class ClustererLesson(EstimatorLesson):
    """Also wraps mixtures and outlier detectors. The prediction −1 means no cluster."""

    dataset_group = CLUSTERS

    def get_fit_arguments(self) -> tuple[np.ndarray, ...]:
        return (self.points.xy,)

    def predict_clusters(self, step: Step, xy: Floats) -> Ints:
        return self.call_predict(step, xy, lambda array: array.astype(int, casting="safe").clip(-1))

    @cached_property
    def cluster_labels(self) -> Ints:
        return self.predict_clusters(self.run.last, self.points.xy)

    def get_point_groups(self, step: Step) -> Ints:
        shown_labels = self.cluster_labels[self.points.shown]
        return np.where(shown_labels < 0, -1, shown_labels % len(SYMBOLS))

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        return self.draw(step, view)[-1:]

    def draw(self, step: Step, view: View) -> list[Layer]:
        return decision_regions.draw_regions(lambda xy: self.predict_clusters(step, xy), view)

    def get_caption(self, step: Step) -> str:
        labels = self.cluster_labels
        count = len(np.unique(labels[labels >= 0]))
        return self.translate("estimator.clustered", name=self.title, count=count, points=len(labels))

    def get_arithmetic(self, step: Step) -> Arithmetic:
        outlier_count = int(np.sum(self.cluster_labels < 0))
        return [self.translate("estimator.outliers", count=outlier_count)] if outlier_count else []

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        if (cluster := self.predict_clusters(step, position[None])[0]) < 0:
            return self.translate("estimator.probe_none", point=format_vector(position)), []
        message = self.translate("estimator.probe", point=format_vector(position), name=cluster)
        return message, [Markers([position], get_group_colour(cluster), symbol="diamond")]


LESSON_CLASSES: dict[str | None, type[EstimatorLesson]] = {
    "classifier": ClassifierLesson,
    "regressor": RegressorLesson,
    **dict.fromkeys(("clusterer", "density_estimator", "outlier_detector"), ClustererLesson),
}


def create_estimator_lesson(estimator: Any, label_map: data.LabelMap) -> type[Lesson[Any]]:
    if isinstance(estimator, type):
        raise InputError("notebook.estimator.not_an_instance", name=estimator.__name__)
    name = type(estimator).__name__
    if ismodule(estimator) or not hasattr(estimator, "fit"):
        raise InputError("notebook.estimator.invalid_type", name=name)
    # A meta-estimator's instance may gain `predict` only when it is fitted.
    if not (hasattr(estimator, "predict") or hasattr(type(estimator), "predict")):
        raise InputError("notebook.estimator.no_predict", name=name)
    with user_code.capture_errors("notebook.estimator.clone_failed", name=name):
        clone = clone_estimator(estimator)
        tags = clone.__sklearn_tags__() if hasattr(clone, "__sklearn_tags__") else None
        parameters = clone.get_params() if hasattr(clone, "get_params") else {}
    # Before version 1.6, scikit-learn had an attribute in place of the tag.
    estimator_type = getattr(tags, "estimator_type", getattr(clone, "_estimator_type", None))
    if (base := LESSON_CLASSES.get(estimator_type)) is None:
        raise InputError("notebook.estimator.unknown_type", name=name)
    seed_parameters = [
        key for key, value in parameters.items() if key.endswith("random_state") and value is None
    ]
    parts = [part for _, part in clone.steps] if hasattr(clone, "named_steps") else [clone]
    title = shorten(" → ".join(map(repr, parts)) if tags else name, MAX_TITLE_LENGTH, placeholder=" …")
    splitter_parameters = [key for key, value in parameters.items() if _is_unseeded_splitter(value)]
    attributes = {
        "estimator": clone,
        "title": title,
        "seed_parameters": seed_parameters,
        "splitter_parameters": splitter_parameters,
        "label_map": label_map,
    }
    return type(base.__name__, (base,), attributes)


def _is_unseeded_splitter(value: object) -> bool:
    """Return whether `value` has an unset `random_state` that `set_params` cannot reach."""
    is_random = getattr(value, "random_state", 0) is None and getattr(value, "shuffle", True)
    return is_random and not hasattr(value, "get_params")
