"""The claims and tasks of the perceptron's guide."""

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.svm import SVC

from tests.support.guides import GuideSession


@pytest.fixture
def session():
    return GuideSession("perceptron")


def get_signed_features(session):
    """Return t·(1, x, y) for each point, so that a product with the weights is f·t."""
    points = session.lesson.points
    return np.insert(points.xy, 0, 1, axis=1) * (2 * points.label - 1)[:, None]


def is_separable(signed_features):
    bounds = -np.ones(len(signed_features))
    return linprog(np.zeros(3), -signed_features, bounds, bounds=(None, None)).success


def compute_margin(session, weights):
    return np.min(get_signed_features(session) @ weights) / np.hypot(*weights[1:])


def go_to_run_step(session, number):
    return session.send_actions({"do": "step", "run": session.controller.state.id, "step": number})


def test_step_1_added_point_moves_boundary_and_completes_task(session):
    assert session.open_step(1).lesson.classes == ("t = −1", "t = +1")
    before = session.run_step
    assert session.set_setting("rate", 10.0).view["answer"] is None
    assert session.open_step(1).send_actions({"do": "add", "at": [5, 5], "label": 1}).view["answer"] == 0
    assert (before.predict([[5, 5]]), session.run_step.predict([[5, 5]])) == (0, 1)
    assert session.run_step.mistakes == 0
    assert not session.lesson.steps[0].weights.any()


def test_step_2_score_is_positive_although_nearest_point_is_negative(session):
    assert not session.open_step(2).run_step.weights.any()
    w0, w1, w2 = session.show_outcome(2).run_step.weights
    x, y = session.view["probe"]
    session.assert_quotes(
        f"f = {w0:.0f} - {-w1:.1f}x - {-w2:.1f}y",
        f"$x = {x:.0f}$, $y = {y:.0f}$",
        f"f = {w0:.0f} - {-w1 * x:.0f} + {w2 * y:.0f} = {w0 + w1 * x + w2 * y:.0f}",
    )
    points = session.lesson.points
    assert session.run_step.predict([[x, y]]) == 1
    assert points.label[np.linalg.norm(points.xy - (x, y), axis=1).argmin()] == 0


def test_step_3_error_sums_mistakes_and_responds_to_small_drag(session):
    start = session.open_step(3).run_step
    products = get_signed_features(session) @ start.weights
    assert start.mistakes == np.sum(products <= 0) > 0
    assert start.error == pytest.approx(-products[products <= 0].sum())
    nudged = session.send_actions({"do": "start", "grips": [[12, -9.95], [-14, 4.05]]}).run_step
    assert nudged.mistakes == start.mistakes
    assert nudged.error < start.error
    assert session.view["answer"] is None


@pytest.mark.parametrize("handle", [[2, 10], [5, 10], [4, 15]])
def test_step_3_dragging_one_handle_completes_task(session, handle):
    session.open_step(3).send_actions({"do": "start", "grips": [[12, -10], handle]})
    assert (session.view["answer"], session.run_step.error) == (0, 0)


def test_step_4_correction_fixes_its_point_and_adds_mistakes(session):
    before, after = session.open_step(4).run_step, session.show_outcome(4).run_step
    features = get_signed_features(session)
    corrected = features[after.corrected]
    assert after.number == before.number + 1
    assert session.lesson.setting_values["rate"] == 1
    assert after.weights == pytest.approx(before.weights + corrected)
    assert corrected @ before.weights < 0 < corrected @ after.weights
    counts = [np.sum(features @ step.weights <= 0) for step in (before, after)]
    assert counts[1] > counts[0]
    session.assert_quotes(f"are {counts[0]} mistakes", f"raised it to {counts[1]}")
    assert set(np.sign(np.diff([step.mistakes for step in session.lesson.steps]))) == {-1, 0, 1}


def test_step_5_separable_points_converge_and_last_step_completes_task(session):
    steps = session.open_step(5).lesson.steps
    assert is_separable(get_signed_features(session))
    assert session.lesson.run.stop == "converged"
    peak = max(step.mistakes for step in steps[1:])
    session.assert_quotes(f"{steps[-1].number} corrections", f"as high as {peak}")
    assert go_to_run_step(session, steps[-2].number).view["answer"] is None
    assert go_to_run_step(session, steps[-1].number).view["answer"] == 0


def test_step_6_no_line_separates_xor(session):
    session.show_outcome(6)
    assert not is_separable(get_signed_features(session))
    session.assert_quotes(f"after {session.lesson.run.last.number} corrections")
    assert session.set_setting("rate", 0.01).lesson.run.stop == "not_separable"


def test_step_7_product_feature_separates_xor_and_degree_completes_task(session):
    points = session.open_step(7).lesson.points
    product = np.prod(points.xy - points.xy.mean(axis=0), axis=1)
    assert np.array_equal(product < 0, points.label)
    assert session.set_setting("rate", 10.0).view["answer"] is None
    assert session.open_step(7).set_setting("degree", 2).view["answer"] == 0
    assert session.run_step.mistakes == 0
    weights = dict(zip(session.lesson.feature_names, np.abs(session.run_step.weights[1:]), strict=True))
    assert (len(weights), max(weights, key=weights.get)) == (5, "uv")


def test_step_8_shuffled_order_ends_at_another_line_without_widest_margin(session):
    shuffled = session.show_outcome(8).run_step
    fixed = session.controller.state.pin.fit("en").run.last
    assert shuffled.error == fixed.error == shuffled.mistakes == fixed.mistakes == 0
    slopes = [step.weights[1] / step.weights[2] for step in (shuffled, fixed)]
    assert abs(slopes[0] - slopes[1]) > 0.1
    points = session.lesson.points
    widest = SVC(kernel="linear", C=1e4).fit(points.xy, points.label)
    widest_margin = 1 / np.linalg.norm(widest.coef_)
    assert all(compute_margin(session, step.weights) < widest_margin / 2 for step in (shuffled, fixed))
