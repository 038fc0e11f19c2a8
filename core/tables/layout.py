"""Extraction of the table body from a grid: column names, and data rows without totals or footnotes."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ..errors import InputError
from ..export_csv import deduplicate_names
from ..run import Ints
from ..utils.note import Note
from . import limits
from .cells import Cells, Mask, is_filled, to_mask, truncate_text
from .grid import Grid
from .header import Header, find_header, get_row
from .metadata import TableMetadata
from .summaries import find_summaries

_MAX_NAME_LENGTH = 120
_UNIT_MARKUP = "()[]（）-–=:+"


@dataclass(frozen=True)
class TableBody:
    columns: dict[str, Cells]
    row_numbers: Ints
    separator: str | None
    metadata: TableMetadata


def find_body(grid: Grid, header_row: int | None) -> TableBody:
    """Return the named data columns of `grid`. `header_row` is as in `find_header`."""
    header = find_header(grid, header_row)
    blank = [""] * len(grid.columns)
    names, units = (
        blank if index is None else get_row(grid, index) for index in (header.names_row, header.units_row)
    )
    is_data = np.arange(len(grid.row_numbers)) >= header.first_data_row
    equals_name = [to_mask(pc.equal(column, name)) for column, name in zip(grid.columns, names, strict=True)]
    is_data &= ~np.all(equals_name, axis=0)  # repeats of the header
    is_summary = is_data.copy()
    if is_data.any():
        is_summary[is_data] = find_summaries(
            [column.filter(is_data) for column in grid.columns], header.is_value_column
        )
    is_data &= ~is_summary
    if not is_data.any():
        cause = grid.formula_note or Note("table.no_rows")
        raise InputError(cause.code, **cause.values)
    if is_data.sum() > limits.get_max_rows():
        raise limits.create_row_limit_error()

    columns = [column.filter(is_data) for column in grid.columns]
    if _has_unnamed_index(grid, header, is_data):
        names = ["", *names[:-1]]
    else:
        _check_alignment(grid, header, is_data)
    indices = [j for j, column in enumerate(columns) if is_filled(column).any()]
    unique_names = deduplicate_names(_clean_title(names[j] or _get_column_letter(j)) for j in indices)
    titles = dict(zip(indices, unique_names, strict=True))
    unit_names = {titles[j]: truncate_text(unit) for j in indices if (unit := units[j].strip(_UNIT_MARKUP))}

    notes = []
    if skipped_count := (header.first_data_row if header.names_row is None else header.names_row):
        notes.append(Note("table.skipped_above", {"count": int(skipped_count)}))
    if header.names_row is None:
        notes.append(Note("table.no_header"))
    if is_summary.any():
        row = int(grid.row_numbers[is_summary.argmax()])
        notes.append(Note("table.skipped_summaries", {"count": int(is_summary.sum()), "row": row}))
    header_row = 0 if header.names_row is None else int(grid.row_numbers[header.names_row])
    metadata = TableMetadata(notes, unit_names, formula_note=grid.formula_note, header_row=header_row)
    named_columns = {titles[j]: columns[j] for j in indices}
    return TableBody(named_columns, grid.row_numbers[is_data], grid.separator, metadata)


def _has_unnamed_index(grid: Grid, header: Header, is_data: Mask) -> bool:
    """Return whether rows start with a row name that has no heading, as R writes them except in CSV."""
    lengths = grid.row_lengths
    if header.names_row is None or (lengths[is_data] != lengths[header.names_row] + 1).any():
        return False
    if grid.separator == "," or not is_filled(grid.columns[-1].filter(is_data)).any():
        return False
    row_names = grid.columns[0].filter(is_data)
    is_sequential = row_names.to_pylist() == [str(n + 1) for n in range(len(row_names))]
    return is_sequential or (not header.is_value_column[0] and len(pc.unique(row_names)) == len(row_names))


def _check_alignment(grid: Grid, header: Header, is_data: Mask) -> None:
    """Raise if a row has the wrong cell count: an unquoted 1,200 would shift values to the wrong columns."""
    lengths = grid.row_lengths
    width = np.bincount(lengths[is_data]).argmax() if header.names_row is None else lengths[header.names_row]
    is_misaligned = is_data & (lengths != width) if grid.separator == " " else np.zeros_like(is_data)
    for column in grid.columns[width:]:
        is_misaligned |= is_data & is_filled(column)
    if is_misaligned.any():
        row, actual = int(grid.row_numbers[is_misaligned][0]), int(lengths[is_misaligned][0])
        raise InputError("table.uneven_row", row=row, actual=actual, expected=int(width))


def _get_column_letter(index: int) -> str:
    """Return the spreadsheet name (A, B, …, AA) of the 0-based column `index`. It needs no translation."""
    return (_get_column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _clean_title(name: str) -> str:
    return truncate_text(unicodedata.normalize("NFC", re.sub("^'(.+)'$", r"\1", name)), _MAX_NAME_LENGTH)
