"""Reading and writing of TIFF image file directories (IFDs), which Exif also uses.

Values remain raw bytes. Pillow's `Exif` would change their types, and replace non-ASCII text with "?".
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base as Tag

ASCII, LONG = 2, 4
POINTER_TAGS = (Tag.SubIFDs, Tag.ExifOffset, Tag.GPSInfo, Tag.ExifInteroperabilityOffset)
_TYPE_SIZES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 129: 1}
_TYPE_SIZES |= {16: 8, 17: 8, 18: 8}  # BigTIFF's


@dataclass(frozen=True)
class Entry:
    tag: int
    type: int
    count: int
    field: bytes  # the value if it fits, or else its offset
    value: bytes | memoryview | None  # None if the type is unknown, or the value lies outside the data
    offset: int | None = None  # of a value that does not fit in `field`
    children: tuple[Directory, ...] = ()

    def with_value(self, value: bytes, padding: bytes) -> Entry:
        """Return a copy with `value`, padded with `padding` to a multiple of the type's size."""
        count = -(-len(value) // _TYPE_SIZES[self.type])
        return replace(self, count=count, value=value.ljust(count * _TYPE_SIZES[self.type], padding))


@dataclass(frozen=True)
class Directory:
    offset: int
    size: int
    entries: tuple[Entry, ...]
    next_offset: int


class IfdCodec:
    """Reads and writes directories in the byte order and offset size of `data`."""

    def __init__(self, data: bytes, byte_order: bytes | None = None) -> None:
        """Use `byte_order` (b"II" or b"MM") if `data` has no TIFF header."""
        self.data, self.endianness = memoryview(data), {b"II": "<", b"MM": ">"}[byte_order or data[:2]]
        is_big_tiff = byte_order is None and b"+" in data[2:4]
        self._count_struct, self._offset_struct, self._entry_struct = (
            struct.Struct(self.endianness + layout)
            for layout in (("Q", "Q", "HHQ8s") if is_big_tiff else ("H", "I", "HHI4s"))
        )
        self._visited_offsets = {0}
        self._value_spans: set[tuple[int, int]] = set()
        self._remaining_budget = 2 * len(data)  # overlapping directories and values would take quadratic time

    def read_directories(self, offset: int | None = None) -> list[Directory]:
        """Return the chain that starts at `offset`, by default at the header's first directory."""
        if offset is None:
            (offset,) = self._offset_struct.unpack_from(self.data, self._offset_struct.size)
        directories = []
        while directory := self.read_directory(offset):
            directories.append(directory)
            offset = directory.next_offset
        return directories

    def read_directory(self, offset: int) -> Directory | None:
        """Return None if there is no directory at `offset`, or it has been read already."""
        start = offset + self._count_struct.size
        if offset in self._visited_offsets or start > len(self.data):
            return None
        self._visited_offsets.add(offset)
        count = min(
            self._count_struct.unpack_from(self.data, offset)[0],
            (len(self.data) - start) // self._entry_struct.size,
        )
        end = start + count * self._entry_struct.size
        self._spend_budget(end - start)
        rows = list(self._entry_struct.iter_unpack(self.data[start:end]))
        if 2 * sum(row[1] in _TYPE_SIZES for row in rows) < count:  # a stale pointer into other data
            return None
        next_pointer = bytes(self.data[end : end + self._offset_struct.size])
        (next_offset,) = self._offset_struct.unpack(next_pointer.ljust(self._offset_struct.size, b"\0"))
        entries = tuple(self._read_entry(*row) for row in rows)
        return Directory(offset, end + len(next_pointer) - offset, entries, next_offset)

    def read_integers(self, entry: Entry) -> NDArray[np.int64]:
        if entry.value is None:
            return np.empty(0, np.int64)
        return np.frombuffer(entry.value, f"{self.endianness}u{_TYPE_SIZES[entry.type]}").astype(np.int64)

    def pack_table(self, entries: Sequence[Entry], next_offset: int = 0) -> bytes:
        """Return a directory's table. Values that do not fit in it are not included."""
        rows = (
            self._entry_struct.pack(entry.tag, entry.type, entry.count, self._pack_field(entry))
            for entry in entries
        )
        return b"".join([self._count_struct.pack(len(entries)), *rows, self._offset_struct.pack(next_offset)])

    def pack_directory(self, entries: Sequence[Entry], offset: int) -> bytes:
        """Return a table followed by its values and child directories, to be stored at `offset`."""
        rows_size = len(entries) * self._entry_struct.size
        start = offset + self._count_struct.size + rows_size + self._offset_struct.size
        values, positioned_entries = bytearray(), []
        for entry in entries:
            if entry.children or not self.is_inline(entry):
                values += bytes(len(values) % 2)  # offsets are even
            value_offset = start + len(values)
            if entry.children:
                entry = replace(entry, type=LONG, count=1, value=self._offset_struct.pack(value_offset))
                values += self.pack_directory(entry.children[0].entries, value_offset)
            elif entry.value is not None and not self.is_inline(entry):
                entry = replace(entry, offset=value_offset)
                values += entry.value or b""
            positioned_entries.append(entry)
        return self.pack_table(positioned_entries) + values

    def is_inline(self, entry: Entry) -> bool:
        return entry.value is None or len(entry.value) <= self._offset_struct.size

    def _pack_field(self, entry: Entry) -> bytes:
        if not self.is_inline(entry):
            return self._offset_struct.pack(entry.offset)
        return entry.field if entry.value is None else bytes(entry.value)

    def _read_entry(self, tag: int, type: int, count: int, field: bytes) -> Entry:
        size, (offset,) = count * _TYPE_SIZES.get(type, 0), self._offset_struct.unpack(field)
        if not size or (size > len(field) and offset + size > len(self.data)):
            return Entry(tag, type, count, field, None)
        if size <= len(field):
            entry = Entry(tag, type, count, field, field[:size])
        else:
            entry = Entry(tag, type, count, field, self.data[offset : offset + size], offset)
            if (offset, size) not in self._value_spans:
                self._value_spans.add((offset, size))
                self._spend_budget(size)
        if tag not in POINTER_TAGS:
            return entry
        offsets = self.read_integers(entry).tolist()
        if tag == Tag.SubIFDs:
            children = tuple(child for start in offsets for child in self.read_directories(start))
            return replace(entry, children=children)
        return replace(entry, children=tuple(filter(None, map(self.read_directory, offsets[:1]))))

    def _spend_budget(self, byte_count: int) -> None:
        self._remaining_budget -= byte_count
        if self._remaining_budget < 0:
            raise ValueError("TIFF directories or their values overlap")
