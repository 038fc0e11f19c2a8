"""Ordered dithering for an arbitrary palette, by Thomas Knoll's pattern dithering.

Sixteen entries are selected whose mean approximates the pixel's colour, each compensating for the error of
those before it. They are sorted by lightness, and the pixel's position in the Bayer matrix selects one.
Levels are premultiplied by alpha.
"""

import numpy as np

from ..kernels.jit import inline, kernel
from ..kernels.pixels import Bytes, Words, get_channel, pack_colours, pack_rgba, read_pixels
from ..kernels.simd import LANES, broadcast, load, maximum, minimum, store, where_less
from ..kernels.spaces import Table
from .lookup import LookupTable, look_up_entries

_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8)
_MIX_SIZE = _BAYER.size
_CHUNK_SIZE = 256  # pixels processed at a time
_SOURCE, _ERROR, _TARGET = 0, 4, 8  # offsets in the scratch table, of four rows each


def dither_band(
    image: Bytes, top: int, bottom: int, palette: Bytes, lookup: LookupTable, strength: float, out: Bytes
) -> None:
    """Write the indices of rows `top` to `bottom` (exclusive) of `image` to the same rows of `out`."""
    order = np.argsort(palette @ (3, 6, 1, 10), kind="stable").astype(np.uint8)
    ranks = np.argsort(order).astype(np.float32)
    scratch, packed = np.zeros((12, _CHUNK_SIZE), np.float32), np.zeros(_CHUNK_SIZE, np.uint32)
    mix, indices = np.zeros((_MIX_SIZE, _CHUNK_SIZE), np.float32), np.empty(_CHUNK_SIZE, np.uint8)
    band, rows = image[top:bottom], out[top:bottom]
    _apply_pattern(
        band, top, lookup, pack_colours(palette), ranks, order, strength, scratch, packed, mix, indices, rows
    )


@kernel
def _apply_pattern(
    image: Bytes,
    top: int,
    lookup: LookupTable,
    colours: Words,
    ranks: Table,
    order: Bytes,
    strength: float,
    scratch: Table,
    packed: Words,
    mix: Table,
    indices: Bytes,
    out: Bytes,
) -> None:
    for y in range(len(image)):
        for left in range(0, image.shape[1], _CHUNK_SIZE):
            pixels = image[y, left : left + _CHUNK_SIZE]
            count = len(pixels)
            read_pixels(pixels, packed)
            _unpack_premultiplied(packed, count, scratch, _SOURCE)
            scratch[_ERROR:_TARGET] = 0
            for mix_index in range(_MIX_SIZE):
                look_up_entries(lookup, packed, count, indices)
                for i in range(count):
                    packed[i], mix[mix_index, i] = colours[indices[i]], ranks[indices[i]]
                _unpack_premultiplied(packed, count, scratch, _TARGET)
                _compute_targets(scratch, count, 1.0 if mix_index else strength, packed)
            _sort_columns(mix, count)
            for i in range(count):
                out[y, left + i] = order[np.uint32(mix[_BAYER[(top + y) & 3, i & 3], i])]


@inline
def _unpack_premultiplied(packed: Words, count: int, scratch: Table, row: int) -> None:
    r, g, b, alpha = scratch[row], scratch[row + 1], scratch[row + 2], scratch[row + 3]
    for i in range(count):
        alpha[i] = np.int32(get_channel(packed[i], 3))
        opacity = alpha[i] / np.float32(255)
        r[i] = np.float32(np.int32(get_channel(packed[i], 0))) * opacity
        g[i] = np.float32(np.int32(get_channel(packed[i], 1))) * opacity
        b[i] = np.float32(np.int32(get_channel(packed[i], 2))) * opacity


@inline
def _compute_targets(scratch: Table, count: int, strength: float, packed: Words) -> None:
    """Add the error of the entries just selected, and store the colours that would cancel it in `packed`.

    A `strength` below 1 first moves the source colours towards the selected ones.
    """
    for column in range(0, count, LANES):
        alpha = broadcast(0)
        for c in range(3, -1, -1):
            source, selected = load(scratch, _SOURCE + c, column), load(scratch, _TARGET + c, column)
            source = source + (selected - source) * (1 - strength)
            error = load(scratch, _ERROR + c, column) + source - selected
            store(scratch, _SOURCE + c, column, source)
            store(scratch, _ERROR + c, column, error)
            target = source + error
            if c == 3:  # preserve alpha 0 and alpha 255
                target = where_less(
                    source, 255, where_less(source, 1, 0, minimum(maximum(target, 1), 254)), 255
                )
                alpha = maximum(target, 1)
            else:
                target = minimum(maximum(target * (255.0 / alpha), 0), 255)
            store(scratch, _TARGET + c, column, target + 0.5)
    r, g, b, a = scratch[_TARGET], scratch[_TARGET + 1], scratch[_TARGET + 2], scratch[_TARGET + 3]
    for i in range(count):
        packed[i] = pack_rgba(np.int32(r[i]), np.int32(g[i]), np.int32(b[i]), np.int32(a[i]))


@inline
def _sort_columns(mix: Table, count: int) -> None:
    """Sort the columns of `mix` by odd-even transposition, which is branchless and so vectorises."""
    for sweep in range(_MIX_SIZE):
        for row in range(sweep & 1, _MIX_SIZE - 1, 2):
            for column in range(0, count, LANES):
                a, b = load(mix, row, column), load(mix, row + 1, column)
                store(mix, row, column, minimum(a, b))
                store(mix, row + 1, column, maximum(a, b))
