import numpy as np
import pytest

from core.board.points import Points
from core.board.view import View
from core.lessons.line.lesson import RATES, STEP_LIMITS, LineLesson
from core.run import Stop
from core.text import translate
from tests.support.arithmetic import (
    approx_caption,
    configure_controller,
    fit_experiment,
    get_equations,
    parse_numbers,
)
from tests.support.lessons import describe_step, load_points, set_handles
from tests.support.messages import match_message


def parse_signed_numbers(sentence):
    return parse_numbers(sentence.replace("− ", "−"))


@pytest.mark.parametrize("settings", [{}, {"rate": 0.15}, {"example": "outlier", "standardise": True}])
def test_caption_arithmetic_matches_recomputation(settings):
    lesson = configure_controller(LineLesson, **settings).get_lesson("en")
    x, t = lesson.points.xy.T
    z = (x - x.mean()) / x.std() if settings.get("standardise") else x

    stated_error, w0, w1, total, error, min_error = parse_signed_numbers(
        describe_step(lesson, lesson.steps[0])
    )
    assert stated_error == error
    assert (total, 2 * error) == approx_caption([np.sum((w0 + w1 * x - t) ** 2)] * 2)
    assert min_error == approx_caption(np.polyfit(x, t, 1, full=True)[1][0] / 2)

    φ = np.column_stack([np.ones(len(z)), z])
    w = np.linalg.lstsq(φ, lesson.evaluate_curve(lesson.steps[0], x))[0]
    for step in lesson.steps[1:8]:
        change, (update, result) = lesson.get_caption(step), get_equations(lesson, step)
        g, old_error = (φ @ w - t) @ φ, np.sum((φ @ w - t) ** 2) / 2
        assert parse_numbers(update) == approx_caption([*w, step.rate, *g, *(w - step.rate * g)], abs=1e-3)
        w = w - step.rate * g
        w0, w1 = parse_signed_numbers(result)
        assert w0 + w1 * x == pytest.approx(φ @ w, abs=0.002 * lesson.points.default_bounds.size[1])
        assert parse_numbers(change)[-1] == approx_caption(error := np.sum((φ @ w - t) ** 2) / 2)
        assert bool(match_message("line.caption.increased").fullmatch(change)) == (error > old_error)


@pytest.mark.parametrize("row_count", [2, 30, 5000])
def test_automatic_rate_converges_for_any_row_count(row_count):
    rng = np.random.default_rng(row_count)
    x = rng.uniform(1990, 2020, row_count)
    xy = np.column_stack([x, 3e6 + 4e4 * (x - 2000) + rng.normal(0, 1e5, row_count)])
    controller = configure_controller(LineLesson)
    load_points(controller, Points(xy, np.zeros(row_count, int), View.from_points(xy), ("year", "sales")))
    run = controller.get_lesson("en").run
    assert run.stop == Stop.CONVERGED
    assert run.last.weights == pytest.approx(np.polyfit(*xy.T, 1)[::-1], rel=1e-4)


@pytest.mark.parametrize("standardise", [False, True])
def test_surface_click_sets_initial_weights_and_preserves_axes(standardise):
    controller = configure_controller(LineLesson, standardise=standardise)
    before = controller.get_lesson("en")
    set_handles(controller, before.get_handle_positions(np.array([2.5, -0.5])))
    after = controller.get_lesson("en")
    assert after.steps[0].working == pytest.approx([2.5, -0.5])
    assert after.get_side_chart().axes == before.get_side_chart().axes


def test_large_rate_diverges_and_reports_stability_limit():
    lesson = fit_experiment(LineLesson, "large")
    x = lesson.points.xy[:, 0]
    limit = 2 / np.linalg.norm(np.vander(x, 2), 2) ** 2
    assert parse_numbers(lesson.describe_stop_reason()[0]) == approx_caption([0.15, limit])
    assert round(limit, 3) == 0.143
    principal_direction = np.linalg.svd(np.vander(x, 2, increasing=True))[2][0]
    overshoots = np.array(
        [(step.weights - lesson.pinned.run.last.weights) @ principal_direction for step in lesson.steps]
    )
    assert np.all(overshoots[1:] / overshoots[:-1] < -1)
    assert lesson.run.last.error > 5 * lesson.steps[0].error
    assert (lesson.run.stop, lesson.pinned.run.stop) == (Stop.DIVERGED, Stop.CONVERGED)


