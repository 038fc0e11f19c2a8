"""Metadata filter for TIFF files and Exif blocks. A TIFF's metadata is overwritten in place."""

import struct
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base as Tag

from .context import FilterContext
from .edits import Edit, apply_edits
from .exif import PREFIX, filter_entries, rebuild_exif
from .ifd import ASCII, Directory, IfdCodec
from .policy import Category

_PHOTOSHOP_LAYERS = 0x935C
_MIN_DISTINCTIVE_LENGTH, _MAX_SEARCHED_TEXTS = 8, 64
# The tags of the offsets and the sizes of compressed pixels.
_PIXEL_DATA_TAGS = (
    (Tag.StripOffsets, Tag.StripByteCounts),
    (Tag.TileOffsets, Tag.TileByteCounts),
    (Tag.JpegIFOffset, Tag.JpegIFByteCount),
)


def filter_file(data: bytes, context: FilterContext) -> bytes:
    """Return the filtered file. Unlisted tags are kept, since they may describe the pixel data."""
    if context.keeps_encoding:
        return _overwrite_tags(data, context, Category.ENCODING)
    context.exif = rebuild_exif(data, context, Category.ENCODING)
    tags = {entry.tag for entry in IfdCodec(data).read_directories()[0].entries}
    context.has_auxiliary_data = bool(tags & {_PHOTOSHOP_LAYERS, Tag.SubIFDs})
    return b""


def filter_exif(block: bytes, context: FilterContext) -> bytes:
    """Return an Exif `block`, with its prefix if it had one, or b"" if no tag is kept."""
    data = block.removeprefix(PREFIX)
    try:
        if Category.PRIVATE in context.kept:  # a maker note must not move, since it may hold offsets
            filtered = _overwrite_tags(data, context, Category.PRIVATE)
        else:
            filtered = rebuild_exif(data, context)
            if len(filtered) >= len(data) and _overwrite_tags(data, context, Category.PRIVATE) == data:
                filtered = data
    except KeyError, ValueError, struct.error:  # viewers ignore a corrupt block
        return b""
    context.exif = context.exif or filtered
    return filtered and block[: len(block) - len(data)] + filtered


def _overwrite_tags(data: bytes, context: FilterContext, default: Category) -> bytes:
    codec, edits = IfdCodec(data), list[Edit]()
    value_spans: list[tuple[int, int]] = []
    removed_texts = Counter[bytes]()  # some writers leave copies of a value that no directory refers to
    pixel_spans: list[NDArray[np.int64]] = []

    def erase_directory(directory: Directory) -> None:
        edits.append(Edit(directory.offset, directory.size))
        for entry in directory.entries:
            if entry.offset is not None and entry.value:
                edits.append(Edit(entry.offset, len(entry.value)))
            for child in entry.children:
                erase_directory(child)

    def filter_directory(directory: Directory, default: Category) -> None:
        entries = []
        for entry, kept in filter_entries(directory, codec, context, default):
            if entry.offset is not None and entry.value:
                if kept is entry:
                    value_spans.append((entry.offset, len(entry.value)))
                else:
                    content = b"" if kept is None or codec.is_inline(kept) else bytes(kept.value or b"")
                    edits.append(Edit(entry.offset, len(entry.value), content))
                    if entry.type == ASCII and len(entry.value) >= _MIN_DISTINCTIVE_LENGTH:
                        removed_texts[bytes(entry.value)] += 1
            for child in entry.children:
                if kept is None:
                    erase_directory(child)
                else:
                    filter_directory(child, default if entry.tag == Tag.SubIFDs else Category.PRIVATE)
            if kept is not None:
                entries.append(kept)
        pixel_spans.extend(_read_pixel_spans(directory, codec))
        if tuple(entries) == directory.entries:
            value_spans.append((directory.offset, directory.size))
        else:
            edits.append(
                Edit(directory.offset, directory.size, codec.pack_table(entries, directory.next_offset))
            )

    for directory in codec.read_directories():
        filter_directory(directory, default)
    protected_spans = np.vstack([np.array(value_spans, np.int64).reshape(-1, 2), *pixel_spans])
    texts = [text for text, _ in removed_texts.most_common(_MAX_SEARCHED_TEXTS)]
    return apply_edits(data, [*dict.fromkeys(edits)], protected_spans, texts)  # pages may share a value


def _read_pixel_spans(directory: Directory, codec: IfdCodec) -> Iterator[NDArray[np.int64]]:
    entries = {entry.tag: entry for entry in directory.entries}
    for offsets_tag, sizes_tag in _PIXEL_DATA_TAGS:
        if offsets_tag in entries and sizes_tag in entries:
            offsets, sizes = (
                codec.read_integers(entries[offsets_tag]),
                codec.read_integers(entries[sizes_tag]),
            )
            yield np.column_stack([offsets[: len(sizes)], sizes[: len(offsets)]])
