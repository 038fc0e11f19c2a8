"""The perceptual distortion of assigning palette entries to a row's pixels.

A pixel's distortion is its squared distance from the entry in XYB, weighted by the visibility of an error
there. Part of each error is diffused to the pixels below and to the right. So errors that cancel cost little,
and those that accumulate into banding or a tint cost much. This is error diffusion, used as a metric.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..kernels.jit import inline, subroutine
from ..kernels.pixels import Bytes, Words, get_channel, read_pixel, read_pixels
from ..kernels.simd import LANES, find_first_lane, less_equal_mask, load, reduce_min
from ..kernels.spaces import XYB, Table, transform_columns
from .masking import compute_error_weights, compute_local_variance

# Vision resolves chroma only coarsely, so most of a chroma error is diffused.
_RIGHT_FRACTIONS = (f32(0.42), f32(0.2), f32(0.42))  # of an error in X, Y and B
_DOWN_FRACTIONS = (f32(0.35), f32(0.5), f32(0.45))
_PINNED_WEIGHT = f32(1e12)  # of a pixel that must not change

Error = tuple[Any, Any, Any]  # in X, Y and B; Y is lightness
NO_ERROR = (f32(0), f32(0), f32(0))
_TARGET = np.dtype(
    [(name, f32) for name in ("x", "y", "b", "t", "chroma_weight", "luma_weight", "alpha_weight")]
    + [("diffusion", f32), ("min_cost", f32)]  # `diffusion` is 0 for a pixel that receives no diffused error
)


class PaletteTables(NamedTuple):
    points: Table  # (entries, 4)
    packed: Words
    is_reserved: Bytes  # for each entry, whether pixels of exactly its colour must keep it
    neighbours: Bytes  # (entries, LANES): each entry's nearest entries, itself first
    neighbour_table: Table  # those entries' four coordinates and bit costs, in LANES columns per entry


class Frame(NamedTuple):
    pixels: Bytes  # (H, W, 3 or 4)
    nearest: Bytes  # (H, W), each pixel's nearest entry
    # For an animation's later frames, and otherwise empty:
    previous: Bytes  # the entries that the previous frame displays
    is_unchanged: Bytes  # whether the source pixel equals the previous frame's
    unchanged_index: int  # the index that keeps the previous frame's pixel, or -1


class RowState(NamedTuple):
    """The working state for the current row. Its tables have a column for each pixel, plus padding."""

    frame: Frame
    palette: PaletteTables
    rate_weight: Any  # distortion per bit
    targets: NDArray[Any]  # each pixel's target point and error weights
    previous: Bytes
    base_entries: Bytes  # an entry that is always valid for each pixel
    points: Table  # the target points, and after `finish_row` the displayed ones
    errors: Table  # the residuals of the row above
    packed: Words
    scratch: Table


def create_row_state(frame: Frame, palette: PaletteTables, rate_weight: float) -> RowState:
    column_count = (frame.nearest.shape[1] // LANES + 2) * LANES
    previous, base_entries = np.zeros((2, column_count), np.uint8)
    points, errors, scratch = np.zeros((3, 4, column_count), f32)
    targets, packed = np.zeros(column_count, _TARGET), np.zeros(column_count, np.uint32)
    return RowState(
        frame, palette, f32(rate_weight), targets, previous, base_entries, points, errors, packed, scratch
    )


@subroutine
def start_row(row: RowState, y: int) -> None:
    """Compute the target point and error weights of each pixel in row `y`."""
    frame, palette, points = row.frame, row.palette, row.points
    width, variances = frame.nearest.shape[1], row.scratch[2]
    compute_local_variance(frame.pixels, y, row.packed, variances, row.scratch)
    _compute_target_points(row, frame.pixels[y])
    for x in range(width):
        rgba, target, is_unchanged = read_pixel(frame.pixels[y], x), row.targets[x], False
        if len(frame.is_unchanged):
            row.previous[x], is_unchanged = frame.previous[y, x], frame.is_unchanged[y, x] > 0
        entry = row.base_entries[x] = row.previous[x] if is_unchanged else frame.nearest[y, x]
        if is_unchanged or rgba >> 24 == 0 or (palette.is_reserved[entry] and palette.packed[entry] == rgba):
            for axis in range(4):
                points[axis, x] = palette.points[entry, axis]
            target.chroma_weight = target.luma_weight = target.alpha_weight = _PINNED_WEIGHT
            target.diffusion = 0
        else:
            target.chroma_weight, target.luma_weight = compute_error_weights(variances[x])
            target.diffusion = 1
            target.alpha_weight = _PINNED_WEIGHT if rgba >> 24 == 255 else target.luma_weight
        target.x, target.y, target.b, target.t = points[0, x], points[1, x], points[2, x], points[3, x]
        target.min_cost = reduce_min(_evaluate_neighbours(row, x, NO_ERROR))


@inline
def _compute_target_points(row: RowState, pixels: Bytes) -> None:
    """Store each pixel's point plus the error diffused from the three pixels above it."""
    read_pixels(pixels, row.packed)
    for axis in range(4):
        coordinates = row.points[axis]
        for x in range(len(pixels)):
            coordinates[x] = np.int32(get_channel(row.packed[x], axis))
    for x in range(0, len(pixels), LANES):
        transform_columns(row.points, x, np.int64(XYB))
    for axis in range(3):
        coordinates, above, fraction = row.points[axis], row.errors[axis], _DOWN_FRACTIONS[axis] / f32(4)
        for x in range(len(pixels)):
            coordinates[x] += fraction * (above[x] + f32(2) * above[x + 1] + above[x + 2])


