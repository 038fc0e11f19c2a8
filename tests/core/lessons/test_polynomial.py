from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from core import validation
from core.board import scene
from core.board.layers import Label
from core.board.view import View
from core.lessons.polynomial.lesson import PolynomialLesson
from core.lessons.polynomial.panels import compute_refits, render_validation_panel
from core.text import translate
from tests.support.arithmetic import (
    approx_caption,
    configure_controller,
    fit_experiment,
    get_equations,
    parse_numbers,
)
from tests.support.lessons import describe_step, get_points, replace_points, set_handles

GRID = np.linspace(0, 10, 200)


def get_curve_labels(lesson):
    return {
        layer.text
        for layer in lesson.draw(lesson.run.last, lesson.axes.default_bounds)
        if isinstance(layer, Label)
    }


def compute_max_error(lesson, x=GRID):
    """Return the largest deviation of the final curve from x·sin x."""
    return np.abs(lesson.run.last.predict(x) - x * np.sin(x)).max()


@pytest.mark.parametrize("ridge", [0.0, 0.1])
def test_caption_arithmetic_matches_recomputation(ridge):
    lesson = configure_controller(PolynomialLesson, degree=7, ridge=ridge).get_lesson("en")
    x, t = lesson.points.xy.T
    for step in lesson.steps:
        fitted, worst, error_equation, *penalty = get_equations(lesson, step)
        weights = parse_numbers(fitted.replace("− ", "−"))
        assert parse_numbers(lesson.get_caption(step))[0] == step.number == len(weights) - 1
        curve = np.polynomial.Polynomial(weights)
        (index,), (f, target, _) = parse_numbers(lesson.get_arithmetic(step)[2]), parse_numbers(worst)
        assert index - 1 == np.abs(curve(x) - t).argmax()
        assert (f, target) == approx_caption((curve(x[int(index) - 1]), t[int(index) - 1]), abs=2e-3)
        squares = np.sum((curve(x) - t) ** 2)
        assert parse_numbers(error_equation) == approx_caption([squares, squares / 2])
        if ridge:
            a = curve(np.polynomial.Polynomial([x.mean(), x.std()])).coef
            squared_norm = np.sum(a[1:] ** 2)
            expected = [squares / 2, ridge, squared_norm, (squares + ridge * squared_norm) / 2]
            assert parse_numbers(penalty[0]) == pytest.approx(expected, rel=1e-2)


def test_default_view_shows_degrees_3_to_5_and_true_curve():
    assert get_curve_labels(configure_controller(PolynomialLesson).get_lesson("en")) == {
        "M = 3",
        "M = 4",
        "M = 5",
        translate("polynomial.true_curve"),
    }


def get_label_positions(lesson, step, render_bounds, viewport):
    """Return each label's preferred anchor, in pixels from the corner of a phone's 310×220 plot."""
    labels = [layer for layer in lesson.draw(step, render_bounds) if isinstance(layer, Label)]
    return {label.text: (label.xy[-1] - viewport.corners[0]) / viewport.size * (310, 220) for label in labels}


def assert_labels_are_legible(positions):
    assert all(30 < x < 280 and 0 < y < 202 for x, y in positions.values())
    for a, b in combinations(positions.values(), 2):
        assert abs(a[0] - b[0]) > 62 or abs(a[1] - b[1]) > 18, positions


@pytest.mark.parametrize("compare", [["3", "4"], ["1", "2", "4", "6", "7", "8"]])
@pytest.mark.parametrize("example", PolynomialLesson.get_all_settings()["example"].options)
def test_curve_labels_do_not_overlap(example, compare):
    lesson = configure_controller(PolynomialLesson, example=example, compare=compare).get_lesson("en")
    render_bounds = scene.get_initial_render_bounds(lesson)
    for step in lesson.steps:
        positions = get_label_positions(lesson, step, render_bounds, lesson.axes.default_bounds)
        assert f"M = {step.number}" in positions
        assert_labels_are_legible(positions)


def test_default_labels_hide_no_point():
    lesson = configure_controller(PolynomialLesson).get_lesson("en")
    bounds = lesson.axes.default_bounds
    points = (lesson.points.xy - bounds.corners[0]) / bounds.size * (310, 220)
    for x, y in get_label_positions(lesson, lesson.run.last, bounds, bounds).values():
        assert not np.any((np.abs(points[:, 0] - x) < 15) & (np.abs(points[:, 1] - y - 11) < 9))


