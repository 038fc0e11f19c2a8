"""The default forecast: least squares with exponentially decaying weights.

Model       z(x) = a seasonal term s(x) + a weighted mean of constant and linear trends
Criterion   E = Σ a·(f(x) − z)², where a point's weight is a = ½^(age / half-life)
Fit         each trend has its own half-life, and a weight proportional to 1 / its back-test error

x counts steps. Half-lives are in `unit` steps: one for months, fewer for quarters, more for days.
"""

import numpy as np

from ..run import Floats
from .seasons import compute_fourier_terms
from .series import Cycle

LEVEL_HALF_LIVES, LINE_HALF_LIVES = np.array([0.5, 2, 8]), np.array([3, 12, 48, 192])
DAMPING_TIME = 100  # in `unit` steps: a slope decays exponentially
BACK_TEST_COUNT, BACK_TEST_HORIZON = 16, 8


def fit_season(x: Floats, z: Floats, cycle: Cycle, half_life: float, new_x: Floats) -> tuple[Floats, float]:
    """Return s(`new_x`) and its degrees of freedom. It is fitted with a trend that has a knot every cycle."""
    segment_count = max(int((x[-1] - x[0] + 1) / cycle.length), 1)
    position = np.interp(x, x[[0, -1]], [0, segment_count])
    trend_basis = np.maximum(1 - np.abs(position[:, None] - np.arange(segment_count + 1)), 0)
    sqrt_a = 0.5 ** ((x[-1] - x) / half_life / 2)

    def solve_weighted(Φ: Floats) -> tuple[Floats, float, int]:
        w, _, rank, _ = np.linalg.lstsq(Φ * sqrt_a[:, None], z * sqrt_a, rcond=0.01)
        return w, np.sum((sqrt_a * (Φ @ w - z)) ** 2), int(rank)

    φ = compute_fourier_terms((cycle,), x)
    _, E_trend, trend_rank = solve_weighted(trend_basis)
    w, E, full_rank = solve_weighted(np.hstack([φ, trend_basis]))
    if not trend_rank < full_rank < len(x) or E_trend - E <= 1e-20 * np.sum(z**2):
        return np.zeros(len(new_x)), 0
    # Any parameter lowers E by chance. Shrink s to the fraction of its reduction that exceeds that.
    chance_reduction = 1.2 * (full_rank - trend_rank) * E / (len(x) - full_rank)
    shrinkage = max(1 - chance_reduction / (E_trend - E), 0)
    w = shrinkage * w[: φ.shape[1]]
    s = np.clip(compute_fourier_terms((cycle,), new_x) @ w, min(φ @ w), max(φ @ w))
    return s, float(shrinkage * (full_rank - trend_rank))


def forecast_trends(x: Floats, z: Floats, unit: float, new_x: Floats) -> Floats:
    """Return each constant and linear trend's forecast, with shape (n_trends, len(`new_x`))."""
    a = 0.5 ** ((x[-1] - x) / (unit * np.append(LEVEL_HALF_LIVES, LINE_HALF_LIVES)[:, None]))
    a /= a.sum(axis=1, keepdims=True)
    mean_x, mean_z = (a @ x)[:, None], (a @ z)[:, None]
    slope = np.sum(a * (x - mean_x) * (z - mean_z), axis=1) / (np.sum(a * (x - mean_x) ** 2, axis=1) + 1e-12)
    slope[: len(LEVEL_HALF_LIVES)] = 0
    damped_horizon = DAMPING_TIME * unit * (1 - np.exp((x[-1] - new_x) / (DAMPING_TIME * unit)))
    return mean_z + slope[:, None] * (x[-1] + damped_horizon - mean_x)


def blend_trends(x: Floats, z: Floats, unit: float, new_x: Floats) -> tuple[Floats, Floats]:
    """Return the blended forecast at `new_x` and its error variance, both estimated from back-tests."""
    first_cutoff = max(2, len(x) // 4, len(x) - int(120 * unit))
    cutoffs = np.unique(np.linspace(first_cutoff, len(x) - 1, BACK_TEST_COUNT).astype(int))
    splits = [(n, slice(n, n + int(BACK_TEST_HORIZON * unit) + 1)) for n in cutoffs]
    errors = np.hstack([forecast_trends(x[:n], z[:n], unit, x[test]) - z[test] for n, test in splits])
    horizons = np.hstack([x[test] - x[n - 1] for n, test in splits])

    E = np.sum(errors**2, axis=1) + 1e-300
    weights = E.min() / E / np.sum(E.min() / E)

    # The squared error is noise plus a drift that grows with the horizon: fit a line to it.
    squares, centred = (weights @ errors) ** 2, horizons / horizons.mean() - 1
    drift = np.clip(centred @ squares / (centred @ centred * squares.mean() + 1e-300), 0.3, 0.9)
    variance = squares.mean() * (1 - drift + drift * (new_x - x[-1]) / horizons.mean())
    return weights @ forecast_trends(x, z, unit, new_x), variance


TEXTBOOK = (fit_season, forecast_trends, blend_trends)
