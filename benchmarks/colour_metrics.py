"""Error metrics between an original and a reduced image, independent of Fitscope's own code."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from skimage.color import deltaE_ciede2000, rgb2lab
from skimage.metrics import structural_similarity

Pixels = NDArray[np.uint8]
TILE_SHAPE = 32, 64  # rows and columns


class Errors(NamedTuple):
    on_black: float  # mean squared error; the two are equal for an opaque image
    on_white: float
    blurred: float  # mean squared error after a Gaussian blur of one pixel
    ciede2000: float
    ssim: float


def compute_errors(original: Pixels, reduced: Pixels, max_pixels: int) -> Errors:
    """Return squared errors on all pixels, and the other metrics over grey on about `max_pixels` of them."""
    on_black = _compute_squared_error(original, reduced, 0)
    on_white = _compute_squared_error(original, reduced, 255) if original.shape[2] == 4 else on_black
    pairs = [
        (_composite_over(original[tile], 128), _composite_over(reduced[tile], 128))
        for tile in _sample_tiles(original, max_pixels)
    ]
    blurred, ssim = np.mean([_compute_perceptual_metrics(*pair) for pair in pairs], axis=0)
    return Errors(on_black, on_white, blurred, _compute_ciede2000(original, reduced, max_pixels), ssim)


def _compute_ciede2000(original: Pixels, reduced: Pixels, max_pixels: int) -> float:
    size = original[..., 0].size
    sampled = np.random.default_rng(0).choice(size, min(size, max_pixels), replace=False)
    samples = (image.reshape(1, size, -1)[:, sampled] for image in (original, reduced))
    return float(
        deltaE_ciede2000(*(rgb2lab(_composite_over(sample, 128) / 255) for sample in samples)).mean()
    )


def _compute_squared_error(original: Pixels, reduced: Pixels, background: int) -> float:
    total = 0.0
    for top in range(0, len(original), 64):
        difference = _composite_over(original[top : top + 64], background) - _composite_over(
            reduced[top : top + 64], background
        )
        total += float(np.square(difference).sum())
    return total / original[..., :3].size


def _compute_perceptual_metrics(
    original: NDArray[np.float32], reduced: NDArray[np.float32]
) -> tuple[float, float]:
    blurred = np.square(gaussian_filter(original - reduced, (1, 1, 0))).mean()
    window = min(7, (min(original.shape[:2]) - 1) | 1)
    ssim = structural_similarity(
        original, reduced, win_size=window, data_range=255, channel_axis=2, use_sample_covariance=False
    )
    return blurred, ssim


def _sample_tiles(image: Pixels, max_pixels: int) -> list[tuple[slice, slice]]:
    """Return tiles that are evenly spaced vertically, and spread horizontally by the golden ratio."""
    (height, width), (rows, columns) = image.shape[:2], TILE_SHAPE
    if height * width <= max_pixels:
        return [(slice(None), slice(None))]
    positions = np.arange(max(max_pixels // (rows * columns), 1)) + 0.5
    tops = (positions / len(positions) * max(height - rows, 0)).astype(int)
    lefts = (positions * 0.618034 % 1 * max(width - columns, 0)).astype(int)
    return [(slice(y, y + rows), slice(x, x + columns)) for y, x in zip(tops, lefts, strict=True)]


def _composite_over(pixels: Pixels, background: int) -> NDArray[np.float32]:
    colour = pixels[..., :3].astype(np.float32)
    if pixels.shape[2] == 3:
        return colour
    return (background + (colour - background) * pixels[..., 3:] / 255).astype(np.float32)
