"""The immutable state of one lesson. Each action returns the next state."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from ..board.points import Points
from ..board.protocol import XY, Edit, GuidePosition
from ..board.view import View
from ..errors import InputError
from ..lessons import registry
from ..lessons.dataset_groups import DatasetGroup
from ..lessons.lesson import EDITING_TOOLS, Lesson
from ..lessons.settings import SettingValues
from ..pixels.image import SampledImage
from .own_data.table import Table
from .point_set import EditablePointSet, compute_digest

SKIPPED_GUESS = -1  # the `guess` of a skipped question
PRESENTATION_PARTS = ("formulas", "tools", "criterion", "pseudo")  # hidden unless selected, as settings are
GENERATOR_SETTINGS = ("size", "noise", "sample")  # the parameters of a synthetic example
DATA_SETTINGS = ("example", *GENERATOR_SETTINGS)  # the only settings that a dataset group shares


@dataclass(frozen=True, eq=False)
class FitConfig:
    """The inputs of a fit."""

    lesson: str
    setting_values: SettingValues
    point_set: EditablePointSet
    start: tuple[XY, ...] | None = None  # the handles' positions, if the user has dragged them
    # The visitor's own; never written to a link, a lesson file or browser storage.
    image: SampledImage | None = field(default=None, kw_only=True)

    @property
    def lesson_class(self) -> type[Lesson[Any]]:
        return registry.get_lesson_class(self.lesson)

    @cached_property
    def id(self) -> str:
        values = {name: float(v) if type(v) is int else v for name, v in self.setting_values.items()}
        data_id = self.image.id if self.image else self.point_set.id
        return compute_digest(self.lesson, sorted(values.items()), data_id, self.start)

    @property
    def test_fraction(self) -> float:
        return self.setting_values.get("held_out", 0)

    def fit(self, language: str, text: str | None = None, finish: bool = True) -> Lesson[Any]:
        """Return the fitted lesson. If `finish` is False, an incremental fit is left incomplete."""
        start = None if self.start is None else np.array(self.start)
        return self.lesson_class(
            self.point_set.to_points(), self.setting_values, start, language, text, finish, self.image
        )


@dataclass(frozen=True, eq=False)
class LessonState(FitConfig):
    pin: FitConfig | None = None  # the pinned run, with its own points
    table: Table | None = None
    text: str | None = None  # a pasted mail; never written to a link, a file or browser storage
    experiment: str | None = None  # the last one opened; see `open_experiment`
    guess: int | None = SKIPPED_GUESS  # 0 is the correct answer; None is unanswered
    # View state. Changing only these fields creates no Undo entry.
    step: int | None = None  # the step's number; None is the last
    view: View | None = None  # None shows every point
    tool: str | None = None  # None is the lesson's first; with "predict", a question is open
    label: int = 1  # the class of new points
    panel: str | None = None
    presentation_controls: tuple[str, ...] | None = None  # None outside presentation mode
    guide: GuidePosition | None = None  # None offers to start the guide, which would replace the data

    @staticmethod
    @cache
    def get_default(lesson: str) -> LessonState:
        lesson_class = registry.get_lesson_class(lesson)
        values = {name: setting.default for name, setting in lesson_class.get_all_settings().items()}
        point_set = load_example(lesson_class.dataset_group, values)
        step, panel = lesson_class.initial_step, lesson_class.initial_panel
        return LessonState(lesson, values, point_set, step=step, panel=panel, guide=GuidePosition())

    @property
    def content_key(self) -> tuple[object, ...]:
        """A key that is equal for states that differ only in view state."""
        return self.id, self.pin and self.pin.id, self.table, self.text

    @property
    def data_key(self) -> tuple[object, ...]:
        """A key of what the lessons of a dataset group share: the points, their source and the pin."""
        values = (self.setting_values[name] for name in DATA_SETTINGS)
        return self.point_set.id, self.pin and self.pin.id, self.table, *values

    @property
    def has_default_data(self) -> bool:
        return self.data_key == LessonState.get_default(self.lesson).data_key

    @property
    def shows_example(self) -> bool:
        """Whether the points are the example that the settings name.

        It compares coordinates, because a link stores edited points as a new base.
        """
        points = self.point_set
        if points.is_edited or points.base.is_private or self.image:
            return False
        example = load_example(self.lesson_class.dataset_group, self.setting_values)
        # The tolerance is for a link made on a platform that rounds differently.
        return np.array_equal(points.label, example.label) and np.allclose(points.xy, example.xy, 1e-12, 1e-9)

    @property
    def open_experiment(self) -> str | None:
        """`experiment` while the state equals its set-up, which is all that its answer describes."""
        expected = self.experiment and _build_experiment_state(self.lesson, self.experiment)
        return self.experiment if expected and expected.content_key[:2] == self.content_key[:2] else None

    @property
    def awaiting_answer(self) -> bool:
        """Whether an experiment awaits a guess. Until then, the board shows only the points."""
        return self.guess is None and self.open_experiment is not None

    def with_setting(self, name: str, value: object) -> LessonState:
        """Return the state with the setting `name` set to `value`. DATA_SETTINGS regenerate the example.

        Raise InputError if `name` is in GENERATOR_SETTINGS and the change would discard the user's points.
        """
        lesson_class, setting_values = self.lesson_class, {**self.setting_values, name: value}
        group, setting = lesson_class.dataset_group, lesson_class.get_all_settings()[name]
        step = self.step if setting.location == "panel" else None
        changed = replace(self, setting_values=setting_values, step=step)
        if setting.resets_handles_when(setting_values):
            changed = changed.with_start(None)
        if name == "example":
            points = group.load_example(setting_values["example"])
            defaults = {"noise": 1.0, "sample": 0} | ({"size": len(points)} if value in group.presets else {})
            return replace(changed, setting_values=setting_values | defaults).with_points(points)
        if name in GENERATOR_SETTINGS and group.is_editable:
            if not self.shows_example:
                raise InputError("data.needs_example", name=name)
            return replace(changed, point_set=load_example(group, setting_values))
        fixed_points = lesson_class.get_fixed_points(setting_values)
        if fixed_points and fixed_points.axis_names != self.point_set.base.axis_names:
            point_set = EditablePointSet.from_points(fixed_points)
            return replace(changed, point_set=point_set, start=None, pin=None, view=None)
        return changed

    def with_points(self, points: Points, table: Table | None = None) -> LessonState:
        """Replace the data with `points`, and reset the start, the view and the data-dependent settings."""
        base = self.point_set.base
        has_same_axes = (points.axis_names, points.has_dates) == (base.axis_names, base.has_dates)
        is_same_file = table and self.table and self.table.loaded_version and table.file is self.table.file
        without_start = self.with_start(None)
        # A drawing tool that was chosen for other data must not add points to protected data.
        resets_tool = (
            not is_same_file and self.tool in EDITING_TOOLS and self.lesson_class.is_protected(points)
        )
        return replace(
            without_start,
            tool=None if resets_tool else without_start.tool,
            setting_values={**self.setting_values, **self._get_data_defaults(points, bool(is_same_file))},
            point_set=EditablePointSet.from_points(points),
            table=table,
            image=None,
            pin=self.pin if has_same_axes and not self.image else None,
            label=min(self.label, points.class_count - 1),
            view=None,
        )

    def with_image(self, image: SampledImage) -> LessonState:
        guide = None if self.guide == GuidePosition() else self.guide
        return replace(self, image=image, pin=None, step=None, view=None, guide=guide)

    def _get_data_defaults(self, points: Points, is_same_file: bool = False) -> dict[str, Any]:
        """Return the defaults of the settings that depend on the data. Real data is standardised."""
        lesson_class = self.lesson_class
        defaults = {
            setting.name: setting.default
            for setting in lesson_class.settings
            if setting.resets_with_data and not is_same_file
        }
        return defaults | {"standardise": points.is_real_data or lesson_class.standardises_examples}

    def with_edits(self, edits: Iterable[Edit]) -> LessonState:
        group = self.lesson_class.dataset_group
        if not group.is_editable:
            return self
        return replace(self, point_set=self.point_set.apply_edits(edits, group.max_class_count), step=None)

    def with_start(self, positions: Iterable[Iterable[float]] | None) -> LessonState:
        if positions is None:
            return replace(self, start=None, step=None, tool=None if self.tool == "hand" else self.tool)
        start = tuple((float(x), float(y)) for x, y in positions)
        return replace(self, start=start, step=self.lesson_class.step_after_drag)

    def with_pin(self, pinned: bool) -> LessonState:
        config = FitConfig(self.lesson, self.setting_values, self.point_set, self.start, image=self.image)
        return replace(self, pin=config if pinned else None)

    def with_experiment(self, name: str) -> LessonState:
        """Return the set-up of experiment `name`, awaiting a guess."""
        return self.with_preset(_build_experiment_state(self.lesson, name))

    def with_preset(self, preset: LessonState) -> LessonState:
        """Return `preset` with the fields of this state that a preset does not determine."""
        label, controls = min(self.label, 1), self.presentation_controls
        return replace(preset, text=self.text, label=label, presentation_controls=controls, guide=self.guide)

    def with_guess(self, guess: int) -> LessonState:
        """Record `guess`, which reveals the open experiment's run, answer and panel."""
        if not (self.awaiting_answer and self.experiment):
            return self
        experiment = self.lesson_class.get_experiment(self.experiment)
        return replace(self, guess=guess, step=experiment.step, panel=experiment.panel)

    def with_data_of(self, source: LessonState) -> LessonState:
        """Return the state with the data of `source`, a lesson of the same dataset group.

        Only the fields that cannot apply to that data are reset.
        """
        if source.data_key == self.data_key:
            return self
        old_base, new_base = self.point_set.base, source.point_set.base
        values = {name: source.setting_values[name] for name in DATA_SETTINGS}
        if new_base.axis_names != old_base.axis_names:
            values |= self._get_data_defaults(new_base)
        return replace(
            self if new_base.default_bounds == old_base.default_bounds else self.with_start(None),
            setting_values={**self.setting_values, **values},
            point_set=source.point_set,
            pin=source.pin,
            table=source.table,
            view=source.view,
            step=self.step if source.point_set.id == self.point_set.id else None,
            guide=None if self.guide == GuidePosition() else self.guide,
        )

    def rebase(self, old_base: LessonState, new_base: LessonState) -> LessonState:
        """Return `new_base` with this state's view state, and with its own changes since `old_base`."""
        old_values = old_base.setting_values
        changes = {name: value for name, value in self.setting_values.items() if value != old_values[name]}
        has_same_bounds = new_base.point_set.base.default_bounds == self.point_set.base.default_bounds
        start = self.start if has_same_bounds and self.start != old_base.start else new_base.start
        return replace(
            new_base,
            setting_values={**new_base.setting_values, **changes},
            start=start,
            view=self.view if has_same_bounds else new_base.view,
            tool=None if self.tool == "hand" and start is None else self.tool,
            label=self.label,
            panel=self.panel,
            presentation_controls=self.presentation_controls,
            guide=self.guide,
            text=new_base.text if self.text == old_base.text else self.text,
        )


