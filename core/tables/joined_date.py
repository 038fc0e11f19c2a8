"""Dates that are split over columns such as Year and Month, or over the two axes of a cross table."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..utils.note import Note
from . import limits
from .cells import Cells, Mask, match_pattern, normalise_cells
from .dates import MONTH_NAME, ParsedDates, parse_dates
from .layout import TableBody

_YEAR = r"(?:\D*\D)?((?:19|20)\d\d)(?:[-/]\d\d|/\d{4})?\D*"  # 2023, Sales 2023, 2023年, 2023/24
_HEADINGS = {"Y": "year jahr 年", "M": "month monat 月", "D": "day tag 日", "Q": "quarter qtr 四半期"}


def with_joined_date(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with a date column such as "Year + Month" appended, if it has the component columns."""
    name_by_part = {
        part: name for name in table for part in _HEADINGS if name.lower() in _HEADINGS[part].split()
    }
    for parts in ("YMD", "YM", "YQ"):
        if not set(parts) <= set(name_by_part):
            continue
        names = [name_by_part[part] for part in parts]
        complete = table[names].dropna().astype("str")
        year, *rest = (complete[name].str.removesuffix(".0") for name in names)
        if "Q" in parts:
            rest = ["Q" + rest[0].str.lstrip("Qq")]
        if len(year) and isinstance(
            dates := parse_dates(pa.array(year.str.cat(rest, "-").tolist())), ParsedDates
        ):
            return table.assign(**{" + ".join(names): pd.Series(dates.candidates[True], year.index)})
    return table


def stack_cross_table(body: TableBody) -> TableBody:
    """Unpivot a years-by-months table to the columns Date and Value. Return any other `body` unchanged."""
    headings = normalise_cells(pa.array(list(body.columns), pa.string()))
    has_year_columns = len(set(_parse_years(headings.filter(match_pattern(headings, _YEAR))))) > 1
    column_mask = match_pattern(headings, _YEAR) if has_year_columns else _find_months(headings, "")
    for name, cells in list(body.columns.items())[: min(int(column_mask.argmax()), 3)]:
        labels = normalise_cells(cells)
        row_mask = _find_months(labels, name) if has_year_columns else match_pattern(labels, _YEAR)
        axes = headings.filter(column_mask), labels.filter(row_mask)
        years, months = axes if has_year_columns else axes[::-1]
        if row_mask.mean() <= 0.6 or len(months) < 3 or (dates := _combine_dates(years, months)) is None:
            continue
        if (has_repeated_years := len(set(dates[:, 0])) < len(dates)) and has_year_columns:
            raise InputError("table.repeated_years")
        if has_repeated_years:  # the years are only row labels
            continue
        if dates.size > limits.get_max_rows():
            raise limits.create_row_limit_error()
        value_columns = compress(body.columns.values(), column_mask)
        values = pa.concat_arrays([column.filter(row_mask) for column in value_columns])
        body.metadata.notes.append(Note("table.stacked", {"first": dates.min(), "last": dates.max()}))
        date_cells = pa.array(dates.ravel("C" if has_year_columns else "F").astype(str))
        row_numbers = np.tile(body.row_numbers[row_mask], column_mask.sum())
        return replace(body, columns={"Date": date_cells, "Value": values}, row_numbers=row_numbers)
    return body


def _find_months(cells: Cells, heading: str) -> Mask:
    """Return a mask of the months or, if there are none, the quarters: among months they are subtotals."""
    is_numbered = heading.lower() in _HEADINGS["M"].split()
    months = match_pattern(cells, rf"(?i){MONTH_NAME}|\d\d?月{'?' * is_numbered}")
    return months if months.any() else match_pattern(cells, "[qQ][1-4]")


def _parse_years(cells: Cells) -> np.ndarray:
    return pc.replace_substring_regex(cells, f"^{_YEAR}$", r"\1").cast(pa.int64()).to_numpy()


def _combine_dates(years: Cells, months: Cells) -> np.ndarray | None:
    """Return a (years, months) array of datetime64[M], or None if a month is invalid."""
    if not isinstance(parsed := parse_dates(pc.binary_join_element_wise("1970", months, "-")), ParsedDates):
        return None
    month = parsed.candidates[True].astype("datetime64[M]").astype(int)
    if len(month) <= 12 and set(np.diff(month) % 12) in ({1}, {3}):  # a financial year runs into the next
        month = month + 12 * (month < month[0])
    return (12 * (_parse_years(years)[:, None] - 1970) + month).astype("datetime64[M]")
