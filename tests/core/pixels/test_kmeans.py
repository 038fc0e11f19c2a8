"""k-means on pixels, against scikit-learn and the reducer's kernels."""

import io

import numpy as np
import pytest
from PIL import Image
from sklearn.cluster import KMeans

from core.colour import mean_squared_error, remap
from core.colour.kernels import spaces as kernel_spaces
from core.pixels import histogram, kmeans, png, samples, spaces
from core.pixels.errors import compute_squared_errors
from core.pixels.mapping import PixelMapper

NOISE = np.random.default_rng(0).integers(0, 256, (40, 60, 4), np.uint8)
NOISE[:10, :, 3], NOISE[-10:, :, 3] = 255, 0
IMAGES = {"photo": samples.read_pixels("cat")[::4, ::4], "translucent": NOISE}


def fit_image(pixels, k, **options):
    return kmeans.fit(*histogram.sample_colours([pixels]), k, **options)


@pytest.mark.parametrize("start", ["random", "split"])
def test_steps_match_scikit_learn(start):
    run, pixels = fit_image(IMAGES["photo"], 6, start=start), IMAGES["photo"].reshape(-1, 3).astype(float)
    initial = run.steps[0].means[:, :3] + 1e-4 * np.arange(6)[:, None]  # integers would tie
    for step in run.steps[1:4]:
        expected = KMeans(6, init=initial, max_iter=step.number, tol=0).fit(pixels)
        assert step.means[:, :3] == pytest.approx(expected.cluster_centers_, abs=0.2)
        assert step.error == pytest.approx(expected.inertia_ / pixels.size, rel=0.01)


@pytest.mark.parametrize("space", spaces.SPACES)
def test_spaces_match_reducer_and_round_trip(space):
    colours = NOISE[:30].reshape(-1, 4)
    colours = colours[colours[:, 3] > 0]
    points = spaces.to_points(colours, space)
    assert points == pytest.approx(kernel_spaces.to_points(colours, space), abs=0.05)
    assert np.array_equal(spaces.to_colours(points, space), colours)


@pytest.mark.parametrize("space", spaces.SPACES)
@pytest.mark.parametrize("name", IMAGES)
def test_mapping_matches_reducer(name, space):
    pixels = IMAGES[name]
    palette = fit_image(pixels, 12, space=space).last.palette
    indices = PixelMapper(pixels).find_indices(palette, space)
    assert np.mean(indices != remap(pixels, palette, space=space)) < 0.002


@pytest.mark.parametrize("name", IMAGES)
def test_last_error_equals_reducer_error(name):
    pixels = IMAGES[name]
    step = fit_image(pixels, 9).last
    indices = PixelMapper(pixels).find_indices(step.palette, "srgb")
    expected = mean_squared_error(pixels, step.palette, indices)
    assert step.error == pytest.approx(expected)
    assert compute_squared_errors(pixels, step.palette[indices]).mean() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("start", ["random", "split"])
@pytest.mark.parametrize("k", [2, 3, 256])
def test_single_opaque_and_transparent_pixels_keep_their_alpha(k, start):
    pixels = np.random.default_rng(1).integers(1, 255, (400, 400, 4), np.uint8)
    pixels[7, 7, 3], pixels[9, 9, 3] = 255, 0
    for step in fit_image(pixels, k, start=start).steps[::10]:
        alpha = step.palette[PixelMapper(pixels[:10, :10]).find_indices(step.palette, "srgb"), 3]
        assert (len(step.palette), alpha[7, 7], alpha[9, 9]) == (k, 255, 0)


def test_graphic_keeps_colour_of_one_pixel_in_any_frame():
    frames = [np.zeros((900, 1300, 3), np.uint8) for _ in range(2)]
    frames[1][899, 3] = (255, 0, 0)
    (step,) = kmeans.fit(*histogram.sample_colours(frames), 8).steps
    assert (step.palette.tolist(), step.error) == ([[0, 0, 0, 255], [255, 0, 0, 255]], 0)


@pytest.mark.parametrize("colour_count", [1, 2, 3, 5, 16, 17, 256])
def test_indexed_png_round_trips_at_every_bit_depth(colour_count):
    palette = NOISE[10:30].reshape(-1, 4)[:colour_count]
    indices = np.random.default_rng(0).integers(colour_count, size=(7, 11), dtype=np.uint8)
    decoded = Image.open(io.BytesIO(png.encode_indexed_png(indices, palette)))
    assert np.array_equal(decoded.convert("RGBA"), palette[indices])


@pytest.mark.parametrize("name", IMAGES)
def test_true_colour_png_and_sample_asset_round_trip(name):
    pixels = IMAGES[name]
    assert np.array_equal(Image.open(io.BytesIO(png.encode_true_colour_png(pixels))), pixels)
    assert np.array_equal(samples.unpack_pixels(samples.pack_pixels(pixels)), pixels)
