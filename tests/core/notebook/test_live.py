"""The live board, through its Python API and its views."""

import numpy as np
import pandas as pd
import pytest

from core import kmeans, line, notebook, perceptron
from core.errors import InputError
from core.lessons import registry
from core.session.state import LessonState
from core.text import translate
from tests.support.messages import match_message
from tests.support.notebook import WidgetClient

CORNERS = [[0, 0], [0, 1], [3, 0], [3, 1]]


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("name", registry.LESSONS)
def test_every_lesson_has_a_board(name, language):
    board = notebook.board(name, language=language)
    view = WidgetClient(board)
    assert view.frame["caption"]
    assert (
        view.reply["scene"]["point_count"]
        == len(board.points)
        == len(LessonState.get_default(name).point_set)
    )
    assert any(group["controls"] for group in view.reply["page"]["settings"])


def test_state_is_synchronised_between_python_and_view():
    board = notebook.board("perceptron")
    view = WidgetClient(board)
    view.send_action("add", at=[-12, -20], label=1)
    view.send_action("set", name="rate", value=0.1)
    assert (board.points[-1].tolist(), board.labels[-1], board.settings["rate"]) == ([-12, -20], 1, 0.1)
    expected = perceptron.fit(board.points, board.labels, rate=0.1, standardise=False)
    assert np.array_equal(board.run.last.weights, expected.last.weights)

    default_bounds = view.reply["scene"]["axes"]["default_bounds"]
    board.set(board.points[5:], board.labels[5:], order="shuffled")
    board.step = 2
    assert (view.send_request()["scene"]["point_count"], view.reply["index"], board.step.number) == (36, 2, 2)
    assert view.reply["scene"]["axes"]["default_bounds"] == default_bounds
    assert view.send_action("undo")["scene"]["point_count"] == 41
    assert board.settings["order"] == "fixed"


@pytest.mark.parametrize("labels", [["cat", "cat", "dog", "dog"], [-1, -1, 1, 1], [False, False, True, True]])
def test_labels_round_trip(labels):
    board = notebook.board("logistic", pd.DataFrame(CORNERS, columns=["a", "b"]), labels)
    WidgetClient(board).send_action("add", at=[4, 4], label=1)
    assert repr(board.labels.tolist()) == repr([*labels, labels[-1]])
    assert board.run.last.predict([[-5, 0], [9, 0]]).tolist() == [labels[0], labels[-1]]
    board.points = board.points * 2
    board.settings = {**board.settings, "penalty": 1}
    assert board.settings["penalty"] == 1
    assert board.run.call.targets.tolist() == board.labels.tolist()
    assert board.labels.tolist() == [*labels, labels[-1]]


def test_curve_board_accepts_two_columns_or_x_and_t():
    x, t = [1990, 2000, 2010], [1, 2, 4]
    for board in (notebook.board("line", x, t), notebook.board("line", np.column_stack([x, t]))):
        assert board.points.tolist() == [[1990, 1], [2000, 2], [2010, 4]]
        assert board.labels is None


def test_assigned_run_persists_until_next_edit():
    board = notebook.board("kmeans")
    view = WidgetClient(board)
    board.run = run = kmeans.fit(CORNERS, 2, start=[[1, 0], [1, 1]], swaps=False)
    assert (board.points.tolist(), board.settings["k"]) == (CORNERS, 2)
    assert board.run.steps == run.steps
    assert translate("kmeans.start.manual") in view.fetch_frames()[0]["caption"]
    view.send_action("add", at=[3, 2], label=0)
    assert board.run.last.sizes.tolist() == [2, 3]

    board = notebook.board("line")
    board.run = line.fit([0, 1, 2], [1, 3, 4], rate=0.0123, max_steps=7)
    assert "− 0.0123 ×" in str(WidgetClient(board).frame["arithmetic"])
    assert board.run.last.number == 7


def test_assigned_run_keeps_class_added_on_board():
    board = notebook.board("perceptron", CORNERS, ["cat", "cat", "dog", "dog"])
    view = WidgetClient(board)
    view.send_action("add", at=[1, 9], label=2)
    board.run = perceptron.fit(board.points, board.labels)
    assert board.run.last.predict(board.points).tolist() == ["cat", "cat", "dog", "dog", "C"]
    assert (
        view.send_request(probe=[1, 9])["note"]["layers"][0]["colour"]
        == f"c{view.reply['points']['label'][-1]}"
    )


