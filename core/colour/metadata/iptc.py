"""Metadata filter for IPTC records, and for the Photoshop image resources that usually contain them."""

import struct
from collections.abc import Iterator

from .context import FilterContext
from .policy import Category, filter_text

RESOURCE_SIGNATURE = b"8BIM"
_DATASET_MARKER = 0x1C
_CHARACTER_SET, _UTF_8 = (1, 90), b"\x1b%G"
_HEADER_DATASETS = {(1, 0), _CHARACTER_SET, (2, 0)}
# The content's location, city, sub-location, province and country; then a preview image.
_PRIVATE_DATASETS = {(2, number) for number in (26, 27, 90, 92, 95, 100, 101, 200, 201, 202)}
_CAPTION_KEYWORDS = {(2, 5): "Title", (2, 80): "Author", (2, 116): "Copyright", (2, 120): "Description"}

_IPTC, _IPTC_DIGEST = 0x0404, 0x0425
_RESOURCE_CATEGORIES = {
    0x03ED: Category.SIZE,  # resolution
    0x040F: Category.COLOUR,  # ICC profile
    **dict.fromkeys((0x0409, 0x040C), Category.PRIVATE),  # thumbnails
    **dict.fromkeys((0x0422, 0x0423, 0x0424), Category.PRIVATE),  # copies of the Exif and XMP
    **dict.fromkeys((0x03E9, 0x043A, 0x043C, 0x043D, 0x043E), Category.PRIVATE),  # printers; autosave path
}


def filter_iptc(data: bytes, context: FilterContext) -> bytes:
    """Return the kept datasets, or b"" if only the header would remain."""
    datasets = [*_read_datasets(data)]
    encoding = "utf-8" if (_CHARACTER_SET, _UTF_8) in datasets else "cp1252"
    kept = []
    for key, value in datasets:
        if key in _PRIVATE_DATASETS and Category.PRIVATE not in context.kept:
            continue
        if value := filter_text(value, context.kept):
            kept.append((key, value))
    for key, keyword in _CAPTION_KEYWORDS.items():
        if values := [value.decode(encoding, "replace") for dataset_key, value in kept if dataset_key == key]:
            context.captions.setdefault(keyword, "; ".join(values))
    if all(key in _HEADER_DATASETS for key, _ in kept):
        return b""
    packed = b"".join(_pack_dataset(*dataset) for dataset in kept)
    return data if data.rstrip(b"\0") == packed.rstrip(b"\0") else packed


def filter_photoshop_resources(data: bytes, context: FilterContext) -> bytes:
    """Return the kept resources, such as IPTC, the copyright flag and clipping paths."""
    original = [*_read_resources(data)]
    kept = [
        (id, name, filter_iptc(value, context) if id == _IPTC else value)
        for id, name, value in original
        if _RESOURCE_CATEGORIES.get(id, Category.DESCRIPTION) in context.kept
    ]
    stale_ids = () if kept == original else (_IPTC_DIGEST,)
    packed = b"".join(
        RESOURCE_SIGNATURE + id.to_bytes(2) + name + len(value).to_bytes(4) + value + bytes(len(value) % 2)
        for id, name, value in kept
        if id not in stale_ids and (value or id != _IPTC)
    )
    return data if packed and data.rstrip(b"\0") == packed.rstrip(b"\0") else packed


def _read_datasets(data: bytes) -> Iterator[tuple[tuple[int, int], bytes]]:
    """Yield each (record number, dataset number) with its value."""
    offset = 0
    while offset + 5 <= len(data) and data[offset] == _DATASET_MARKER:
        record, dataset, size = struct.unpack_from(">xBBH", data, offset)
        offset += 5
        if size & 0x8000:  # the low bits give the length of the real size
            size_end = offset + (size & 0x7FFF)
            size, offset = int.from_bytes(data[offset:size_end]), size_end
        yield (record, dataset), data[offset : offset + size]
        offset += size


def _pack_dataset(key: tuple[int, int], value: bytes) -> bytes:
    size = len(value).to_bytes(2) if len(value) < 0x8000 else b"\x80\x04" + len(value).to_bytes(4)
    return bytes([_DATASET_MARKER, *key]) + size + value


def _read_resources(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield each resource's ID, its name as a padded Pascal string, and its value."""
    offset = 0
    while data.startswith(RESOURCE_SIGNATURE, offset) and offset + 12 <= len(data):
        name_end = offset + 6 + (data[offset + 6] + 2 & ~1)
        size = int.from_bytes(data[name_end : name_end + 4])
        value = data[name_end + 4 : name_end + 4 + size]
        yield int.from_bytes(data[offset + 4 : offset + 6]), data[offset + 6 : name_end], value
        offset = name_end + 4 + size + size % 2
