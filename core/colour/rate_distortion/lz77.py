"""Index selection for PNG and WebP, whose LZ77 compression stores a repeated sequence in a few bits.

Each row is a shortest-path problem from its left edge to its right. A step is a literal, a run of one index,
or a match with part of an earlier row. Its cost is distortion + rate_weight × bits. Only the indices are
returned: the compressor finds the matches again by itself.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..kernels.jit import inline, kernel, map_parallel, subroutine
from ..kernels.pixels import Bytes
from .distortion import (
    Error,
    Frame,
    PaletteTables,
    RowState,
    create_row_state,
    evaluate_index,
    find_best_literal,
    finish_row,
    start_row,
)
from .match_window import (
    MatchWindow,
    compute_descriptors,
    create_match_window,
    insert_row,
    pop_best_candidate,
    score_candidates,
)

BAND_PIXELS = 1 << 20  # parsed independently; fixed, so that the thread count cannot change the result
_MIN_MATCH, _MAX_MATCH, _MAX_DISTANCE = 3, 258, 32_500  # deflate's limits
# The estimated size of a step, in bits.
_UNCHANGED_BITS, _RUN_BITS = f32(2), f32(9)
_MATCH_BITS = (9 + 0.8 * np.log2(np.arange(16, _MAX_DISTANCE + 64, 32))).astype(f32)  # by distance // 32
_LENGTH_BITS = np.log2(np.maximum(np.arange(_MAX_MATCH + 1) / _MIN_MATCH, 1)).astype(f32)
# Pruning thresholds, in bits: they are multiplied by the rate weight.
_SKIP_MARGIN, _MAX_EXCESS, _PRUNE_MARGIN = f32(2.5), f32(30), f32(16)
_MATCH_CANDIDATES = 2  # taken from the match window, at each pixel

# For each pixel boundary: the cost of the best known path to it, its last step, and the error there. A step's
# source is the flat position that it copies from, or ~index for a literal or a run.
_PATH = np.dtype(
    [("cost", float), ("start", np.int32), ("source", np.int32), ("x", f32), ("y", f32), ("b", f32)],
    align=True,
)
Paths = NDArray[Any]


def optimise_for_lz77(frame: Frame, palette: PaletteTables, rate_weight: float) -> tuple[Bytes, float]:
    """Return the indices (H, W) of `frame` that minimise the rate-distortion cost, and their distortion."""
    height, width = frame.nearest.shape
    indices = np.empty((height, width), np.uint8)
    band_rows = -(-height // -(-indices.size // BAND_PIXELS))

    def parse_band(top: int) -> float:
        row, out = create_row_state(frame, palette, rate_weight), indices[top : top + band_rows].reshape(-1)
        return _parse_rows(row, top, create_match_window(row), np.zeros(width + 1, _PATH), out)

    return indices, sum(map_parallel(parse_band, range(0, height, band_rows)))


@kernel
def _parse_rows(row: RowState, top: int, window: MatchWindow, paths: Paths, out: Bytes) -> float:
    width, total = len(paths) - 1, 0.0
    for row_start in range(0, len(out), width):
        start_row(row, top + row_start // width)
        compute_descriptors(window, row.points, width)
        _find_paths(row, window, paths, out, row_start)
        _backtrack_path(paths, out, row_start)
        total += finish_row(row, out[row_start : row_start + width])
        insert_row(window, row.points, out[row_start : row_start + width], row_start)
    return total


@subroutine
def _find_paths(row: RowState, window: MatchWindow, paths: Paths, out: Bytes, row_start: int) -> None:
    width = len(paths) - 1
    max_distance = _MAX_DISTANCE * width // (width + 1)  # PNG prefixes each row with a filter byte
    for x in range(width):
        paths[x + 1].cost = np.inf
    for x in range(width):
        # Start no step where a longer one already covers the pixel at almost no cost.
        if paths[x + 1].cost - paths[x].cost <= row.targets[x].min_cost + row.rate_weight * _SKIP_MARGIN:
            continue
        _relax_literal(row, paths, x)
        if x:
            _relax_match(row, paths, out, x, ~_get_last_index(paths[x], x, out), _RUN_BITS)
        position = row_start + x
        score_candidates(window, row, x, position - max_distance)
        for rank in range(_MATCH_CANDIDATES + 1 if row_start and width < max_distance else 0):
            source = pop_best_candidate(window, x) if rank else position - width  # first, the row above
            if source < 0:
                break
            _relax_match(row, paths, out, x, source, _MATCH_BITS[np.uintp(position - source >> 5)])


@inline
def _relax_literal(row: RowState, paths: Paths, x: int) -> None:
    path, unchanged_index = paths[x], row.frame.unchanged_index
    left_error = _get_error(path)
    entry, cost = find_best_literal(row, x, left_error)
    if path.cost + cost < paths[x + 1].cost:
        _relax_path(paths[x + 1], path.cost + cost, x, ~entry, evaluate_index(row, x, left_error, entry)[1])
    if unchanged_index >= 0:
        cost, error = evaluate_index(row, x, left_error, unchanged_index)
        path_cost = path.cost + cost + row.rate_weight * _UNCHANGED_BITS
        _relax_path(paths[x + 1], path_cost, x, ~unchanged_index, error)


@inline
def _relax_match(row: RowState, paths: Paths, out: Bytes, x: int, source: int, bits: Any) -> None:
    """Try a run or match from `x` at each length, until a pruning threshold is exceeded."""
    width, error, start_cost = len(paths) - 1, _get_error(paths[x]), paths[x].cost
    column: Any = np.int64(np.uint32(max(source, 0)) % np.uint32(width))
    total, excess = row.rate_weight * bits, f32(0)
    for i in range(min(width - max(x, column), _MAX_MATCH)):
        cost, error = evaluate_index(row, x + i, error, out[np.uintp(source + i)] if source >= 0 else ~source)
        total += cost
        excess = f32(0.9) * excess + (cost - row.targets[np.uintp(x + i)].min_cost)
        if excess > row.rate_weight * _MAX_EXCESS:
            break
        if i + 1 >= _MIN_MATCH:
            path_cost = start_cost + (total + row.rate_weight * _LENGTH_BITS[np.uintp(i + 1)])
            path = paths[np.uintp(x + i + 1)]
            if path_cost > path.cost + row.rate_weight * _PRUNE_MARGIN:
                break
            _relax_path(path, path_cost, x, source, error)


@inline
def _relax_path(path: Any, cost: Any, start: int, source: int, error: Error) -> None:
    if cost < path.cost:
        path.cost, path.start, path.source = cost, start, source
        path.x, path.y, path.b = error


@inline
def _get_error(path: Any) -> Error:
    return path.x, path.y, path.b


@inline
def _get_last_index(path: Any, stop: int, out: Bytes) -> Any:
    return np.int64(out[path.source + stop - 1 - path.start] if path.source >= 0 else ~path.source)


@subroutine
def _backtrack_path(paths: Paths, out: Bytes, row_start: int) -> None:
    """Write the indices of the best path to `out`, from the right edge backwards."""
    stop = len(paths) - 1
    while stop:
        start, source = paths[stop].start, paths[stop].source
        for i in range(stop - start):
            out[row_start + start + i] = out[source + i] if source >= 0 else ~source
        stop = start
