"""Parser for the boxes and items of the ISO base media file format, which AVIF and HEIC use."""

from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple


class Box(NamedTuple):
    type: bytes
    start: int
    body: int  # the offset after its header
    end: int


class Item(NamedTuple):
    type: bytes
    content_type: bytes  # of a "mime" item
    extents: list[tuple[int, int]]  # the file offset and size of each extent


def read_boxes(data: bytes, start: int, end: int) -> Iterator[Box]:
    """Yield the boxes between the offsets `start` and `end`, stopping at the first invalid header."""
    while start + 8 <= end:
        size, type, body = int.from_bytes(data[start : start + 4]), data[start + 4 : start + 8], start + 8
        if size == 1:
            size, body = int.from_bytes(data[body : body + 8]), body + 8
        box_end = start + size if size else end
        if not body <= box_end <= end and type != b"mdat":  # decoders accept a wrong mdat size
            return
        yield Box(type, start, body, min(box_end, end))
        start = max(box_end, body)


def read_items(data: bytes, meta_boxes: dict[bytes, Box]) -> Iterator[Item]:
    """Yield the items that are stored in this file. `meta_boxes` are the children of a `meta` box."""
    info, descriptions = meta_boxes[b"iinf"], {}
    for entry in read_boxes(data, info.body + (8 if data[info.body] else 6), info.end):
        id_end = entry.body + (8 if data[entry.body] > 2 else 6)
        _, content_type, *_ = (data[id_end + 6 : entry.end] + b"\0").split(b"\0", 2)
        descriptions[int.from_bytes(data[entry.body + 4 : id_end])] = (
            data[id_end + 2 : id_end + 6],
            content_type,
        )
    for id, extents in _read_locations(data, meta_boxes):
        yield Item(*descriptions.get(id, (b"", b"")), extents)


def _read_locations(data: bytes, meta_boxes: dict[bytes, Box]) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    table = BytesIO(data[meta_boxes[b"iloc"].body : meta_boxes[b"iloc"].end])

    def read_integer(size: int) -> int:
        if len(field := table.read(size)) < size:
            raise ValueError("the iloc box is truncated")
        return int.from_bytes(field)

    version = read_integer(4) >> 24
    offset_size, length_size = divmod(read_integer(1), 16)
    base_size, index_size = divmod(read_integer(1), 16)
    id_size = 4 if version == 2 else 2
    for _ in range(read_integer(id_size)):
        id, method, is_external = read_integer(id_size), version and read_integer(2) & 15, read_integer(2)
        base, extents = read_integer(base_size) + (meta_boxes[b"idat"].body if method == 1 else 0), []
        for _ in range(min(read_integer(2), 0xFFFF if offset_size + length_size else 1)):
            read_integer(index_size if version else 0)
            offset = min(base + read_integer(offset_size), len(data))
            extents.append((offset, min(read_integer(length_size) or len(data), len(data) - offset)))
        if method < 2 and not is_external:  # method 2 refers to another item's bytes
            yield id, extents
