"""Rate-distortion optimisation and nearest-entry mapping, and the invariants of both."""

import tracemalloc
from io import BytesIO

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage import data

from core.colour import Options, Picture, convert, load_picture, reduce_colours, remap, warm_up
from core.colour.rate_distortion import lz77

PHOTO = data.astronaut()[:330, 80:400]
FORMATS = ["png", "gif", "webp"]
MODE_OPTIONS = [{}, {"looks": 0}, {"k": 8}, {"k": 8, "looks": 30}, {"format": "gif"}]


def make_noise(*shape, low=0, high=256):
    return np.random.default_rng(sum(shape)).integers(low, high, shape, np.uint8)


def convert_pixels(pixels, **options):
    return convert([Picture((pixels,))], Options(**options))[0]


def decode_result(result):
    """Decode the file with Pillow, and assert that it matches the result's palette and indices."""
    mode = "RGBA" if result.palette.shape[1] == 4 else "RGB"
    pixels = np.asarray(Image.open(BytesIO(result.data)).convert(mode))
    assert_array_equal(pixels, result.palette[result.indices[0]])
    return pixels


def compute_blurred_error(pixels, result):
    return (gaussian_filter(decode_result(result) - pixels.astype(float), (2, 2, 0)) ** 2).mean()


def make_soft_disc():
    radius = np.hypot(*np.mgrid[-80:80, -80:80])
    return np.dstack([PHOTO[:160, 70:230], (255 * (70 - radius) / 20).clip(0, 255).astype(np.uint8)])


@pytest.mark.parametrize("format", FORMATS)
def test_default_file_is_smaller_than_nearest_mapping_at_k_256(format):
    optimised, baseline = convert_pixels(PHOTO, format=format), convert_pixels(PHOTO, k=256, format=format)
    assert len(optimised.data) < 0.8 * len(baseline.data)
    assert compute_blurred_error(PHOTO, optimised) < 1.5 * compute_blurred_error(PHOTO, baseline)


def test_2d_gradient_has_no_banding():
    y, x = np.mgrid[:400, :600]
    gradient = np.dstack([x * 0.4, y * 0.6, 200 - x * 0.2]).round().astype(np.uint8)
    smooth, banded, dithered = (
        convert_pixels(gradient),
        convert_pixels(gradient, k=256),
        convert_pixels(gradient, k=256, dither=1),
    )
    assert compute_blurred_error(gradient, smooth) < 0.4 * compute_blurred_error(gradient, banded)
    assert len(smooth.data) < 0.5 * len(dithered.data)


@pytest.mark.parametrize("format", FORMATS)
def test_higher_looks_increases_size_and_reduces_error(format):
    results = [convert_pixels(PHOTO, looks=looks, format=format) for looks in (0, 35, 70, 100)]
    assert np.all(np.diff([len(result.data) for result in results]) > 0)
    assert np.all(np.diff([compute_blurred_error(PHOTO, result) for result in results]) < 0)
    assert results[2].data == convert_pixels(PHOTO, format=format).data


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("max_bytes", [14_000, 40_000])
def test_max_bytes_is_nearly_reached_with_less_error_than_reducing_k(max_bytes, format):
    result, fewer_colours = (
        convert_pixels(PHOTO, max_bytes=max_bytes, format=format, space=space) for space in (None, "srgb")
    )
    assert 0.93 * max_bytes < len(result.data) <= max_bytes
    assert compute_blurred_error(PHOTO, result) < 0.7 * compute_blurred_error(PHOTO, fewer_colours)