@pytest.mark.parametrize(
    ("change", "code", "values"),
    [
        (lambda board: board.set([[1, 2]]), "notebook.needs_labels", {"count": 1}),
        (lambda board: board.set([[1, 2, 3]], [0]), "fit.column_count", {"expected": 2, "actual": 3}),
        (lambda board: board.set([[1, np.nan]], [0]), "fit.not_finite", {}),
        (lambda board: board.set("points", [0]), "fit.not_numbers", {"name": "points"}),
        (lambda board: board.set(labels=[0, 1]), "fit.length_mismatch", {"name": "labels", "actual": (2,)}),
        (lambda board: board.set(labels=range(40)), "fit.too_many_classes", {"count": 40, "limit": 6}),
        (lambda board: board.set(CORNERS, [0, 0, 1, 1], rate=0.5), "fit.choice", {"value": "0.5"}),
        (lambda board: board.set(degree=99), "fit.integer_range", {"low": 1, "value": "99"}),
        (lambda board: board.set(standardise="yes"), "fit.choice", {"options": [True, False]}),
        (lambda board: board.set(speed=1), "notebook.setting.unknown", {"name": "speed"}),
        (lambda board: setattr(board, "step", -1), "fit.integer_minimum", {"name": "step", "low": 0}),
        (
            lambda board: setattr(board, "run", kmeans.fit(CORNERS, 2)),
            "notebook.run.incompatible",
            {"name": "perceptron", "value": "kmeans.fit(…)"},
        ),
        (
            lambda _: setattr(notebook.board("spam"), "run", None),
            "notebook.run.unsupported_lesson",
            {"name": "spam"},
        ),
        (
            lambda _: notebook.board("kmeans", rule=lambda m, x: m, swaps=True),
            "notebook.setting.unknown",
            {"name": "swaps"},
        ),
        (lambda _: notebook.board("network", inputs=["z"]), "notebook.setting.subset", {"value": "['z']"}),
        (lambda _: notebook.board("logistic", threshold=2.0), "notebook.setting.range", {"value": "2.0"}),
        (lambda _: notebook.board("perceptron", np.zeros((40, 2))), "notebook.needs_labels", {"count": 40}),
        (lambda _: notebook.board("line", [[1], [1, 2]], [1, 2]), "fit.not_numbers", {"name": "points"}),
        (
            lambda _: notebook.board("line", CORNERS, range(4)),
            "fit.column_count",
            {"expected": 1, "actual": 2},
        ),
        (lambda _: notebook.board(perceptron), "notebook.estimator.invalid_type", {"name": "module"}),
        (lambda _: notebook.board("percy"), "fit.choice", {"options": list(registry.LESSONS)}),
        (lambda _: notebook.board("kmeans", CORNERS, [0, 0, 1, 1]), "notebook.no_labels", {"name": "kmeans"}),
        (lambda _: notebook.board("spam", CORNERS), "notebook.fixed_points", {"name": "spam"}),
        (lambda _: notebook.board("line", language="fr"), "fit.choice", {"options": ["en", "ja"]}),
    ],
)
def test_invalid_change_raises_input_error_and_keeps_state(change, code, values):
    board = notebook.board("perceptron")
    initial_state = WidgetClient(board).reply["state"]
    with pytest.raises(InputError) as error:
        change(board)
    assert error.value.code == code
    assert {name: error.value.values[name] for name in values} == values
    assert error.value.sentence("en") != error.value.sentence("ja")  # both have every placeholder filled
    assert WidgetClient(board).reply["state"] == initial_state


def test_empty_board_accepts_points():
    board = notebook.board("perceptron", [])
    view = WidgetClient(board)
    with pytest.raises(InputError) as error:
        print(board.run)
    assert error.value.code == "fit.no_points"
    view.send_action("add", at=[0, 0], label=0)
    view.send_action("add", at=[5, 5], label=1)
    assert board.run.stop == "converged"


def test_state_is_shared_between_views_but_not_boards():
    board, other = notebook.board("perceptron"), notebook.board("perceptron")
    for position in ([1, 1], [2, 2]):  # both actions have sequence number 1, as after a reload
        WidgetClient(board).send_action("add", at=position, label=0)
    assert (len(board.points), len(other.points)) == (42, 40)


@pytest.mark.parametrize("name", registry.LESSONS)
def test_experiment_hides_run_until_answered(name):
    view = WidgetClient(notebook.board(name))
    experiment, question = view.reply["page"]["experiments"][0]
    card = view.send_action("experiment", name=experiment)["page"]["card"]
    assert (card["question"], view.frame["layers"]) == (question, [])
    answered = view.send_action("guess", name=experiment, guess=card["choices"][0][0])["page"]["card"]
    assert any(match_message(f"lesson.guess.{key}").match(answered["text"]) for key in ("right", "wrong"))
    assert view.frame["layers"]
    assert view.send_action("experiment", name=None)["page"]["card"] is None


def test_board_navigates_to_linked_lesson_and_back():
    board = notebook.board("compare", k=3)
    view = WidgetClient(board)
    assert view.send_action("visit", page="kmeans")["state"]["lesson"] == "compare"
    view.send_action("visit", page="neighbours")
    assert board.run.last.number == 3
    assert view.navigate(view.reply["page"]["link"][0])["state"]["lesson"] == "compare"
    assert view.reply["page"]["link"] is None

    view = WidgetClient(notebook.board("perceptron"))
    experiment, _ = view.reply["page"]["experiments"][0]
    view.send_action("experiment", name=experiment)
    next_lesson, _ = view.send_action("guess", name=experiment, guess=0)["page"]["card"]["next_lesson"]
    assert view.send_action("visit", page=next_lesson)["state"]["lesson"] == "network"
    assert view.reply["page"]["card"]["open"]


def test_run_property_completes_incremental_fit(monkeypatch):
    monkeypatch.setattr("core.session.session.SLICE_SECONDS", 0)
    board = notebook.board("network")
    assert WidgetClient(board).reply["scene"]["progress"] < 1
    assert board.run.stop == "step_limit"
    assert WidgetClient(board).reply["scene"]["steps"] == list(board.run.table().index)
