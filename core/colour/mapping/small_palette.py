"""Nearest-entry mapping of RGB pixels to a small palette, by exhaustive search on 16 pixels at once.

The squared distance |p - c|² is |p|² + |c|² - 2 p·c, and |p|² is the same for every entry c. The rest is an
integer that a float32 holds exactly, even with the entry's index in its low bits. So the minimum score
identifies the nearest entry, and the lowest index on a tie, as in a `LookupTable`.
"""

import numpy as np

from ..kernels.jit import kernel
from ..kernels.pixels import Bytes, Words, read_pixels
from ..kernels.simd import LANES, broadcast, load, minimum, multiply_add, store
from ..kernels.spaces import Table
from .lookup import CHUNK_SIZE

SMALL_PALETTE_SIZE = 16  # with more entries, a lookup table is faster


def map_to_small_palette(pixels: Bytes, palette: Bytes, indices: Bytes) -> None:
    """Fill `indices` (N,) for sRGB `pixels` (N, 3), from at most `SMALL_PALETTE_SIZE` RGBA entries."""
    terms, scratch = np.empty((len(palette), 4), np.float32), np.zeros((4, CHUNK_SIZE), np.float32)
    _search_exhaustively(pixels, palette, terms, np.empty(CHUNK_SIZE, np.uint32), scratch, indices)


@kernel
def _search_exhaustively(
    pixels: Bytes, palette: Bytes, terms: Table, packed: Words, scratch: Table, indices: Bytes
) -> None:
    for j in range(len(palette)):
        terms[j, 3] = j if palette[j, 3] == 255 else np.inf  # opaque stays opaque
        for c in range(3):
            terms[j, c] = -2.0 * SMALL_PALETTE_SIZE * palette[j, c]
            terms[j, 3] += 1.0 * SMALL_PALETTE_SIZE * palette[j, c] * palette[j, c]
    for start in range(0, len(pixels), CHUNK_SIZE):
        chunk_indices = indices[start : start + CHUNK_SIZE]
        read_pixels(pixels[start : start + CHUNK_SIZE], packed)
        for c in range(3):
            row = scratch[c]
            for i in range(len(chunk_indices)):
                row[i] = np.int32(packed[i] >> np.uint32(8 * c) & np.uint32(255))
        for column in range(0, len(chunk_indices), LANES):
            r, g, b = load(scratch, 0, column), load(scratch, 1, column), load(scratch, 2, column)
            best = broadcast(np.inf)
            for j in range(len(terms)):
                score = multiply_add(r, terms[j, 0], terms[j, 3])
                best = minimum(multiply_add(b, terms[j, 2], multiply_add(g, terms[j, 1], score)), best)
            store(scratch, 3, column, best)
        row = scratch[3]
        for i in range(len(chunk_indices)):
            chunk_indices[i] = np.int32(row[i]) & SMALL_PALETTE_SIZE - 1
