import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from core import datasets, features, logistic, scores

OVERLAP = datasets.CLASSES["overlap"]()
X, T = OVERLAP.points, OVERLAP.labels
OPTIMUM = logistic.fit(X, T).last


@pytest.mark.parametrize(("size", "columns"), [(60, 1), (300, 6), (20_000, 12)])
def test_newton_agrees_with_statsmodels(size, columns):
    rng = np.random.default_rng(size)
    x = rng.normal(size=(size, columns)) * rng.uniform(0.1, 10, columns)
    t = x[:, 0] > x[:, 0].std() * rng.logistic(size=size)
    oracle, run = sm.Logit(t * 1, sm.add_constant(x)).fit(disp=0), logistic.fit(x, t)
    assert run.stop == "converged"
    assert_allclose(run.last.weights, oracle.params, rtol=1e-6, atol=1e-8)
    assert run.last.log_likelihood == pytest.approx(oracle.llf)


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize("name", ["two_clouds", "overlap"])
def test_penalised_fit_matches_scikit_learn(name, standardise):
    data = datasets.CLASSES[name]()
    z = StandardScaler().fit_transform(data.points) if standardise else data.points
    oracle = LogisticRegression(alpha=2.5, solver="newton-cholesky", tol=1e-12).fit(z, data.labels)
    run = logistic.fit(data.points, data.labels, penalty=2.5, standardise=standardise)
    assert run.stop == "converged"
    assert_allclose(run.last.working, [*oracle.intercept_, *oracle.coef_[0]], rtol=1e-5)


@pytest.mark.parametrize("method", ["gradient", "newton"])
def test_steps_follow_update_formulas(method):
    run = logistic.fit(X, T, method=method, rate=0.05)
    phi = run.last.scaling.build_design_matrix(X)
    for previous, step in zip(run.steps, run.steps[1:], strict=False):
        p = logistic.probability(previous.weights, X)
        assert_allclose(previous.gradient, (T - p) @ phi, atol=1e-9)
        newton = np.linalg.solve(phi.T * p * (1 - p) @ phi, previous.gradient)
        assert_allclose(
            step.change, step.rate * (newton if method == "newton" else previous.gradient), atol=1e-9
        )
        assert_allclose(step.working, previous.working + step.change)
        assert step.log_likelihood == pytest.approx(np.log(logistic.factors(step.weights, X, T)).sum())
    assert run.stop == "converged"
    assert_allclose(run.last.weights, OPTIMUM.weights, rtol=1e-3)


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize(
    "table",
    [X + 2020, X * 1e-4, X * [1e6, 1e-6], X + 1e9, np.c_[X, np.full(60, 0.1)], np.c_[X, X @ [0.3, 2] + 1e6]],
    ids=["years", "small", "mixed", "far", "constant", "collinear"],
)
def test_probabilities_are_invariant_to_scale_offset_and_redundant_columns(table, standardise):
    run = logistic.fit(table, T, standardise=standardise)
    assert run.stop == "converged"
    assert_allclose(
        logistic.probability(run.last.weights, table), logistic.probability(OPTIMUM.weights, X), atol=1e-5
    )


@pytest.mark.parametrize("size", [1, 30, 1e3, 1e6, 1e30])
@pytest.mark.parametrize("seed", range(4))
def test_newton_converges_from_any_start(size, seed):
    start = size * np.random.default_rng(seed).normal(size=3)
    run = logistic.fit(X, T, start=start)
    assert_allclose(run.steps[0].weights, start)
    assert run.stop == "converged"
    assert_allclose(run.last.weights, OPTIMUM.weights, rtol=1e-5)
    assert np.all(np.diff([step.objective for step in run.steps]) > -1e-9)


@pytest.mark.parametrize("distance", [1e3, 999_999, 1e9])
def test_correctly_classified_outlier_does_not_change_weights(distance):
    run = logistic.fit(np.vstack([X, [distance, 0]]), [*T, 1])
    assert run.stop == "converged"
    assert_allclose(run.last.weights, OPTIMUM.weights, rtol=1e-3)


