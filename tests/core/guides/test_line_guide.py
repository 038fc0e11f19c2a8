"""The claims of the linear regression guide."""

import numpy as np
import pytest

from core.session.guided_steps import CORRECT_ANSWER
from tests.support.guides import GuideSession


@pytest.fixture
def session():
    return GuideSession("line")


def compute_residuals(lesson, weights):
    return weights[0] + weights[1] * lesson.x - lesson.t


def compute_error(lesson, weights):
    return np.sum(compute_residuals(lesson, weights) ** 2) / 2


def solve_least_squares(lesson):
    return np.polyfit(lesson.x, lesson.t, 1)[::-1]


def format_line(weights):
    return f"f(x) = {weights[0]:.2f} + {weights[1]:.2f}x"


def go_to_run_step(session, step):
    return session.send_actions({"do": "step", "run": session.controller.state.id, "step": step})


def test_step_1_added_point_moves_line(session):
    before = session.open_step(1).lesson.run.last.weights
    assert go_to_run_step(session, None).view["answer"] is None
    session.send_actions({"do": "add", "at": [0.8, 1.2], "label": 0})
    assert session.view["answer"] == CORRECT_ANSWER
    assert session.run_step.weights == pytest.approx(solve_least_squares(session.lesson), abs=1e-4)
    assert np.abs(session.run_step.weights - before).max() > 0.2
    assert np.abs(session.show_outcome(1).run_step.weights - before).max() > 0.2


def test_step_2_slope_tilts_line_about_intercept(session):
    before = session.open_step(2).run_step
    session.assert_quotes(f"w_0 = {before.weights[0]:g}$", f"w_1 = {before.weights[1]:g}$")
    after = session.show_outcome(2).run_step
    session.assert_quotes(f"rises to {after.weights[1]:g}?")
    assert after.predict([0, 0.5, 1]) - before.predict([0, 0.5, 1]) == pytest.approx([0, 0.75, 1.5])


def test_step_3_error_is_half_sum_of_squared_residuals(session):
    lesson = session.open_step(3).lesson
    assert lesson.setting_values["squares"] and lesson.get_handles().always_visible
    assert session.run_step.error == pytest.approx(compute_error(lesson, session.run_step.weights))
    min_error = compute_error(lesson, solve_least_squares(lesson))
    assert min_error > 0.104
    session.assert_quotes(f"under {min_error:.3f}")


def test_step_3_goal_needs_good_line_set_by_hand(session):
    assert go_to_run_step(session.open_step(3), None).view["answer"] is None
    assert session.send_actions({"do": "start", "grips": [[0.1, 1.8], [0.9, 2.4]]}).view["answer"] is None
    assert go_to_run_step(session, None).view["answer"] is None
    assert (
        session.send_actions({"do": "start", "grips": [[0.1, 1.4], [0.9, 2.6]]}).view["answer"]
        == CORRECT_ANSWER
    )


def test_step_4_steepest_descent_is_against_gradient(session):
    lesson, start = session.open_step(4).lesson, session.run_step

    def compute_slope(direction):
        offset = 1e-6 * np.array(direction) / np.linalg.norm(direction)
        errors = [compute_error(lesson, start.weights + sign * offset) for sign in (1, -1)]
        return (errors[0] - errors[1]) / 2e-6

    g0, g1 = compute_slope([1, 0]), compute_slope([0, 1])
    session.assert_quotes(f"{g0:.2f} for $w_0$", f"−{-g1:.3f} for $w_1$")
    residuals = compute_residuals(lesson, start.weights)
    assert [g0, g1] == pytest.approx([residuals.sum(), residuals @ lesson.x])
    assert compute_slope([-5, 1]) < compute_slope([-1, 5]) < 0 < compute_slope([5, -1])
    after = session.show_outcome(4).run_step
    assert after.weights - start.weights == pytest.approx([-0.1 * g0, -0.1 * g1])
    step, to_minimum = after.weights - start.weights, solve_least_squares(lesson) - start.weights
    assert 0 < step @ to_minimum < 0.8 * np.linalg.norm(step) * np.linalg.norm(to_minimum)
    session.assert_quotes(f"from {start.error:.2f} to {after.error:.2f}")


def test_step_5_descent_converges_with_shrinking_steps(session):
    lesson = session.open_step(5).lesson
    first, second, last = lesson.steps[0], lesson.steps[1], lesson.run.last
    update = rf"{first.weights[0]:g} - {first.rate:g} \times {first.gradient[0]:g} = {second.weights[0]:g}"
    optimum = solve_least_squares(lesson)
    session.assert_quotes(update, format_line(optimum), f"is {compute_error(lesson, optimum):.3f}")
    assert lesson.run.stop == "converged"
    assert last.weights == pytest.approx(optimum, abs=1e-4)
    step_lengths = np.linalg.norm(np.diff([step.weights for step in lesson.steps], axis=0), axis=1)
    assert np.all(np.diff(step_lengths) < 0)
    assert go_to_run_step(session, 3).view["answer"] is None
    assert go_to_run_step(session, last.number).view["answer"] == CORRECT_ANSWER


def test_step_6_rate_above_limit_diverges(session):
    lesson = session.open_step(6).lesson
    design = np.vander(lesson.x, 2)
    limit = 2 / np.linalg.eigvalsh(design.T @ design).max()
    session.assert_quotes(f"about {round(lesson.run.last.number, -1)} steps", f"about {limit:.3f}")
    assert session.set_setting("rate", 0.14).view["answer"] is None
    slow_run = session.set_setting("rate", 0.01).lesson.run
    assert slow_run.stop == "converged" and slow_run.last.number > 1000
    assert session.view["answer"] is None
    for rate in (1.0, 0.15):
        assert session.open_step(6).set_setting("rate", rate).view["answer"] == CORRECT_ANSWER
    before, after = session.lesson.steps[-2:]
    assert after.error > before.error and after.gradient @ before.gradient < 0
    assert np.linalg.norm(after.gradient) > np.linalg.norm(before.gradient)


def test_step_7_outlier_tilts_line_without_reaching_it(session):
    original = solve_least_squares(session.lesson)
    lesson, start = session.open_step(7).lesson, session.run_step
    assert start.weights == pytest.approx(original, abs=0.002)
    *others, outlier = compute_residuals(lesson, start.weights)
    ratio = outlier**2 / np.sum(np.square(others))
    session.assert_quotes(f"other {len(others)} points", f"about {outlier:.1f}", f"{ratio:.0f} times")
    weights = session.show_outcome(7).lesson.run.last.weights
    assert weights == pytest.approx(solve_least_squares(lesson), abs=1e-4)
    assert 0.5 * outlier < compute_residuals(lesson, weights)[-1] < 0.85 * outlier
    session.assert_quotes(f"from {start.weights[1]:.2f} to {weights[1]:.2f}")


def test_step_8_start_and_rate_do_not_change_result(session):
    default = session.lesson
    lesson = session.show_outcome(8).lesson
    assert lesson.steps[0].weights[1] < 0 < default.steps[0].weights[1]
    assert lesson.run.last.rate < default.run.last.rate
    assert lesson.run.last.weights == pytest.approx(solve_least_squares(default), abs=1e-4)
    session.assert_quotes(format_line(lesson.run.last.weights))
