"""The guarantees of `reduce_colours` and its stages, on images that are edge cases for a quantiser."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter
from skimage import data
from sklearn.cluster import KMeans

from core.colour import (
    Event,
    choose_palette,
    mean_squared_error,
    reduce_colours,
    reduce_together,
    remap,
    survey,
)
from core.errors import InputError
from core.text import translate

PHOTO = data.astronaut()
DITHERS = [(0, "floyd-steinberg"), (1, "floyd-steinberg"), (1, "ordered")]
BLACK_AND_WHITE = [(0, 0, 0), (255, 255, 255)]


def make_noise(*shape, low=0, high=256):
    return np.random.default_rng(sum(shape)).integers(low, high, shape, np.uint8)


def reduce_to_pixels(*arguments, **options):
    result = reduce_colours(*arguments, **options)
    return result.palette[result.indices]


def make_soft_disc():
    radius = np.hypot(*np.mgrid[-80:80, -80:80])
    return np.dstack([PHOTO[:160, 150:310], (255 * (70 - radius) / 20).clip(0, 255).astype(np.uint8)])


def make_one_opaque_pixel():
    pixels = make_noise(700, 700, 4, high=200)
    pixels[301, 77, 3] = 255
    return pixels


def make_noise_patch():
    pixels = np.full((1000, 1000, 3), 255, np.uint8)
    pixels[:70, :70] = make_noise(70, 70, 3, low=200)
    return pixels


def composite_over(pixels, background):
    alpha = pixels[..., 3:] / 255 if pixels.shape[-1] == 4 else 1.0
    return pixels[..., :3] * alpha + background * (1 - alpha)


def compute_squared_error(a, b):
    """Return each pixel's squared error, averaged over a black and a white background."""
    return (
        sum(((composite_over(a, level) - composite_over(b, level)) ** 2).mean(axis=-1) for level in (0, 255))
        / 2
    )


EDGE_CASE_IMAGES = {
    "photo": PHOTO,
    "greys": np.dstack([data.camera()] * 3),
    "narrow gradient": np.dstack([np.tile(np.arange(100, 140, dtype=np.uint8).repeat(9), (50, 1))] * 3),
    "narrow cube": make_noise(500, 500, 3, low=100, high=118),
    "noise": make_noise(300, 300, 3),
    "tiny": make_noise(17, 16, 3),
    "one row": make_noise(1, 5000, 3),
    "one column": make_noise(700, 1, 4),
    "speck of noise": make_noise_patch(),
    "soft disc": make_soft_disc(),
    "alpha noise": make_noise(300, 300, 4),
    "faint noise": make_noise(40, 40, 4, high=7),
    "one opaque pixel": make_one_opaque_pixel(),
}


@pytest.mark.parametrize("k", [2, 16, 256])
@pytest.mark.parametrize("name", EDGE_CASE_IMAGES)
def test_each_pixel_maps_to_nearest_entry(name, k):
    pixels = EDGE_CASE_IMAGES[name]
    result = reduce_colours(pixels, k)
    flat = pixels.reshape(-1, pixels.shape[2])
    sampled = np.random.default_rng(0).integers(len(flat), size=1500)
    errors = compute_squared_error(flat[sampled, None], result.palette)
    if pixels.shape[2] == 4:
        errors[(flat[sampled, 3:] == 255) & (result.palette[:, 3] < 255)] = np.inf
    actual = errors[np.arange(len(sampled)), result.indices.ravel()[sampled]]
    assert_allclose(actual, errors.min(axis=1), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "options", [{}, {"space": "oklab"}, {"space": "xyb"}, {"start": "random"}, {"dither": 1}], ids=str
)
@pytest.mark.parametrize("k", [2, 33, 256])
@pytest.mark.parametrize("name", EDGE_CASE_IMAGES)
def test_every_entry_is_used_and_alpha_0_and_255_are_preserved(name, k, options):
    pixels = EDGE_CASE_IMAGES[name]
    result = reduce_colours(pixels, k, **options)
    expected = min(k, 40) if name == "narrow gradient" else k
    assert len(np.unique(result.palette, axis=0)) == len(result.palette) == expected
    assert np.bincount(result.indices.ravel(), minlength=expected).all()
    if pixels.shape[2] == 4:
        for extreme_alpha in (0, 255):
            assert np.all(result.palette[result.indices[pixels[..., 3] == extreme_alpha], 3] == extreme_alpha)