@pytest.mark.parametrize("options", [{}, {"method": "gradient", "max_steps": 20}])
def test_no_finite_maximum_iff_weakly_separable(options):
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(100):
        x, t = rng.integers(3, size=(8, 2)), rng.permutation([0, 1] * 4)
        signed = np.c_[np.ones(8), x] * (2 * t - 1)[:, None]
        expected = linprog(-signed.sum(axis=0), -signed, np.zeros(8), bounds=(-1, 1)).fun < -1e-6
        run = logistic.fit(x * 0.1 + 2020, t, **options)
        assert (run.stop == "no_finite_maximum") == expected
        outcomes.add(expected)
    assert outcomes == {False, True}


def test_conclusive_fit_skips_separability_test(monkeypatch):
    monkeypatch.delattr(logistic, "is_weakly_separable")
    clouds = datasets.CLASSES["two_clouds"]()
    run = logistic.fit(clouds.points, clouds.labels)
    assert run.stop == "no_finite_maximum"
    assert 5 < len(run.steps) < 30
    assert logistic.fit(X, T).stop == "converged"


@pytest.mark.parametrize("penalty", [0, 1])
@pytest.mark.parametrize("rate", [2, 1e3, 1e50])
def test_excessive_rate_diverges(rate, penalty):
    run = logistic.fit(X, T, method="gradient", rate=rate, penalty=penalty)
    assert run.stop == "diverged"
    assert np.isfinite([step.objective for step in run.steps]).all()


def test_polynomial_features_match_scikit_learn_and_separate_rings():
    assert_allclose(features.expand(X, 4), PolynomialFeatures(4, include_bias=False).fit_transform(X))
    assert features.names(3) == ["x", "y", "x²", "xy", "y²", "x³", "x²y", "xy²", "y³"]
    assert features.names(2, ["age", "pay"])[3] == "age·pay"
    rings = datasets.CLASSES["rings"]()
    assert logistic.fit(features.expand(rings.points, 2), rings.labels).stop == "no_finite_maximum"


def test_scores_match_scikit_learn():
    p = logistic.probability(OPTIMUM.weights, X).round(1)  # with ties
    table, curve = scores.confusion(p, T, 0.3), scores.roc(p, T)
    cells = [table.true_negatives, table.false_positives, table.false_negatives, table.true_positives]
    assert cells == metrics.confusion_matrix(T, p >= 0.3).ravel().tolist()
    assert table.precision == pytest.approx(metrics.precision_score(T, p >= 0.3))
    assert table.recall == pytest.approx(metrics.recall_score(T, p >= 0.3))
    assert table.accuracy == pytest.approx(metrics.accuracy_score(T, p >= 0.3))
    false_rates, true_rates, thresholds = metrics.roc_curve(T, p, drop_intermediate=False)
    assert_allclose([curve.false_positive_rates, curve.true_positive_rates], [false_rates, true_rates])
    assert_allclose(curve.thresholds[1:], thresholds[1:])
    assert curve.auc == pytest.approx(metrics.roc_auc_score(T, p))
    assert scores.confusion(p, T, 2).precision is None


def test_line_search_is_monotonic_and_increases_rate():
    run = logistic.fit(X, T, method="gradient", standardise=False, max_steps=60)
    assert np.all(np.diff([step.objective for step in run.steps]) > 0)
    assert max(step.rate for step in run.steps) >= 8 * run.steps[0].rate


@pytest.mark.parametrize("penalty", [1e-6, 1e-12])
def test_tiny_penalty_reaches_stationary_point_on_separable_data(penalty):
    data = datasets.CLASSES["two_clouds"]()
    run = logistic.fit(data.points, data.labels, penalty=penalty)
    signed, w = (
        run.last.scaling.build_design_matrix(data.points) * (2 * data.labels - 1)[:, None],
        run.last.working,
    )
    assert run.stop == "converged"
    assert_allclose((expit(-signed @ w) @ signed)[1:], penalty * w[1:], rtol=1e-2)


def test_curvature_reproduces_newton_step():
    first, second, *_ = logistic.fit(X, T, penalty=2.0, start=np.full(X.shape[1] + 1, 0.01)).steps
    h = logistic.curvature(first, X, penalty=2.0)
    assert_allclose(second.rate * np.linalg.solve(h, first.gradient), second.change)
