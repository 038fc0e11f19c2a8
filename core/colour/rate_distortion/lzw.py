"""Index selection for GIF, whose LZW compression stores a phrase from its dictionary as one code.

The dictionary is a trie: each phrase extends an earlier one by one index. This module builds the same trie as
the encoder will, and at each position takes the phrase with the lowest rate-distortion cost per pixel.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..kernels.jit import inline, kernel, subroutine
from ..kernels.pixels import Bytes
from ..kernels.simd import LANES
from .distortion import (
    NO_ERROR,
    Error,
    Frame,
    PaletteTables,
    RowState,
    create_row_state,
    evaluate_index,
    finish_row,
    start_row,
)

_MAX_CODES = 4096  # when these are exhausted, the encoder clears its dictionary
_CODE_BITS = f32(7)  # actually up to 12, but at 7 a GIF has the quality of a PNG with the same `looks`
_NONE = -1
# A branch is pruned if it would lose even at _PRUNE_FACTOR × its length + _PRUNE_OFFSET pixels.
_PRUNE_FACTOR, _PRUNE_OFFSET = f32(2), f32(3)

# A trie node: the phrase's last symbol and the codes of its links. The first codes are single symbols.
# For the search: its length from the start, the next node on the stack, its excess cost and its error.
_PHRASE = np.dtype(
    [(name, np.int32) for name in ("symbol", "parent", "child", "sibling", "length", "next")]
    + [(name, f32) for name in ("cost", "x", "y", "b")]
)
Trie = NDArray[Any]


def optimise_for_lzw(
    frame: Frame, palette: PaletteTables, rate_weight: float, code_size: int
) -> tuple[Bytes, float]:
    """Return the indices (H, W) of `frame` that minimise the rate-distortion cost, and their distortion.

    `code_size` is the GIF's minimum code size: the encoder's alphabet has 2**`code_size` indices.
    """
    indices, trie = np.empty(frame.nearest.shape, np.uint8), np.full(_MAX_CODES, _NONE, _PHRASE)
    trie["symbol"] = np.arange(_MAX_CODES)
    first_free = (1 << code_size) + 2  # after the clear and end-of-information codes
    return indices, _parse_rows(create_row_state(frame, palette, rate_weight), trie, first_free, indices)


@kernel
def _parse_rows(row: RowState, trie: Trie, first_free: int, out: Bytes) -> float:
    total, next_code = 0.0, first_free
    pending: Any = np.int64(_NONE)  # the encoder's unfinished phrase
    for y in range(len(out)):
        start_row(row, y)
        x, error = np.int64(0), NO_ERROR
        while x < out.shape[1]:
            phrase = trie[_find_best_phrase(row, trie, x, error, pending)]
            stop, error = x + phrase.length, (phrase.x, phrase.y, phrase.b)
            for i in range(stop - 1, x - 1, -1):
                out[y, i], phrase = phrase.symbol, trie[phrase.parent]
            for i in range(x, stop):
                pending, next_code = _encode_symbol(trie, pending, np.int64(out[y, i]), next_code, first_free)
            x = stop
        total += finish_row(row, out[y])
    return total


@subroutine
def _find_best_phrase(row: RowState, trie: Trie, x: Any, left_error: Error, pending: int) -> Any:
    """Return the code of the phrase at `x` with the lowest cost per pixel, by pruned depth-first search."""
    neighbours, unchanged = row.palette.neighbours[row.base_entries[x]], row.frame.unchanged_index
    code: Any = np.int64(_NONE)  # the top of the stack
    for rank in range(min(LANES, len(row.palette.points)) - 1, -1 - (unchanged >= 0), -1):
        index = np.int64(neighbours[rank]) if rank >= 0 else unchanged
        if rank < 0 or index != unchanged:
            extension = _find_child(trie, pending, index)  # the encoder extends its phrase whenever it can
            start = index if extension == _NONE else extension
            _evaluate_phrase(row, trie[start], x, 1, left_error, row.rate_weight * _CODE_BITS)
            trie[start].next, code = code, start
    best, best_cost = code, f32(np.inf)
    while code != _NONE:
        current, phrase = code, trie[code]
        code, length, child = phrase.next, f32(phrase.length), np.int64(phrase.child)
        if phrase.cost < best_cost * length:
            best, best_cost = current, phrase.cost / length
        is_pruned = phrase.cost > best_cost * (length * _PRUNE_FACTOR + _PRUNE_OFFSET)
        if is_pruned or current == pending or x + phrase.length == row.frame.nearest.shape[1]:
            continue  # the children of `pending` are already roots of the search
        error = phrase.x, phrase.y, phrase.b
        while child != _NONE:
            _evaluate_phrase(row, trie[child], x, phrase.length + 1, error, phrase.cost)
            trie[child].next, code, child = code, child, np.int64(trie[child].sibling)
    return best


@inline
def _evaluate_phrase(
    row: RowState, phrase: Any, start: int, length: int, left_error: Error, prefix_cost: Any
) -> None:
    x = start + length - 1
    cost, (phrase.x, phrase.y, phrase.b) = evaluate_index(row, x, left_error, phrase.symbol)
    phrase.cost, phrase.length = prefix_cost + max(cost - row.targets[x].min_cost, f32(0)), length


@inline
def _find_child(trie: Trie, code: int, index: Any) -> Any:
    child = np.int64(trie[code].child if code != _NONE else _NONE)
    while child != _NONE and trie[child].symbol != index:
        child = np.int64(trie[child].sibling)
    return child


@inline
def _encode_symbol(trie: Trie, pending: int, index: Any, next_code: int, first_free: int) -> tuple[Any, int]:
    """Simulate the encoder on one more `index`. Return its pending phrase and its next free code."""
    if pending == _NONE:
        return index, next_code
    extension = _find_child(trie, pending, index)
    if extension != _NONE:
        return extension, next_code
    if next_code == _MAX_CODES:
        for code in range(_MAX_CODES):
            trie[code].child = _NONE
        return index, first_free
    node = trie[next_code]
    node.symbol, node.parent, node.sibling = index, pending, trie[pending].child
    trie[pending].child = next_code
    return index, next_code + 1