@pytest.mark.parametrize("space", ["srgb", "oklab", "xyb"])
@pytest.mark.parametrize(("dither", "pattern"), DITHERS)
@pytest.mark.parametrize("channels", [3, 4])
def test_reduction_of_at_most_k_colours_is_lossless(channels, dither, pattern, space):
    colours = np.vstack([make_noise(128, channels, low=1, high=5), make_noise(127, channels, low=250)])
    colours[0] = 1
    pixels = colours[make_noise(400, 500, high=255)]
    pixels[333, 1] = (0, 1, 1, 1)[:channels]
    result = reduce_colours(pixels, 256, dither, pattern=pattern, space=space)
    assert_array_equal(result.palette[result.indices], pixels)
    assert_array_equal(remap(pixels, result.palette, dither, pattern=pattern, space=space), result.indices)
    assert (result.run.last.event, result.run.last.error) == (Event.EXACT, 0)


@pytest.mark.parametrize("pixel", [(7, 8, 9), (7, 8, 9, 255), (7, 8, 9, 3), (0, 0, 0, 0)])
def test_single_pixel_is_unchanged(pixel):
    pixels = np.array([[pixel]], np.uint8)
    assert_array_equal(reduce_to_pixels(pixels, 2), pixels)


def test_error_is_within_2_percent_of_scikit_learn():
    pixels = PHOTO[::3, ::3]
    reference = KMeans(16, random_state=0).fit(pixels.reshape(-1, 3).astype(float))
    assert (
        compute_squared_error(pixels, reduce_to_pixels(pixels, 16)).mean()
        < 1.02 * reference.inertia_ / pixels.size
    )


@pytest.mark.parametrize("period", [2, 3, 4, 8, 16])
def test_sampling_does_not_alias_with_stripes(period):
    pixels = make_noise(1024, 1024 - 1024 % period, 3, high=40)
    pixels[:, period - 1 :: period, 0] += 200
    assert compute_squared_error(pixels, reduce_to_pixels(pixels, 2)).max() < 25**2


@pytest.mark.parametrize("k", [2, 16, 256])
def test_small_marker_is_preserved_in_24_megapixel_image(k):
    pixels = np.tile(make_noise(500, 500, 3, low=150, high=168), (8, 12, 1))
    pixels[1701:1711, 903:913] = (220, 20, 30)
    result = reduce_colours(pixels, k)
    assert_allclose(result.palette[result.indices[1705, 907]], (220, 20, 30), atol=3)


@pytest.mark.parametrize(
    ("blur", "tolerance"), [(0, 4), (1, 80)]
)  # a blurred marker shares an entry with its fringe
@pytest.mark.parametrize("k", [16, 64])
def test_small_markers_are_preserved_in_photo(k, blur, tolerance):
    pixels, markers = np.tile(data.coffee(), (3, 3, 1)).astype(float), [(0, 230, 40), (30, 60, 255)]
    for left, colour in zip((300, 900), markers, strict=True):
        coverage = gaussian_filter(np.pad(np.ones((12, 12)), 4), blur)[..., None]
        pixels[500:520, left : left + 20] += coverage * (colour - pixels[500:520, left : left + 20])
    assert_allclose(
        reduce_to_pixels(pixels.round().astype(np.uint8), k)[510, [310, 910]], markers, atol=tolerance
    )


def test_small_patch_does_not_displace_text_colour():
    pixels = np.full((300, 300, 3), 255, np.uint8)
    pixels[::20], pixels[5:10, 5:10] = 0, (255, 0, 0)
    assert reduce_to_pixels(pixels, 2)[0, 0].max() < 10


def test_rgb_of_transparent_pixels_is_ignored():
    pixels, cleaned = make_soft_disc(), make_soft_disc()
    cleaned[cleaned[..., 3] == 0] = 0
    assert_array_equal(reduce_to_pixels(pixels, 16), reduce_to_pixels(cleaned, 16))


@pytest.mark.parametrize(("dither", "pattern"), DITHERS)
def test_translucent_edges_have_no_dark_fringe(dither, pattern):
    pixels = make_soft_disc()
    pixels[..., :3] = np.where(pixels[..., 3:] > 0, (255, 240, 200), 0)
    result = reduce_to_pixels(pixels, 6, dither, pattern=pattern)
    assert np.all(result[result[..., 3] > 0, :3] == (255, 240, 200))
    assert not result[pixels[..., 3] == 0, 3].any()
    assert np.all(result[pixels[..., 3] == 255, 3] == 255)


