"""Indexed PNG and APNG encoder, which uses the smallest bit depth that holds the palette."""

import struct
from fractions import Fraction

import numpy as np
from deflate import crc32, zlib_compress

from ..kernels.pixels import Bytes
from .indexed import IndexedImage, find_transparent_index
from .lazy_image import INCHES_PER_METRE

SIGNATURE = b"\x89PNG\r\n\x1a\n"
INDEXED = 3  # the colour type
_FILTER_NONE, _FILTER_SUB, _FILTER_UP = _FILTERS = range(3)
_OPTIMAL_PARSE_MAX_BYTES = 3_000_000  # above this, optimal parsing takes seconds on one thread to save 3%


def encode_png(image: IndexedImage) -> bytes:
    rgba_palette = image.rgba_palette
    if len(image.frames) == 1 or (unchanged_index := find_transparent_index(rgba_palette)) is None:
        return _encode_with_palette(image, rgba_palette, None)
    if unchanged_index < len(rgba_palette):
        return _encode_with_palette(image, rgba_palette, unchanged_index)
    extended_palette = np.vstack([rgba_palette, np.zeros(4, np.uint8)])
    candidates = [_encode_with_palette(image, extended_palette, unchanged_index)]
    if not image.planned_patches:  # the extra palette entry may cost more than it saves
        candidates.append(_encode_with_palette(image, rgba_palette, None))
    return min(candidates, key=len)


def _encode_with_palette(image: IndexedImage, rgba_palette: Bytes, unchanged_index: int | None) -> bytes:
    bit_depth = next(bit_depth for bit_depth in (1, 2, 4, 8) if len(rgba_palette) <= 1 << bit_depth)
    chunks = [
        pack_chunk(b"IHDR", struct.pack(">IIBBxxx", *image.size, bit_depth, INDEXED)),
        pack_chunk(b"PLTE", rgba_palette[:, :3].tobytes()),
    ]
    if alpha := rgba_palette[:, 3].tobytes().rstrip(b"\xff"):
        chunks.append(pack_chunk(b"tRNS", alpha))
    density = [round(dpi * INCHES_PER_METRE) for dpi in image.dpi or ()]
    if density and all(0 < value < 2**31 for value in density):
        chunks.append(pack_chunk(b"pHYs", struct.pack(">IIB", *density, 1)))
    if is_animated := len(image.frames) > 1:
        chunks.append(pack_chunk(b"acTL", struct.pack(">II", len(image.frames), image.loop)))
    for frame_index in range(len(image.frames)):
        candidates = (
            (_compress_indices(patch.indices, bit_depth, image.high_effort), patch)
            for patch in image.get_candidate_patches(frame_index, unchanged_index)
        )
        data, patch = min(candidates, key=lambda candidate: len(candidate[0]))
        if is_animated:
            geometry = (*patch.indices.shape[::-1], patch.columns.start, patch.rows.start)
            delay, blend = _to_delay_fraction(image.durations[frame_index]), patch.unchanged_index is not None
            control = struct.pack(">5I2Hx?", max(0, 2 * frame_index - 1), *geometry, *delay, blend)
            chunks.append(pack_chunk(b"fcTL", control))
        if frame_index:
            chunks.append(pack_chunk(b"fdAT", struct.pack(">I", 2 * frame_index) + data))
        else:
            chunks.append(pack_chunk(b"IDAT", data))
    return b"".join([SIGNATURE, *chunks, pack_chunk(b"IEND", b"")])


def _to_delay_fraction(milliseconds: float) -> tuple[int, int]:
    """Return the nearest delay in seconds as a 16-bit numerator and denominator."""
    seconds = min(Fraction(milliseconds) / 1000, Fraction(0xFFFF))
    if seconds <= 1:
        return seconds.limit_denominator(0xFFFF).as_integer_ratio()
    return (1 / (1 / seconds).limit_denominator(0xFFFF)).as_integer_ratio()


def _compress_indices(indices: Bytes, bit_depth: int, high_effort: bool) -> bytearray:
    """Pack `indices` into scanlines, each prefixed with its filter type, and compress them."""
    (height, width), pixels_per_byte = indices.shape, 8 // bit_depth
    rows = np.zeros((height, 1 + -(-width // pixels_per_byte)), np.uint8)
    for offset in range(pixels_per_byte):
        columns, shift = indices[:, offset::pixels_per_byte], bit_depth * (pixels_per_byte - 1 - offset)
        rows[:, 1 : 1 + columns.shape[1]] |= columns * np.uint8(1 << shift) if shift else columns
    if high_effort and bit_depth == 8:
        sample_rows = rows[max(height // 2 - 32, 0) :][:64]
        sizes = [
            len(zlib_compress(_apply_filter(sample_rows, filter_type).data, 6)) for filter_type in _FILTERS
        ]
        rows = _apply_filter(rows, sizes.index(min(sizes)))
    if high_effort and rows.size < _OPTIMAL_PARSE_MAX_BYTES:  # levels 10+ parse near-optimally
        return zlib_compress(rows.data, 10 if rows.size > 100_000 else 12)
    return _deflate_adaptively(rows, initial_level=7 if high_effort or bit_depth < 8 else 6)


def _apply_filter(rows: Bytes, filter_type: int) -> Bytes:
    """Apply a PNG filter to `rows`. That helps only if the palette is a single ramp, such as greys."""
    if filter_type == _FILTER_NONE:
        return rows
    differences = rows.copy()
    if filter_type == _FILTER_SUB:
        differences[:, 1:] -= rows[:, :-1]
    else:
        differences[1:] -= rows[:-1]
    differences[:, 0] = filter_type
    return differences


def _deflate_adaptively(rows: Bytes, initial_level: int) -> bytearray:
    """Compress `rows` at `initial_level`, and again at a higher level if they compress well.

    Higher levels pay off on flat graphics, but not on photos.
    """
    data = zlib_compress(rows.data, initial_level)
    if len(data) < 20_000 and rows.size < 500_000:
        return min(data, zlib_compress(rows.data, 10), key=len)
    if rows.size / len(data) > (8 if rows.size < _OPTIMAL_PARSE_MAX_BYTES else 24):
        return min(data, zlib_compress(rows.data, 9), key=len)
    return data


def pack_chunk(chunk_type: bytes, body: bytes | bytearray) -> bytes:
    checksum = crc32(body, crc32(chunk_type))
    return b"".join([struct.pack(">I", len(body)), chunk_type, body, struct.pack(">I", checksum)])
