"""The lazily decoded image that every reader returns, frame compositing, and shared helpers."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...errors import InputError
from ...utils import limits
from .profiles import SRGB, ColourSpace

ORIENTATION, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 0x0112, 0x011A, 0x011B, 0x0128
INCHES_PER_METRE = 1 / 0.0254
Dpi = tuple[float, float]  # horizontal and vertical
Frames = Iterable[tuple[Image.Image, float]]  # each composited frame, with its duration in milliseconds


@dataclass(frozen=True)
class LazyImage:
    """The properties of an image that are known from its headers, and a function that decodes its frames."""

    size: tuple[int, int]
    decode: Callable[[], Frames]
    frame_count: int = 1
    loop: int = 0
    colour_space: ColourSpace = SRGB
    bit_depth: int = 8  # of the file's samples, which `decode` scales to 8 bits
    orientation: int = 1  # Exif orientation, 1–8
    has_more_pages: bool = False
    dpi: Dpi | None = None
    palette: NDArray[np.uint8] | None = None  # (n_entries, 4), if the file is indexed


class Disposal(Enum):
    """What happens to a layer's rectangle after the layer has been displayed."""

    KEEP, CLEAR, RESTORE = range(3)


@dataclass(frozen=True)
class Layer:
    decode: Callable[[], Image.Image]
    box: tuple[int, int, int, int]
    duration: float
    disposal: Disposal
    blend: bool


def composite_layers(size: tuple[int, int], layers: list[Layer]) -> Frames:
    """Composite `layers` on a transparent canvas, as browsers do. A frame is valid until the next is yielded.

    Pillow's own compositing blends partial alpha incorrectly, and clears to an opaque colour.
    """
    if len(layers) == 1 and layers[0].box == (0, 0, *size):  # a still image needs no canvas
        yield layers[0].decode(), 0.0
        return
    canvas = Image.new("RGBA", size)
    for layer in layers:
        disposal_fill = canvas.crop(layer.box) if layer.disposal is Disposal.RESTORE else 0
        if layer.blend:
            canvas.alpha_composite(layer.decode().convert("RGBA"), layer.box[:2])
        else:
            canvas.paste(layer.decode().convert("RGBA"), layer.box)
        yield canvas, layer.duration
        if layer.disposal is not Disposal.KEEP:
            canvas.paste(disposal_fill, layer.box)


def to_8_bit(image: Image.Image, white_level: float = 65535) -> Image.Image:
    """Decode `image`, and scale integer or float greyscale from 0–`white_level` to 8 bits.

    Pillow's own conversion clips instead of scaling.
    """
    image.load()
    if image.mode[0] not in "IF":
        return image
    levels = np.empty((image.height, image.width), np.uint8)
    for top in range(0, image.height, 64):
        strip = np.asarray(image.crop((0, top, image.width, min(top + 64, image.height))))
        if not (strip.min() >= 0 and strip.max() <= white_level):
            raise InputError("image.unsupported_sample_range")
        levels[top : top + 64] = np.rint(strip * np.float32(255 / white_level))
    return Image.fromarray(levels)


def build_colour_table(rgb_values: bytes, alpha_values: bytes = b"") -> NDArray[np.uint8]:
    """Return an (n_entries, 4) RGBA table from packed RGB triples and the alphas of the leading entries."""
    entry_count = min(len(rgb_values) // 3, 256)
    alpha = np.frombuffer(alpha_values.ljust(entry_count, b"\xff"), np.uint8, entry_count)
    return np.column_stack([np.frombuffer(rgb_values, np.uint8, 3 * entry_count).reshape(-1, 3), alpha])


def parse_exif(data: bytes | None) -> Image.Exif:
    exif = Image.Exif()
    with suppress(Exception):  # viewers ignore corrupt Exif data
        exif.load(data or b"")
        return exif
    return Image.Exif()


def get_orientation(tags: Mapping[int, Any]) -> int:
    with suppress(Exception):
        if tags[ORIENTATION] in range(1, 9):
            return int(tags[ORIENTATION])
    return 1


def get_dpi(tags: Mapping[int, Any]) -> Dpi | None:
    with suppress(Exception):
        units_per_inch = {2: 1, 3: 2.54}[tags.get(RESOLUTION_UNIT, 2)]
        return float(tags[X_RESOLUTION]) * units_per_inch, float(tags[Y_RESOLUTION]) * units_per_inch
    return None


def check_size_limits(pixel_count: int, frame_count: int) -> None:
    if frame_count > limits.get_max_frames():
        raise InputError("image.too_many_frames", limit=limits.get_max_frames())
    if pixel_count > limits.get_max_megapixels() * 1e6:
        raise InputError(
            "image.too_many_pixels", megapixels=pixel_count / 1e6, limit=limits.get_max_megapixels()
        )
