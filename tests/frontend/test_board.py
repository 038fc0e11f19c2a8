"""The board's behaviour that is common to every lesson."""

import re

import pytest
from playwright.sync_api import expect

from core.text import translate
from tests.support.messages import match_message

POINT_COUNT = 40  # in the perceptron's first example
SHAPE_PATHS_SCRIPT = "JSON.stringify(chart.layout.shapes.map(shape => shape.path))"


@pytest.fixture
def board(open_board):
    return open_board("perceptron")


def test_click_adds_point_at_pointer_position(board):
    board.click(22, 9)
    board.expect_data_attribute("points", POINT_COUNT + 1)
    assert board.get_points()[-1] == pytest.approx((22, 9), abs=0.3)
    assert board.get_data_attribute("step") == board.get_data_attribute("steps") - 1


def test_rapid_clicks_each_add_a_point(board):
    for x, y in [board.to_pixel(-15 + 2 * i, 17) for i in range(20)]:
        board.page.mouse.click(x, y)
    board.expect_data_attribute("points", POINT_COUNT + 20)


def test_fit_updates_during_drag(board):
    before = board.read_caption()
    board.drag(board.get_points()[0], (-15, 15), release=False)
    expect(board.caption).not_to_have_text(before)
    board.page.mouse.up()
    assert len(board.get_points()) == POINT_COUNT
    assert board.get_points()[0] == pytest.approx((-15, 15), abs=0.4)


def test_delete_spray_clear_undo_and_redo(board):
    board.click(*board.get_points()[0], button="right")
    board.expect_data_attribute("points", POINT_COUNT - 1)
    board.click_button("Eraser")
    board.click(*board.get_points()[0])
    board.expect_data_attribute("points", POINT_COUNT - 2)
    board.click_button("Clear")
    expect(board.caption).to_have_text(translate("fit.no_points"))
    board.click_button("Spray")
    board.click(10, 10)
    expect(board.caption).to_have_text(translate("fit.one_class"))
    assert len(board.get_points()) >= 3
    board.click_button("Undo")
    board.click_button("Undo")
    board.expect_data_attribute("points", POINT_COUNT - 2)
    board.click_button("Redo")
    board.expect_data_attribute("points", 0)


def test_undo_restores_points_replaced_by_example(board):
    board.click(22, 9)
    board.expect_data_attribute("points", POINT_COUNT + 1)
    board.select_option("Example", "XOR")
    expect(board.caption).to_contain_text(match_message("perceptron.stop.not_separable"))
    board.click_button("Undo")
    board.expect_data_attribute("points", POINT_COUNT + 1)


def test_playback_responds_to_buttons_and_keys(open_board):
    board = open_board("perceptron", reduced_motion="no-preference")
    last_index = board.get_data_attribute("steps") - 1
    board.click_button("First step")
    board.expect_data_attribute("step", 0)
    expect(board.caption).to_contain_text(translate("classifier.initial_weights", w="(0, 0, 0)"))
    expect(board.root.locator("[aria-current=step]")).to_have_text(
        translate("perceptron.pseudo").splitlines()[0]
    )
    board.click_button("Step forward")
    board.page.keyboard.press("ArrowRight")
    board.expect_data_attribute("step", 2)
    board.click_button("Step back")
    board.expect_data_attribute("step", 1)
    board.root.get_by_role("slider").fill("3")
    board.expect_data_attribute("step", 3)
    board.root.get_by_role("combobox", name="Speed").select_option("4")
    board.click_button("First step")
    board.page.context.set_offline(True)
    board.page.keyboard.press("Space")
    board.expect_data_attribute("step", last_index)
    expect(board.caption).to_contain_text(match_message("perceptron.stop.converged"))


def test_play_during_pending_edit_plays_new_run(board):
    board.click(-12, -27)
    board.page.keyboard.press("Space")
    board.expect_data_attribute("points", POINT_COUNT + 1)
    board.page.wait_for_function("shownSteps.includes(0)")


