"""Empirical prediction intervals, from rolling-origin back-tests of the polynomial forecast."""

import numpy as np

from ..run import Floats
from .model import MIN_DEGREES_OF_FREEDOM, fit_all_degrees

COVERAGE = 0.95
ORIGIN_COUNT = 16
MIN_ORIGINS = 3
MAX_HORIZON_GROUPS = 10  # errors are pooled within each group
MAX_POINTS = 2_000  # a longer history is subsampled


def estimate_half_widths(
    position: Floats, fourier_terms: Floats, t: Floats, degree: int, horizons: Floats, cycle_length: float
) -> list[Floats]:
    """Return, for each degree, the `COVERAGE` quantile of the back-tests' absolute errors at `horizons`.

    `position`, `fourier_terms` and `t` hold the training points only. Each array ends at the longest horizon
    that could be tested, and the list at the highest such degree. `horizons` and `cycle_length`, the longest
    season, are in steps.
    """
    if len(t) > MAX_POINTS:
        rows = np.sort(np.random.default_rng(0).choice(len(t), MAX_POINTS, replace=False))
        position, fourier_terms, t = position[rows], fourier_terms[rows], t[rows]
    # The first back-test trains on half of the points, and on enough of them for a fit.
    min_fit_length = fourier_terms.shape[1] + degree + MIN_DEGREES_OF_FREEDOM + 2
    first_origin = max(len(t) // 2, min(min_fit_length, len(t) - MIN_ORIGINS), 3)
    # Within one cycle, season and trend are not identifiable, and the errors would be huge.
    first_origin = max(first_origin, int(np.searchsorted(position, 1.5 * cycle_length)))
    origins = np.unique(np.linspace(first_origin, len(t) - 1, ORIGIN_COUNT).astype(int))
    if first_origin > len(t) - MIN_ORIGINS:
        return []
    max_horizon = position[-1] - position[origins[MIN_ORIGINS - 1] - 1]

    distances, errors = [], []
    for origin in origins:
        fits = fit_all_degrees(position[:origin], fourier_terms[:origin], t[:origin], degree)
        distances.append(position[origin:] - position[origin - 1])
        absolute_errors = np.abs(fits.predict(position[origin:], fourier_terms[origin:]) - t[origin:, None])
        errors.append(absolute_errors * _estimate_growth(t, origin))
    degree_count = min(block.shape[1] for block in errors)
    distance, error = np.concatenate(distances), np.vstack([block[:, :degree_count] for block in errors])

    order = np.argsort(distance, kind="stable")
    order = order[distance[order] <= max_horizon]
    groups = np.array_split(order, np.clip(len(order) // 20, 1, MAX_HORIZON_GROUPS))
    mean_distances = [distance[group].mean() for group in groups]
    widths = np.maximum.accumulate(
        [np.quantile(error[group], COVERAGE, axis=0, method="higher") for group in groups]
    )
    return [np.interp(horizons[horizons <= max_horizon], mean_distances, column) for column in widths.T]


def _estimate_growth(t: Floats, origin: int) -> float:
    """Return the factor (1–10) by which `t` has grown since index `origin`. Errors scale with the level."""
    window_size = max(len(t) // 8, 1)
    if t.min() <= 0:
        return 1.0
    return float(np.clip(t[-window_size:].mean() / t[max(origin - window_size, 0) : origin].mean(), 1, 10))
