"""Metadata filter for a JPEG's primary image and its secondary images, such as gain maps and stereo views."""

import re
import struct
from typing import NamedTuple

from ..formats.lazy_image import check_size_limits
from .context import FilterContext
from .ifd import IfdCodec
from .jpeg_segments import MPF_PREFIX, Segment, filter_segments, read_segments

_NEXT_IMAGE = re.compile(rb"\0*+(?=\xff\xd8\xff)")
_FINAL_PADDING = re.compile(rb"\0*+\Z")
_START_OF_IMAGE = b"\xff\xd8\xff"
_MPF_ENTRIES_TAG = 0xB002
_MPF_PREVIEW_TYPES = range(0x010001, 0x010006)


class MpfEntry(NamedTuple):
    """An image in the multi-picture index."""

    position: int  # of the entry, in its segment's payload
    type: int
    size: int
    offset: int  # from the end of `MPF_PREFIX`; 0 for the primary image


def filter_file(data: bytes, context: FilterContext) -> bytes:
    """Return the filtered file. Secondary images keep their sizes, which the primary's XMP may list."""
    segments, primary_end = read_segments(data, 0)
    origin, entries = _read_mpf_index(segments)
    starts = {origin + entry.offset: entry.type for entry in entries if entry.offset}
    starts = {start: type for start, type in starts.items() if data.startswith(_START_OF_IMAGE, start)}
    secondary_images = _filter_secondary_images(data, primary_end, sorted(starts), context)
    if starts and all(starts.get(start, 0) in _MPF_PREVIEW_TYPES for start in secondary_images):
        segments = [segment for segment in segments if not segment.has_prefix(MPF_PREFIX)]
        secondary_images, entries = {}, []
    context.has_auxiliary_data |= bool(secondary_images)

    segments = filter_segments(segments, context)
    primary = bytearray().join(segment.to_bytes() for segment in segments)
    new_origin, _ = _read_mpf_index(segments)
    removed_byte_count = primary_end - len(primary)
    order = "<" if data.startswith(b"II", origin) else ">"
    for entry in entries:
        size = entry.size if entry.offset else max(entry.size - removed_byte_count, 0)
        offset = entry.offset and max(entry.offset + origin - new_origin - removed_byte_count, 0)
        struct.pack_into(f"{order}II", primary, new_origin + entry.position + 4, size, offset)
    return b"".join([primary, *secondary_images.values()])


def embed_blocks(data: bytes, segments: bytes) -> bytes:
    """Insert encoded `segments` after the JFIF header that Pillow writes."""
    header_end = 4 + int.from_bytes(data[4:6])
    return data[:header_end] + segments + data[header_end:]


def _read_mpf_index(segments: list[Segment]) -> tuple[int, list[MpfEntry]]:
    """Return the file offset to which the MPF index's offsets are relative, and its entries."""
    index = next((index for index, segment in enumerate(segments) if segment.has_prefix(MPF_PREFIX)), None)
    if index is None:
        return 0, []
    origin = sum(len(segment.to_bytes()) for segment in segments[:index]) + 4 + len(MPF_PREFIX)
    codec, entries = IfdCodec(segments[index].payload.removeprefix(MPF_PREFIX)), []
    for field in codec.read_directories()[0].entries:
        if field.tag == _MPF_ENTRIES_TAG and field.offset and field.value:
            for entry_index, (flags, size, offset) in enumerate(
                struct.iter_unpack(f"{codec.endianness}III4x", field.value)
            ):
                entries.append(MpfEntry(field.offset + 16 * entry_index, flags & 0xFFFFFF, size, offset))
    return origin, entries


def _filter_secondary_images(
    data: bytes, position: int, indexed_starts: list[int], context: FilterContext
) -> dict[int, bytes]:
    """Return the filtered images from `position` on, by offset. Each is padded to preserve its offset."""
    images = dict[int, bytes]()
    while True:
        adjacent = _NEXT_IMAGE.match(data, position)
        indexed_start = next((offset for offset in indexed_starts if offset >= position), None)
        start = adjacent.end() if adjacent else indexed_start
        context.drop_trailer(data[position:start])
        if start is None:
            return images
        check_size_limits(0, len(images))
        segments, end = read_segments(data, start)
        image_context = FilterContext(context.kept)
        original = data[start:end]
        image = b"".join(segment.to_bytes() for segment in filter_segments(segments, image_context))
        if len(image) > len(original):
            raise ValueError(f"no room for the image at offset {start}")
        if image != original:
            context.changed_images.append((original, image))
        context.has_attachment |= image_context.has_attachment
        end = len(data) if _FINAL_PADDING.match(data, end) else end
        images[start] = bytes(start - position) + image.ljust(end - start, b"\0")
        position = end
