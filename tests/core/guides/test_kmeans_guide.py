"""The claims of the k-means guide."""

import numpy as np
import pytest

from core.session.guided_steps import CORRECT_ANSWER
from tests.support.guides import GuideSession

CLOUD_CENTRES = np.array([(-8, -16), (19, -13), (4, 8)])  # of the example's generator


@pytest.fixture
def session():
    return GuideSession("kmeans")


def compute_costs(xy, centres):
    return np.sum((xy[:, None] - centres) ** 2, axis=2)


def assign_points(xy, centres):
    return compute_costs(xy, centres).argmin(axis=1)


def compute_objective(xy, centres):
    return compute_costs(xy, centres).min(axis=1).sum()


def compute_means(xy, labels):
    return np.array([xy[labels == label].mean(axis=0) for label in np.unique(labels)])


def go_to_run_step(session, step):
    return session.send_actions({"do": "step", "run": session.controller.state.id, "step": step})


def test_step_1_cluster_count_is_k(session):
    assert not session.open_step(1).lesson.points.label.any()
    assert session.set_setting("seed", 3).view["answer"] is None
    for k in (2, 4, 5):
        assert len(np.unique(session.open_step(1).set_setting("k", k).lesson.run.last.labels)) == k
        assert session.view["answer"] == CORRECT_ANSWER


def test_step_2_border_is_perpendicular_bisector_through_third_cloud(session):
    assert session.open_step(2).run_step.labels is None
    xy, step = session.show_outcome(2).lesson.points.xy, session.run_step
    first, second = step.centres
    assert np.array_equal(step.labels, (xy - (first + second) / 2) @ (second - first) > 0)
    assert assign_points(step.centres, CLOUD_CENTRES).tolist() == [0, 2]
    assert np.bincount(step.labels[assign_points(xy, CLOUD_CENTRES) == 1], minlength=2).min() >= 5


def test_step_3_goal_needs_centroid_in_each_cloud_set_by_hand(session):
    xy, start = session.open_step(3).lesson.points.xy, session.run_step
    assert start.objective == pytest.approx(compute_objective(xy, start.centres))
    session.assert_quotes(f"is {start.objective:.0f}")
    assert go_to_run_step(session, None).view["answer"] is None
    assert (
        session.send_actions({"do": "start", "grips": [[-8, -20], [-9, -10], [5, 8]]}).view["answer"] is None
    )
    imprecise_centres = CLOUD_CENTRES + np.array([(2, 2), (-2, 2), (2, -2)])
    assert (
        session.send_actions({"do": "start", "grips": imprecise_centres.tolist()}).view["answer"]
        == CORRECT_ANSWER
    )


def test_step_4_mean_lands_between_two_clouds(session):
    xy, before = session.open_step(4).lesson.points.xy, session.run_step
    after = session.show_outcome(4).run_step
    assert np.array_equal(before.labels, assign_points(xy, before.centres))
    assert after.centres == pytest.approx(compute_means(xy, before.labels))
    members, centroid = xy[before.labels == 2], after.centres[2:]
    assert set(assign_points(members, CLOUD_CENTRES)) == {1, 2}
    assert compute_costs(CLOUD_CENTRES, centroid).min() > 10**2
    assert np.count_nonzero(compute_costs(xy, centroid) < 4**2) <= 1
    objective = np.sum((xy - after.centres[before.labels]) ** 2)
    session.assert_quotes(f"has {len(members)} points", f"from {before.objective:.0f} to {objective:.0f}")


def test_step_5_loop_converges_to_one_centroid_per_cloud(session):
    lesson, step = session.open_step(5).lesson, session.run_step
    xy, last = lesson.points.xy, lesson.run.last
    assert np.any(assign_points(xy, step.centres) != step.labels)
    centres, move_count = lesson.steps[0].centres, 0
    while not np.allclose(means := compute_means(xy, assign_points(xy, centres)), centres):
        centres, move_count = means, move_count + 1
    assert last.centres == pytest.approx(centres)
    assert sorted(assign_points(centres, CLOUD_CENTRES)) == [0, 1, 2]
    assert np.all(np.diff([step.objective for step in lesson.steps]) < 1e-6)
    assert [step.number for step in lesson.steps if step.kind == "assign" and not step.changed] == [
        last.number
    ]
    session.assert_quotes(f"{move_count} moves", f"at {compute_objective(xy, centres):.0f}")
    assert go_to_run_step(session, 3).view["answer"] is None
    assert go_to_run_step(session, last.number).view["answer"] == CORRECT_ANSWER


def test_step_6_start_ends_in_local_minimum(session):
    min_objective = session.lesson.run.last.objective
    lesson = session.show_outcome(6).lesson
    xy, last = lesson.points.xy, lesson.run.last
    assert lesson.run.stop == "converged"
    for step in (lesson.steps[0], last):
        assert assign_points(step.centres[:2], CLOUD_CENTRES).tolist() == [2, 2]
        assert step.centres[2] == pytest.approx(CLOUD_CENTRES[:2].mean(axis=0), abs=1)
    assert last.centres == pytest.approx(compute_means(xy, assign_points(xy, last.centres)))
    session.assert_quotes(f"about {compute_objective(xy, last.centres) / min_objective:.0f} times")


def test_step_7_objective_has_elbow_at_3(session):
    xy = session.open_step(7).lesson.points.xy
    objectives, answers = [], []
    for k in (1, 2, 3, 4):
        objectives.append(compute_objective(xy, session.set_setting("k", k).run_step.centres))
        answers.append(session.view["answer"])
    assert answers == [None, None, None, CORRECT_ANSWER]
    gains = -np.diff(objectives)
    assert gains[:2].min() > 20 * gains[2] > 0
    session.assert_quotes(
        f"it is {objectives[0]:.0f}",
        "to {:.0f}, then to {:.0f}, but then only to {:.0f}".format(*objectives[1:]),
    )


def test_step_8_no_straight_border_separates_rings(session):
    lesson = session.show_outcome(8).lesson
    xy = lesson.points.xy - lesson.points.xy.mean(axis=0)
    radii = np.hypot(*xy.T)
    is_inner = radii < (radii.min() + radii.max()) / 2
    assert lesson.run.stop == "converged" and len(lesson.run.last.centres) == 2
    assert set(lesson.run.last.labels[is_inner]) == set(lesson.run.last.labels[~is_inner]) == {0, 1}
    # An inner point is in the outer ring's convex hull if no half-plane through it is free of outer points.
    angles = np.sort(np.arctan2(*(xy[~is_inner] - xy[is_inner][0]).T))
    assert np.diff(angles, append=angles[0] + 2 * np.pi).max() < np.pi
