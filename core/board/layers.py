"""The drawing primitives of a step. static/shapes.js converts them to Plotly shapes.

`xy` has shape (n_points, 2), in data coordinates; a row of NaN separates two polylines. A colour is a name
from theme.py or "#rrggbb". Layers of consecutive steps with the same `transition_key` are interpolated.
"""

from typing import Literal

from msgspec import Struct
from numpy.typing import ArrayLike

from .view import View

Symbol = Literal["circle", "triangle", "square", "diamond", "cross", "x", "star"]


class _VectorLayer(Struct, frozen=True, tag_field="kind", tag=str.lower):
    xy: ArrayLike
    colour: str = "ink"


class Path(_VectorLayer, frozen=True, kw_only=True):
    """Polylines, or polygons if the `fill` opacity is positive."""

    width: float = 2.5
    dash: Literal["solid", "dash", "dot"] = "solid"
    fill: float = 0.0
    squares: bool = False  # each polyline is the vertical side of a square in pixel space
    transition_key: str = ""
    above: bool = False  # drawn above the data points


class Arrow(_VectorLayer, frozen=True, kw_only=True):
    """An arrow from the first row of `xy` to the second."""

    text: str = ""
    width: float = 2.5
    transition_key: str = ""
    above: bool = True


class Markers(_VectorLayer, frozen=True, kw_only=True):
    """Symbols of one colour, `size` pixels in diameter."""

    symbol: Symbol = "circle"
    size: float = 16
    hollow: bool = False
    transition_key: str = ""
    above: bool = True


class Dots(_VectorLayer, frozen=True, kw_only=True):
    """Circles with individual `colours`. They make Plotly redraw the data points, so prefer `Markers`."""

    colours: list[str]
    size: float = 10
    transition_key: str = ""


class Label(_VectorLayer, frozen=True, kw_only=True):
    """Text just above a row of `xy`: of several, the last that is in view and clear of other such labels."""

    text: str
    transition_key: str = ""


class Raster(Struct, frozen=True, tag_field="kind", tag="raster"):
    """An image below all other layers, stretched over `bounds`."""

    source: str  # a data URL
    bounds: View


Layer = Path | Arrow | Markers | Dots | Label | Raster


class Axes(Struct, frozen=True):
    default_bounds: View
    axis_names: tuple[str, str] = ("x", "y")
    has_dates: bool = False  # x is in days since 1970
    equal_aspect: bool = False  # one unit has the same length on both axes
    is_frameless: bool = False  # no ticks, grid or margins
