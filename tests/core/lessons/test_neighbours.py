import re

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from core import neighbours
from core.lessons.neighbours.lesson import NeighboursLesson
from core.run import Stop
from core.session.workspace import Workspace
from core.text import LANGUAGES, translate
from tests.support.arithmetic import configure_controller, parse_numbers
from tests.support.lessons import run_experiment


def fit_experiment(name):
    controller = Workspace().get_controller("neighbours")
    run_experiment(
        controller, next(experiment for experiment in NeighboursLesson.experiments if experiment.name == name)
    )
    return controller.get_lesson("en")


@pytest.mark.parametrize("k", [1, 5])
def test_fit_matches_scikit_learn(k):
    rng = np.random.default_rng(k)
    x, queries = rng.normal(size=(2, 60, 3))
    t = np.where(x[:, 0] + rng.normal(size=60) > 0, 1, -1)
    last, oracle = neighbours.fit(x, t, k, standardise=False).last, KNeighborsClassifier(k).fit(x, t)
    assert np.array_equal(last.predict(queries), oracle.predict(queries))
    assert last.mistakes == np.sum(oracle.predict(x) != t)
    assert last.left_out == np.sum(cross_val_predict(oracle, x, t, cv=LeaveOneOut()) != t)


def test_leave_one_out_excludes_self_among_duplicates():
    run = neighbours.fit([[0, 0], [0, 0]], [1, -1], 5)
    assert [(step.number, step.left_out) for step in run.steps] == [(1, 2)]


def test_nearest_neighbour_breaks_tie():
    last = neighbours.fit([[0], [3], [9]], [1, -1, -1], 2).last
    assert last.predict([[1], [2]]).tolist() == [1, -1]


def test_caption_vote_counts_match_neighbours():
    lesson = Workspace().get_controller("neighbours").get_lesson("en")
    order = np.argsort(np.hypot(*(lesson.points.xy - lesson.query_point).T))
    for step in lesson.steps[1:]:
        votes = {
            sign: int(count)
            for count, sign in re.findall(r"(\d+) for t = (.)", lesson.get_arithmetic(step)[2])
        }
        plus, minus = votes.get("+", 0), votes.get("−", 0)
        assert (plus, plus + minus) == (lesson.points.label[order[: step.number]].sum(), step.number)
        assert parse_numbers(lesson.get_caption(step))[[0, -1]].tolist() == [step.number, max(plus, minus)]


def test_rings_experiment_fits_where_perceptron_fails():
    lesson = fit_experiment("rings")
    assert (lesson.run.last.mistakes, lesson.pinned.run.stop) == (0, Stop.NOT_SEPARABLE)


def test_one_neighbour_overfits():
    last = fit_experiment("memorise").run.last
    assert last.mistakes == 0
    assert last.left_out >= 10


def test_larger_k_outvotes_outlier():
    lesson = fit_experiment("smooth")
    outlier = lesson.points.xy[-1:]
    assert (lesson.pinned.run.last.predict(outlier)[0], lesson.run.last.predict(outlier)[0]) == (1, 0)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("k", "expected_key"), [(1, "single_k"), (2, "best_shown")])
def test_stop_reason_compares_with_smaller_k_only_if_one_exists(k, expected_key, language):
    lesson = configure_controller(NeighboursLesson, example="overlap", k=k).get_lesson(language)
    left_out = lesson.run.last.left_out
    expected = translate(f"neighbours.{expected_key}", language, k=k, left_out=left_out)
    assert lesson.describe_stop_reason() == [expected]
