"""Construction of a sorted time series, with its spacing and candidate seasons inferred."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import checks
from ..errors import InputError
from ..run import Floats
from ..utils.note import Note
from ..utils.timezones import get_timezone
from . import periods, spurious_rows

MIN_POINTS = 6
DAYS_PER_YEAR = 365.2425
_DAY_RANGE = (-719_162, 2_932_896)  # the years 1 to 9999


@dataclass(frozen=True)
class Cycle:
    name: str  # "year", "week", "day" or, for plain numbers, "cycle"
    length: float  # in steps


@dataclass(frozen=True)
class Series:
    x: Floats  # strictly increasing; dates are days since 1970-01-01
    t: Floats
    is_date: bool
    step: float  # the typical gap, in the units of x
    months_per_step: int  # 0 if the spacing is not in calendar months
    cycles: tuple[Cycle, ...]  # the candidate seasons, longest first
    notes: tuple[Note, ...]
    period: str | None = None  # "day", "week" or "month", if the rows were aggregated
    excluded_points: Floats = field(default_factory=lambda: np.empty((0, 2)))  # rows of (x, t)
    keep_outliers: bool = False
    last_x: float | None = None  # the forecast origin, if the last points were excluded

    @property
    def is_submonthly(self) -> bool:
        return self.is_date and self.step < 28

    def to_aggregated_x(self, x: Floats) -> Floats:
        """Return the x of the point into which a row at `x` is aggregated."""
        return periods.get_period_start(x, self.period) if self.period else x

    def to_original_type(self, x: Floats) -> np.ndarray:
        """Return `x` as datetime64 if the series has dates, and otherwise unchanged."""
        if not self.is_date:
            return x
        return to_dates(x) if (x % 1).any() else to_dates(x).astype("datetime64[D]")

    def format_x(self, x: float) -> str:
        """Return `x` as text, at the precision of the series' spacing."""
        if not self.is_date:
            return f"{x:.9g}"
        unit = "M" if self.months_per_step else "D" if self.step >= 1 else "s"
        return str(to_dates(x).astype(f"datetime64[{unit}]")).replace("T", " ")

    def to_position(self, x: Floats) -> Floats:
        """Return `x` in steps from the first point. Calendar months count as equal steps."""
        if self.months_per_step:
            return (_to_month(x) - _to_month(self.x[:1])).astype(float) / self.months_per_step
        steps = (x - self.x[0]) / self.step
        return np.where(np.abs(steps - steps.round()) < 0.02, steps.round(), steps)

    def get_future_x(self, count: int) -> Floats:
        """Return the next `count` values of x after the last."""
        last = float(self.x[-1] if self.last_x is None else self.last_x)
        if self.months_per_step:
            step = np.timedelta64(self.months_per_step, "M")
            months = _to_month(np.array([last])) + np.arange(1, count + 1) * step
            day = np.quantile(_get_day_of_month(self.x[-12:]), 0.5, method="higher")
            return np.minimum(_to_days(months) + day, _to_days(months + np.timedelta64(1, "M")) - 1)
        if self.is_date and self.step == 1 and len(self.x) >= 10:
            days = last + np.arange(1, 7 * count + 1, dtype=np.float64)
            open_days = np.unique(np.floor(self.x) % 7)  # a shop may never open on Sundays
            return days[np.isin(np.floor(days) % 7, open_days)][:count]
        return last + self.step * np.arange(1, count + 1, dtype=np.float64)


