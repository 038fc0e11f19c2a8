"""Type inference: columns of strings to columns of numbers, dates or labels."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from ..errors import InputError
from ..utils.note import Note
from ..utils.timezones import get_timezone
from .ambiguity import AmbiguousTable
from .cells import JAPANESE_CHARACTER, Cells, Mask, get_first_cell, is_missing, normalise_cells
from .dates import ParsedDates, Times, is_date, parse_dates, parse_numeric_dates
from .labels import read_labels
from .layout import TableBody
from .numbers import ParsedNumbers, is_number, parse_numbers
from .yearless import assign_year, insert_placeholder_year

_SAMPLE_SIZE = 200  # evenly spaced cells that decide which parser to try


@dataclass(frozen=True)
class _ParsedColumn:
    name: str
    cells: Cells
    is_present: Mask
    content: ParsedNumbers | ParsedDates | Mask  # a mask marks the non-missing cells that failed to parse
    is_yearless: bool = False  # its dates were parsed with a placeholder year


def infer_column_types(
    body: TableBody,
    day_first: bool | None = None,
    decimal: str | None = None,
    year: int | None = None,
    leave_out: Collection[str] = (),
    timezone: str | None = None,
) -> pd.DataFrame:
    """Convert `body` to a DataFrame of typed columns. The options are those of `read_table`.

    An ambiguous format is resolved by the column's own values, then by `day_first` or `decimal`, then by the
    other columns. If it remains ambiguous, `AmbiguousTable` is raised.
    """
    metadata, separator, zone = body.metadata, body.separator, timezone and get_timezone(timezone)
    columns = []
    for name, cells in body.columns.items():
        column = _parse_column(name, cells, ~is_missing(normalise_cells(cells)), year)
        if isinstance(column.content, np.ndarray) and 2 * column.content.sum() < len(column.content):
            coerced = _coerce_invalid_cells(column, year)
            is_invalid = column.is_present & ~coerced.is_present
            note_values = {"column": name, "row": int(body.row_numbers[is_invalid.argmax()])}
            note_values |= {"value": get_first_cell(cells, is_invalid), "count": int(is_invalid.sum())}
            if name in leave_out:
                column, metadata.coerced_columns[name] = coerced, Note("table.read_as_missing", note_values)
            else:
                metadata.invalid_columns[name] = Note("table.invalid_cells", note_values)
        columns.append(column)
    numbers = [column.content for column in columns if isinstance(column.content, ParsedNumbers)]
    dates = [column.content for column in columns if isinstance(column.content, ParsedDates)]
    decimal_marks = {decimal} if decimal else {mark for parsed in numbers for mark in parsed.decimal_marks}
    if separator in (",", " ") or (separator != ";" and JAPANESE_CHARACTER.search("".join(body.columns))):
        decimal_marks = decimal_marks or {"."}
    inferred_orders = {order for parsed in dates if parsed.determines_order for order in parsed.candidates}
    date_orders = inferred_orders if day_first is None else {day_first}

    series_by_name = {}
    for column in columns:
        name, content, rows = column.name, column.content, np.flatnonzero(column.is_present)
        if isinstance(content, ParsedNumbers):
            column_marks = content.decimal_marks if len(content.decimal_marks) == 1 else decimal_marks
            if content.ambiguous_value and len(column_marks) != 1:
                raise AmbiguousTable("decimal", name, content.ambiguous_value)
            series_by_name[name] = pd.Series(content.get_values(min(column_marks, default=".")), rows)
            if content.unit:
                metadata.units.setdefault(name, content.unit)
        elif isinstance(content, ParsedDates):
            if content.ambiguous_value and len(date_orders) != 1:
                first_cell = get_first_cell(column.cells, column.is_present)
                value = first_cell if column.is_yearless else content.ambiguous_value
                raise AmbiguousTable("day_first", name, value)
            times = content.candidates[min(date_orders if content.ambiguous_value else content.candidates)]
            times = _resolve_year(column, times, year) if column.is_yearless else times
            offsets = _get_utc_offsets(name, content, times)
            metadata.utc_offsets |= set(np.unique(offsets).tolist()) - {-1}
            if zone:
                utc = pd.DatetimeIndex(times - offsets.astype("timedelta64[s]"), tz="UTC")
                times = np.where(offsets == -1, times, utc.tz_convert(zone).tz_localize(None))
            series_by_name[name] = pd.Series(times, rows)
        else:
            series_by_name[name] = read_labels(column.cells)
    frame = pd.DataFrame(series_by_name, pd.RangeIndex(len(body.row_numbers)))
    frame.attrs["metadata"] = metadata
    return frame


def _get_utc_offsets(name: str, dates: ParsedDates, times: Times) -> np.ndarray:
    """Return each time's UTC offset in seconds, or −1 if it has none.

    A column `name` such as "Created (UTC)" also sets the offset. A column of midnights holds dates, which
    have none.
    """
    default = 0 if re.search("(?i)(?<![a-z])(utc|gmt)(?![a-z]| ?[-+])", name) else -1
    offsets = np.where(dates.utc_offsets == -1, default, dates.utc_offsets)
    return np.where((times != times.astype("datetime64[D]")).any(), offsets, np.full(len(times), -1))


def _coerce_invalid_cells(column: _ParsedColumn, year: int | None) -> _ParsedColumn:
    """Treat invalid cells as missing. Each pass may expose more, such as a second currency or 30 February."""
    while isinstance(column.content, np.ndarray) and 0 < column.content.sum() < len(column.content):
        is_present = column.is_present.copy()
        is_present[column.is_present] = ~column.content
        column = _parse_column(column.name, column.cells, is_present, year)
    return column


def _resolve_year(column: _ParsedColumn, days: Times, year: int | None) -> Times:
    """Move `days` from the placeholder year to `year`. Raise `AmbiguousTable` if no `year` is given."""
    cells = column.cells.filter(column.is_present)
    if not year:
        recent_years = range(date.today().year, date.today().year - 12, -1)
        may_be_months = isinstance(parse_dates(normalise_cells(cells)), ParsedDates)
        value = get_first_cell(column.cells, column.is_present)
        raise AmbiguousTable("year", column.name, value, (*recent_years, *[False] * may_be_months))
    dates = assign_year(days, year)
    if np.isnat(dates).any():
        raise InputError("table.no_leap_year", value=get_first_cell(cells, np.isnat(dates)), year=year)
    return dates


def _parse_column(name: str, cells: Cells, is_present: Mask, year: int | None) -> _ParsedColumn:
    values = normalise_cells(cells).filter(is_present)
    as_months = year is False and is_date(values[:1]).all()
    if not as_months and (days := insert_placeholder_year(name, values)) is not None:
        return _ParsedColumn(name, cells, is_present, parse_dates(days), is_yearless=True)
    sample = values[:: len(values) // _SAMPLE_SIZE + 1]
    number_count = is_number(sample).sum()
    date_count = is_date(sample).sum() if 2 * number_count < len(sample) else 0
    if number_count == date_count == 0:
        return _ParsedColumn(name, cells, is_present, np.ones(len(values), dtype=bool))
    content = parse_dates(values) if date_count > number_count else parse_numbers(values)
    if isinstance(content, ParsedNumbers):
        times = parse_numeric_dates(name, values, content.with_point)
        content = content if times is None else ParsedDates({True: times}, None)
    return _ParsedColumn(name, cells, is_present, content)