def test_edits_and_settings_keep_viewport_and_chart_element(board):
    board.click_button("Zoom in")
    zoomed_viewport = board.get_viewport()
    board.evaluate_on_chart("chart.marked = true")
    board.click(12, -8)
    board.expect_data_attribute("points", POINT_COUNT + 1)
    before = board.evaluate_on_chart(SHAPE_PATHS_SCRIPT)
    board.page.get_by_role("radio", name="Random", exact=True).click()
    board.page.wait_for_function(
        f"old => (chart => {SHAPE_PATHS_SCRIPT})(document.querySelector('.js-plotly-plot')) != old",
        arg=before,
    )
    assert board.get_viewport() == zoomed_viewport
    assert board.evaluate_on_chart("chart.marked")


def test_classifier_lessons_share_points(board):
    board.click(22, 9)
    board.expect_data_attribute("points", POINT_COUNT + 1)
    for name in ("logistic", "perceptron"):
        board.navigate_to(name)
        board.expect_data_attribute("points", POINT_COUNT + 1)
        expect(board.root.locator(".js-plotly-plot").first.locator(".point")).to_have_count(POINT_COUNT + 1)


def test_manual_fit_starts_run_from_dragged_line(board):
    board.click_button("You try")
    board.expect_data_attribute("step", 0)
    expect(board.caption).not_to_contain_text("w = (0, 0, 0)")
    before = board.read_caption()
    board.drag((25, 0), (15, 0))
    expect(board.caption).not_to_have_text(before)
    board.click_button("Last step")
    expect(board.caption).to_contain_text(match_message("perceptron.stop.converged"))
    board.click_button("Forget what I set by hand")
    board.click_button("First step")
    expect(board.caption).to_contain_text("w = (0, 0, 0)")


def test_correct_quiz_answer_is_scored(board):
    board.click_button("Last step")
    board.click_button("First step")
    board.click_button("Step forward")
    board.expect_data_attribute("step", 1)
    update = board.caption.get_by_text("w ← w + η·t·φ = (0, 0, 0)").text_content()
    w0, w1, w2 = map(float, re.search(r"= \(([^)]*)\) $", update)[1].replace("−", "-").split(","))
    board.click_button("First step")
    board.click_button("Predict")
    expect(board.note).to_contain_text(match_message("perceptron.question.straight"))
    board.click(0, 0, click_count=2)
    expect(board.note).to_contain_text(translate("lesson.predict.too_close_together", count=2))
    for x in (-5, 5):
        board.click(x, -(w0 + w1 * x) / w2)
    expect(board.note).to_contain_text(translate("lesson.predict.score", right=1, count=1))
    board.expect_data_attribute("step", 1)


def test_probe_shows_class_and_adds_no_point(board):
    board.click_button("Probe")
    board.page.mouse.move(*board.to_pixel(-10, -15))
    expect(board.note).to_contain_text(match_message("perceptron.probe", name="t = +1"))
    board.click(25, 15)
    expect(board.note).to_contain_text(match_message("perceptron.probe", name="t = −1"))
    assert board.get_data_attribute("points") == POINT_COUNT


def test_pinned_run_is_added_to_criterion_chart(board):
    board.page.get_by_role("button", name="Pin this run").click()
    board.page.get_by_role("radio", name="Shuffled").click()
    expect(board.root.locator(".fs-legend span")).to_have_text(
        [translate("lesson.this_run"), match_message("lesson.pinned_run")]
    )


def test_open_panel_updates_after_edit(board):
    panel = board.open_panel("Margin and bound")
    expect(panel).to_contain_text(match_message("perceptron.margin.used"))
    board.click(29, 18)
    expect(panel).to_contain_text(translate("perceptron.margin.none"))


def test_keyboard_adds_moves_and_deletes_points(board):
    keyboard = board.page.keyboard
    board.click_button("Clear")
    board.expect_data_attribute("points", 0)
    board.get_points()  # waits until the plot has its new size
    board.root.get_by_role("button", name="Maths and tools").focus()
    keyboard.press("Tab")
    expect(board.root.get_by_role("application")).to_be_focused()
    keyboard.press("Enter")
    board.expect_data_attribute("points", 1)
    [(x, y)] = board.get_points()
    for key in ("Enter", "ArrowRight", "ArrowRight", "Enter", "ArrowUp", "ArrowUp"):
        keyboard.press(key)
    [(moved_x, moved_y)] = board.get_points()
    assert moved_x > x + 1
    assert moved_y == pytest.approx(y, abs=0.2)
    keyboard.press("n")
    keyboard.press("Delete")
    board.expect_data_attribute("points", 0)