def test_max_bytes_keeps_lossless_result_that_fits():
    few_colours = decode_result(convert_pixels(PHOTO, k=100))
    size = len(convert_pixels(few_colours).data)
    assert_array_equal(decode_result(convert_pixels(few_colours, max_bytes=size)), few_colours)
    assert len(convert_pixels(few_colours, max_bytes=size // 2).data) <= size // 2


def test_explicit_k_maps_to_nearest_entry_in_xyb():
    result = convert_pixels(PHOTO, k=16)
    assert len(result.palette) == 16
    assert_array_equal(result.indices[0], remap(PHOTO, result.palette, space="xyb"))
    assert len(convert_pixels(PHOTO, k=40, looks=70).palette) <= 40


@pytest.mark.parametrize("k", [None, 8])
def test_srgb_space_matches_reduce_colours(k):
    baseline = reduce_colours(PHOTO, k or 256)
    assert_array_equal(
        decode_result(convert_pixels(PHOTO, k=k, space="srgb")), baseline.palette[baseline.indices]
    )


@pytest.mark.parametrize("options", [{}, {"looks": 0}, {"k": 256}], ids=str)
@pytest.mark.parametrize("channels", [3, 4])
def test_conversion_of_up_to_256_colours_is_lossless(channels, options):
    near_green = make_noise(128, channels, low=1, high=6) + np.uint8([0, 250, 0, 0])[:channels]
    pixels = np.vstack([near_green, make_noise(128, channels, low=1)])[make_noise(90, 70)]
    assert_array_equal(decode_result(convert_pixels(pixels, **options)), pixels)


@pytest.mark.parametrize("options", [{}, {"k": 16}, {"format": "webp"}], ids=str)
@pytest.mark.parametrize("pixels", [PHOTO, make_soft_disc()], ids=["photo", "soft disc"])
def test_conversion_is_idempotent(pixels, options):
    first = convert_pixels(pixels, **options)
    (second,) = convert([load_picture(first.data)], Options(**options))
    assert_array_equal(decode_result(second), decode_result(first))
    assert len(second.data) == len(first.data)


@pytest.mark.parametrize(
    "options", [*MODE_OPTIONS, {"k": 2}, {"k": 8, "dither": 1}, {"max_bytes": 9000}], ids=str
)
@pytest.mark.parametrize("colour", [(255, 255, 255), (238, 241, 246), (30, 30, 46)])
def test_large_flat_area_keeps_exact_colour(colour, options):
    page = np.full((300, 400, 3), colour, np.uint8)
    page[20:180, 40:360] = PHOTO[:160]
    flat = decode_result(convert_pixels(page, **options))[200:]
    assert np.all(flat == colour)


def test_gradient_bands_are_not_flat_areas():
    bands = np.dstack([np.tile(np.arange(100, 140, dtype=np.uint8).repeat(20), (100, 1))] * 3)
    assert np.abs(decode_result(convert_pixels(bands, k=8)) - bands.astype(int)).max() <= 4


@pytest.mark.parametrize("options", MODE_OPTIONS, ids=str)
def test_small_distinct_patch_is_preserved(options):
    pixels = make_noise(2, 3, 3, low=150, high=230).repeat(200, 0).repeat(200, 1) + make_noise(
        400, 600, 3, high=5
    )
    pixels[100:108, 300:308] = (220, 20, 30)
    assert_allclose(
        decode_result(convert_pixels(pixels, **options))[100:108, 300:308], pixels[100:108, 300:308], atol=12
    )


@pytest.mark.parametrize("options", MODE_OPTIONS, ids=str)
@pytest.mark.parametrize(
    "pixels", [make_soft_disc(), make_noise(60, 60, 4) // 51 * 51], ids=["soft disc", "noise"]
)
def test_alpha_0_and_255_are_preserved(pixels, options):
    alpha = decode_result(convert_pixels(pixels, **options))[..., 3]
    for extreme_alpha in (0, 255):
        assert np.all(alpha[pixels[..., 3] == extreme_alpha] == extreme_alpha)


def test_rate_distortion_preserves_locked_colours():
    pixels = PHOTO.copy()
    pixels[5, 5:8] = locked = tuple(PHOTO[5, 5].tolist())
    result = convert_pixels(pixels, looks=0, locked=(locked, (255, 0, 255)))
    assert [255, 0, 255] in result.palette.tolist()
    assert np.all(decode_result(result)[5, 5:8] == locked)


@pytest.mark.parametrize("format", ["png", "gif"])
@pytest.mark.parametrize("shape", [(1, 700), (700, 1), (400, 2), (60, 5), (17, 16), (3, 33_000)])
def test_rate_distortion_handles_extreme_shapes(shape, format):
    pixels = make_noise(*shape, 3, low=100, high=130)
    assert np.abs(decode_result(convert_pixels(pixels, format=format)) - pixels.astype(int)).mean() < 6


def test_output_is_independent_of_thread_count(monkeypatch):
    monkeypatch.setattr(lz77, "BAND_PIXELS", 20_000)
    files = set()
    for thread_count in (1, 2, 4):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", thread_count)
        files.add((convert_pixels(PHOTO).data, convert_pixels(np.tile(PHOTO, (2, 2, 1)), k=64).data))
    assert len(files) == 1


@pytest.mark.parametrize("format", ["png", "gif"])
def test_rate_distortion_allocates_under_12_bytes_per_pixel(format, monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    pixels = np.tile(PHOTO, (3, 3, 1))
    warm_up()
    tracemalloc.start()
    convert_pixels(pixels, format=format)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 12 * pixels[..., 0].size
