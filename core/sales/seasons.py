"""Fourier features for the seasonal term, and the seasonal naive baseline."""

import numpy as np

from ..run import Floats
from .series import Cycle, Series

MAX_HARMONICS = 12  # per cycle; six already give each month its own level


def get_identifiable_cycles(series: Series, span: float) -> tuple[Cycle, ...]:
    """Return the cycles that fit twice into `span` steps, and so can be separated from a trend."""
    return tuple(cycle for cycle in series.cycles if span + 1 >= 2 * int(cycle.length))


def compute_fourier_terms(cycles: tuple[Cycle, ...], position: Floats) -> Floats:
    """Return a sine and a cosine column for each harmonic of each cycle, with a row for each `position`."""
    frequencies = [
        k / cycle.length for cycle in cycles for k in range(1, min(int(cycle.length / 2), MAX_HARMONICS) + 1)
    ]
    angles = 2 * np.pi * np.outer(position, frequencies)
    return np.hstack([np.sin(angles), np.cos(angles)])


def forecast_seasonal_naive(series: Series, past: Floats, future: Floats) -> tuple[str, Floats]:
    """Return the baseline's name and its forecast. `past` and `future` are positions, in steps."""
    history = series.t[: len(past)]
    for cycle in series.cycles:
        lag = round(cycle.length)
        if cycle.name == "year" and series.step <= 1:
            lag = round(364 / series.step)  # 52 weeks, so that a Saturday is compared with a Saturday
        if past[-1] + 1 >= lag:
            lagged = future - lag * np.ceil((future - past[-1]) / lag)
            return cycle.name, np.interp(lagged, past, history)
    return "year" if series.months_per_step == 12 else "value", np.full(len(future), history[-1])
