"""Split-and-merge initialisation of k-means, after which few Lloyd iterations are needed.

The colours are split into more than k boxes. Each step cuts the box with the largest scatter along its
principal axis, across that axis. Then the pair of boxes whose merger adds the least squared error is merged
(Ward's criterion) until k remain.
"""

import numpy as np

from ...run import Floats, Ints
from ..kernels.jit import inline, kernel, subroutine
from ..kernels.nearest_centre import FAR_COORDINATE, find_min_column
from ..kernels.simd import LANES, broadcast, load, minimum, reduce_min, store
from ..kernels.spaces import Table
from .weighted_colours import WeightedColours

_FIXED_WEIGHT = 1e16  # of a fixed centre, and of an opaque box along the fourth axis
# Rows of the table of boxes. Rows 0 to 3 hold the means.
_WEIGHT, _ALPHA_WEIGHT, _COST, _SCRATCH, _GAIN, _AXIS = range(4, 10)


def split_and_merge(
    colours: WeightedColours, fixed: Floats, k: int, boxes_per_centre: int, chroma_boost: float
) -> Floats:
    """Return at most `k` centres (n, 4), the `fixed` ones first. Opaque points always get an opaque centre.

    `boxes_per_centre` × `k` boxes are split off. While splitting and merging, distances from the grey axis
    are scaled by 1 + `chroma_boost`.
    """
    max_boxes = len(fixed) + boxes_per_centre * k
    rows, centres = np.empty((len(colours.points), 5)), np.empty((k, 4))
    boxes = np.zeros((_AXIS + 4, (max_boxes // LANES + 1) * LANES), np.float32)
    _initialise_boxes(colours.points, colours.weights, fixed, 1 + chroma_boost, rows, boxes)
    spans, moments = np.empty((max_boxes, 2), np.intp), np.empty((4, 4))
    count = _split_boxes(rows, colours.opaque_count, boxes, spans, moments, len(fixed))
    count = _merge_boxes(boxes, count, k)
    _extract_centres(boxes, 1 / (1 + chroma_boost), centres)
    centres[: len(fixed)] = fixed
    return centres[:count]


@kernel
def _initialise_boxes(
    points: Floats, weights: Floats, fixed: Floats, factor: float, rows: Floats, boxes: Table
) -> None:
    """Fill `rows` (N, 5) with the scaled points and their weights, and add a box for each `fixed` centre."""
    for i in range(len(points)):
        rows[i, 0], rows[i, 1], rows[i, 2] = _scale_chroma(points[i], factor)
        rows[i, 3], rows[i, 4] = points[i, 3], weights[i]
    for j in range(len(fixed)):
        boxes[0, j], boxes[1, j], boxes[2, j] = _scale_chroma(fixed[j], factor)
        boxes[3, j], boxes[_WEIGHT, j], boxes[_ALPHA_WEIGHT, j] = fixed[j, 3], _FIXED_WEIGHT, _FIXED_WEIGHT


@kernel
def _extract_centres(boxes: Table, factor: float, centres: Floats) -> None:
    for j in range(len(centres)):
        centres[j, 0], centres[j, 1], centres[j, 2] = _scale_chroma(boxes[:, j], factor)
        # An opaque box that absorbed a translucent one stays opaque.
        centres[j, 3] = boxes[3, j] if boxes[3, j] >= 1e-3 else 0


@inline
def _scale_chroma(point: Floats, factor: float) -> tuple[float, float, float]:
    """Return `point` with its distance from the grey axis multiplied by `factor`."""
    x, y, z = np.float64(point[0]), np.float64(point[1]), np.float64(point[2])
    grey = (x + y + z) / 3
    return grey + factor * (x - grey), grey + factor * (y - grey), grey + factor * (z - grey)


@kernel
def _split_boxes(
    rows: Floats, opaque_count: int, boxes: Table, spans: Ints, moments: Floats, count: int
) -> int:
    """Split `rows` (N, 5) into boxes, each a contiguous span of rows, and return the box count."""
    for start, stop in ((np.int64(0), opaque_count), (opaque_count, len(rows))):
        if start < stop:
            _update_box_statistics(rows, start, stop, boxes, spans, moments, count)
            count += 1
    while count < len(spans):
        box = _find_min_box(boxes, np.int64(_GAIN), count)
        if boxes[_GAIN, box] >= 0:
            break
        start, stop = spans[box, 0], spans[box, 1]
        middle = _partition_box(rows, start, stop, boxes, box)
        if middle in (start, stop):  # its colours differ by less than rounding error
            boxes[_GAIN, box] = 0
            continue
        _update_box_statistics(rows, start, middle, boxes, spans, moments, box)
        _update_box_statistics(rows, middle, stop, boxes, spans, moments, count)
        count += 1
    return count


@inline
def _partition_box(rows: Floats, start: int, stop: int, boxes: Table, box: int) -> int:
    """Partition the rows of `box` at its mean along its principal axis, and return the split index."""
    a, b, c, d = boxes[_AXIS, box], boxes[_AXIS + 1, box], boxes[_AXIS + 2, box], boxes[_AXIS + 3, box]
    threshold = a * boxes[0, box] + b * boxes[1, box] + c * boxes[2, box] + d * boxes[3, box]
    middle = start
    for row in range(start, stop):
        i, j = np.uintp(row), np.uintp(middle)
        middle += a * rows[i, 0] + b * rows[i, 1] + c * rows[i, 2] + d * rows[i, 3] < threshold
        for column in range(5):
            rows[i, column], rows[j, column] = rows[j, column], rows[i, column]
    return middle


@subroutine
def _update_box_statistics(
    rows: Floats, start: int, stop: int, boxes: Table, spans: Ints, m: Floats, box: int
) -> None:
    """Store the weight, mean and principal axis of `box`, and the negated scatter along that axis."""
    n = sx = sy = sz = st = xx = xy = xz = xt = yy = yz = yt = zz = zt = tt = 0.0
    for row in range(start, stop):
        i = np.uintp(row)
        x, y, z, t, w = rows[i, 0], rows[i, 1], rows[i, 2], rows[i, 3], rows[i, 4]
        wx, wy, wz, wt = w * x, w * y, w * z, w * t
        n, sx, sy, sz, st = n + w, sx + wx, sy + wy, sz + wz, st + wt
        xx, xy, xz, xt, yy = xx + wx * x, xy + wx * y, xz + wx * z, xt + wx * t, yy + wy * y
        yz, yt, zz, zt, tt = yz + wy * z, yt + wy * t, zz + wz * z, zt + wz * t, tt + wt * t
    sums, products = (
        (sx, sy, sz, st),
        ((xx, xy, xz, xt), (xy, yy, yz, yt), (xz, yz, zz, zt), (xt, yt, zt, tt)),
    )
    widest = 0
    for a in range(4):
        boxes[a, box] = sums[a] / n
        for b in range(4):
            m[a, b] = products[a][b] - sums[a] * sums[b] / n
        widest = a if m[a, a] > m[widest, widest] else widest

    x, y, z, t, scatter = m[widest, 0], m[widest, 1], m[widest, 2], m[widest, 3], 0.0
    for _ in range(4):  # power iteration
        scatter = np.sqrt(x * x + y * y + z * z + t * t) + 1e-30
        inverse_norm = 1 / scatter
        x, y, z, t = x * inverse_norm, y * inverse_norm, z * inverse_norm, t * inverse_norm
        boxes[_AXIS, box], boxes[_AXIS + 1, box], boxes[_AXIS + 2, box], boxes[_AXIS + 3, box] = x, y, z, t
        x, y, z, t = (
            m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3] * t,
            m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3] * t,
            m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3] * t,
            m[3, 0] * x + m[3, 1] * y + m[3, 2] * z + m[3, 3] * t,
        )
    spans[box, 0], spans[box, 1] = start, stop
    boxes[_GAIN, box] = -scatter if stop - start > 1 else 0
    boxes[_WEIGHT, box], boxes[_ALPHA_WEIGHT, box] = n, n if st else _FIXED_WEIGHT


