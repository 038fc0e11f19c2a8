"""Texture masking: an error that causes banding in a smooth area is invisible in a textured one."""

from typing import Any

import numpy as np
from numpy import float32 as f32

from ..kernels.jit import inline, kernel, subroutine
from ..kernels.pixels import Bytes, Words, get_channel, read_pixels
from ..kernels.spaces import Table

_RADIUS = 2  # of the square window in which the local variance is measured
_WINDOW_SIZE = 2 * _RADIUS + 1
_MASKING_VARIANCE = f32(50)  # in squared sRGB levels; below this, texture masks little
_MIN_LUMA_WEIGHT = f32(0.15)
_GRAIN_VARIANCE = f32(0.8)  # below this there is not even grain, so any pattern is visible


@inline
def _compute_luma_weight(variance: Any) -> Any:
    """Return 1 for a luma `variance` of 0, and less as it rises."""
    root = np.sqrt(_MASKING_VARIANCE / (_MASKING_VARIANCE + variance))
    return max(root * np.sqrt(root), _MIN_LUMA_WEIGHT)  # the power 3/4


@inline
def compute_error_weights(variance: Any) -> tuple[Any, Any]:
    """Return the weights of a chroma error and a luma error at a local `variance`.

    Vision resolves fine detail only in luma, so texture masks chroma errors less.
    """
    luma_weight, grain_squared = _compute_luma_weight(variance), _GRAIN_VARIANCE * _GRAIN_VARIANCE
    smoothness = grain_squared / (grain_squared + variance * variance)
    return f32(0.13) + f32(0.1) * luma_weight + f32(1.5) * smoothness, luma_weight + f32(1.5) * smoothness


@kernel
def compute_luma_weights(pixels: Bytes, y: int, packed: Words, out: Table, scratch: Table) -> None:
    """Fill `out` with the weight of a luma error at each pixel of row `y`."""
    compute_local_variance(pixels, y, packed, out, scratch)
    for x in range(pixels.shape[1]):
        out[x] = _compute_luma_weight(out[x])


@subroutine
def compute_local_variance(pixels: Bytes, y: int, packed: Words, variances: Table, scratch: Table) -> None:
    """Fill `variances` with the luma variance in the window around each pixel of row `y`."""
    (height, width), sums, squares = pixels.shape[:2], scratch[0], scratch[1]
    sums[:] = squares[:] = 0
    for source_y in range(y - _RADIUS, y + _RADIUS + 1):
        read_pixels(pixels[min(max(source_y, 0), height - 1)], packed)
        for x in range(width):
            rgba = packed[x]
            from_grey = get_channel(rgba, 0) + 2 * get_channel(rgba, 1) + get_channel(rgba, 2) - 510
            luma = f32(np.int32(from_grey * get_channel(rgba, 3))) * f32(1 / (4 * 255))
            sums[x + _RADIUS] += luma
            squares[x + _RADIUS] += luma * luma
    for totals in (sums, squares):
        totals[:_RADIUS], totals[width + _RADIUS :] = totals[_RADIUS], totals[width + _RADIUS - 1]
    for x in range(width):
        mean = mean_square = f32(0)
        for i in range(_WINDOW_SIZE):
            mean += sums[x + i] * f32(1 / _WINDOW_SIZE**2)
            mean_square += squares[x + i] * f32(1 / _WINDOW_SIZE**2)
        variances[x] = mean_square - mean * mean
