"""Filtering of the metadata that specific programs and devices write."""

import hashlib
import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import ExifTags, Image

from core.colour import Options, smaller_file
from core.errors import InputError
from tests.support.containers import (
    LOCATION,
    VIDEO,
    insert_segments,
    make_gain_map_jpeg,
    make_mpf_jpeg,
    make_png,
    make_samsung_trailer,
    make_xmp,
    pack_box,
    pack_chunk,
)
from tests.support.exiftool import needs_exiftool, read_tags, run_exiftool, write_tags
from tests.support.images import PHOTO, SECRET, encode_image, make_private_exif, open_image

JPEG, HEIC = encode_image(PHOTO, "JPEG"), encode_image(PHOTO, "HEIC")
PHOTOSHOP = "http://ns.adobe.com/photoshop/1.0/"
CITY_XMP = make_xmp(f'photoshop:City="{SECRET}" photoshop:Credit="Example Studio"', photoshop=PHOTOSHOP)
XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


def get_note_codes(smaller):
    return [note.code for note in smaller.notes]


@pytest.mark.parametrize(
    "chunk",
    [
        (b"tEXt", b"mxfile\0%3Cmxfile%2F%3E"),
        (b"zTXt", b"mxGraphModel\0\0" + zlib.compress(b"<mxGraphModel/>")),
        (b"tEXt", b'application/vnd.excalidraw+json\0{"text": "cd /home/user/app"}'),
        (b"iTXt", b"plantuml\0\1\0\0\0" + zlib.compress(b"@startuml")),
        (b"tEXt", b"Source\0https://example.org/photos/1"),
        (b"grAb", struct.pack(">ii", 64, 120)),
        (b"pHYs", struct.pack(">IIB", 2, 1, 0)),
    ],
    ids=lambda chunk: repr(chunk[0] + chunk[1][:8]),
)
def test_reduction_preserves_documents_and_safe_to_copy_chunks(chunk):
    smaller = smaller_file(make_png(PHOTO, chunk))
    assert not smaller.kept
    assert smaller.data.index(pack_chunk(*chunk)) < smaller.data.index(b"IDAT")


def test_trailing_chunk_remains_after_pixel_data():
    original, chunk = encode_image(PHOTO, "PNG"), pack_chunk(b"prIv", b"data")
    assert smaller_file(original[:-12] + chunk + original[-12:]).data[:-12].endswith(chunk)


def test_png_with_pixel_dependent_data_is_kept():
    with_default_image = encode_image(
        PHOTO, "PNG", save_all=True, append_images=[PHOTO.rotate(9)] * 2, default_image=True
    )
    for original in (make_png(PHOTO, (b"mkTS", b"layers")), with_default_image):
        assert smaller_file(original).data == original


@needs_exiftool
def test_imagemagick_text_chunks_are_filtered():
    (exif := Image.Exif()).update({ExifTags.Base.Model: SECRET, ExifTags.Base.Copyright: "Example Studio"})
    profile = b"\nexif\n%8d\n%s\n" % (len(exif.tobytes()), exif.tobytes().hex().encode())
    texts = [
        f"exif:GPSLatitude\0{SECRET}",
        f"Thumb::URI\0file:///home/{SECRET}/a.png",
        "exif:Artist\0Someone",
    ]
    chunks = [(b"zTXt", b"Raw profile type exif\0\0" + zlib.compress(profile))]
    original = make_png(PHOTO, *chunks, *((b"tEXt", text.encode()) for text in texts))
    assert read_tags(original)["IFD0:Model"] == SECRET
    tags = read_tags(smaller_file(original).data)
    assert SECRET not in str(tags)
    assert (tags["IFD0:Copyright"], tags["PNG:ExifArtist"]) == ("Example Studio", "Someone")


