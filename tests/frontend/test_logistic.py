import re

from playwright.sync_api import expect

from core.text import translate
from tests.support.messages import match_message


def test_probability_raster_and_sigmoid_chart_update_with_step(open_board):
    board = open_board("logistic")
    side_chart = board.root.locator(".fs-side .js-plotly-plot")

    def get_drawing():
        return board.evaluate_on_chart("chart.layout.images[0].source"), side_chart.evaluate(
            "chart => chart.layout.shapes"
        )

    expect(board.caption).to_contain_text(match_message("logistic.stop.converged"))
    raster, sigmoid_shapes = get_drawing()
    board.click_button("First step")
    expect(board.caption).to_contain_text("41.6")  # −60 × log ½
    assert get_drawing()[0] != raster
    assert get_drawing()[1] != sigmoid_shapes


def test_third_handle_sets_position_of_90_percent_probability(open_board):
    board = open_board("logistic")
    board.click_button("You try")
    board.expect_data_attribute("step", 0)
    board.wait_for_reply()
    board.drag((15.6, -6.6), (-10, -10))
    board.wait_for_reply()
    board.click_button("Probe")
    board.click(-10, -10)
    expect(board.note).to_contain_text(re.compile(r"σ\(f\) = 0\.(89|9\b|90)"))


def test_threshold_updates_confusion_matrix_and_draws_line(open_board):
    board = open_board("logistic")
    panel = board.open_panel("Threshold and ROC")
    expect(panel).to_contain_text(match_message("logistic.threshold.precision"))
    counts = panel.get_by_role("table").text_content()
    panel.get_by_role("slider").press("End")
    expect(board.root).to_contain_text(translate("logistic.legend.threshold", threshold=0.99))
    expect(panel.get_by_role("table")).not_to_have_text(counts)
