import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import datasets, line

X, T = datasets.CURVES["line"]().points.T


def test_step_matches_manual_calculation():
    first, second = line.fit([0, 1], [1, 3], rate=0.25, standardise=False, max_steps=1).steps
    assert (first.error, first.gradient.tolist()) == (5, [-4, -3])
    assert second.weights.tolist() == [1, 0.75]


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (2020, 10), (0, 1e-4), (1e6, 1e6)])
@pytest.mark.parametrize("level", [0, 1e7])
def test_descent_converges_to_least_squares(offset, unit, level):
    x = X * unit + offset
    run = line.fit(x, T + level, rate=0.05)
    assert run.stop == "converged"
    w0, w1 = run.last.weights
    assert_allclose(w0 + w1 * x - level, np.polyval(np.polyfit(X, T, 1), X), atol=1e-5)


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize(
    ("fraction", "stop"),
    [(1e-4, "step_limit"), (0.95, "converged"), (1.0001, "diverged"), (1.1, "diverged"), (1e30, "diverged")],
)
def test_fit_diverges_above_largest_stable_rate(standardise, fraction, stop):
    rate = fraction * line.largest_stable_rate(X, standardise=standardise)
    run = line.fit(X, T, rate=rate, standardise=standardise)
    assert run.stop == stop
    assert (run.last.error > run.steps[0].error) == (stop == "diverged")
    assert np.isfinite(run.last.error)


def test_error_surface_has_one_row_per_slope():
    surface = line.error_surface(X, T, [0, 1, 2], [-1, 4])
    assert_allclose(surface, [[np.sum((a + b * X - T) ** 2) / 2 for a in (0, 1, 2)] for b in (-1, 4)])
    assert line.fit(X, T, start=(2, -1)).steps[0].error == pytest.approx(surface[0, 2])
