"""A marker in an output file, by which a later run recognises that file among its inputs.

Image editors drop the marker on saving, and the file then counts as an original again.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from ..formats import png_writer, riff
from ..options import Options

_IDENTIFIER, _DIGEST_BYTES = b"fitscope1.0\x08", 8  # in the layout of a GIF application extension
_PNG_END_CHUNK = png_writer.pack_chunk(b"IEND", b"")
MAX_MARKER_BYTES = 46  # including the container's overhead
# Markers are stored in users' images, so the hashed text must never change. A new option that affects pixels
# may be appended only when it differs from its default.
_OPTIONS_TEXT = (
    "Options(k={0.k!r}, dither={0.dither!r}, pattern={0.pattern!r}, space={0.space!r}, locked={0.locked!r}, "
    "palette={0.palette!r}, share_palette={0.share_palette!r}, quality={0.quality!r}, "
    "max_bytes={0.max_bytes!r}, format={0.format!r}, matte={0.matte!r}, start={0.start!r}, seed={0.seed!r}, "
    "looks={0.looks!r}, max_width={0.max_width!r}, max_height={0.max_height!r}, scale={0.scale!r})"
)


def compute_marker(text: str) -> bytes:
    return hashlib.sha256(os.fsencode(text)).digest()[:_DIGEST_BYTES]


def compute_options_marker(options: Options) -> bytes:
    return compute_marker(_OPTIONS_TEXT.format(options))


def read_marker(path: Path) -> bytes | None:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                file.seek(-MAX_MARKER_BYTES, os.SEEK_END)
                return file.read().partition(_IDENTIFIER)[2][:_DIGEST_BYTES] or None
    return None


def add_marker(data: bytes, format: str, marker: bytes | None) -> bytes:
    """Return `data`, a PNG, GIF or WebP file from this package's encoders, with `marker` near its end."""
    if marker is None:
        return data
    payload = _IDENTIFIER + marker
    if format == "png":
        return data.removesuffix(_PNG_END_CHUNK) + png_writer.pack_chunk(b"fiTS", payload) + _PNG_END_CHUNK
    if format == "gif":
        return data.removesuffix(b";") + b"!\xff\x0b" + payload + b"\0;"
    return riff.insert_chunks(data, b"", riff.pack_chunk(b"FITS", payload)) if format == "webp" else data