def make_series(
    dates: ArrayLike,
    amounts: ArrayLike,
    *,
    is_date: bool = False,
    combine: str = "auto",
    season: int | None = None,
    period: str = "auto",
    timezone: str | None = None,
    keep_outliers: bool = False,
) -> Series:
    """Sort, aggregate and clean the rows, and infer their spacing and seasons.

    Parameters
    ----------
    dates, amounts : array-like of shape (n_samples,)
        Dates or numbers, which become `x`, and the amounts at them, which become `t`.
    is_date : bool
        Whether numeric `dates` count days since 1970-01-01.
    combine : {"auto", "mean", "sum"}
        How rows with the same x or period are aggregated. "auto" sums by period, or else averages.
    season : int, optional
        The season's length in steps, for when `dates` do not imply one.
    period : {"auto", "day", "week", "month"}
        With `combine="auto"`, "auto" is "day" for dates, except evenly spaced 24-hour readings.
    timezone : str, optional
        The IANA time zone to which times with a UTC offset are converted.
    keep_outliers : bool
        Whether to keep isolated dates, trailing placeholder zeros and, in `predict`, outliers.
    """
    x, notes = _convert_dates(checks.validate_unmasked(dates, "dates"), timezone)
    if x.dtype.kind == "M":
        x, is_date = _to_days(x), True
    row_x, row_t = checks.validate_xy(x, amounts, ("dates", "amounts"))
    if is_date and not _DAY_RANGE[0] <= row_x.min() <= row_x.max() <= _DAY_RANGE[1]:
        raise InputError("forecast.not_dates")
    checks.validate_choice("period", period, ("auto", *periods.PERIODS))
    is_isolated = np.zeros(len(row_x), bool)
    if is_date and not keep_outliers:
        is_isolated = spurious_rows.find_isolated_dates(row_x, MIN_POINTS)
    excluded_points = np.column_stack([row_x[is_isolated], row_t[is_isolated]])
    row_x, row_t = row_x[~is_isolated], row_t[~is_isolated]
    if texts := np.unique(to_dates(excluded_points[:, 0]).astype("datetime64[D]")).astype(str).tolist():
        notes.append(Note("forecast.isolated_dates", {"count": len(texts), "dates": ", ".join(texts)}))
    if checks.validate_choice("combine", combine, ("auto", "mean", "sum")) == "auto":
        period = "day" if period == "auto" and is_date and _should_sum_by_day(row_x) else period
        # 24-hour readings repeat an hour when daylight saving ends, and a sum would double it.
        combine = "sum" if is_date and period != "auto" else "mean"
    resolved_period = period if is_date and period != "auto" else None
    if resolved_period == "week" and len(days := np.unique(row_x)) > 1 and _infer_months_per_step(days):
        resolved_period = "month"  # monthly data cannot be split
    series_x, series_t, aggregation_notes = _aggregate_rows(row_x, row_t, combine, resolved_period)
    if len(series_x) < MIN_POINTS:
        if resolved_period and len(series_x) < len(row_x):
            raise InputError("forecast.too_few_periods", count=len(series_x), minimum=MIN_POINTS)
        raise InputError("forecast.too_short", count=len(series_x), minimum=MIN_POINTS)

    months_per_step = _infer_months_per_step(series_x) if is_date else 0
    step = months_per_step * DAYS_PER_YEAR / 12 if months_per_step else _infer_step(series_x)
    if season is None:
        cycles = _infer_cycles(step, is_date)
    else:
        cycles = (Cycle("cycle", checks.validate_integer("season", season, 2, 1_000)),)
    notes += aggregation_notes
    series = Series(
        series_x, series_t, is_date, step, months_per_step, cycles,
        tuple(notes), resolved_period, excluded_points, keep_outliers,
    )  # fmt: skip
    return series if keep_outliers else _drop_placeholder_zeros(series)


def _drop_placeholder_zeros(series: Series) -> Series:
    """Exclude trailing zeros that stand for future periods, so that the forecast starts at the first."""
    x, t = series.x, series.t
    longest_cycle = max((cycle.length for cycle in series.cycles), default=12)
    steps_per_year = DAYS_PER_YEAR / series.step if series.is_date else longest_cycle
    count = spurious_rows.count_placeholder_zeros(x, t, steps_per_year, series.is_submonthly)
    if not 0 < count <= len(x) - MIN_POINTS:
        return series
    note = Note("forecast.placeholder_zeros", {"count": count, "start": series.format_x(x[-count])})
    excluded_points = np.vstack([series.excluded_points, np.column_stack([x[-count:], t[-count:]])])
    return replace(
        series, x=x[:-count], t=t[:-count], notes=(*series.notes, note), excluded_points=excluded_points
    )


