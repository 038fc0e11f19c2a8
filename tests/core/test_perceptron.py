import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from core import datasets, margins, perceptron
from core.numerics import separability

SQUARE = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])


def load_signed_dataset(seed=0, name="two_clouds"):
    data = datasets.CLASSES[name](seed=seed)
    return data.points, 2 * data.labels - 1


def test_run_matches_manual_calculation():
    run = perceptron.fit([[2, 1], [1, 3]], [1, -1], standardise=False)
    assert [step.weights.tolist() for step in run.steps] == [
        [0, 0, 0],
        [1, 2, 1],
        [0, 1, -2],
        [1, 3, -1],
        [0, 2, -4],
        [1, 4, -3],
    ]
    assert [step.corrected for step in run.steps] == [None, 0, 1, 0, 1, 0]
    assert [step.f_before for step in run.steps] == [None, 0, 6, 0, 1, 0]
    assert [step.mistakes for step in run.steps] == [2, 1, 1, 1, 1, 0]
    assert [step.error for step in run.steps] == [0, 6, 0, 1, 0, 0]
    assert run.stop == "converged"


@pytest.mark.parametrize("order", ["fixed", "shuffled"])
@pytest.mark.parametrize("start", ["zero", "random", [3, -1, 0.5]])
def test_each_step_updates_on_one_misclassified_point(order, start):
    x, t = load_signed_dataset(name="overlap")
    run = perceptron.fit(x, t, rate=0.3, order=order, start=start, max_steps=40)
    phi = run.last.scaling.build_design_matrix(x)
    for previous, step in zip(run.steps, run.steps[1:], strict=False):
        i = step.corrected
        assert step.f_before == pytest.approx(phi[i] @ previous.working)
        assert step.f_before * t[i] <= 0
        assert_allclose(step.working, previous.working + 0.3 * t[i] * phi[i], atol=1e-12)
        f = step.weights[0] + x @ step.weights[1:]
        assert step.mistakes == np.sum(f * t <= 0)
        assert step.error == pytest.approx(np.maximum(-f * t, 0).sum())
    assert run.stop == "not_separable"
    assert perceptron.best(run).mistakes == min(step.mistakes for step in run.steps)


def test_initial_weights_are_step_zero():
    assert_allclose(perceptron.fit(*load_signed_dataset(), start=[3, -1, 0.5]).steps[0].weights, [3, -1, 0.5])


@pytest.mark.parametrize("rate", [0.1, 1 / 3, 1e-9, 1e20])
def test_rate_only_scales_weights_from_zero_start(rate):
    x, t = SQUARE * 0.1 + 0.2, [-1, -1, -1, 1]
    baseline, scaled = (perceptron.fit(x, t, rate=r, standardise=False) for r in (1, rate))
    assert [s.corrected for s in baseline.steps] == [s.corrected for s in scaled.steps]
    assert_allclose([s.weights * rate for s in baseline.steps], [s.weights for s in scaled.steps], rtol=1e-12)


@pytest.mark.parametrize(("offset", "unit"), [(2020, 1), (0, 1e-4), (1e9, 1e3), (0.1, 0.1), (0, 1e40)])
@pytest.mark.parametrize("data", [load_signed_dataset(), (SQUARE, np.array([-1, -1, -1, 1]))])
def test_fit_is_invariant_to_scale_and_offset(data, offset, unit):
    x, t = data
    baseline, transformed = perceptron.fit(x, t), perceptron.fit(x * unit + offset, t)
    assert [s.corrected for s in transformed.steps] == [s.corrected for s in baseline.steps]
    w = transformed.last.weights
    assert np.all((w[0] + (x * unit + offset) @ w[1:]) * t > 0)


def test_step_limit_is_distinguished_from_not_separable():
    assert perceptron.fit(SQUARE, [-1, 1, 1, -1]).stop == "not_separable"
    assert perceptron.fit([[1, 1], [1, 1]], [-1, 1]).stop == "not_separable"
    assert perceptron.fit([0, 1, 1 + 1e-6, 7], [-1, -1, 1, 1], max_steps=400).stop == "step_limit"


def test_converged_run_skips_separability_test(monkeypatch):
    monkeypatch.delattr(perceptron, "is_separable")
    assert perceptron.fit(*load_signed_dataset()).stop == "converged"


@pytest.mark.parametrize("columns", [1, 2, 8])
def test_single_mislabelled_point_breaks_separability(columns):
    rng = np.random.default_rng(columns)
    x = rng.normal(size=(20_000, columns))
    t = np.sign(x.sum(axis=1) - 0.3)
    assert separability.is_separable(x, t)
    assert separability.is_weakly_separable(x, t)
    x[7777], t[7777] = x[t > 0].mean(axis=0), -1
    assert not separability.is_separable(x, t)
    assert not separability.is_weakly_separable(x, t)


@pytest.mark.parametrize("distance", [1e3, 1e6, 1e9, 1e12])
def test_separability_is_robust_to_outlier(distance):
    x = np.array([[0.0], [1], [2], [3], [distance]])
    assert separability.is_separable(x, np.array([-1, -1, 1, 1, 1]))
    assert not separability.is_weakly_separable(x, np.array([-1, 1, -1, 1, 1]))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("standardise", [False, True])
def test_mistake_bound_holds_and_gamma_matches_svm_margin(seed, standardise):
    x, t = load_signed_dataset(seed)
    run, bound = perceptron.fit(x, t, standardise=standardise), margins.bound(x, t, standardise=standardise)
    assert run.last.number <= bound.corrections
    signed = run.last.scaling.build_design_matrix(x) * t[:, None]
    # Mirrored through the origin, the points give a support vector machine without an intercept.
    oracle = SVC(kernel="linear", C=1e8, tol=1e-7).fit(
        np.vstack([signed, -signed]), np.repeat([1, -1], len(x))
    )
    assert bound.gamma == pytest.approx(1 / np.linalg.norm(oracle.coef_), rel=1e-3)
    assert bound.radius == pytest.approx(np.linalg.norm(signed, axis=1).max())


def test_margin_is_signed_distance_to_nearest_point():
    assert margins.margin([-3, 2, 2], SQUARE, [-1, -1, -1, 1]) == pytest.approx(0.5 / np.sqrt(2))
    assert margins.margin([-3, 2, 2], SQUARE, [1, -1, -1, 1]) == pytest.approx(-1.5 / np.sqrt(2))
    assert margins.margin([0, 0, 0], SQUARE, [1, -1, -1, 1]) == 0
    assert margins.bound(SQUARE, [-1, 1, 1, -1]) is None
