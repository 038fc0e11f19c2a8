"""The network against finite differences, scikit-learn, and held-out spirals."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier, MLPRegressor

from core import datasets, network
from core.errors import InputError
from core.run import Stop
from tests.support.spirals import sample_spirals

X = np.random.default_rng(0).normal(size=(30, 3))
TARGETS = {"two": np.arange(30) % 2, "four": np.arange(30) % 4, "curve": np.sin(X).sum(axis=1)}
TARGETS["curve"] = (TARGETS["curve"] - TARGETS["curve"].mean()) / TARGETS["curve"].std()


def fit(task, hidden, **options):
    defaults = {"standardise": False, "slow_down": False, "curve": task == "curve"}
    return network.fit(X, TARGETS[task], hidden, **defaults | options)


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("activation", network.ACTIVATIONS)
@pytest.mark.parametrize("hidden", [(), (4,), (3, 4, 2)])
def test_gradient_matches_finite_differences(task, activation, hidden):
    def compute_objective(w):
        step = fit(task, hidden, activation=activation, start=w, epochs=0).last
        return step.error + 0.1 / 2 * sum(np.sum(W**2) for W, _ in step.layers)

    w = np.random.default_rng(1).normal(size=len(fit(task, hidden, epochs=0).last.weights))
    after = fit(task, hidden, activation=activation, start=w, solver="sgd", rate=1, penalty=0.1, epochs=1)
    gradient = [
        (compute_objective(w + delta) - compute_objective(w - delta)) / 2e-6
        for delta in 1e-6 * np.eye(len(w))
    ]
    assert_allclose(w - after.last.weights, gradient, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize(
    ("solver", "activation", "oracle_options"),
    [
        ("sgd", "relu", {"solver": "sgd", "momentum": 0, "activation": "relu"}),
        ("momentum", "sigmoid", {"solver": "sgd", "nesterovs_momentum": False, "activation": "logistic"}),
        ("adam", "tanh", {"solver": "adam", "epsilon": 1e-10, "activation": "tanh"}),
    ],
)
def test_training_matches_scikit_learn_from_same_weights(task, solver, activation, oracle_options):
    run = fit(task, (5, 4), solver=solver, activation=activation, rate=0.02, penalty=0.01, epochs=25)
    oracle_class, t = MLPRegressor if task == "curve" else MLPClassifier, TARGETS[task]
    oracle = oracle_class(
        hidden_layer_sizes=(5, 4), learning_rate_init=0.02, alpha=0.01 * len(X), **oracle_options
    )
    oracle.partial_fit(X, t, **({} if task == "curve" else {"classes": np.unique(t)}))
    oracle.coefs_ = [W.T.copy() for W, _ in run.steps[0].layers]
    oracle.intercepts_ = [b[:, 0].copy() for _, b in run.steps[0].layers]
    del oracle._optimizer
    for _ in range(25):
        oracle.partial_fit(X, t)

    for (W, b), coefs, intercepts in zip(run.last.layers, oracle.coefs_, oracle.intercepts_, strict=True):
        assert_allclose(W.T, coefs, atol=1e-4)
        assert_allclose(b[:, 0], intercepts, atol=1e-4)
    assert_allclose(run.last.predict(X), oracle.predict(X), atol=1e-4)
    if task != "curve":
        assert_allclose(run.last.probabilities(X), oracle.predict_proba(X), atol=1e-4)
        assert run.last.error == pytest.approx(log_loss(t, oracle.predict_proba(X)), abs=1e-4)


@pytest.mark.parametrize(("size", "arms", "turns"), [(300, 2, 2), (450, 3, 1.5)])
def test_default_options_learn_spirals_in_any_units(size, arms, turns):
    rng, unit, offset = np.random.default_rng(5), np.array([1e-7, 3e5]), np.array([2020, -40])
    (points, arm), (test_points, test_arm) = (sample_spirals(n, arms, turns, 0.08, rng) for n in (size, 2000))
    last = network.fit((points + offset) * unit, arm, hidden=(16, 16)).last
    assert np.mean(last.predict((test_points + offset) * unit) == test_arm) >= 0.97


def test_fit_curve_predicts_in_original_units():
    x = np.linspace(0, 10, 60)
    last = network.fit_curve(2000 + x, 1e6 * x * np.sin(x) + 1e9, epochs=1500).last
    midpoints = (x[1:] + x[:-1]) / 2
    assert_allclose(last.predict(2000 + midpoints), 1e6 * midpoints * np.sin(midpoints) + 1e9, atol=5e5)


@pytest.mark.parametrize("names", [["spam", "mail"], [True, False], [1, -1], [2.5, 7, -3], ["c", "あ", "a"]])
def test_predict_returns_original_labels(names):
    clouds = datasets.CLASSES["three_clouds"]()
    labels = [names[cloud % len(names)] for cloud in clouds.labels]
    predictions = network.fit(clouds.points, labels, epochs=60).last.predict(clouds.points)
    assert predictions.tolist() == labels
    assert predictions.dtype == np.array(labels).dtype


def test_fit_is_deterministic_for_a_seed():
    first, repeated, other = (
        fit("four", (4,), seed=seed, batch=7, epochs=5).last.weights for seed in (3, 3, 4)
    )
    assert_array_equal(first, repeated)
    assert not np.allclose(first, other)


def test_epoch_uses_every_point_once():
    full_batch, minibatch = (
        fit("two", (3,), solver="sgd", rate=r, batch=b, epochs=1) for r, b in ((5e-7, 30), (1e-7, 6))
    )
    start = full_batch.steps[0].weights
    assert_allclose(minibatch.last.weights - start, full_batch.last.weights - start, rtol=1e-4)


def test_zero_initialisation_trains_only_output_bias():
    run = network.fit(X, np.arange(30) < 10, start="zeros", epochs=200)
    assert not run.last.weights[:-1].any()
    assert_allclose(run.last.probabilities(X)[:, 1], 1 / 3, atol=0.01)


def test_divergence_stops_before_overflow():
    run = fit("curve", (8, 8), activation="relu", solver="sgd", rate=10, batch=1)
    assert run.stop == Stop.DIVERGED
    assert np.isfinite([step.error for step in run.steps]).all()


def test_peak_memory_is_bounded_for_many_rows_and_epochs():
    points, arm = sample_spirals(200_000, 2, 1, 0.05, np.random.default_rng(0))
    tracemalloc.start()
    last = network.fit(points, arm, hidden=(64,), epochs=1, batch=1000).last
    assert np.mean(last.predict(points) == arm) > 0.9
    run = fit("two", (300, 300), epochs=150, solver="sgd")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6  # a layer's values for every row would take 100 MB, and so would every epoch's weights
    assert run.last.number == 150


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"hidden": (8, 0)}, "hidden_layers"),
        ({"hidden": (2.5,)}, "hidden_layers"),
        ({"hidden": "88"}, "hidden_layers"),
        ({"hidden": None}, "hidden_layers"),
        ({"hidden": [[2, 2]]}, "hidden_layers"),
        ({"hidden": (2000, 2000)}, "too_many_weights"),
        ({"activation": "step"}, "choice"),
        ({"solver": "lbfgs"}, "choice"),
        ({"start": "ones"}, "choice"),
        ({"start": [1, 2]}, "weights_shape"),
        ({"batch": 0}, "integer_minimum"),
        ({"epochs": -1}, "integer_minimum"),
        ({"rate": 0}, "rate_range"),
        ({"penalty": -1}, "non_negative"),
    ],
)
def test_invalid_option_raises_input_error(options, code):
    with pytest.raises(InputError) as error:
        network.fit(X, TARGETS["two"], **options)
    assert error.value.code == f"fit.{code}"
    [name] = options
    assert name in str(error.value)
