"""Detection of outliers in sales: typing errors, bulk orders, refunds and past shutdowns.

On the log scale, z = a running median + each phase's seasonal median + a residual. An outlier's residual
exceeds both 5 robust standard deviations and a factor of 2.5. A change that lasts to the end is not an
outlier.
"""

from datetime import date

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..run import Floats
from .closures import Mask, find_runs
from .series import DAYS_PER_YEAR, Series, to_dates

MIN_DEVIATIONS, MIN_LOG_RATIO = 5, np.log(2.5)
LAST_MIN_DEVIATIONS, LAST_MIN_LOG_RATIO = 4, np.log(1.25)  # a low last period is likely to be unfinished
MAX_UNCONFIRMED_SEASON = np.log(5)  # for a time of year that has been seen only once
MIN_POINT_COUNT = 6
MAX_POINT_COUNT = 30_000  # older points have no weight in the forecast
MAX_SPIKE_LENGTH = 2  # a longer rise is a busy period
MAX_SPIKE_FRACTION, MAX_REFUND_FRACTION = 0.02, 0.05  # more frequent ones are part of the business


def find_refunds(t: Floats) -> Mask:
    """Return a mask of the rare negative amounts in `t`, unless the series ends below zero."""
    is_negative = t < 0
    is_rare = is_negative.sum() <= max(1, MAX_REFUND_FRACTION * len(t)) and np.any(t[-2:] > 0)
    return is_negative & is_rare


def find_outliers(series: Series, x: Floats, t: Floats) -> Mask:
    """Return a mask of the outliers among the amounts `t` at `x`. Zeros are handled by closures.py."""
    outliers = find_refunds(t)
    rows = np.flatnonzero(t > 0)[-MAX_POINT_COUNT:]
    if len(rows) < MIN_POINT_COUNT or np.mean(t < 0) > 0.25:
        return outliers
    z = np.log(t[rows] / np.median(t[rows]) + 0.05)  # the offset bounds the logarithm of a near-zero amount
    position = series.to_position(x[rows])
    cycle_length = series.cycles[-1].length if series.cycles else 1.0
    min_shift_length = max(3, round(7 / series.step)) if series.is_submonthly else 2

    trend, season = _decompose_series(position, z, cycle_length)
    # Among many zeros, the amounts are small counts, whose ties hide their spread.
    noise = max(_estimate_noise(z, round(cycle_length)), 0.5 * (np.mean(t == 0) > 0.1))
    threshold = max(MIN_DEVIATIONS * noise, MIN_LOG_RATIO)
    residual = z - trend - season
    is_outlier = _find_spikes(z, season, threshold)
    inliers = ~is_outlier
    is_outlier[inliers] = _find_outlying_runs(residual[inliers], season[inliers], threshold, min_shift_length)
    if rows[-1] == len(t) - 1 and np.sum(inliers := ~is_outlier) > 3:
        is_outlier[-1] |= _is_last_outlier(
            position[inliers],
            z[inliers],
            season[inliers],
            cycle_length,
            noise,
            _is_in_progress(series, x[-1]),
        )

    is_high = is_outlier & (residual > 0)
    if is_high.sum() > max(3, MAX_SPIKE_FRACTION * len(z)):
        is_outlier &= ~is_high | (residual > np.median(residual[is_high]) + MIN_LOG_RATIO)
    if series.is_submonthly:
        is_outlier &= ~_find_yearly_recurrences(x[rows], residual, is_outlier, 0.75 * threshold)
    if len(series.cycles) > 1:  # the running median has followed any shutdown of more than a few weeks
        level, yearly = _decompose_series(position, trend, series.cycles[0].length)
        is_outlier |= _find_outlying_runs(np.minimum(trend - level - yearly, 0), yearly, MIN_LOG_RATIO, 1)
    outliers[rows] = is_outlier
    return outliers


