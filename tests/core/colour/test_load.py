import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms, ImageOps
from skimage.color import rgb2xyz, xyz2rgb

from core.colour import load, load_image, load_picture, read_header
from core.errors import InputError
from tests.support.containers import pack_chunk
from tests.support.images import encode_image

NOISE = np.random.default_rng(0).integers(0, 256, (21, 34, 3), np.uint8)
SMOOTH = np.asarray(Image.fromarray(NOISE[:2, :2]).resize((64, 48), Image.Resampling.BILINEAR))
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def make_rgb_animation(format, **options):
    first, *rest = (Image.new("RGB", (16, 16), colour) for colour in (RED, GREEN, BLUE))
    return encode_image(first, format, save_all=True, append_images=rest, duration=[50, 120, 70], **options)


def build_png(width, height, bit_depth, colour_type, rows, *chunks):
    header = pack_chunk(b"IHDR", struct.pack(">IIBBxxx", width, height, bit_depth, colour_type))
    data = pack_chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + b"".join(chunks) + data + pack_chunk(b"IEND", b"")


def make_linear_profile(is_grey):
    """Return an sRGB or greyscale ICC profile with a linear tone curve: a stored 128 displays as 188."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    (curve,) = struct.unpack_from(">I", profile, profile.index(b"rTRC") + 4)
    profile[curve : curve + 12] = b"curv" + bytes(8)
    return bytes(profile.replace(b"RGB ", b"GRAY", 1).replace(b"rTRC", b"kTRC") if is_grey else profile)


def get_error_code(source, read=load_picture):
    with pytest.raises(InputError) as exc_info:
        read(source)
    assert exc_info.value.sentence("en") != exc_info.value.sentence("ja")
    return exc_info.value.code.removeprefix("image.")


STILLS = {
    name: encode_image(SMOOTH, name)
    for name in ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF", "HEIC")
}
ANIMATIONS = {name: make_rgb_animation(name) for name in ("PNG", "GIF", "WEBP", "AVIF")}


@pytest.mark.parametrize("name", STILLS)
def test_every_format_loads(name):
    picture = load_picture(STILLS[name])
    assert np.abs(picture.frames[0].astype(int) - SMOOTH).mean() < 4
    assert picture.byte_count == len(STILLS[name])
    assert read_header(STILLS[name]).pixel_count == 64 * 48


def test_source_accepts_paths_and_consumed_file_objects(tmp_path):
    (tmp_path / "misnamed.jpg").write_bytes(STILLS["PNG"])
    consumed_file = BytesIO(STILLS["PNG"])
    consumed_file.read()
    for source in (tmp_path / "misnamed.jpg", str(tmp_path / "misnamed.jpg"), consumed_file, consumed_file):
        assert_array_equal(load_image(source), SMOOTH)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_across_strips(format, orientation, monkeypatch):
    monkeypatch.setattr(load, "STRIP_PIXEL_COUNT", 150)
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encode_image(NOISE, format, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(BytesIO(data)))
    assert_array_equal(load_image(data), expected)
    assert (read_header(data).width, read_header(data).height) == expected.size


def test_corrupt_exif_and_profile_are_ignored():
    assert_array_equal(
        load_image(encode_image(NOISE, "PNG", exif=b"junk" * 9, icc_profile=b"junk" * 99)), NOISE
    )


@pytest.mark.parametrize(
    ("mode", "is_grey"), [("RGB", False), ("RGBA", False), ("P", False), ("L", True), ("LA", True)]
)
def test_profile_is_applied_and_preserves_alpha(mode, is_grey):
    image = Image.new("RGBA", (3, 2), (128, 128, 128, 77))
    image = image.convert("RGB").quantize() if mode == "P" else image.convert(mode)
    pixel = load_image(encode_image(image, "PNG", icc_profile=make_linear_profile(is_grey)))[0, 0]
    assert_allclose(pixel[:3], 188, atol=1)
    assert pixel[3:].tolist() == ([77] if "A" in mode else [])


def test_srgb_or_mismatched_profile_has_no_effect():
    for profile in (
        ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(),
        make_linear_profile(True),
    ):
        assert_array_equal(load_image(encode_image(NOISE, "PNG", icc_profile=profile)), NOISE)


def test_cicp_display_p3_is_converted_and_hdr_is_rejected():
    row = bytes([234, 51, 35, 117, 251, 76])  # sRGB's red and green, in Display P3
    assert_allclose(
        load_image(build_png(2, 1, 8, 2, [row], pack_chunk(b"cICP", b"\x0c\x0d\0\1")))[0],
        [RED, GREEN],
        atol=4,
    )
    assert get_error_code(build_png(2, 1, 8, 2, [row], pack_chunk(b"cICP", b"\x09\x10\0\1"))) == "hdr"


def test_supported_cicp_overrides_png_profile():
    profile = pack_chunk(b"iCCP", b"linear\0\0" + zlib.compress(make_linear_profile(False)))
    grey_files = {
        points: build_png(1, 1, 8, 2, [b"\x80" * 3], profile, pack_chunk(b"cICP", points + b"\0\1"))
        for points in (b"\1\x0d", b"\2\2", b"\x09\x10")
    }
    assert_array_equal(load_image(grey_files[b"\1\x0d"]), 128)
    assert_allclose(load_image(grey_files[b"\2\2"]), 188, atol=1)
    assert get_error_code(grey_files[b"\x09\x10"]) == "hdr"


@pytest.mark.parametrize(("curve", "gamma"), [(8, 1), (4, 2.2), (5, 2.8)])
@pytest.mark.parametrize(("colour_type", "channel_count"), [(0, 1), (2, 3), (6, 4)])
@pytest.mark.parametrize("bit_depth", [8, 16])
@pytest.mark.parametrize("primaries", [1, 12])
def test_cicp_linear_and_gamma_curves_are_applied(
    curve, gamma, colour_type, channel_count, bit_depth, primaries
):
    stored = np.rint(np.array([0, 0.001, 0.003, 0.2, 0.5, 1]) * (2**bit_depth - 1))
    row = stored.repeat(channel_count).astype(f">u{bit_depth // 8}").tobytes()
    pixels = load_image(
        build_png(6, 1, bit_depth, colour_type, [row], pack_chunk(b"cICP", bytes([primaries, curve, 0, 1])))
    )[0]
    linear = (stored / (2**bit_depth - 1)) ** gamma
    assert_allclose(pixels[:, 1], 255 * xyz2rgb(linear[:, None] * rgb2xyz(np.ones(3)))[:, 1], atol=1)
    if channel_count == 4:
        assert_allclose(pixels[:, 3], 255 * stored / (2**bit_depth - 1), atol=1)


@pytest.mark.parametrize("data", [STILLS["GIF"], ANIMATIONS["GIF"]], ids=["still", "animation"])
def test_gif_may_lack_only_its_trailer(data):
    assert_array_equal(load_picture(data[:-1]).frames, load_picture(data).frames)
    assert get_error_code(data[:-2]) == get_error_code(data[:-1] + b"!\xf9\4\0\0\0\0\0") == "damaged"


def test_cmyk_and_lab_are_converted_to_srgb():
    assert_allclose(
        load_image(encode_image(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG"))[0, 0], RED, atol=2
    )
    assert_allclose(
        load_image(encode_image(Image.new("LAB", (8, 8), (128, 128, 128)), "TIFF"))[0, 0], 119, atol=2
    )


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_16_bit_grey_is_scaled(format):
    assert load_image(encode_image(np.array([[0, 257 * 100, 65535]], np.uint16), format))[
        0, :, 1
    ].tolist() == [
        0,
        100,
        255,
    ]


def test_other_sample_ranges_are_scaled_or_rejected():
    assert load_image(b"P6 1 1 1023 " + struct.pack(">3H", 0, 512, 1023)).tolist() == [[[0, 128, 255]]]
    assert load_image(b"P2 2 1 15 5 15")[0, :, 0].tolist() == [85, 255]
    assert load_image(encode_image(np.float32([[0, 0.2, 1]]), "TIFF"))[0, :, 0].tolist() == [0, 51, 255]
    assert get_error_code(encode_image(np.float32([[-40, 900]]), "TIFF")) == "unsupported_sample_range"


@pytest.mark.parametrize(("colour_type", "channel_count"), [(0, 1), (2, 3)])
def test_16_bit_colour_key_matches_both_bytes(colour_type, channel_count):
    key, *others = (sample * channel_count for sample in (b"\x12\x34", b"\x12\x35", b"\x13\x34"))
    data = build_png(3, 1, 16, colour_type, [key + b"".join(others)], pack_chunk(b"tRNS", key))
    assert load_image(data)[0, :, 3].tolist() == [0, 255, 255]


@pytest.mark.parametrize(("bit_depth", "row"), [(1, b"\x80"), (2, b"\x40"), (4, b"\x10"), (8, b"\1\0")])
def test_grey_colour_key_applies_at_low_bit_depths(bit_depth, row):
    assert load_image(build_png(2, 1, bit_depth, 0, [row], pack_chunk(b"tRNS", b"\0\1")))[
        0, :, 3
    ].tolist() == [0, 255]


def test_large_text_chunks_are_skipped():
    text_chunks = pack_chunk(b"zTXt", b"history\0\0" + zlib.compress(b"x" * 3_000_000)) + pack_chunk(
        b"tEXt", b"transparency\0no"
    )
    assert load_image(build_png(1, 1, 8, 2, [bytes(RED)], text_chunks)).tolist() == [[[*RED]]]


def test_alpha_channel_is_dropped_only_if_opaque(monkeypatch):
    monkeypatch.setattr(load, "STRIP_PIXEL_COUNT", 50)
    pixels = np.dstack([NOISE, np.full(NOISE.shape[:2], 255, np.uint8)])
    assert_array_equal(load_image(encode_image(pixels, "PNG")), NOISE)
    pixels[-1, -1, 3] = 254
    assert_array_equal(load_image(encode_image(pixels, "PNG")), pixels)


@pytest.mark.parametrize(("format", "has_more_pages"), [("MPO", False), ("TIFF", True)])
def test_multi_page_file_loads_one_frame(format, has_more_pages):
    picture = load_picture(make_rgb_animation(format))
    assert (len(picture.frames), picture.has_more_pages) == (1, has_more_pages)


@pytest.mark.parametrize("name", ANIMATIONS)
def test_animation_loads_frames_and_durations(name):
    picture = load_picture(ANIMATIONS[name])
    assert picture.durations == (50, 120, 70)
    assert_allclose([frame[8, 8] for frame in picture.frames], [RED, GREEN, BLUE], atol=4)
    assert read_header(ANIMATIONS[name]).pixel_count == 3 * 16 * 16


def test_loop_count_is_total_play_count():
    loops = [
        ("GIF", {}),
        ("GIF", {"loop": 0}),
        ("GIF", {"loop": 2}),
        ("PNG", {"loop": 3}),
        ("WEBP", {"loop": 3}),
    ]
    assert [load_picture(make_rgb_animation(name, **options)).loop for name, options in loops] == [
        1,
        0,
        3,
        3,
        3,
    ]


def test_avif_loop_count_is_read_from_edit_list():
    data = bytearray(ANIMATIONS["AVIF"])
    assert load_picture(bytes(data)).loop == 0
    track, edits = data.index(b"tkhd") + 4, data.index(b"elst") + 4
    struct.pack_into(">Q", data, track + 28, 3 * struct.unpack_from(">Q", data, edits + 8)[0])
    assert load_picture(bytes(data)).loop == 3
    data[edits + 3] = 0
    assert load_picture(bytes(data)).loop == 1


def test_png_with_missing_rows_raises_input_error():
    assert get_error_code(build_png(1, 3, 8, 2, [bytes(RED)] * 2)) == "damaged"


def test_final_deflate_match_spanning_many_rows_is_decoded():
    for height in range(1, 300):
        assert load_image(build_png(2, height, 8, 0, [b"\7\7"] * height)).tolist() == [[[7] * 3] * 2] * height


def test_apng_default_image_is_skipped():
    first, *rest = (Image.new("RGB", (2, 2), colour) for colour in (RED, GREEN, BLUE))
    picture = load_picture(encode_image(first, "PNG", save_all=True, append_images=rest, default_image=True))
    assert [tuple(frame[0, 0]) for frame in picture.frames] == [GREEN, BLUE]


def test_translucent_apng_layer_over_opaque_layer_is_opaque():
    overlays = [Image.new("RGBA", (2, 2), (*BLUE, 128))]
    data = encode_image(Image.new("RGBA", (2, 2), RED), "PNG", save_all=True, append_images=overlays, blend=1)
    assert load_picture(data).frames[1][0, 0].tolist() == [127, 0, 128]


@pytest.mark.parametrize(
    ("disposal", "expected_left_pixel"), [(1, [*GREEN, 255]), (2, [0, 0, 0, 0]), (3, [*RED, 255])]
)
def test_gif_disposal_methods_are_applied(disposal, expected_left_pixel):
    def pack_pixel_frame(x, index, disposal):
        codes = Image.new("L", (1, 1), index).tobytes("gif", "L", 2)
        return struct.pack("<3sB4xc4HxB", b"!\xf9\4", disposal << 2, b",", x, 0, 1, 1, 2) + codes + b"\0"

    start = b"GIF89a" + struct.pack("<HHBxx", 2, 1, 0x81) + bytes(RED + GREEN + BLUE + BLUE)
    last = load_picture(
        start
        + pack_pixel_frame(0, 0, 1)
        + pack_pixel_frame(0, 1, disposal)
        + pack_pixel_frame(1, 2, 1)
        + b";"
    ).frames[-1]
    assert last[0].tolist() == [expected_left_pixel, [*BLUE, 255]]


@pytest.mark.parametrize("data", [*STILLS.values(), *ANIMATIONS.values()], ids=[*STILLS, *ANIMATIONS])
def test_truncated_file_raises_input_error(data):
    for length in np.linspace(40, len(data) - 8, 12).astype(int):
        assert get_error_code(data[:length]) == "damaged", length


def test_bit_flip_in_png_data_raises_input_error():
    data = bytearray(encode_image(NOISE, "PNG"))
    data[200] ^= 1
    assert get_error_code(bytes(data)) == "damaged"


def test_non_image_source_raises_input_error(tmp_path):
    for data in (b"hello", b"BMW sales by month and year", b"%!PS-Adobe-3.0", encode_image(NOISE, "PCX")):
        assert get_error_code(data) == "not_an_image"
    assert [get_error_code(source) for source in (b"", tmp_path / "gone", tmp_path)] == [
        "empty",
        "missing",
        "unreadable",
    ]


def test_size_is_checked_before_decoding():
    for read in (load_image, read_header):
        assert get_error_code(build_png(11_000, 11_000, 8, 2, []), read) == "too_many_pixels"
    assert read_header(build_png(10_000, 12_000, 8, 2, [])).pixel_count == 120_000_000


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("MEGAPIXELS", "0.0005", "too_many_pixels"),
        ("IMAGE_MB", "0.00005", "too_many_bytes"),
        ("FRAMES", "2", "too_many_frames"),
        ("MEGAPIXELS", "lots", "bad_limit"),
    ],
)
def test_limits_are_read_from_environment(name, value, code, monkeypatch):
    monkeypatch.setenv(f"FITSCOPE_MAX_{name}", value)
    assert {get_error_code(data) for data in ANIMATIONS.values()} == {code}


def test_loading_is_thread_safe():
    files = list(STILLS.values()) * 3
    with ThreadPoolExecutor(6) as pool:
        for pixels, data in zip(pool.map(load_image, files), files, strict=True):
            assert_array_equal(pixels, load_image(data))


def test_pillow_global_state_is_unchanged():
    """Run in a subprocess, because other libraries in the test suite register the HEIF plugin."""
    program = """
