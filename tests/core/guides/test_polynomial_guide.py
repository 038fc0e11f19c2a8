"""The claims of the polynomial regression guide."""

import numpy as np
import pytest
from numpy.polynomial import Legendre

from core import validation
from core.session.guided_steps import CORRECT_ANSWER
from tests.support.guides import GuideSession

GRID = np.linspace(0, 10, 1001)


@pytest.fixture
def session():
    return GuideSession("polynomial")


def fit_reference(lesson, degree):
    return Legendre.fit(lesson.x, lesson.t, degree)


def compute_error(lesson, curve):
    return np.sum((curve(lesson.x) - lesson.t) ** 2) / 2


def compute_true_gaps(lesson, curve):
    return np.abs(curve(GRID) - lesson.true_function(GRID))


def count_turns(curve):
    return np.count_nonzero(np.diff(np.sign(np.diff(curve(GRID)))))


def test_step_1_true_curve_predicts_new_sample_better_than_interpolation(session):
    lesson = session.open_step(1).lesson
    assert lesson.setting_values["truth"] and lesson.comparison_steps
    assert compute_error(lesson, fit_reference(lesson, 1)) > 0.9 * compute_error(
        lesson, fit_reference(lesson, 0)
    )
    samples = np.array([lesson.generate_sample(offset).points for offset in range(1, 21)])
    assert np.allclose(samples[..., 0], lesson.x)
    true_error = np.mean((samples[..., 1] - lesson.true_function(lesson.x)) ** 2)
    assert np.mean((samples[..., 1] - lesson.t) ** 2) > 1.3 * true_error


def test_step_2_three_turns_need_degree_4(session):
    assert count_turns(session.open_step(2).lesson.true_function) == 3
    for degree in (2, 3):
        assert count_turns(session.set_setting("degree", degree).run_step.predict) <= degree - 1
        assert session.view["answer"] is None
    curve = session.set_setting("degree", 4).run_step.predict
    assert count_turns(curve) == 3 and curve(2) > curve(5) < curve(8)
    assert session.view["answer"] == CORRECT_ANSWER
    session.assert_quotes(f"need degree {session.run_step.number}")


def test_step_3_training_error_never_rises_with_degree(session):
    before, lesson = session.open_step(3).run_step, session.show_outcome(3).lesson
    errors = [compute_error(lesson, fit_reference(lesson, degree)) for degree in range(21)]
    assert np.all(np.diff(errors) < 0)
    assert [step.error for step in lesson.steps] == pytest.approx(errors[: len(lesson.steps)])
    after = lesson.run.last
    session.assert_quotes(
        f"degree {before.number} it is {before.error:.1f}",
        f"degree {after.number}, $E_D$ is down to {after.error:.2f}",
    )


def test_step_4_five_weights_interpolate_five_points(session):
    lesson = session.open_step(4).set_setting("degree", 3).lesson
    assert len(lesson.x) == 5 and session.run_step.error > 1 and session.view["answer"] is None
    design = np.vander(lesson.x, 4, increasing=True)
    assert session.run_step.weights == pytest.approx(np.linalg.solve(design.T @ design, design.T @ lesson.t))
    step = session.set_setting("degree", 4).run_step
    assert len(step.weights) == 5 and step.predict(lesson.x) == pytest.approx(lesson.t)
    assert session.view["answer"] == CORRECT_ANSWER
    assert session.open_step(4).set_setting("degree", 9).view["answer"] == CORRECT_ANSWER


def test_step_5_degree_18_leaves_board_between_points(session):
    low, high = session.open_step(5).run_step, session.show_outcome(5).run_step
    lesson = session.lesson
    errors = [compute_error(lesson, fit_reference(lesson, step.number)) for step in (low, high)]
    session.assert_quotes(
        f"{len(lesson.x)} noisy points",
        f"Degree {low.number} stays",
        f"error of {errors[0]:.2f}",
        f"Degree {high.number} has {len(high.weights)} weights",
        f"down to {errors[1]:.2f}",
    )
    assert compute_true_gaps(lesson, low.predict).max() < 1.5
    bounds, heights = lesson.points.default_bounds, high.predict(GRID)
    outside_x = GRID[(heights < bounds.y0) | (heights > bounds.y1)]
    assert outside_x.min() < 1 and outside_x.max() > 9 and np.all(np.abs(outside_x - 5) > 4)


def test_step_6_cross_validation_selects_degree_6(session):
    lesson = session.open_step(6).lesson
    assert session.reply["page"]["open_panel"] == "validation"
    errors = validation.errors_by_degree(lesson.x, lesson.t, 20, seed=lesson.setting_values["seed"])
    best_degree = int(np.argmin(errors.cross_validated))
    session.assert_quotes(f"lowest at degree {best_degree}", f"**{lesson.translate('panel.validation')}**")
    assert np.all(np.diff(errors.training) < 0)
    gaps = {m: compute_true_gaps(lesson, fit_reference(lesson, m)).mean() for m in range(19)}
    assert all(gaps[m] > 1.5 * gaps[best_degree] for m in (*range(best_degree), 17, 18))
    assert session.set_setting("degree", best_degree + 1).view["answer"] is None
    assert session.set_setting("degree", best_degree).view["answer"] == CORRECT_ANSWER


def test_step_7_ridge_trades_training_error_for_smaller_swings(session):
    lesson, plain = session.open_step(7).lesson, session.run_step
    assert session.set_setting("ridge", 1e-6).view["answer"] is None
    ridged = session.set_setting("ridge", 0.01).run_step
    assert session.view["answer"] == CORRECT_ANSWER
    design = np.vander((lesson.x - lesson.x.mean()) / lesson.x.std(), 19, increasing=True)
    augmented = np.vstack([design, np.sqrt(0.01) * np.eye(19)[1:]])
    weights = np.linalg.lstsq(augmented, np.pad(lesson.t, (0, 18)))[0]
    assert ridged.predict(lesson.x) == pytest.approx(design @ weights, abs=1e-4)
    assert np.abs(plain.working).max() > 100 * np.abs(weights).max()
    assert compute_true_gaps(lesson, plain.predict).max() > 100
    session.assert_quotes(
        f"stays at {ridged.number}",
        f"from {plain.error:.2f} to {ridged.error:.2f}",
        f"over 100 to about {compute_true_gaps(lesson, ridged.predict).max():.0f}.",
    )
    flattened = session.set_setting("ridge", 1000.0).run_step
    assert flattened.error > 30 * ridged.error and flattened.predict(lesson.x).std() < lesson.t.std() / 2


def test_step_8_less_freedom_cures_overfitting(session):
    lesson, high = session.open_step(8).lesson, session.run_step
    errors = validation.errors_by_degree(lesson.x, lesson.t, high.number)
    assert high.rms < 0.1 and errors.cross_validated[high.number] > 5
    assert lesson.run.stop == "converged"
    ridged = session.set_setting("ridge", 0.1).run_step
    low = session.show_outcome(8).run_step
    session.assert_quotes(f"Degree {low.number} misses")
    assert low.error > high.error and errors.best == low.number

    def compute_mean_square_gap(curve):
        return np.mean(compute_true_gaps(lesson, curve) ** 2)

    gap = compute_mean_square_gap(high.predict)
    assert max(compute_mean_square_gap(step.predict) for step in (low, ridged)) < gap
    higher_gaps = [compute_mean_square_gap(fit_reference(lesson, degree)) for degree in (8, 9, 10)]
    assert min(higher_gaps) > compute_mean_square_gap(low.predict)
