"""Encoding of a source file's metadata and colour space into a new file."""

import zlib
from dataclasses import dataclass

from ..formats import riff
from ..formats.png_writer import pack_chunk
from ..formats.profiles import ColourSpace
from . import gif, jpeg, png, webp
from .context import FilterContext
from .exif import read_captions
from .xmp import add_captions


@dataclass(frozen=True)
class Metadata:
    """The metadata for a new file. The blocks are already encoded for its format."""

    leading_blocks: bytes = b""
    trailing_blocks: bytes = b""
    # For the formats whose container Pillow writes.
    profile: bytes | None = None
    exif: bytes = b""
    xmp: bytes = b""


def encode_metadata(context: FilterContext, source_format: str, format: str, space: ColourSpace) -> Metadata:
    """Encode for `format` the colour `space` and the metadata that `context` collected from the source."""
    leading, trailing = b"".join(context.leading_blocks), b"".join(context.trailing_blocks)
    if format == "avif":
        return Metadata(
            profile=space.get_profile(), exif=context.exif, xmp=add_captions(context.xmp, context.captions)
        )
    if format != source_format:
        leading = trailing = b""
        if format == "png":
            leading = png.encode_blocks(context.exif, context.xmp, context.captions)
        elif format == "webp":
            trailing = webp.encode_blocks(context.exif, add_captions(context.xmp, context.captions))
        elif format == "gif":
            trailing = gif.encode_blocks(
                add_captions(context.xmp, context.captions | read_captions(context.exif))
            )
    if format == "png":
        leading = _encode_colour_chunks(space) + leading
    elif format == "webp" and (profile := space.get_profile()):
        leading = riff.pack_chunk(b"ICCP", profile)
    return Metadata(leading, trailing, space.get_profile() if format == "jpeg" else None)


def embed_metadata(data: bytes, format: str, metadata: Metadata) -> bytes:
    """Return `data`, which has no metadata yet, with the blocks of `metadata`."""
    leading, trailing = metadata.leading_blocks, metadata.trailing_blocks
    if not leading and not trailing:
        return data
    if format == "png":
        return png.embed_blocks(data, leading, trailing)
    if format == "webp":
        return riff.insert_chunks(data, leading, trailing)
    return gif.embed_blocks(data, trailing) if format == "gif" else jpeg.embed_blocks(data, leading)


def _encode_colour_chunks(space: ColourSpace) -> bytes:
    if space.png_chunks:
        return b"".join(pack_chunk(*chunk) for chunk in space.png_chunks)
    profile = space.get_profile()
    return pack_chunk(b"iCCP", b"ICC\0\0" + zlib.compress(profile, 9)) if profile else b""
