"""Aggregation by day, week or month, for exports that have one transaction per row."""

import numpy as np

from ..run import Floats
from ..utils.note import Note

PERIODS = ("day", "week", "month")
MAX_CLOSURE_LENGTH = 21  # in periods; a longer gap is treated as missing data, not as zero sales


def get_period_start(days: Floats, period: str) -> Floats:
    """Return the first day of the `period` that contains each of `days`. Weeks start on Monday."""
    return _to_first_day(_to_period_index(days, period), period)


def sum_by_period(days: Floats, amounts: Floats, period: str) -> tuple[Floats, Floats, list[Note]]:
    """Return each complete period's first day and total, and notes. `days` count from 1970-01-01.

    If the rows are single transactions, a period without rows has a total of zero.
    """
    indices, inverse = np.unique(_to_period_index(days, period), return_inverse=True)
    sums, timestamps = np.bincount(inverse, amounts), np.unique(days)
    first, last = indices[0], indices[-1]
    notes = [Note(f"forecast.by.{period}.sum")] * (len(indices) < len(days))
    if len(indices) < len(days):
        if _compute_missing_fraction(timestamps, first, period) > 0.1:  # less may be New Year's Day
            notes.append(Note("forecast.incomplete_first_period", {"start": _format_period(first, period)}))
            first += 1
        if _compute_missing_fraction(timestamps, last, period) > 0 or _is_last_day_incomplete(days):
            notes.append(Note("forecast.incomplete_last_period", {"start": _format_period(last, period)}))
            last -= 1

    gaps = np.diff(indices)
    is_transactional = np.mean(np.unique(np.floor(days), return_counts=True)[1] > 1) >= 0.1
    if is_transactional and (gaps == 1).any():
        is_short_gap = (gaps > 1) & (gaps <= MAX_CLOSURE_LENGTH + 1)
        empty_indices = [
            index + offset
            for index, gap in zip(indices[:-1][is_short_gap], gaps[is_short_gap], strict=True)
            for offset in range(1, gap)
        ]
        indices = np.append(indices, np.array(empty_indices, int))
        sums = np.append(sums, np.zeros(len(empty_indices)))
        notes += [Note("forecast.no_sales", {"count": len(empty_indices)})] * bool(empty_indices)
    order = np.argsort(indices)
    order = order[(first <= indices[order]) & (indices[order] <= last)]
    return _to_first_day(indices[order], period), sums[order], notes


def _to_period_index(days: Floats, period: str) -> np.ndarray:
    day_indices = np.floor(days).astype(int)
    if period == "month":
        return day_indices.astype("datetime64[D]").astype("datetime64[M]").astype(int)
    return (day_indices + 3) // 7 if period == "week" else day_indices  # day 0 was a Thursday


def _to_first_day(indices: np.ndarray, period: str) -> Floats:
    if period == "month":
        return indices.astype("datetime64[M]").astype("datetime64[D]").astype(float)
    return (7 * indices - 3 if period == "week" else indices).astype(float)


def _format_period(index: int, period: str) -> str:
    return str(_to_first_day(np.array([index]), period).astype(int).astype("datetime64[D]")[0])


def _compute_missing_fraction(timestamps: Floats, index: int, period: str) -> float:
    """Return the fraction of period `index`'s trading days that lie outside the range of `timestamps`."""
    dates = np.unique(np.floor(timestamps))
    if len(dates) < 2 or np.median(np.diff(dates)) > 14:  # each such row is already a whole period
        return 0.0
    days = np.arange(*_to_first_day(np.array([index, index + 1]), period))
    days = days[np.isin(days % 7, dates % 7)]
    return float(np.mean((days < dates[0]) | (days > dates[-1])))


def _is_last_day_incomplete(timestamps: Floats) -> bool:
    """Return whether the export was made before the end of the last day's trading hours."""
    date, time = np.divmod(timestamps, 1)
    last_date, last_time = divmod(timestamps.max(), 1)
    is_comparable = (date < last_date) & (date % 7 == last_date % 7)  # Saturdays may close early
    if len(np.unique(date[is_comparable])) < 2:
        is_comparable = date < last_date
    if not is_comparable.any():
        return False
    is_later = time[is_comparable] > last_time + 1e-6
    later_day_fraction = len(np.unique(date[is_comparable][is_later])) / len(np.unique(date[is_comparable]))
    return bool(is_later.mean() > 0.1 and later_day_fraction > 0.85)
