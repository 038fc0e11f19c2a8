"""Conversion between a user's arrays and the board's `Points`."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import checks
from ..board.points import MAX_CLASSES, Points
from ..board.view import View
from ..errors import InputError
from ..run import Floats, Ints, Run

LabelMap = dict[str, Any]  # the user's labels, by their display names
MAX_ASPECT_RATIO = 4  # beyond it, the two axes get independent scales
MIN_SPAN_FRACTION = 0.25  # of the axes, which new points must span to keep them


def to_coordinates(points: Any, t: Any = None) -> Floats:
    """Return an (n_samples, 2) array from two columns, or from one column and its targets `t`."""
    if checks.validate_numbers(points, "points").size == 0:
        return np.empty((0, 2))
    if t is not None:
        return np.column_stack(checks.validate_xy(points, t, ("points", "labels")))
    return np.array(checks.validate_points(points, column_count=2), order="C")


def get_column_names(*tables: Any) -> tuple[str, ...]:
    """Return the column names of any DataFrames and named Series among `tables`."""
    names = [name for table in tables for name in getattr(table, "columns", [getattr(table, "name", None)])]
    return tuple(name for name in names if isinstance(name, str))


def create_points(
    xy: Floats, names: tuple[str, ...], default_names: tuple[str, str], is_isotropic: bool
) -> Points:
    """Return unlabelled `Points`. Named axes are scaled independently."""
    bounds = View.from_points(xy)
    if len(names) != 2 and is_isotropic and bounds.size.max() > MAX_ASPECT_RATIO * bounds.size.min():
        names = default_names
    axis_names = (names[0], names[1]) if len(names) == 2 else None
    return Points(xy, np.zeros(len(xy), int), bounds, axis_names, is_private=True)


def fits_axes(current: Points, xy: Floats) -> bool:
    """Return whether `xy` has about the position and extent of the axes of `current`."""
    if not len(xy):
        return True
    span = View.from_points(xy, 0)
    bounds = current.default_bounds
    allowed = bounds.expand_to_include(current.xy).pad(0.5, 0.5)
    return allowed.contains(span) and bool(np.all(span.size > MIN_SPAN_FRACTION * bounds.size))


def assign_labels(
    points: Points, labels: Any, label_map: LabelMap, names: tuple[str, ...] | None = None
) -> Points:
    """Return `points` with `labels`. Labels other than 0, 1, … become class names and enter `label_map`.

    If every class is in `names`, each keeps its index there, and therefore its colour.
    """
    array = checks.validate_length(checks.validate_unmasked(labels, "labels"), len(points), "labels")
    label_names = [str(value) for value in array.tolist()]
    if names and set(label_names) <= set(names):
        return replace(points, label=np.array([names.index(name) for name in label_names]), classes=names)
    if array.dtype.kind in "iuf" and np.isin(array, range(MAX_CLASSES)).all():
        return replace(points, label=array.astype(int), classes=None)
    try:
        unique_labels, label = checks.encode_labels(labels, len(points))
    except InputError as error:
        if error.code != "fit.one_class":  # the user can draw the second class
            raise
        unique_labels, label = array[:1], np.zeros(len(points), int)
    if len(unique_labels) > MAX_CLASSES:
        raise InputError("fit.too_many_classes", count=len(unique_labels), limit=MAX_CLASSES)
    labels_by_name = {str(value): value for value in unique_labels.tolist()}
    label_map.update(labels_by_name)
    return replace(points, label=label, classes=tuple(labels_by_name))


def decode_labels(points: Points, labels: Ints, label_map: LabelMap) -> np.ndarray:
    """Map class indices to the user's labels. Among numbers, a class added on the board is the next one."""
    if points.classes is None:
        return np.array(labels)
    values = [label_map.get(name, name) for name in points.classes]
    for name in points.class_names[len(values) : int(labels.max(initial=0)) + 1]:
        values.append(name if isinstance(values[0], str) else max(values) + 1)
    return np.array(values)[labels]


def replace_classes(run: Run[Any], classes: np.ndarray) -> Run[Any]:
    """Return a copy of `run` whose steps predict the labels `classes`."""
    steps = [getattr(step, "__wrapped__", step) for step in run.steps]
    if hasattr(run.last, "network"):
        changes = {"network": replace(run.last.network, classes=classes)}
    elif hasattr(run.last, "classes"):
        changes = {"classes": classes}
    else:
        return run
    return replace(run, steps=tuple(replace(step, **changes) for step in steps))