@pytest.mark.parametrize(("pattern", "tolerance"), [("floyd-steinberg", 1), ("ordered", 8)])
@pytest.mark.parametrize("grey", [0, 5, 60, 128, 240, 255])
def test_dithering_preserves_mean_level(grey, pattern, tolerance):
    result = reduce_to_pixels(
        np.full((600, 200), grey, np.uint8), 2, 1, pattern=pattern, palette=BLACK_AND_WHITE
    )
    assert result.mean() == pytest.approx(grey, abs=tolerance)


def test_error_diffusion_bands_have_no_seam():
    rows = 255 * remap(np.full((600, 2000), 40, np.uint8), BLACK_AND_WHITE, 1).mean(axis=1)
    assert_allclose(gaussian_filter(rows, 2)[30:-10], 40, atol=4)


@pytest.mark.parametrize("pattern", ["floyd-steinberg", "ordered"])
@pytest.mark.parametrize("name", ["photo", "soft disc"])
def test_stronger_dithering_reduces_blurred_error(name, pattern):
    pixels = EDGE_CASE_IMAGES[name]
    errors = [
        composite_over(reduce_to_pixels(pixels, 16, dither, pattern=pattern), 0) - composite_over(pixels, 0)
        for dither in (0, 0.4, 0.8)
    ]
    assert np.all(np.diff([(gaussian_filter(error, (2, 2, 0)) ** 2).mean() for error in errors]) < 0)


def test_palette_chosen_for_dithering_reduces_blurred_error():
    colours, errors = survey([PHOTO]), []
    for dither in (0, 1):
        palette = choose_palette(colours, 16, dither=dither).last.palette
        difference = palette[remap(PHOTO, palette, 1)] - PHOTO.astype(float)
        errors.append((gaussian_filter(difference, (1, 1, 0)) ** 2).mean())
    assert errors[1] < 0.8 * errors[0]
    assert_array_equal(reduce_colours(PHOTO, 16, 1).palette, palette)


@pytest.mark.parametrize("start", ["split", "random"])
@pytest.mark.parametrize("space", ["srgb", "oklab", "xyb"])
def test_locked_colours_are_in_every_step(space, start):
    locked = [(1, 254, 3), (200, 100, 50, 77), (1, 254, 3)]
    for step in reduce_colours(make_soft_disc(), 8, locked=locked, space=space, start=start).run.steps:
        assert len(step.palette) == 8
        assert {(1, 254, 3, 255), (200, 100, 50, 77), (0, 0, 0, 0)} <= set(map(tuple, step.palette.tolist()))


def test_locked_colours_may_fill_the_palette():
    assert_array_equal(reduce_colours(PHOTO, 2, locked=BLACK_AND_WHITE).palette, BLACK_AND_WHITE)


def test_given_palette_keeps_order_and_gains_transparent_entry():
    palette = [(255, 255, 255), (9, 9, 9), (200, 0, 0)]
    assert_array_equal(reduce_colours(PHOTO, 2, palette=palette).palette, palette)
    result = reduce_colours(make_soft_disc(), 2, palette=palette)
    assert_array_equal(result.palette[:, 3], [255, 255, 255, 0])
    assert result.indices[0, 0] == 3


@pytest.mark.parametrize("dither", [0, 1])
def test_reduce_together_shares_palette_and_uses_every_entry(dither):
    results = reduce_together([make_noise(9, 9, 3), make_soft_disc(), data.camera()[:50]], 200, dither)
    assert all(result.palette is results[0].palette for result in results)
    assert len(np.unique(np.concatenate([result.indices.ravel() for result in results]))) == 200


@pytest.mark.parametrize("name", ["photo", "soft disc", "narrow cube"])
def test_last_step_has_final_palette_and_estimates_its_error(name):
    pixels = EDGE_CASE_IMAGES[name]
    result = reduce_colours(pixels, 32)
    first, *_, last = result.run.steps
    assert (first.event, last.event) == (Event.START, Event.FINISH)
    assert last.palette is result.palette
    assert_array_equal(choose_palette(survey([pixels]), 32).last.palette, result.palette)
    error = mean_squared_error(pixels, result.palette, result.indices)
    assert error == pytest.approx(compute_squared_error(pixels, result.palette[result.indices]).mean())
    assert last.error == pytest.approx(error, rel=0.1)


