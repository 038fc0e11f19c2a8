"""Metadata filter for WebP chunks."""

from ..formats import riff
from .context import FilterContext
from .iptc import filter_photoshop_resources
from .policy import Category
from .tiff import filter_exif
from .xmp import filter_xmp

_FILTERS = {b"EXIF": filter_exif, b"XMP ": filter_xmp, b"PSAI": filter_photoshop_resources}
_CATEGORIES = {
    **dict.fromkeys(
        (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP", b"FITS"), Category.ENCODING
    ),
    b"C2PA": Category.PRIVATE | Category.ENCODING,
}


def filter_file(data: bytes, context: FilterContext) -> bytes:
    original, chunks = [*riff.iter_chunks(data)], []
    for chunk_type, body in original:
        if chunk_type in _FILTERS:
            if body := _FILTERS[chunk_type](body, context):
                chunks.append((chunk_type, body))
        elif _CATEGORIES.get(chunk_type, Category.DESCRIPTION) in context.kept:
            chunks.append((chunk_type, body))
    end = 8 + int.from_bytes(data[4:8], "little")
    context.drop_trailer(data[end:])
    if not context.keeps_encoding:
        context.trailing_blocks += (riff.pack_chunk(*chunk) for chunk in chunks)
        return b""
    return data[:end] if chunks == original else riff.join_chunks(chunks)


def encode_blocks(exif: bytes, xmp: bytes) -> bytes:
    return b"".join(
        riff.pack_chunk(chunk_type, body) for chunk_type, body in ((b"EXIF", exif), (b"XMP ", xmp)) if body
    )
