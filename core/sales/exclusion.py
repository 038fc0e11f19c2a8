"""Exclusion of holidays and outliers from a series, with notes that list them."""

from dataclasses import replace

import numpy as np

from ..utils.note import Note
from . import closures
from .outliers import find_outliers, find_refunds
from .series import MIN_POINTS, Series

MAX_NAMED_RUNS = 6


def drop_outliers(series: Series) -> Series:
    """Return `series` with holidays and outliers moved to `excluded_points`. Future dates are unchanged."""
    is_excluded, notes = find_excluded(series, len(series.x))
    return replace(
        series,
        x=series.x[~is_excluded],
        t=series.t[~is_excluded],
        notes=(*notes, *series.notes),
        excluded_points=np.vstack(
            [series.excluded_points, np.column_stack([series.x, series.t])[is_excluded]]
        ),
        keep_outliers=True,
        last_x=series.x[-1],
    )


def find_excluded(series: Series, count: int) -> tuple[closures.Mask, list[Note]]:
    """Return a mask of the holidays and outliers in the first `count` points, and notes that list them."""
    x, t = series.x[:count], series.t[:count]
    holidays, outliers = np.zeros((2, count), bool)
    if series.keep_outliers:
        return outliers, []
    rows = np.flatnonzero(~closures.find_recurring_closures(series, x, t))
    if np.all((t >= 0) | find_refunds(t)):
        holidays[rows] = closures.find_holidays(series, x[rows], t[rows])
    rows = rows[~holidays[rows]]
    outliers[rows] = find_outliers(series, x[rows], t[rows])
    if np.sum(~outliers[rows]) < MIN_POINTS - 1:
        return np.zeros(count, bool), []
    notes = [
        Note(f"forecast.{name}", {"count": int(mask.sum()), "dates": _format_runs(series, mask)})
        for name, mask in (("holidays", holidays), ("outliers", outliers))
        if mask.any()
    ]
    return holidays | outliers, notes


def _format_runs(series: Series, mask: closures.Mask) -> str:
    """Return the latest runs of marked points, such as "2020-03 – 2021-04, 2024-06"."""
    runs = closures.find_runs(mask)
    texts = [
        " – ".join(series.format_x(series.x[index]) for index in sorted({start, stop - 1}))
        for start, stop in runs[-MAX_NAMED_RUNS:]
    ]
    return ", ".join(["…"] * (len(runs) > MAX_NAMED_RUNS) + texts)
