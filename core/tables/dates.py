"""Parsing of common date formats: 2024-01-31  31/01/2024  Jan 31, 2024  Jan-24  2024Q1  令和6年1月."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..run import Floats, Ints
from .cells import Cells, Mask, get_first_cell, match_pattern, normalise_cells
from .numbers import is_number

Times = NDArray[np.datetime64]

_MONTH_NAMES = [  # English, German, French and Spanish; any prefix of three or more letters matches
    "january januar jänner janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
]
_TOKEN_VALUES = {
    **{
        name[:length]: month
        for month, names in enumerate(_MONTH_NAMES, start=1)
        for name in names.split()
        for length in range(3, len(name) + 1)
    },
    **{"令和": 2018, "平成": 1988, "昭和": 1925, "r": 2018, "h": 1988, "s": 1925, "元": 1},
    **{"am": 1, "pm": 2, "z": 0, "utc": 0, "gmt": 0, "": -1},
}
MONTH_NAME = r"(?:{})\.?".format(
    "|".join(token for token, value in _TOKEN_VALUES.items() if len(token) > 2 and value <= 12)
)
_NAMED_MONTH = MONTH_NAME.replace("?:", "?P<month>")
_YEAR, _MONTH, _DAY = r"(?P<year>[12]\d{3})", r"(?P<month>\d\d?)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_ANY_YEAR, _SEPARATOR = r"(?P<year>[12]\d{3}|\d\d)", r"[-/., ] ?"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?: ?\(.\))?(?:(?:t|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>\.\d+)?)?"
    r" ?(?P<am_pm>am|pm)? ?(?P<offset>(?:z|utc|gmt)?(?:[-+]\d\d(?::?\d\d)?)?))?"
)
_FORMATS = [
    rf"{_YEAR}[-/.年] ?{_MONTH}[-/.月] ?{_DAY}日?",
    rf"(?P<first_part>\d\d?)[-/](?P<second_part>\d\d?)[-/]{_ANY_YEAR}",
    rf"{_DAY}\. ?{_MONTH}\. ?{_ANY_YEAR}",
    rf"{_YEAR}(?:[-/年] ?| ?m){_MONTH}月?",
    rf"{_MONTH}[-/]{_YEAR}",
    rf"{_DAY}(?:{_SEPARATOR})?{_NAMED_MONTH}(?:{_SEPARATOR})?{_ANY_YEAR}",
    rf"{_NAMED_MONTH}{_SEPARATOR}{_DAY}{_SEPARATOR}{_ANY_YEAR}",
    rf"{_NAMED_MONTH}(?:{_SEPARATOR}| ')?{_ANY_YEAR}",
    rf"{_YEAR}{_SEPARATOR}{_NAMED_MONTH}(?:{_SEPARATOR}{_DAY})?",
    rf"{_YEAR}(?:[-/ 年]?q|年第)(?P<quarter>[1-4])(?:四半期)?",
    rf"q(?P<quarter>[1-4])[-/ ]?{_ANY_YEAR}",
    rf"{_YEAR}[- ]?w(?P<week>\d\d)",
    rf"(?P<era>令和|平成|昭和)(?P<year>\d\d?|元)年{_MONTH}月(?:{_DAY}日)?",
    rf"(?P<era>[rhs])(?P<year>\d\d?)[./]{_MONTH}[./]{_DAY}",
]
_PATTERNS = [f"{WEEKDAY}{date_format}{_TIME}" for date_format in _FORMATS]
_FIELD_NAMES = sorted(set(re.findall(r"\?P<(\w+)>", "".join(_PATTERNS))))
_YEARLESS_FORMATS = [
    rf"{_NAMED_MONTH}(?:{_SEPARATOR})?{_DAY}|{_DAY}(?:{_SEPARATOR})?{_NAMED_MONTH}",
    rf"{_MONTH}月{_DAY}日",
]
_FULL_DATE, TIME, *DAY_AND_MONTH = (
    re.sub(r"\?P<\w+>", "?:", date_format) for date_format in ("|".join(_FORMATS), _TIME, *_YEARLESS_FORMATS)
)
_ANY_DATE = f"{WEEKDAY}(?:{_FULL_DATE}){TIME}"
_ANY_DAY_AND_MONTH = f"{WEEKDAY}(?:{'|'.join(DAY_AND_MONTH)}){TIME}"
_DATE_HEADING = re.compile(
    r"(?i)(?<![a-z])(dates?|datum|fecha|month|monat|period|yyyymm|ym)(?![a-z])|日付|年月"
)


@dataclass(frozen=True)
class ParsedDates:
    """A parsed date column, whose day/month order may still be ambiguous."""

    candidates: dict[bool, Times]  # keyed by `day_first`
    ambiguous_value: str | None  # the first cell on which the two candidates differ
    determines_order: bool = False
    utc_offsets: Ints | int = -1  # in seconds, or −1 where the cell has none


def is_date(cells: Cells) -> Mask:
    return match_pattern(pc.utf8_lower(cells), _ANY_DATE)


def is_number_or_date(cells: Cells) -> Mask:
    """Return a mask of the cells that are numbers or dates, with or without a year."""
    cells = normalise_cells(cells)
    result = is_number(cells) | is_date(cells)
    if (~result & match_pattern(cells, r".*\d.*")).any():
        result |= match_pattern(pc.utf8_lower(cells), _ANY_DAY_AND_MONTH)
    return result


def parse_dates(cells: Cells) -> ParsedDates | Mask:
    """Parse `cells` as dates. If any cell is invalid, return a mask of the invalid ones instead."""
    if not (is_valid := is_date(cells)).all():
        return ~is_valid
    with suppress(pa.ArrowInvalid):
        cells[:1].cast(pa.timestamp("us"))  # probe one cell first: a failing cast is slow for every cell
        return ParsedDates({True: cells.cast(pa.timestamp("us")).to_numpy()}, None)

    encoded = pc.utf8_lower(cells).dictionary_encode()
    fields, inverse = _extract_fields(encoded.dictionary), encoded.indices.to_numpy()
    first, second, year = fields["first_part"], fields["second_part"], fields["year"]
    is_unordered = first >= 0

    def build_candidate(y: Ints, m: Ints, d: Ints) -> Times:
        parts = {"year": y, "month": m, "day": d}
        overrides = {name: np.where(is_unordered, part, fields[name]) for name, part in parts.items()}
        return _build_timestamps(fields | overrides)[inverse]

    candidates = {True: build_candidate(year, second, first), False: build_candidate(year, first, second)}
    if np.isnat(candidates[False]).any() and (year[is_unordered] < 100).all():
        # 24/01/31 may be year-first. Offer that candidate if it gives a shorter date range.
        year_first = build_candidate(first, second, year)
        if np.isnat(candidates[True]).any() or np.ptp(year_first) <= np.ptp(candidates[True]):
            candidates[False] = min(candidates[False], year_first, key=lambda times: np.isnat(times).sum())
    valid = {order: times for order, times in candidates.items() if not np.isnat(times).any()}
    if not valid:
        return min(map(np.isnat, candidates.values()), key=np.sum)
    differs = candidates[True] != candidates[False]
    ambiguous_value = get_first_cell(cells, differs) if len(valid) == 2 and differs.any() else None
    return ParsedDates(valid, ambiguous_value, len(valid) == 1, fields["offset"][inverse])


def parse_numeric_dates(heading: str, cells: Cells, values: Floats) -> Times | None:
    """Parse 20240131, 202401, 2024.01, 01.2024 or a serial date such as 45322, or return None.

    They count as dates only if `heading` names a date. `values` are the `cells` parsed as numbers.
    """
    if not _DATE_HEADING.search(heading):
        return None
    is_serial = ((values > 20_000) & (values < 60_000)).all()
    if is_serial and re.search("(?i)^(dates?|datum|fecha|日付|年月日?)$|[ _]date$", heading):
        return np.datetime64("1899-12-30", "us") + (values * 86_400).round().astype("timedelta64[s]")
    for pattern, replacement in (
        (r"((?:19|20)\d\d)(\d\d)(\d\d)", r"\1-\2-\3"),
        (r"((?:19|20)\d\d)\.?(\d\d)", r"\1-\2"),
        (r"(\d\d?)\.((?:19|20)\d\d)", r"\2-\1"),
    ):
        if match_pattern(cells, pattern).all():
            dates = parse_dates(pc.replace_substring_regex(cells, pattern, replacement))
            return dates.candidates[True] if isinstance(dates, ParsedDates) else None
    return None


def _extract_fields(cells: Cells) -> dict[str, Ints]:
    """Return an integer array for each named group of `_PATTERNS`, with −1 where the group is absent."""
    fields = {name: np.full(len(cells), -1) for name in _FIELD_NAMES}
    unmatched = np.arange(len(cells))
    for pattern in _PATTERNS:
        is_match = match_pattern(cells.take(unmatched), pattern)
        if is_match.any():
            groups = pc.extract_regex(cells.take(unmatched[is_match]), f"^{pattern}$")
            for group, texts in zip(groups.type, groups.flatten(), strict=True):
                encoded = texts.dictionary_encode()
                numbers = np.array([_parse_field(text) for text in encoded.dictionary.to_pylist()])
                fields[group.name][unmatched[is_match]] = numbers[encoded.indices.to_numpy()]
        unmatched = unmatched[~is_match]
        if not len(unmatched):
            break
    return fields


def _parse_field(text: str) -> int:
    if text in _TOKEN_VALUES:
        return _TOKEN_VALUES[text]
    if offset := re.search(r"([-+])(\d\d):?(\d*)", text):
        return int(f"{offset[1]}60") * (60 * int(offset[2]) + int(offset[3] or 0))
    return round(float(text) * 1e6) if text.startswith(".") else int(text)


def _build_timestamps(fields: dict[str, Ints]) -> Times:
    """Combine `fields` into naive timestamps, ignoring any UTC offset. An invalid date gives NaT."""
    year, month, day, week = (fields[name] for name in ("year", "month", "day", "week"))
    hour, minute, second = (fields[name].clip(0) for name in ("hour", "minute", "second"))
    century = np.where(year < 50, 2000, np.where(year < 100, 1900, 0))
    year = year + np.where(fields["era"] > 0, fields["era"], century)
    month = np.where(fields["quarter"] > 0, 3 * fields["quarter"] - 2, np.where(month < 0, 1, month))
    hour = np.where(fields["am_pm"] > 0, hour % 12 + 12 * (fields["am_pm"] - 1), hour)

    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + np.where(day < 0, 0, day - 1)
    is_valid = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    is_valid &= (hour <= 24) & (minute < 60) & (second <= 60) & (week != 0) & (week <= 53)
    weekday = (days.astype(int) + 3) % 7  # of 1 January, from Monday
    to_monday = 3 - (weekday + 3) % 7 + 7 * (week - 1)  # ISO 8601: week 1 holds 4 January
    thursday = days + (to_monday + 3).astype("timedelta64[D]")
    if (thursday.astype("datetime64[Y]") > days)[week == 53].any():  # a week that ISO 8601 does not have
        to_monday = np.maximum(7 * (week - 1) - weekday, 0)  # Excel's WEEKNUM: week 1 starts on 1 January
    days = days + np.where(week > 0, to_monday, 0).astype("timedelta64[D]")
    microseconds = ((hour * 60 + minute) * 60 + second) * 10**6 + fields["fraction"].clip(0)
    return np.where(is_valid, days + microseconds.astype("timedelta64[us]"), np.datetime64("NaT", "us"))
