"""The claims and tasks of the comparison's guide."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from core import cross_validation, datasets, spam
from tests.support.guides import GuideSession

LOGISTIC_REFERENCE = LogisticRegression(alpha=0.1, tol=1e-8)
NEW_POINTS = datasets.CLASSES["overlap"](size=4000, seed=1000)


@pytest.fixture(scope="module")
def session():
    return GuideSession("compare")


def get_accuracies(session, column):
    """Return a column of the table by lesson name: "training", "test" or "validation"."""
    index = ("training", "test", "validation").index(column)
    return {model.lesson.name: model.compute_accuracies()[index] for model in session.lesson.compared_models}


def compute_validation_accuracy(model, points):
    masks = cross_validation.split_folds(points.label)
    splits = [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]
    return np.mean(cross_val_predict(model, points.xy, points.label, cv=splits) == points.label)


def compute_accuracy_by_k(training_xy, training_labels, xy, labels):
    """Return the accuracy of nearest neighbours for k = 1 to 30. The nearest breaks a tie."""
    votes = 2 * training_labels[cdist(xy, training_xy).argsort(axis=1)[:, :30]] - 1
    return np.mean((votes.cumsum(axis=1) + votes[:, :1] / 2 > 0) == labels[:, None], axis=0)


def test_step_1_point_where_classifiers_disagree_completes_task(session):
    lesson, position = session.open_step(1).lesson, [0, -4]
    assert len(lesson.compared_models) == 4
    assert len(lesson.test_set) > 0
    assert {model.classify(np.array([position], float))[0] for model in lesson.compared_models} == {0, 1}
    session.assert_quotes(f"filter's {len(spam.get_feature_names())}")
    assert (
        session.send_actions({"do": "step", "run": session.controller.state.id, "step": 1}).view["answer"]
        is None
    )
    assert session.send_actions({"do": "add", "at": position, "label": 1}).view["answer"] == 0


def test_step_2_line_underfits_three_times_as_many_points(session):
    point_count = len(session.open_step(2).lesson.points)
    assert session.run_step.single_model.lesson.name == "logistic"
    lesson = session.show_outcome(2).lesson
    assert len(lesson.points) == 3 * point_count
    points, accuracies = lesson.training_set, get_accuracies(session, "training")
    is_correct = LOGISTIC_REFERENCE.fit(points.xy, points.label).predict(points.xy) == points.label
    assert set(points.label[~is_correct]) == {0, 1}
    assert accuracies["logistic"] == pytest.approx(is_correct.mean(), abs=0.005)
    assert accuracies["logistic"] < 0.9
    assert min(accuracies["neighbours"], accuracies["network"]) > 0.98
    session.assert_quotes("over 10%", "under 2%")


def test_step_3_small_k_wins_only_on_training_set_and_completes_task(session):
    session.open_step(3)
    for k, answer in ((3, None), (2, 0)):
        assert session.set_setting("k", k).view["answer"] == answer
        training, test = get_accuracies(session, "training"), get_accuracies(session, "test")
        assert (training["neighbours"] == 1) == (answer == 0)
        assert test["neighbours"] < test["logistic"]
    assert sorted(training.values())[-2] < 1


def test_step_4_each_point_is_in_one_of_five_folds(session):
    points = session.show_outcome(4).lesson.training_set
    masks = np.array(cross_validation.split_folds(points.label))
    assert (set(masks.sum(axis=0)), set((~masks).sum(axis=0))) == ({1}, {4})
    accuracy = compute_validation_accuracy(KNeighborsClassifier(1), points)
    assert get_accuracies(session, "validation")["neighbours"] == pytest.approx(accuracy)
    session.assert_quotes(f"the {len(points)} training", f"from 100% to {accuracy:.0%}")


def test_step_5_logistic_regression_wins_and_its_view_completes_task(session):
    lesson = session.open_step(5).lesson
    assert [model.lesson.name for model in lesson.best_models] == ["logistic"]
    accuracy = compute_validation_accuracy(LOGISTIC_REFERENCE, lesson.training_set)
    assert get_accuracies(session, "validation")["logistic"] == pytest.approx(accuracy)
    session.assert_quotes(f"with {accuracy:.0%}")
    for number, answer in ((4, None), (3, None), (2, 0)):
        session.send_actions({"do": "step", "run": session.controller.state.id, "step": number})
        assert session.view["answer"] == answer
    assert session.run_step.single_model is session.lesson.best_models[0]


def test_step_5_clouds_are_round_and_line_loses_on_crescents(session):
    covariances = [np.cov(NEW_POINTS.points[NEW_POINTS.labels == label].T) for label in (0, 1)]
    assert covariances / covariances[0][0, 0] == pytest.approx(np.array([np.eye(2)] * 2), abs=0.1)
    accuracies = get_accuracies(session.open_step(2), "validation")
    assert accuracies["logistic"] < min(accuracies["neighbours"], accuracies["network"])


def test_step_6_new_points_score_near_validation_accuracy(session):
    lesson, model = session.open_step(6).lesson, session.run_step.single_model
    _, test_accuracy, validation_accuracy = model.compute_accuracies()
    assert (model.lesson.name, test_accuracy) == ("logistic", 1)
    assert np.mean(model.classify(NEW_POINTS.points) == NEW_POINTS.labels) == pytest.approx(
        validation_accuracy, abs=0.03
    )
    session.assert_quotes(
        f"all {len(lesson.test_set)} test points",
        f"on {len(lesson.training_set)} points",
        f"Near {validation_accuracy:.0%}",
        f"worth {100 / len(lesson.test_set):g} percentage points",
    )


def test_step_7_best_test_accuracy_overestimates_accuracy_on_new_points(session):
    session.open_step(7).assert_quotes(f"{session.lesson.get_all_settings()['k'].maximum} values")
    gaps = []
    for seed in range(30):
        sample = datasets.CLASSES["overlap"](size=100, seed=seed)
        training = sample.points[:75], sample.labels[:75]
        test_accuracies = compute_accuracy_by_k(*training, sample.points[75:], sample.labels[75:])
        true_accuracies = compute_accuracy_by_k(*training, NEW_POINTS.points[:1000], NEW_POINTS.labels[:1000])
        gaps.append(test_accuracies.max() - true_accuracies[test_accuracies.argmax()])
    assert np.mean(gaps) > 0.02
    assert np.median(gaps) > 0
