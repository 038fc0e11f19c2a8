"""GIF reader. Pillow decodes one frame at a time, because it does not detect a truncated file."""

import struct
from collections.abc import Iterator
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.GifImagePlugin import GifImageFile

from .lazy_image import Disposal, Layer, LazyImage, build_colour_table, check_size_limits, composite_layers

EXTENSION, IMAGE, TRAILER = b"!,;"
CONTROL_PREFIX, LOOP_PREFIX = b"!\xf9", b"!\xff\x0bNETSCAPE2.0\x03\x01"
DISPOSALS = {2: Disposal.CLEAR, 3: Disposal.RESTORE}
DEFAULT_CONTROL = bytes(4)


def read_gif(data: bytes) -> LazyImage:
    width, height = struct.unpack_from("<HH", data, 6)
    screen_data, control = data[10 : find_first_block(data)], DEFAULT_CONTROL
    layers: list[Layer] = []
    loop, pixel_count = 1, 0
    for block in iter_blocks(data):
        if block[0] == IMAGE:
            if not layers:
                palette = _read_palette(screen_data, control, block)
            layers.append(_read_layer(screen_data, control, block[1:]))
            left, top, right, bottom = layers[-1].box
            control, pixel_count = DEFAULT_CONTROL, pixel_count + (right - left) * (bottom - top)
            check_size_limits(pixel_count, len(layers))
        elif block.startswith(CONTROL_PREFIX):
            control = block[3:7]
        elif block.startswith(LOOP_PREFIX):
            (repeat_count,) = struct.unpack_from("<H", block, len(LOOP_PREFIX))
            loop = repeat_count and repeat_count + 1
    # Browsers enlarge the canvas to hold the first frame, and crop later ones.
    size = max(width, layers[0].box[2]), max(height, layers[0].box[3])
    return LazyImage(
        size, lambda: composite_layers(size, layers), frame_count=len(layers), loop=loop, palette=palette
    )


def find_first_block(data: bytes) -> int:
    return _skip_colour_table(13, flags=data[10])


def iter_blocks(data: bytes) -> Iterator[bytes]:
    """Yield each image and extension block. The trailer may be missing, except after a control extension."""
    offset, expects_image = find_first_block(data), False
    while (offset < len(data) or expects_image) and data[offset] != TRAILER:
        if data[offset] == 0:  # some encoders pad between blocks
            offset += 1
            continue
        start = offset
        if data[start] == EXTENSION:
            offset = _skip_sub_blocks(data, start + 2)
        elif data[start] == IMAGE:
            offset = _skip_sub_blocks(data, _skip_colour_table(start + 10, data[start + 9]) + 1)
        else:
            raise ValueError(f"unknown block type {data[start]:#04x} at offset {start}")
        expects_image = data.startswith(CONTROL_PREFIX, start)
        yield data[start:offset]


def _read_palette(screen_data: bytes, control: bytes, image_block: bytes) -> NDArray[np.uint8]:
    alphas = b"\xff" * control[3] + b"\0" if control[0] & 1 else b""
    return build_colour_table(
        image_block[10 : _skip_colour_table(10, flags=image_block[9])] or screen_data[3:], alphas
    )


def _read_layer(screen_data: bytes, control: bytes, image_block: bytes) -> Layer:
    """Build a layer from the screen's flags and colour table, a graphic control and an image block."""
    left, top, width, height = struct.unpack_from("<4H", image_block)
    flags, delay = struct.unpack_from("<BH", control)

    def decode_frame() -> Image.Image:
        header = b"".join([b"GIF89a", image_block[4:8], screen_data, b"!\xf9\x04", control, b"\0"])
        return GifImageFile(BytesIO(b"".join([header, b",", bytes(4), image_block[4:], b";"])))

    disposal = DISPOSALS.get(flags >> 2 & 7, Disposal.KEEP)
    return Layer(decode_frame, (left, top, left + width, top + height), 10.0 * delay, disposal, blend=True)


def _skip_colour_table(start: int, flags: int) -> int:
    return start + (6 << (flags & 7) if flags & 0x80 else 0)


def _skip_sub_blocks(data: bytes, offset: int) -> int:
    while data[offset]:
        offset += data[offset] + 1
    return offset + 1
