import re

from playwright.sync_api import expect

from core.lessons.kmeans.lesson import KMeansLesson
from core.text import translate
from tests.support.arithmetic import configure_controller
from tests.support.messages import match_message


def count_colours(board):
    return len(set(board.evaluate_on_chart("chart.data[0].marker.color")))


def test_points_have_one_colour_until_assigned(open_board):
    board = open_board("kmeans")
    board.click_button("First step")
    expect(board.caption).to_contain_text(translate("kmeans.start.random"))
    assert count_colours(board) == 1
    board.click_button("Step forward")
    expect(board.caption).to_contain_text(translate("kmeans.assign.first"))
    assert count_colours(board) == 3


def test_distant_centroid_reports_empty_cluster(open_board):
    board = open_board("kmeans")
    board.click_button("You try")
    expect(board.caption).to_contain_text(translate("kmeans.start.manual"))
    board.drag(configure_controller(KMeansLesson).get_lesson("en").steps[0].centres[1], (55, -25))
    board.wait_for_reply()
    for step in (1, 2):
        board.click_button("Step forward")
        board.expect_data_attribute("step", step)
    expect(board.caption).to_contain_text(translate("kmeans.reseeded_one"))
    expect(board.caption).to_contain_text(translate("kmeans.jump.reseeded", name="m₂"))


def test_quiz_accepts_next_centroid_position(open_board):
    board = open_board("kmeans")
    board.click_button("Predict")
    expect(board.note).to_contain_text(match_message("kmeans.question"))
    centroid_index = "₁₂₃".index(re.search("m([₁₂₃])", board.note.inner_text())[1])
    board.click(*configure_controller(KMeansLesson).get_lesson("en").steps[2].centres[centroid_index])
    expect(board.note).to_contain_text(match_message("lesson.predict.close"))
    board.expect_data_attribute("step", 2)
