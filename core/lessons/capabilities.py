"""Optional mixins of a lesson. A tool, panel or export is offered only if the lesson has its mixin."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..board.layers import Layer
from ..board.renderer import Arithmetic, Handles, Question
from ..board.view import View
from ..run import Floats
from ..source_code import listing
from ..source_code.listing import Listing
from .lesson import Exercise, Lesson
from .settings import SettingValues


class SupportsQuiz(Lesson[Any]):
    """The Predict tool."""

    _tool = "predict"

    @abstractmethod
    def get_question(self, step: Any, next_step: Any, view: View) -> Question | None:
        """Return the question about the next step, or None if there is nothing to ask."""


class SupportsManualFit(Lesson[Any]):
    """The You try tool. `self.handle_positions` holds the positions that the user dragged the handles to."""

    _tool = "hand"

    @abstractmethod
    def get_handles(self) -> Handles | None:
        """Return the draggable handles, or None if these settings have none."""


class SupportsProbe(Lesson[Any]):
    """The Probe tool."""

    _tool = "probe"

    @abstractmethod
    def probe_point(self, step: Any, position: Floats) -> tuple[str, list[Layer]]:
        """Return a sentence and layers for the model's output at a point of shape (2,)."""


class SupportsStepTable(Lesson[Any]):
    """The CSV export of the steps."""

    @abstractmethod
    def get_parameters(self, step: Any) -> Mapping[str, float]:
        """Return the step's parameters by symbol, in the data's own units."""


class SupportsPredictions(Lesson[Any]):
    """Prediction columns in the download of the points."""

    @abstractmethod
    def get_predictions(self) -> Mapping[str, ArrayLike]:
        """Return columns by heading, with a row for each of `self.points`."""


class SupportsSourceListing(Lesson[Any]):
    """The Source code panel."""

    source_module: ModuleType  # the algorithm's module, whose `TEXTBOOK` functions are shown

    def get_listing(self) -> Listing:
        """Return the source code that produced this run."""
        return listing.build_listing(self.source_module)


@dataclass(frozen=True)
class Script:
    """Python code that repeats the final fit from the arrays `points` and `label`, and sets `result`.

    `code` may use names from the lesson's `source_module` and from `modules`, which are bundled with it.
    """

    code: str
    result: Floats  # the expected value
    modules: tuple[ModuleType, ...] = ()


def format_call(function: str, *arguments: str, **options: object) -> str:
    """Return the source of a call, with the values of `options` as literals."""
    literals = {
        name: v.tolist() if isinstance(v, np.ndarray | np.generic) else v for name, v in options.items()
    }
    keywords = [f"{name}={value!r}" for name, value in literals.items()]
    return f"{function}({', '.join([*arguments, *keywords])})"


class SupportsScript(SupportsSourceListing):
    """The export of a standalone script, which is assembled from `source_module`."""

    @abstractmethod
    def create_script(self) -> Script:
        """Return the code that repeats this fit."""


class SupportsWorksheet(Lesson[Any]):
    """The worksheet and its answer key."""

    @abstractmethod
    def create_exercise(self, step: Any) -> Exercise:
        """Return what the worksheet asks about `step`."""

    def describe_givens(self, step: Any) -> list[str]:
        """Return what the worksheet must state because the settings do not, such as a random draw."""
        return []

    def get_worked_example(self, step: Any) -> Arithmetic:
        """Return the arithmetic to print with the initial `step`. It must not reveal a later answer."""
        return self.get_arithmetic(step)

    def get_worksheet_settings(self) -> SettingValues:
        """Return the setting values that must change for a step to be computed by hand."""
        return {}

    def subsample_for_worksheet(self, point_count: int, seed: int) -> Self:
        """Return this lesson fitted to a stratified sample of about `point_count` training points."""
        points = self.training_set
        order = np.random.default_rng(seed).permutation(len(points))
        groups = [order[points.label[order] == label] for label in np.unique(points.label)]
        rows = np.sort(np.concatenate([group[: max(2, point_count // len(groups))] for group in groups]))
        values = {**self.setting_values, **self.get_worksheet_settings()}
        if self.test_fraction:
            values["held_out"] = 0.0
        return type(self)(points.take(rows), values, self.handle_positions, self.language)


class CompleteLesson(
    SupportsQuiz,
    SupportsManualFit,
    SupportsProbe,
    SupportsWorksheet,
    SupportsScript,
    SupportsStepTable,
    SupportsPredictions,
):
    """A lesson with every capability."""
