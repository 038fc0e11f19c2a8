"""Readers for the formats that Pillow decodes completely.

Each plugin class is instantiated directly, so no other decoder receives a user's file, and Pillow's global
registry and limits are not modified.
"""

import re
import struct
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageSequence
from PIL.AvifImagePlugin import AvifImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PpmImagePlugin import PpmImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from ...errors import InputError
from .avif_loop import read_loop_count
from .lazy_image import Frames, LazyImage, build_colour_table, get_dpi, get_orientation, parse_exif, to_8_bit
from .profiles import ColourSpace

SUBFILE_TYPE, BITS_PER_SAMPLE, PHOTOMETRIC = 254, 258, 262


def read_jpeg(data: bytes) -> LazyImage:
    """Read a JPEG or an MPO. An MPO's secondary images (previews, depth maps, stereo views) are ignored."""
    image = JpegImageFile(BytesIO(data))
    lazy_image = _wrap_still_image(image)  # without a JFIF unit, Pillow would default to 72 dpi
    return replace(lazy_image, dpi=image.info["dpi"]) if image.info.get("jfif_unit") in (1, 2) else lazy_image


def read_bmp(data: bytes) -> LazyImage:
    image = BmpImageFile(BytesIO(data))
    return replace(_wrap_still_image(image), dpi=image.info.get("dpi"), palette=_read_palette(image))


def read_webp(data: bytes) -> LazyImage:
    return _wrap_animation(WebPImageFile(BytesIO(data)))


def read_tiff(data: bytes) -> LazyImage:
    """Read the first page of a TIFF. Pillow applies the orientation itself."""
    image = TiffImageFile(BytesIO(data))
    tags = image.tag_v2
    if tags.get(SUBFILE_TYPE, 0) & 1:
        raise InputError("image.only_preview")

    def decode_frames() -> Frames:
        white_level = 1 if image.mode == "F" else 2 ** min(tags.get(BITS_PER_SAMPLE, [1])[0], 16) - 1
        decoded = to_8_bit(image, white_level)
        is_inverted = image.mode[0] == "I" and tags.get(PHOTOMETRIC) == 0
        yield ImageOps.invert(decoded) if is_inverted else decoded, 0.0

    dpi = get_dpi(tags)
    return LazyImage(
        image.size,
        decode_frames,
        colour_space=ColourSpace(image.info.get("icc_profile")),
        bit_depth=max(tags.get(BITS_PER_SAMPLE, [1])),
        has_more_pages=image.is_animated,
        dpi=dpi[::-1] if dpi and get_orientation(tags) >= 5 else dpi,
        palette=_read_palette(image),
    )


def read_netpbm(data: bytes) -> LazyImage:
    image = PpmImageFile(BytesIO(data))
    codec, _, offset, arguments = image.tile[0]

    def decode_frames() -> Frames:
        if codec == "ppm" and isinstance(arguments, tuple):  # Pillow would scale these sample by sample
            white_level = arguments[-1]
            shape = (image.height, image.width, *((3,) if image.mode == "RGB" else ()))
            samples = np.ndarray(shape, ">u2" if white_level > 255 else "u1", data, offset)
            lookup_table = np.rint(np.minimum(np.arange(65536) / white_level, 1) * 255).astype(np.uint8)
            yield Image.fromarray(lookup_table[samples]), 0.0
        else:
            yield to_8_bit(image), 0.0

    max_value = arguments[-1] if isinstance(arguments, tuple) else 65535 if image.mode[0] == "I" else 255
    return LazyImage(image.size, decode_frames, bit_depth=max_value.bit_length())


def read_avif(data: bytes) -> LazyImage:
    # Pillow exposes neither the colour box nor the bit depth. Both precede the media data.
    boxes = data[: data.find(b"mdat")]
    colour_box = re.search(rb"colrnclx(....)", boxes, re.DOTALL)
    code_points = struct.unpack(">HH", colour_box[1]) if colour_box else None
    lazy_image = _wrap_animation(AvifImageFile(BytesIO(data)))
    is_high_depth = re.search(rb"av1C\x81.[\x40-\x7f\xc0-\xff]", boxes, re.DOTALL)
    return replace(
        lazy_image,
        colour_space=replace(lazy_image.colour_space, code_points=code_points),
        bit_depth=10 if is_high_depth else 8,
        loop=read_loop_count(data) if lazy_image.frame_count > 1 else 0,
    )


def read_heic(data: bytes) -> LazyImage:
    from pillow_heif import HeifImageFile  # may not be installed

    image = HeifImageFile(BytesIO(data))
    nclx = image.info.get("nclx_profile")
    code_points = nclx and (nclx["color_primaries"], nclx["transfer_characteristics"])
    return replace(
        _wrap_still_image(image),
        colour_space=ColourSpace(image.info.get("icc_profile"), code_points),
        bit_depth=image.info.get("bit_depth", 8),
        orientation=1,  # libheif applies the orientation
        has_more_pages=image.n_frames > 1,
    )


def _wrap_still_image(image: Image.Image) -> LazyImage:
    tags = parse_exif(image.info.get("exif"))
    return LazyImage(
        image.size,
        lambda: [(to_8_bit(image), 0.0)],
        colour_space=ColourSpace(image.info.get("icc_profile")),
        orientation=get_orientation(tags),
        dpi=get_dpi(tags),
    )


def _read_palette(image: Image.Image) -> NDArray[np.uint8] | None:
    """Return the RGBA palette of an indexed `image`, or None. `image.getpalette` would decode the pixels."""
    if image.mode != "P" or image.palette is None:
        return None
    swatch = Image.new("P", (1, 1))
    swatch.putpalette(image.palette.palette, image.palette.rawmode or "RGB")
    return build_colour_table(bytes(swatch.getpalette() or ()))


def _wrap_animation(image: Any) -> LazyImage:
    frames = ((to_8_bit(frame), float(frame.info["duration"])) for frame in ImageSequence.Iterator(image))
    return replace(
        _wrap_still_image(image),
        decode=lambda: frames,
        frame_count=image.n_frames,
        loop=image.info.get("loop", 0),
    )
