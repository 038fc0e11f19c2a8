"""Metadata filter for the segments of one JPEG image."""

import hashlib
import re
import struct
from typing import NamedTuple

from .context import FilterContext
from .exif import PREFIX as EXIF_PREFIX
from .iptc import filter_photoshop_resources
from .policy import Category, filter_text
from .tiff import filter_exif
from .xmp import filter_packet, filter_xmp

MPF_PREFIX = b"MPF\0"  # the multi-picture index
_APP0, _APP1, _APP13, _APP15, _COMMENT, _END_OF_IMAGE = 0xE0, 0xE1, 0xED, 0xEF, 0xFE, 0xD9
_MARKER = re.compile(rb"\xff[^\0\x01\xd0-\xd8\xff]")  # of a segment; the others occur in the scan data
_MAX_PAYLOAD_BYTES = 65_533

_XMP_PREFIX = b"http://ns.adobe.com/xap/1.0/\0"
_XMP_PREFIXES = (_XMP_PREFIX, b"XMP\0://ns.adobe.com/xap/1.0/\0")  # as some old writers spell it
_EXTENDED_XMP_PREFIX = b"http://ns.adobe.com/xmp/extension/\0"
# The prefix, the packet's MD5 digest and size, and this part's offset.
_EXTENDED_XMP_HEADER = struct.Struct(f">{len(_EXTENDED_XMP_PREFIX)}s32sII")
_PHOTOSHOP_PREFIX = b"Photoshop 3.0\0"
_DECODER_SEGMENTS = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe", MPF_PREFIX)
# Parameters of ISO and Apple gain maps, JPEG-HDR, and a side-by-side stereo pair.
_RENDERING_SEGMENTS = (b"urn:iso:std:iso:ts:21496", b"AROT", b"HDR_RI", b"_JPSJPS_")
_PREVIEW_SEGMENTS = (b"JFXX\0", b"FPXR\0")


class Segment(NamedTuple):
    marker: int | None  # None for a run of tables and scan data, which is never edited
    payload: bytes

    def has_prefix(self, prefix: bytes | tuple[bytes, ...]) -> bool:
        """Return whether this is an application segment whose identifier is `prefix`."""
        return self.marker not in (None, _COMMENT) and self.payload.startswith(prefix)

    def to_bytes(self) -> bytes:
        if self.marker is None:
            return self.payload
        return struct.pack(">BBH", 0xFF, self.marker, len(self.payload) + 2) + self.payload


def read_segments(data: bytes, start: int) -> tuple[list[Segment], int]:
    """Return the segments of the image at `start`, and the offset of its end."""
    segments, position = list[Segment](), start
    while (match := _MARKER.search(data, position)) and (marker := match[0][1]) != _END_OF_IMAGE:
        position = match.end() + max(int.from_bytes(data[match.end() : match.end() + 2]), 2)
        if _APP0 <= marker <= _APP15 or marker == _COMMENT:
            segments += (
                Segment(None, data[start : match.start()]),
                Segment(marker, data[match.end() + 2 : position]),
            )
            start = position
    end = match.end() if match else len(data)
    return [*segments, Segment(None, data[start:end])], end


def filter_segments(segments: list[Segment], context: FilterContext) -> list[Segment]:
    kept, vendor_payloads = [], []
    for segment in _filter_extended_xmp(_filter_photoshop_segments(segments, context), context):
        if segment.marker is None or segment.has_prefix(_DECODER_SEGMENTS):
            kept.append(segment)
        elif payload := _filter_payload(segment.marker, segment.payload, context):
            kept.append(Segment(segment.marker, payload))
            context.leading_blocks.append(kept[-1].to_bytes())
        elif payload is None:
            vendor_payloads.append(segment.payload)
    context.drop_vendor_data(b"".join(vendor_payloads))
    return kept


def _filter_payload(marker: int, payload: bytes, context: FilterContext) -> bytes | None:
    """Return what is kept of a metadata segment, or None if it is undocumented vendor data."""
    if marker == _COMMENT:
        if text := filter_text(payload, context.kept):
            context.captions.setdefault("Comment", text.decode(errors="replace").strip("\0"))
        return text
    if payload.startswith(EXIF_PREFIX):
        return filter_exif(payload, context)
    if payload.startswith(_XMP_PREFIXES):
        packet = filter_xmp(payload[len(_XMP_PREFIX) :], context)
        return packet and payload[: len(_XMP_PREFIX)] + packet
    if payload.startswith((_EXTENDED_XMP_PREFIX, _PHOTOSHOP_PREFIX)):  # filtered already
        return payload
    if payload.startswith(_RENDERING_SEGMENTS):
        return payload if context.keeps_encoding else b""
    if payload.startswith(b"Ducky"):  # Save for Web's copyright and comment
        return payload if Category.DESCRIPTION in context.kept else b""
    if payload.startswith(_PREVIEW_SEGMENTS) or payload[12:16] == b"jumb":  # or C2PA
        return b""
    return payload if Category.PRIVATE in context.kept else None


def _filter_photoshop_segments(segments: list[Segment], context: FilterContext) -> list[Segment]:
    """Filter the Photoshop image resources, which may span several segments."""
    if not (payloads := _get_payloads(segments, _PHOTOSHOP_PREFIX)):
        return segments
    resources = b"".join(payload.removeprefix(_PHOTOSHOP_PREFIX) for payload in payloads)
    if (filtered := filter_photoshop_resources(resources, context)) == resources:
        return segments
    parts = _split_block(filtered, len(_PHOTOSHOP_PREFIX))
    return _replace_segments(
        segments, _PHOTOSHOP_PREFIX, [Segment(_APP13, _PHOTOSHOP_PREFIX + part) for _, part in parts]
    )


def _filter_extended_xmp(segments: list[Segment], context: FilterContext) -> list[Segment]:
    """Filter the extended XMP packet, which spans several segments, and update its MD5 in the main packet."""
    header = _EXTENDED_XMP_HEADER
    payloads = sorted(_get_payloads(segments, _EXTENDED_XMP_PREFIX), key=header.unpack_from)
    packet = b"".join(payload[header.size :] for payload in payloads)
    if not payloads or (filtered := filter_packet(packet, context.kept)) == packet:
        return segments
    old_digest = header.unpack_from(payloads[0])[1]
    digest = hashlib.md5(filtered, usedforsecurity=False).hexdigest().upper().encode()
    replacements = [
        Segment(_APP1, header.pack(_EXTENDED_XMP_PREFIX, digest, len(filtered), offset) + part)
        for offset, part in _split_block(filtered, header.size)
    ]
    return [
        Segment(marker, payload.replace(old_digest, digest) if payload.startswith(_XMP_PREFIX) else payload)
        for marker, payload in _replace_segments(segments, _EXTENDED_XMP_PREFIX, replacements)
    ]


def _get_payloads(segments: list[Segment], prefix: bytes) -> list[bytes]:
    return [segment.payload for segment in segments if segment.has_prefix(prefix)]


def _replace_segments(segments: list[Segment], prefix: bytes, replacements: list[Segment]) -> list[Segment]:
    first = next(index for index, segment in enumerate(segments) if segment.has_prefix(prefix))
    return [
        *segments[:first],
        *replacements,
        *(segment for segment in segments[first:] if not segment.has_prefix(prefix)),
    ]


def _split_block(block: bytes, header_size: int) -> list[tuple[int, bytes]]:
    """Return the offset and bytes of each part that fits in a segment."""
    size = _MAX_PAYLOAD_BYTES - header_size
    return [(offset, block[offset : offset + size]) for offset in range(0, len(block), size)]
