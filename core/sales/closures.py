"""Detection of zeros that mean "closed". They carry no information on the level, so are not fitted."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..run import Floats, Ints
from .series import Series, to_dates

Mask = NDArray[np.bool_]
RECENT_CYCLE_COUNT = 8  # weeks or years; a shop may have changed its closing day
MAX_HOLIDAY_DAYS = 21  # a longer run of zeros at the end means that sales have stopped


def find_recurring_closures(series: Series, x: Floats, t: Floats) -> Mask:
    """Return a mask of the `x` on a weekday, month or date that is always zero. `t` covers `x[: len(t)]`."""
    is_closed = np.zeros(len(x), bool)
    for phase, cycle_index in _iter_cycle_phases(series, x) if (t == 0).any() else ():
        is_recent = cycle_index[: len(t)] > cycle_index[len(t) - 1] - RECENT_CYCLE_COUNT
        rows = np.flatnonzero(~is_closed[: len(t)] & is_recent)
        is_open_phase = np.isin(phase[rows], phase[rows][t[rows] != 0])
        if is_open_phase.any():
            zero_rows = rows[~is_open_phase]
            pairs = np.unique([phase[zero_rows], cycle_index[zero_rows]], axis=1)
            phases, cycle_counts = np.unique(pairs[0], return_counts=True)
            # Where zeros are common, some phase will be all zeros by chance.
            p_value = np.mean(t[rows][is_open_phase] == 0) ** cycle_counts * len(np.unique(phase[rows]))
            is_closed |= np.isin(phase, phases[(cycle_counts > 1) & (p_value < 0.05)])
    return is_closed


def find_holidays(series: Series, x: Floats, t: Floats) -> Mask:
    """Return a mask of the rare zeros among non-zero sales, and of runs of zeros too long for chance."""
    is_zero = t == 0
    if is_zero.all() or not is_zero.any():
        return np.zeros(len(t), bool)
    runs, is_shutdown = find_runs(is_zero), np.zeros(len(t), bool)
    zero_probability = min(len(runs) / np.sum(~is_zero), 1)
    for start, stop in runs:
        is_shutdown[start:stop] = len(runs) * zero_probability ** (stop - start - 1) < 0.001
    # Zeros are ordinary values if they are frequent, or if the amounts are small counts.
    is_ordinary = is_zero[~is_shutdown].mean() > 0.1 or np.sum(t == 1) > is_zero.sum()
    is_closed = is_shutdown if is_ordinary else is_zero
    last_sale_x = x[~is_zero][-1]
    has_stopped = x[-1] - last_sale_x > (MAX_HOLIDAY_DAYS if series.is_date else series.step)
    return is_closed & ~(has_stopped & (x > last_sale_x))


def find_runs(mask: Mask) -> Ints:
    """Return the start and stop index of each run of True, with shape (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _iter_cycle_phases(series: Series, x: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Yield, for each kind of cycle, every x's phase within the cycle and that cycle's index."""
    for cycle in reversed(series.cycles):
        if cycle.length % 1 == 0:
            cycle_index, phase = np.divmod(series.to_position(x).round().astype(int), int(cycle.length))
            yield phase, cycle_index
    if series.is_date and not series.months_per_step:
        months = to_dates(x).astype("datetime64[M]")
        year, month = np.divmod(months.astype(int), 12)
        yield month, year
        yield 31 * month + (to_dates(x) - months).astype("timedelta64[D]").astype(int), year
