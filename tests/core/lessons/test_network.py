"""The network lessons: arithmetic, diagram, incremental fitting, and each experiment's claim."""

import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core import network
from core.board.points import Points
from core.board.view import View
from core.lessons.network import panels
from core.lessons.network.backpropagation_trace import BackpropagationTrace
from core.lessons.network.lesson import NetworkClassifierLesson
from core.lessons.network_curve.lesson import GOOD_FIT_ERROR, NetworkRegressionLesson
from core.lessons.perceptron.lesson import PerceptronLesson
from core.run import Stop
from core.session import session
from core.text import translate
from tests.support.arithmetic import check_equation, configure_controller, fit_experiment, parse_numbers
from tests.support.lessons import FakeClient, get_points, load_points, set_handles
from tests.support.messages import match_message

TO_PYTHON_OPERATORS = str.maketrans({"−": "-", "×": "*", "²": "**2", "½": "0.5", "[": "(", "]": ")"})
TRENDS = ("decreased", "increased", "unchanged")
FUNCTIONS = {"tanh": np.tanh, "exp": np.exp, "log": np.log, "σ": lambda a: 1 / (1 + np.exp(-a))}


def fit_lesson(lesson_class=NetworkClassifierLesson, **settings):
    return configure_controller(lesson_class, **settings).get_lesson("en")


def refit_lesson(lesson, **changes):
    return type(lesson)(lesson.points, lesson.setting_values | changes)


def get_training_accuracy(lesson):
    return lesson.compute_training_accuracy(lesson.run.last)


def get_test_accuracy(lesson):
    return lesson.compute_test_accuracy(lesson.run.last)


@pytest.mark.parametrize("example", NetworkClassifierLesson.get_all_settings()["example"].options)
def test_default_classifier_fits_every_example(example):
    assert get_training_accuracy(fit_lesson(example=example)) >= (0.9 if example == "overlap" else 0.95)


@pytest.mark.parametrize("example", NetworkRegressionLesson.get_all_settings()["example"].options)
def test_default_regressor_fits_every_example_and_reports_rms(example):
    lesson = fit_lesson(NetworkRegressionLesson, example=example)
    rms_error = np.sqrt(np.mean((lesson.evaluate_curve(lesson.run.last, lesson.x) - lesson.t) ** 2))
    assert lesson.run.last.error < GOOD_FIT_ERROR
    assert parse_numbers(lesson.describe_stop_reason()[0]) == pytest.approx([rms_error], rel=0.01)


def test_test_set_does_not_affect_fit_or_scaling():
    lesson = fit_lesson(held_out=0.3, epochs=30)
    moved = replace(lesson.points, xy=lesson.points.xy + 100 * lesson.split.test_mask[:, None])
    assert_array_equal(
        NetworkClassifierLesson(moved, lesson.setting_values).run.last.weights, lesson.run.last.weights
    )


def test_caption_reports_error_change_and_largest_weight_change():
    lesson = fit_lesson(rate=0.3)
    changes = set()
    for previous, step in zip(lesson.steps[:60], lesson.steps[1:], strict=False):
        error, (epochs, _, update) = lesson.get_caption(step), lesson.get_arithmetic(step)
        assert parse_numbers(epochs).tolist() == [previous.number, step.number]
        assert_allclose(parse_numbers(error), [previous.error, step.error], rtol=0.006)
        trend = next(key for key in TRENDS if match_message(f"network.{key}").fullmatch(error))
        changes.add((trend, step.error < previous.error))
        name, values = update.text.split(" ← ")
        before, after = (lesson.get_parameters(epoch)[name] for epoch in (previous, step))
        assert_allclose(parse_numbers(values), [before, abs(after - before), after], rtol=0.006)
        assert check_equation(update.text) == 1
        assert abs(after - before) == np.abs(step.weights - previous.weights).max()
    assert changes == {("decreased", True), ("increased", False)}


