"""Edits stored by table cell, so that they survive a change of columns, classes or lesson."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from ... import splitting, tables
from ...board.points import MAX_CLASSES, MAX_SHOWN_POINTS, SHOWN_SAMPLE_SIZE, Points
from ...board.view import View
from ...errors import InputError
from ...export_csv import deduplicate_names
from ...lessons.dataset_groups import DatasetGroup
from ...run import Ints
from ..point_set import NEW_ROW, EditablePointSet, compute_digest
from .parsed_table import ColumnSelection, ParsedTable
from .table import ALL_ROWS, REMOVED, Cell, CellEdit, Table, TableEdits

NO_CLASS = -1


@dataclass(frozen=True)
class EditedRows:
    """One sheet's rows and then its drawn points, with `Table.edits` applied."""

    row_ids: list[int | str]
    is_removed: np.ndarray  # shape (n_rows,)
    values: dict[str, dict[int, int | float | str]]  # the edited cells, by column name and row index
    points: Points
    point_rows: Ints  # each point's row index
    incomplete_count: int  # drawn points that have no value in a selected column


def apply_edits(parsed: ParsedTable, table: Table) -> EditedRows:
    """Return the rows and points that `table`'s selection and edits give. Raise InputError if invalid."""
    assert parsed.frame is not None
    selection = parsed.resolve_selection(table.selection, table.is_labelled)
    unedited = parsed.get_points(table.selection, table.is_labelled)
    cells = {cell: edit.value for cell, edit in table.edits.cells.items() if cell.sheet == parsed.sheet}
    drawn_ids = dict.fromkeys(cell.row_id for cell in cells if isinstance(cell.row_id, str))
    row_ids: list[int | str] = [*parsed.row_ids.tolist(), *drawn_ids]
    row_indices = {row_id: index for index, row_id in enumerate(row_ids)} if cells else {}
    is_drawn = np.arange(len(row_ids)) >= len(parsed.frame)

    is_removed = ~is_drawn & (Cell(parsed.sheet, ALL_ROWS, REMOVED) in cells)
    values: dict[str, dict[int, int | float | str]] = {name: {} for name in parsed.frame}
    for (_, row_id, column_index), value in cells.items():
        if row_id in row_indices and column_index == REMOVED:
            is_removed[row_indices[row_id]] = True
        elif row_id in row_indices and 0 <= column_index < len(values):
            values[parsed.frame.columns[column_index]][row_indices[row_id]] = value

    xy, label = np.full((len(row_ids), 2), np.nan), np.full(len(row_ids), NO_CLASS if selection.label else 0)
    unlabelled = tables.extract_points(parsed.frame, selection.x, selection.y)
    xy[unlabelled.rows] = unlabelled.xy
    label[unedited.rows] = 0 if unedited.labels is None else unedited.labels
    # The keys follow the unedited labels, so that no edit moves another row into or out of the test set.
    split_keys = np.arange(len(row_ids))
    if label[unedited.rows].any():  # unlabelled points have no test set, and keep the default keys
        split_keys[unedited.rows] = splitting.create_split_keys(label[unedited.rows])
    for axis, name in enumerate((selection.x, selection.y)):
        for row_index, value in values[name].items():
            xy[row_index, axis] = _parse_coordinate(value, xy[row_index, axis])
    for row_index, value in values.get(selection.label or "", {}).items():
        label[row_index] = _get_class_index(value, selection)

    is_complete = ~np.isnan(xy).any(axis=1) & (label != NO_CLASS)
    rows = np.flatnonzero(is_complete & ~is_removed)
    points = Points(
        xy[rows],
        label[rows],
        View.from_points(xy[rows] if len(rows) else unedited.xy, 0.06),
        (unedited.x.title, unedited.y.title),
        tuple(deduplicate_names(unedited.label_names)) or None,  # shortened labels may be alike
        unedited.x.is_date,
        is_private=True,
        split_keys_override=split_keys[rows],
        drawn_count=int(is_drawn[rows].sum()),
    )
    incomplete_count = int(np.sum(is_drawn & ~is_complete & ~is_removed))
    is_edited = np.isin(rows, [row_index for column in values.values() for row_index in column])
    points = _include_edited_in_sample(points, is_edited)
    return EditedRows(row_ids, is_removed, values, points, rows, incomplete_count)


