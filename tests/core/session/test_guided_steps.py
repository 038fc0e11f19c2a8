"""How a guide's position behaves beside Undo, links, experiments and other lessons."""

from core.board.protocol import GuidePosition
from core.guides.course import load_guide
from core.session.persistence import link
from tests.support.guides import GuideSession

ADD_POINT = {"do": "add", "at": [-15, -25], "label": 1}
STEPS = load_guide("perceptron").steps
GUESS_NUMBER = next(number for number, step in enumerate(STEPS, 1) if step.data.right)


def open_link(address):
    return GuideSession("perceptron").send_actions({"do": "open", "link": address})


def test_undo_restores_own_points_and_keeps_guide_step():
    session = GuideSession("perceptron").send_actions(ADD_POINT)
    own_points = session.controller.state.point_set.id
    assert session.open_step(3).controller.state.point_set.id != own_points
    assert session.send_actions({"do": "undo"}).controller.state.point_set.id == own_points
    assert (session.view["index"], session.view["is_modified"]) == (2, True)


def test_link_holds_step_and_answer():
    session = GuideSession("perceptron").open_step(GUESS_NUMBER, answer=1)
    assert open_link(session.reply["links"]["full"]).view == session.view
    assert STEPS[GUESS_NUMBER - 1].data.right in session.view["feedback"]


def test_link_omits_step_while_guide_is_closed():
    session = GuideSession("perceptron").open_step(3).send_actions(is_guide_open=False)
    assert link.decode_link(session.reply["links"]["full"]).guide is None
    assert session.send_actions().view["index"] == 2


def test_link_with_own_board_offers_guide_without_starting_it():
    session = GuideSession("perceptron").set_setting("example", "rings")
    opened = open_link(session.reply["links"]["full"])
    assert (opened.view, opened.controller.state.setting_values["example"]) == (None, "rings")
    assert opened.open_step(1).view["has_other_data"] is False


def test_points_from_another_lesson_are_not_replaced_by_guide():
    session = GuideSession("perceptron").send_actions(ADD_POINT)
    points = session.controller.state.point_set.id
    session.lesson_name = "logistic"
    assert (session.send_actions().view, session.controller.state.point_set.id) == (None, points)


def test_goal_is_not_reached_on_another_example():
    session = GuideSession("perceptron").set_setting("example", "xor").send_actions(ADD_POINT)
    assert (session.view["has_other_data"], session.view["answer"]) == (True, None)


def test_experiment_keeps_guide_position():
    session = (
        GuideSession("perceptron").open_step(len(STEPS)).send_actions({"do": "experiment", "name": "xor"})
    )
    assert session.controller.state.guide == GuidePosition(len(STEPS) - 1)


def test_step_beyond_guide_is_ignored():
    assert GuideSession("perceptron").open_step(2).open_step(len(STEPS) + 1).view["index"] == 1
