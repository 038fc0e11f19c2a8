"""Mapping of pixels to a palette, and the mean squared error of the result."""

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError
from ..kernels.jit import get_thread_count, kernel, map_parallel
from ..kernels.pixels import (
    MAX_COLOURS,
    MAX_TILE_WIDTH,
    Bytes,
    Words,
    as_colours,
    as_image,
    as_read_only,
    check_choice,
    check_dither,
    describe_value,
    get_alpha_range,
    get_channel,
    pack_colours,
    read_pixels,
)
from ..kernels.spaces import SPACES
from . import diffusion, ordered
from .colour_cache import map_with_cache
from .lookup import CHUNK_SIZE, LookupTable, create_lookup, look_up_entries
from .small_palette import SMALL_PALETTE_SIZE, map_to_small_palette

_DITHERERS = {"floyd-steinberg": diffusion.dither_band, "ordered": ordered.dither_band}
PATTERNS = tuple(_DITHERERS)
BAND_ROWS = 256  # dithered independently; fixed, so that the thread count cannot change the result
_PIXELS_PER_THREAD = 150_000


def remap(
    pixels: ArrayLike,
    palette: ArrayLike,
    dither: float = 0.0,
    *,
    pattern: str = "floyd-steinberg",
    space: str = "srgb",
) -> Bytes:
    """Return the uint8 indices (H, W) of `pixels` in `palette` (n_colours, 3 or 4).

    Without dithering, each pixel gets its exact nearest entry in `space`. `pixels`, `dither`, `pattern` and
    `space` are as in `reduce_colours`.
    """
    image, colours = as_image(pixels), as_palette(palette)
    check_remap_options(dither, pattern, space)
    if colours[:, 3].max() < 255 and get_alpha_range(image)[1] == 255:
        raise InputError("reduce.no_opaque_entry")
    if colours[:, 3].min() > 0 and get_alpha_range(image)[0] == 0:
        raise InputError("reduce.no_transparent_entry")
    return assign_entries(image, colours, dither, pattern, space)


def as_palette(palette: ArrayLike) -> Bytes:
    colours = as_colours(palette, "palette")
    if not 1 <= len(colours) <= MAX_COLOURS:
        raise InputError("reduce.palette_size", size=len(colours), maximum=MAX_COLOURS)
    return colours


def check_remap_options(dither: float, pattern: str, space: str) -> None:
    check_dither(dither)
    check_choice("pattern", pattern, PATTERNS)
    check_choice("space", space, SPACES)


def assign_entries(image: Bytes, palette: Bytes, dither: float, pattern: str, space: str) -> Bytes:
    """Return the indices (H, W) of `image` in the RGBA `palette`, as `remap` does, without validation."""
    height, width, channels = image.shape
    if dither and width > MAX_TILE_WIDTH:
        tiles = (
            as_read_only(image[:, left : left + MAX_TILE_WIDTH]) for left in range(0, width, MAX_TILE_WIDTH)
        )
        return np.hstack([assign_entries(tile, palette, dither, pattern, space) for tile in tiles])
    indices = np.empty((height, width), np.uint8)
    strength = float(dither)
    thread_count = min(get_thread_count(), 1 + indices.size * (4 if strength else 1) // _PIXELS_PER_THREAD)

    def map_part(part: int) -> None:
        span = slice(indices.size * part // thread_count, indices.size * (part + 1) // thread_count)
        pixels, part_indices = image.reshape(-1, channels)[span], indices.reshape(-1)[span]
        if space != "srgb":
            map_with_cache(pixels, palette, space, part_indices)
        elif channels == 3 and len(palette) <= SMALL_PALETTE_SIZE:
            map_to_small_palette(pixels, palette, part_indices)
        else:
            lookup = create_lookup(palette, space, indices.size)
            _map_with_lookup(pixels, lookup, np.empty(CHUNK_SIZE, np.uint32), part_indices)

    def dither_bands(_: int) -> None:
        lookup = create_lookup(palette, space, 16 * indices.size)
        for top in band_tops:
            _DITHERERS[pattern](image, top, min(top + BAND_ROWS, height), palette, lookup, strength, indices)

    band_tops = iter(range(0, height, BAND_ROWS))  # shared: each thread takes the next
    map_parallel(dither_bands if strength else map_part, range(thread_count))
    return indices


@kernel
def _map_with_lookup(pixels: Bytes, lookup: LookupTable, packed: Words, indices: Bytes) -> None:
    for start in range(0, len(pixels), CHUNK_SIZE):
        chunk = pixels[start : start + CHUNK_SIZE]
        read_pixels(chunk, packed)
        look_up_entries(lookup, packed, len(chunk), indices[start:])


def mean_squared_error(pixels: ArrayLike, palette: ArrayLike, indices: ArrayLike) -> float:
    """Return the squared error of `palette[indices]` against `pixels`, averaged over pixels and RGB channels.

    `indices` is a uint8 array of shape (H, W). The unit is squared 8-bit sRGB levels. With transparency, the
    result is the mean of the errors over black and over white.
    """
    image, colours, indices = as_image(pixels), as_palette(palette), np.asarray(indices)
    shape = image.shape[:2]
    if indices.shape != shape or indices.dtype != np.uint8 or indices.max() >= len(colours):
        raise InputError("reduce.indices", shape=shape, size=len(colours), value=describe_value(indices))
    flat, buffers = image.reshape(-1, image.shape[2]), np.empty((2, CHUNK_SIZE), np.uint32)
    total = _sum_squared_errors(flat, pack_colours(colours), as_read_only(indices).reshape(-1), *buffers)
    return total / (3 * indices.size)


@kernel
def _sum_squared_errors(
    pixels: Bytes, palette: Words, indices: Bytes, original: Words, reduced: Words
) -> float:
    total = 0.0
    for start in range(0, len(pixels), CHUNK_SIZE):
        chunk_indices = indices[start : start + CHUNK_SIZE]
        read_pixels(pixels[start : start + CHUNK_SIZE], original)
        for i in range(len(chunk_indices)):
            reduced[i] = palette[chunk_indices[i]]
        squares = 0  # of errors scaled by 255, so that they are integers
        for i in range(len(chunk_indices)):
            a, b = get_channel(original[i], 3), get_channel(reduced[i], 3)
            for c in range(3):
                on_black = get_channel(original[i], c) * a - get_channel(reduced[i], c) * b
                squares += on_black**2 + (on_black - 255 * (a - b)) ** 2
        total += squares / (2 * 255**2)
    return total