def load_example(group: DatasetGroup, setting_values: SettingValues) -> EditablePointSet:
    """Return the points that the DATA_SETTINGS in `setting_values` describe."""
    return _generate_example(group, *(setting_values[name] for name in DATA_SETTINGS))


@lru_cache(maxsize=64)
def _generate_example(group: DatasetGroup, name: str, size: int, noise: float, seed: int) -> EditablePointSet:
    return EditablePointSet.from_points(group.load_example(name, size=size, noise=noise, seed=seed))


def build_preset_state(
    lesson: str,
    setting_values: SettingValues,
    start: Sequence[XY] | None,
    pinned_values: SettingValues | None,
    edits: Sequence[Edit] = (),
) -> LessonState:
    """Return the default state of `lesson` with these changes. `pinned_values` may include "lesson"."""
    state = LessonState.get_default(lesson)
    for name, value in sorted(setting_values.items(), key=lambda item: item[0] != "example"):
        state = state.with_setting(name, state.lesson_class.get_all_settings()[name].validate_value(value))
    if edits:
        state = state.with_edits(edits)
    if start is not None:
        state = state.with_start(start)
    if pinned_values is None:
        return state
    pinned = LessonState.get_default(pinned_values.get("lesson", lesson))
    pinned = state if pinned.lesson == lesson else pinned.with_data_of(state)
    values = {name: pinned_values.get(name, value) for name, value in pinned.setting_values.items()}
    return replace(state, pin=FitConfig(pinned.lesson, values, state.point_set, pinned.start))


@cache
def _build_experiment_state(lesson: str, name: str) -> LessonState:
    experiment = registry.get_lesson_class(lesson).get_experiment(name)
    state = build_preset_state(lesson, experiment.settings, experiment.handle_positions, experiment.pinned)
    return replace(state, experiment=name, guess=None, step=None, panel=None)
