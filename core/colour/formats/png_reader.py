"""PNG and APNG reader. Pillow decodes one frame at a time, from a minimal PNG with only the pixel data.

Given the complete file, it would skip the IDAT checksums, accept missing rows and reject long text chunks.
"""

import struct
import zlib
from collections.abc import Iterator
from functools import partial
from io import BytesIO

import numpy as np
from deflate import crc32
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from .lazy_image import (
    INCHES_PER_METRE,
    Disposal,
    Dpi,
    Layer,
    LazyImage,
    build_colour_table,
    check_size_limits,
    composite_layers,
    get_orientation,
    parse_exif,
    to_8_bit,
)
from .png_writer import INDEXED, SIGNATURE, pack_chunk
from .profiles import GAMMAS, SRGB_CURVE, ColourSpace, build_srgb_lookup_table, is_supported_cicp

COLOUR_CHUNKS = (b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"mDCV", b"cLLI")
HEADER_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"acTL", b"eXIf", b"pHYs", *COLOUR_CHUNKS)
GREY, RGB, RGBA = 0, 2, 6  # colour types; the first two may have a transparent colour key
MAX_PROFILE_BYTES = 16_000_000


def read_png(data: bytes) -> LazyImage:
    headers: dict[bytes, bytes] = {}
    frames: list[tuple[bytes, list[memoryview]]] = [(b"", [])]  # (fcTL body, data parts); default image first
    for chunk_type, body in iter_chunks(data):
        if chunk_type in HEADER_CHUNKS:
            headers.setdefault(chunk_type, bytes(body))
        elif chunk_type == b"fcTL" and b"acTL" in headers:
            check_size_limits(0, len(frames))
            frames.append((bytes(body), []))
        elif chunk_type == b"IDAT" or (chunk_type == b"fdAT" and len(frames) > 1):
            frames[-1][1].append(body if chunk_type == b"IDAT" else body[4:])
    size = struct.unpack_from(">II", headers[b"IHDR"])
    layers = [_read_layer(headers, size, *frame) for frame in frames[1:]]
    declared_frame_count, loop = struct.unpack(">II", headers[b"acTL"]) if layers else (0, 0)
    if len(layers) < declared_frame_count:
        raise ValueError(f"acTL declares {declared_frame_count} frames, but the file has {len(layers)}")
    is_indexed = headers[b"IHDR"][9] == INDEXED
    return LazyImage(
        size,
        lambda: (
            composite_layers(size, layers) if layers else [(_decode_frame(headers, size, frames[0][1]), 0.0)]
        ),
        frame_count=len(layers) or 1,
        loop=loop,
        colour_space=_read_colour_space(headers),
        bit_depth=headers[b"IHDR"][8],
        orientation=get_orientation(parse_exif(headers.get(b"eXIf"))),
        dpi=_read_dpi(headers.get(b"pHYs", b"")),
        palette=build_colour_table(headers[b"PLTE"], headers.get(b"tRNS", b"")) if is_indexed else None,
    )


