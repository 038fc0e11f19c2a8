"""Lanczos downscaling and integer nearest-neighbour upscaling. Both preserve the print size."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from .formats.lazy_image import Dpi, check_size_limits
from .formats.writers import FORMATS
from .kernels.pixels import Bytes
from .options import Options
from .picture import Picture


def get_downscaled_size(width: int, height: int, options: Options) -> tuple[int, int]:
    """Return the (width, height) within `options.max_width` and `options.max_height`, before upscaling."""
    factor = min(
        min(options.max_width or width, width) / width, min(options.max_height or height, height) / height
    )
    return max(round(width * factor), 1), max(round(height * factor), 1)


def downscale_picture(picture: Picture, options: Options) -> Picture:
    """Return `picture` resampled to `get_downscaled_size`.

    Raises InputError if upscaling by `options.scale` would then exceed the pixel limit.
    """
    height, width = picture.frames[0].shape[:2]
    size, frame_count = get_downscaled_size(width, height, options), len(picture.frames)
    if options.scale > 1:
        check_size_limits(size[0] * size[1] * frame_count * min(options.scale, 1_000_000) ** 2, frame_count)
    if size == (width, height):
        return picture
    frames = tuple(
        _resample_frame(frame, size, FORMATS[options.format].supports_partial_alpha)
        for frame in picture.frames
    )
    dpi = scale_dpi(picture.dpi, size[0] / width, size[1] / height)
    return replace(picture, frames=frames, dpi=dpi, palette=None, indices=None)


def upscale_frames(frames: Sequence[Bytes], scale: int) -> tuple[Bytes, ...]:
    """Repeat each pixel or palette index of `frames` `scale` times along both axes."""
    return tuple(frame if scale == 1 else frame.repeat(scale, 1).repeat(scale, 0) for frame in frames)


def scale_dpi(dpi: Dpi | None, x_factor: float, y_factor: float) -> Dpi | None:
    return dpi and (dpi[0] * x_factor, dpi[1] * y_factor)


def _resample_frame(frame: Bytes, size: tuple[int, int], supports_partial_alpha: bool) -> Bytes:
    resampled = np.array(Image.fromarray(frame).resize(size, Image.Resampling.LANCZOS, reducing_gap=3))
    if not supports_partial_alpha and frame.shape[2] == 4 and np.isin(frame[..., 3], (0, 255)).all():
        resampled[..., 3] = np.where(resampled[..., 3] < 128, 0, 255)  # a matte would add a halo
    return resampled
