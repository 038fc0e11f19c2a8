"""A hash table of positions in earlier rows, for finding approximate LZ77 matches.

Each position is hashed by the mean colour and luma slope of the six pixels that start there. A bucket is a
ring buffer of its latest positions and their descriptors, so that 16 can be compared at once.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..kernels.jit import inline, subroutine
from ..kernels.nearest_centre import find_min_column
from ..kernels.pixels import Bytes
from ..kernels.simd import LANES, broadcast, load, minimum, reduce_min, store, where_less
from ..kernels.spaces import Table
from .distortion import RowState

_SPAN = 6  # the number of pixels that a descriptor covers
_MEAN, _POSITION = _SPAN, _SPAN + 3  # a descriptor's fields: each pixel's luma, the mean point, the position
_BUCKET_COUNT, _BUCKET_SIZE = 1024, 64
_LUMA_STEP, _CHROMA_STEP, _SLOPE_STEP = 10, 35, 10  # quantisation steps of the hash
_MEAN_LUMA_WEIGHT, _MEAN_CHROMA_WEIGHT = f32(6), f32(12)  # relative to one pixel's error
_INVALID = f32(1e30)


class MatchWindow(NamedTuple):
    buckets: Table  # a row per bucket, with `_BUCKET_SIZE` columns for each field of a descriptor
    insert_counts: NDArray[np.int64]  # for each bucket
    # For each pixel of the current row:
    means: Table
    bucket_indices: NDArray[np.uint32]
    scores: Table  # for each slot of the current bucket


def create_match_window(row: RowState) -> MatchWindow:
    buckets, means = np.zeros((_BUCKET_COUNT, (_POSITION + 1) * _BUCKET_SIZE), f32), np.zeros_like(row.points)
    buckets[:, _POSITION * _BUCKET_SIZE :] = -_INVALID
    return MatchWindow(
        buckets, np.zeros(_BUCKET_COUNT, np.int64), means, row.packed.copy(), np.empty((1, _BUCKET_SIZE), f32)
    )


@subroutine
def compute_descriptors(window: MatchWindow, points: Table, width: int) -> None:
    """Store, for each pixel of a row, the mean of the `points` that start there, and its bucket."""
    for axis in range(3):
        for x in range(0, width, LANES):
            total = broadcast(0)
            for i in range(_SPAN):
                total = total + load(points, axis, x + i)
            store(window.means, axis, x, total * (1 / _SPAN))
    luma, means = points[1], window.means
    for x in range(width):
        slope = (luma[x] + luma[x + 1] + luma[x + 2]) * f32(2 / 3) - f32(2) * means[1, x]
        key = _to_steps(means[1, x], _LUMA_STEP) + 397 * min(max(_to_steps(slope, _SLOPE_STEP), -2), 2)
        key += 47 * _to_steps(means[0, x], _CHROMA_STEP) + 233 * _to_steps(means[2, x], _CHROMA_STEP)
        window.bucket_indices[x] = key & _BUCKET_COUNT - 1


@inline
def _to_steps(value: Any, step: int) -> Any:
    return np.int32(np.rint(value * f32(1 / step)))


@subroutine
def insert_row(window: MatchWindow, points: Table, indices: Bytes, start: int) -> None:
    """Insert the positions of a finished row, whose first pixel has the flat position `start`."""
    compute_descriptors(window, points, len(indices))
    run_length = 0
    for x in range(len(indices) - _SPAN + 1):
        run_length = run_length + 1 if indices[x + _SPAN - 1] == indices[x + _SPAN - 2] else 0
        if run_length < _SPAN:  # the interior of a run would only fill its bucket with duplicates
            bucket = window.bucket_indices[x]
            fields = window.buckets[bucket, window.insert_counts[bucket] & _BUCKET_SIZE - 1 :]
            window.insert_counts[bucket] += 1
            for i in range(_SPAN):
                fields[i * _BUCKET_SIZE] = points[1, x + i]
            for axis in range(3):
                fields[(_MEAN + axis) * _BUCKET_SIZE] = window.means[axis, x]
            fields[_POSITION * _BUCKET_SIZE] = start + x


@inline
def score_candidates(window: MatchWindow, row: RowState, x: int, min_position: int) -> None:
    """Score the positions from `min_position` on in pixel `x`'s bucket by their distance from the targets."""
    column, buckets, means = np.uintp(x), window.buckets, window.means
    bucket, target = window.bucket_indices[column], row.targets[column]
    chroma_weight = _MEAN_CHROMA_WEIGHT * target.chroma_weight / target.luma_weight
    for slot in range(0, _BUCKET_SIZE, LANES):
        dx = load(buckets, bucket, _MEAN * _BUCKET_SIZE + slot) - means[0, column]
        dy = load(buckets, bucket, (_MEAN + 1) * _BUCKET_SIZE + slot) - means[1, column]
        db = load(buckets, bucket, (_MEAN + 2) * _BUCKET_SIZE + slot) - means[2, column]
        score = (dx * dx + db * db) * chroma_weight + dy * dy * _MEAN_LUMA_WEIGHT
        for i in range(_SPAN):
            dy = load(buckets, bucket, i * _BUCKET_SIZE + slot) - row.points[1, np.uintp(x + i)]
            score = score + dy * dy
        positions = load(buckets, bucket, _POSITION * _BUCKET_SIZE + slot)
        store(window.scores, 0, slot, where_less(positions, min_position, _INVALID, score))


@inline
def pop_best_candidate(window: MatchWindow, x: int) -> Any:
    """Remove and return the best-scoring position from the last `score_candidates`, or -1 if none is left."""
    scores = broadcast(_INVALID)
    for start in range(0, _BUCKET_SIZE, LANES):
        scores = minimum(load(window.scores, 0, start), scores)
    if reduce_min(scores) == _INVALID:
        return -1
    slot = find_min_column(window.scores, 0, reduce_min(scores))
    window.scores[0, np.uintp(slot)] = _INVALID
    bucket = window.bucket_indices[np.uintp(x)]
    return np.int64(window.buckets[bucket, np.uintp(_POSITION * _BUCKET_SIZE + slot)])
