from io import BytesIO

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageSequence

from core.colour.formats.gif_writer import to_centiseconds
from core.colour.formats.indexed import IndexedImage
from core.colour.formats.writers import FORMATS, apply_matte
from core.colour.load import load_picture


def make_indexed_image(k, has_transparency, frame_count=1, shape=(13, 19)):
    rng = np.random.default_rng(k)
    palette = rng.integers(0, 256, (k, 3), np.uint8)
    if has_transparency:
        palette = np.c_[palette, np.full(k, 255, np.uint8)]
        palette[k // 2] = 0
    frames = [rng.integers(0, k, shape, np.uint8)]
    frames[0][0, 0] = k // 2
    for index in range(1, frame_count):
        frames.append(frames[-1].copy())
        if index != 2:  # one frame duplicates the previous one
            frames[-1][index:9:2, 3:12:4] = k - 1 - frames[-1][index:9:2, 3:12:4]
    return IndexedImage(palette, frames, [40.0, 130.0, 20.0, 2500.0][:frame_count], loop=3)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("k", [1, 2, 3, 4, 5, 16, 17, 255, 256])
@pytest.mark.parametrize("has_transparency", [False, True])
def test_still_image_round_trips_through_pillow(format, k, has_transparency):
    image = make_indexed_image(k, has_transparency, shape=(131, 97))
    decoded = Image.open(BytesIO(FORMATS[format].encode(image)))
    assert not {"exif", "icc_profile", "xmp", "comment"} & set(decoded.info)
    assert_array_equal(decoded.convert("RGBA" if has_transparency else "RGB"), image.palette[image.frames[0]])


@pytest.mark.parametrize(("k", "bit_depth"), [(1, 1), (2, 1), (3, 2), (4, 2), (5, 4), (16, 4), (17, 8)])
def test_png_uses_smallest_bit_depth(k, bit_depth):
    assert tuple(FORMATS["png"].encode(make_indexed_image(k, False))[24:26]) == (bit_depth, 3)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("k", [2, 5, 16, 255, 256])
@pytest.mark.parametrize("has_transparency", [False, True])
def test_animation_preserves_frames_and_durations(format, k, has_transparency):
    image = make_indexed_image(k, has_transparency, frame_count=4)
    data = FORMATS[format].encode(image)
    expected = image.palette[np.array(image.frames)]
    frames = ImageSequence.all_frames(
        Image.open(BytesIO(data)), lambda frame: frame.convert("RGBA" if has_transparency else "RGB")
    )
    assert_array_equal(frames, expected)
    assert [frame.info["duration"] for frame in frames] == image.durations
    loaded = load_picture(data)
    assert_array_equal(loaded.frames, expected)
    assert (list(loaded.durations), loaded.loop) == (image.durations, 3)


@pytest.mark.parametrize("is_transposed", [False, True])
def test_high_effort_png_filters_grey_ramp(is_transposed):
    walks = np.random.default_rng(0).integers(-1, 2, (150, 150)).cumsum(axis=1) + 37 * np.arange(150)[:, None]
    greys = (walks.T if is_transposed else walks).astype(np.uint8)
    palette = np.arange(256, dtype=np.uint8)[:, None].repeat(3, axis=1)
    low_effort_data, high_effort_data = (
        FORMATS["png"].encode(IndexedImage(palette, [greys], high_effort=high_effort))
        for high_effort in (False, True)
    )
    assert_array_equal(Image.open(BytesIO(high_effort_data)), greys)
    assert len(high_effort_data) < 0.7 * len(low_effort_data)


def test_apng_preserves_fractional_and_long_durations():
    image = make_indexed_image(4, False, frame_count=3)
    durations = (1000 / 60, 0.0, 655_350.0)
    assert (
        load_picture(FORMATS["png"].encode(IndexedImage(image.palette, image.frames, durations))).durations
        == durations
    )


def test_gif_delays_preserve_total_and_avoid_browser_clamping():
    assert sum(to_centiseconds([1000 / 30] * 30)) == 100
    assert to_centiseconds([1000 / 60] * 3) == [2, 2, 2]
    assert to_centiseconds([0, 10, 70]) == [0, 1, 7]


def test_matte_changes_only_partially_transparent_pixels():
    pixels = np.uint8([[[9, 9, 9, 0], [200, 0, 0, 51], [1, 2, 3, 255]]])
    blended = apply_matte(pixels, "gif", (0, 0, 255))
    assert blended.tolist() == [[[9, 9, 9, 0], [40, 0, 204, 255], [1, 2, 3, 255]]]
    assert pixels[0, 1, 3] == 51
