"""A lazily filled lookup table from any colour to its exact nearest palette entry.

The RGB cube is divided into cells of 4×4×4 colours. An opaque pixel's entire cell is searched at once, since
similar colours are likely to follow. Translucent pixels are rare, and are searched singly.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.jit import inline, subroutine
from ..kernels.nearest_centre import (
    LABEL,
    allocate_scratch,
    build_centre_tables,
    find_nearest_centre,
    search_block,
)
from ..kernels.pixels import Bytes, Words, get_channel, hash_rgba, pack_rgba
from ..kernels.simd import LANES, broadcast, load, store
from ..kernels.spaces import BLOCK_SIZE, SPACES, SRGB, Table, to_points, transform_columns

CHUNK_SIZE = 1024  # the maximum number of pixels looked up at a time
_CELL_COUNT = 64**3
_TRANSPARENT, _TRANSLUCENT, _NEXT_FREE = range(_CELL_COUNT, _CELL_COUNT + 3)  # extra indices of `starts`
_TRANSLUCENT_CACHE_SIZE = 1 << 13
_CELL_COLOURS = np.indices((4, 4, 4), np.float32).reshape(3, BLOCK_SIZE)


class LookupTable(NamedTuple):
    """One thread's cached results and scratch space."""

    starts: Words  # each cell's offset in `entries`, or 0 if it has not been searched
    entries: Bytes
    translucent_cache: NDArray[np.int64]  # packed colours, each followed by its entry in the low byte
    keys: Words
    centres: Table
    block: Table
    scratch: Table
    space: int


def create_lookup(palette: Bytes, space: str, max_queries: int) -> LookupTable:
    """Return an empty table for the RGBA `palette`, with capacity for `max_queries` lookups."""
    starts = np.zeros(_NEXT_FREE + 1, np.uint32)
    entries = np.empty((min(max_queries, _CELL_COUNT) + 1) * BLOCK_SIZE, np.uint8)
    starts[_TRANSPARENT], starts[_NEXT_FREE], entries[1] = 1, BLOCK_SIZE, palette[:, 3].argmin()
    return LookupTable(
        starts,
        entries,
        translucent_cache=np.zeros(_TRANSLUCENT_CACHE_SIZE, np.int64),
        keys=np.empty(CHUNK_SIZE, np.uint32),
        centres=build_centre_tables(to_points(palette, space)),
        block=np.zeros((4, BLOCK_SIZE), np.float32),
        scratch=allocate_scratch(),
        space=SPACES.index(space),
    )


@subroutine
def look_up_entries(lookup: LookupTable, packed: Words, count: int, indices: Bytes) -> None:
    """Fill `indices` for `count` `packed` colours. Two short loops run far faster than one long one."""
    keys, starts, entries = lookup.keys, lookup.starts, lookup.entries
    for i in range(count):
        keys[i] = _compute_key(packed[i])
    position = 0
    while True:
        while position < count:
            key = keys[np.uintp(position)]
            start = starts[key >> 6]
            if not start:
                break
            indices[np.uintp(position)] = entries[start + np.uint32(key & 63)]
            position += 1
        if position == count:
            return
        indices[np.uintp(position)] = _resolve_miss(lookup, np.int64(packed[np.uintp(position)]))
        position += 1


@inline
def look_up_entry(lookup: LookupTable, rgba: int) -> Any:
    """Return the entry nearest to `rgba`. Alpha 0 and alpha 255 are preserved."""
    key = _compute_key(rgba)
    start = lookup.starts[key >> 6]
    return np.int64(lookup.entries[start + np.uint32(key & 63)]) if start else _resolve_miss(lookup, rgba)


@inline
def look_up_opaque(lookup: LookupTable, r: int, g: int, b: int) -> Any:
    """Return the entry nearest to an opaque colour, with minimal latency, since error diffusion is serial."""
    start = lookup.starts[np.uintp((r >> 2) << 12 | (g >> 2) << 6 | b >> 2)]
    if not start:
        return _resolve_miss(lookup, pack_rgba(r, g, b, 255))
    return np.int64(lookup.entries[np.uintp(start + ((r & 3) << 4 | (g & 3) << 2 | b & 3))])


@inline
def _compute_key(rgba: int) -> np.uint32:
    """Return the cell of `rgba`, followed by its offset within the cell in the low six bits."""
    cell = (rgba & 0xFC) << 16 | (rgba & 0xFC00) << 2 | (rgba & 0xFC0000) >> 12
    offset = (rgba & 3) << 4 | (rgba & 0x300) >> 6 | (rgba & 0x30000) >> 16
    special_key = _TRANSPARENT << 6 if rgba >> 24 == 0 else _TRANSLUCENT << 6
    return np.uint32(cell | offset if rgba >> 24 == 255 else special_key)


@inline
def _resolve_miss(lookup: LookupTable, rgba: int) -> Any:
    if rgba >> 24 == 255:
        key = _compute_key(rgba)
        start = lookup.starts[key >> 6] = lookup.starts[_NEXT_FREE]
        lookup.starts[_NEXT_FREE] += BLOCK_SIZE
        _search_cell(
            rgba, lookup.centres[0], lookup.space, lookup.block, lookup.scratch, lookup.entries[start:]
        )
        return np.int64(lookup.entries[start + (key & 63)])
    slot = np.uintp(hash_rgba(rgba) & _TRANSLUCENT_CACHE_SIZE - 1)
    if lookup.translucent_cache[slot] >> 8 != rgba:
        lookup.translucent_cache[slot] = rgba << 8 | _search_colour(
            rgba, lookup.centres[1], lookup.space, lookup.block, lookup.scratch
        )
    return lookup.translucent_cache[slot] & 255


@subroutine
def _search_cell(rgba: int, centres: Table, space: int, block: Table, scratch: Table, entries: Bytes) -> None:
    for column in range(0, BLOCK_SIZE, LANES):
        for axis in range(3):
            store(block, axis, column, load(_CELL_COLOURS, axis, column) + (get_channel(rgba, axis) & 252))
        store(block, 3, column, broadcast(0 if space == SRGB else 255))
        if space != SRGB:  # an opaque sRGB colour needs no transform
            transform_columns(block, np.int64(column), space)
    search_block(block, np.int64(0), centres, scratch)
    for i in range(BLOCK_SIZE):
        entries[i] = np.int32(scratch[LABEL, i])


@subroutine
def _search_colour(rgba: int, centres: Table, space: int, block: Table, scratch: Table) -> int:
    for axis in range(4):
        store(block, axis, 0, broadcast(get_channel(rgba, axis)))
    transform_columns(block, np.int64(0), space)
    return find_nearest_centre(block[0, 0], block[1, 0], block[2, 0], block[3, 0], centres, scratch)
