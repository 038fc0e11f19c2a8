"""Geometry for layers, computed from a line's weights or from values on a grid."""

import base64
from collections.abc import Iterable

import numpy as np
from contourpy import FillType, LineType, contour_generator
from numpy.typing import ArrayLike

from ..pixels.png import encode_indexed_png
from ..run import Floats, Ints
from .layers import Layer, Path, Raster
from .theme import get_group_colour
from .view import View

REGION_OPACITY = 0.11
POLYLINE_SEPARATOR = np.full((1, 2), np.nan)


def join_polylines(polylines: Iterable[ArrayLike]) -> Floats:
    """Return the `xy` of one `Path` that draws all `polylines`, each of shape (n_points, 2)."""
    parts = [part for polyline in polylines for part in (polyline, POLYLINE_SEPARATOR)]
    return np.vstack(parts or [np.empty((0, 2))])


def join_segments(starts: Floats, ends: Floats) -> Floats:
    """Return the `xy` of one `Path` with a segment from each row of `starts` to the same row of `ends`."""
    return np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2)


def get_line_basis(weights: Floats, view: View) -> tuple[Floats, Floats, Floats] | None:
    """Return the origin, tangent and normal of the line w0 + w1·x + w2·y = 0, or None if it is degenerate.

    The origin is the point closest to the centre of `view`, and the normal points towards positive values.
    Both vectors have length 1 in units of the size of `view`.
    """
    gradient = weights[1:] * view.size
    length = np.hypot(*gradient)
    if not length > 1e-9 * abs(centre_value := weights[0] + weights[1:] @ view.centre):
        return None
    normal = gradient / length
    origin = view.centre - normal * centre_value / length * view.size
    return origin, np.array([normal[1], -normal[0]]) * view.size, normal * view.size


def get_line_endpoints(weights: Floats, view: View) -> Floats:
    """Return two points of the line w0 + w1·x + w2·y = 0, far outside `view`, or none if it is degenerate."""
    if (basis := get_line_basis(weights, view)) is None:
        return np.empty((0, 2))
    origin, tangent, _ = basis
    return np.array([origin - 4 * tangent, origin + 4 * tangent])


def draw_half_planes(weights: Floats, labels: Ints, view: View) -> list[Layer]:
    """Return the negative and positive sides of a line, filled with the colours of the two `labels`.

    Each is a quadrilateral that extends far outside `view`, so that it can be interpolated with the line.
    """
    if (basis := get_line_basis(weights, view)) is None:
        return []
    origin, _, normal = basis
    endpoints = get_line_endpoints(weights, view)
    offset = (4 + np.hypot(*((origin - view.centre) / view.size))) * normal
    polygons = (np.vstack([endpoints, endpoints[::-1] + sign * offset]) for sign in (-1, 1))
    return [
        Path(polygon, colour, width=0, fill=REGION_OPACITY, transition_key=colour)
        for polygon, colour in zip(polygons, map(get_group_colour, labels), strict=True)
    ]


def compute_contour(grid: Floats, values: Floats, level: float = 0.0) -> Floats:
    """Return the `xy` of the curves where `values`, of shape (n_rows, n_columns), equals `level`."""
    generator = contour_generator(grid[..., 0], grid[..., 1], values, line_type=LineType.ChunkCombinedNan)
    xy = generator.lines(level)[0][0]
    return np.empty((0, 2)) if xy is None else np.asarray(xy)


def draw_region(grid: Floats, values: Floats, group: int) -> Path:
    """Return the region of `grid` where `values` is positive, filled with the colour of `group`."""
    generator = contour_generator(grid[..., 0], grid[..., 1], values, fill_type=FillType.ChunkCombinedOffset)
    (outline,), (offsets,) = generator.filled(0.0, np.inf)  # type: ignore[misc]
    rings = [] if outline is None or offsets is None else np.split(outline, offsets[1:-1])
    return fill_region(join_polylines(rings), group)


def fill_region(outline: Floats, group: int) -> Path:
    return Path(outline, get_group_colour(group), width=0, fill=REGION_OPACITY)


def compute_voronoi_cells(centres: Floats, corners: Floats) -> list[Floats]:
    """Return the polygon of each centre's Voronoi cell, clipped to the box `corners`, of shape (2, 2).

    A duplicate centre gets an empty polygon.
    """
    (x0, y0), (x1, y1) = corners.tolist()
    sites, cells = [complex(x, y) for x, y in centres.tolist()], []
    for j, site in enumerate(sites):
        cell = [complex(x0, y0), complex(x1, y0), complex(x1, y1), complex(x0, y1)] * (site not in sites[:j])
        for other_site in sites:
            cell = _clip_to_bisector(cell, site, other_site)
        cells.append(np.array(cell, complex).view(float).reshape(-1, 2))
    return cells


def _clip_to_bisector(polygon: list[complex], site: complex, other_site: complex) -> list[complex]:
    """Return the part of `polygon` that is closer to `site` than to `other_site` (Sutherland–Hodgman)."""
    midpoint, direction = (site + other_site) / 2, (other_site - site).conjugate()
    distances = [((vertex - midpoint) * direction).real for vertex in polygon]
    clipped = []
    for i, vertex in enumerate(polygon):
        if (distances[i - 1] > 0) != (distances[i] > 0):
            fraction = distances[i] / (distances[i] - distances[i - 1])
            clipped.append(vertex + (polygon[i - 1] - vertex) * fraction)
        if distances[i] <= 0:
            clipped.append(vertex)
    return clipped


def create_indexed_raster(indices: np.ndarray, palette: np.ndarray, view: View) -> Raster:
    """Return a PNG layer from uint8 `indices`, top row first, into an RGB or RGBA `palette`."""
    return Raster(to_data_url(encode_indexed_png(indices, palette)), view)


def to_data_url(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()
