"""Updates of a `LessonState` from values that the user sets in Python."""

import reprlib
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .. import checks
from ..board.points import Points
from ..errors import InputError
from ..lessons import registry
from ..lessons.settings import Choice, DiscreteSlider, MultiSelect, Number, Setting, never
from ..lessons.shared.regression import Regression
from ..session.point_set import EditablePointSet
from ..session.state import LessonState
from ..utils.recording import RecordedRun
from . import data, replay


def apply_data(
    state: LessonState, points: Any, labels: Any, label_map: data.LabelMap, sort: bool = False
) -> LessonState:
    """Return `state` with new `points` and `labels`; None keeps the current ones. A curve's labels are its t.

    With `sort`, the classes are sorted as in a fit, and do not keep their order on the board.
    """
    lesson_class, current = state.lesson_class, state.point_set.to_points()
    group = lesson_class.dataset_group
    if not group.is_editable:
        raise InputError("notebook.fixed_points", name=lesson_class.name)
    if labels is not None and group.is_isotropic and not group.is_labelled:
        raise InputError("notebook.no_labels", name=lesson_class.name, value=reprlib.repr(labels))
    t = None if group.is_labelled else labels
    if points is None:
        points, t = (current.xy, None) if t is None else (current.xy[:, 0], t)
    xy, names = data.to_coordinates(points, t), data.get_column_names(points, t)

    same_axes = names in ((), current.axis_names) and data.fits_axes(current, xy)
    if same_axes:
        bounds, axis_names, zeros = current.default_bounds, current.axis_names, np.zeros(len(xy), int)
        updated = Points(xy, zeros, bounds, axis_names, has_dates=current.has_dates, is_private=True)
    else:
        updated = data.create_points(xy, names, lesson_class.axis_names, group.is_isotropic)
    if group.is_labelled and len(xy):
        if labels is not None and checks.validate_unmasked(labels, "labels").size:
            updated = data.assign_labels(updated, labels, label_map, None if sort else current.classes)
        elif labels is None and len(xy) == len(current):
            updated = replace(updated, label=current.label, classes=current.classes)
        else:
            raise InputError("notebook.needs_labels", count=len(xy))
    if not same_axes:
        return state.with_points(updated)
    label = min(state.label, updated.class_count - 1)
    return replace(state, point_set=EditablePointSet.from_points(updated), table=None, step=None, label=label)


def get_available_settings(state: LessonState) -> dict[str, Setting]:
    settings = state.lesson_class.get_all_settings()
    return {name: setting for name, setting in settings.items() if setting.enabled_when is not never}


def apply_setting(state: LessonState, name: str, value: Any) -> LessonState:
    settings = get_available_settings(state)
    if name not in settings:
        raise InputError("notebook.setting.unknown", name=name, options=list(settings))
    return state.with_setting(name, _validate_setting(settings[name], value))


def _validate_setting(setting: Setting, value: Any) -> Any:
    native_value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(setting, MultiSelect) and isinstance(native_value, list | tuple | range):
        native_value = list(map(str, native_value))
    with suppress(InputError):
        return setting.validate_value(native_value)
    values = {"name": setting.name, "value": reprlib.repr(value)}
    match setting:
        case Number():
            key = "fit.integer_range" if isinstance(setting.default, int) else "notebook.setting.range"
            raise InputError(key, low=setting.minimum, high=setting.maximum, **values)
        case DiscreteSlider(values=options) | Choice(options=options):
            key = "notebook.setting.subset" if isinstance(setting, MultiSelect) else "fit.choice"
            raise InputError(key, options=list(options), **values)
    raise InputError("fit.choice", options=[True, False], **values)


def apply_run(state: LessonState, run: object, label_map: data.LabelMap) -> LessonState:
    """Return `state` with the points of `run`, and those of its options that the controls can represent."""
    lesson_class = state.lesson_class
    if not lesson_class.replays_runs:
        options = [name for name in registry.LESSONS if registry.get_lesson_class(name).replays_runs]
        raise InputError("notebook.run.unsupported_lesson", name=lesson_class.name, options=options)
    if not (isinstance(run, RecordedRun) and replay.can_replay(lesson_class, run)):
        count = 1 if issubclass(lesson_class, Regression) else 2
        value = f"{run.call.algorithm}.fit(…)" if isinstance(run, RecordedRun) else reprlib.repr(run)
        raise InputError("notebook.run.incompatible", name=lesson_class.name, count=count, value=value)
    state = apply_data(state, run.call.points, run.call.targets, label_map, sort=True)
    defaults = {setting.name: setting.default for setting in lesson_class.settings}
    setting_values = {**state.setting_values, **defaults}
    for name, value in replay.get_run_settings(run, lesson_class).items():
        with suppress(InputError, KeyError):
            setting_values[name] = _validate_setting(get_available_settings(state)[name], value)
    state = state.with_start(replay.get_initial_handles(run))
    return replace(state, setting_values=setting_values, step=None)
