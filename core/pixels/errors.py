"""The squared error of each pixel of a result, and a map of it."""

import math

import numpy as np
from numpy.typing import NDArray

from .spaces import Bytes

STRIP_PIXELS = 1 << 18
MAX_ERROR_LEVELS = 32  # the upper end of the error map's scale
ERROR_COLOUR_MAP = ("#000004", "#57106e", "#bc3754", "#f98e09", "#fcffa4")  # monotonic in lightness


def compute_psnr(error: float) -> float:
    """Return the PSNR in decibels for the mean squared `error` in 8-bit levels; infinity if that is 0."""
    return 10 * math.log10(255**2 / error) if error else math.inf


def render_error_map(squared_errors: NDArray[np.float32]) -> tuple[Bytes, Bytes]:
    """Return an image of the root of `squared_errors` (H, W), as indices and their palette."""
    levels = np.sqrt(squared_errors).round().clip(max=MAX_ERROR_LEVELS).astype(np.uint8)
    stops = np.array([list(bytes.fromhex(code[1:])) for code in ERROR_COLOUR_MAP])
    positions = np.linspace(0, MAX_ERROR_LEVELS, len(stops))
    channels = [np.interp(np.arange(MAX_ERROR_LEVELS + 1), positions, values) for values in stops.T]
    return levels, np.column_stack(channels).round().astype(np.uint8)


def compute_squared_errors(original: Bytes, result: Bytes) -> NDArray[np.float32]:
    """Return each pixel's squared error, with shape (height, width).

    Like the library's error, it is averaged over the channels, and over a black and a white background.
    """
    (a, alpha_a), (b, alpha_b) = _composite_over_black(original), _composite_over_black(result)
    differences = [a - b]
    if 4 in (original.shape[2], result.shape[2]):
        differences.append(differences[0] - 255 * (alpha_a - alpha_b))
    return np.mean([np.einsum("ijk,ijk->ij", delta, delta) for delta in differences], axis=0) / 3


def compute_mean_squared_error(original: Bytes, result: Bytes) -> float:
    row_count = max(1, STRIP_PIXELS // original.shape[1])
    strips = (slice(top, top + row_count) for top in range(0, len(original), row_count))
    total = sum(float(compute_squared_errors(original[strip], result[strip]).sum()) for strip in strips)
    return total / original[..., 0].size


def _composite_over_black(pixels: Bytes) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    alpha = pixels[..., 3:] / np.float32(255) if pixels.shape[2] == 4 else np.ones(1, np.float32)
    return pixels[..., :3] * alpha, alpha
