"""Lossless crops of the visible region of an image: the original or the result."""

import io
import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from PIL import Image

from core.board.drawing import to_data_url
from core.colour.kernels.pixels import Bytes

MAX_CROP_PIXELS = 3_000_000  # after downsampling
STRIP_PIXELS = 1 << 18

NonNegativeInt = Annotated[int, Meta(ge=0, le=2**31)]
Region = tuple[slice, slice]
PixelReader = Callable[[Region], Bytes]  # returns the result's pixels
StripRenderer = Callable[[Bytes, PixelReader, Region, int], Image.Image]  # the int is `Window.step`


class Window(Struct, frozen=True):
    """A rectangle of pixels, of which each `step` × `step` block is shown as its mean."""

    left: NonNegativeInt
    top: NonNegativeInt
    right: NonNegativeInt
    bottom: NonNegativeInt
    step: NonNegativeInt

    @property
    def area(self) -> int:
        return (self.right - self.left) * (self.bottom - self.top)

    def clamp_to(self, width: int, height: int) -> Window:
        """Return the nearest non-empty window inside the image that is within MAX_CROP_PIXELS."""
        left, top = min(self.left, width - 1), min(self.top, height - 1)
        right, bottom = min(max(self.right, left + 1), width), min(max(self.bottom, top + 1), height)
        area, long_side = (right - left) * (bottom - top), max(right - left, bottom - top)
        min_step = math.ceil(max((area / MAX_CROP_PIXELS) ** 0.5, long_side / 8192))
        return Window(left, top, right, bottom, min(max(self.step, min_step), long_side))


def render_original(pixels: Bytes, read_result: PixelReader, region: Region, step: int) -> Image.Image:
    return Image.fromarray(pixels[region]).reduce(step)


def render_reduced(pixels: Bytes, read_result: PixelReader, region: Region, step: int) -> Image.Image:
    return Image.fromarray(read_result(region)).reduce(step)


def render_crop(render_strip: StripRenderer, window: Window, pixels: Bytes, read_result: PixelReader) -> str:
    """Return `window` as a PNG data URL. It is rendered in strips, to avoid a full-size copy."""
    columns, step = slice(window.left, window.right), window.step
    row_count = step * max(1, STRIP_PIXELS // ((window.right - window.left) * step))
    tops = range(window.top, window.bottom, row_count)
    regions = [(slice(top, min(top + row_count, window.bottom)), columns) for top in tops]
    strips = [np.asarray(render_strip(pixels, read_result, region, step)) for region in regions]
    return to_png_url(Image.fromarray(np.vstack(strips)))


def to_png_url(image: Image.Image) -> str:
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return to_data_url(file.getvalue())
