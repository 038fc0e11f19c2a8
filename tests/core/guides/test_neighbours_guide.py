"""The claims and tasks of the guide to k-nearest neighbours."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from tests.support.guides import GuideSession


@pytest.fixture
def session():
    return GuideSession("neighbours")


def get_star_votes(session):
    """Return the classes (±1) of the star's neighbours, nearest first."""
    points = session.lesson.points
    order = cdist([session.lesson.query_point], points.xy)[0].argsort()
    return (2 * points.label[order[: session.run_step.number]] - 1).tolist()


def classify_star(session):
    return 2 * session.run_step.predict([session.lesson.query_point])[0] - 1


def count_training_errors(xy, labels, k):
    return np.sum(KNeighborsClassifier(k).fit(xy, labels).predict(xy) != labels)


def find_left_out_errors(xy, labels, k):
    """Return a mask of the points that their `k` nearest others misclassify. The nearest breaks a tie."""
    votes = 2 * labels[KNeighborsClassifier(k).fit(xy, labels).kneighbors(return_distance=False)] - 1
    return (votes.sum(axis=1) + votes[:, 0] / 2 > 0) != labels


def test_step_1_nearest_point_is_outvoted(session):
    assert get_star_votes(session.open_step(1)) == [1] * 7
    assert get_star_votes(session.show_outcome(1)) == [-1] + [1] * 6
    assert classify_star(session) == 1
    session.assert_quotes("Its 7 nearest", "by 6 to 1")


def test_step_2_star_changes_class_exactly_when_task_completes(session):
    for k, expected_class, answer in ((3, 1, None), (2, -1, 0), (1, -1, 0)):
        session.open_step(2).set_setting("k", k)
        assert (classify_star(session), session.view["answer"]) == (expected_class, answer)
        assert sum(get_star_votes(session)) == k - 2


def test_step_3_one_neighbour_reproduces_any_training_labels(session):
    points, step = session.open_step(3).lesson.points, session.run_step
    assert step.mistakes == count_training_errors(points.xy, points.label, step.number)
    session.assert_quotes(f"$k = {step.number}$", f"{step.mistakes} of the {len(points)}")
    assert (session.show_outcome(3).run_step.number, session.run_step.mistakes) == (1, 0)
    assert count_training_errors(points.xy, np.random.default_rng(0).integers(2, size=len(points)), 1) == 0


def test_step_4_three_neighbours_lower_left_out_error_and_complete_task(session):
    points = session.open_step(4).lesson.points
    counts = {k: find_left_out_errors(points.xy, points.label, k).sum() for k in (1, 2, 3)}
    session.assert_quotes(f"it is {counts[1]}.", f"$k = 3$ there are only {counts[3]}.")
    for k, answer in ((2, None), (3, 0)):
        assert (session.set_setting("k", k).view["answer"], session.run_step.left_out) == (answer, counts[k])
    assert session.run_step.mistakes > 0


def test_step_5_large_k_misclassifies_only_outer_ring(session):
    points = session.open_step(5).lesson.points
    assert session.run_step.mistakes == session.run_step.left_out == 0
    assert np.bincount(points.label).tolist() == [40, 40]
    last = session.show_outcome(5).lesson.run.last
    is_wrong = find_left_out_errors(points.xy, points.label, last.number)
    is_outer = np.linalg.norm(points.xy - points.xy.mean(axis=0), axis=1) > 12
    assert last.left_out == is_wrong.sum() == is_wrong[is_outer].sum() > is_outer.sum() / 2
    assert last.mistakes > is_outer.sum() / 2
    session.assert_quotes("has 40 points", f"$k = {last.number}$", f"from 0 to {last.left_out}")


def test_step_6_standardising_removes_every_error_and_completes_task(session):
    points, k = session.open_step(6).lesson.points, session.run_step.number
    assert session.run_step.left_out == find_left_out_errors(points.xy, points.label, k).sum() == len(points)
    session.assert_quotes(f"all {len(points)} points", f"the {len(points)} mistakes become 0")
    assert LogisticRegression().fit(points.xy, points.label).score(points.xy, points.label) == 1
    assert session.set_setting("k", 1).view["answer"] is None
    assert session.open_step(6).set_setting("standardise", True).view["answer"] == 0
    is_wrong = find_left_out_errors(points.xy / points.xy.std(axis=0), points.label, k)
    assert session.run_step.left_out == is_wrong.sum() == 0


def test_step_7_stored_points_follow_spirals_and_class_centres_do_not(session):
    points, step = session.show_outcome(7).lesson.points, session.run_step
    assert np.array_equal(step.neighbour_index.points, points.xy)
    assert not find_left_out_errors(points.xy, points.label, step.number).any()
    assert NearestCentroid().fit(points.xy, points.label).score(points.xy, points.label) < 0.7