@inline
def evaluate_index(row: RowState, x: int, left_error: Error, index: Any) -> tuple[Any, Error]:
    """Return the distortion and the error if pixel `x` takes `index`. `left_error` is that of pixel x - 1."""
    point = row.palette.points[_resolve_index(row, x, index)]
    return _compute_distortion(row.targets[np.uintp(x)], left_error, point[0], point[1], point[2], point[3])


@inline
def find_best_literal(row: RowState, x: int, left_error: Error) -> tuple[Any, Any]:
    """Return the entry near pixel `x` with the lowest rate-distortion cost, and that cost."""
    entry = row.base_entries[np.uintp(x)]
    bits = load(row.palette.neighbour_table, 4, LANES * np.int64(entry))
    costs = _evaluate_neighbours(row, x, left_error) + bits * row.rate_weight
    min_cost = reduce_min(costs)
    lane = find_first_lane(less_equal_mask(costs, min_cost))
    return np.int64(row.palette.neighbours[entry, lane]), min_cost


@subroutine
def finish_row(row: RowState, indices: Bytes) -> float:
    """Store the points that `indices` display and their residual errors, and return the total distortion."""
    error, total = NO_ERROR, 0.0
    for x in range(len(indices)):
        cost, error = evaluate_index(row, x, error, indices[x])
        total += cost
        for axis in range(3):
            row.errors[axis, x + 1] = error[axis]
            row.points[axis, x] = row.palette.points[_resolve_index(row, x, indices[x]), axis]
    return total


@inline
def _resolve_index(row: RowState, x: int, index: Any) -> Any:
    return row.previous[np.uintp(x)] if index == row.frame.unchanged_index else np.uint8(index)


@inline
def _evaluate_neighbours(row: RowState, x: int, left_error: Error) -> Any:
    table, i = row.palette.neighbour_table, LANES * np.int64(row.base_entries[np.uintp(x)])
    xs, ys, bs, ts = load(table, 0, i), load(table, 1, i), load(table, 2, i), load(table, 3, i)
    return _compute_distortion(row.targets[np.uintp(x)], left_error, xs, ys, bs, ts)[0]


@inline
def _compute_distortion(target: Any, left_error: Error, x: Any, y: Any, b: Any, t: Any) -> tuple[Any, Error]:
    """Return the distortion and the error of displaying a point, or a vector of points, for `target`."""
    dx = target.x - x + _RIGHT_FRACTIONS[0] * target.diffusion * left_error[0]
    dy = target.y - y + _RIGHT_FRACTIONS[1] * target.diffusion * left_error[1]
    db = target.b - b + _RIGHT_FRACTIONS[2] * target.diffusion * left_error[2]
    cost = (dx * dx + db * db) * target.chroma_weight + dy * dy * target.luma_weight
    return cost + (target.t - t) * (target.t - t) * target.alpha_weight, (dx, dy, db)
