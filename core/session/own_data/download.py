"""CSV export of the user's rows, with their edits and the lesson's predictions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...board.renderer import RunRenderer
from ...errors import InputError
from ...export_csv import deduplicate_names, to_csv
from ...exports.predictions import build_csv, get_prediction_columns, to_dates
from ...tables.cells import Cells, match_pattern
from ...tables.metadata import get_column_title, get_metadata
from ..workspace import LessonController
from . import table_import
from .parsed_table import ParsedTable
from .row_edits import apply_edits
from .table import Table


def create_csv_builder(controller: LessonController, renderer: RunRenderer[Any]) -> Callable[[], bytes]:
    """Return a function that builds the CSV on demand, from the controller's current state."""
    table = controller.state.table
    try:
        parsed = table_import.get_parsed_table(controller, table) if table and table.is_loaded else None
        if table and parsed and parsed.frame is not None:
            edited = replace(table, edits=table_import.get_edits(controller, controller.state))
            return partial(_build_table_csv, renderer, edited, parsed)
    except InputError:  # the panel shows this error
        pass
    return partial(build_csv, renderer)


def _build_table_csv(renderer: RunRenderer[Any], table: Table, parsed: ParsedTable) -> bytes:
    """Return a CSV of every row of `table` in file order, followed by the drawn points."""
    frame, raw, edited = parsed.frame, parsed.read_cells(), apply_edits(parsed, table)
    assert frame is not None
    selection, row_count = parsed.resolve_selection(table.selection, table.is_labelled), len(edited.row_ids)
    is_drawn = np.arange(row_count) >= len(frame)

    def scatter_values(values: Any, row_indices: Any) -> np.ndarray:
        column = np.full(row_count, None, object)
        column[row_indices] = values
        return column

    status = scatter_values(renderer.translate("/upload.rows.left_out"), slice(None))
    status[edited.point_rows] = None
    table_columns = {}
    added_classes = edited.points.class_names[len(selection.classes) :]
    for name in (name for name in frame if name in (*raw.columns, selection.x, selection.y)):
        # A spreadsheet reads 52% as a number. Any other unit would make it text, so it goes in the heading.
        suffix = "%" if get_metadata(frame).units.get(name) == "%" else ""
        column = scatter_values(_format_cells(frame[name], raw.columns.get(name), suffix), ~is_drawn)
        for row_index, value in edited.values[name].items():
            if isinstance(value, float):
                converted = to_dates(np.array([value])) if frame[name].dtype.kind == "M" else [value]
                value = _format_cells(pd.Series(converted), None, suffix)[0]
            elif isinstance(value, int):
                value = added_classes[min(value, len(added_classes) - 1)] if added_classes else ""
            column[row_index], status[row_index] = value, renderer.translate("/upload.rows.edited")
        table_columns[name] = name if suffix else get_column_title(frame, name), column
    status[is_drawn] = renderer.translate("/upload.rows.drawn")
    status[edited.is_removed] = renderer.translate("/upload.rows.removed")

    is_exported = ~(is_drawn & edited.is_removed)
    columns = [
        *table_columns.values(),
        (renderer.translate("/upload.rows.number"), scatter_values(raw.row_numbers, ~is_drawn)),
    ]
    columns += [
        (name, scatter_values(np.asarray(values).tolist(), edited.point_rows))
        for name, values in get_prediction_columns(renderer).items()
    ]
    if any(status[is_exported]):
        columns.append((renderer.translate("/upload.rows.remark"), status))
    names = deduplicate_names(name for name, _ in columns)
    return to_csv({name: column[is_exported] for name, (_, column) in zip(names, columns, strict=True)})


def _format_cells(column: pd.Series, raw: Cells | None, suffix: str) -> np.ndarray:
    """Format numbers and dates uniformly. Text, and codes such as 007, keep their `raw` spelling."""
    texts = column.astype(str)
    cells = (texts.str.removesuffix(".0") + suffix if column.dtype.kind == "f" else texts).to_numpy(object)
    if raw is None:
        return cells
    is_code = match_pattern(raw, r"\d+") & (column.dtype.kind != "M" and not suffix)
    keeps_raw_text = column.isna().to_numpy() | is_code | (column.dtype.kind not in "fM")
    return np.where(keeps_raw_text, raw.to_numpy(zero_copy_only=False), cells)
