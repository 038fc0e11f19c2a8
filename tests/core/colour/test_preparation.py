"""A result keeps its source's samples, colour space, orientation and loop count, or notes the loss."""

import struct
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image, ImageCms, ImageOps

from core.colour import Options, Picture, convert, load_image, load_picture, smaller_file, warm_up
from core.colour.formats.avif_loop import write_loop_count
from tests.support.containers import P3_PROFILE, TWO_REDS, make_png, pack_chunk
from tests.support.images import PHOTO, encode_image, make_private_exif, open_image

LABELS = np.arange(96, dtype=np.uint16).reshape(8, 12).repeat(20, axis=0).repeat(20, axis=1)
P3_FILES = {
    "profile": encode_image(TWO_REDS, "PNG", icc_profile=P3_PROFILE),
    "code points": make_png(TWO_REDS, (b"cICP", b"\x0c\x0d\0\1")),
    "webp": encode_image(TWO_REDS, "WEBP", lossless=True, icc_profile=P3_PROFILE),
}
SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def convert_file(data, **options):
    return convert([load_picture(data)], Options(**options))[0]


def get_note_codes(result):
    return [
        note.code.removeprefix("image.note.") for note in result.notes if note.code != "image.note.larger"
    ]


def read_reds(data):
    return np.asarray(open_image(data).convert("RGB"))[200, [100, 300], 0].tolist()


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_16_bit_file_is_kept_and_its_8_bit_conversion_is_not_exact(format):
    original = encode_image(LABELS, format, compress_level=0)
    assert_array_equal(open_image(smaller_file(original).data), LABELS)
    result = convert_file(original, k=16)
    assert (result.is_exact, get_note_codes(result)) == (False, ["bit_depth"])


def test_is_exact_only_if_no_sample_changed():
    flat, hidden_colour = Image.new("RGB", (8, 8), "red"), np.uint8([[[9, 9, 9, 0], [1, 2, 3, 255]]])
    assert convert_file(encode_image(flat, "PNG")).is_exact
    assert convert_file(encode_image(flat, "PNG", icc_profile=P3_PROFILE)).is_exact
    assert convert_file(encode_image(hidden_colour * (hidden_colour[..., 3:] > 0), "PNG")).is_exact
    for result in (
        convert_file(encode_image(hidden_colour, "PNG")),
        convert_file(encode_image(flat, "PNG"), max_width=4),
        convert_file(encode_image(flat.convert("CMYK"), "TIFF")),
        convert_file(encode_image(flat, "PNG", icc_profile=P3_PROFILE), format="gif"),
        convert_file(encode_image(Image.new("RGBA", (2, 2), (9, 9, 9, 9)), "PNG"), format="gif"),
    ):
        assert (result.error, result.is_exact) == (0, False)


@pytest.mark.parametrize("options", [{}, {"k": 64}, {"format": "webp"}, {"metadata": "strip"}], ids=str)
@pytest.mark.parametrize("name", P3_FILES)
def test_wide_gamut_is_not_clipped(name, options):
    original = P3_FILES[name]
    result = convert_file(original, **options)
    assert (read_reds(result.data), get_note_codes(result)) == ([255, 241], [])
    assert len(result.data) < 0.6 * len(original)
    srgb = load_image(original)
    assert srgb[200, [100, 300], 0].tolist() == [255, 255]
    assert_array_equal(load_picture(original).frames[0], srgb)
    assert np.abs(load_image(result.data).astype(int) - srgb).mean() < 3
    assert_allclose(result.palette[result.indices[0]], load_image(result.data), atol=1)


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "AVIF"])
def test_resized_photo_keeps_icc_profile(format):
    data = smaller_file(encode_image(TWO_REDS, format, icc_profile=P3_PROFILE), Options(max_width=358)).data
    assert open_image(data).info["icc_profile"] == P3_PROFILE
    assert_allclose(read_reds(data), [255, 241], atol=3)


@pytest.mark.parametrize(
    "options", [{"locked": ((0, 9, 0),)}, {"format": "gif"}, {"k": 64, "space": "srgb"}], ids=str
)
def test_conversion_to_srgb_adds_note_and_drops_profile(options):
    result = convert_file(P3_FILES["profile"], **options)
    assert (read_reds(result.data), get_note_codes(result)) == ([255, 255], ["colour_space"])
    assert "icc_profile" not in open_image(result.data).info


def test_shared_palette_uses_common_colour_space_or_srgb():
    wide, srgb = load_picture(P3_FILES["profile"]), load_picture(encode_image(TWO_REDS, "PNG"))
    options = Options(64, share_palette=True)
    assert [read_reds(result.data) for result in convert([wide, wide], options)] == [[255, 241]] * 2
    assert [read_reds(result.data) for result in convert([wide, srgb], options)] == [[255, 255], [255, 241]]


