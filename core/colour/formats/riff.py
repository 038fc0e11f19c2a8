"""Reading and writing of the RIFF chunks of a WebP file."""

import struct
from collections.abc import Iterable, Iterator, Sequence

ANIMATED, HAS_ALPHA = 0x02, 0x10
_METADATA_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}
_HEADER_SIZE = 12


def pack_chunk(chunk_type: bytes, body: bytes) -> bytes:
    return chunk_type + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def pack_webp(chunks: Iterable[bytes]) -> bytes:
    return pack_chunk(b"RIFF", b"".join([b"WEBP", *chunks]))


def iter_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield the type and body of each chunk of the WebP file `data`."""
    offset, end = _HEADER_SIZE, min(8 + int.from_bytes(data[4:8], "little"), len(data))
    while offset + 8 <= end:
        chunk_type, length = struct.unpack_from("<4sI", data, offset)
        yield chunk_type, data[offset + 8 : offset + 8 + length]
        offset += 8 + length + length % 2


def pack_extended_header(flags: int, width: int, height: int) -> bytes:
    return pack_chunk(b"VP8X", struct.pack("<I", flags) + pack_uint24(width - 1, height - 1))


def pack_uint24(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def join_chunks(chunks: Sequence[tuple[bytes, bytes]]) -> bytes:
    """Return a WebP file of (type, body) `chunks`, clearing the VP8X flags of absent metadata."""
    (first_type, header), *rest = chunks
    if first_type == b"VP8X":
        absent_types = _METADATA_FLAGS.keys() - {chunk_type for chunk_type, _ in rest}
        header = (
            bytes([header[0] & ~sum(_METADATA_FLAGS[chunk_type] for chunk_type in absent_types)]) + header[1:]
        )
    return pack_webp(pack_chunk(*chunk) for chunk in [(first_type, header), *rest])


def insert_chunks(data: bytes, leading_chunks: bytes, trailing_chunks: bytes) -> bytes:
    """Return `data` in the extended (VP8X) format, with encoded chunks before and after its pixel data."""
    first_type, body = next(iter_chunks(data))
    chunks = data[_HEADER_SIZE:]
    if first_type == b"VP8X":
        header = pack_chunk(first_type, body)
    elif first_type == b"VP8L":
        (bits,) = struct.unpack_from("<I", body, 1)  # 14 bits each of width - 1 and height - 1, then alpha
        header = pack_extended_header(
            HAS_ALPHA * (bits >> 28 & 1), (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        )
    else:
        header = pack_extended_header(0, *(side & 0x3FFF for side in struct.unpack_from("<HH", body, 6)))
    chunks = pack_webp([leading_chunks, chunks.removeprefix(header), trailing_chunks])
    flags = bytes([header[8] | sum(_METADATA_FLAGS.values())])
    return join_chunks([(b"VP8X", flags + header[9:]), *iter_chunks(chunks)])