def test_small_rate_decreases_error_until_step_limit():
    lesson = fit_experiment(LineLesson, "small")
    assert (lesson.run.stop, lesson.run.last.number) == (Stop.STEP_LIMIT, 500)
    assert np.all(np.diff([step.error for step in lesson.steps]) < 0)
    assert lesson.pinned.run.stop == Stop.CONVERGED and lesson.pinned.run.last.number < 200


def compute_excess_error(**settings):
    """Return the lesson, and how far its last error is above the least-squares error."""
    lesson = configure_controller(LineLesson, **settings).get_lesson("en")
    return lesson, lesson.run.last.error - np.polyfit(*lesson.points.xy.T, 1, full=True)[1][0] / 2


@pytest.mark.parametrize("settings", [{"rate": 0.003}, {"max_steps": 100}])
def test_least_squares_line_at_step_limit_is_reported_as_reached(settings):
    lesson, excess_error = compute_excess_error(**settings)
    last = lesson.run.last
    assert lesson.run.stop == Stop.STEP_LIMIT and excess_error < 1e-3 * last.error
    assert lesson.describe_stop_reason() == [translate("line.stop.reached", count=last.number)]
    assert lesson.get_pseudo_code()[lesson.get_pseudo_code_line(last)].startswith("stop")


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize("max_steps", [30, 500, 5000])
def test_advice_at_step_limit_is_possible_and_lowers_error(max_steps, standardise):
    advice_count = 0
    for rate in RATES:
        settings = {"rate": rate, "max_steps": max_steps, "standardise": standardise}
        lesson, excess_error = compute_excess_error(**settings)
        if lesson.outcome != Stop.STEP_LIMIT:
            continue
        reason, advice = lesson.describe_stop_reason()
        _, error, minimum = parse_numbers(reason)
        assert error > minimum == approx_caption(lesson.run.last.error - excess_error)
        rate = lesson.run.last.rate
        changes = {
            "larger_rate": [{"rate": value} for value in RATES if value > rate][:1],
            "smaller_rate": [{"rate": value} for value in RATES if value < rate][-1:],
            "more_steps": [{"max_steps": value} for value in STEP_LIMITS if value > max_steps][:1],
        }
        (change,) = next(
            changes[key] for key in changes if match_message(f"line.stop.{key}").fullmatch(advice)
        )
        assert compute_excess_error(**settings | change)[1] < excess_error
        advice_count += 1
    assert advice_count >= 3


def test_advice_is_to_standardise_when_rate_and_step_limit_cannot_help():
    controller = configure_controller(LineLesson)
    xy = np.column_stack([np.arange(2000.0, 2020), -np.arange(20.0)])
    load_points(controller, Points(xy, np.zeros(20, int), View.from_points(xy)))
    controller.set_setting("standardise", False)
    assert controller.get_lesson("en").describe_stop_reason()[1:] == [translate("line.stop.standardise")]
    controller.set_setting("standardise", True)
    assert controller.get_lesson("en").run.stop == Stop.CONVERGED


@pytest.mark.parametrize("shows_squares", [False, True])
def test_text_mentions_squares_only_if_they_are_drawn(shows_squares):
    lesson = configure_controller(LineLesson, squares=shows_squares).get_renderer("en")
    first = lesson.steps[0]
    assert any(layer.squares for layer in lesson.draw(first, lesson.data_bounds)) == shows_squares
    assert ("square" in lesson.get_caption(first)) == ("square" in lesson.get_hint()) == shows_squares


def test_standardising_aligns_gradient_with_minimum():
    lesson = fit_experiment(LineLesson, "round")
    first, last, pinned = lesson.steps[0], lesson.run.last, lesson.pinned.run.last
    offset = first.working - last.working
    assert first.gradient / np.hypot(*first.gradient) == pytest.approx(offset / np.hypot(*offset))
    assert last.weights == pytest.approx(pinned.weights, rel=1e-4)
    assert 5 * last.number < pinned.number


def test_outlier_dominates_squared_error():
    lesson = fit_experiment(LineLesson, "outlier")
    squares = lesson.get_predictions()[translate("regression.residual")] ** 2
    outlier = squares.argmax()
    assert squares[outlier] > squares.sum() / 2
    x, t = lesson.points.xy[outlier]
    prediction_without_outlier = np.polyval(np.polyfit(*np.delete(lesson.points.xy, outlier, axis=0).T, 1), x)
    assert t < lesson.get_predictions()["f"][outlier] < prediction_without_outlier - 0.5