def test_oversized_compressed_text_raises_input_error(monkeypatch):
    monkeypatch.setenv("FITSCOPE_MAX_IMAGE_MB", "1")
    with pytest.raises(InputError) as exc_info:
        smaller_file(make_png(PHOTO, *[(b"zTXt", b"notes\0\0" + zlib.compress(bytes(600_000)))] * 2))
    assert exc_info.value.code == "image.too_much_metadata"


@needs_exiftool
def test_exif_keeps_adobe_rgb_tags_and_date():
    expected = {
        "ExifIFD:ColorSpace": "Uncalibrated",
        "InteropIFD:InteropIndex": "R03 - DCF option file (Adobe RGB)",
        "ExifIFD:Gamma": 2.2,
        "ExifIFD:DateTimeOriginal": "2027:01:02 03:04:05",
    }
    original = write_tags(JPEG, expected | {"Model": SECRET})
    for options in (Options(), Options(max_width=100)):
        assert expected.items() <= read_tags(smaller_file(original, options).data).items()


@needs_exiftool
def test_mpo_keeps_second_view_without_location():
    view = encode_image(PHOTO.rotate(5), "JPEG", exif=make_private_exif())
    original = make_mpf_jpeg(encode_image(PHOTO, "JPEG", exif=make_private_exif()), view, type=0x020002)
    assert read_tags(run_exiftool(original, "-b", "-MPImage2"))["IFD0:Make"] == SECRET
    data = smaller_file(original).data
    assert SECRET.encode() not in data
    assert_array_equal(open_image(run_exiftool(data, "-b", "-MPImage2")), open_image(view))


@pytest.mark.parametrize(
    ("limit", "value", "code"), [("FRAMES", "2", "too_many_frames"), ("MEGAPIXELS", "0.1", "too_many_pixels")]
)
def test_secondary_images_count_towards_limits(limit, value, code, monkeypatch):
    monkeypatch.setenv(f"FITSCOPE_MAX_{limit}", value)
    with pytest.raises(InputError) as exc_info:
        smaller_file(encode_image(PHOTO, "JPEG", exif=make_private_exif()) * 5)
    assert exc_info.value.code == f"image.{code}"


def test_mpf_preview_is_removed():
    assert smaller_file(make_mpf_jpeg(JPEG, JPEG, type=0x010001)).data == JPEG


@needs_exiftool
@pytest.mark.parametrize("mode", ["auto", "strip"])
@pytest.mark.parametrize("video", [b"", VIDEO], ids=["still", "motion"])
def test_gain_map_and_parameters_are_preserved(video, mode):
    original = make_gain_map_jpeg(make_private_exif(), video)
    smaller = smaller_file(original, Options(metadata=mode))
    assert SECRET.encode() not in smaller.data
    assert LOCATION not in smaller.data
    assert b"MotionPhoto" not in smaller.data
    assert get_note_codes(smaller) == ["image.note.attachment"] * bool(video)
    gain_map = run_exiftool(smaller.data, "-b", "-MPImage2")
    assert gain_map == run_exiftool(original, "-b", "-MPImage2")
    assert b"GainMapMax" in gain_map
    assert smaller.data.endswith(gain_map)
    assert f'Item:Length="{len(gain_map)}"'.encode() in smaller.data
    assert read_tags(smaller.data)["MPImage1:MPImageLength"] == len(smaller.data) - len(gain_map)


def test_resizing_removes_gain_map_with_note():
    smaller = smaller_file(make_gain_map_jpeg(), Options(max_width=100))
    assert get_note_codes(smaller) == ["image.note.auxiliary_data"]
    assert b"gain-map" not in smaller.data


