"""Floyd–Steinberg dithering: each pixel's error is diffused to the neighbours that follow it.

Errors are in sixteenths of an sRGB level, premultiplied by alpha. Fully transparent pixels stay transparent,
and opaque pixels stay opaque.
"""

import numpy as np
from numpy.typing import NDArray

from ..kernels.jit import inline, kernel
from ..kernels.pixels import Bytes, get_channel, pack_rgba, read_pixel
from .lookup import LookupTable, look_up_entry, look_up_opaque

Levels = NDArray[np.int32]
Residual = tuple[int, int, int, int]

_WARM_UP_ROWS = 16  # diffused above a band and discarded, so that bands meet without a seam
_RADIUS = 4  # the column of `levels` after red, green, blue and alpha


def dither_band(
    image: Bytes, top: int, bottom: int, palette: Bytes, lookup: LookupTable, strength: float, out: Bytes
) -> None:
    """Write the indices of rows `top` to `bottom` (exclusive) of `image` to the same rows of `out`."""
    levels = np.empty((len(palette), 5), np.int32)
    _compute_levels(palette, levels)
    next_row = np.zeros((image.shape[1] + 2, 4), np.int32)
    _diffuse_errors(image, top, bottom, lookup, levels, round(256 * strength), next_row, out)


@kernel
def _compute_levels(palette: Bytes, levels: Levels) -> None:
    """Store each entry's premultiplied levels and radius: half the distance to the nearest other."""
    for j in range(len(palette)):
        for c in range(4):
            levels[j, c] = 16 * palette[j, c] * (255 if c == 3 else palette[j, 3]) // 255
    for j in range(len(palette)):
        min_distance = 1 << 26
        for i in range(len(palette)):
            distance = 0
            for c in range(4):
                distance += (levels[i, c] - levels[j, c]) ** 2
            min_distance = min(min_distance, distance) if distance else min_distance
        levels[j, _RADIUS] = np.sqrt(min_distance) / 2


@kernel
def _diffuse_errors(
    image: Bytes,
    top: int,
    bottom: int,
    lookup: LookupTable,
    levels: Levels,
    strength: int,
    next_row: Levels,
    out: Bytes,
) -> None:
    """Scan in serpentine order. 7/16 of an error goes to the next pixel, and 3/16, 5/16 and 1/16 below."""
    width = image.shape[1]
    for y in range(max(top - _WARM_UP_ROWS, 0), bottom):
        row, direction = image[y], 1 - 2 * (y & 1)
        x = 0 if direction == 1 else width - 1
        previous = second_previous = (np.int64(0), np.int64(0), np.int64(0), np.int64(0))
        for _ in range(width):
            column, previous_column = np.uintp(x + 1), np.uintp(x + 1 - direction)
            carry = (
                _scale_error(next_row[column, 0] + 7 * previous[0], strength),
                _scale_error(next_row[column, 1] + 7 * previous[1], strength),
                _scale_error(next_row[column, 2] + 7 * previous[2], strength),
                _scale_error(next_row[column, 3] + 7 * previous[3], strength),
            )
            index, error = _quantise_pixel(lookup, levels, read_pixel(row, x), carry)
            if y >= top:
                out[y, np.uintp(x)] = index
            for c in range(4):
                next_row[previous_column, c] = 3 * error[c] + 5 * previous[c] + second_previous[c]
            previous, second_previous = error, previous
            x += direction
        for c in range(4):
            next_row[x + 1 - direction, c] = 5 * previous[c] + second_previous[c]


@inline
def _quantise_pixel(lookup: LookupTable, levels: Levels, rgba: int, carry: Residual) -> tuple[int, Residual]:
    """Return the entry for the pixel `rgba` plus the diffused error `carry`, and the residual error."""
    r, g, b = 16 * get_channel(rgba, 0), 16 * get_channel(rgba, 1), 16 * get_channel(rgba, 2)
    alpha = get_channel(rgba, 3)
    if alpha == 255:
        r, g, b = r + carry[0], g + carry[1], b + carry[2]
        index = look_up_opaque(lookup, _to_8_bit(r), _to_8_bit(g), _to_8_bit(b))
        return index, (
            _compute_residual(r, levels, index, 0),
            _compute_residual(g, levels, index, 1),
            _compute_residual(b, levels, index, 2),
            0,
        )
    if alpha == 0:
        return look_up_entry(lookup, rgba), (0, 0, 0, 0)
    r, g, b = r * alpha // 255 + carry[0], g * alpha // 255 + carry[1], b * alpha // 255 + carry[2]
    a = min(max(16 * alpha + carry[3], 16), 16 * 254)
    if carry != (0, 0, 0, 0):  # premultiplying and dividing would lose a low-alpha pixel's exact colour
        rgba = pack_rgba(
            _to_8_bit(r * 4080 // a), _to_8_bit(g * 4080 // a), _to_8_bit(b * 4080 // a), _to_8_bit(a)
        )
    j = look_up_entry(lookup, rgba)
    return j, (
        _compute_residual(r, levels, j, 0),
        _compute_residual(g, levels, j, 1),
        _compute_residual(b, levels, j, 2),
        _compute_residual(a, levels, j, 3),
    )


@inline
def _scale_error(weighted_sum: int, strength: int) -> int:
    """Return `weighted_sum` / 16 × `strength` / 256, rounded."""
    return (weighted_sum * strength + 2048) >> 12


@inline
def _compute_residual(target: int, levels: Levels, index: int, channel: int) -> int:
    """Return the error to diffuse. It decays beyond the entry's radius, or out-of-gamut error would smear."""
    error, radius = target - levels[np.uintp(index), channel], levels[np.uintp(index), _RADIUS]
    return error - (3 * (error - min(max(error, -radius), radius)) >> 4)


@inline
def _to_8_bit(sixteenths: int) -> int:
    return min(max((sixteenths + 8) >> 4, 0), 255)
