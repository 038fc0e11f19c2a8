import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core import perceptron
from core.datasets import CLASSES, CLUSTERS, CURVES


@pytest.mark.parametrize("preset", [*CLASSES.values(), *CURVES.values(), *CLUSTERS.values()])
def test_preset_is_seeded_sized_and_rounded(preset):
    assert_array_equal(preset(seed=3).points, preset(seed=3).points)
    assert not np.array_equal(preset(seed=3).points, preset(seed=4).points)
    for size in (1, 2, 77):
        points = preset(size, noise=0.5).points
        assert points.shape == (size, 2)
        assert_array_equal(points, points.round(2))


@pytest.mark.parametrize("preset", [*CLASSES.values(), *CLUSTERS.values()])
def test_points_stay_within_default_bounds(preset):
    points = preset(5000).points
    assert np.all((points >= (-20, -30)) & (points <= (30, 20)))


@pytest.mark.parametrize("name", CLASSES)
def test_only_cloud_presets_are_linearly_separable(name):
    for seed in range(5):
        data = CLASSES[name](seed=seed)
        assert perceptron.fit(data.points, data.labels).stop == (
            "converged" if name.endswith("_clouds") else "not_separable"
        )


def test_default_example_converges_in_5_to_25_updates():
    data = CLASSES["two_clouds"]()
    assert 5 <= perceptron.fit(data.points, data.labels, standardise=False).last.number <= 25


@pytest.mark.parametrize("name", CURVES)
def test_noiseless_points_lie_on_true_curve(name):
    data = CURVES[name](noise=0)
    x, t = data.points.T
    assert_allclose(np.sum(np.abs(t - data.curve(x)) > 0.0051), name == "outlier")