@needs_exiftool
def test_extended_xmp_is_filtered_across_segments():
    caption = f"<photoshop:Headline>{'long ' * 20_000}text</photoshop:Headline>"
    packet = make_xmp(elements=f"{caption}<photoshop:City>{SECRET}</photoshop:City>", photoshop=PHOTOSHOP)
    digest = hashlib.md5(packet).hexdigest().upper()
    main_packet = make_xmp(f'xmpNote:HasExtendedXMP="{digest}"', xmpNote="http://ns.adobe.com/xmp/note/")
    header = b"http://ns.adobe.com/xmp/extension/\0" + digest.encode() + len(packet).to_bytes(4)
    parts = [(0xE1, header + start.to_bytes(4) + packet[start : start + 60_000]) for start in (0, 60_000)]
    original = insert_segments(JPEG, (0xE1, b"http://ns.adobe.com/xap/1.0/\0" + main_packet), *parts)
    before, after = read_tags(original), read_tags(smaller_file(original).data)
    assert (before["XMP-photoshop:City"], after.get("XMP-photoshop:City")) == (SECRET, None)
    assert after["XMP-photoshop:Headline"] == before["XMP-photoshop:Headline"]


@pytest.mark.parametrize(
    "payload",
    [b"http://ns.adobe.com/xap/1.0/\0" + CITY_XMP[:-30], b"XMP\0://ns.adobe.com/xap/1.0/\0" + CITY_XMP],
    ids=["truncated", "old header"],
)
def test_malformed_xmp_keeps_credit_without_location(payload):
    data = smaller_file(insert_segments(JPEG, (0xE1, payload))).data
    assert (b"Example Studio" in data, SECRET.encode() in data) == (True, False)


@pytest.mark.parametrize(
    "image",
    [
        JPEG,
        encode_image(PHOTO, "AVIF"),
        encode_image(PHOTO, "PNG"),
        encode_image(PHOTO, "WEBP"),
        encode_image(PHOTO, "GIF"),
    ],
    ids=["jpeg", "avif", "png", "webp", "gif"],
)
@pytest.mark.parametrize(
    ("trailer", "is_attachment"),
    [
        (VIDEO, True),
        (make_samsung_trailer({b"MotionPhoto_Data": VIDEO}), True),
        (make_samsung_trailer({b"MCC_Data": b"208", b"Image_UTC_Data": LOCATION}), False),
        (bytes(500), False),
    ],
    ids=["video", "samsung video", "samsung camera data", "padding"],
)
def test_trailer_is_removed_with_note_only_for_attachment(image, trailer, is_attachment):
    smaller = smaller_file(image + trailer)
    assert smaller.data == smaller_file(image).data
    assert get_note_codes(smaller) == ["image.note.attachment"] * is_attachment
    if is_attachment:
        assert smaller_file(image + trailer, Options(metadata="keep")).data == image + trailer


@pytest.mark.parametrize(
    ("box", "is_attachment"),
    [
        (pack_box(b"mpvd", VIDEO), True),
        (pack_box(b"sefd", make_samsung_trailer({b"MotionPhoto_Data": VIDEO})), True),
        (pack_box(b"sefd", make_samsung_trailer({b"MCC_Data": LOCATION})), False),
        (pack_box(b"uuid", bytes(range(16)) + LOCATION), False),
        (pack_box(b"free", LOCATION), False),
    ],
    ids=["mpvd", "samsung video", "samsung camera data", "uuid", "free"],
)
@pytest.mark.parametrize("following", [b"", pack_box(b"mdat", b"more")], ids=["last", "inner"])
def test_top_level_boxes_with_location_are_erased(box, is_attachment, following):
    smaller = smaller_file(HEIC + box + following)
    assert smaller.data == HEIC + (following and pack_box(b"free", bytes(len(box) - 8)) + following)
    assert get_note_codes(smaller) == ["image.note.attachment"] * is_attachment


@needs_exiftool
def test_xmp_in_uuid_box_is_filtered():
    tags = read_tags(smaller_file(HEIC + pack_box(b"uuid", XMP_UUID + CITY_XMP)).data)
    assert (tags["XMP-photoshop:Credit"], tags.get("XMP-photoshop:City")) == ("Example Studio", None)


def test_heic_iptc_item_keeps_copyright_without_city():
    copyright, city = b"\x1c\x02\x74\0\x0eExample Studio", b"\x1c\x02\x5a\0\x09" + SECRET.encode()
    item = {"type": "iptc", "content_type": "", "data": city + copyright}
    data = smaller_file(encode_image(PHOTO, "HEIC", metadata=[item])).data
    assert [block["data"].rstrip(b"\0") for block in open_image(data).info["metadata"]] == [copyright]


