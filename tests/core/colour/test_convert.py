import math
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

from core.colour import load
from core.colour.convert import animated_gif, convert, trade_offs
from core.colour.goal_search import find_max_k_for_size, find_min_k_for_quality
from core.colour.load import load_image, load_picture
from core.colour.names import output_names
from core.colour.options import Options
from core.colour.palettes import BUILT_IN
from core.colour.picture import Picture
from core.errors import InputError

SAMPLES = sorted((Path(load.__file__).parent / "samples").glob("*.jpg"))
PHOTOS = [Picture((load_image(path)[::5, ::5],)) for path in SAMPLES]
PHOTO = PHOTOS[0]
ALPHA_RAMP = Picture((np.uint8([[[200, 0, 0, alpha] for alpha in (0, 51, 255)]]),))


def convert_one(picture, **options):
    return convert([picture], Options(**options))[0]


def get_note_codes(result):
    assert all(note.sentence("en") != note.sentence("ja") for note in result.notes)
    return [note.code.removeprefix("image.note.") for note in result.notes]


@pytest.mark.parametrize("format", ["png", "gif", "webp"])
def test_result_attributes_match_encoded_file(format):
    result = convert_one(PHOTO, k=12, dither=0.5, locked=((255, 0, 255),), format=format)
    decoded = np.asarray(Image.open(BytesIO(result.data)).convert("RGB"))
    assert_array_equal(decoded, result.palette[result.indices[0]])
    assert [255, 0, 255] in result.palette.tolist()
    assert result.quality == pytest.approx(peak_signal_noise_ratio(PHOTO.frames[0], decoded))
    assert_allclose(result.shares, [(decoded == colour).all(2).mean() for colour in result.palette])
    assert get_note_codes(result) == []


def test_fixed_palette_order_is_preserved():
    assert convert_one(PHOTO, palette=BUILT_IN["e-paper"]).palette.tolist() == [
        *map(list, BUILT_IN["e-paper"])
    ]


def test_palette_is_shared_only_with_share_palette():
    for share_palette, palette_count in ((True, 1), (False, len(PHOTOS))):
        results = convert(PHOTOS, Options(8, share_palette=share_palette))
        assert len({result.palette.tobytes() for result in results}) == palette_count
        assert [result.indices[0].shape for result in results] == [
            picture.frames[0].shape[:2] for picture in PHOTOS
        ]


def test_gif_applies_matte_with_note():
    result = convert_one(ALPHA_RAMP, format="gif", matte=(0, 0, 255))
    assert load_image(result.data)[0].tolist() == [[0, 0, 0, 0], [40, 0, 204, 255], [200, 0, 0, 255]]
    assert get_note_codes(result) == ["matte"]
    assert (
        get_note_codes(convert_one(ALPHA_RAMP))
        == get_note_codes(convert_one(Picture((ALPHA_RAMP.frames[0][:, ::2],)), format="gif"))
        == []
    )


def test_notes_report_pages_size_and_timing():
    assert get_note_codes(convert_one(replace(PHOTO, byte_count=100, has_more_pages=True))) == [
        "more_pages",
        "larger",
    ]
    assert get_note_codes(convert_one(Picture(PHOTO.frames * 2, (33.0, 33.0)), format="gif")) == ["timing"]


def test_animated_gif_preserves_frames_and_durations():
    frames = [np.full((4, 4, 3), level, np.uint8) for level in (0, 90, 90, 255)]
    picture = load_picture(animated_gif(frames, [100, 100, 100, 2000]))
    assert_array_equal(picture.frames, frames)
    assert (picture.durations, picture.loop) == ((100, 100, 100, 2000), 0)
    assert load_picture(animated_gif(frames, 50)).durations == (50,) * 4


@pytest.mark.parametrize("dither", [0, 1])
def test_quality_target_selects_smallest_palette(dither):
    result = convert_one(PHOTO, quality=29, dither=dither)
    assert (
        result.quality
        >= 29
        > convert_one(PHOTO, k=len(result.palette) - 1, dither=dither, space="srgb").quality
    )


@pytest.mark.parametrize("format", ["png", "gif", "webp"])
def test_size_limit_selects_largest_palette(format):
    options = {"format": format, "space": "srgb"}
    result = convert_one(PHOTO, max_bytes=5000, **options)
    assert len(result.data) <= 5000 < len(convert_one(PHOTO, k=len(result.palette) + 1, **options).data)


def test_shared_palette_meets_target_for_every_image():
    assert min(result.quality for result in convert(PHOTOS, Options(quality=27, share_palette=True))) >= 27
    assert (
        max(len(result.data) for result in convert(PHOTOS, Options(max_bytes=4000, share_palette=True)))
        <= 4000
    )


def test_quality_target_handles_locked_colours_and_exact_images():
    assert len(convert_one(PHOTO, quality=1, locked=BUILT_IN["rgb-8"]).palette) == 8
    assert convert_one(ALPHA_RAMP, quality=100).quality == math.inf


def test_search_finds_every_boundary_in_few_evaluations():
    evaluated_ks = []

    def evaluate(k):
        evaluated_ks.append(k)
        return SimpleNamespace(k=k, quality=15 + 3 * math.log2(k), byte_count=k**2, relative_error=0)

    for k in range(2, 257):
        assert find_min_k_for_quality(15 + 3 * math.log2(k), evaluate, 2, 256).k == k
        assert find_max_k_for_size(k**2 + 1, evaluate, 2, 256).k == k
    assert len(evaluated_ks) < 2 * 255 * 8


def test_trade_offs_match_convert():
    points = list(trade_offs(PHOTO, Options(locked=BUILT_IN["rgb-8"])))
    assert [point.k for point in points] == [8, 16, 32, 64, 128, 256]
    result = convert_one(PHOTO, k=32, locked=BUILT_IN["rgb-8"])
    assert (points[2].error, points[2].byte_count) == (result.error, len(result.data))


@pytest.mark.parametrize(
    ("picture", "options", "code"),
    [
        (PHOTO, {"max_bytes": 50}, "cannot_fit"),
        (PHOTO, {"quality": 60}, "cannot_reach_quality"),
        (PHOTO, {"quality": math.nan}, "bad_quality"),
        (PHOTO, {"quality": 30, "max_bytes": 9000}, "conflicting_targets"),
        (PHOTO, {"quality": 30, "palette": BUILT_IN["1-bit"]}, "target_with_palette"),
        *((PHOTO, {"looks": looks}, "bad_looks") for looks in (-1, 101, math.nan, "70")),
        (PHOTO, {"looks": 0, "max_bytes": 9000}, "conflicting_targets"),
        (PHOTO, {"looks": 0, "palette": BUILT_IN["1-bit"]}, "target_with_palette"),
        (PHOTO, {"looks": 50, "dither": 1}, "looks_with_method"),
        (PHOTO, {"looks": 50, "space": "srgb"}, "looks_with_method"),
        (PHOTO, {"format": "jpg"}, "bad_format"),
        (PHOTO, {"matte": (0, 0, 0, 0)}, "bad_matte"),
        (Picture(PHOTO.frames * 2), {}, "bad_frames"),
        (Picture((np.zeros((1, 16_384, 3), np.uint8),)), {"format": "webp"}, "too_wide"),
        (Picture((np.zeros((65_536, 1, 3), np.uint8),)), {"format": "gif"}, "too_wide"),
    ],
)
def test_invalid_input_raises_input_error(picture, options, code):
    with pytest.raises(InputError) as exc_info:
        convert_one(picture, **options)
    assert exc_info.value.code == f"image.{code}"
    assert exc_info.value.sentence("en") != exc_info.value.sentence("ja")


def test_webp_pixel_limit_is_one_third(monkeypatch):
    monkeypatch.setenv("FITSCOPE_MAX_MEGAPIXELS", "0.03")
    within_limit, too_large = (Picture((np.zeros((100, width, 3), np.uint8),)) for width in (99, 101))
    assert convert_one(within_limit, format="webp").data and convert_one(too_large, format="png").data
    with pytest.raises(InputError) as exc_info:
        convert_one(too_large, format="webp")
    assert exc_info.value.code == "image.too_large_for_format"
    assert exc_info.value.values["limit"] == pytest.approx(0.01)


def test_output_names_are_safe_and_unique():
    expected = {
        "a.jpg": "a-jpg.png",
        "A.png": "A.png",
        "x/a.png": "a-3.png",
        "a-2.gif": "a-2.png",
        "../../up.v2.jpg": "up.v2.png",
        "C:\\photos\\写真?.heic": "写真_.png",
        "lone\udc80.jpg": "lone_.png",
        "con.jpg": "_con.png",
        "..": "image.png",
        "line\nbreak.": "line_break.png",
        "é" * 300 + ".jpg": "é" * 100 + ".png",
    }
    assert output_names(list(expected), "png") == list(expected.values())


def test_options_error_names_field_and_value():
    with pytest.raises(InputError) as exc_info:
        Options(looks=200)
    assert (exc_info.value.code, exc_info.value.values) == ("image.bad_looks", {"detail": "looks=200"})