@kernel
def _merge_boxes(boxes: Table, count: int, k: int) -> int:
    """Merge boxes until at most `k` remain, at the front of the table, and return their count."""
    for box in range(count, boxes.shape[1]):
        _clear_box(boxes, box)
    for box in range(count):
        _find_partner(boxes, box, count)
    while count > k:
        box = _find_min_box(boxes, np.int64(_COST), count)
        cached_cost = boxes[_COST, box]
        # A merger never lowers another's cost, so a cached cost that is still valid is the global minimum.
        partner = _find_partner(boxes, box, count)
        if boxes[_COST, box] > cached_cost:
            continue
        target, source = min(box, partner), max(box, partner)
        for axis in range(4):
            row = _ALPHA_WEIGHT if axis == 3 else _WEIGHT
            fraction = boxes[row, source] / (boxes[row, target] + boxes[row, source])
            boxes[axis, target] += fraction * (boxes[axis, source] - boxes[axis, target])
        boxes[_WEIGHT, target] += boxes[_WEIGHT, source]
        boxes[_ALPHA_WEIGHT, target] += boxes[_ALPHA_WEIGHT, source]
        count -= 1
        for row in range(_COST + 1):
            boxes[row, source] = boxes[row, count]
        _clear_box(boxes, count)
        _find_partner(boxes, target, count)
    return count


@inline
def _clear_box(boxes: Table, box: int) -> None:
    boxes[0, box], boxes[_COST, box] = 1e3 * FAR_COORDINATE, np.inf
    boxes[_WEIGHT, box], boxes[_ALPHA_WEIGHT, box] = 1e9, 1


@subroutine
def _find_partner(boxes: Table, box: int, count: int) -> int:
    """Return the box that is cheapest to merge with `box`, and store the added squared error as its cost."""
    x, y, z, t = boxes[0, box], boxes[1, box], boxes[2, box], boxes[3, box]
    box_weight, box_alpha_weight = boxes[_WEIGHT, box], boxes[_ALPHA_WEIGHT, box]
    for column in range(0, count, LANES):
        dx, dy = load(boxes, 0, column) - x, load(boxes, 1, column) - y
        dz, dt = load(boxes, 2, column) - z, load(boxes, 3, column) - t
        weight, alpha = load(boxes, _WEIGHT, column), load(boxes, _ALPHA_WEIGHT, column)
        colour_cost = (dx * dx + dy * dy + dz * dz) * (weight * box_weight / (weight + box_weight))
        alpha_cost = dt * dt * (alpha * box_alpha_weight / (alpha + box_alpha_weight))
        store(boxes, _SCRATCH, column, colour_cost + alpha_cost)
    boxes[_SCRATCH, box] = np.inf
    partner = _find_min_box(boxes, np.int64(_SCRATCH), count)
    boxes[_COST, box] = boxes[_SCRATCH, partner]
    return partner


@inline
def _find_min_box(boxes: Table, row: int, count: int) -> int:
    min_value = broadcast(np.inf)
    for column in range(0, count, LANES):
        min_value = minimum(load(boxes, row, column), min_value)
    return find_min_column(boxes, row, reduce_min(min_value))