def iter_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Yield the type and body of each chunk before IEND, skipping non-essential chunks with a bad CRC."""
    view, start = memoryview(data), len(SIGNATURE)
    while True:
        length, chunk_type = struct.unpack_from(">I4s", data, start)
        end = start + 8 + length
        (checksum,) = struct.unpack_from(">I", data, end)
        if chunk_type == b"IEND":
            return
        if crc32(view[start + 4 : end]) == checksum:
            yield chunk_type, view[start + 8 : end]
        elif chunk_type[:1].isupper() or chunk_type in (b"tRNS", b"acTL", b"fcTL", b"fdAT"):
            raise ValueError(f"wrong CRC in the {chunk_type!r} chunk at offset {start}")
        start = end + 4


def find_end(data: bytes) -> int:
    """Return the offset after the IEND chunk."""
    offset, chunk_type = len(SIGNATURE), b""
    while chunk_type != b"IEND":
        length, chunk_type = struct.unpack_from(">I4s", data, offset)
        offset += 12 + length
    return offset


def _read_colour_space(headers: dict[bytes, bytes]) -> ColourSpace:
    code_points = struct.unpack("BBxx", headers[b"cICP"]) if b"cICP" in headers else None
    if code_points and _get_16_bit_gamma(headers):  # `_decode_frame` applies the curve
        return ColourSpace(code_points=(code_points[0], SRGB_CURVE))
    # In PNG, unlike AVIF, code points take precedence over the profile.
    ignores_profile = code_points and is_supported_cicp(*code_points)
    profile = None if ignores_profile else _read_profile(headers.get(b"iCCP", b""))
    chunks = tuple((chunk_type, headers[chunk_type]) for chunk_type in COLOUR_CHUNKS if chunk_type in headers)
    return ColourSpace(profile, code_points, chunks)


def _read_dpi(body: bytes) -> Dpi | None:
    if body[8:] != b"\1":  # the unit is not the metre
        return None
    x_density, y_density = struct.unpack_from(">II", body)
    return x_density / INCHES_PER_METRE, y_density / INCHES_PER_METRE


def _get_16_bit_gamma(headers: dict[bytes, bytes]) -> float | None:
    """Return the gamma to apply before reducing 16-bit samples, or None. 8-bit linear light loses shadows."""
    (bit_depth, colour_type), (primaries, curve) = headers[b"IHDR"][8:10], headers.get(b"cICP", bytes(2))[:2]
    is_16_bit = bit_depth == 16 and colour_type in (GREY, RGB, RGBA)
    return GAMMAS.get(curve) if is_16_bit and is_supported_cicp(primaries, curve) else None


def _read_profile(body: bytes) -> bytes | None:
    try:
        return zlib.decompressobj().decompress(body.partition(b"\0")[2][1:], MAX_PROFILE_BYTES)
    except zlib.error:
        return None  # viewers ignore a corrupt profile


def _read_layer(
    headers: dict[bytes, bytes], canvas_size: tuple[int, int], control: bytes, data_parts: list[memoryview]
) -> Layer:
    width, height, left, top, numerator, denominator, disposal, blend = struct.unpack(">4xIIIIHHBB", control)
    if not (0 < width <= canvas_size[0] - left and 0 < height <= canvas_size[1] - top):
        raise ValueError(f"the frame of size {(width, height)} at {(left, top)} exceeds {canvas_size=}")
    decode = partial(_decode_frame, headers, (width, height), data_parts)
    box = left, top, left + width, top + height
    return Layer(decode, box, 1000 * numerator / (denominator or 100), Disposal(disposal), bool(blend))


def _decode_frame(
    headers: dict[bytes, bytes], size: tuple[int, int], data_parts: list[memoryview]
) -> Image.Image:
    (bit_depth, colour_type), transparency = headers[b"IHDR"][8:10], headers.get(b"tRNS")
    header = pack_chunk(b"IHDR", struct.pack(">II", *size) + headers[b"IHDR"][8:])
    palette_chunk = pack_chunk(b"PLTE", headers[b"PLTE"]) if colour_type == INDEXED else b""
    # Pillow stops silently at the end of a complete stream, even with rows missing, so omit the last byte.
    data_header = struct.pack(">I4s", sum(map(len, data_parts)) - 1, b"IDAT")
    file = b"".join([SIGNATURE, header, palette_chunk, data_header, *data_parts])
    image = PngImageFile(BytesIO(file))
    decoded = to_8_bit(image)
    if gamma := _get_16_bit_gamma(headers):
        wide_samples = _read_16_bit_samples(image, file)
        levels = build_srgb_lookup_table(gamma, 2**16)[wide_samples]
        levels[..., 3:] = wide_samples[..., 3:] >> 8
        decoded = Image.fromarray(levels[..., 0] if colour_type == GREY else levels)
    if transparency and colour_type == INDEXED:
        decoded.info["transparency"] = transparency[:256]
    elif transparency and colour_type in (GREY, RGB):
        colour_key = np.frombuffer(transparency, ">u2") & 2**bit_depth - 1
        decoded = decoded.convert("L" if colour_type == GREY else "RGB")
        samples = _read_16_bit_samples(image, file) if bit_depth == 16 else np.atleast_3d(np.asarray(decoded))
        decoded.putalpha(
            Image.fromarray((samples != colour_key * (255 // (2**bit_depth - 1) or 1)).any(axis=2))
        )
    return decoded


def _read_16_bit_samples(image: Image.Image, file: bytes) -> NDArray[np.uint16]:
    """Return the 16-bit samples of `image`, which was decoded from the PNG `file`.

    Pillow keeps only the high bytes of colour samples. Decoding in the other byte order gives the low bytes.
    """
    if image.mode[0] == "I":
        return np.asarray(image)[..., None]
    low_byte_image = PngImageFile(BytesIO(file))
    low_byte_image.tile = [low_byte_image.tile[0]._replace(args=f"{image.mode};16L")]
    return np.asarray(image, np.uint16) << 8 | np.asarray(low_byte_image, np.uint16)
