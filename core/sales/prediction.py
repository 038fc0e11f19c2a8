"""The default forecast: preprocessing for blend.py, and the inverse transform of its result."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..run import Floats
from ..utils.note import Note
from . import blend, closures
from .exclusion import find_excluded
from .polynomial_forecast import MAX_HORIZON, MIN_HISTORY_LENGTH, build_csv_columns, get_default_horizon
from .series import DAYS_PER_YEAR, Series, make_series

SEASON_HALF_LIFE = {"week": 12, "day": 12}  # in cycles; any other season's is 3
MAX_AGE_HALF_LIVES = 5  # older points have negligible weight
SMEARING_WINDOW, SMEARING_POINT_COUNT = 9, 400
MIN_MONTHLY_SMEARING = 0.05  # a smaller correction makes forecasts of real monthly series worse


@dataclass(frozen=True)
class Prediction:
    dates: np.ndarray  # datetime64, or numbers if x was given as numbers
    forecast: Floats  # the mean, so that forecasts can be added up
    low: Floats  # with `high`, the 95% prediction interval
    high: Floats
    seasons: tuple[str, ...]  # those that were fitted: "year", "week", "day" or, for a given length, "cycle"
    notes: tuple[Note, ...]
    outliers: np.ndarray  # the dates of the outliers and closures that were not fitted

    def to_columns(self, language: str = "en", name: str = "") -> dict[str, np.ndarray]:
        """Return the columns for `export_csv.to_csv`. `name` is the forecast quantity."""
        values = {"forecast": self.forecast, "low": self.low, "high": self.high}
        return build_csv_columns(self.dates, values, language, name)


def predict(
    dates: ArrayLike,
    amounts: ArrayLike,
    ahead: int | None = None,
    *,
    period: str = "auto",
    combine: str = "auto",
    season: int | None = None,
    timezone: str | None = None,
    keep_outliers: bool = False,
) -> Prediction:
    """Forecast a sales series by weighted least squares, with a 95% prediction interval.

    Parameters
    ----------
    dates : array-like of shape (n_samples,)
        Dates, times or numbers, in any order, with at least six distinct values.
    amounts : array-like of shape (n_samples,)
        The sales at `dates`.
    ahead : int, optional
        Steps to forecast, from 1 to 1,000. The default is two cycles, up to a quarter of the series.
    period, combine, season, timezone, keep_outliers
        As in `make_series`.

    Returns
    -------
    Prediction
        Its `dates`, `forecast`, `low` and `high` have shape (ahead,).
    """
    series = make_series(
        dates,
        amounts,
        period=period,
        combine=combine,
        season=season,
        timezone=timezone,
        keep_outliers=keep_outliers,
    )
    ahead = get_default_horizon(series) if ahead is None else ahead
    ahead = checks.validate_integer("ahead", ahead, 1, MAX_HORIZON)
    return predict_series(series, len(series.x), series.get_future_x(ahead))


def predict_series(series: Series, count: int, future_x: Floats) -> Prediction:
    """Return the default forecast at `future_x`, trained on the first `count` points of `series`."""
    past_x, t = series.x[:count], series.t[:count]
    is_closed = closures.find_recurring_closures(series, np.append(past_x, future_x), t)
    is_excluded, exclusion_notes = find_excluded(series, count)
    is_fitted = ~is_closed[:count] & ~is_excluded
    is_fitted |= is_fitted.sum() < MIN_HISTORY_LENGTH
    x, t = past_x[is_fitted], t[is_fitted]

    # Seasons and growth are multiplicative, so additive in the logarithm. The offset bounds it near zero.
    trimmed = np.trim_zeros(t, "b")
    scale, use_log = np.abs(t).mean() or 1.0, len(trimmed) > 0 and trimmed.min() > 0
    z = np.log(t / scale + 0.2) if use_log else t / scale
    estimates, adjusted, seasons = _forecast_transformed(
        series, series.to_position(x), z, series.to_position(future_x)
    )
    smearing = _estimate_log_smearing(adjusted) if use_log else 0.0
    if series.is_submonthly or smearing > MIN_MONTHLY_SMEARING:
        estimates[0] = np.minimum(estimates[0] + smearing, estimates[2])
    amounts = scale * (np.exp(np.minimum(estimates, 100)) - 0.2 if use_log else estimates)
    forecast, low, high = np.where(is_closed[count:], 0, amounts.clip(0) if t.min() >= 0 else amounts)

    notes = list(series.notes)
    if is_closed[count:].any():
        notes.append(Note("forecast.closed", {"count": int(is_closed[count:].sum())}))
    dates, outliers = series.to_original_type(future_x), series.to_original_type(past_x[is_excluded])
    return Prediction(dates, forecast, low, high, seasons, (*notes, *exclusion_notes), outliers)


def _estimate_log_smearing(z: Floats) -> float:
    """Return log(mean(exp(noise))), by which the mean exceeds exp(the mean of z): Duan's smearing."""
    z, size = z[-SMEARING_POINT_COUNT:], SMEARING_WINDOW
    if len(z) <= size:
        return 0.0
    local_mean = np.convolve(z, np.full(size, 1 / size), "valid")
    noise = (z[size // 2 : -(size // 2)] - local_mean) * np.sqrt(size / (size - 1))
    return float(np.log(np.mean(np.exp(noise - noise.mean()))))


def _forecast_transformed(
    series: Series, x: Floats, z: Floats, new_x: Floats
) -> tuple[Floats, Floats, tuple[str, ...]]:
    """Return the forecast, low and high rows at `new_x`; the deseasonalised `z`; and the seasons' names."""
    seasonal, names, parameter_ratio = np.zeros(len(new_x)), [], 0.0
    for cycle in reversed(series.cycles):
        if x[-1] - x[0] + 1 >= (2 if cycle.name in SEASON_HALF_LIFE else 1.25) * cycle.length:
            half_life = SEASON_HALF_LIFE.get(cycle.name, 3) * cycle.length
            recent = x >= x[-1] - MAX_AGE_HALF_LIVES * half_life
            if recent.sum() >= MIN_HISTORY_LENGTH:
                s, dof = blend.fit_season(x[recent], z[recent], cycle, half_life, np.append(x, new_x))
                z, seasonal = z - s[: len(x)], seasonal + s[len(x) :]
                parameter_ratio += dof / int(recent.sum())  # degrees of freedom per point
                names += [cycle.name] * (dof > 0)

    # A day is noisier than a month, so the half-lives span more steps.
    steps_per_month = DAYS_PER_YEAR / 12 / max(series.step, 1 / 24) if series.is_date else 1.0
    unit = max(min(steps_per_month, steps_per_month**0.5), 0.2)
    recent = slice(-int(MAX_AGE_HALF_LIVES * blend.LINE_HALF_LIVES[-1] * unit) - MIN_HISTORY_LENGTH, None)
    centre, variance = blend.blend_trends(x[recent], z[recent], unit, new_x)
    # The seasons were fitted on the back-tests' test points, so the variance is underestimated.
    parameter_ratio = min(parameter_ratio, 0.9)
    critical_value = 1.96 + 12 / len(x)  # approximates Student's t quantile
    half_width = critical_value * np.sqrt(variance * (1 + parameter_ratio) / (1 - parameter_ratio))
    centre = centre + seasonal
    return np.array([centre, centre - half_width, centre + half_width]), z, tuple(reversed(names))
