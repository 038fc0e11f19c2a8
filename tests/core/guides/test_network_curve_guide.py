"""The claims of the network regression guide."""

import numpy as np
import pytest
from numpy.polynomial import Legendre

from core.session.guided_steps import CORRECT_ANSWER
from core.session.state import LessonState
from tests.support.guides import GuideSession


@pytest.fixture
def session():
    return GuideSession("network_curve")


def compute_rms(lesson, step):
    return np.sqrt(np.mean((lesson.evaluate_curve(step, lesson.x) - lesson.t) ** 2))


def compute_final_rms(session):
    return compute_rms(session.lesson, session.lesson.run.last)


def count_curved_samples(session):
    """Return the number of grid points at which the second difference of the curve is not 0."""
    heights = session.lesson.evaluate_curve(session.run_step, np.linspace(0, 10, 501))
    return np.count_nonzero(np.abs(np.diff(heights, 2)) > 1e-9)


def go_to_run_step(session, step):
    return session.send_actions({"do": "step", "run": session.controller.state.id, "step": step})


def test_step_1_output_is_unbounded_and_hidden_activation_is_needed(session):
    lesson = session.open_step(1).lesson
    assert np.array_equal(lesson.points.xy, LessonState.get_default("polynomial").point_set.xy)
    session.assert_quotes(f"−{-lesson.t.min():.0f} to {lesson.t.max():.0f}")
    heights = lesson.evaluate_curve(lesson.run.last, lesson.x)
    assert heights.min() < -4 and heights.max() > 6
    assert count_curved_samples(session.set_setting("activation", "linear")) == 0


def test_step_2_three_tanh_units_follow_points(session):
    lesson = session.open_step(2).lesson
    slopes = np.diff(lesson.evaluate_curve(session.run_step, lesson.x))
    assert np.all(slopes >= 0) or np.all(slopes <= 0)
    assert compute_final_rms(session.set_setting("units1", 2)) > 1 and session.view["answer"] is None
    assert compute_final_rms(session.set_setting("units1", 3)) < 1
    assert session.view["answer"] == CORRECT_ANSWER
    (w, b), (output_weights, constant) = session.run_step.layers
    f = output_weights @ np.tanh(w * (lesson.x - lesson.x.mean()) / lesson.x.std() + b) + constant
    expected = f[0] * lesson.t.std() + lesson.t.mean()
    assert session.lesson.evaluate_curve(session.run_step, lesson.x) == pytest.approx(expected)


def test_step_3_error_does_not_depend_on_unit_of_target(session):
    lesson, step = session.open_step(3).lesson, session.run_step
    assert step.error == pytest.approx((compute_rms(lesson, step) / lesson.t.std()) ** 2 / 2)
    additions = [{"do": "add", "at": [x, 10 * t], "label": 0} for x, t in lesson.points.xy.tolist()]
    session.send_actions({"do": "clear"}, *additions)
    assert session.run_step.error == pytest.approx(step.error, rel=1e-3)
    assert compute_final_rms(session) == pytest.approx(10 * compute_rms(lesson, step), rel=1e-3)


def test_step_4_training_lowers_error_from_random_weights(session):
    lesson = session.open_step(4).lesson
    first, last = lesson.steps[0], lesson.run.last
    session.assert_quotes(
        f"In {last.number} epochs",
        f"from {compute_rms(lesson, first):.1f} to {compute_rms(lesson, last):.1f}",
    )
    assert len(np.unique(first.layers[0][0])) == lesson.setting_values["units1"]
    _, f, δ = first.passes(slice(None))
    assert δ[-1][0] == pytest.approx(f[0] - (lesson.t - lesson.t.mean()) / lesson.t.std())
    assert go_to_run_step(session, 5).view["answer"] is None
    assert go_to_run_step(session, last.number).view["answer"] == CORRECT_ANSWER


def test_step_5_other_seed_escapes_local_minimum(session):
    previous_values = session.open_step(4).lesson.setting_values
    lesson, rms = session.open_step(5).lesson, compute_final_rms(session)
    assert [name for name, value in lesson.setting_values.items() if value != previous_values[name]] == [
        "seed"
    ]
    session.assert_quotes(f"near {rms:.1f}")
    hill_heights = lesson.evaluate_curve(session.run_step, lesson.x[lesson.x >= 7.5])
    assert np.ptp(hill_heights) < 0.5 and hill_heights.max() < lesson.t.max() / 2
    assert compute_final_rms(session.set_setting("epochs", 1000)) == pytest.approx(rms, abs=0.05)
    assert session.view["answer"] is None
    for seed in (0, 2):
        assert compute_final_rms(session.open_step(5).set_setting("seed", seed)) < 1
        assert session.view["answer"] == CORRECT_ANSWER


def test_step_6_relu_curve_has_at_most_one_corner_per_unit(session):
    unit_count = session.open_step(6).lesson.setting_values["units1"]
    session.assert_quotes(f"These {unit_count} units", f"at most {unit_count}")
    assert count_curved_samples(session) > 450
    assert session.set_setting("activation", "sigmoid").view["answer"] is None
    assert session.set_setting("activation", "relu").view["answer"] == CORRECT_ANSWER
    assert 0 < count_curved_samples(session) <= 2 * unit_count  # A corner changes two second differences.


def test_step_7_curve_levels_off_beyond_data(session):
    all_points = session.lesson.points.xy
    lesson = session.show_outcome(7).lesson
    assert lesson.points.xy == pytest.approx(all_points[: len(lesson.x)])
    assert all_points[len(lesson.x) :, 1].max() > lesson.t.max() + 4
    session.assert_quotes(f"$x = {lesson.x.max():g}$")
    bounds = lesson.points.default_bounds
    heights = lesson.evaluate_curve(lesson.run.last, np.linspace(7, bounds.x1, 50))
    assert np.ptp(heights) < bounds.size[1] / 15 and bounds.y0 < heights.min() < heights.max() < 0
    assert compute_final_rms(session) < 1


def test_step_8_one_unit_fits_jump_better_than_polynomial(session):
    lesson = session.show_outcome(8).lesson
    pinned = session.controller.state.pin.fit("en").run.last
    polynomial_rms = np.sqrt(np.mean((Legendre.fit(lesson.x, lesson.t, 5)(lesson.x) - lesson.t) ** 2))
    assert pinned.rms == pytest.approx(polynomial_rms)
    assert compute_final_rms(session) < 0.7 * polynomial_rms
    session.assert_quotes(
        f"has {len(lesson.run.last.weights)} parameters",
        f"degree {pinned.number} has {len(pinned.weights)}",
        f"misses by {compute_final_rms(session):.1f} (RMS)",
        f"misses by {polynomial_rms:.1f}.",
    )
