"""The claims and tasks of the neural network's guide."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from core import network
from tests.support.guides import GuideSession


@pytest.fixture(scope="module")
def session():
    return GuideSession("network")


def standardise_points(points):
    return (points.xy - points.xy.mean(axis=0)) / points.xy.std(axis=0)


def run_forward_pass(layers, points, activation=np.tanh):
    """Return the input of each layer, with a column for each point, and the scores f."""
    z = [standardise_points(points).T]
    for weights, biases in layers[:-1]:
        z.append(activation(weights @ z[-1] + biases))
    weights, biases = layers[-1]
    return z, (weights @ z[-1] + biases)[0]


def compute_error(layers, points):
    return log_loss(points.label, expit(run_forward_pass(layers, points)[1]))


def count_mistakes(session):
    points = session.lesson.points
    return np.sum((run_forward_pass(session.run_step.layers, points)[1] > 0) != points.label)


def compute_affine_residual(values, points):
    """Return the largest error of the best approximation of `values` by w0 + w1·x + w2·y."""
    features = np.insert(points.xy, 0, 1, axis=1)
    return np.abs(features @ np.linalg.lstsq(features, values)[0] - values).max()


def test_step_1_no_hidden_layers_is_logistic_regression_and_completes_task(session):
    assert session.open_step(1).lesson.input_names == ["x", "y"]
    assert count_mistakes(session) == 0
    assert session.set_setting("layers", 1).view["answer"] is None
    assert session.set_setting("layers", 0).view["answer"] == 0
    points = session.lesson.points
    model = LogisticRegression(alpha=0).fit(standardise_points(points), points.label)
    assert session.run_step.weights == pytest.approx(np.append(model.coef_, model.intercept_), abs=0.01)
    assert count_mistakes(session) / len(points) == pytest.approx(0.5, abs=0.1)


def test_step_2_one_hidden_unit_has_straight_boundary(session):
    lesson = session.show_outcome(2).lesson
    assert lesson.layer_sizes == (2, 1, 1)
    assert count_mistakes(session) == lesson.count_training_errors(session.run_step)
    boundary = lesson.compute_boundary(session.run_step, lesson.points.default_bounds)
    boundary = boundary[np.isfinite(boundary).all(axis=1)]
    length, width = np.linalg.svd(boundary - boundary.mean(axis=0), compute_uv=False)
    assert width < length / 100


def test_step_3_four_units_enclose_inner_class_and_complete_task(session):
    session.open_step(3)
    answers = [session.set_setting("units1", count).view["answer"] for count in (2, 3, 4)]
    assert (answers, count_mistakes(session)) == ([None, None, 0], 0)
    session.assert_quotes("4 units are enough")
    points = session.lesson.points
    (_, z), _ = run_forward_pass(session.run_step.layers, points)
    is_on_inner_side = np.sign(z) == np.sign(z[:, points.label == 1].mean(axis=1, keepdims=True))
    assert np.sum(~is_on_inner_side.all(axis=1)) == 3
    assert np.mean(is_on_inner_side.all(axis=0) == points.label) > 0.95


def test_step_4_error_keeps_falling_after_last_mistake(session):
    points = session.open_step(4).lesson.points
    start = session.send_actions({"do": "step", "run": session.controller.state.id, "step": 30}).run_step
    assert count_mistakes(session) == 0
    assert start.error == pytest.approx(compute_error(start.layers, points))
    session.assert_quotes(f"After {start.number} epochs", f"from {start.error:.2f} to under 0.01")
    assert compute_error(session.show_outcome(4).run_step.layers, points) < 0.01
    session.assert_quotes(f"by epoch {session.run_step.number}")


def test_step_5_back_propagated_gradient_matches_finite_difference(session):
    points = session.open_step(5).lesson.points
    layers = [(weights.copy(), biases) for weights, biases in session.run_step.layers]
    z, f = run_forward_pass(layers, points)
    delta = (expit(f) - points.label)[None]
    for index in (2, 1):
        delta = layers[index][0].T @ delta * (1 - z[index] ** 2)
    error = compute_error(layers, points)
    layers[0][0][0, 0] += 1e-6
    slope = (compute_error(layers, points) - error) / 1e-6
    assert np.mean(delta[0] * z[0][0]) == pytest.approx(slope, abs=1e-5)


def test_step_5_training_moves_every_weight_and_completes_task(session):
    points, start = session.open_step(5).lesson.points, session.run_step
    for number, answer in ((5, None), (None, 0)):
        session.send_actions({"do": "step", "run": session.controller.state.id, "step": number})
        assert session.view["answer"] == answer
    session.assert_quotes(f"All {np.count_nonzero(session.run_step.weights - start.weights)} weights")
    (_, first, second), _ = run_forward_pass(session.run_step.layers, points)
    assert compute_affine_residual(np.arctanh(first.T), points) < 1e-6
    assert compute_affine_residual(np.arctanh(second.T), points) > 1


def test_step_6_zero_weights_never_change(session):
    assert session.open_step(6).lesson.setting_values["start"] == "random"
    lesson = session.show_outcome(6).lesson
    assert lesson.run.last.number == lesson.setting_values["epochs"]
    assert not any(step.weights[:-1].any() for step in lesson.steps)  # the last is the output's bias
    assert count_mistakes(session) == len(lesson.points) / 2


def test_step_7_seed_3_is_first_to_solve_xor_and_completes_task(session):
    lesson = session.open_step(7).lesson
    assert lesson.layer_sizes == (2, 2, 1)
    assert count_mistakes(session) > 10
    inputs, labels = standardise_points(lesson.points), lesson.points.label
    assert network.fit(inputs, labels, **lesson.fit_options | {"epochs": 1000}).last.error > 0.3
    answers = [session.set_setting("seed", seed).view["answer"] for seed in (1, 2, 3)]
    assert (answers, count_mistakes(session)) == ([None, None, 0], 0)
    session.assert_quotes("Seed 3 is the first", "With 6 ")
    for seed in range(3):
        run = network.fit(inputs, labels, **lesson.fit_options | {"hidden": (6,), "seed": seed})
        assert np.array_equal(run.last.predict(inputs), labels)


def test_step_8_linear_activation_gives_affine_score(session):
    lesson, step = session.show_outcome(8).lesson, session.run_step
    f = lesson.compute_class_scores(step, lesson.points.xy)[:, 1]
    assert len(lesson.layer_sizes) == 4
    assert f == pytest.approx(run_forward_pass(step.layers, lesson.points, np.positive)[1])
    assert compute_affine_residual(f, lesson.points) < 1e-9
    session.assert_quotes(f"all {len(step.weights)} weights")
