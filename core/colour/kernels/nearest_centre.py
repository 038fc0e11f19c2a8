"""Compiled nearest-centre search, with the same results as the reference search in `core.lloyd`.

Consecutive points are searched as a block. A centre is pruned if the centre nearest to the midpoint of the
block's bounding box is nearer everywhere in the box (the filtering algorithm of Kanungo et al.).
"""

from typing import Any

import numpy as np

from ...run import Floats, Ints
from .jit import inline, kernel, subroutine
from .pixels import MAX_COLOURS
from .simd import (
    LANES,
    absolute,
    broadcast,
    find_first_lane,
    less_equal_mask,
    load,
    maximum,
    minimum,
    reduce_min,
    store,
    where_less,
)
from .spaces import BLOCK_SIZE, Table

FAR_COORDINATE = 1e9  # pads a table, and is never the nearest to a colour
# Rows of the scratch table. The first two hold a block's results.
LABEL, COST, _DISTANCE, _CANDIDATE = range(4)


def allocate_scratch() -> Table:
    return np.empty((4, MAX_COLOURS), np.float32)


def build_centre_tables(centres: Floats) -> Table:
    """Return `centres` (k, 4) as two padded tables: the candidates for opaque colours, and for all others."""
    tables = _allocate_centre_tables(centres)
    _fill_centre_tables(np.ascontiguousarray(centres), tables)
    return tables


def _allocate_centre_tables(centres: Floats) -> Table:
    return np.empty((2, 4, -(-len(centres) // LANES) * LANES), np.float32)


@kernel
def _fill_centre_tables(centres: Floats, tables: Table) -> None:
    for column in range(tables.shape[2]):
        is_centre = column < len(centres)
        is_opaque = is_centre and centres[column, 3] == 0
        for axis in range(4):
            tables[0, axis, column] = centres[column, axis] if is_opaque else FAR_COORDINATE
            tables[1, axis, column] = centres[column, axis] if is_centre else FAR_COORDINATE


def find_nearest_centres(
    points: Table, count: int, opaque_count: int, centres: Floats
) -> tuple[Ints, Floats]:
    """Return the nearest centre's index and squared distance for each of the first `count` `points`.

    The first `opaque_count` points are opaque, and are matched only to opaque `centres` (k, 4).
    """
    labels, costs = np.empty(count, np.intp), np.empty(count)
    centres, tables = np.ascontiguousarray(centres), _allocate_centre_tables(centres)
    _search_all_blocks(points, opaque_count, centres, tables, allocate_scratch(), labels, costs)
    return labels, costs


@kernel
def _search_all_blocks(
    points: Table,
    opaque_count: int,
    centres: Floats,
    tables: Table,
    scratch: Table,
    labels: Ints,
    costs: Floats,
) -> None:
    _fill_centre_tables(centres, tables)
    start: Any = np.int64(0)  # not a literal, for which Numba would compile another specialisation
    while start < len(labels):
        stop = min(start + BLOCK_SIZE, opaque_count if start < opaque_count else len(labels))
        search_block(points, start, tables[0 if start < opaque_count else 1], scratch)
        for i in range(stop - start):
            labels[np.uintp(start + i)] = np.int32(scratch[LABEL, i])
            costs[np.uintp(start + i)] = scratch[COST, i]
        start = stop


@subroutine
def search_block(points: Table, start: int, centres: Table, scratch: Table) -> None:
    """Write the labels and costs of the block of `points` at column `start` to `scratch`."""
    x, half_x = _compute_extent(points, 0, start)
    y, half_y = _compute_extent(points, 1, start)
    z, half_z = _compute_extent(points, 2, start)
    t, half_t = _compute_extent(points, 3, start)
    best = find_nearest_centre(x, y, z, t, centres, scratch)
    bound = scratch[_DISTANCE, best]

    count = 0
    for column in range(0, centres.shape[1], LANES):
        slack = (
            absolute(load(centres, 0, column) - centres[0, best]) * half_x
            + absolute(load(centres, 1, column) - centres[1, best]) * half_y
            + absolute(load(centres, 2, column) - centres[2, best]) * half_z
            + absolute(load(centres, 3, column) - centres[3, best]) * half_t
        )
        # The margins cover rounding error.
        mask = less_equal_mask(load(scratch, _DISTANCE, column), (slack + slack + bound) * 1.0001 + 0.01)
        while mask:
            scratch[_CANDIDATE, count] = column + find_first_lane(mask)
            count += 1
            mask &= mask - 1

    for offset in range(0, BLOCK_SIZE, LANES):
        cost, label = broadcast(np.inf), broadcast(0)
        for i in range(count):
            candidate = scratch[_CANDIDATE, i]
            j = np.uint32(candidate)
            distance = _compute_squared_distances(
                points, start + offset, centres[0, j], centres[1, j], centres[2, j], centres[3, j]
            )
            label = where_less(distance, cost, candidate, label)
            cost = minimum(distance, cost)
        store(scratch, LABEL, offset, label)
        store(scratch, COST, offset, cost)


@inline
def find_nearest_centre(x: float, y: float, z: float, t: float, centres: Table, scratch: Table) -> int:
    """Return the index of the centre nearest to (`x`, `y`, `z`, `t`). The lowest index wins a tie."""
    min_distance = broadcast(np.inf)
    for column in range(0, centres.shape[1], LANES):
        distance = _compute_squared_distances(centres, column, x, y, z, t)
        store(scratch, _DISTANCE, column, distance)
        min_distance = minimum(distance, min_distance)
    return find_min_column(scratch, _DISTANCE, reduce_min(min_distance))


@inline
def find_min_column(table: Table, row: int, min_value: float) -> int:
    """Return the first column at which `row` of `table` holds its minimum, `min_value`."""
    column = 0
    while not less_equal_mask(load(table, row, column), min_value):
        column += LANES
    return column + find_first_lane(less_equal_mask(load(table, row, column), min_value))


@inline
def _compute_squared_distances(table: Table, column: int, x: float, y: float, z: float, t: float) -> Any:
    dx, dy = load(table, 0, column) - x, load(table, 1, column) - y
    dz, dt = load(table, 2, column) - z, load(table, 3, column) - t
    return (dx * dx + dy * dy) + (dz * dz + dt * dt)


@inline
def _compute_extent(points: Table, axis: int, start: int) -> tuple[Any, Any]:
    """Return the midpoint and half-width along `axis` of the block at column `start`."""
    low = high = load(points, axis, start)
    for offset in range(LANES, BLOCK_SIZE, LANES):
        values = load(points, axis, start + offset)
        low, high = minimum(low, values), maximum(high, values)
    lower, upper = reduce_min(low), -reduce_min(0.0 - high)
    return (upper + lower) * np.float32(0.5), (upper - lower) * np.float32(0.5)
