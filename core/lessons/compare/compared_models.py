"""The classifiers under comparison. Each is fitted by its own lesson, so both pages show the same model."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ... import cross_validation
from ...board import regions
from ...board.layers import Layer
from ...run import Floats, Ints, StepGenerator, Stop
from ...utils.cache import SingleEntryCache
from .. import registry
from ..incremental import iterate_fit
from ..settings import SettingValues
from ..shared.classifier import ComparableClassifier


def get_settings_by_lesson(setting_values: SettingValues) -> dict[str, SettingValues]:
    """Return each compared lesson's setting values: its defaults, with those that this lesson controls."""
    by_lesson: dict[str, SettingValues] = {
        "perceptron": {},
        "logistic": {"method": "newton", "penalty": 0.1},  # the penalty guarantees a finite optimum
        "neighbours": {"k": setting_values["k"]},
        "network": {"layers": 2, "units1": setting_values["units"], "units2": setting_values["units"]},
    }
    for name, overrides in by_lesson.items():
        settings = registry.get_lesson_class(name).get_all_settings()
        values = {key: setting_values.get(key, setting.default) for key, setting in settings.items()}
        by_lesson[name] = {**values, **overrides}
    return by_lesson


class Fold(NamedTuple):
    number: int


@dataclass(eq=False)
class ComparedModel:
    lesson: ComparableClassifier[Any]
    fold_counts: list[tuple[int, int]] = field(default_factory=list)  # (correct, total) per finished fold
    validation_accuracy: float | None = None
    layer_cache: SingleEntryCache = field(default_factory=SingleEntryCache)  # reused between time slices

    @property
    def title(self) -> str:
        return self.lesson.translate("title")

    @property
    def is_cut_off(self) -> bool:
        """Whether the fit has ended without converging."""
        return self.lesson.progress is None and self.lesson.run.stop != Stop.CONVERGED

    @property
    def fit_options(self) -> dict[str, Any]:
        """Options for the algorithm's `fit` on raw points. The network lesson standardises outside `fit`."""
        return self.lesson.fit_options | ({"standardise": True} if self.lesson.name == "network" else {})

    def cross_validate(self) -> StepGenerator[Fold]:
        """Cross-validate incrementally, yielding after each step of each fold's fit."""
        x, t = self.lesson.training_set.xy, self.lesson.training_set.label
        for number, test_mask in enumerate(cross_validation.split_folds(t), 1):
            model = None
            for step in iterate_fit(
                self.lesson.source_module.fit, x[~test_mask], t[~test_mask], **self.fit_options
            ):
                model = step or model
                yield None
            self.fold_counts.append(cross_validation.count_correct(model, x[test_mask], t[test_mask]))
            yield Fold(number)
        self.validation_accuracy = cross_validation.pool_accuracy(self.fold_counts)
        return Stop.CONVERGED

    def classify(self, xy: Floats) -> Ints:
        return self.lesson.classify(self.lesson.steps[-1], xy)

    def compute_class_scores(self, xy: Floats) -> Floats:
        return self.lesson.compute_class_scores(self.lesson.steps[-1], xy)

    def draw_regions(self, grid: Floats) -> list[Layer]:
        return regions.draw_regions_with_boundaries(
            grid, self.compute_class_scores(grid), self.lesson.points.present_labels
        )

    def compute_accuracies(self) -> tuple[float, float, float]:
        """Return the training, test and cross-validated accuracies; NaN for one that is unavailable."""
        lesson, last = self.lesson, self.lesson.steps[-1]
        test_accuracy = lesson.compute_test_accuracy(last) if len(lesson.test_set) else np.nan
        validation_accuracy = np.nan if self.validation_accuracy is None else self.validation_accuracy
        return lesson.compute_training_accuracy(last), test_accuracy, validation_accuracy
