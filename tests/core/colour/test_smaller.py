"""Preservation of a file's format, maximum byte count, print size and palette order."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw, PngImagePlugin
from skimage.metrics import peak_signal_noise_ratio

from core.colour import Options, convert, load_picture, smaller_file
from core.colour.smaller import get_keep_reason
from core.errors import InputError
from core.utils.note import Note
from tests.support.images import PHOTO, encode_image, make_animation, open_image

# Includes a duplicate, unused entries, and an RGB value for the transparent entry.
COLOUR_TABLE = [250, 0, 250, 255, 255, 255, 9, 9, 9, 1, 2, 3, 255, 255, 255, 0, 90, 20, 7, 7, 7, 80, 0, 0]
INDICES = np.random.default_rng(0).choice(np.uint8([0, 1, 2, 4, 5]), (24, 32))


def make_sprite(format, indices=INDICES, **options):
    image = Image.fromarray(indices)
    image.putpalette(COLOUR_TABLE)
    return encode_image(image, format, optimize=False, **options)


def convert_and_open(data, **options):
    return open_image(convert([load_picture(data)], Options(**options))[0].data)


@pytest.mark.parametrize("format", ["PNG", "GIF", "WEBP"])
def test_file_is_reduced_in_source_format(format):
    data = encode_image(PHOTO.quantize(dither=1) if format == "GIF" else PHOTO, format, lossless=True)
    output = smaller_file(data, Options(k=64, looks=70))
    assert (open_image(output.data).format, output.kept) == (format, False)
    assert len(output.data) < 0.8 * len(data)


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "AVIF", "HEIC", "TIFF", "BMP", "PPM"])
def test_lossy_and_read_only_formats_are_kept(format):
    output = smaller_file(data := encode_image(PHOTO, format))
    assert (output.data, output.kept) == (data, True)
    with pytest.raises(InputError) as exc_info:
        smaller_file(data[: len(data) // 2])
    assert exc_info.value.code == "image.damaged"


@pytest.mark.parametrize(
    ("max_bytes", "new_byte_count", "note_names", "expected"),
    [
        (None, 99, [], None),
        (None, 99, ["attachment", "matte"], None),
        (None, 100, [], "not_smaller"),
        (None, 50, ["matte", "bit_depth"], "bit_depth"),
        (100, 100, ["more_pages"], "more_pages"),
        (99, 50, ["bit_depth"], None),
        (None, None, [], "fits"),
        (100, None, [], "fits"),
        (99, None, [], None),
    ],
)
def test_keep_reason_depends_on_sizes_and_losses(max_bytes, new_byte_count, note_names, expected):
    notes = [Note(f"image.note.{name}") for name in note_names]
    assert get_keep_reason(100, max_bytes, new_byte_count, notes) == expected


def test_hdr_image_is_kept():
    (info := PngImagePlugin.PngInfo()).add(b"cICP", b"\x09\x10\0\1")
    assert smaller_file(data := encode_image(PHOTO, "PNG", pnginfo=info)).data == data


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "AVIF"])
def test_lossy_image_meets_width_or_size_limit_in_source_format(format):
    data = encode_image(PHOTO, format, quality=90)
    downscaled = open_image(smaller_file(data, Options(max_width=120)).data)
    assert (downscaled.format, downscaled.size) == (format, (120, 80))
    assert peak_signal_noise_ratio(np.asarray(PHOTO.resize(downscaled.size)), np.asarray(downscaled)) > 29
    max_bytes = int(0.6 * len(data))
    fitted_data = smaller_file(data, Options(max_bytes=max_bytes)).data
    assert 0.85 * max_bytes < len(fitted_data) <= max_bytes
    assert smaller_file(fitted_data, Options(max_bytes=max_bytes)).data == fitted_data
    with pytest.raises(InputError) as exc_info:
        smaller_file(data, Options(max_bytes=500))
    assert exc_info.value.code == "image.lossy_cannot_fit"


def test_slight_downscaling_does_not_increase_file_size():
    chart = Image.new("RGB", (240, 160), "white")
    for x in range(0, 240, 12):
        ImageDraw.Draw(chart).line([x, 0, 240 - x, 160], fill=(x, 0, 0))
    for data in (encode_image(PHOTO, "JPEG", quality=50), encode_image(chart, "PNG")):
        output = smaller_file(data, Options(max_width=230))
        assert open_image(output.data).width == 230
        assert len(output.data) <= len(data)


def test_resizing_read_only_format_raises_input_error():
    with pytest.raises(InputError) as exc_info:
        smaller_file(encode_image(PHOTO, "TIFF"), Options(max_width=10))
    assert (exc_info.value.code, exc_info.value.values) == ("image.cannot_encode_format", {"format": "TIFF"})


@pytest.mark.parametrize(
    ("bounds", "size"),
    [
        ((60, None), (60, 40)),
        ((None, 20), (30, 20)),
        ((60, 20), (30, 20)),
        ((999, 999), (240, 160)),
        ((1, 9), (1, 1)),
    ],
)
def test_downscaling_preserves_aspect_ratio(bounds, size):
    image = convert_and_open(make_animation(), max_width=bounds[0], max_height=bounds[1], format="gif")
    assert (image.size, image.n_frames) == (size, 6)


def test_downscaling_transparent_image_adds_no_halo():
    pixels = np.full((40, 40, 4), (0, 255, 0, 0), np.uint8)
    pixels[9:30, 9:30] = 200, 0, 0, 255
    for format in ("png", "gif"):
        decoded = np.asarray(
            convert_and_open(encode_image(pixels, "PNG"), max_width=17, format=format).convert("RGBA")
        )
        assert decoded[decoded[..., 3] > 0, 1].max() == 0


@pytest.mark.parametrize("options", [{}, {"k": 4, "dither": 1}, {"format": "gif", "looks": 30}], ids=str)
@pytest.mark.parametrize("data", [encode_image(PHOTO, "PNG"), make_animation()], ids=["still", "animation"])
def test_upscaling_repeats_each_output_pixel(data, options):
    (upscaled,) = convert([load_picture(data)], Options(scale=3, **options))
    for original, frame in zip(load_picture(data).frames, load_picture(upscaled.data).frames, strict=True):
        assert_array_equal(
            frame, Image.fromarray(frame[::3, ::3]).resize((720, 480), Image.Resampling.NEAREST)
        )
        assert np.abs(original.astype(int) - frame[::3, ::3]).mean() < 30
    assert upscaled.indices[0].shape == (480, 720)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"scale": 0}, "image.bad_resize"),
        ({"scale": 1.5}, "image.bad_resize"),
        ({"max_width": -1}, "image.bad_resize"),
        ({"scale": 10**400}, "image.too_many_pixels"),
    ],
)
def test_invalid_resize_option_raises_input_error(options, code):
    with pytest.raises(InputError) as exc_info:
        convert_and_open(make_sprite("PNG"), **options)
    assert exc_info.value.code == code


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "BMP"])
@pytest.mark.parametrize("options", [{}, {"max_width": 60}, {"scale": 2}], ids=str)
def test_print_size_is_preserved(format, options):
    image = convert_and_open(encode_image(PHOTO, format, dpi=(300, 200)), k=4, **options)
    assert_allclose(np.divide(image.size, image.info["dpi"]), (0.8, 0.8), rtol=1e-3)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "GIF"])
def test_missing_dpi_is_not_added(format):
    (exif := Image.Exif())[271] = "Camera"
    assert "dpi" not in convert_and_open(encode_image(PHOTO, format, exif=exif), k=4).info


@pytest.mark.parametrize("source", ["PNG", "GIF", "BMP", "TIFF"])
@pytest.mark.parametrize("options", [{}, {"k": 8}, {"k": 16, "format": "gif"}, {"max_bytes": 9999}], ids=str)
def test_indexed_image_keeps_indices_and_palette(source, options):
    image = convert_and_open(make_sprite(source), **options)
    assert_array_equal(image, INDICES)
    assert image.getpalette()[: len(COLOUR_TABLE)] == COLOUR_TABLE


@pytest.mark.parametrize("format", ["PNG", "GIF"])
def test_upscaled_indexed_image_keeps_transparent_entry(format):
    image = convert_and_open(make_sprite(format, transparency=2), scale=2, format=format.lower())
    assert_array_equal(np.asarray(image)[::2, ::2], INDICES)
    assert (image.info["transparency"], image.getpalette()) == (2, COLOUR_TABLE)


def test_small_k_drops_unused_entries_and_preserves_order():
    assert convert_and_open(make_sprite("PNG"), k=6).getpalette() == COLOUR_TABLE[:18]
    assert convert_and_open(make_sprite("PNG"), k=5).getpalette() == COLOUR_TABLE[:9] + COLOUR_TABLE[12:18]
    assert convert_and_open(make_sprite("PNG"), k=9, locked=((4, 5, 6),)).getpalette() == [
        *COLOUR_TABLE,
        4,
        5,
        6,
    ]


def test_animation_and_shared_palette_preserve_palette_order():
    data = make_animation(optimize=False)
    assert convert_and_open(data, format="gif").getpalette()[:180] == open_image(data).getpalette()[:180]
    pictures = [load_picture(make_sprite("PNG", indices)) for indices in (INDICES, INDICES // 2)]
    assert_array_equal(open_image(convert(pictures, Options(8, share_palette=True))[1].data), INDICES // 2)


def test_edited_frames_take_precedence_over_stored_indices():
    picture = load_picture(make_sprite("PNG"))
    flipped = replace(picture, frames=(picture.frames[0][::-1],))
    assert_array_equal(load_picture(convert([flipped])[0].data).frames, flipped.frames)
