"""Wraps pixels as a PNG, since the static site has no Pillow."""

import struct
import zlib

import numpy as np

from .spaces import Bytes

INDEXED, RGB, RGBA = 3, 2, 6  # colour types


def encode_indexed_png(indices: Bytes, palette: Bytes, compression_level: int = 1) -> bytes:
    """Return the file of `indices` (H, W), top row first, into an RGB or RGBA `palette`."""
    height, width = indices.shape
    bit_depth = next(depth for depth in (1, 2, 4, 8) if len(palette) <= 1 << depth)
    per_byte = 8 // bit_depth
    padded = np.pad(indices, ((0, 0), (0, -width % per_byte)))
    rows = np.bitwise_or.reduce([padded[:, i::per_byte] << 8 - bit_depth * (i + 1) for i in range(per_byte)])
    has_alpha = (palette[:, 3:] < 255).any()
    chunks = {b"PLTE": palette[:, :3].tobytes(), **({b"tRNS": palette[:, 3].tobytes()} if has_alpha else {})}
    return _join_chunks((width, height, bit_depth, INDEXED), chunks, rows, compression_level)


def encode_true_colour_png(pixels: Bytes) -> bytes:
    """Return the file of RGB or RGBA `pixels` (H, W, 3 or 4)."""
    height, width, channel_count = pixels.shape
    header = width, height, 8, RGB if channel_count == 3 else RGBA
    return _join_chunks(header, {}, pixels.reshape(height, -1), 1)


def _join_chunks(header: tuple[int, ...], chunks: dict[bytes, bytes], rows: Bytes, level: int) -> bytes:
    image_data = zlib.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes(), level)  # each row has filter 0
    chunks = {b"IHDR": struct.pack(">2I5B", *header, 0, 0, 0), **chunks, b"IDAT": image_data, b"IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )
