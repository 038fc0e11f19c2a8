"""In every format, filtering removes private metadata and preserves the pixels."""

import re
import struct
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image, ImageCms, ImageSequence, PngImagePlugin

from core.colour import Options, convert, load_picture, smaller_file
from core.colour.original import filter_original
from core.errors import InputError
from tests.support.containers import make_gain_map_jpeg, make_xmp
from tests.support.images import PHOTO, SECRET, encode_image, make_animation, make_private_exif, open_image

SMALL_PHOTO = PHOTO.resize((48, 32))
XMP = make_xmp(f'photoshop:City="{SECRET}"', photoshop="http://ns.adobe.com/photoshop/1.0/")
PATH = f"/home/{SECRET}/photo.raw"
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
METADATA_OPTIONS = {"exif": make_private_exif(6), "xmp": XMP, "icc_profile": PROFILE}
PNG_TEXT = PngImagePlugin.PngInfo()
PNG_TEXT.add_text("Comment", PATH)
PNG_TEXT.add_itxt("XML:com.adobe.xmp", XMP)


def make_second_frame_options():
    return {"save_all": True, "append_images": [SMALL_PHOTO.rotate(180)]}


FILES = {
    "jpeg": encode_image(
        SMALL_PHOTO, "JPEG", comment=PATH, dpi=(300, 300), restart_marker_rows=1, **METADATA_OPTIONS
    ),
    "progressive jpeg with a video": encode_image(SMALL_PHOTO, "JPEG", progressive=True, **METADATA_OPTIONS)
    + SECRET.encode(),
    "jpeg with a gain map": make_gain_map_jpeg(make_private_exif()),
    "cmyk jpeg": encode_image(SMALL_PHOTO.convert("CMYK"), "JPEG", exif=make_private_exif()),
    "mpo": encode_image(SMALL_PHOTO, "MPO", **make_second_frame_options(), **METADATA_OPTIONS),
    "png": encode_image(SMALL_PHOTO, "PNG", pnginfo=PNG_TEXT, dpi=(300, 300), **METADATA_OPTIONS),
    "gif": make_animation(comment=PATH),
    "webp": encode_image(SMALL_PHOTO, "WEBP", **METADATA_OPTIONS),
    "upright webp": encode_image(
        SMALL_PHOTO, "WEBP", exif=make_private_exif(), **make_second_frame_options()
    ),
    "tiff": encode_image(SMALL_PHOTO, "TIFF", **METADATA_OPTIONS),
    "tiff of two pages": encode_image(
        SMALL_PHOTO, "TIFF", tiffinfo={271: SECRET}, **make_second_frame_options()
    ),
    "big tiff": encode_image(SMALL_PHOTO, "TIFF", big_tiff=True, exif=make_private_exif()),
    "big-endian tiff": encode_image(Image.new("I;16B", (8, 8), 999), "TIFF", exif=make_private_exif()),
    "avif": encode_image(SMALL_PHOTO, "AVIF", **METADATA_OPTIONS),
    "animated avif": encode_image(
        SMALL_PHOTO, "AVIF", exif=make_private_exif(), xmp=XMP, **make_second_frame_options()
    ),
    "heic": encode_image(SMALL_PHOTO, "HEIC", **METADATA_OPTIONS),
    "ppm": encode_image(SMALL_PHOTO, "PPM").replace(b"P6\n", f"P6\n# from {PATH}\n".encode(), 1),
}


def filter_file(data):
    return filter_original(data, "auto").data


def decode_pages(data):
    """Decode every page, view and frame with Pillow alone."""
    return [(page.size, page.convert("RGBA").tobytes()) for page in ImageSequence.Iterator(open_image(data))]