@pytest.mark.parametrize("viewport", [View(0, 3, -3, 4), View(6.5, 9, -1, 9), View(3, 6, -6, 2)])
def test_curve_labels_follow_zoom(viewport):
    lesson = configure_controller(PolynomialLesson).get_lesson("en")
    for render_bounds in (viewport.pad(0.2, 0.2), scene.get_initial_render_bounds(lesson, viewport)):
        positions = get_label_positions(lesson, lesson.run.last, render_bounds, viewport)
        assert {"M = 3", "M = 4", "M = 5"} <= set(positions)
        assert_labels_are_legible(positions)


@pytest.mark.parametrize("settings", [{}, {"noise": 0.0}, {"size": 100, "ridge": 0.01}])
def test_best_degree_is_independent_of_selected_degree(settings):
    for degree in (1, 13, 20):
        lesson = configure_controller(PolynomialLesson, degree=degree, **settings).get_lesson("en")
        errors = validation.errors_by_degree(*lesson.points.xy.T, 20, ridge=settings.get("ridge", 0))
        assert f"**degree {errors.best}**" in next(render_validation_panel(lesson, lesson.run.last))


def test_only_the_board_refers_to_coefficients_panel():
    controller = configure_controller(PolynomialLesson, degree=18)
    board, exported = controller.get_renderer("en"), controller.get_lesson("en")
    assert translate("polynomial.panel.coefficients") in board.get_arithmetic(board.run.last)[0]
    assert exported.get_arithmetic(exported.run.last)[0] == translate("polynomial.arithmetic.too_long")


def test_true_curve_is_hidden_when_no_example_point_remains():
    controller = configure_controller(PolynomialLesson)
    replace_points(controller, replace(get_points(controller), xy=get_points(controller).xy + 0.123))
    assert translate("polynomial.true_curve") not in get_curve_labels(controller.get_lesson("en"))


def test_manual_curve_caption_compares_with_least_squares():
    controller = configure_controller(PolynomialLesson, degree=2)
    x, t = get_points(controller).xy.T
    knots = controller.get_lesson("en").get_handles().positions[:, 0]
    set_handles(controller, np.column_stack([knots, knots**2 / 10]))
    controller.update_state(tool="hand")
    lesson = controller.get_renderer("en")
    stated_error, min_error, total, error = parse_numbers(describe_step(lesson, lesson.steps[0]))
    assert stated_error == error
    assert (total, error) == approx_caption(np.sum((x**2 / 10 - t) ** 2) * np.array([1, 0.5]))
    assert min_error == approx_caption(np.polyfit(x, t, 2, full=True)[1][0] / 2)


def test_too_few_distinct_x_is_reported():
    controller = configure_controller(PolynomialLesson, size=3)
    reason = controller.get_lesson("en").describe_stop_reason()[0]
    assert reason == translate("polynomial.stop.degree_reduced", count=3, degree=2, requested=5)


def test_high_degree_overfits():
    lesson = fit_experiment(PolynomialLesson, "overfit")
    assert lesson.run.last.error < lesson.pinned.run.last.error
    assert compute_max_error(lesson) > 5 * compute_max_error(lesson.pinned)
    assert validation.errors_by_degree(*lesson.points.xy.T, 18).best == lesson.pinned.run.last.number == 6


def test_ridge_reduces_generalisation_error():
    lesson = fit_experiment(PolynomialLesson, "ridge")
    assert lesson.run.last.number == lesson.pinned.run.last.number == 18
    assert lesson.run.last.error > lesson.pinned.run.last.error
    assert 5 * compute_max_error(lesson) < compute_max_error(lesson.pinned)


def test_extrapolation_exceeds_view_bounds():
    lesson = fit_experiment(PolynomialLesson, "beyond")
    x0, x1, y0, y1 = lesson.axes.default_bounds
    assert compute_max_error(lesson) < 1.5
    assert not any(y0 < f < y1 for f in lesson.run.last.predict([x0, x1]))


def test_higher_degree_trades_bias_for_variance():
    lesson = fit_experiment(PolynomialLesson, "variance")
    _, by_degree = compute_refits(lesson, lesson.true_function)
    low_degree, high_degree = (by_degree[model.run.last.number] for model in (lesson.pinned, lesson))
    assert low_degree.bias_squared > 5 * low_degree.variance
    assert high_degree.variance > 5 * high_degree.bias_squared
    assert high_degree.variance > 5 * low_degree.variance