@pytest.mark.parametrize("activation", network.ACTIVATIONS)
@pytest.mark.parametrize(
    ("lesson_class", "settings"),
    [
        (NetworkClassifierLesson, {"layers": 1, "units1": 2}),
        (NetworkClassifierLesson, {"example": "iris", "held_out": 0.2, "inputs": ["x", "y", "xy", "sin 3x"]}),
        (NetworkClassifierLesson, {"layers": 0}),
        (NetworkRegressionLesson, {"layers": 3}),
        (NetworkClassifierLesson, {"rate": 3.0}),  # saturates the units
        (NetworkClassifierLesson, {"rate": 3.0, "example": "three_clouds"}),
    ],
)
def test_backpropagation_trace_arithmetic_is_correct(lesson_class, settings, activation):
    lesson = fit_lesson(lesson_class, activation=activation, epochs=10, **settings)
    for step in (lesson.steps[0], lesson.run.last):
        trace, namespace, checked_count = BackpropagationTrace(lesson, step, 5), dict(FUNCTIONS), 0
        for line in [
            *trace.format_forward_pass(),
            *trace.format_backward_pass(),
            *(product for _, product in trace.format_gradients()),
        ]:
            parts = line.translate(TO_PYTHON_OPERATORS).split(" = ")
            if parts[0] == "S":
                namespace["S"] = eval(parts[1], namespace)
            if len(parts) > 2 or (len(parts) == 2 and " * " in parts[0]):
                # exp multiplies the rounding error of its argument by that argument.
                tolerance = 1e-2 if re.search(r"exp|σ|/ S", parts[-2]) else 1e-3
                assert eval(parts[-2], namespace) == pytest.approx(float(parts[-1]), tolerance, 1e-14), line
                checked_count += 1
        assert checked_count >= 7
        for index, product in trace.format_gradients():
            assert parse_numbers(product)[-1] == pytest.approx(trace.gradient[index], rel=1e-4)


def test_saturated_unit_is_printed_with_the_digits_that_its_slope_needs():
    lesson = fit_lesson(layers=1, units1=1, epochs=10)
    step = replace(lesson.steps[0], weights=np.array([0, 0, 10, 2, 0.0]))  # z = tanh(10), f = 2z
    *_, line = BackpropagationTrace(lesson, step, 0).format_backward_pass()
    _, product, delta = line.translate(TO_PYTHON_OPERATORS).split(" = ")
    expected = 2 * (1 / (1 + np.exp(-2)) - lesson.points.label[0]) / np.cosh(10) ** 2
    assert [eval(product), float(delta)] == pytest.approx([expected] * 2, rel=1e-3, abs=0)


def test_small_network_panel_lists_every_weight_update():
    lesson = fit_experiment(NetworkClassifierLesson, "paper")
    assert (lesson.layer_sizes, len(lesson.points), get_training_accuracy(lesson)) == ((2, 2, 1), 4, 1)
    for step in lesson.steps[:3]:
        blocks = list(panels.render_backpropagation_panel(lesson, step))
        slope, gradient = re.findall(r"\*\*([−0-9.]+)\*\*", blocks[1].columns[1][-1])
        assert slope == gradient
        rows = [row.strip("| ").split(" | ") for row in blocks[-1].splitlines()[2:]]
        assert sorted(row[0] for row in rows) == sorted(lesson.weight_names)
        point_gradients = [BackpropagationTrace(lesson, step, row).gradient for row in range(4)]
        for name, current, _, mean, updated in rows:
            w, g, after = parse_numbers(f"{current} {mean} {updated}")
            assert g == pytest.approx(
                np.mean(point_gradients, axis=0)[lesson.weight_names.index(name)], rel=1e-4
            )
            assert w - lesson.setting_values["rate"] * g == pytest.approx(after, abs=1e-4)


@pytest.mark.parametrize(
    ("lesson_class", "example"),
    [
        (NetworkClassifierLesson, "rings"),
        (NetworkClassifierLesson, "iris"),
        (NetworkRegressionLesson, "sine"),
    ],
)
def test_worksheet_columns_determine_next_weights(lesson_class, example):
    worksheet_lesson = fit_lesson(lesson_class, example=example).subsample_for_worksheet(6, 0)
    given_columns, answer_columns, current = worksheet_lesson.create_exercise(worksheet_lesson.steps[1])
    values, updated = (
        given_columns | answer_columns,
        worksheet_lesson.create_exercise(worksheet_lesson.steps[2]).results,
    )
    assert worksheet_lesson.layer_sizes[1:-1] == (2,)
    for name in worksheet_lesson.weight_names:
        *source, unit = name[2:-1].split("→")
        g = np.mean(values[f"δ({unit})"] * (values[source[0]] if source else 1))
        assert updated[name] == pytest.approx(current[name] - worksheet_lesson.setting_values["rate"] * g)