def _decompose_series(position: Floats, z: Floats, cycle_length: float) -> tuple[Floats, Floats]:
    """Return the running median over at least three cycles, and each point's seasonal median."""
    trend = _compute_running_median(z, round(cycle_length * max(3, np.ceil(36 / cycle_length))) | 1)
    if cycle_length < 2 or position[-1] - position[0] + 1 < 1.25 * cycle_length:
        return trend, np.zeros(len(z))
    deviation = z - trend
    phases = np.round(position % cycle_length) % round(cycle_length)
    _, phase, counts = np.unique(phases, return_inverse=True, return_counts=True)
    ordered, starts = deviation[np.lexsort((deviation, phase))], counts.cumsum() - counts
    lower, upper = ordered[starts + (counts - 1) // 2], ordered[starts + counts // 2]
    plausible = np.where(np.abs(deviation) < MAX_UNCONFIRMED_SEASON, deviation, 0)
    # Of an even count's two middle values, take the one nearer to zero. Of only two, prefer the earlier.
    prior = np.zeros(len(counts))
    prior[phase[-1]] = plausible[np.argmax(phase == phase[-1])] * (counts[phase[-1]] == 2)
    return trend, np.where(counts[phase] > 1, np.clip(prior, lower, upper)[phase], plausible)


def _compute_running_median(z: Floats, window_size: int) -> Floats:
    """Return the running median of `z`. The window stops at either end, and a long one is strided."""
    window_size, stride = min(window_size, len(z)), window_size // 50 + 1
    medians = np.median(sliding_window_view(z, window_size)[::stride], axis=1)
    return np.interp(np.arange(len(z)), stride * np.arange(len(medians)) + (window_size - 1) / 2, medians)


def _estimate_noise(z: Floats, lag: int) -> float:
    """Return a robust standard deviation. It uses differences, which overfitting cannot shrink."""
    estimates = [np.median(np.abs(np.diff(z))) / np.sqrt(2)]
    if len(z) >= lag + 8:
        estimates.append(np.median(np.abs(np.diff(z[lag:] - z[:-lag]))) / 2)
    return 1.4826 * float(min(estimates))


def _find_spikes(z: Floats, season: Floats, threshold: float) -> Mask:
    """Return the points far above both neighbours or far below both, even during a lasting change."""
    differences = np.diff(z - season)
    is_high = np.minimum(differences[:-1], -differences[1:]) > threshold
    is_low = np.maximum(differences[:-1], -differences[1:]) < -threshold
    # A normal point between two outliers, or in a season that a shutdown has distorted, is not one.
    offset = (z - _compute_running_median(z, 7))[1:-1]
    return np.pad(is_high & (offset > threshold / 2) | is_low & (offset < -threshold / 2), 1)


def _find_outlying_runs(residual: Floats, season: Floats, threshold: float, min_shift_length: int) -> Mask:
    """Return dips and short rises. At either end, a run of `min_shift_length` is a level shift."""
    is_outlier, deviation = np.zeros(len(residual), bool), residual + season
    for sign, is_candidate in (
        (-1, np.minimum(residual, deviation) < -threshold / 2),
        (1, np.minimum(residual, deviation) > threshold / 2),
    ):
        for start, stop in find_runs(is_candidate):
            is_shift = stop - start >= min_shift_length and (start == 0 or stop == len(residual))
            if not is_shift and (sign < 0 or stop - start <= MAX_SPIKE_LENGTH):
                is_outlier[start:stop] |= np.median(sign * residual[start:stop]) > threshold
    return is_outlier


def _is_last_outlier(
    position: Floats, z: Floats, season: Floats, cycle_length: float, noise: float, is_in_progress: bool
) -> bool:
    """Return whether the last point is an outlier against its predecessors: the running median lags there."""
    adjusted, threshold = z - season, max(MIN_DEVIATIONS * noise, MIN_LOG_RATIO)
    if adjusted[-1] - adjusted[-3:-1].max() > threshold:
        return bool(z[-1] - z[-2] > threshold / 2)
    drop = _measure_drop(adjusted)
    if drop <= threshold and position[-4] - cycle_length >= position[0] and cycle_length >= 2:
        drop = min(drop, _measure_drop(z[-4:] - np.interp(position[-4:] - cycle_length, position, z)))
    return bool(drop > (0 if is_in_progress else max(LAST_MIN_DEVIATIONS * noise, LAST_MIN_LOG_RATIO)))


def _is_in_progress(series: Series, day: float) -> bool:
    """Return whether the period dated `day` includes today, which would explain any shortfall."""
    if not series.is_date:
        return False
    unit, length = (
        ("M", series.months_per_step) if series.months_per_step else ("D", max(round(series.step), 1))
    )
    elapsed = np.datetime64(date.today()).astype(f"datetime64[{unit}]") - to_dates(day).astype(
        f"datetime64[{unit}]"
    )
    return abs(int(elapsed.astype(int))) < length  # a period may be dated by its start or its end


def _measure_drop(z: Floats) -> float:
    """Return how far the last value lies below the two before it, less any steady decline."""
    return z[-3:-1].min() + min(np.diff(z[-4:-1]).max(), 0) - z[-1]


def _find_yearly_recurrences(days: Floats, residual: Floats, candidates: Mask, threshold: float) -> Mask:
    """Return the `candidates` with a similar residual one year away (± a week), such as Black Friday."""
    recurs = np.zeros(len(days), bool)
    for index in np.flatnonzero(candidates):
        for start, stop in np.searchsorted(
            days, days[index] + np.add.outer([-DAYS_PER_YEAR, DAYS_PER_YEAR], [-7, 7])
        ):
            recurs[index] |= np.any(np.sign(residual[index]) * residual[start:stop] > threshold)
    return recurs
