"""JPEG, AVIF and lossy WebP encoding, for images that must be resized or meet a size limit."""

from bisect import bisect_right
from functools import cache, partial
from io import BytesIO
from typing import Any

from PIL import Image

from ...errors import InputError
from ..metadata.writer import embed_metadata
from ..picture import Picture
from .avif_loop import write_loop_count
from .riff import iter_chunks

# By format: display name, maximum side length, and encoder quality at `looks` 0 and 100.
CODECS = {
    "jpeg": ("JPEG", 65_500, 45, 95),
    "webp": ("WebP", 16_383, 40, 95),
    "avif": ("AVIF", 32_768, 30, 85),
}


def is_lossy(data: bytes, format: str) -> bool:
    if format != "webp":
        return format in CODECS
    # A frame's sub-chunks follow its 16-byte header.
    chunk_types = (
        body[16:20] if chunk_type == b"ANMF" else chunk_type for chunk_type, body in iter_chunks(data)
    )
    return any(chunk_type in (b"VP8 ", b"ALPH") for chunk_type in chunk_types)


def encode_to_target(picture: Picture, format: str, looks: float, max_bytes: int | None) -> bytes:
    """Encode `picture` at the quality for `looks` (0–100), or at the highest that fits `max_bytes` if set."""
    name, max_side_length, min_quality, max_quality = CODECS[format]
    height, width = picture.frames[0].shape[:2]
    if max(width, height) > max_side_length:
        raise InputError("image.too_wide", format=name, limit=max_side_length, width=width, height=height)
    encode = cache(partial(_encode_at_quality, picture, format))
    quality = max_quality if max_bytes else round(min_quality + (max_quality - min_quality) * looks / 100)
    if not max_bytes or len(encode(quality)) <= max_bytes:
        return encode(quality)
    if (min_bytes := len(encode(min_quality))) > max_bytes:
        raise InputError("image.lossy_cannot_fit", format=name, smallest=min_bytes, limit=max_bytes)
    qualities = range(min_quality + 1, quality)
    return encode(min_quality + bisect_right(qualities, max_bytes, key=lambda value: len(encode(value))))


def _encode_at_quality(picture: Picture, format: str, quality: int) -> bytes:
    first, *rest = map(Image.fromarray, picture.frames)
    save_options: dict[str, Any] = {}
    if format == "jpeg":
        dpi = picture.dpi if picture.dpi and max(picture.dpi) < 0xFFFF else (0, 0)
        save_options = {"optimize": True, "dpi": dpi}
    elif rest:
        durations = [*map(round, picture.durations)]
        save_options = {"save_all": True, "append_images": rest, "duration": durations, "loop": picture.loop}
    metadata = picture.metadata
    save_options |= {"icc_profile": metadata.profile, "exif": metadata.exif, "xmp": metadata.xmp}
    first.save(file := BytesIO(), format, quality=quality, **save_options)
    data = embed_metadata(file.getvalue(), format, metadata)
    return write_loop_count(data, picture.loop) if format == "avif" and rest and picture.loop else data