def test_backpropagation_panel_falls_back_to_training_point():
    lesson = fit_lesson(held_out=0.5, epochs=10)
    for point in (int(np.flatnonzero(lesson.split.test_mask)[0]) + 1, 10**6):
        introduction, aside, _ = next(
            panels.render_backpropagation_panel(refit_lesson(lesson, point=point), lesson.steps[0])
        ).columns[1]
        assert aside.text == translate("network.backpropagation.nearest")
        assert not lesson.split.test_mask[int(parse_numbers(introduction)[0]) - 1]


def test_diagram_matches_named_weights_and_unit_outputs():
    lesson = fit_lesson(units2=3)
    step, names = lesson.run.last, lesson.get_side_chart().diagram.unit_names
    frame, parameters = lesson.get_diagram_frame(step), lesson.get_parameters(step)
    assert frame.weights[1][2, 4] == pytest.approx(parameters[f"w({names[1][4]}→{names[2][2]})"], abs=1e-6)
    assert frame.biases[0][1] == pytest.approx(parameters[f"b({names[1][1]})"], abs=1e-6)
    x, y, *hidden, output = np.frombuffer(frame.thumbnails, np.int8).reshape(-1, *lesson.thumbnail_size)
    assert len(hidden) == 6 + 3
    assert x[0, 0] < 0 < x[0, -1]
    assert y[0, 0] > 0 > y[-1, 0]
    assert np.mean((output.ravel() > 0) == lesson.classify(step, lesson.thumbnail_points)) > 0.99


def test_handles_initialise_first_layer():
    controller = configure_controller(NetworkClassifierLesson, layers=1, units1=2)
    handles = np.array([[-10.0, 0], [10, 5], [3, -20], [4, 10]])
    set_handles(controller, handles)
    lesson = controller.get_lesson("en")
    W, b = lesson.steps[0].layers[0]
    pre_activations = W @ lesson.compute_features(handles).T + b
    assert_allclose([pre_activations[0, :2], pre_activations[1, 2:]], 0, atol=0.02)


def test_long_fit_is_incremental_and_cancelled_by_edit(monkeypatch):
    monkeypatch.setattr(session, "SLICE_SECONDS", 0)
    client = FakeClient("network")
    abandoned = client.controller.get_renderer("en", finish=False)
    assert client.send_actions()["scene"]["progress"] == 0
    scene = client.add_point(1, 1)["scene"]
    assert scene["point_count"] == 81
    assert scene["stop_reason"] == translate("network.stop.unfinished", epoch=0, epochs=300)

    monkeypatch.setattr(session, "SLICE_SECONDS", 0.001)
    progress_values = [0]
    while progress_values[-1] is not None:
        progress_values.append(client.send_actions()["scene"]["progress"])
    assert progress_values[:-1] == sorted(progress_values[:-1])
    assert (abandoned.run.stop, len(abandoned.steps)) == (Stop.UNFINISHED, 1)
    assert_array_equal(
        client.controller.get_lesson("en").run.last.weights, client.state.fit("en").run.last.weights
    )


def test_large_table_limits_epochs_and_reports_it():
    xy = np.random.default_rng(0).normal(size=(30_000, 2))
    controller = configure_controller(NetworkClassifierLesson, batch=1, epochs=3000, layers=0)
    load_points(controller, Points(xy, (xy[:, 0] > 0).astype(int), View.from_points(xy)))
    lesson = controller.get_lesson("en")
    assert lesson.describe_stop_reason()[-1] == translate("network.stop.limited", epochs=10, batch=15)
    assert get_training_accuracy(lesson) > 0.99


def test_stop_reason_reports_divergence_and_dead_units():
    diverged = fit_lesson(NetworkRegressionLesson, solver="sgd", rate=10.0)
    assert diverged.describe_stop_reason()[0] == translate("network.stop.diverged")
    lesson = fit_lesson(activation="relu", rate=1.0)
    dead_count = lesson.count_dead_units(lesson.run.last)
    assert lesson.describe_stop_reason()[-1] == translate("network.stop.dead_units", count=dead_count)


def test_xor_is_fitted_by_two_units_but_reliably_by_four():
    lesson = fit_experiment(NetworkClassifierLesson, PerceptronLesson.get_experiment("xor").name)
    assert_array_equal(lesson.points.xy, get_points(configure_controller(PerceptronLesson, example="xor")).xy)
    assert (lesson.layer_sizes, get_training_accuracy(lesson)) == ((2, 2, 1), 1)
    assert sum(get_training_accuracy(refit_lesson(lesson, seed=seed)) == 1 for seed in range(10)) < 5
    assert all(get_training_accuracy(refit_lesson(lesson, seed=seed, units1=4)) == 1 for seed in range(10))


