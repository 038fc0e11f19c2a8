"""Filtering of TIFF directory tags, and rebuilding of an Exif block from those that are kept."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import replace

from PIL.ExifTags import Base as Tag

from .context import FilterContext
from .exif_tags import categorise_tag
from .ifd import ASCII, Directory, Entry, IfdCodec
from .iptc import filter_iptc, filter_photoshop_resources
from .policy import Category, filter_text
from .xmp import filter_xmp

PREFIX = b"Exif\0\0"
_HEADERS = {"<": b"II*\0\x08\0\0\0", ">": b"MM\0*\0\0\0\x08"}
_NESTED_FILTERS: dict[int, Callable[[bytes, FilterContext], bytes]] = {
    Tag.XMLPacket: filter_xmp,
    Tag.IPTCNAA: filter_iptc,
    Tag.ImageResources: filter_photoshop_resources,
}
_CAPTION_KEYWORDS: dict[int, str] = {
    Tag.Artist: "Author",
    Tag.Copyright: "Copyright",
    Tag.ImageDescription: "Description",
}
_APPLE_SIGNATURE, _APPLE_HEADER_SIZE = b"Apple iOS\0", 14
_APPLE_CATEGORIES = {
    0x11: Category.DESCRIPTION,  # pairs a Live Photo with its video file
    0x21: Category.ENCODING,  # HDR headroom, which the gain map requires
    0x30: Category.ENCODING,  # HDR gain, likewise
}


def rebuild_exif(data: bytes, context: FilterContext, default: Category = Category.PRIVATE) -> bytes:
    """Return a new Exif block with the kept tags of the first directory of `data`, or b"" if there are none.

    `default` is the category of that directory's unlisted tags. A thumbnail is not kept.
    """
    codec = IfdCodec(data)
    directories = codec.read_directories()
    entries = _prune_directory(directories[0], codec, context, default) if directories else ()
    header = _HEADERS[codec.endianness]
    return header + IfdCodec(header).pack_directory(entries, len(header)) if entries else b""


def read_captions(exif: bytes) -> dict[str, str]:
    """Return the creator, copyright and description in an Exif block, by PNG keyword."""
    entries = IfdCodec(exif).read_directories()[0].entries if exif else ()
    return {
        _CAPTION_KEYWORDS[entry.tag]: text
        for entry in entries
        if entry.tag in _CAPTION_KEYWORDS
        and (text := str(entry.value or b"", "utf-8", "replace").strip("\0 "))
    }


def filter_entries(
    directory: Directory, codec: IfdCodec, context: FilterContext, default: Category
) -> Iterator[tuple[Entry, Entry | None]]:
    """Yield each entry with its filtered version, or with None if it is removed. Does not recurse."""
    has_device_name = any(entry.tag in (Tag.Make, Tag.Model) for entry in directory.entries)
    for entry in directory.entries:
        value, category = entry.value, categorise_tag(entry.tag, default)
        if entry.tag in (Tag.ExifOffset, Tag.ExifInteroperabilityOffset):
            yield entry, entry if entry.children else None
            continue
        if entry.tag == Tag.Software and has_device_name:  # it is then the firmware's version
            category = Category.PRIVATE
        if entry.tag == Tag.PageName and {*b"/\\"} & {*(value or b"")}:  # otherwise it is a layer name
            category = Category.PRIVATE

        if value is None:
            yield entry, entry if category in context.kept else None
            continue
        if entry.tag in _NESTED_FILTERS:
            value = _NESTED_FILTERS[entry.tag](bytes(value), context)
        elif category not in context.kept:
            value = _filter_maker_note(bytes(value), context) if entry.tag == Tag.MakerNote else b""
        elif Category.DESCRIPTION in context.kept:
            value = _remove_paths(entry, codec, context.kept)
        if not value:
            yield entry, None
        elif value is entry.value or value == entry.value:
            yield entry, entry
        else:
            padding = b" " if entry.tag == Tag.XMLPacket else b"\0"
            yield entry, entry.with_value(bytes(value), padding)


def _prune_directory(
    directory: Directory, codec: IfdCodec, context: FilterContext, default: Category
) -> tuple[Entry, ...]:
    entries = {}
    for _, entry in filter_entries(directory, codec, context, default):
        if (
            entry is None
            or entry.value is None
            or (entry.tag in _NESTED_FILTERS and not context.keeps_encoding)
        ):
            continue
        if entry.children:
            child = entry.children[0]
            if not (child_entries := _prune_directory(child, codec, context, Category.PRIVATE)):
                continue
            entry = replace(entry, children=(replace(child, entries=child_entries),))
        entries[entry.tag] = entry
    return tuple(entries.values())


def _remove_paths(entry: Entry, codec: IfdCodec, kept: Category) -> bytes | memoryview:
    value = entry.value or b""
    if entry.type == ASCII:
        return filter_text(bytes(value), kept)
    if Tag.XPTitle <= entry.tag <= Tag.XPSubject:
        return filter_text(bytes(value), kept, "utf-16-le")
    if entry.tag == Tag.UserComment:  # the first 8 bytes identify the encoding
        utf_16_encoding = "utf-16-le" if codec.endianness == "<" else "utf-16-be"
        text = filter_text(bytes(value[8:]), kept, utf_16_encoding if value[:7] == b"UNICODE" else "latin-1")
        return text and bytes(value[:8]) + text
    return value


def _filter_maker_note(note: bytes, context: FilterContext) -> bytes:
    """Return an Apple maker note with only its kept keys, or b"" for any other maker note."""
    if not note.startswith(_APPLE_SIGNATURE):
        return b""
    try:
        codec = IfdCodec(note, note[_APPLE_HEADER_SIZE - 2 : _APPLE_HEADER_SIZE])
        directory = codec.read_directory(_APPLE_HEADER_SIZE)
    except KeyError, ValueError, struct.error:
        return b""
    entries = [
        entry
        for entry in (directory.entries if directory else ())
        if entry.value and _APPLE_CATEGORIES.get(entry.tag, Category.PRIVATE) in context.kept
    ]
    return note[:_APPLE_HEADER_SIZE] + codec.pack_directory(entries, _APPLE_HEADER_SIZE) if entries else b""
