"""Dates without a year: Jan 02, 2-Jan, 1月2日. The caller must supply the year."""

import re

import numpy as np
import pyarrow.compute as pc

from .cells import Cells, match_pattern
from .dates import DAY_AND_MONTH, TIME, WEEKDAY, ParsedDates, Times, parse_dates

_DAY_HEADING = re.compile(r"(?i)(?<![a-z])(date|datum|fecha)(?![a-z])|^(day|tag)$|日付|月日")
_LEAP_YEAR = 2000  # the placeholder year, so that 29 February is valid


def insert_placeholder_year(heading: str, cells: Cells) -> Cells | None:
    """Return `cells` with the placeholder year inserted, or None unless most may be dates without a year."""
    formats = []
    # The patterns with month names are slow to compile, so check for letters first.
    if match_pattern(cells[:200], r"(?i).*([a-z].*\d|\d.*[a-z月]).*").any():
        formats += [(DAY_AND_MONTH[0], rf"\1 {_LEAP_YEAR}\2"), (DAY_AND_MONTH[1], rf"{_LEAP_YEAR}年\1\2")]
    if _DAY_HEADING.search(heading):  # elsewhere, 7/10 may be a score
        formats += [(r"\d\d?[-/]\d\d?", rf"\1/{_LEAP_YEAR}\2"), (r"\d\d?\.\d\d?\.", rf"\1 {_LEAP_YEAR}\2")]
        formats += [(r"[0-3]\d\.(?:0\d|1[0-2])", rf"\1.{_LEAP_YEAR}\2")]
    for date_format, replacement in formats:
        pattern = f"(?i){WEEKDAY}({date_format})({TIME})"
        if 2 * match_pattern(cells[:200], pattern).sum() > len(cells[:200]):
            matching = cells.filter(match_pattern(cells, pattern))
            if not _are_months(matching):
                return pc.replace_substring_regex(cells, f"^(?:{pattern})$", replacement)
    return None


def _are_months(cells: Cells) -> bool:
    """Return whether `cells` are months such as Jan-24. As months, Jan 02 and Jan 03 are a year apart."""
    if not isinstance(parsed := parse_dates(cells), ParsedDates):
        return False
    months = parsed.candidates[True].astype("datetime64[M]")
    years = months.astype("datetime64[Y]").astype(int) + 1970
    if not 2001 <= years.min() <= years.max() <= 2031:
        return True
    month_gaps = np.abs(np.diff(months).astype(int))
    return years.max() > 2001 and (not month_gaps.any() or np.median(month_gaps[month_gaps > 0]) <= 6)


def assign_year(days: Times, year: int) -> Times:
    """Shift `days` so that the earliest is in `year`. Sorted rows may continue into later years.

    29 February becomes NaT in a common year.
    """
    day_gaps = np.diff(days) / np.timedelta64(1, "D")
    wraps = np.where(np.abs(day_gaps) > 183, -np.sign(day_gaps), 0).astype(int)
    directions = np.sign(day_gaps + 366 * wraps)
    is_sorted = abs(directions.sum()) >= 0.9 * np.abs(directions).sum()
    year_offsets = np.append(0, wraps.cumsum()) * is_sorted
    month = days.astype("datetime64[M]")
    year_shifts = year - _LEAP_YEAR + year_offsets - year_offsets.min()
    shifted_month = month + (12 * year_shifts).astype("timedelta64[M]")
    dates = shifted_month + (days - month)
    return np.where(dates.astype("datetime64[M]") == shifted_month, dates, np.datetime64("NaT", "us"))
