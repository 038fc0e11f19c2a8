"""Static pixels of an animation add almost no bytes and do not flicker."""

from io import BytesIO
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageSequence
from skimage import data

from core.colour import Options, Picture, convert, load_picture

PHOTO = data.astronaut()[::4, ::3]
FORMATS = ["png", "gif", "webp"]
OPTION_SETS = [{}, {"looks": 20}, {"k": 256}, {"k": 16}, {"k": 64, "dither": 1}]


def make_moving_squares(background, frame_count=8):
    """Return an animation of two rectangles that move in opposite corners. The last frame is a duplicate."""
    frames = []
    for step in [*range(frame_count - 1), frame_count - 2]:
        frames.append(background.copy())
        frames[-1][3:11, 5 + 7 * step : 13 + 7 * step] = (255, 0, 0, 255)[: background.shape[2]]
        frames[-1][-9:-2, -12 - 5 * step : -4 - 5 * step] = 255
    return Picture(tuple(frames), (50,) * frame_count)


def add_alpha_channel(alpha):
    return np.dstack([PHOTO, np.broadcast_to(alpha, PHOTO.shape[:2]).astype(np.uint8)])


Y, X = np.indices(PHOTO.shape[:2])
SCENES = {
    "opaque": make_moving_squares(PHOTO),
    "a clear hole": make_moving_squares(add_alpha_channel(255 * (np.hypot(Y - 60, X - 80) > 20))),
    "sprites on nothing": make_moving_squares(add_alpha_channel(255 * (np.hypot(Y - 60, X - 80) < 40))),
    "soft": make_moving_squares(add_alpha_channel((3 * X).clip(0, 255))),
    "a pan": Picture(tuple(np.roll(PHOTO, 3 * step, axis=1) for step in range(3)), (50,) * 3),
    "256 colours": make_moving_squares(np.asarray(Image.fromarray(PHOTO).quantize(254).convert("RGB"))),
}


@pytest.mark.parametrize("options", OPTION_SETS, ids=str)
@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("scene", SCENES)
def test_file_matches_result_and_static_pixels_do_not_flicker(scene, format, options):
    picture = SCENES[scene]
    (result,) = convert([picture], Options(format=format, **options))
    expected = result.palette[np.array(result.indices)]
    assert_array_equal(load_picture(result.data).frames, expected)
    if format != "png" or scene != "soft":  # Pillow blends partial alpha in APNG incorrectly
        mode = "RGBA" if expected.shape[-1] == 4 else "RGB"
        decoded = ImageSequence.all_frames(
            Image.open(BytesIO(result.data)), lambda frame: frame.convert(mode)
        )
        assert_array_equal(
            np.where(expected[..., -1:] > 0, decoded, 0), np.where(expected[..., -1:] > 0, expected, 0)
        )
    for (previous_input, previous_output), (current_input, current_output) in pairwise(
        zip(picture.frames, expected, strict=True)
    ):
        is_static = (previous_input == current_input).all(axis=2)
        assert_array_equal(current_output[is_static], previous_output[is_static])
        if current_input.shape[2] == 4:
            assert np.all(current_output[current_input[..., 3] == 0, 3] == 0) and np.all(
                current_output[current_input[..., 3] == 255, 3] == 255
            )


@pytest.mark.parametrize("options", OPTION_SETS, ids=str)
@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("scene", ["opaque", "a clear hole"])
def test_static_pixels_add_few_bytes(scene, format, options):
    picture, options = SCENES[scene], Options(format=format, **options)
    animated, static = convert([picture, Picture(picture.frames[:1] * 2, (50, 50))], options)
    assert len(animated.data) < 1.1 * len(static.data) + 8 * 500


def test_animation_with_few_colours_is_exact_unless_looks_is_set():
    picture = SCENES["256 colours"]
    exact, smaller = (convert([picture], Options(format="gif", looks=looks))[0] for looks in (None, 30))
    assert_array_equal(load_picture(exact.data).frames, picture.frames)
    assert len(smaller.data) < 0.85 * len(exact.data)
