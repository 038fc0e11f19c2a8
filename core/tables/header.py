"""Detection of the header row, which may follow a title and precede a row of units."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..run import Ints
from .cells import Mask, is_filled, is_missing, match_pattern, normalise_cells
from .dates import is_number_or_date
from .grid import Grid
from .numbers import UNIT

_SAMPLE_ROWS, _MAX_HEADER_INDEX, _MAX_PREAMBLE_ROWS = 200, 100, 15
_UNIT_CELL = re.compile(
    rf"[(\[（].*[)\]）]|{UNIT}|s|sec|h|K|N|V|W|Hz|k?Pa|kWh?|k?m/[sh]|years?|days?|units|pcs"
)
_ABSENCE_MARKER = re.compile(
    "(?i)absent|abs|sick|ill|excused|pending|closed|shut|holiday|欠席|休み?|休業日?|定休日?"
)


@dataclass(frozen=True)
class Header:
    names_row: int | None
    units_row: int | None
    first_data_row: int
    is_value_column: Mask  # the column holds numbers or dates


@dataclass(frozen=True)
class _RowFeatures:
    """Features of the first `_SAMPLE_ROWS` rows."""

    is_value_column: Mask  # by column; the other fields are by row
    filled_counts: Ints
    is_wide: Mask  # fills most columns, unlike a title
    is_header_like: Mask  # mostly text in the value columns
    is_data: Mask


def find_header(grid: Grid, header_row: int | None) -> Header:
    """Locate the header in `grid`. `header_row` is a 1-based file row, 0 for none, or None to detect it."""
    features = _compute_row_features(grid)
    data_start, first_wide_row = _find_data_start(grid, features), int(features.is_wide.argmax())
    candidates = np.flatnonzero(features.is_header_like[: min(data_start, _MAX_HEADER_INDEX)]).tolist()
    if header_row:
        if header_row not in grid.row_numbers:
            raise InputError("table.empty_header_row", row=header_row)
        names_row = int(np.searchsorted(grid.row_numbers, header_row))
    elif header_row is None and candidates:
        while candidates[-1] - 1 in candidates and _is_below_header(grid, candidates[-1], features):
            candidates.pop()
        names_row = candidates[-1]
    elif header_row is None and (
        not features.is_value_column.any()
        or _has_numeric_names(grid, first_wide_row, features.is_value_column)
    ):
        names_row = first_wide_row
    else:
        return Header(None, None, first_wide_row, features.is_value_column)
    units_row = (
        names_row + 1 if names_row + 1 < data_start and _is_units_row(grid, names_row + 1, features) else None
    )
    return Header(names_row, units_row, (units_row or names_row) + 1, features.is_value_column)


def _compute_row_features(grid: Grid) -> _RowFeatures:
    cells = normalise_cells(pa.concat_arrays([column[:_SAMPLE_ROWS] for column in grid.columns]))
    filled, values, missing = (  # masks of shape (n_rows, n_columns)
        predicate(cells).reshape(len(grid.columns), -1).T
        for predicate in (is_filled, is_number_or_date, is_missing)
    )
    texts = ~values & ~missing
    tail = slice(len(filled) // 2, None)
    is_value_column = values[tail].any(axis=0) & (values[tail].sum(axis=0) >= texts[tail].sum(axis=0))
    text_counts, value_counts = (mask[:, is_value_column].sum(axis=1) for mask in (texts, values))
    counts = filled.sum(axis=1)
    is_wide = 2 * counts > np.median(counts[tail])
    if grid.separator == " ":  # a title's words become cells too
        is_wide &= counts <= counts[tail].max()
    is_comment = match_pattern(grid.columns[0][:_SAMPLE_ROWS], "# .*") & (counts < counts[tail].max())
    is_mostly_text = (text_counts > value_counts) & (2 * text_counts >= is_value_column.sum())
    # The corner above a column of row names is often empty.
    is_header_like = is_mostly_text & (is_wide | ~filled[:, 0]) & ~is_comment
    is_data = is_wide & (text_counts == 0) & (value_counts > 0) & ~is_comment
    is_data = is_data if is_data.any() else value_counts > 0
    return _RowFeatures(is_value_column, counts, is_wide, is_header_like, is_data)


def _find_data_start(grid: Grid, features: _RowFeatures) -> int:
    """Return the first data row's index, skipping a preamble such as "Rows,120" that a blank row follows."""
    is_data, start = features.is_data, int(features.is_data.argmax())
    after_gap = np.diff(grid.row_numbers[:_SAMPLE_ROWS], prepend=0) > 1
    for index in np.flatnonzero((features.is_header_like & after_gap)[:_MAX_PREAMBLE_ROWS]).tolist():
        is_repeated = any(get_row(grid, earlier) == get_row(grid, index) for earlier in range(index))
        if index > start and not is_repeated and is_data[index:].sum() >= is_data[:index].sum():
            start = index + int(is_data[index:].argmax())
    return start


def get_row(grid: Grid, index: int) -> list[str]:
    return [column[index].as_py() for column in grid.columns]


def _is_units_row(grid: Grid, index: int, features: _RowFeatures) -> bool:
    """Return whether the row holds units, dashes, a Markdown rule, or text below only some value columns."""
    row = np.array(get_row(grid, index), object)
    is_shorter = features.filled_counts[index] < features.filled_counts[index - 1]
    if features.is_header_like[index] and is_shorter and not any(row[~features.is_value_column]):
        return True
    is_unit = [bool(_UNIT_CELL.fullmatch(cell[:40])) or not cell.strip("-–=:+") for cell in row if cell]
    return bool(np.mean(is_unit) > 0.5)


def _is_below_header(grid: Grid, index: int, features: _RowFeatures) -> bool:
    """Return whether a header-like row actually holds units, or data with text in place of values."""
    cells, counts = list(compress(get_row(grid, index), features.is_value_column)), features.filled_counts
    if counts[index] < counts[index - 1] or _is_units_row(grid, index, features):
        return True
    # Titles, preambles and group headings do not give three or more columns distinct names.
    if len(set(get_row(grid, index - 1)) - {""}) >= max(int(counts.max()), 3) > len(cells):
        return True
    if len(set(cells)) == 1 and (len(cells) > 1 or re.search(r"\d", cells[0])):  # "did not sit", "about 12"
        return all(get_row(grid, index))
    return all(_ABSENCE_MARKER.fullmatch(cell) for cell in cells)


def _has_numeric_names(grid: Grid, index: int, is_value_column: Mask) -> bool:
    """Return whether the row is like "month, 10, 20", "region, 2023, 2024" or pandas' ", 0, 1"."""
    cells = pa.array(row := get_row(grid, index), pa.string())
    numbers = [int(match[1]) for cell in row if (match := re.fullmatch(r"([0-9]{1,4})(年|/\d\d)?", cell))]
    is_text = ~is_missing(cells) & match_pattern(cells, r"\D+") & ~is_number_or_date(cells)
    if len(numbers) + is_text.sum() < is_filled(cells).sum():
        return False
    start = numbers[0] if set(np.diff(numbers)) in ({1}, {-1}) else -1  # of consecutive numbers
    is_years, is_indices = start > 1900 and (is_text[0] or not row[0]), start == 0 and not row[0]
    return is_years or is_indices or bool((is_text & is_value_column).any())
