"""Metadata filter for PNG ancillary chunks."""

import re
import zlib
from collections.abc import Callable

from ..formats import png_reader
from ..formats.png_writer import SIGNATURE, pack_chunk
from .context import FilterContext
from .exif import PREFIX as EXIF_PREFIX
from .exif_tags import categorise_name
from .iptc import RESOURCE_SIGNATURE, filter_iptc, filter_photoshop_resources
from .policy import Category, filter_text, is_private_name, remove_paths
from .tiff import filter_exif
from .xmp import filter_xmp

_XMP_KEYWORD, _RAW_PROFILE_PREFIX = "XML:com.adobe.xmp", "Raw profile type "
_CAPTION_KEYWORDS = {"Title", "Author", "Description", "Copyright", "License", "Comment"}
_CAPTION_KEYWORDS |= {"Disclaimer", "Warning", "Software"}
_KEYWORD_SYNONYMS = {"Artist": "Author", "Creator": "Author", "Licence": "License", "Rights": "Copyright"}
_MAX_PATH_LENGTH = 4096
_IHDR_END, _IEND = len(SIGNATURE) + 25, pack_chunk(b"IEND", b"")

_CATEGORIES = {
    # The encoder writes its own, or they describe the original samples.
    **dict.fromkeys(
        (b"IHDR", b"PLTE", b"IDAT", b"tRNS", b"acTL", b"fcTL", b"fdAT", b"sBIT", b"bKGD", b"hIST", b"sPLT"),
        Category.ENCODING,
    ),
    **dict.fromkeys(
        (*png_reader.COLOUR_CHUNKS, b"pHYs", b"iDOT", b"orNT", b"cmPP", b"fiTS"), Category.ENCODING
    ),
    b"sCAL": Category.SIZE,
    b"sTER": Category.DISPLAY,
    b"tIME": Category.DESCRIPTION,
    # Obsolete forms of Exif; Office's preview; a C2PA manifest, which is signed and so cannot be filtered.
    **dict.fromkeys((b"exIf", b"zxIf"), Category.PRIVATE),
    **dict.fromkeys((b"msOG", b"caBX", b"dSIG"), Category.PRIVATE | Category.ENCODING),
}


def filter_file(data: bytes, context: FilterContext) -> bytes:
    parts, blocks, frame_count = [SIGNATURE], context.leading_blocks, 0
    for chunk_type, view in png_reader.iter_chunks(data):
        category = _CATEGORIES.get(chunk_type, Category.DESCRIPTION)
        frame_count += chunk_type == b"fcTL"
        if chunk_type == b"IDAT":
            blocks = context.trailing_blocks
        elif chunk_type == b"fcTL" and frame_count == 1 and blocks is context.trailing_blocks:
            context.has_auxiliary_data = True  # a default image for viewers without APNG
        elif chunk_type == b"pHYs" and view[8:] == b"\0":  # an aspect ratio, with no print size
            category = Category.DISPLAY
        elif chunk_type not in _CATEGORIES and chunk_type[3:].isupper() and chunk_type != b"eXIf":
            category, context.has_auxiliary_data = Category.ENCODING, True  # flagged as unsafe to copy

        if chunk_type == b"eXIf":
            body = filter_exif(bytes(view), context) or None
        elif chunk_type in (b"tEXt", b"zTXt", b"iTXt"):
            body = _filter_text_chunk(chunk_type, bytes(view), context)
        else:
            body = bytes(view) if category in context.kept else None
        if body is not None:
            parts.append(pack_chunk(chunk_type, body))
            blocks.append(parts[-1])
    context.drop_trailer(data[png_reader.find_end(data) :])
    return b"".join([*parts, _IEND])


def encode_blocks(exif: bytes, xmp: bytes, captions: dict[str, str]) -> bytes:
    """Return the chunks that store another format's metadata."""
    texts = {keyword: text.encode() for keyword, text in captions.items()} | (
        {_XMP_KEYWORD: xmp} if xmp else {}
    )
    chunks = [pack_chunk(b"iTXt", keyword.encode() + bytes(5) + text) for keyword, text in texts.items()]
    return b"".join([pack_chunk(b"eXIf", exif) if exif else b"", *chunks])


