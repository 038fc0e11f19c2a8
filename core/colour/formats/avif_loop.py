"""The loop count of an animated AVIF, which Pillow neither reads nor writes.

If the edit list repeats, the count is the track's duration divided by the edit list's.
"""

import struct
from collections.abc import Iterator

from .isobmff import Box, read_boxes

_REPEAT_FLAG = 1  # of the edit list
# By box type and version: the duration's offset in the body, and its struct format. All bits set is infinite.
_DURATION_FIELDS = {
    b"mvhd": ((16, ">i"), (24, ">q")),
    b"tkhd": ((20, ">i"), (28, ">q")),
    b"elst": ((8, ">I"), (8, ">Q")),
}


def read_loop_count(data: bytes) -> int:
    """Return the total number of plays, or 0 for an infinite loop."""
    boxes = {box.type: box for box in reversed([*_find_boxes(data, 0, len(data))])}
    if not {b"tkhd", b"elst"} <= boxes.keys():
        return 0
    if not data[boxes[b"elst"].body + 3] & _REPEAT_FLAG:
        return 1
    track_duration, loop_duration = _read_duration(data, boxes[b"tkhd"]), _read_duration(data, boxes[b"elst"])
    return min(-(-track_duration // loop_duration), 0xFFFF) if track_duration > 0 and loop_duration else 0


def write_loop_count(data: bytes, loop_count: int) -> bytes:
    """Return `data`, an infinitely looping AVIF from Pillow, set to play `loop_count` times."""
    result, boxes = bytearray(data), [*_find_boxes(data, 0, len(data))]
    loop_duration = next(_read_duration(data, box) for box in boxes if box.type == b"elst")
    for box in boxes:
        if box.type != b"elst":
            offset, layout = _DURATION_FIELDS[box.type][data[box.body]]
            struct.pack_into(layout, result, box.body + offset, loop_duration * loop_count)
        elif loop_count == 1:
            result[box.body + 3] &= ~_REPEAT_FLAG
    return bytes(result)


def _read_duration(data: bytes, box: Box) -> int:
    offset, layout = _DURATION_FIELDS[box.type][data[box.body]]
    return struct.unpack_from(layout, data, box.body + offset)[0]


def _find_boxes(data: bytes, start: int, end: int) -> Iterator[Box]:
    for box in read_boxes(data, start, end):
        if box.type in _DURATION_FIELDS:
            yield box
        elif box.type in (b"moov", b"trak", b"edts"):
            yield from _find_boxes(data, box.body, box.end)