import io, sys
from PIL import Image
limit = Image.MAX_IMAGE_PIXELS
from core.colour import load_image
load_image(io.BytesIO(sys.stdin.buffer.read()))
assert "HEIF" not in Image.OPEN and limit == Image.MAX_IMAGE_PIXELS
"""
    heic = next(data for data in STILLS.values() if data[4:11] == b"ftyphei")
    subprocess.run([sys.executable, "-c", program], input=heic, cwd=Path(__file__).parents[3], check=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("data", [*STILLS.values(), *ANIMATIONS.values()], ids=[*STILLS, *ANIMATIONS])
def test_corrupt_file_loads_or_raises_input_error(data, monkeypatch, fuzz_seed):
    monkeypatch.setenv("FITSCOPE_MAX_MEGAPIXELS", "1")
    rng = np.random.default_rng(fuzz_seed)
    for _ in range(40):
        corrupted = np.frombuffer(data, np.uint8).copy()
        corrupted[rng.integers(0, min(len(data), 400), 2)] = rng.integers(0, 256, 2)
        try:
            frames = load_picture(corrupted.tobytes()).frames
        except InputError as error:
            assert str(error)
        else:
            assert {(frame.dtype.name, frame.shape[2]) for frame in frames} in (
                {("uint8", 3)},
                {("uint8", 4)},
            )
