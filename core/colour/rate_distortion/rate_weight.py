"""The rate weight λ: the distortion that one bit is worth. It is all that the `looks` option changes."""

from collections.abc import Sequence

import numpy as np

from ..kernels.pixels import MAX_TILE_WIDTH, Bytes, as_colours, as_read_only
from ..kernels.spaces import to_points
from .masking import compute_luma_weights

DEFAULT_LOOKS = 70
ZERO_WEIGHT_LOOKS = 110  # above the scale's maximum, where λ would be 0
_SAMPLED_ROWS, _SAMPLES_PER_ROW = 64, 300
_SMALL_IMAGE_PIXELS = 250_000
_ERROR_OFFSET, _TYPICAL_ERROR = 0.04, 3.0


def estimate_rate_weight(
    images: Sequence[Bytes], nearest: Sequence[Bytes], palette: Bytes, is_exact: bool
) -> float:
    """Return λ at the default `looks`, calibrated on photos to match pngquant's perceived quality.

    `nearest` holds the nearest-entry indices of `images` in `palette`. λ rises with the palette's own error,
    which masks further error. If the palette `is_exact`, a typical error is assumed. λ is lower for a small
    image, which saves few bytes and is often displayed enlarged.
    """
    error = _TYPICAL_ERROR if is_exact else _estimate_visible_error(images, nearest, palette)
    size_ratio = min(sum(indices.size for indices in nearest) / _SMALL_IMAGE_PIXELS, 1)
    return 2.9 * (error + _ERROR_OFFSET) ** 0.67 * size_ratio**0.8


def get_rate_multiplier(looks: float) -> float:
    """Return the factor on the default λ for `looks`: 1/32 at 100, and 12.5 at 0.

    Values below 0 occur when a size limit is set.
    """
    return ((ZERO_WEIGHT_LOOKS - looks) / (ZERO_WEIGHT_LOOKS - DEFAULT_LOOKS)) ** 2.5


def _estimate_visible_error(images: Sequence[Bytes], nearest: Sequence[Bytes], palette: Bytes) -> float:
    """Return the mean masked squared distance of the visible pixels in a sample of evenly spread rows."""
    entry_points, errors = to_points(as_colours(palette), "xyb"), []
    for position in (np.arange(_SAMPLED_ROWS) + 0.5) * len(images) / _SAMPLED_ROWS:
        image, indices = images[int(position)], nearest[int(position)]
        if image.shape[1] > MAX_TILE_WIDTH:
            left = int(position / len(images) % 1 * (image.shape[1] - MAX_TILE_WIDTH))
            columns = slice(left, left + MAX_TILE_WIDTH)
            image, indices = as_read_only(image[:, columns]), as_read_only(indices[:, columns])
        y, width = int(position * 0.618034 * _SAMPLED_ROWS / len(images) % 1 * len(image)), image.shape[1]
        scratch, stride = np.zeros((3, width + 4), np.float32), width // _SAMPLES_PER_ROW + 1
        compute_luma_weights(image, y, np.empty(width, np.uint32), scratch[2], scratch)
        colours = as_colours(image[y, ::stride])
        distances = ((to_points(colours, "xyb") - entry_points[indices[y, ::stride]]) ** 2).sum(axis=1)
        errors.append((scratch[2, :width:stride] * distances)[colours[:, 3] > 0])
    return float(np.concatenate(errors).sum()) / max(sum(map(len, errors)), 1)