def test_edited_frames_override_unconverted_samples():
    picture = load_picture(P3_FILES["profile"])
    picture.frames[0][180:] = 0
    assert read_reds(convert([picture])[0].data) == [0, 0]
    assert open_image(convert([replace(picture, frames=(picture.frames[0][:9],))])[0].data).height == 9


def test_srgb_profile_becomes_srgb_chunk():
    original = encode_image(PHOTO, "PNG", icc_profile=SRGB_PROFILE)
    assert open_image(smaller_file(original).data).info.keys() == {"srgb"}
    assert (
        open_image(smaller_file(original, Options(metadata="keep")).data).info["icc_profile"] == SRGB_PROFILE
    )


def test_png_with_greyscale_profile_is_kept():
    profile = P3_PROFILE.replace(b"RGB ", b"GRAY", 1).replace(b"rTRC", b"kTRC")
    linear = profile.replace(b"para\0\0\0\0\0\3", b"curv" + bytes(6), 1).replace(b"\0\2ff", bytes(4), 1)
    original = encode_image(PHOTO.convert("L"), "PNG", icc_profile=linear, compress_level=0)
    assert smaller_file(original).data == original


@pytest.mark.parametrize("metadata", ["auto", "strip"])
def test_gamma_and_chromaticities_are_preserved(metadata):
    chromaticities = struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)
    chunks = (b"gAMA", (62_500).to_bytes(4)), (b"cHRM", chromaticities)
    smaller = smaller_file(make_png(PHOTO, *chunks), Options(metadata=metadata))
    assert not smaller.kept
    assert all(smaller.data.index(pack_chunk(*chunk)) < smaller.data.index(b"PLTE") for chunk in chunks)


@pytest.mark.parametrize(("gamma", "expected"), [(100_000, 188), (45_455, 128), (0, 128)])
@pytest.mark.parametrize("format", ["gif", "webp"])
def test_format_without_gamma_gets_converted_samples(format, gamma, expected):
    original = make_png(Image.new("L", (4, 4), 128), (b"gAMA", gamma.to_bytes(4)), (b"cHRM", bytes(32)))
    assert_allclose(load_image(convert_file(original, format=format).data), expected, atol=1)


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("format", ["WEBP", "PNG"])
def test_stored_pixels_and_orientation_tag_are_preserved(format, orientation):
    original = encode_image(PHOTO, format, lossless=True, exif=make_private_exif(orientation), dpi=(300, 200))
    smaller = smaller_file(original)
    image = open_image(smaller.data)
    assert (smaller.kept, dict(image.getexif())) == (False, {ExifTags.Base.Orientation: orientation})
    assert image.info.get("dpi") == open_image(original).info.get("dpi")
    assert np.abs(np.asarray(image.convert("RGB"), int) - PHOTO).mean() < 5
    upright = ImageOps.exif_transpose(image).convert("RGB")
    assert_array_equal(smaller.result.palette[smaller.result.indices[0]], upright)


@pytest.mark.parametrize("metadata", ["auto", "keep"])
@pytest.mark.parametrize("format", ["WEBP", "JPEG", "AVIF"])
def test_resized_photo_is_rotated_once(format, metadata):
    original = encode_image(PHOTO, format, exif=make_private_exif(6))
    image = open_image(smaller_file(original, Options(max_width=80, metadata=metadata)).data)
    assert image.size == ((120, 80) if format == "WEBP" else (80, 120))
    assert ImageOps.exif_transpose(image).size == (80, 120)


@pytest.mark.parametrize("loop_count", [0, 1, 3])
def test_reencoded_avif_keeps_loop_count(loop_count):
    looping = encode_image(PHOTO, "AVIF", save_all=True, append_images=[PHOTO.rotate(9)], duration=50)
    original = write_loop_count(looping, loop_count) if loop_count else looping
    picture = load_picture(smaller_file(original, Options(max_width=100)).data)
    assert (picture.loop, picture.durations) == (loop_count, (50, 50))


@pytest.mark.parametrize("options", [Options(), Options(dither=1)], ids=["smaller", "dithered"])
def test_peak_memory_of_single_row_image_is_close_to_square_image(options):
    warm_up()
    square, peak_bytes = np.asarray(PHOTO.resize((1500, 1500))), []
    for pixels in (square, square.reshape(1, -1, 3)):
        tracemalloc.start()
        try:
            (result,) = convert([Picture((pixels,))], options)
            peak_bytes.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
        assert np.abs(np.asarray(open_image(result.data).convert("RGB"), int) - pixels).mean() < 5
    assert peak_bytes[1] < peak_bytes[0] + 15e6
