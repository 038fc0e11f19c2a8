"""Conversion of a table's selected columns to points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..run import Floats, Ints
from ..utils.note import Note
from .cells import truncate_text
from .guess import MAX_LABELS
from .metadata import get_column_title, get_metadata

Labels = Sequence[str] | None
MAX_MAGNITUDE = 1e15  # near 2**53, above which float64 cannot represent every integer


@dataclass(frozen=True)
class Axis:
    title: str  # the column's name, with its unit if the file gave one
    values: Floats
    is_date: bool  # if so, the values are days since 1970-01-01


@dataclass(frozen=True)
class TablePoints:
    x: Axis
    y: Axis
    labels: Ints | None  # indices into `label_names`
    label_names: tuple[str, ...]
    rows: Ints  # each point's row index in the table
    missing_count: int  # rows dropped for a missing value
    unselected_count: int  # rows dropped because their label is in no class

    @property
    def xy(self) -> Floats:
        return np.column_stack([self.x.values, self.y.values])

    @property
    def notes(self) -> list[Note]:
        counts = {
            "table.dropped_missing": self.missing_count,
            "table.dropped_unselected": self.unselected_count,
        }
        return [Note(code, {"count": count}) for code, count in counts.items() if count]


def count_labels(table: pd.DataFrame, label: str) -> dict[str, int]:
    """Return the row count of each value in column `label`, in descending order."""
    codes, names = _encode_labels(table, label)
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    return {names[index]: int(counts[index]) for index in np.argsort(-counts, kind="stable")}


def extract_points(
    table: pd.DataFrame,
    x: str,
    y: str,
    label: str | None = None,
    *,
    positive: Labels = None,
    negative: Labels = None,
    classes: Sequence[Sequence[str]] | None = None,
) -> TablePoints:
    """Extract the rows of `table` that have a value in every selected column.

    Parameters
    ----------
    x, y : str
        Names of numeric or date columns. Dates become days since 1970-01-01.
    label : str, optional
        Name of the column that assigns each row to a class.
    positive, negative : sequence of str, optional
        The labels of classes 1 and 0. If one is omitted, it is all the other labels. If both are,
        the two commonest labels are used.
    classes : sequence of sequences of str, optional
        The labels of each of two or more classes. Overrides `positive` and `negative`.

    Returns
    -------
    TablePoints
        The coordinates and class indices, and the counts of dropped rows.
    """
    axes = [_build_axis(table, name) for name in (x, y)]
    is_complete = ~np.isnan(axes[0].values) & ~np.isnan(axes[1].values)
    is_selected, class_indices = is_complete, None
    class_names: tuple[str, ...] = ()
    if label is not None:
        codes, names = _encode_labels(table, label)
        if len(names) < 2:
            raise InputError("table.one_label", column=label)
        if classes is None:
            classes = _get_binary_classes(count_labels(table, label), names, positive, negative)
        groups = [[name for name in names if name in group] for group in classes]
        class_by_label = {name: index for index, group in enumerate(groups) for name in group}
        if len(groups) < 2 or not all(groups) or len(class_by_label) < sum(map(len, groups)):
            raise InputError("table.invalid_classes")
        is_complete = is_complete & (codes >= 0)
        class_indices = np.array([class_by_label.get(name, -1) for name in names])[codes]
        is_selected = is_complete & (class_indices >= 0)
        class_indices = class_indices[is_selected]
        class_names = tuple(truncate_text(" / ".join(group), 60) for group in groups)
    if not is_selected.any():
        raise InputError("table.no_complete_rows")
    x_axis, y_axis = (Axis(axis.title, axis.values[is_selected], axis.is_date) for axis in axes)
    missing_count, unselected_count = int((~is_complete).sum()), int((is_complete & ~is_selected).sum())
    rows = np.flatnonzero(is_selected)
    return TablePoints(x_axis, y_axis, class_indices, class_names, rows, missing_count, unselected_count)


def _get_column(table: pd.DataFrame, name: str) -> pd.Series:
    if name not in table.columns:
        raise InputError("table.no_such_column", column=truncate_text(str(name)))
    return table[name]


def _build_axis(table: pd.DataFrame, name: str) -> Axis:
    column, metadata = _get_column(table, name), get_metadata(table)
    if column.dtype.kind == "M":
        days = (column.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
        return Axis(name, days, True)
    if column.dtype.kind not in "fiu":
        if note := metadata.invalid_columns.get(name):
            raise InputError(note.code, **note.values)
        raise InputError("table.not_numbers", column=name)
    values = column.to_numpy(np.float64, na_value=np.nan)
    if (is_too_large := np.abs(values) > MAX_MAGNITUDE).any():
        value = float(values[is_too_large.argmax()])
        raise InputError("table.value_too_large", column=name, value=value, maximum=MAX_MAGNITUDE)
    return Axis(get_column_title(table, name), values, False)


def _encode_labels(table: pd.DataFrame, label: str) -> tuple[Ints, list[str]]:
    """Return each row's index among the sorted labels (−1 if missing), and those labels as strings."""
    codes, values = pd.factorize(_get_column(table, label), sort=True)
    if len(values) > MAX_LABELS:
        raise InputError("table.too_many_labels", column=label, actual=len(values), maximum=MAX_LABELS)
    return codes, [
        str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in values
    ]


def _get_binary_classes(
    counts: dict[str, int], names: list[str], positive: Labels, negative: Labels
) -> list[list[str]]:
    if positive is None and negative is None:
        # `names` is sorted, so that 1, "yes", "true" and "spam" become the positive class.
        return [[name] for name in names if name in list(counts)[:2]]
    if negative is None:
        negative = [name for name in names if name not in (positive or ())]
    if positive is None:
        positive = [name for name in names if name not in negative]
    return [[name for name in names if name in group] for group in (negative, positive)]
