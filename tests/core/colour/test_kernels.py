"""Compiled kernels: agreement with NumPy references, thread safety, and the disk cache."""

import os
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage import data

from core import lloyd
from core.colour import Options, Picture, convert, reduce_colours, remap, survey, warm_up
from core.colour.clustering.weighted_colours import build_weighted_colours
from core.colour.kernels import jit
from core.colour.kernels.spaces import to_points
from core.pixels.spaces import to_colours

PHOTO = np.tile(data.astronaut(), (2, 1, 1))
COLOURS = np.random.default_rng(0).integers(0, 256, (5000, 4), np.uint8)


def to_oklab(rgb):
    """Convert `rgb` (N, 3) by Björn Ottosson's definition, in double precision."""
    linear = np.where(rgb <= 0.04045 * 255, rgb / 255 / 12.92, ((rgb / 255 + 0.055) / 1.055) ** 2.4)
    rgb_to_lms = [
        [0.4122215, 0.5363325, 0.0514460],
        [0.2119035, 0.6806995, 0.1073970],
        [0.0883025, 0.2817188, 0.6299787],
    ]
    lms_to_lab = [
        [0.2104543, 0.7936178, -0.0040720],
        [1.9779985, -2.4285922, 0.4505937],
        [0.0259040, 0.7827718, -0.8086758],
    ]
    return np.cbrt(linear @ np.transpose(rgb_to_lms)) @ np.transpose(lms_to_lab)


def to_xyb(rgb):
    """Convert `rgb` (N, 3) by JPEG XL's definition to (7 X, Y, B − Y), with white at 1."""
    linear = np.where(rgb <= 0.04045 * 255, rgb / 255 / 12.92, ((rgb / 255 + 0.055) / 1.055) ** 2.4)
    rgb_to_lms, bias = (
        [[0.3, 0.622, 0.078], [0.23, 0.692, 0.078], [0.2434227, 0.2047674, 0.5518099]],
        0.003793073,
    )
    long, medium, short = (np.cbrt(linear @ np.transpose(rgb_to_lms) + bias) - np.cbrt(bias)).T
    y = (long + medium) / 2
    return np.column_stack([7 * (long - medium) / 2, y, short - y]) / (np.cbrt(1 + bias) - np.cbrt(bias))


REFERENCE_TRANSFORMS = {"oklab": to_oklab, "xyb": to_xyb}


