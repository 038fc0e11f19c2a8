"""Image loading. Pixels are as a viewer displays them: orientation applied, sRGB, 8 bits per channel."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..errors import InputError
from ..utils import limits
from .formats import gif_reader, pillow_readers, png_reader
from .formats.lazy_image import LazyImage, check_size_limits
from .formats.profiles import Converter, make_srgb_converter
from .formats.sources import Source, read_bytes
from .kernels.jit import map_parallel
from .picture import Picture, SourceFile, UnconvertedPixels, compute_checksum

# By format: a regular expression for the file signature, and the reader.
READERS: dict[str, tuple[bytes, Callable[[bytes], LazyImage]]] = {
    "png": (rb"\x89PNG\r\n\x1a\n", png_reader.read_png),
    "jpeg": (rb"\xff\xd8\xff", pillow_readers.read_jpeg),
    "gif": (rb"GIF8[79]a", gif_reader.read_gif),
    "webp": (rb"RIFF....WEBP", pillow_readers.read_webp),
    "bmp": (rb"BM.{13}\0\0\0", pillow_readers.read_bmp),
    "tiff": (rb"II[*+]\0|MM\0[*+]", pillow_readers.read_tiff),
    "pnm": (rb"P[1-6]\s+[#\d]", pillow_readers.read_netpbm),
    "avif": (rb"....ftyp(....){0,8}avi[fs]", pillow_readers.read_avif),
    "heic": (rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)", pillow_readers.read_heic),
}
TRANSPOSE_METHODS = {  # by Exif orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
STRIP_PIXEL_COUNT = 1 << 18  # small enough to fit in the CPU cache


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    frame_count: int
    byte_count: int

    @property
    def pixel_count(self) -> int:
        return self.width * self.height * self.frame_count


def load_image(source: Source) -> NDArray[np.uint8]:
    """Decode the first frame of `source`, which is a path, a binary file object or bytes.

    The result has shape (height, width, 3), or (height, width, 4) if any pixel is not opaque.
    """
    return _load_frames(source, is_first_frame_only=True).frames[0]


def load_picture(source: Source) -> Picture:
    """Decode all frames of `source`, with their durations and the file's metadata and colour space."""
    return _load_frames(source, is_first_frame_only=False)


def read_header(source: Source) -> Header:
    """Return the dimensions of `source` after orientation, without decoding pixels.

    Raises InputError if the file exceeds a size limit.
    """
    data = read_bytes(source)
    with convert_decoder_errors():
        opened = _open_image(data)
        return Header(*orient_size(opened.size, opened.orientation), opened.frame_count, len(data))


def detect_format(data: bytes) -> str | None:
    """Return the key of READERS whose signature matches `data`, or None."""
    return next(
        (name for name, (signature, _) in READERS.items() if re.match(signature, data, re.DOTALL)), None
    )


def compute_image_digest(data: bytes) -> list[object]:
    """Decode `data` and return a value that is equal for two files only if they display identically."""
    with convert_decoder_errors():
        opened = _open_image(data)
        digest: list[object] = [opened.orientation, opened.loop, opened.colour_space, opened.has_more_pages]
        try:
            for image, duration in opened.decode():
                strips = (np.asarray(_crop_strip(image, 1, rows)) for rows in _split_rows(*image.size))
                digest += image.size, image.mode, image.getpalette(), duration, compute_checksum(strips)
        except InputError as error:
            if error.code != "image.unsupported_sample_range":  # such samples decode, but have no 8-bit form
                raise
    return digest


def _load_frames(source: Source, is_first_frame_only: bool) -> Picture:
    data = read_bytes(source)
    frames, unconverted_frames, durations = [], [], []
    with convert_decoder_errors():
        opened = _open_image(data)
        colour_space = opened.colour_space
        get_converter = cache(partial(make_srgb_converter, space=colour_space))
        for image, duration in islice(opened.decode(), 1 if is_first_frame_only else None):
            converter = get_converter(image.mode)
            frames.append(convert_pixels(image, opened.orientation, converter))
            is_rgb = colour_space.has_rgb_profile if colour_space.profile else bool(colour_space.code_points)
            if converter and is_rgb and image.mode != "LAB" and not is_first_frame_only:
                unconverted_frames.append(convert_pixels(image, opened.orientation, None))
            durations.append(duration)
        _match_channel_counts(frames)
        palette = unconverted_palette = indices = None
        if opened.palette is not None and len(opened.palette):
            palette_image = Image.fromarray(opened.palette[None])
            palette = convert_pixels(palette_image, 1, get_converter("RGBA"))[0]
            unconverted_palette = convert_pixels(palette_image, 1, None)[0]
            if len(frames) == 1 and image.mode in ("P", "L"):
                indices = np.asarray(orient_image(image, opened.orientation))
    unconverted = None
    if unconverted_frames:
        _match_channel_counts(unconverted_frames)
        unconverted = UnconvertedPixels(
            tuple(unconverted_frames), unconverted_palette, compute_checksum(frames)
        )
    is_converted = bool(converter) or image.mode == "CMYK"
    source_file = SourceFile(
        data,
        detect_format(data) or "",
        opened.orientation,
        opened.bit_depth,
        colour_space,
        is_converted,
        unconverted,
    )
    dpi = opened.dpi if opened.dpi and all(0 < density < math.inf for density in opened.dpi) else None
    dpi = dpi and orient_size(dpi, opened.orientation)
    return Picture(
        tuple(frames),
        tuple(durations),
        opened.loop,
        len(data),
        opened.has_more_pages,
        dpi,
        palette,
        indices,
        source_file,
    )


