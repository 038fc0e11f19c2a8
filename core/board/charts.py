"""Static charts for panels, which static/chart.js draws. They use the colour names of theme.py."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace
from numpy.typing import ArrayLike

from .layers import Axes, Layer
from .points import Points
from .theme import PALETTES, SYMBOLS, get_group_colour

Trace = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    key: str  # unique on its page
    figure: dict[str, Any]


def create_line_trace(
    x: ArrayLike, y: ArrayLike, name: str, colour: str = "accent", dash: str = "solid", **properties: Any
) -> Trace:
    style = {"color": colour, "dash": dash, "width": 2}
    return {"x": x, "y": y, "name": name, "mode": "lines", "line": style, **properties}


def create_scatter_trace(x: ArrayLike, y: ArrayLike, name: str, group: int = -1, **properties: Any) -> Trace:
    """Return a trace of points in the colour and symbol of `group`, or in a neutral colour if it is −1."""
    symbol = SYMBOLS[group % len(SYMBOLS)]
    marker = {"color": "point"} if group < 0 else {"color": get_group_colour(group), "symbol": symbol}
    return {"x": x, "y": y, "name": name, "mode": "markers", "marker": marker | {"size": 8}, **properties}


def create_trace_chart(
    key: str,
    description: str,
    traces: Sequence[Trace],
    axis_names: tuple[str, str],
    height: int = 300,
    **layout: Any,
) -> Chart:
    """Return a chart of Plotly `traces`, `height` pixels high.

    Strings are shown as plain text, and any key that ends in "color" may hold a colour name.
    """
    return _create_chart(
        key, description, height, traces=traces, axis_names=axis_names, layout=layout, layers=[]
    )


def create_layer_chart(
    key: str,
    description: str,
    axes: Axes,
    layers: Sequence[Layer],
    points: Points | None = None,
    groups: ArrayLike | None = None,
    height: int = 300,
) -> Chart:
    """Return a chart of `layers` and the shown `points`, which are coloured by their `groups`."""
    point_data = None
    if points is not None:
        point_data = {"xy": points.xy[points.shown], "groups": groups, "symbols": SYMBOLS}
        axes = replace(axes, default_bounds=axes.default_bounds.expand_to_include(points.xy))
    return _create_chart(key, description, height, axes=axes, layers=layers, points=point_data)


def _create_chart(key: str, description: str, height: int, **figure: Any) -> Chart:
    return Chart(key, {"palettes": PALETTES, "description": description, "height": height, **figure})