@needs_exiftool
@pytest.mark.parametrize("format", ["HEIC", "JPEG"])
def test_apple_maker_note_keeps_only_gain_map_keys(format):
    fields = struct.pack(">HHIIHHIIHHII", 0x15, 2, 10, 56, 0x21, 10, 1, 66, 0x30, 10, 1, 74)
    note = (
        b"Apple iOS\0\0\1MM\0\3"
        + fields
        + bytes(4)
        + SECRET.encode()
        + b"\0"
        + struct.pack(">4i", 3, 2, 1, 4)
    )
    exif = Image.Exif()
    exif.update({ExifTags.Base.Model: SECRET, ExifTags.IFD.Exif: {ExifTags.Base.MakerNote: note}})
    xmp = make_xmp('HDRGainMap:HDRGainMapVersion="65536"', HDRGainMap="http://ns.apple.com/HDRGainMap/1.0/")
    data = smaller_file(encode_image(PHOTO, format, exif=exif.tobytes(), xmp=xmp)).data
    tags = read_tags(data)
    assert SECRET.encode() not in data
    assert [value for name, value in tags.items() if name.startswith("Apple:")] == [1.5, 0.25]
    assert tags["XMP-HDRGainMap:HDRGainMapVersion"] == 65536


@pytest.mark.parametrize(
    "tiff_options", [{"imagej": True}, {"ome": True}, {"ome": True, "bigtiff": True}], ids=str
)
def test_microscopy_tiff_stack_keeps_axes(tiff_options):
    stack = np.random.default_rng(0).integers(0, 4096, (3, 2, 16, 16), np.uint16)
    path = f"D:/patients/{SECRET}/scan.czi"
    private_tags = [(ExifTags.Base.DocumentName, "s", 0, path), (ExifTags.Base.PageName, "s", 0, path)]
    tifffile.imwrite(
        file := BytesIO(),
        stack,
        metadata={"axes": "ZCYX", "Name": path},
        extratags=private_tags,
        **tiff_options,
    )
    data = smaller_file(file.getvalue()).data
    assert SECRET.encode() not in data
    with tifffile.TiffFile(BytesIO(data)) as result:
        assert result.series[0].axes == "ZCYX"
        assert_array_equal(result.asarray(), stack)


def test_geotiff_keeps_coordinates_and_layer_names_and_filters_sub_ifds():
    tie_point, pixels = (0.0, 0.0, 0.0, 2.29, 48.86, 0.0), np.asarray(PHOTO)
    with tifffile.TiffWriter(file := BytesIO()) as writer:
        writer.write(pixels, subifds=1, extratags=[(33922, "d", 6, tie_point), (285, "s", 0, "Roads")])
        writer.write(pixels[::2, ::2], subfiletype=1, extratags=[(ExifTags.Base.Model, "s", 0, SECRET)])
    data = smaller_file(file.getvalue()).data
    assert SECRET.encode() not in data
    with tifffile.TiffFile(BytesIO(data)) as result:
        assert (result.pages[0].tags[33922].value, result.pages[0].tags[285].value) == (tie_point, "Roads")
        assert_array_equal(result.pages[0].pages[0].asarray(), pixels[::2, ::2])


def test_private_tag_overlapping_pixel_data_raises_input_error():
    original = encode_image(PHOTO, "TIFF", tiffinfo={271: SECRET}, save_all=True, append_images=[PHOTO])
    damaged = bytearray(original)
    entry = original.index(struct.pack("<HHI", 271, 2, len(SECRET) + 1))
    struct.pack_into("<I", damaged, entry + 8, len(original) - 1000)
    with pytest.raises(InputError) as exc_info:
        smaller_file(bytes(damaged))
    assert exc_info.value.code == "image.damaged"