def embed_blocks(data: bytes, leading_chunks: bytes, trailing_chunks: bytes) -> bytes:
    """Insert encoded chunks after IHDR and before IEND."""
    view = memoryview(data)
    return b"".join([view[:_IHDR_END], leading_chunks, view[_IHDR_END : -len(_IEND)], trailing_chunks, _IEND])


def _filter_text_chunk(chunk_type: bytes, body: bytes, context: FilterContext) -> bytes | None:
    """Return the chunk's new body, or None to remove it."""
    keyword, _, rest = body.partition(b"\0")
    is_compressed = chunk_type == b"zTXt" or (chunk_type == b"iTXt" and rest[:1] == b"\1")
    # iTXt has a compression flag and method, a language and a translated keyword before its text.
    stored = rest[2:].split(b"\0", 2)[-1] if chunk_type == b"iTXt" else rest[is_compressed:]
    text = context.inflate_stream(stored) if is_compressed else stored
    encoding = "utf-8" if chunk_type == b"iTXt" else "latin-1"
    filtered = _filter_text_value(keyword.decode("latin-1"), text, encoding, context)
    if not filtered:
        return None
    if filtered == text:
        return body
    return body[: len(body) - len(stored)] + (zlib.compress(filtered, 9) if is_compressed else filtered)


def _filter_text_value(keyword: str, text: bytes, encoding: str, context: FilterContext) -> bytes:
    if keyword == _XMP_KEYWORD:
        return filter_xmp(text, context)
    if keyword.startswith(_RAW_PROFILE_PREFIX):
        return _filter_raw_profile(keyword.removeprefix(_RAW_PROFILE_PREFIX).lower(), text, context)
    name = _KEYWORD_SYNONYMS.get(keyword.title(), keyword.title())
    if name in _CAPTION_KEYWORDS:
        if text := filter_text(text, context.kept):
            context.captions.setdefault(name, text.decode(encoding, "replace"))
        return text
    return text if _categorise_text(keyword, text) in context.kept else b""


def _categorise_text(keyword: str, text: bytes) -> Category:
    """Return the category of non-caption text. It may be an embedded document, so it is never edited."""
    if keyword.startswith(("exif:", "tiff:")):  # ImageMagick's copies of Exif tags
        return categorise_name(keyword.partition(":")[2])
    is_path = len(text) < _MAX_PATH_LENGTH and not remove_paths(text.decode("latin-1"))
    # The standard defines Source as the device, but a URL there is a credit.
    is_device_name = keyword in ("Model", "Camera") or (keyword == "Source" and b"://" not in text)
    return Category.PRIVATE if is_path or is_device_name or is_private_name(keyword) else Category.DESCRIPTION


def _filter_raw_profile(name: str, text: bytes, context: FilterContext) -> bytes:
    """Filter the Exif, XMP or IPTC that ImageMagick and GIMP store as a name, a size and hex digits."""
    match = re.fullmatch(rb"(\s*+[^\n]*+\n)\s*+\d++\s([\s0-9a-fA-F]*+)\0?", text)
    digits = b"".join(match[2].split()).decode() if match else ""
    profile = bytes.fromhex(digits[: len(digits) & ~1])
    filters: dict[str, Callable[[bytes, FilterContext], bytes]] = {
        "exif": filter_exif,
        "xmp": filter_xmp,
        "app1": filter_exif if profile.startswith(EXIF_PREFIX) else filter_xmp,
        "8bim": filter_photoshop_resources,
        "iptc": filter_photoshop_resources if profile.startswith(RESOURCE_SIGNATURE) else filter_iptc,
    }
    if not match or name not in filters:
        return (
            text if (Category.COLOUR if name in ("icc", "icm") else Category.PRIVATE) in context.kept else b""
        )
    filtered = filters[name](profile, context)
    if filtered == profile:
        return text
    return filtered and b"%s%8d\n%s\n" % (match[1], len(filtered), filtered.hex("\n", -36).encode())