def test_random_start_is_reproducible_slower_and_monotonic():
    first, repeated, other_seed = (reduce_colours(PHOTO, 16, start="random", seed=seed) for seed in (1, 1, 2))
    assert_array_equal(first.palette, repeated.palette)
    assert not np.array_equal(first.palette, other_seed.palette)
    assert len(first.run.steps) > len(reduce_colours(PHOTO, 16).run.steps)
    assert np.all(np.diff([step.error for step in first.run.steps[:-1]]) < 0)


def test_greyscale_and_non_contiguous_arrays_give_same_result():
    grey = data.camera()[:90, :70]
    assert_array_equal(reduce_to_pixels(grey, 5), reduce_to_pixels(np.dstack([grey] * 3), 5))
    assert_array_equal(
        reduce_to_pixels(np.dstack([grey, grey]), 5), reduce_to_pixels(np.dstack([grey] * 4), 5)
    )
    for view in (PHOTO[::-3, ::2, ::-1], np.asfortranarray(make_soft_disc())):
        assert_array_equal(reduce_to_pixels(view, np.uint8(255)), reduce_to_pixels(view.copy(), 255))


@pytest.mark.parametrize(
    ("code", "options"),
    [
        *(
            ("pixels", {"pixels": value})
            for value in (PHOTO / 255, make_noise(5), make_noise(2, 2, 5), "a.png", [[1], []])
        ),
        ("empty", {"pixels": make_noise(0, 4, 3)}),
        *(("k", {"k": value}) for value in (1, 257, 2.5, "8", None, True)),
        *(("dither", {"dither": value}) for value in (-0.1, 2, np.nan, "1")),
        *(("choice", {name: "other"}) for name in ("pattern", "space", "start")),
        ("seed", {"seed": -1}),
        *(
            ("colours", {"locked": value})
            for value in ([(1, 2)], [(0, 0, 256)], [(0.5, 0, 0)], "red", (1, 2, 3), None)
        ),
        ("locked", {"k": 2, "locked": BLACK_AND_WHITE}),
        ("locked", {"k": 2, "locked": [(1, 2, 3, 4)]}),
        ("locked_and_palette", {"locked": BLACK_AND_WHITE, "palette": BLACK_AND_WHITE}),
        *(("palette_size", {"palette": value}) for value in ([], make_noise(257, 3))),
        ("no_transparent_entry", {"palette": make_noise(256, 3)}),
        ("no_opaque_entry", {"palette": [(1, 2, 3, 4)]}),
    ],
)
def test_invalid_argument_raises_input_error(code, options):
    with pytest.raises(InputError) as error_info:
        reduce_colours(**{"pixels": make_soft_disc(), "k": 8, **options})
    assert error_info.value.code == f"reduce.{code}"
    assert str(error_info.value) == translate(f"reduce.{code}", **error_info.value.values)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"pixels": np.zeros((2, 3))}, {"value": "array(shape=(2, 3), dtype=float64)"}),
        ({"k": 257}, {"maximum": 256, "value": "257"}),
        ({"locked": [(1, 2)]}, {"name": "locked", "value": "[(1, 2)]"}),
        ({"palette": [(1, 2, 3), (1, [2])]}, {"name": "palette", "value": "[(1, 2, 3), (1, [2])]"}),
    ],
)
def test_input_error_reports_invalid_value(options, expected):
    with pytest.raises(InputError) as error_info:
        reduce_colours(**{"pixels": PHOTO, "k": 8, **options})
    assert error_info.value.values == expected


def test_individual_stages_raise_input_error():
    for call, code in [
        (lambda: survey([]), "images"),
        (lambda: survey(PHOTO), "images"),
        (lambda: remap(make_soft_disc(), BLACK_AND_WHITE), "no_transparent_entry"),
        (lambda: remap(PHOTO, [(0, 0, 0, 0)]), "no_opaque_entry"),
        (lambda: mean_squared_error(PHOTO, BLACK_AND_WHITE, make_noise(512, 512)), "indices"),
        (lambda: mean_squared_error(PHOTO, BLACK_AND_WHITE, make_noise(5, 5, high=2)), "indices"),
    ]:
        with pytest.raises(InputError) as error_info:
            call()
        assert error_info.value.code == f"reduce.{code}"
