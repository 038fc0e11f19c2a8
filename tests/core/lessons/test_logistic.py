import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix

from core.board.layers import Arrow, Markers
from core.lessons.logistic import captions, panels
from core.lessons.logistic import drawing as drawing
from core.lessons.logistic.lesson import LogisticLesson
from core.lessons.shared.confusion import render_confusion_panel
from core.run import Stop
from core.text import translate
from tests.support.arithmetic import (
    approx_caption,
    configure_controller,
    fit_experiment,
    get_equations,
    parse_numbers,
)
from tests.support.lessons import describe_step, get_points, set_handles, toggle_pin


def build_design_matrix(lesson):
    xy = lesson.points.xy
    z = (xy - xy.mean(axis=0)) / xy.std(axis=0) if lesson.setting_values["standardise"] else xy
    return np.column_stack([np.ones(len(z)), z])


def get_ringed_index(lesson, step):
    return int(re.search(r"Point (\d+) \(ringed", describe_step(lesson, step))[1]) - 1


@pytest.mark.parametrize("method", ["gradient", "newton"])
@pytest.mark.parametrize("settings", [{}, {"penalty": 3.0, "standardise": False}, {"example": "two_clouds"}])
def test_caption_arithmetic_matches_recomputation(method, settings):
    lesson = configure_controller(LogisticLesson, **settings, method=method).get_lesson("en")
    phi, t = build_design_matrix(lesson), lesson.points.label
    penalty = lesson.setting_values["penalty"] * np.array([0, 1, 1])
    assert len(lesson.steps) > 4

    def compute_loss(w):
        return np.logaddexp(0, -(2 * t - 1) * (phi @ w)).sum() + penalty @ w**2 / 2

    w = np.zeros(3)
    for step in lesson.steps[1:4]:
        change = parse_numbers(lesson.get_caption(step))
        update, residual, _ = map(parse_numbers, get_equations(lesson, step))
        p = expit(phi @ w)
        direction = (t - p) @ phi - penalty * w
        if method == "newton":
            direction = np.linalg.solve(phi.T * p * (1 - p) @ phi + np.diag(penalty), direction)
        after = w + step.rate * direction
        assert update == approx_caption([*w, step.rate, *direction, *after])
        assert change == approx_caption([compute_loss(w), compute_loss(after)])
        i, w = get_ringed_index(lesson, step), after
        assert abs(t - p)[i] == pytest.approx(abs(t - p).max())
        assert residual == pytest.approx([t[i], p[i], t[i] - p[i]], abs=5.1e-4)


def test_separable_classes_report_no_finite_maximum():
    lesson = configure_controller(LogisticLesson, example="two_clouds").get_lesson("en")
    assert lesson.count_training_errors(lesson.run.last) == 0
    assert np.all(np.diff([step.log_likelihood for step in lesson.steps]) > 0)
    assert lesson.describe_stop_reason()[0] == translate("logistic.stop.no_finite_maximum")


def test_highlighted_point_matches_caption():
    lesson = configure_controller(LogisticLesson, example="overlap").get_lesson("en")
    step = lesson.steps[3]
    (ring,) = (
        layer for layer in lesson.draw(step, lesson.points.default_bounds) if isinstance(layer, Markers)
    )
    assert_allclose(ring.xy[0], lesson.points.xy[get_ringed_index(lesson, step)])


def test_arrow_starts_on_boundary_and_is_parallel_to_weights():
    lesson = configure_controller(LogisticLesson).get_lesson("en")
    w = lesson.run.last.weights
    (arrow,) = (
        layer
        for layer in lesson.draw(lesson.run.last, lesson.points.default_bounds)
        if isinstance(layer, Arrow)
    )
    tail, tip = arrow.xy
    assert w[0] + w[1:] @ tail == pytest.approx(0, abs=1e-9)
    assert_allclose((tip - tail) / np.hypot(*(tip - tail)), w[1:] / np.hypot(*w[1:]))


def test_side_chart_markers_lie_on_sigmoid():
    lesson = configure_controller(LogisticLesson, example="overlap").get_lesson("en")
    step = lesson.steps[2]
    marks = [layer.xy for layer in lesson.draw_side_chart(step) if isinstance(layer, Markers)]
    f = build_design_matrix(lesson) @ step.working
    for label, xy in enumerate(marks):
        logits = f[lesson.points.label == label]
        assert_allclose(xy, np.column_stack([logits, expit(logits)]))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"example": "overlap", "standardise": True},
        {"example": "overlap", "standardise": True, "degree": 3},
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_handles_set_boundary_and_slope(settings, sign):
    controller = configure_controller(LogisticLesson, **settings)
    bounds = get_points(controller).default_bounds
    set_handles(controller, bounds.centre + sign * bounds.size * [[0.1, 0.3], [-0.2, -0.1], [0.2, 0]])
    lesson = controller.get_lesson("en")
    assert_allclose(
        expit(lesson.compute_decision_values(lesson.steps[0].weights, lesson.handle_positions)),
        [0.5, 0.5, drawing.BAND_PROBABILITY],
    )