@pytest.mark.parametrize("space", REFERENCE_TRANSFORMS)
def test_perceptual_space_matches_reference_formula(space):
    rgb = np.vstack([COLOURS[:, :3], COLOURS[:, :3] // 32, [[0, 0, 0], [255, 255, 255]]])
    points = to_points(np.column_stack([rgb, np.full(len(rgb), 255)]), space)
    assert_allclose(points[:, :3] / (255 * np.sqrt(3)), REFERENCE_TRANSFORMS[space](rgb), atol=1e-5)


@pytest.mark.parametrize("space", REFERENCE_TRANSFORMS)
def test_remap_selects_nearest_entry_in_perceptual_space(space):
    pixels, palette = np.vstack([COLOURS[:, :3], COLOURS[::-1, :3]]), COLOURS[:200, 1:]
    transform = REFERENCE_TRANSFORMS[space]
    distances = ((transform(pixels)[:, None] - transform(palette)) ** 2).sum(axis=2)
    indices = remap(pixels[None], palette, space=space)[0]
    assert_allclose(distances[np.arange(len(pixels)), indices], distances.min(axis=1), atol=1e-6)


@pytest.mark.parametrize("space", ["srgb", "oklab", "xyb"])
def test_to_colours_inverts_to_points(space):
    visible = COLOURS[COLOURS[:, 3] > 0]
    assert_array_equal(to_colours(to_points(visible, space), space), visible)


@pytest.mark.parametrize("k", [1, 15, 16, 17, 256])
def test_compiled_search_and_means_match_numpy_reference(k):
    colours = build_weighted_colours(survey([PHOTO[::9, ::9]]), "srgb", 10_000)
    centres = COLOURS[:k] * [1.0, 1, 1, 0]
    labels, costs = colours.find_nearest(centres)
    expected = lloyd.assign_clusters(colours.points, centres)
    assert_array_equal(labels, expected[0])
    assert_allclose(costs, expected[1], rtol=1e-6)
    arguments = colours.points, colours.weights, labels, np.bincount(labels, colours.weights, k)
    assert_allclose(colours.compute_means(*arguments), lloyd.compute_means(*arguments))


@pytest.mark.parametrize("k", [1, 2, 15, 16, 17])
def test_small_palette_selects_first_nearest_opaque_entry(k):
    corners = np.indices((2, 2, 2), np.uint8).reshape(3, 8).T * 255  # the largest scores
    pixels = np.vstack([COLOURS[:, :3], COLOURS[:, :3] // 64, corners])
    rgb = np.vstack([corners[::7], COLOURS[:8, :3] // 64 * 2, COLOURS[8:, :3]])[:k]  # many ties
    palette = np.column_stack([rgb, np.where(np.arange(k) == 3, 254, 255)])
    distances = ((pixels[:, None].astype(int) - rgb) ** 2).sum(axis=2) + 10**6 * (palette[:, 3] < 255)
    assert_array_equal(remap(pixels[None], palette)[0], distances.argmin(axis=1))


@pytest.mark.parametrize("colour_count", [300, 1500, 4096])
def test_survey_counts_up_to_4096_colours_exactly(colour_count):
    palette = np.unique(COLOURS[:, :3], axis=0)[:colour_count]
    indices = np.random.default_rng(1).integers(1, colour_count, (700, 700))
    indices[123, 456] = 0
    result = survey([palette[indices]])
    order = np.lexsort(result.examples.T[::-1])
    assert_array_equal(result.colours[order, :3], palette)
    assert_array_equal(result.weights[order], np.bincount(indices.ravel()))


@pytest.mark.parametrize(("dither", "pattern"), [(0, "ordered"), (1, "floyd-steinberg"), (0.7, "ordered")])
def test_reduction_is_independent_of_thread_count_and_concurrent_calls(monkeypatch, dither, pattern):
    def reduce_to_bytes(_=None):
        reduction = reduce_colours(PHOTO, 64, dither, pattern=pattern)
        return reduction.palette.tobytes() + reduction.indices.tobytes()

    results = set()
    for thread_count in (1, 2, 3, 4):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", thread_count)
        assert jit.get_thread_count() == thread_count
        results.add(reduce_to_bytes())
    with ThreadPoolExecutor(8) as executor:
        results.update(executor.map(reduce_to_bytes, range(8)))
    assert len(results) == 1


def test_survey_of_large_image_is_independent_of_thread_count(monkeypatch):
    pixels, surveys = np.tile(PHOTO, (3, 3, 1)), []
    for thread_count in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", thread_count)
        surveys.append(survey([pixels]))
    np.testing.assert_equal(*map(vars, surveys))
    assert surveys[0].weights.sum() == pixels[..., 0].size
    mean = np.average(surveys[0].colours[:, :3], axis=0, weights=surveys[0].weights)
    assert_allclose(mean, PHOTO.mean(axis=(0, 1)), atol=0.2)


def test_warm_up_compiles_the_only_signature_of_each_kernel():
    warm_up()
    for pixels in (PHOTO, PHOTO[::2, ::-1], PHOTO[:1, :1], PHOTO[:, :1, 0], COLOURS[None], COLOURS[:, None]):
        for options in (
            {},
            {"space": "oklab", "start": "random"},
            {"locked": COLOURS[:1]},
            {"palette": COLOURS[:9, :3]},
        ):
            reduce_colours(pixels, 9, **options)
            reduce_colours(pixels, 99, **options)
            reduce_colours(pixels, 9, 1, **options)
            reduce_colours(pixels, 9, np.float32(0.5), pattern="ordered", **options)
        for format in ("png", "gif"):
            convert([Picture((pixels[:40], pixels[:40, ::-1]), (1, 1))], Options(format=format, looks=50))
    modules = [module for name, module in sys.modules.items() if name.startswith("core.colour.")]
    kernels = [value for module in modules for value in vars(module).values() if hasattr(value, "signatures")]
    assert {len(value.signatures) for value in kernels if isinstance(value._cache, jit._KernelCache)} == {1}


def test_reduction_allocates_under_2_bytes_per_pixel(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    pixels = np.tile(PHOTO, (4, 12, 1))
    warm_up()
    tracemalloc.start()
    reduce_colours(pixels, 256)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 2 * pixels[..., 0].size


class KernelPackage:
    """A minimal package with a copy of jit.py, which can be imported under two names."""

    def __init__(self, root):
        self.root, self.directory = root, root / "outer" / "inner"
        (self.directory / "kernels").mkdir(parents=True)
        shutil.copy(jit.__file__, self.directory / "kernels")
        self.write_module("callee", "subroutine", "def get_value():\n    return 1")
        self.write_module(
            "caller", "kernel", "from .callee import get_value\n", "def run():\n    return get_value()"
        )

    def write_module(self, name, decorator, *parts):
        source = f"from .kernels.jit import {decorator}\n{''.join(parts[:-1])}@{decorator}\n{parts[-1]}\n"
        (self.directory / f"{name}.py").write_text(source)

    def run_kernel(self, import_name):
        """Return the kernel's result and its number of cache hits, from a new process."""
        directory = self.root if import_name == "outer.inner" else self.directory.parent
        code = f"from {import_name}.caller import run; print(run(), len(run.stats.cache_hits))"
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.root / "home"), "NUMBA_CACHE_DIR": ""}
        output = subprocess.check_output([sys.executable, "-c", code], cwd=directory, env=environment)
        return tuple(map(int, output.split()))


def test_cache_is_per_import_name_and_invalidated_by_edited_callee(tmp_path):
    package = KernelPackage(tmp_path)
    results = [package.run_kernel(name) for name in ("inner", "outer.inner", "inner")]
    assert results == [(1, 0), (1, 0), (1, 1)]
    package.write_module("callee", "subroutine", "def get_value():\n    return 22")
    assert package.run_kernel("inner") == (22, 0)


CORRUPTIONS = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "garbage": lambda data: np.random.default_rng(0).bytes(len(data)),
    "zeroed range": lambda data: data[:200] + bytes(200) + data[400:],
}


@pytest.mark.parametrize("suffix", ["nbc", "nbi"])
def test_corrupt_cache_file_is_rebuilt(suffix, tmp_path):
    package = KernelPackage(tmp_path)
    package.run_kernel("inner")
    for name, corrupt in CORRUPTIONS.items():
        (path,) = tmp_path.rglob(f"*.{suffix}")
        path.write_bytes(corrupt(path.read_bytes()))
        assert package.run_kernel("inner") == (1, 0), name
    assert package.run_kernel("inner") == (1, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME applies only on Linux")
def test_kernels_run_without_writable_cache_directory(tmp_path):
    package = KernelPackage(tmp_path)
    for blocked in (package.directory / "__pycache__", tmp_path / "home"):
        blocked.touch()  # a file at the directory's path blocks even root
    assert package.run_kernel("inner") == (1, 0)
    assert not list(tmp_path.rglob("*.nbi"))


def test_cached_kernels_load_without_initialising_compiler():
    warm_up()
    code = "import sys, core.colour; core.colour.warm_up(); print('numba.np.linalg' in sys.modules)"
    root = Path(jit.__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"False"