def _convert_dates(x: np.ndarray, timezone: str | None) -> tuple[np.ndarray, list[Note]]:
    """Convert datetimes and ISO 8601 strings to naive datetime64, in `timezone` if they have an offset."""
    zone, notes = timezone and get_timezone(timezone), [Note("forecast.timezone_unused")] * bool(timezone)
    if x.dtype.kind in "OU" and x.size and "-" in str(x.flat[0])[4:5]:
        with suppress(ValueError, TypeError, OverflowError):
            timestamps = [_parse_datetime(value) for value in x.flat]
            # If every time is midnight they are dates, even if marked as UTC.
            if zone and any(value.tzinfo and value.time() != datetime.min.time() for value in timestamps):
                timestamps = [value.astimezone(zone) if value.tzinfo else value for value in timestamps]
                notes = [Note("forecast.timezone", {"timezone": timezone})]
            naive = [value.replace(tzinfo=None) for value in timestamps]
            x = np.array(naive, "datetime64[us]").reshape(x.shape)
    return x, notes


def _parse_datetime(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    text = str(value)
    return datetime.fromisoformat(text + "-01" * (len(text) == len("2024-01")))


def _should_sum_by_day(days: Floats) -> bool:
    """Return True unless `days` are evenly spaced readings that cover all 24 hours."""
    timestamps = np.unique(days)
    if len(timestamps) < max(2, 0.9 * len(days)) or (step := _infer_step(timestamps)) > 0.75:
        return True
    return bool(
        np.mean(np.abs(np.diff(timestamps) / step - 1) < 0.02) < 0.9
        or step * len(timestamps) < 0.8 * np.ptp(days)
    )


def _aggregate_rows(
    x: Floats, t: Floats, combine: str, period: str | None
) -> tuple[Floats, Floats, list[Note]]:
    if period and combine == "sum":
        return periods.sum_by_period(x, t, period)
    unique_x, inverse, counts = np.unique(
        periods.get_period_start(x, period) if period else x, return_inverse=True, return_counts=True
    )
    code = f"forecast.by.{period}.mean" if period else f"forecast.combined.{combine}"
    notes = [Note(code, {"count": int((counts > 1).sum())})] * (len(unique_x) < len(x))
    return unique_x, np.bincount(inverse, t) / (counts if combine == "mean" else 1.0), notes


def to_dates(days: ArrayLike) -> NDArray[np.datetime64]:
    """Convert days since 1970-01-01 to datetime64[s]."""
    return np.round(np.asarray(days) * 86_400).astype(np.int64).astype("datetime64[s]")


def _to_days(dates: NDArray[np.datetime64]) -> Floats:
    return (dates.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def _to_month(days: Floats) -> NDArray[np.datetime64]:
    return to_dates(days).astype("datetime64[M]")


def _get_day_of_month(days: Floats) -> Floats:
    """Return the 0-based day. A month's last day is always 30, so that month ends stay month ends."""
    return np.where(_to_month(days + 1) != _to_month(days), 30, np.floor(days) - _to_days(_to_month(days)))


def _infer_months_per_step(days: Floats) -> int:
    if np.median(np.diff(days)) < 28.5:  # four-weekly data is not monthly
        return 0
    gaps = np.diff(_to_month(days)).astype(int)
    day = _get_day_of_month(days)
    is_regular = np.mean(day == np.median(day)) >= 0.75  # then a second date in some month is an exception
    return int(np.bincount(gaps).argmax()) if gaps.all() or is_regular else 0


def _infer_step(x: Floats) -> float:
    gaps = np.diff(x)
    typical = np.quantile(gaps, 0.3, method="lower")  # below the median, since missing rows only widen gaps
    similar_gaps = gaps[np.abs(gaps - typical) <= 0.15 * typical]  # a rounded 1/12 is 0.08 or 0.09
    return float(typical if (gaps % 1 == 0).all() else similar_gaps.mean())


def _infer_cycles(step: float, is_date: bool) -> tuple[Cycle, ...]:
    if not is_date:  # x such as 2024.25 counts years
        return tuple(Cycle("cycle", length) for length in (12, 4) if abs(step * length - 1) < 0.01)
    lengths = {"year": DAYS_PER_YEAR / step, "week": 7 / step, "day": 1 / step}
    return tuple(Cycle(name, round(length, 3)) for name, length in lengths.items() if length >= 2)
