"""The claims and tasks of logistic regression's guide."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from core import perceptron
from core.guides.course import load_guide
from tests.support.guides import GuideSession

STEPS = load_guide("logistic").steps


@pytest.fixture
def session():
    return GuideSession("logistic")


def fit_reference(points):
    """Return scikit-learn's unpenalised weights, with the bias first."""
    model = LogisticRegression(alpha=0, tol=1e-10).fit(points.xy, points.label)
    return np.append(model.intercept_, model.coef_)


def compute_probabilities(weights, xy):
    return expit(weights[0] + np.asarray(xy) @ weights[1:])


def compute_loss(weights, points):
    return log_loss(points.label, compute_probabilities(weights, points.xy), normalize=False)


def compute_band_width(weights):
    """Return the distance between the lines p = 0.1 and p = 0.9."""
    return 2 * np.log(9) / np.hypot(*weights[1:])


def test_step_1_stray_point_widens_band_and_completes_task(session):
    points, before = session.open_step(1).lesson.points, session.run_step
    assert perceptron.fit(points.xy, points.label).stop == "not_separable"
    assert session.set_setting("degree", 2).view["answer"] is None
    for position, label in (([-8, -20], 1), ([20, 0], 0)):
        session.open_step(1).send_actions({"do": "add", "at": position, "label": label})
        assert (session.view["answer"], session.lesson.run.stop) == (0, "converged")
        assert 1 < compute_band_width(session.run_step.weights) / compute_band_width(before.weights) < 1.6


def test_step_2_sigmoid_is_symmetric_and_probe_shows_answer(session):
    session.show_outcome(2)
    session.assert_quotes(f"about {np.e:.3f}", f"0 gives {expit(0)}", f"2 gives {expit(2):.2f}")
    session.assert_quotes(f"class 1 gets {expit(-2):.2f}", f"other {1 - expit(-2):.2f}")
    p = compute_probabilities(session.run_step.weights, session.view["probe"])
    assert STEPS[1].data.right == f"{expit(-2):.2f}" == f"{p:.2f}"


def test_step_3_cautious_probabilities_have_highest_likelihood(session):
    choices = [STEPS[2].data.right, *STEPS[2].data.wrong]
    cautious, bold, certain = (np.prod([float(p) for p in choice.split(",")]) for choice in choices)
    assert cautious > bold > certain
    session.show_outcome(3).assert_quotes(f"with {cautious:g}, against {bold:g}", f"and {certain:g} for")
    points = session.lesson.points
    p = compute_probabilities(session.run_step.weights, points.xy)
    assert np.log(np.prod(np.where(points.label, p, 1 - p))) == pytest.approx(session.run_step.log_likelihood)


def test_step_4_handles_set_probabilities_and_loss_has_quoted_range(session):
    points, weights = session.open_step(4).lesson.points, session.run_step.weights
    assert compute_probabilities(weights, session.controller.state.start) == pytest.approx([0.5, 0.5, 0.9])
    uninformed_loss, least_loss = (compute_loss(w, points) for w in (np.zeros(3), fit_reference(points)))
    session.assert_quotes(
        f"{len(points)} probabilities", f"costs {uninformed_loss:.1f}", f"is {least_loss:.1f}"
    )
    assert compute_loss(-fit_reference(points), points) > 3 * uninformed_loss


@pytest.mark.parametrize(("handle", "answer"), [([-10, 4], 0), ([-5, 0], 0), ([-15, 8], 0), ([8, 10], None)])
def test_step_4_drag_completes_task_only_if_loss_is_low(session, handle, answer):
    session.open_step(4).send_actions({"do": "start", "grips": [handle, [14, -12], [20, 0]]})
    assert session.view["answer"] == answer
    assert (compute_loss(session.run_step.weights, session.lesson.points) < 25) == (answer == 0)


def test_step_5_updates_follow_gradient_to_global_minimum(session):
    points, steps = session.open_step(5).lesson.points, session.lesson.steps
    features = np.insert((points.xy - points.xy.mean(axis=0)) / points.xy.std(axis=0), 0, 1, axis=1)
    gradients = [(points.label - expit(features @ step.working)) @ features for step in steps]
    assert steps[2].working == pytest.approx(steps[1].working + steps[2].rate * gradients[1])
    assert gradients[-1] == pytest.approx(np.zeros(3), abs=0.01)
    assert steps[-1].weights == pytest.approx(fit_reference(points), abs=0.01)
    error_count = np.sum((compute_probabilities(steps[-1].weights, points.xy) > 0.5) != points.label)
    first_number = next(step.number for step in steps if compute_loss(step.weights, points) < 20)
    session.assert_quotes(f"takes {first_number} steps", f"{error_count} points still")
    for number, answer in ((first_number - 1, None), (first_number, 0)):
        session.send_actions({"do": "step", "run": session.controller.state.id, "step": number})
        assert session.view["answer"] == answer


def test_step_6_weights_keep_growing_on_separable_points(session):
    lesson = session.show_outcome(6).lesson
    perfect_steps = [step for step in lesson.steps if lesson.count_training_errors(step) == 0]
    assert lesson.run.stop == "no_finite_maximum"
    assert len(perfect_steps) > 10
    assert np.all(np.diff([np.linalg.norm(step.working) for step in perfect_steps]) > 0)
    weights = perfect_steps[0].weights
    assert compute_loss(2 * weights, lesson.points) < compute_loss(weights, lesson.points)
    assert compute_band_width(lesson.run.last.weights) < lesson.points.default_bounds.size[0] / 30
    session.assert_quotes(f"just {len(lesson.points)} points")


def test_step_7_every_penalty_converges_widens_band_and_completes_task(session):
    widths = [compute_band_width(session.open_step(7).run_step.weights)]
    assert session.set_setting("method", "newton").view["answer"] is None
    for penalty in (0.01, 0.1, 1.0, 10.0, 100.0, 1000.0):
        session.open_step(7).set_setting("penalty", penalty)
        assert (session.view["answer"], session.lesson.run.stop) == (0, "converged")
        step = session.run_step
        expected = compute_loss(step.weights, session.lesson.points) + penalty / 2 * sum(
            step.working[1:] ** 2
        )
        assert -step.objective == pytest.approx(expected)
        widths.append(compute_band_width(step.weights))
    assert widths == sorted(widths)


def test_step_8_distant_correct_point_leaves_boundary_unchanged(session):
    before = session.open_step(8).run_step.weights
    points = session.show_outcome(8).lesson.points
    (x, y), label = points.xy[-1], points.label[-1]
    session.assert_quotes(f"class {label},", f"$x = {x:.0f}$, $y = {y:.0f}$", "p > 0.999")
    assert compute_probabilities(before, (x, y)) > 0.999
    assert session.run_step.weights == pytest.approx(before, rel=0.01)
    assert session.controller.state.pin.fit("en").run.last.weights == pytest.approx(before)
