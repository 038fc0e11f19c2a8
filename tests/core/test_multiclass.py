"""The classifiers on any labels, in any number of classes."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from sklearn.datasets import load_digits, load_wine, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from core import data, datasets, features, logistic, neighbours, perceptron
from core.errors import InputError
from core.numerics import separability

FITS = {
    "perceptron": perceptron.fit,
    "logistic": logistic.fit,
    "neighbours": lambda points, labels: neighbours.fit(points, labels, 3),
}
CLOUDS = datasets.CLASSES["three_clouds"]()
LABELS = [
    ("ham", "spam"),
    (2, 7),
    (False, True),
    (0, 1),
    (-1, 1),
    (0.5, 1.5),
    (-1, 0, 1),
    ("猫", "dog", "Ant"),
    tuple(np.array(["2020-01-01", "2021-01-01", "2022-01-01"], "datetime64[D]")),
]


def sample_blobs(class_count, seed, spread=3.0, columns=2):
    return make_blobs(60 * class_count, columns, centers=class_count, cluster_std=spread, random_state=seed)


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
@pytest.mark.parametrize("names", LABELS, ids=str)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_predict_returns_original_labels(fit, names, container):
    rows = CLOUDS.labels < len(names)
    labels = [names[k] for k in CLOUDS.labels[rows]]
    predictions = fit(CLOUDS.points[rows], container(labels)).last.predict(CLOUDS.points[rows])
    assert list(predictions) == labels
    assert predictions.dtype.kind == np.asarray(container(labels)).dtype.kind


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
@pytest.mark.parametrize("missing", [None, float("nan"), pd.NA])
@pytest.mark.parametrize("names", [("a", "b"), (1, 2)])
@pytest.mark.parametrize("container", [list, pd.Series])
def test_missing_label_raises_input_error(fit, missing, names, container):
    with pytest.raises(InputError) as error:
        fit([[0], [1], [2], [3]], container([*names, missing, names[0]]))
    assert error.value.code == "fit.missing_labels"


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
def test_continuous_labels_raise_input_error(fit):
    with pytest.raises(InputError) as error:
        fit(np.arange(2000), np.arange(2000) / 7)
    assert (error.value.code, error.value.values["count"]) == ("fit.too_many_classes", 2000)


@pytest.mark.parametrize("class_count", [3, 4, 6, 12])
@pytest.mark.parametrize("penalty", [0.0, 2.0])
def test_softmax_agrees_with_scikit_learn(class_count, penalty):
    x, t = sample_blobs(class_count, class_count, spread=12.0, columns=3)
    run = logistic.fit(x, t, penalty=penalty, standardise=False)
    oracle = LogisticRegression(alpha=penalty, solver="newton-cholesky", tol=1e-12).fit(x, t)
    assert run.stop == "converged"
    assert run.last.probabilities(x) == pytest.approx(oracle.predict_proba(x), abs=1e-7)
    assert run.last.weights[:, 1:] == pytest.approx(oracle.coef_ - oracle.coef_.mean(axis=0), abs=1e-6)


def test_softmax_optimum_is_independent_of_method_and_start():
    x, t = sample_blobs(4, 1, spread=9.0)
    best = logistic.fit(x, t, penalty=1).last
    start = np.random.default_rng(0).normal(size=(4, 3))
    for options in ({"method": "gradient", "max_steps": 5000}, {"start": start}):
        run = logistic.fit(x, t, penalty=1, **options)
        assert run.stop == "converged"
        assert run.last.weights == pytest.approx(best.weights, abs=1e-3)


@pytest.mark.parametrize(("unit", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e7)])
@pytest.mark.parametrize("standardise", [True, False])
def test_softmax_is_invariant_to_scale_and_offset(unit, offset, standardise):
    x, t = sample_blobs(3, 2, spread=6.0)
    transformed = x * unit + offset * standardise + offset / 1e4
    run = logistic.fit(np.column_stack([transformed, transformed[:, 0]]), t, standardise=standardise)
    assert run.stop == "converged"
    assert run.last.log_likelihood == pytest.approx(logistic.fit(x, t).last.log_likelihood, rel=1e-7)


def test_curvature_matches_finite_difference_of_gradient():
    x, t = sample_blobs(3, 0)
    w = np.random.default_rng(1).normal(size=(3, 3)) / 5
    delta = np.outer([1, -1, 0], [0, 1e-6, 0])
    step, perturbed = (
        logistic.fit(x, t, start=s, standardise=False, max_steps=0).last for s in (w, w + delta)
    )
    change = -logistic.curvature(step, x) @ delta.ravel()
    assert (perturbed.gradient - step.gradient).ravel() == pytest.approx(change, rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("method", ["newton", "gradient"])
def test_one_separable_class_gives_no_finite_maximum(method):
    flowers = data.iris()
    run = logistic.fit(flowers.values, flowers.labels, method=method)
    assert run.stop == "no_finite_maximum"
    assert np.sum(run.last.predict(flowers.values) != flowers.labels) == 2
    if method == "newton":  # Fisher's other two species alone have a deviance of 11.8985
        assert run.last.log_likelihood == pytest.approx(-11.8985 / 2, abs=1e-4)


@pytest.mark.parametrize("load", [load_wine, load_digits])
def test_wide_tables_agree_with_scikit_learn(load):
    x, t = load(return_X_y=True)
    x, t = x[:400], t[:400]
    oracle = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(x, t)
    step = logistic.fit(x, t, penalty=1, standardise=False).last
    assert step.probabilities(x) == pytest.approx(oracle.predict_proba(x), abs=1e-6)


def test_degree_four_features_converge_without_standardisation():
    x, t = sample_blobs(3, 4, spread=9.0)
    unscaled, scaled = (logistic.fit(features.expand(x, 4), t, standardise=s).last for s in (False, True))
    assert unscaled.log_likelihood == pytest.approx(scaled.log_likelihood, rel=1e-6)


def test_perceptron_updates_true_class_and_best_other_class():
    run = perceptron.fit([[1, 0], [0, 2], [-1, -1]], list("abc"), rate=0.5, standardise=False)
    assert run.steps[1].weights.tolist() == [[0.5, 0.5, 0], [-0.5, -0.5, 0], [0, 0, 0]]
    assert (run.steps[2].corrected, run.steps[2].f_before) == (1, -1)
    assert run.steps[2].weights.tolist() == [[0, 0.5, -1], [0, -0.5, 1], [0, 0, 0]]
    assert run.stop == "converged"


def is_separable_by_linprog(x, t):
    φ, unit = np.column_stack([np.ones(len(x)), x]), np.eye(t.max() + 1)
    rows = [np.kron(unit[r] - unit[k], row) for row, k in zip(φ, t, strict=True) for r in set(t) - {k}]
    return linprog(np.zeros(len(rows[0])), rows, -np.ones(len(rows)), bounds=(None, None)).success


def test_separability_matches_full_linear_program():
    tables = [sample_blobs(3 + seed % 4, seed, spread=0.7) for seed in range(24)]
    expected = [is_separable_by_linprog(x, t) for x, t in tables]
    assert 4 < sum(expected) < 20
    assert [separability.is_separable(x, t) for x, t in tables] == expected
    assert [perceptron.fit(x, t, max_steps=300).stop != "not_separable" for x, t in tables] == expected


def test_perceptron_separates_classes_that_one_vs_rest_cannot():
    run = perceptron.fit([0, 1, 2, 3, 4, 5], [0, 0, 1, 1, 2, 2], start="random", order="shuffled")
    assert run.stop == "converged"
    assert run.last.predict([0.5, 2.5, 4.5]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("k", [1, 2, 6, 15])
def test_plurality_vote_matches_scikit_learn_with_nearest_tie_break(k):
    (x, t), queries = sample_blobs(5, 3, spread=5.0), np.random.default_rng(k).uniform(-12, 12, (300, 2))
    oracle = KNeighborsClassifier(k).fit(x, t)
    probabilities, neighbour_labels = oracle.predict_proba(queries), t[oracle.kneighbors(queries)[1]]
    expected = [
        next(c for c in row if p[c] == p.max())
        for row, p in zip(neighbour_labels, probabilities, strict=True)
    ]
    assert neighbours.fit(x, t, k, standardise=False).last.predict(queries).tolist() == expected
