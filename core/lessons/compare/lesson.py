"""The comparison lesson. Its steps show each classifier in turn, and then all of them together."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ... import cross_validation
from ...board import regions
from ...board.layers import Layer, Markers, Path
from ...board.renderer import Arithmetic, Equation, SideChart
from ...board.view import View
from ...run import Floats, Ints, Run, Stop
from ...utils.cache import SingleEntryCache
from .. import registry
from ..capabilities import (
    Script,
    SupportsPredictions,
    SupportsProbe,
    SupportsScript,
    SupportsStepTable,
    format_call,
)
from ..incremental import IncrementalRun
from ..neighbours.lesson import K_SETTING
from ..number_format import format_percent, format_vector
from ..settings import Number, SettingValues
from ..shared.classifier import (
    TEST_ACCURACY,
    TEST_FRACTION_SETTING,
    TRAINING_ACCURACY,
    Classifier,
    get_prediction_columns,
)
from ..specification import Experiment
from . import gallery
from .compared_models import ComparedModel, get_settings_by_lesson

METRICS = (TRAINING_ACCURACY, TEST_ACCURACY, "cross_validated")
GRID_SHAPE = (126, 68)
OVERFITTING_GAP = 0.08  # training accuracy minus cross-validated accuracy


@dataclass(frozen=True)
class Step:
    number: int
    compared_models: tuple[ComparedModel, ...]
    classes: np.ndarray

    @property
    def single_model(self) -> ComparedModel | None:
        return self.compared_models[0] if len(self.compared_models) == 1 else None


@dataclass(frozen=True)
class ComparisonResult:
    """A step for notebook users. The last step has every model, and NaN accuracies."""

    number: int
    classifier: str
    training_accuracy: float
    test_accuracy: float
    validated_accuracy: float
    models: tuple[Any, ...]
    board_labels: Ints  # the labels that `models` predict
    classes: np.ndarray  # the user's label for each of `board_labels`

    def predict(self, points: ArrayLike) -> np.ndarray:
        """Return the majority vote of `models`. A tie goes to the first label."""
        votes = sum(model.predict(points)[:, None] == self.board_labels for model in self.models)
        return self.classes[np.argmax(votes, axis=1)]


class ComparisonLesson(
    Classifier[Step], SupportsProbe, SupportsScript, SupportsStepTable, SupportsPredictions
):
    name = "compare"
    source_module = cross_validation
    class_name_keys = ("/logistic.zero", "/logistic.one")
    step_label_key = "view"
    has_wide_side_chart = True
    replays_runs = False
    default_example = "moons"
    settings = (K_SETTING, Number("units", 6, 1, 16), replace(TEST_FRACTION_SETTING, default=0.25))
    primary_settings = ("k",)
    experiments = (
        Experiment("line", {"example": "overlap", "size": 240, "k": 1, "units": 16}),
        Experiment("spirals", {"example": "spirals", "k": 3, "units": 16}),
    )

    @classmethod
    def get_formulas(cls, setting_values: SettingValues) -> tuple[str, str, str]:
        return (
            r"\mathbf{x} \mapsto \hat t(\mathbf{x})",
            r"A = \frac{1}{N}\, \#\{\, i : \hat t(\mathbf{x}_i) = t_i \,\}",
            r"A_{\mathrm{CV}} = \frac{1}{N}\, \#\{\, i : \hat t_{-\mathrm{fold}(i)}(\mathbf{x}_i) = t_i \,\}",
        )

    @classmethod
    def has_side_chart(cls, setting_values: SettingValues) -> bool:
        return True

    @classmethod
    def get_linked_lessons(cls, setting_values: SettingValues) -> dict[str, SettingValues]:
        return get_settings_by_lesson(setting_values)

    def fit(self) -> Run[Step]:
        lessons = [
            registry.get_lesson_class(name)(self.points, setting_values, None, self.language, finish=False)
            for name, setting_values in get_settings_by_lesson(self.setting_values).items()
        ]
        self.compared_models = [ComparedModel(cast(Any, lesson)) for lesson in lessons]
        self._layer_cache = SingleEntryCache()
        models_by_step = [*((model,) for model in self.compared_models), tuple(self.compared_models)]
        steps = tuple(
            Step(number, models, self.points.present_labels)
            for number, models in enumerate(models_by_step, 1)
        )
        return Run(steps, Stop.CONVERGED)

    @cached_property
    def can_validate(self) -> bool:
        return cross_validation.can_cross_validate(self.training_set.label)

    def _get_runs(self) -> list[Run[Any]]:
        """Return the fits first, so that the thumbnails do not wait for the cross-validation."""
        fits = [model.lesson.run for model in self.compared_models]
        models = self.compared_models if self.can_validate else []
        fold_count = cross_validation.DEFAULT_FOLDS
        return [*fits, *(IncrementalRun(model.cross_validate(), fold_count) for model in models)]

    def get_model(self, step: Step) -> ComparisonResult:
        accuracies = step.single_model.compute_accuracies() if step.single_model else (np.nan,) * 3
        title = step.single_model.title if step.single_model else self.translate("all")
        models = tuple(model.lesson.get_model(model.lesson.run.last) for model in step.compared_models)
        return ComparisonResult(
            step.number, title, *accuracies, models, self.points.present_labels, step.classes
        )

    def classify(self, step: Step, xy: Floats) -> Ints:
        """Return the label that all of the step's models predict, or −1 where they disagree."""
        predictions = np.array([model.classify(xy) for model in step.compared_models])
        return np.where(np.all(predictions == predictions[0], axis=0), predictions[0], -1)

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        lessons = [model.lesson for model in step.compared_models]
        return [layer for lesson in lessons for layer in lesson.draw_outline(lesson.steps[-1], view)]

    def draw(self, step: Step, view: View) -> list[Layer]:
        """Return cached layers while only the cross-validation advances."""
        key = step.number, view, [len(model.lesson.steps) for model in step.compared_models]
        return self._layer_cache.get(key, partial(self._draw_regions, step, view))

    def _draw_regions(self, step: Step, view: View) -> list[Layer]:
        grid = view.sample_grid(*GRID_SHAPE)
        if step.single_model:
            return step.single_model.draw_regions(grid)
        scores = [model.compute_class_scores(grid) for model in step.compared_models]
        boundaries = [
            Path(regions.compute_boundaries(grid, model_scores), "muted", width=1) for model_scores in scores
        ]
        return [*regions.draw_consensus_regions(grid, scores, self.points.present_labels), *boundaries]

    def get_side_chart(self) -> SideChart:
        return gallery.create_side_chart(self, self.compared_models, self.best_models, self.can_validate)

    @property
    def best_models(self) -> list[ComparedModel]:
        if self.progress is not None or not self.can_validate:
            return []
        highest = max(model.validation_accuracy or 0 for model in self.compared_models)
        return [model for model in self.compared_models if model.validation_accuracy == highest]

    def get_caption(self, step: Step) -> str:
        if not (model := step.single_model):
            disagreement_count = int(np.sum(self.classify(step, self.points.xy[self.points.shown]) < 0))
            key = "disagreement" if disagreement_count else "no_disagreement"
            return self.translate(key, count=disagreement_count)
        if model.lesson.name == "perceptron" and model.is_cut_off:
            return self.translate("model_description.perceptron_cut_off", count=model.lesson.run.last.number)
        # The last step of k-nearest neighbours is its k, which few points lower below the setting.
        count = (
            model.lesson.run.last.number
            if model.lesson.name == "neighbours"
            else self.setting_values["units"]
        )
        return self.translate(f"model_description.{model.lesson.name}", count=count)

    def get_arithmetic(self, step: Step) -> Arithmetic:
        if not (model := step.single_model):
            return []
        lesson, (training_accuracy, _, validation_accuracy) = model.lesson, model.compute_accuracies()
        total, last = len(self.training_set), lesson.run.last
        arithmetic: Arithmetic = [
            self.translate("training", correct=total - lesson.count_training_errors(last), total=total)
        ]
        if lesson.name == "neighbours" and last.number < self.setting_values["k"] and self.progress is None:
            arithmetic.insert(0, lesson.translate("k_reduced", k=last.number))
        if model.validation_accuracy is not None:
            fold_sum = " + ".join(str(correct_count) for correct_count, _ in model.fold_counts)
            arithmetic += [
                self.translate("folds", fold_count=len(model.fold_counts)),
                Equation(f"({fold_sum}) / {total} = {format_percent(validation_accuracy)}"),
            ]
        if training_accuracy - validation_accuracy > OVERFITTING_GAP:
            arithmetic.append(self.translate("overfitting"))
        return arithmetic

    def format_score(self, step: Step) -> str:
        if not (model := step.single_model):
            return self.translate("all")
        return f"{model.title} · {model.lesson.format_score(model.lesson.steps[-1])}"

    def describe_progress(self) -> list[str]:
        return self.describe_stop_reason()

    def describe_stop_reason(self) -> list[str]:
        if not self.can_validate:
            return [self.translate("/fit.too_few_for_cross_validation")]
        if not (best_models := self.best_models):
            return [self.translate("validating")]
        names = self.translate("separator").join(model.title for model in best_models)
        accuracy = format_percent(best_models[0].validation_accuracy or 0)
        return [self.translate("best", count=len(best_models), names=names, accuracy=accuracy)]

    def get_metrics(self) -> dict[str, Callable[[Step], float]]:
        def get_accuracy(index: int, step: Step) -> float:
            return step.single_model.compute_accuracies()[index] if step.single_model else np.nan

        return {name: partial(get_accuracy, index) for index, name in enumerate(METRICS)}

    def get_criterion_chart(self) -> None:
        return None

    def probe_point(self, step: Step, position: Floats) -> tuple[str, list[Layer]]:
        labels = [int(model.classify(position[None])[0]) for model in self.compared_models]
        names = ["–" if label < 0 else self.classes[label] for label in labels]
        answers = ", ".join(
            f"{model.title}: {name}" for model, name in zip(self.compared_models, names, strict=True)
        )
        sentence = self.translate("probe", point=format_vector(position), answers=answers)
        return sentence, [Markers([position], "accent", symbol="diamond")]

    def get_parameters(self, step: Step) -> dict[str, float]:
        return {}

    def get_predictions(self) -> dict[str, ArrayLike]:
        columns = {
            model.title: self.points.format_labels(model.classify(self.points.xy))
            for model in self.compared_models
        }
        _, *set_columns = get_prediction_columns(self, self.points.label).items()
        return {**columns, **dict(set_columns)}

    def create_script(self) -> Script:
        modules = tuple(model.lesson.source_module for model in self.compared_models)
        fit_calls = [
            format_call(f"{model.lesson.name}.fit", "x", "t", **model.fit_options)
            for model in self.compared_models
        ]
        lambdas = "".join(f"    lambda x, t: {call},\n" for call in fit_calls)
        expression = "accuracy(fit, points, label) if can_cross_validate(label) else np.nan"
        code = f"fits = [\n{lambdas}]\nresult = np.array([{expression} for fit in fits])"
        return Script(
            code, np.array([model.compute_accuracies()[-1] for model in self.compared_models]), modules
        )