def collect_edits(
    parsed: ParsedTable, table: Table, point_set: EditablePointSet, group: DatasetGroup
) -> TableEdits:
    """Return `table.edits` and those of `point_set`, whose base came from `table`."""
    assert parsed.frame is not None
    edited, base = apply_edits(parsed, table), point_set.base
    selection = parsed.resolve_selection(table.selection, table.is_labelled)
    if len(edited.point_rows) != len(base):
        raise InputError("share.mismatch")
    cells, columns = dict(table.edits.cells), list(parsed.frame)

    def set_cell(row_id: int | str, column_index: int, value: int | float | str = "") -> None:
        cells[Cell(parsed.sheet, row_id, column_index)] = CellEdit(value, group.name)

    if point_set.is_cleared:
        removed_ids = [ALL_ROWS, *edited.row_ids[len(parsed.frame) :]]
    else:
        removed_rows = edited.point_rows[np.setdiff1d(base.shown, point_set.row_indices)]
        removed_ids = [edited.row_ids[row] for row in removed_rows]
    for row_id in removed_ids:
        set_cell(row_id, REMOVED)

    new_ids = (compute_digest(point_set.base_id, group.name, len(table.edits.cells), n) for n in count())
    origins, labels = point_set.row_indices.tolist(), point_set.label.tolist()
    for origin, xy, label in zip(origins, point_set.xy.tolist(), labels, strict=True):
        row_id = next(new_ids) if origin == NEW_ROW else edited.row_ids[edited.point_rows[origin]]
        for axis, name in enumerate((selection.x, selection.y)):
            if origin == NEW_ROW or xy[axis] != base.xy[origin, axis]:
                set_cell(row_id, columns.index(name), xy[axis])
        if group.is_labelled and selection.label and (origin == NEW_ROW or label != base.label[origin]):
            added_index = label - len(selection.classes)
            value = selection.classes[label][0] if added_index < 0 else added_index
            set_cell(row_id, columns.index(selection.label), value)
    return TableEdits(cells)


def merge_edits(target: TableEdits, target_group: str, source: TableEdits, source_group: str) -> TableEdits:
    """Merge two dataset groups' edits. Each group's copy of the edits that it made takes precedence."""
    cells = {cell: edit for cell, edit in target.cells.items() if edit.group_name != source_group}
    for cell, edit in source.cells.items():
        if cell not in cells or edit.group_name != target_group:
            cells[cell] = edit
    return TableEdits(cells)


def _parse_coordinate(value: int | float | str, original: float) -> float:
    """Return `value` as a float, or else `original`: a column of codes may have been edited as labels."""
    try:
        return original if isinstance(value, int) else float(value)
    except ValueError:
        return original


def _get_class_index(value: int | float | str, selection: ColumnSelection) -> int:
    if isinstance(value, int):
        label = len(selection.classes) + value
        return label if 0 <= label < MAX_CLASSES else NO_CLASS
    name = value if isinstance(value, str) else str(value).removesuffix(".0")
    return next((label for label, names in enumerate(selection.classes) if name in names), NO_CLASS)


def _include_edited_in_sample(points: Points, is_edited: np.ndarray) -> Points:
    """Return `points` with the edited rows in a large table's displayed sample, up to its size limit."""
    if not (points.is_sampled and is_edited.any()):
        return points
    edited = np.flatnonzero(is_edited)[-MAX_SHOWN_POINTS:]
    others = np.setdiff1d(points.shown, edited)[: max(SHOWN_SAMPLE_SIZE - len(edited), 0)]
    return replace(points, shown_override=np.union1d(edited, others))
