"""Detection of rows that are not observations: mistyped years, and zeros for future periods."""

import numpy as np
from numpy.typing import NDArray

from ..run import Floats
from .periods import MAX_CLOSURE_LENGTH, get_period_start

MAX_ISOLATED_DATES = 5  # at each end


def find_isolated_dates(days: Floats, min_kept_count: int) -> NDArray[np.bool_]:
    """Return a mask of the rows on a few dates far from the rest. More dates need a longer gap."""
    dates = np.unique(np.floor(days))
    max_count = min(max(len(dates) // 10, 1), MAX_ISOLATED_DATES, (len(dates) - min_kept_count + 1) // 2)
    if max_count < 1:
        return np.zeros(len(days), bool)
    gaps, counts = np.diff(dates), np.arange(1, max_count + 1)
    min_gaps = counts * max(MAX_CLOSURE_LENGTH, 5 * np.quantile(gaps, 0.75, method="lower"))
    leading_count, trailing_count = (
        counts[end_gaps[:max_count] > min_gaps].max(initial=0) for end_gaps in (gaps, gaps[::-1])
    )
    return (days < dates[leading_count]) | (days >= dates[-1 - trailing_count] + 1)


def count_placeholder_zeros(x: Floats, t: Floats, steps_per_year: float, is_submonthly: bool) -> int:
    """Return the number of trailing zeros in `t` that are placeholders for future periods."""
    trimmed = np.trim_zeros(t, "b")
    count, lag = len(t) - len(trimmed), round(steps_per_year)
    if not 0 < count < lag or len(trimmed) < 4 or np.mean(trimmed == 0) ** count > 0.01:
        return 0
    if is_submonthly:  # a sheet ends with its month, and a short run of zeros is a closure
        ends_month = np.ptp(get_period_start(x[-1] + np.array([0, x[-1] - x[-2]]), "month")) > 0
        if not ends_month or x[-1] - x[-1 - count] <= MAX_CLOSURE_LENGTH:
            return 0
    if len(trimmed) >= lag and np.mean(t[-count - lag : -lag] == 0) > 0.75:  # closed every year at this time
        return 0
    reference = trimmed[-lag - 3 : -lag] if len(trimmed) >= lag + 3 else trimmed
    is_low = trimmed[-2:].max() < 0.4 * np.median(reference)
    has_declined = is_low or np.allclose(np.diff(trimmed[-4:]), -trimmed[-1], rtol=0.5)
    return 0 if has_declined else count
