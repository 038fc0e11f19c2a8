"""Nearest-entry mapping in a perceptual space, where the colour transform dominates the cost.

A `LookupTable` would transform all 64 colours of a cell, although a photo uses few of them. Here only the
colours that miss a direct-mapped cache are transformed and searched.
"""

import numpy as np
from numpy.typing import NDArray

from ..kernels.jit import inline, kernel
from ..kernels.nearest_centre import allocate_scratch, build_centre_tables, find_nearest_centre
from ..kernels.pixels import Bytes, Words, get_channel, hash_rgba, read_pixels
from ..kernels.simd import LANES
from ..kernels.spaces import SPACES, Table, to_points, transform_columns

ColourCache = NDArray[np.int64]  # packed colours, each followed by its entry in the low byte
_CHUNK_SIZE = 256
_MAX_SLOT_BITS = 18


def map_with_cache(pixels: Bytes, palette: Bytes, space: str, indices: Bytes) -> None:
    """Fill `indices` (N,) with the RGBA `palette`'s nearest entries to `pixels` (N, 3 or 4)."""
    cache = np.full(1 << min((len(pixels) // 4).bit_length(), _MAX_SLOT_BITS), -1, np.int64)
    centres, transparent_index = build_centre_tables(to_points(palette, space)), int(palette[:, 3].argmin())
    buffers, table = np.empty((2, _CHUNK_SIZE), np.uint32), np.zeros((4, _CHUNK_SIZE), np.float32)
    space_index, scratch = SPACES.index(space), allocate_scratch()
    _map_pixels(pixels, space_index, centres, transparent_index, cache, buffers, table, scratch, indices)


@kernel
def _map_pixels(
    pixels: Bytes,
    space: int,
    centres: Table,
    transparent_index: int,
    cache: ColourCache,
    buffers: Words,
    table: Table,
    scratch: Table,
    indices: Bytes,
) -> None:
    packed, misses = buffers[0], buffers[1]
    for start in range(0, len(pixels), _CHUNK_SIZE):
        chunk_indices, count = indices[start : start + _CHUNK_SIZE], 0
        read_pixels(pixels[start : start + _CHUNK_SIZE], packed)
        for i in range(len(chunk_indices)):  # branchless, since cache misses are unpredictable
            cached = cache[_get_slot(packed[i], cache)]
            chunk_indices[i], misses[np.uintp(count)] = cached & 255, i
            count += cached >> 8 != packed[i]
        for j in range(count):
            for c in range(4):
                table[c, j] = np.int32(get_channel(packed[misses[j]], c))
        for column in range(0, count, LANES):
            transform_columns(table, column, space)
        for j in range(count):
            rgba, slot = np.int64(packed[misses[j]]), _get_slot(packed[misses[j]], cache)
            if cache[slot] >> 8 != rgba:  # it may have occurred earlier in this chunk
                candidates = centres[0 if rgba >> 24 == 255 else 1]
                entry = find_nearest_centre(
                    table[0, j], table[1, j], table[2, j], table[3, j], candidates, scratch
                )
                cache[slot] = rgba << 8 | (entry if rgba >> 24 else transparent_index)
            chunk_indices[misses[j]] = cache[slot] & 255


@inline
def _get_slot(rgba: int, cache: ColourCache) -> np.uintp:
    return np.uintp(hash_rgba(rgba) & len(cache) - 1)
