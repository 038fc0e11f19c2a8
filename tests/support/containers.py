"""Builders for image files with chunks, segments and boxes that Pillow does not write."""

import struct
import zlib

from PIL import Image

from core.colour.formats.icc import build_profile
from tests.support.images import PHOTO, encode_image

LOCATION = b"+48.8584+002.2945/"
P3_PROFILE = build_profile([(0.680, 0.320), (0.265, 0.690), (0.150, 0.060)], (0.3127, 0.3290))
# A photo next to two Display P3 reds that both clip to the same sRGB colour.
TWO_REDS = Image.new("RGB", (360, 240), (255, 0, 0))
TWO_REDS.paste((241, 0, 0), (240, 0, 360, 240))
TWO_REDS.paste(PHOTO)


def pack_chunk(type, body):
    return struct.pack(">I", len(body)) + type + body + struct.pack(">I", zlib.crc32(type + body))


def make_png(image, *chunks, **options):
    """Encode `image` as PNG, with the (type, body) pairs `chunks` inserted after IHDR."""
    data = encode_image(image, "PNG", **options)
    return data[:33] + b"".join(pack_chunk(*pair) for pair in chunks) + data[33:]


def pack_box(type, body):
    return struct.pack(">I", len(body) + 8) + type + body


def pack_segment(marker, payload):
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload


def insert_segments(jpeg, *segments):
    """Insert (marker, payload) `segments` after the JFIF header."""
    return jpeg[:20] + b"".join(pack_segment(*pair) for pair in segments) + jpeg[20:]


def make_xmp(attributes="", elements="", **namespaces):
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in namespaces.items())
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" {declarations} {attributes}>{elements}</rdf:Description>'
        "</rdf:RDF></x:xmpmeta>"
    ).encode()


def make_samsung_trailer(blocks):
    data = directory = b""
    for name, content in reversed(blocks.items()):
        block = struct.pack("<2xHI", 0x0A30, len(name)) + name + content
        data = block + data
        directory = struct.pack("<2xHII", 0x0A30, len(data), len(block)) + directory
    directory = b"SEFH" + struct.pack("<II", 107, len(blocks)) + directory
    return data + directory + struct.pack("<I", len(directory)) + b"SEFT"


def make_gain_map_jpeg(exif=b"", video=b""):
    """Return an Ultra HDR JPEG, which is also a motion photo if `video` is given."""
    hdrgm = "http://ns.adobe.com/hdr-gain-map/1.0/"
    gain = make_xmp('hdrgm:Version="1.0" hdrgm:GainMapMax="2" hdrgm:HDRCapacityMax="2"', hdrgm=hdrgm)
    gain_map = encode_image(PHOTO.convert("L").reduce(2), "JPEG", xmp=gain)
    items = [("Primary", "image/jpeg", 0), ("GainMap", "image/jpeg", len(gain_map))]
    items += [("MotionPhoto", "video/mp4", len(video))] * bool(video)
    directory = "".join(
        f'<rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="{semantic}" Item:Mime="{mime}" '
        f'Item:Length="{length}"/></rdf:li>'
        for semantic, mime, length in items
    )
    xmp = make_xmp(
        'hdrgm:Version="1.0"' + ' GCamera:MotionPhoto="1"' * bool(video),
        f"<Container:Directory><rdf:Seq>{directory}</rdf:Seq></Container:Directory>",
        hdrgm=hdrgm,
        GCamera="http://ns.google.com/photos/1.0/camera/",
        Container="http://ns.google.com/photos/1.0/container/",
        Item="http://ns.google.com/photos/1.0/container/item/",
    )
    return make_mpf_jpeg(encode_image(PHOTO, "JPEG", xmp=xmp, exif=exif), gain_map, type=0) + video


def make_mpf_jpeg(primary, secondary, type):
    """Return a multi-picture JPEG. Its index precedes the metadata, so removing any changes the offsets."""
    size, origin = len(primary) + 90, 28
    fields = struct.pack("<HHI4sHHIIHHII", 0xB000, 7, 4, b"0100", 0xB001, 4, 1, 2, 0xB002, 7, 32, 50)
    entries = struct.pack("<III4xIII4x", 0x030000, size, 0, type, len(secondary), size - origin)
    index = b"MPF\0II*\0\x08\0\0\0\3\0" + fields + bytes(4) + entries
    return insert_segments(primary, (0xE2, index)) + secondary


VIDEO = pack_box(b"ftyp", b"isom\0\0\0\0isom") + pack_box(
    b"moov", pack_box(b"udta", pack_box(b"\xa9xyz", struct.pack(">HH", len(LOCATION), 0x15C7) + LOCATION))
)
