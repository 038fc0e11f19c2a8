"""The board's points as a table, with the lesson's prediction for each."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..board.renderer import RunRenderer
from ..errors import InputError
from ..export_csv import deduplicate_names, to_csv
from ..lessons.capabilities import SupportsPredictions
from ..run import Floats

DAY = np.timedelta64(86_400_000, "ms")
EPOCH = np.datetime64(0, "ms")
FIRST_DAY, LAST_DAY = (np.array(["0001-01-01", "9999-12-31"], "datetime64[ms]") - EPOCH) / DAY


def to_dates(days: Floats) -> np.ndarray:
    """Convert days since 1970 to dates, or return `days` if any is outside the years 1–9999."""
    if np.any((days < FIRST_DAY) | (days > LAST_DAY)):
        return days
    milliseconds = np.round(np.nan_to_num(days) * DAY.astype(float)).astype("timedelta64[ms]")
    return np.where(np.isnan(days), np.datetime64("NaT", "ms"), EPOCH + milliseconds)


def get_prediction_columns(renderer: RunRenderer[Any]) -> dict[str, ArrayLike]:
    """Return the prediction columns, which are empty unless the lesson supports them and has a fit."""
    if isinstance(renderer, SupportsPredictions):
        with suppress(InputError):
            return dict(renderer.finish_fit().get_predictions())
    return {}


def build_csv(renderer: RunRenderer[Any]) -> bytes:
    """Return the points and their predictions as CSV, for points that did not come from an imported table."""
    points, predictions = renderer.points, get_prediction_columns(renderer)
    assert points is not None
    x, y = points.xy.T
    names, columns = [*renderer.axes.axis_names], [to_dates(x) if points.has_dates else x, y]
    if renderer.classes:
        names.append(renderer.translate("/upload.class"))
        columns.append(points.format_labels(points.label))
    return to_csv(
        dict(zip(deduplicate_names([*names, *predictions]), [*columns, *predictions.values()], strict=True))
    )
