"""Metadata filter for GIF comments and application extensions."""

from ..formats import gif_reader
from .context import FilterContext
from .iptc import filter_iptc, filter_photoshop_resources
from .policy import Category, filter_text
from .xmp import filter_xmp

_COMMENT, _APPLICATION = b"!\xfe", b"!\xff\x0b"
_XMP_HEADER = _APPLICATION + b"XMP DataXMP"
# XMP is stored without sub-blocks. This ramp leads a reader that expects them to the terminator.
_XMP_FOOTER = b"\1" + bytes(range(255, -1, -1)) + b"\0"
_NESTED_FILTERS = {b"MGK8BIM0": filter_photoshop_resources, b"MGKIPTC0": filter_iptc}
_CATEGORIES = {
    **dict.fromkeys((b"NETSCAPE", b"ANIMEXTS", b"fitscope"), Category.ENCODING),
    **dict.fromkeys((b"ICCRGBG1", b"ImageMag"), Category.COLOUR),  # a profile; ImageMagick's gamma
    b"C2PA_GIF": Category.PRIVATE | Category.ENCODING,
}


def filter_file(data: bytes, context: FilterContext) -> bytes:
    parts, end = [data[: gif_reader.find_first_block(data)]], gif_reader.find_first_block(data)
    for block in gif_reader.iter_blocks(data):
        end = data.index(block[:1], end) + len(block)  # there may be padding before it
        if block.startswith((_COMMENT, _APPLICATION)):
            block = _filter_extension(block, context)
            context.trailing_blocks.append(block)
        parts.append(block)
    context.drop_trailer(data[end:].lstrip(b"\0").removeprefix(b";"))
    return b"".join([*parts, b";" if end < len(data) else b""])


def encode_blocks(xmp: bytes) -> bytes:
    return xmp and _XMP_HEADER + xmp + _XMP_FOOTER


def embed_blocks(data: bytes, extensions: bytes) -> bytes:
    """Insert encoded `extensions` before the trailer."""
    return data.removesuffix(b";") + extensions + b";"


def _filter_extension(block: bytes, context: FilterContext) -> bytes:
    if block.startswith(_XMP_HEADER):
        packet = block.removeprefix(_XMP_HEADER).removesuffix(_XMP_FOOTER)
        return block if (filtered := filter_xmp(packet, context)) == packet else encode_blocks(filtered)
    header_size, name = (
        (len(_COMMENT), b"") if block.startswith(_COMMENT) else (len(_XMP_HEADER), block[3:11])
    )
    if name and name not in _NESTED_FILTERS:
        if _CATEGORIES.get(name, Category.PRIVATE) in context.kept:
            return block
        if name not in _CATEGORIES:
            context.drop_vendor_data(block)
        return b""
    content = _join_sub_blocks(block, header_size)
    if name:
        filtered = _NESTED_FILTERS[name](content, context)
    elif filtered := filter_text(content, context.kept):
        context.captions.setdefault("Comment", filtered.decode(errors="replace"))
    if not filtered or filtered == content:
        return filtered and block
    parts = (filtered[offset : offset + 255] for offset in range(0, len(filtered), 255))
    return b"".join([block[:header_size], *(bytes([len(part)]) + part for part in parts), b"\0"])


def _join_sub_blocks(block: bytes, offset: int) -> bytes:
    parts = []
    while size := block[offset]:
        parts.append(block[offset + 1 : offset + 1 + size])
        offset += size + 1
    return b"".join(parts)
