"""Error relative to an image's variance. It stops a size limit from making the image unrecognisable."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ..run import Floats
from .kernels.pixels import Bytes

_BLOCK_SIZE = 4  # pixels per side that are averaged, so that dithering does not count as error
_VARIANCE_OFFSET = 100  # added to each image's variance, or a uniform one could not change at all
_MAX_FRAMES = 3


def compute_relative_error(frames: Sequence[Bytes], palette: Bytes, indices: Sequence[Bytes]) -> float:
    """Return the squared error of `palette[indices]` over the variance, for the worst of a few `frames`.

    It is 0 for an exact result, and about 1 for a uniform one.
    """
    mode, errors = "RGBA" if palette.shape[1] == 4 else "RGB", []
    for index in set(np.linspace(0, len(frames) - 1, _MAX_FRAMES).astype(int)):
        reduced = Image.fromarray(indices[index])
        reduced.putpalette(palette.tobytes(), mode)
        errors.append(_compare_images(Image.fromarray(frames[index]), reduced.convert(mode)))
    return max(errors)


def _compare_images(original: Image.Image, reduced: Image.Image) -> float:
    """Weight each block by its alpha, or a mere silhouette would pass for the image."""
    (original_blocks, coverage), (reduced_blocks, _) = _downsample_image(original), _downsample_image(reduced)
    if not coverage.any():
        return 0.0
    error, variance = (
        np.average(((original_blocks - estimate) ** 2).mean(axis=1), weights=coverage)
        for estimate in (reduced_blocks, np.average(original_blocks, axis=0, weights=coverage))
    )
    return float(error / (variance + _VARIANCE_OFFSET))


def _downsample_image(image: Image.Image) -> tuple[Floats, Floats]:
    """Return each block's colour over black and over white (N, 6), and its mean alpha (N,)."""
    blocks = np.asarray(image.reduce(max(_BLOCK_SIZE, max(image.size) // 500)).convert("RGBA"), float)
    colour, alpha = np.hsplit(blocks.reshape(-1, 4), [3])
    over_black = colour * alpha / 255
    return np.hstack([over_black, over_black + 255 - alpha]), alpha.ravel()