def test_linear_activation_gives_affine_scores():
    lesson = fit_experiment(NetworkClassifierLesson, "linear")
    a, middle, b = lesson.compute_class_scores(lesson.run.last, np.array([[-20.0, 3], [0, -5], [20, -13]]))
    assert_allclose(middle, (a + b) / 2)
    assert get_training_accuracy(lesson) < 0.7 < 1 == get_training_accuracy(lesson.pinned)


def test_zero_initialised_weights_remain_zero():
    lesson = fit_experiment(NetworkClassifierLesson, "zeros")
    assert not any(W.any() for W, _ in lesson.run.last.layers)
    assert (get_training_accuracy(lesson), get_training_accuracy(lesson.pinned)) == (0.5, 1)
    assert lesson.describe_stop_reason()[0] == translate("network.stop.zeros")


def test_squared_features_separate_rings_with_three_weights():
    lesson = fit_experiment(NetworkClassifierLesson, "features")
    assert (len(lesson.run.last.weights), get_training_accuracy(lesson)) == (3, 1)


def test_adam_fits_moons_where_sgd_stays_linear():
    lesson = fit_experiment(NetworkClassifierLesson, "solvers")
    linear_accuracy = get_training_accuracy(refit_lesson(lesson, layers=0))
    assert (get_training_accuracy(lesson), get_training_accuracy(lesson.pinned)) == (
        1,
        pytest.approx(linear_accuracy, abs=0.03),
    )


def test_gradient_vanishes_in_sigmoid_layers():
    lesson = fit_experiment(NetworkClassifierLesson, "vanishing")
    sizes = panels.compute_gradient_rms(lesson, lesson.steps[0])
    assert sizes == sorted(sizes)
    assert sizes[0] < sizes[-1] / 100
    assert lesson.run.last.error == pytest.approx(np.log(2), abs=0.001)
    assert get_training_accuracy(lesson.pinned) == 1


def test_regularisation_reduces_overfitting():
    lesson = fit_experiment(NetworkClassifierLesson, "overfit")
    assert (len(lesson.run.last.weights), len(lesson.training_set), get_training_accuracy(lesson)) == (
        337,
        50,
        1,
    )
    assert get_test_accuracy(lesson) < max(map(lesson.compute_test_accuracy, lesson.steps)) - 0.05
    assert get_test_accuracy(lesson) < get_test_accuracy(lesson.pinned)
    assert lesson.describe_stop_reason()[0] == translate("network.stop.overfitted")


@pytest.mark.parametrize("name", ["spirals", "three_spirals"])
def test_spirals_are_fitted_by_adam_across_seeds_but_not_by_sgd(name):
    lesson = fit_experiment(NetworkClassifierLesson, name)
    assert (lesson.input_names, get_test_accuracy(lesson)) == (["x", "y"], 1)
    assert min(get_test_accuracy(refit_lesson(lesson, seed=seed)) for seed in range(1, 6)) > 0.95
    assert get_test_accuracy(refit_lesson(lesson, solver="sgd")) < 0.7


def test_unit_contributions_sum_to_curve():
    lesson = fit_experiment(NetworkRegressionLesson, "parts")
    view, step = View(0, 10, -100, 100), lesson.run.last
    (parts,) = lesson.draw_unit_contributions(step, view)
    heights = parts.xy[np.isfinite(parts.xy[:, 1]), 1].reshape(4, -1)
    assert np.ptp(lesson.evaluate_curve(step, view.sample_x(100)) - heights.sum(axis=0)) < 1e-9
    assert step.error < GOOD_FIT_ERROR


def test_relu_curve_is_piecewise_linear():
    lesson, x = fit_experiment(NetworkRegressionLesson, "corners"), np.linspace(0, 10, 1000)
    relu, tanh = (
        np.abs(np.diff(model.evaluate_curve(model.run.last, x), 2)) > 1e-9
        for model in (lesson, lesson.pinned)
    )
    assert 0 < relu.sum() <= 2 * 16  # a corner lies within two of the differences
    assert tanh.mean() > 0.99


def test_single_unit_fits_step_function_better_than_polynomial():
    lesson = fit_experiment(NetworkRegressionLesson, "step")
    lessons = lesson, lesson.pinned
    assert [len(model.run.last.weights) for model in lessons] == [4, 6]
    unit, polynomial = (
        np.sum((model.evaluate_curve(model.run.last, model.x) - model.t) ** 2) for model in lessons
    )
    assert unit < polynomial / 2
