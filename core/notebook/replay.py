"""Renderers for a run that was fitted in Python."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .. import checks
from ..board.layers import Axes, Layer, Markers, Path
from ..board.points import MAX_CLASSES, Points
from ..board.renderer import Arithmetic, CriterionChart, RunRenderer, Series
from ..board.theme import SYMBOLS, get_group_colour
from ..board.view import View
from ..lessons import registry
from ..lessons.lesson import Lesson
from ..lessons.number_format import format_vector
from ..lessons.shared.regression import Regression
from ..run import Floats, Ints
from ..session.state import LessonState
from ..text import run_format
from ..utils.recording import RecordedRun
from . import data, decision_regions

BAND_COUNT = 5  # colour bands of a regression on two columns


@dataclass(frozen=True, repr=False)
class BoardRun(RecordedRun[Any]):
    """The run of a live board, which is rendered by the lesson that produced it."""

    lesson: Lesson[Any] = field(compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Omit `lesson`, whose class may be dynamic and whose runs hold generators."""
        return RecordedRun, (self.steps, self.stop, self.call)


def get_renderer(run: RecordedRun[Any], language: str = "en") -> RunRenderer[Any]:
    call = run.call
    renderer: RunRenderer[Any]
    if isinstance(run, BoardRun):
        renderer = run.lesson.copy_with(pinned=None)
    elif call.algorithm in registry.LESSONS and can_replay(
        lesson_class := registry.get_lesson_class(call.algorithm), run
    ):
        t = call.targets if issubclass(lesson_class, Regression) else None
        xy, names = data.to_coordinates(call.points, t), data.get_column_names(call.points, t)
        points = data.create_points(
            xy, names, lesson_class.axis_names, lesson_class.dataset_group.is_isotropic
        )
        if lesson_class.dataset_group.is_labelled:
            points = data.assign_labels(points, call.targets, {})
        renderer = create_replay_lesson(lesson_class, run, points, language)
    else:
        renderer = GenericRenderer(run, language)
    return renderer.copy_with(tools=("pan",), is_collapsible=True)


def can_replay(lesson_class: type[Lesson[Any]], run: RecordedRun[Any]) -> bool:
    if not lesson_class.replays_runs or run.call.algorithm != lesson_class.name or run.call.points is None:
        return False
    column_count = 1 if issubclass(lesson_class, Regression) else 2
    has_few_classes = len(getattr(run.last, "classes", ())) <= MAX_CLASSES
    return has_few_classes and checks.validate_points(run.call.points).shape[1] == column_count


def get_run_settings(run: RecordedRun[Any], lesson_class: type[Lesson[Any]]) -> dict[str, Any]:
    """Return the scalar options of `run` that are settings of the lesson. An array `start` is omitted."""
    settings = lesson_class.get_all_settings()
    scalars = {
        name: np.asarray(value).item()
        for name, value in run.call.options.items()
        if name in settings and value is not None and np.ndim(value) == 0
    }
    return scalars | ({"compare": []} if "compare" in settings else {})


def get_initial_handles(run: RecordedRun[Any]) -> Floats | None:
    has_explicit_start = hasattr(run.last, "centres") and not isinstance(run.call.options["start"], str)
    return run.steps[0].centres if has_explicit_start else None


def create_replay_lesson(
    lesson_class: type[Lesson[Any]], run: RecordedRun[Any], points: Points, language: str
) -> Lesson[Any]:
    relabelled_run = data.replace_classes(run, points.present_labels)
    defaults = LessonState.get_default(lesson_class.name).setting_values
    setting_values = {**defaults, **get_run_settings(run, lesson_class)}
    replay_class = type(lesson_class.__name__, (lesson_class,), {"fit": lambda _: relabelled_run})
    return replay_class(points, setting_values, get_initial_handles(run), language)


class GenericRenderer(RunRenderer[Any]):
    """Renders a run that no lesson can replay, from its steps' `predict` and scalar fields."""

    name = "notebook"
    max_playback_frames = 40

    def __init__(self, run: RecordedRun[Any], language: str) -> None:
        self.run, self.steps, self.language, targets = run, run.steps, language, run.call.targets
        self.x = checks.validate_points(run.call.points)
        model = getattr(run.last, "network", run.last)
        self.labels, self.band_edges = getattr(model, "classes", None), None
        is_curve = targets is not None and self.labels is None
        t = checks.validate_targets(targets, len(self.x)) if is_curve else np.zeros(len(self.x))
        label = (
            np.zeros(len(self.x), int) if self.labels is None else checks.encode_labels(targets, len(t))[1]
        )
        if self.labels is not None and len(self.labels) <= MAX_CLASSES:
            self.classes = tuple(map(str, self.labels))
        self.is_univariate = self.x.shape[1] == 1
        self.is_curve = is_curve and self.is_univariate
        if is_curve and not self.is_univariate:
            self.band_edges = np.linspace(t.min(), t.max(), BAND_COUNT + 1)[1:-1]
            label = np.digitize(t, self.band_edges)
        xy = np.column_stack([self.x, t + label]) if self.is_univariate else self.x
        default_names = ("x", "t" if targets is not None else "") if self.is_univariate else ("x", "y")
        names = data.get_column_names(run.call.points, targets if self.is_univariate else None)
        self.points: Points = replace(
            data.create_points(xy, names, default_names, True), label=label % len(SYMBOLS)
        )
        self.axes = Axes(self.points.default_bounds, self.points.axis_names or default_names)

    def predict_groups(self, step: Any, xy: Floats) -> Ints:
        predictions = step.predict(xy[:, : self.x.shape[1]])
        if self.band_edges is not None:
            return np.digitize(predictions, self.band_edges)
        return predictions if self.labels is None else np.searchsorted(self.labels, predictions)

    def get_point_groups(self, step: Any) -> Ints | None:
        if self.run.call.targets is not None:
            return None if self.is_curve else self.points.label[self.points.shown]
        return self.predict_groups(step, self.points.xy[self.points.shown]) % len(SYMBOLS)

    def draw(self, step: Any, view: View) -> list[Layer]:
        if self.is_curve:
            x = view.sample_x()
            return [Path(np.column_stack([x, step.predict(x)]), transition_key="curve")]
        centres = [np.append(centre, 0)[:2] for centre in getattr(step, "centres", ())]
        centre_marks = [
            Markers([centre], get_group_colour(j), symbol="star", size=20, transition_key=str(j))
            for j, centre in enumerate(centres)
        ]
        return [*decision_regions.draw_regions(lambda xy: self.predict_groups(step, xy), view), *centre_marks]

    def get_caption(self, step: Any) -> str:
        return self.translate("run.caption", number=step.number)

    def get_arithmetic(self, step: Any) -> Arithmetic:
        fields = run_format.format_fields(run_format.get_scalar_fields(step))
        return [self.translate("run.step", fields=fields)]

    def describe_stop_reason(self) -> list[str]:
        return [self.translate(f"run.stop.{self.run.stop}")]

    def get_footnote(self) -> str:
        edges = self.band_edges
        return "" if edges is None else self.translate("run.bands", edges=format_vector(edges, 3))

    def get_criterion_chart(self) -> CriterionChart | None:
        """Plot the field that the step names in `CRITERION`, or else its `error`."""
        name = getattr(self.run.last, "CRITERION", "error")
        if not hasattr(self.run.last, name):
            return None
        steps = [self.steps[i] for i in self.playback_indices]
        series = Series(name, [step.number for step in steps], [getattr(step, name) for step in steps])
        return CriterionChart(name, self.translate("/lesson.step"), [series], from_zero=False)
