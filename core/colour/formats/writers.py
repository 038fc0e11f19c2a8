"""The indexed output formats, with their encoders and constraints."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...utils import limits
from . import gif_writer, png_writer, webp_writer
from .indexed import IndexedImage

PEAK_BYTES_PER_PIXEL = 16  # memory that a conversion may need


@dataclass(frozen=True)
class OutputFormat:
    name: str
    media_type: str
    encode: Callable[[IndexedImage], bytes]
    max_side_length: int
    supports_partial_alpha: bool = True
    peak_bytes_per_pixel: int = PEAK_BYTES_PER_PIXEL

    def check_size(self, width: int, height: int) -> None:
        if max(width, height) > self.max_side_length:
            raise InputError(
                "image.too_wide", format=self.name, limit=self.max_side_length, width=width, height=height
            )
        max_megapixels = limits.get_max_megapixels() * PEAK_BYTES_PER_PIXEL / self.peak_bytes_per_pixel
        if self.peak_bytes_per_pixel > PEAK_BYTES_PER_PIXEL and width * height > max_megapixels * 1e6:
            raise InputError("image.too_large_for_format", format=self.name, limit=max_megapixels)


# By file suffix.
FORMATS = {
    "png": OutputFormat("PNG", "image/png", png_writer.encode_png, 2**31 - 1),
    "gif": OutputFormat("GIF", "image/gif", gif_writer.encode_gif, 65_535, supports_partial_alpha=False),
    "webp": OutputFormat("WebP", "image/webp", webp_writer.encode_webp, 16_383, peak_bytes_per_pixel=48),
}


def apply_matte(pixels: NDArray[np.uint8], format: str, matte: tuple[int, ...]) -> NDArray[np.uint8]:
    """Blend partially transparent `pixels` onto the RGB `matte`, if `format` cannot store them.

    `pixels` has shape (..., 3) or (..., 4). The same object is returned if nothing changes.
    """
    if FORMATS[format].supports_partial_alpha or pixels.shape[-1] == 3:
        return pixels
    is_partial = ((pixels[..., 3] > 0) & (pixels[..., 3] < 255)).ravel()
    if not is_partial.any():
        return pixels
    matted = pixels.reshape(-1, 4).copy()
    for start in range(0, len(matted), 1 << 18):
        indices = start + np.flatnonzero(is_partial[start : start + (1 << 18)])
        alpha = matted[indices, 3:].astype(np.uint16)
        matted[indices, :3] = (
            matted[indices, :3] * alpha + np.array(matte[:3], np.uint16) * (255 - alpha) + 127
        ) // 255
        matted[indices, 3] = 255
    return matted.reshape(pixels.shape)