def test_threshold_applies_to_probe_predictions_and_contour():
    lesson = configure_controller(
        LogisticLesson, example="overlap", method="newton", threshold=0.8
    ).get_lesson("en")
    oracle = LogisticRegression(alpha=0, tol=1e-10).fit(lesson.points.xy, lesson.points.label)
    p = oracle.predict_proba(lesson.points.xy)[:, 1]
    assert list(lesson.get_predictions()[translate("classifier.predicted")]) == [
        str(int(value >= 0.8)) for value in p
    ]
    between = lesson.points.xy[(p > 0.5) & (p < 0.8)][0]
    assert lesson.probe_point(lesson.run.last, between)[0].endswith(f"{translate('logistic.zero')}.")
    line = lesson.compute_probability_contour(lesson.run.last, 0.8, lesson.points.default_bounds)
    assert_allclose(oracle.predict_proba(line)[:, 1], 0.8, atol=1e-4)


def test_probe_arithmetic_and_question_use_threshold():
    lesson = configure_controller(LogisticLesson, threshold=0.8).get_lesson("en")
    previous, last = lesson.steps[-2:]
    p = expit(lesson.compute_decision_values(last.weights, lesson.points.xy))
    between = lesson.points.xy[(p > 0.5) & (p < 0.8)][0]
    assert "below the threshold of 0.8" in lesson.probe_point(last, between)[0]
    assert "reaches the threshold of 0.8" in lesson.probe_point(last, lesson.points.xy[p.argmax()])[0]
    assert "ln(0.8 / 0.2) = 1.39" in get_equations(lesson, last)
    assert translate("classifier.boundary") not in lesson.get_arithmetic(last)
    answer = lesson.get_question(previous, last, lesson.data_bounds).answer
    assert_allclose(expit(lesson.compute_decision_values(last.weights, answer)), 0.8)


def test_probability_is_not_rounded_across_threshold():
    assert [captions.format_probability(p, 0.8) for p in (0.7, 0.79996)] == ["0.700", "0.79996"]


def test_both_panels_show_the_same_confusion_matrix():
    lesson = configure_controller(LogisticLesson, threshold=0.8).get_lesson("en")
    last = lesson.run.last
    _, report, _ = panels.render_threshold_panel(lesson, last)
    _, table = next(render_confusion_panel(lesson, last)).columns[0]
    assert report.columns[0][0] == table
    p = expit(lesson.compute_decision_values(last.weights, lesson.points.xy))
    cells = [row.replace("*", "").split("|")[2:4] for row in table.splitlines()[2:]]
    assert np.array(cells, int).tolist() == confusion_matrix(lesson.points.label, p >= 0.8).tolist()


def test_perceptron_overlay_matches_perceptron_lesson():
    controller = configure_controller(
        LogisticLesson, example="two_clouds", standardise=False, perceptron=True
    )
    perceptron_lesson, view = (
        controller.workspace.get_controller("perceptron").get_lesson("en"),
        get_points(controller).default_bounds,
    )
    assert_allclose(
        controller.get_lesson("en").draw_background(view)[0].xy,
        perceptron_lesson.draw_outline(perceptron_lesson.run.last, view)[0].xy,
    )


def test_pinned_perceptron_selects_mistakes_metric():
    controller = configure_controller(LogisticLesson)
    toggle_pin(controller.workspace.get_controller("perceptron"))
    criterion = controller.get_lesson("en").get_criterion_chart()
    assert (criterion.title, len(criterion.series)) == (translate("logistic.metric.mistakes"), 2)


def test_newton_converges_faster_than_gradient_descent():
    lesson = fit_experiment(LogisticLesson, "race")
    gradient, newton = lesson.get_criterion_chart().series
    assert newton.x[-1] < 10
    assert (gradient.x[-1], lesson.run.stop) == (50, Stop.STEP_LIMIT)
    assert gradient.y[-1] > newton.y[-1] + 0.3
    assert (
        LogisticLesson(lesson.points, lesson.setting_values | {"standardise": True}).run.stop
        == Stop.CONVERGED
    )


def test_penalty_makes_separable_fit_converge():
    lesson = fit_experiment(LogisticLesson, "separable")
    assert (lesson.run.stop, lesson.pinned.run.stop) == (Stop.CONVERGED, Stop.NO_FINITE_MAXIMUM)
    assert lesson.pinned.run.last.log_likelihood > -0.01
    assert np.all(np.diff([np.linalg.norm(step.weights) for step in lesson.pinned.steps]) > 0)
    assert np.abs(lesson.get_predictions()["p"] - lesson.points.label).max() > 0.1


def test_large_rate_diverges():
    lesson = fit_experiment(LogisticLesson, "overshoot")
    assert np.all(np.diff([step.log_likelihood for step in lesson.pinned.steps]) > 0)
    assert lesson.run.stop == Stop.DIVERGED
    assert lesson.run.last.log_likelihood < lesson.steps[0].log_likelihood


def test_degree_two_boundary_encloses_inner_ring():
    lesson = fit_experiment(LogisticLesson, "rings")
    assert not lesson.count_training_errors(lesson.run.last)
    boundary = lesson.compute_boundary(lesson.run.last.weights, lesson.points.default_bounds)
    assert_allclose(boundary[0], boundary[-1])
    assert_allclose(
        LogisticLesson(lesson.points, lesson.setting_values | {"degree": 1}).get_predictions()["p"],
        0.5,
        atol=0.1,
    )


@pytest.mark.parametrize(("language", "expected_condition"), [("en", "if any"), ("ja", "あれば")])
def test_footnote_holds_at_steps_without_dotted_contours(language, expected_condition):
    lesson = configure_controller(LogisticLesson).get_lesson(language)
    first, last = (
        np.isfinite(lesson.compute_probability_contour(step, 0.9, lesson.data_bounds)).any()
        for step in (lesson.steps[0], lesson.run.last)
    )
    assert (first, last) == (False, True)
    assert expected_condition in lesson.get_footnote()
