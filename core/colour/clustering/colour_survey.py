"""A summary of millions of pixels as a few thousand weighted colours, which is all that k-means needs.

An image of few colours is counted exactly. Any other is sampled into histogram bins, each represented by the
mean of its pixels. The bins are as narrow as a bound on their number allows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...run import Floats
from ..kernels.jit import kernel
from ..kernels.pixels import Bytes, Words, as_images, get_alpha_range, get_channel, unpack_colours
from .histogram import MAX_BINS, Bins, build_histogram, get_offset_sum

MAX_EXACT_COLOURS = 4096  # up to this many, every pixel is counted
MIN_BINS = 4096
TARGET_SAMPLE_COUNT = 96_000
MAX_SAMPLE_STRIDE = 8  # so that no small patch is missed
# The number of bins that a pilot sample fills distinguishes graphics, muted photos and other photos.
_PILOT_SAMPLE_COUNT, _GRAPHIC_BINS, _MUTED_BINS = 12_000, 1000, 2000
_LARGE_IMAGE_PIXELS = 3_000_000  # an image that is slow to remap can afford more bins
# Each level with its bits spaced four apart. Morton (Z-curve) order makes similar colours adjacent.
_MORTON_BITS = np.array([int(f"{value:b}", 16) for value in range(256)])


@dataclass(frozen=True)
class Survey:
    """The weighted colour histogram of some images, from which a palette can be chosen for any k.

    Up to `MAX_EXACT_COLOURS` colours are listed exactly, and more are never merged into fewer than
    `MIN_BINS`. Fully transparent pixels are excluded. Opaque colours come first, and similar colours are
    adjacent.
    """

    colours: Floats  # (N, 4) sRGB and alpha, from 0 to 255
    weights: Floats  # (N,) the number of pixels that each represents
    examples: Bytes  # (N, 4) an actual pixel for each
    scatter: float  # the sum of the pixels' squared distances from their bins' means
    sample_stride: int  # one pixel in this many was counted
    pixel_count: int  # including fully transparent ones
    channel_count: int  # 4 if any image has alpha, or else 3
    has_transparent: bool  # some pixel has alpha 0
    has_opaque: bool  # some pixel has alpha 255


def survey(images: Sequence[ArrayLike]) -> Survey:
    """Return the colour histogram of `images`, from which `choose_palette` chooses their shared palette.

    `images` is a non-empty sequence of uint8 arrays of shape (H, W) or (H, W, C), with 1 to 4 channels.
    """
    flattened = [image.reshape(-1, image.shape[2]) for image in as_images(images)]
    pixel_count = sum(map(len, flattened))
    min_alphas, max_alphas = zip(*map(get_alpha_range, flattened), strict=True)
    has_transparent, has_opaque = min(min_alphas) == 0, max(max_alphas) == 255
    bins, squares, stride = _choose_bins(flattened, pixel_count, has_opaque)

    codes = np.empty(len(bins.corners), np.int64)
    _compute_sort_codes(bins.corners, codes)
    codes.sort()
    colours, counts, examples = np.empty((len(codes), 4)), np.empty(len(codes)), np.empty_like(bins.examples)
    scatter = stride * (squares - _compute_bin_means(bins, codes, colours, counts, examples))
    channel_count = max(pixels.shape[1] for pixels in flattened)
    weights, rgba = stride * counts, unpack_colours(examples)
    return Survey(
        colours, weights, rgba, scatter, stride, pixel_count, channel_count, has_transparent, has_opaque
    )


def _choose_bins(images: list[Bytes], pixel_count: int, has_opaque: bool) -> tuple[Bins, int, int]:
    """Return the bins, the sum of squared offsets from their corners, and the sampling stride."""
    stride = min(max(pixel_count // TARGET_SAMPLE_COUNT, 1), MAX_SAMPLE_STRIDE)
    pilot_stride = pixel_count // _PILOT_SAMPLE_COUNT
    pilot_bins = len(build_histogram(images, pilot_stride, 2, _MUTED_BINS)[0].corners) if stride > 1 else 0
    shift = 1 if stride > 1 and pilot_bins <= _MUTED_BINS else 2
    max_bins = MAX_BINS if pixel_count > _LARGE_IMAGE_PIXELS else MAX_BINS // 2

    if pilot_bins < _GRAPHIC_BINS:
        bins, squares = build_histogram(images, 1, 0, min(MAX_EXACT_COLOURS, pixel_count))
        if len(bins.corners) <= MAX_EXACT_COLOURS:
            return bins, squares, 1
    bins, squares = _build_adaptive_histogram(images, stride, shift, max_bins)
    missed_opaque = has_opaque and bins.corners.max(initial=0) >> 24 < 255
    if stride > 1 and (missed_opaque or len(bins.corners) <= MAX_EXACT_COLOURS):  # the sample is too sparse
        return *_build_adaptive_histogram(images, 1, 0, max_bins), 1
    return bins, squares, stride


def _build_adaptive_histogram(
    images: list[Bytes], stride: int, shift: int, max_bins: int
) -> tuple[Bins, int]:
    """Build a histogram, adjusting `shift` until the bin count is between `MIN_BINS` and `max_bins`."""
    histogram = build_histogram(images, stride, shift, max_bins)
    while len(histogram[0].corners) > max_bins:
        shift += 1
        histogram = build_histogram(images, stride, shift, max_bins)
    while len(histogram[0].corners) < MIN_BINS and shift > 0:  # this gives at most 16 times as many
        shift -= 1
        histogram = build_histogram(images, stride, shift, MAX_BINS)
    return histogram


@kernel
def _compute_sort_codes(corners: Words, codes: NDArray[np.int64]) -> None:
    """Fill `codes` with, from the high bits: a translucency flag, the Morton code, and the row in 16 bits."""
    for row in range(len(corners)):
        code = 0 if get_channel(corners[row], 3) == 255 else 1 << 32
        for c in range(4):
            code |= _MORTON_BITS[get_channel(corners[row], c)] << c
        codes[row] = code << 16 | row


@kernel
def _compute_bin_means(
    bins: Bins, codes: NDArray[np.int64], colours: Floats, counts: Floats, examples: Words
) -> float:
    """Store the bins' means in the order of `codes`, and return the sum of squares that the means explain."""
    explained = 0.0
    for i in range(len(codes)):
        row = codes[i] & 0xFFFF
        counts[i], examples[i] = bins.sums[row, 0], bins.examples[row]
        for c in range(4):
            mean = get_offset_sum(bins, row, c) / counts[i]
            colours[i, c] = get_channel(bins.corners[row], c) + mean
            explained += mean * mean * counts[i]
    return explained
