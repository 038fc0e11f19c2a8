"""Conversion between a `LessonState` and the `SavedLesson` of a link or a lesson file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ... import datasets
from ...board.points import Points
from ...board.view import View
from ...errors import InputError
from ...lessons import registry
from ...lessons.dataset_groups import DatasetGroup
from ...lessons.settings import Setting
from ...splitting import create_split_keys
from ..point_set import EditablePointSet
from ..state import PRESENTATION_PARTS, SKIPPED_GUESS, FitConfig, LessonState, load_example
from ..workspace import LessonController, Workspace
from . import link
from .link import SavedLesson, SavedPin, SavedPoints, SavedRun


def serialise_state(state: LessonState) -> SavedLesson:
    """Serialise `state` with its points. The table's file, the text and the image are omitted."""
    result, pin = serialise_without_points(state), state.pin
    if state.lesson_class.dataset_group.is_editable:
        result.points = serialise_points(state.point_set.to_points())
        if pin and result.pinned and pin.point_set.id != state.point_set.id:
            result.pinned.points = serialise_points(pin.point_set.to_points())
    return result


def serialise_without_points(state: LessonState) -> SavedLesson:
    pin, active_tool = state.pin, state.tool if state.tool in state.lesson_class.capability_tools else None
    return SavedLesson(
        link.VERSION,
        SavedRun(*_get_run_fields(state)),
        SavedPin(*_get_run_fields(pin)) if pin else None,
        None,
        state.presentation_controls,
        state.step,
        state.view,
        state.open_experiment,
        active_tool,
        state.awaiting_answer,
        state.guide,
    )


def _get_run_fields(config: FitConfig) -> tuple[str, dict[str, Any], Any]:
    return config.lesson, dict(config.setting_values), config.start and list(config.start)


def serialise_points(points: Points) -> SavedPoints:
    x, y = points.xy.T.tolist()
    metadata = points.axis_names, points.classes, points.has_dates, points.true_function, points.is_private
    keys = points.split_keys
    has_default_keys = not points.label.any() or np.array_equal(keys, create_split_keys(points.label))
    split_keys = None if has_default_keys else keys.tolist()
    return SavedPoints(
        x, y, points.label.tolist(), points.default_bounds, *metadata, split_keys, points.drawn_count
    )


def create_links(state: LessonState) -> dict[str, str]:
    """Return two links: `address`, without private points, and `full`, which is empty if too long."""
    configs = [config for config in (state, state.pin) if config]
    point_sets = [config.point_set for config in configs if config.lesson_class.dataset_group.is_editable]
    is_sampled = any(point_set.hidden_count for point_set in point_sets)
    full_link = "" if is_sampled else link.pack_json(serialise_state(state))
    if len(full_link) > link.MAX_LINK_CHARACTERS:
        full_link = ""
    if full_link and not any(point_set.base.is_private for point_set in point_sets):
        return {"address": full_link, "full": full_link}
    stripped = replace(state, start=None, pin=None, view=None)
    is_public = not (state.point_set.base.is_private or state.point_set.hidden_count)
    address = link.pack_json(serialise_state(stripped) if is_public else serialise_without_points(stripped))
    return {"address": address, "full": full_link}


def open_saved_lesson(workspace: Workspace, saved: SavedLesson) -> LessonController:
    """Open `saved` as one Undo entry. On InputError, `workspace` is unchanged."""
    group = registry.get_lesson_class(saved.run.lesson).dataset_group
    point_set, pinned = (
        None if points is None else EditablePointSet.from_points(deserialise_points(points, group))
        for points in (saved.points, saved.pinned.points if saved.pinned else None)
    )
    controller = workspace.open_state(deserialise_state(saved, point_set, pinned))
    controller.dismiss_notice()
    if point_set is None and group.is_editable:
        controller.set_notice(InputError("share.without_points"))
    return controller


def deserialise_state(
    saved: SavedLesson, point_set: EditablePointSet | None, pinned_point_set: EditablePointSet | None
) -> LessonState:
    config, pin = _deserialise_config(saved.run, point_set), None
    lesson_class = config.lesson_class
    if saved_pin := saved.pinned:
        if registry.get_lesson_class(saved_pin.lesson).dataset_group is not lesson_class.dataset_group:
            raise InputError("share.mismatch")
        pinned_point_set = config.point_set if pinned_point_set is None else pinned_point_set
        pin = _deserialise_config(saved_pin, pinned_point_set)
    controls = (*PRESENTATION_PARTS, *config.setting_values)
    experiment_names = [experiment.name for experiment in lesson_class.experiments]
    presentation_controls = saved.presentation_controls and tuple(
        name for name in dict.fromkeys(saved.presentation_controls) if name in controls
    )
    return LessonState(
        **vars(config),
        pin=pin,
        experiment=saved.experiment if saved.experiment in experiment_names else None,
        guess=None if saved.awaiting_answer else SKIPPED_GUESS,
        step=saved.step,
        view=saved.view and View(*saved.view),
        tool=saved.active_tool if saved.active_tool in lesson_class.get_supported_tools() else None,
        presentation_controls=presentation_controls,
        guide=saved.guide,
    )


def _deserialise_config(run: SavedRun, point_set: EditablePointSet | None) -> FitConfig:
    """Return the configuration of `run`. If `point_set` is None, its settings determine the points."""
    lesson_class = registry.get_lesson_class(run.lesson)
    setting_values = validate_settings(run.settings, lesson_class.get_all_settings())
    if point_set is None:
        fixed_points = lesson_class.get_fixed_points(setting_values)
        point_set = (
            EditablePointSet.from_points(fixed_points)
            if fixed_points
            else load_example(lesson_class.dataset_group, setting_values)
        )
    return FitConfig(run.lesson, setting_values, point_set, tuple(run.start) if run.start else None)


def validate_settings(values: link.Settings, settings: Mapping[str, Setting]) -> dict[str, Any]:
    """Validate `values` against `settings`. A missing setting takes its default."""
    if values.keys() - settings.keys():
        raise InputError("share.mismatch")
    return {
        name: setting.validate_value(values.get(name, setting.default)) for name, setting in settings.items()
    }


def deserialise_points(points: SavedPoints, group: DatasetGroup) -> Points:
    points.check_row_limit()
    if points.true_function not in (None, *datasets.CURVES) or not group.is_editable:
        raise InputError("share.mismatch")
    label, classes = deserialise_labels(points.label, group), points.classes if group.is_labelled else None
    if classes and len(classes) > group.max_class_count:
        raise InputError("share.too_many_classes", maximum=group.max_class_count)
    return Points(
        points.xy,
        label,
        View(*points.default_bounds),
        points.axis_names,
        classes,
        points.has_dates,
        points.true_function,
        points.is_private,
        split_keys_override=None if points.split_keys is None else np.array(points.split_keys, int),
        drawn_count=points.drawn_count,
    )


def deserialise_labels(labels: list[int], group: DatasetGroup) -> np.ndarray:
    if not group.is_labelled:
        return np.zeros(len(labels), int)
    if max(labels, default=0) >= group.max_class_count:
        raise InputError("share.too_many_classes", maximum=group.max_class_count)
    return np.array(labels, int)