def _match_channel_counts(frames: list[NDArray[np.uint8]]) -> None:
    """Add an alpha channel to all `frames`, in place, if any frame has one."""
    channel_count = max(frame.shape[2] for frame in frames)
    for index, frame in enumerate(frames):
        if frame.shape[2] < channel_count:
            frames[index] = np.dstack([frame, np.full(frame.shape[:2], 255, np.uint8)])


def _open_image(data: bytes) -> LazyImage:
    format = detect_format(data)
    if format is None:
        raise InputError("image.not_an_image" if data else "image.empty")
    opened = READERS[format][1](data)
    if 0 in (*opened.size, opened.frame_count):
        raise InputError("image.damaged")
    check_size_limits(opened.size[0] * opened.size[1] * opened.frame_count, opened.frame_count)
    return opened


@contextmanager
def convert_decoder_errors() -> Iterator[None]:
    """Re-raise any exception from a decoder as an InputError."""
    try:
        yield
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        limit = min(limits.get_max_megapixels(), 2 * (Image.MAX_IMAGE_PIXELS or 0) / 1e6)
        raise InputError("image.too_large", limit=limit) from error
    except MemoryError as error:
        raise InputError("image.out_of_memory") from error
    except ImportError as error:
        raise InputError("image.no_decoder", package=error.name) from error
    except Exception as error:  # decoders raise almost any exception type on corrupt data
        raise InputError("image.damaged") from error


def orient_image(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(TRANSPOSE_METHODS[orientation]) if orientation in TRANSPOSE_METHODS else image


def orient_size[Length: (int, float)](size: tuple[Length, Length], orientation: int) -> tuple[Length, Length]:
    return (size[1], size[0]) if orientation >= 5 else size


def convert_pixels(image: Image.Image, orientation: int, to_srgb: Converter | None) -> NDArray[np.uint8]:
    """Return the RGB or RGBA pixels of `image`, with the Exif `orientation` and `to_srgb` applied.

    The image is processed in strips, which avoids further full-size copies.
    """
    image.load()
    has_transparency = image.has_transparency_data and any(
        _crop_strip(image, 1, rows).getchannel("A").getextrema() != (255, 255)
        for rows in _split_rows(*image.size)
    )
    mode = "RGBA" if has_transparency else "RGB"
    width, height = orient_size(image.size, orientation)
    pixels = np.empty((height, width, len(mode)), np.uint8)

    def convert_strip(rows: slice) -> None:
        source_strip = _crop_strip(image, orientation, rows)
        strip = to_srgb(source_strip) if to_srgb else source_strip
        if to_srgb and has_transparency:
            strip.putalpha(source_strip.getchannel("A"))
        pixels[rows] = np.asarray(strip if strip.mode == mode else strip.convert(mode))

    map_parallel(convert_strip, _split_rows(width, height))
    return pixels


def _split_rows(width: int, height: int) -> list[slice]:
    row_count = max(1, STRIP_PIXEL_COUNT // width)
    return [slice(top, min(top + row_count, height)) for top in range(0, height, row_count)]


def _crop_strip(image: Image.Image, orientation: int, rows: slice) -> Image.Image:
    """Return `rows` of the oriented image, with any transparency converted to an alpha channel."""
    width, height = orient_size(image.size, orientation)
    start, stop = rows.start, rows.stop
    if orientation in (3, 4, 7, 8):  # the top row is at the far end of the stored image
        start, stop = height - stop, height - start
    strip = image.crop((start, 0, stop, width) if orientation >= 5 else (0, start, width, stop))
    strip = orient_image(strip, orientation)
    return strip.convert("RGBA") if strip.has_transparency_data and strip.mode != "RGBA" else strip
