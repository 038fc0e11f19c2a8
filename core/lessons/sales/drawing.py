"""Board layers for a forecast."""

import numpy as np

from ...board.drawing import join_polylines
from ...board.layers import Label, Layer, Markers, Path, Symbol
from ...board.view import View
from ...run import Floats, Ints
from ...sales import Band, Forecast, Prediction, Series, Step

MAX_VERTICES = 1200  # per curve
MAX_MARKERS = 300


def compute_default_bounds(bounds: View, result: Forecast, includes_future: bool) -> View:
    """Expand `bounds` to cover the totals and the forecast, in tenths so that few edits change it."""
    series, size = result.series, bounds.size
    required = np.array([[bounds.x0, series.t.min()], [bounds.x1, series.t.max()]])
    if includes_future:
        spread = max(np.ptp(series.t), size[1])
        step = result.run.last
        forecast_values = np.concatenate([step.forecast, step.band.low, step.band.high])
        clipped = np.clip(forecast_values, series.t.min() - spread, series.t.max() + spread)
        corners = np.column_stack([result.future_x[[0, -1]], [clipped.min(), clipped.max()]])
        required = np.vstack([required, corners])
    excess = np.array([bounds.corners[0] - required.min(axis=0), required.max(axis=0) - bounds.corners[1]])
    expanded = bounds.corners + np.ceil(np.maximum(excess, 0) / size * 10) * size / 10 * [[-1], [1]]
    return View(*expanded.T.ravel().tolist())


def _select_visible_indices(x: Floats, view: View) -> Ints:
    """Return up to `MAX_VERTICES` indices of the sorted `x` in `view`, with one more at each end."""
    start, stop = np.searchsorted(x, (view.x0, view.x1))
    start, stop = max(start - 1, 0), min(stop + 1, len(x))
    return np.linspace(start, stop - 1, min(stop - start, MAX_VERTICES)).round().astype(int)


def _sample_curve(x: Floats, y: Floats, view: View) -> Floats:
    indices = _select_visible_indices(x[: len(y)], view)
    return np.column_stack([x[indices], y[indices]])


def get_full_curve(result: Forecast, step: Step) -> Floats:
    """Return the fitted and forecast points, with shape (n_past + n_future, 2)."""
    return np.column_stack([np.append(result.past_x, result.future_x), np.append(step.fitted, step.forecast)])


def draw_curves(result: Forecast, step: Step, view: View) -> list[Layer]:
    past = _sample_curve(result.past_x, step.fitted, view)
    future = np.append(result.past_x[-1], result.future_x), np.append(step.fitted[-1], step.forecast)
    return [
        Path(past, width=1.2, transition_key="past", above=True),
        Path(_sample_curve(*future, view), width=2, transition_key="future", above=True),
    ]


def draw_bands(result: Forecast, step: Step, view: View, shows_textbook_band: bool) -> list[Layer]:
    def sample_edges(band: Band) -> list[Floats]:
        low, high = (_sample_curve(result.future_x, y, view) for y in (band.low, band.high))
        return [low, high[::-1]]

    polygon = np.vstack(sample_edges(step.band))
    layers: list[Layer] = [Path(polygon, "accent", width=0, fill=0.18, transition_key="band")]
    if shows_textbook_band:
        layers.append(Path(join_polylines(sample_edges(step.textbook_band)), "accent", width=1.2, above=True))
    return layers


def draw_cutoff(handle: Floats, view: View, label: str) -> list[Layer]:
    padded_view = view.pad(0, 1)
    return [
        Path([(handle[0], padded_view.y0), (handle[0], padded_view.y1)], "muted", width=1.5, dash="dash"),
        Label([handle], "muted", text=label),
    ]


def draw_reference_series(result: Forecast, default: Prediction, view: View) -> list[Layer]:
    """Return the seasonal naive baseline and the `default` forecast."""
    return [
        Path(_sample_curve(result.future_x, result.baseline, view), "c3", width=1.8, dash="dot"),
        Path(_sample_curve(result.future_x, default.forecast, view), "c4", width=1.8),
    ]


def draw_totals(series: Series, view: View) -> list[Layer]:
    """Return the aggregated series, which the raw points do not show."""
    return [Path(_sample_curve(series.x, series.t, view), "muted", width=1)]


def mark_points(xy: Floats, symbol: Symbol, colour: str, caption: str) -> list[Layer]:
    """Return a hollow `symbol` around each point, and `caption` above the last one."""
    if not len(xy):
        return []
    return [
        Markers(xy[-MAX_MARKERS:], colour, symbol=symbol, size=18, hollow=True),
        Label(xy[-1:], colour, text=caption),
    ]
