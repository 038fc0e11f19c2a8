"""What a lesson adds to the board's renderer: the criterion plot, and the comparison with a pinned run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from ..board import layers
from ..board.layers import Layer
from ..board.points import Points
from ..board.renderer import CriterionChart, NumberedStep, RunRenderer, Series
from ..board.view import View
from .settings import SettingValues
from .specification import LessonSpecification


class LessonRenderer[Step: NumberedStep](LessonSpecification, RunRenderer[Step], ABC):
    """The rendering hooks of a lesson, of which only `draw` is required."""

    points: Points
    setting_values: SettingValues
    pinned: LessonRenderer[Any] | None = None

    @abstractmethod
    def draw(self, step: Step, view: View) -> list[Layer]:
        """Return the layers that show `step` within `view`."""

    def draw_outline(self, step: Step, view: View) -> list[Layer]:
        """Return the model's undecorated layers, which are drawn when this run is pinned."""
        return [layer for layer in self.draw(step, view) if not _is_filled(layer)]

    def get_metrics(self) -> Mapping[str, Callable[[Step], float]]:
        """Return the metrics that can be plotted against the step, by name, the preferred first.

        The catalogue key `metric.<name>` labels each, unless the name is itself a key that starts with "/".
        """
        return {}

    @property
    def metric_unit(self) -> object:
        """The settings that define the metrics' unit. A pinned run shares the plot only if they are equal."""
        return None

    def get_reference_series(self, metric: str) -> list[Series]:
        """Return additional series for the criterion plot of `metric`."""
        return []

    def compute_metrics(self, step: Step) -> dict[str, float]:
        """Return the step's metrics by their translated labels."""
        return {_get_metric_label(self, name): compute(step) for name, compute in self.get_metrics().items()}

    def get_criterion_chart(self) -> CriterionChart | None:
        if not self.get_metrics():
            return None
        metric = select_metric(self)
        series = [
            create_series(self, metric, self.translate("/lesson.this_run")),
            *self.get_reference_series(metric),
            *create_pinned_series(self, metric),
        ]
        return CriterionChart(_get_metric_label(self, metric), self.translate(self.step_label_key), series)

    def draw_overlay(self, step: Step, view: View) -> list[Layer]:
        """Return the pinned run at the same step, or at its end once either has finished."""
        if self.pinned is None:
            return []
        is_aligned = get_comparable_pin(self) and step is not self.steps[-1]
        pinned_step = self.pinned.steps[self.pinned.get_step_index(step.number if is_aligned else None)]
        return [_style_as_pinned(layer) for layer in self.pinned.draw_outline(pinned_step, view)]

    def get_footnote(self) -> str:
        sentences = [self.translate("/lesson.pinned_outline", name=describe_pin(self))] if self.pinned else []
        if (pinned := get_comparable_pin(self)) and pinned.metric_unit != self.metric_unit:
            sentences.append(self.translate("/fit.pinned_other_unit"))
        if self.points.is_sampled:
            sentences.append(
                self.translate("/lesson.sampled", shown=len(self.points.shown), count=len(self.points))
            )
        return " ".join(sentences)


def get_comparable_pin(lesson: LessonRenderer[Any]) -> LessonRenderer[Any] | None:
    """Return the pinned lesson if its steps have the same unit: Newton steps are not values of k."""
    pinned = lesson.pinned
    step_label = lesson.translate(lesson.step_label_key)
    return pinned if pinned and pinned.translate(pinned.step_label_key) == step_label else None


def describe_pin(lesson: LessonRenderer[Any]) -> str:
    """Return the pinned lesson's title if it is another lesson, or else the settings that differ."""
    assert lesson.pinned is not None
    values, context = lesson.pinned.setting_values, (lesson.name, lesson.language)
    if lesson.pinned.name != lesson.name:
        return lesson.pinned.translate("title")
    settings = [setting for setting in lesson.get_all_settings().values() if setting.enabled_when(values)]
    changed_settings = [s for s in settings if values[s.name] != lesson.setting_values[s.name]]
    differences = [
        f"{s.get_label(*context)}: {s.format_value(values[s.name], *context)}" for s in changed_settings
    ]
    summary = ", ".join(differences[:2] + ["…"] * (len(differences) > 2))
    return summary or lesson.translate("/lesson.earlier_run")


def select_metric(lesson: LessonRenderer[Any]) -> str:
    """Return the preferred metric or, with a pinned run, the first that both runs have."""
    pinned = get_comparable_pin(lesson)
    shared = [name for name in lesson.get_metrics() if pinned and name in pinned.get_metrics()]
    return next(iter(shared or lesson.get_metrics()))


def create_series(
    lesson: LessonRenderer[Any], metric: str, name: str, colour: str = "accent", dash: str = "solid"
) -> Series:
    values = [*map(lesson.get_metrics()[metric], lesson.steps)]
    return Series(name, [step.number for step in lesson.steps], values, colour, dash)


def create_pinned_series(lesson: LessonRenderer[Any], metric: str) -> list[Series]:
    """Return the pinned run's series of `metric`, if it can share both axes with that of `lesson`."""
    pinned = get_comparable_pin(lesson)
    if not pinned or metric not in pinned.get_metrics() or pinned.metric_unit != lesson.metric_unit:
        return []
    name = lesson.translate("/lesson.pinned_run", name=describe_pin(lesson))
    return [create_series(pinned, metric, name, "pinned", "dash")]


def _get_metric_label(lesson: LessonRenderer[Any], name: str) -> str:
    return lesson.translate(name if name.startswith("/") else f"metric.{name}")


def _is_filled(layer: Layer) -> bool:
    return isinstance(layer, layers.Raster) or (isinstance(layer, layers.Path) and bool(layer.fill))


def _style_as_pinned(layer: Layer) -> Layer:
    if isinstance(layer, layers.Raster):
        return layer
    changes: dict[str, Any] = {
        "colour": "pinned",
        "transition_key": layer.transition_key and f"pinned {layer.transition_key}",
    }
    if isinstance(layer, layers.Path):
        changes |= {"dash": "dash", "width": 2}
    if isinstance(layer, layers.Markers):
        changes |= {"hollow": True, "size": layer.size + 6}
    return replace(layer, **changes)
