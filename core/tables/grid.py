"""A file's cells as string columns, built within the size limits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count, islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..run import Ints
from ..utils.note import Note
from . import limits
from .cells import Cells, is_filled, strip_cells

_BATCH_SIZE = 1_000  # rows held as Python objects at one time
_MAX_SHEET_ROWS = 2**20  # a spreadsheet may save this many rows of bare separators


@dataclass(frozen=True)
class Grid:
    """The non-empty rows of a file, stored by column."""

    columns: list[Cells]
    row_numbers: Ints  # 1-based, as in a spreadsheet
    row_lengths: Ints  # each row's cell count in the file, including empty cells
    separator: str | None  # None for a workbook
    formula_note: Note | None = None  # set if formulas have no results, and so read as empty cells


def build_grid(
    rows: Iterator[Sequence[Any]], to_cells: Callable[[Any], Cells], separator: str | None
) -> Grid:
    """Transpose `rows` in batches, converting with `to_cells`. Raise as soon as a size limit is exceeded."""
    batches: list[pa.Table] = []
    row_numbers: list[int] = []
    row_lengths: list[int] = []
    total_row_count = width = 0
    while batch := list(islice(rows, _BATCH_SIZE)):
        # Workbook cells are typed, and a 0 is falsy but not empty.
        is_nonempty = list(map(any, batch)) if separator else [row.count("") < len(row) for row in batch]
        row_numbers += compress(count(total_row_count + 1), is_nonempty)
        total_row_count += len(batch)
        if total_row_count > max(_MAX_SHEET_ROWS, 2 * limits.get_max_rows()):
            raise limits.create_row_limit_error()
        if batch := list(compress(batch, is_nonempty)):
            row_lengths += map(len, batch)
            width = max(width, *row_lengths[-len(batch) :])
            if error := limits.find_size_error(len(row_numbers), width):
                raise error
            by_column = enumerate(zip_longest(*batch, fillvalue=""))
            batches.append(pa.table({str(index): to_cells(cells) for index, cells in by_column}))

    chunked_columns = pa.concat_tables(batches, promote_options="default").columns if batches else []
    columns = [strip_cells(column.combine_chunks().fill_null("")) for column in chunked_columns]
    has_content = np.any([is_filled(column) for column in columns], axis=0)
    if not has_content.any():
        raise InputError("table.empty")
    columns = [column.filter(has_content) for column in columns]
    return Grid(columns, np.array(row_numbers)[has_content], np.array(row_lengths)[has_content], separator)