@pytest.mark.parametrize("name", FILES)
def test_auto_mode_removes_private_metadata_and_preserves_pixels(name):
    before, after = FILES[name], filter_file(FILES[name])
    assert SECRET.encode() in before
    assert SECRET.encode() not in after
    assert not any(struct.pack(f"{order}4I", 35, 1, 39, 1) in after for order in "<>")
    assert not open_image(after).getexif().get_ifd(ExifTags.IFD.GPSInfo)
    assert len(after) <= len(before)
    assert filter_file(after) == after
    assert_array_equal(load_picture(after).frames, load_picture(before).frames)
    assert decode_pages(after) == decode_pages(before)
    assert load_picture(after).dpi == load_picture(before).dpi
    for key in ("icc_profile", "loop"):
        assert open_image(after).info.get(key) == open_image(before).info.get(key)


@pytest.mark.parametrize("name", FILES)
def test_keep_mode_preserves_file_and_strip_mode_preserves_pixels(name):
    assert filter_original(FILES[name], "keep").data == FILES[name]
    stripped = filter_original(FILES[name], "strip").data
    assert SECRET.encode() not in stripped
    assert decode_pages(stripped) == decode_pages(FILES[name])


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "PPM", "AVIF", "HEIC"])
def test_file_without_private_metadata_is_unchanged(format):
    data = encode_image(SMALL_PHOTO, format)
    assert filter_file(data) == data


def test_exif_with_only_orientation_and_resolution_is_unchanged():
    (exif := Image.Exif()).update({274: 6, 282: 72.0, 283: 72.0, 296: 2, 531: 1})
    assert filter_file(data := encode_image(SMALL_PHOTO, "JPEG", exif=exif)) == data


def test_exif_resolution_is_preserved():
    exif = Image.Exif()
    exif.update({271: SECRET, 274: 6, 282: 100.0, 283: 50.0, 296: 3})
    data = encode_image(SMALL_PHOTO, "JPEG", exif=exif)
    assert float(open_image(filter_file(data)).info["dpi"][0]) == 254
    assert_allclose(
        open_image(convert([load_picture(data)], Options(4))[0].data).info["dpi"], (127, 254), atol=0.1
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", FILES)
def test_corrupt_file_raises_input_error_or_keeps_pixels(name, monkeypatch, fuzz_seed):
    monkeypatch.setenv("FITSCOPE_MAX_MEGAPIXELS", "1")
    rng, compared_count = np.random.default_rng(fuzz_seed), 0
    for trial in range(80):
        damaged = bytearray(FILES[name])
        damaged[rng.integers(min(len(damaged), 1500) if trial % 2 else len(damaged))] ^= 1 << rng.integers(8)
        try:
            smaller = smaller_file(bytes(damaged))
        except InputError:
            continue
        assert len(smaller.data) <= len(damaged)
        try:
            expected = decode_pages(bytes(damaged))
        except Exception:  # a later page is unreadable, or Pillow is stricter than browsers
            continue
        if smaller.kept:
            assert decode_pages(smaller.data)[: len(expected)] == expected
            compared_count += 1
    assert compared_count or not smaller_file(FILES[name]).kept


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_bit_flip_in_jpeg_header_never_changes_filtered_image():
    original = encode_image(SMALL_PHOTO, "JPEG", exif=make_private_exif())
    outcomes = set()
    for offset in (
        match.start() for match in re.finditer(rb"\xff[\xc0-\xfe]", original[: original.index(b"\xff\xda")])
    ):
        for bit in range(32):  # the marker and the length
            damaged = bytearray(original)
            damaged[offset + bit // 8] ^= 1 << bit % 8
            try:
                filtered = smaller_file(bytes(damaged)).data
            except InputError as error:
                outcomes.add(error.code)
            else:
                assert decode_pages(filtered) == decode_pages(bytes(damaged))
                outcomes.add("kept")
    assert {"kept", "image.damaged"} <= outcomes


def test_verify_pixels_detects_changed_pixels():
    original = filter_original(FILES["jpeg"], "auto")
    original.verify_pixels()
    for changed in (encode_image(SMALL_PHOTO, "JPEG", quality=20, **METADATA_OPTIONS), original.data[:-200]):
        with pytest.raises(InputError) as exc_info:
            replace(original, data=changed).verify_pixels()
        assert exc_info.value.code == "image.damaged"
