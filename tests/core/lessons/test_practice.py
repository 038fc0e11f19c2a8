"""Experiments withhold their answer until a guess, and Predict grades answers correctly."""

import numpy as np
import pytest

from core.board import grading, scene
from core.board.synchronizer import ViewSynchronizer
from core.frontend import experiments
from core.lessons import registry
from core.session.persistence import link, serialization
from core.session.state import SKIPPED_GUESS
from core.session.workspace import Workspace
from core.text import LANGUAGES, translate
from tests.support.lessons import LESSONS, FakeClient, create_controller

EXPERIMENTS = [
    (name, experiment.name) for name in LESSONS for experiment in registry.get_lesson_class(name).experiments
]


def open_experiment(lesson, experiment):
    client = FakeClient(lesson)
    client.controller.record_state(client.state.with_experiment(experiment))
    return client


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LESSONS)
def test_every_lesson_has_short_hint(name, language):
    assert 0 < len(translate(f"{name}.try", language)) < 110


@pytest.mark.parametrize(("lesson", "experiment"), EXPERIMENTS)
def test_experiment_hides_fit_before_guess(lesson, experiment):
    client = open_experiment(lesson, experiment)
    english, japanese = (
        dict(experiments.describe_card(client.state, language)["choices"]) for language in LANGUAGES
    )
    assert list(english) == list(japanese)
    assert set(english) in ({0, 1, SKIPPED_GUESS}, {0, 1, 2, SKIPPED_GUESS})
    reply = client.send_actions()
    assert (reply["scene"]["steps"], reply["scene"]["stop_reason"], client.state.panel) == ([0], "", None)
    assert reply["frames"]["0"]["layers"] == []
    data_layers = ["raster"] if client.controller.lesson_class.dataset_group.has_images else []
    assert [layer["kind"] for layer in reply["scene"]["background"]] == data_layers
    assert reply["points"]["x"] or data_layers


def test_correct_guess_index_is_evenly_distributed():
    indices = [list(experiments.list_guesses(*names, "en")).index(0) for names in EXPERIMENTS]
    assert all(len(indices) / 8 < indices.count(index) < len(indices) / 2 for index in range(3))


@pytest.mark.parametrize(("guess", "outcome"), [(0, "right"), (1, "wrong"), (SKIPPED_GUESS, None)])
def test_guess_reveals_run_and_persists_across_reload_and_undo(guess, outcome):
    client = open_experiment("perceptron", "order")
    client.restore_session()
    assert client.state.awaiting_answer
    assert client.send_actions()["scene"]["renderer"] == client.send_actions()["scene"]["renderer"]
    client.controller.record_state(client.state.with_guess(guess).with_guess(2))
    client.add_point(1, 1)
    client.restore_session()
    assert len(client.send_actions({"do": "undo"})["scene"]["steps"]) > 1
    card = experiments.describe_card(client.state, "en")
    guesses = experiments.list_guesses("perceptron", "order", "en")
    feedback = [translate(f"lesson.guess.{outcome}", guess=guesses[guess])] if outcome else []
    assert card["text"] == " ".join([*feedback, translate("perceptron.experiment.order.answer")])
    assert (card["choices"], client.state.panel) == ([], "margin")


def test_edit_dismisses_question_and_undo_restores_it():
    client = open_experiment("perceptron", "xor")
    assert client.add_point(1, 1)["scene"]["stop_reason"]
    assert not client.send_actions({"do": "undo"})["scene"]["stop_reason"]


def test_link_preserves_open_question_but_not_guess():
    def round_trip_link(state):
        return serialization.open_saved_lesson(
            Workspace(), link.decode_link(serialization.create_links(state)["full"])
        ).state

    state = open_experiment("perceptron", "xor").state
    assert round_trip_link(state).awaiting_answer
    assert round_trip_link(state.with_guess(1)).guess == SKIPPED_GUESS


def get_question(name, index=0):
    renderer = create_controller(name).get_renderer("en")
    return renderer, scene.get_visible_question(renderer, index, renderer.data_bounds)


def get_boundary_points(renderer, index, *xs):
    w0, w1, w2 = renderer.steps[index].weights
    return np.array([(x, -(w0 + w1 * x) / w2) for x in xs])


@pytest.mark.parametrize(
    ("name", "example"),
    [("logistic", "overlap"), ("perceptron", "three_clouds"), ("network", "rings"), ("spam", "spambase")],
)
def test_no_question_until_a_boundary_is_on_the_board(name, example):
    controller = create_controller(name)
    controller.set_setting("example", example)
    renderer = controller.get_renderer("en")
    points, bounds = renderer.points.xy, renderer.data_bounds
    assert len(set(getattr(renderer, "classifier_lesson", renderer).classify(renderer.steps[0], points))) == 1
    assert scene.get_visible_question(renderer, 0, bounds) is None
    assert scene.get_visible_question(renderer, 2, bounds).click_count == 2


def test_line_answer_is_graded_across_entire_view():
    renderer, question = get_question("perceptron")
    assert grading.grade_answer(renderer, question, get_boundary_points(renderer, 1, -5, 5)).is_correct
    midpoint = get_boundary_points(renderer, 1, 0)
    normal = renderer.steps[1].weights[1:] / np.hypot(*renderer.steps[1].weights[1:])
    crossing = midpoint + 1.4 * np.array([normal, -normal])  # each within 3% of the answer
    assert grading.grade_answer(renderer, question, crossing).is_correct is False
    assert grading.grade_answer(renderer, question, np.vstack([midpoint, midpoint + 0.01])).is_correct is None


def test_coincident_clicks_are_not_graded():
    renderer, question = get_question("polynomial")
    assert grading.grade_answer(renderer, question, question.answer[[150, 150, 150]]).is_correct is None
    assert grading.grade_answer(renderer, question, question.answer[[60, 150, 240]]).is_correct


def test_only_next_nearest_neighbour_is_graded_correct():
    renderer, question = get_question("neighbours")
    second_nearest = np.argsort(np.linalg.norm(renderer.points.xy - renderer.query_point, axis=1))[1]
    grades = [
        grading.grade_answer(renderer, question, point[None] + 0.01).is_correct
        for point in renderer.points.xy
    ]
    assert np.flatnonzero(grades).tolist() == [second_nearest]


def test_score_counts_only_first_answer_per_step():
    renderer, synchronizer = create_controller("perceptron").get_renderer("en"), ViewSynchronizer()

    def format_score(correct_count, count):
        return translate("lesson.predict.score", right=correct_count, count=count)

    def submit_answer(index, clicks):
        synchronizer.parse_request(
            {"renderer": renderer.id, "index": index, "quiz_clicks": np.asarray(clicks).tolist()}
        )
        synchronizer.build_reply(renderer, index)
        return synchronizer.build_reply(renderer, index)["note"]  # a host may ask twice

    assert submit_answer(0, [[0, 0], [0, 0]])["index"] == 0
    assert format_score(1, 1) in submit_answer(0, get_boundary_points(renderer, 1, -5, 5))["text"]
    assert format_score(1, 2) in submit_answer(1, get_boundary_points(renderer, 2, -5, 5) + 20)["text"]
    assert format_score(1, 2) in submit_answer(1, get_boundary_points(renderer, 2, -5, 5))["text"]
