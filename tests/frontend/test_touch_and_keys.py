"""Touch and keyboard input on the plot."""

import pytest
from playwright.sync_api import expect

from core.text import translate
from tests.support.browser import PHONE, wait_until, wait_until_idle
from tests.support.messages import match_message


def dispatch_touch_drag(board, *moves, after_start=lambda: None):
    """Dispatch a touch drag. Each of `moves` is one finger's start and end pixel."""
    session = board.page.context.new_cdp_session(board.page)

    def dispatch_touches(event_type, fraction):
        points = [
            {"x": a[0] + (b[0] - a[0]) * fraction, "y": a[1] + (b[1] - a[1]) * fraction} for a, b in moves
        ]
        session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": points})

    dispatch_touches("touchStart", 0)
    after_start()
    for step in range(1, 7):
        dispatch_touches("touchMove", step / 6)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    wait_until_idle(board.page)


def test_swipe_scrolls_pinch_zooms_and_only_tap_adds_point(open_board):
    board = open_board("perceptron", **PHONE)
    before, view = board.get_points(), board.get_viewport()
    x, y = board.to_pixel(-10, -20)
    dispatch_touch_drag(board, ((x, y), (x - 20, y)), ((x + 40, y), (x + 60, y)))
    assert board.get_viewport()[1] - board.get_viewport()[0] == pytest.approx(
        (view[1] - view[0]) / 2, rel=0.05
    )
    board.click_button("Reset the view")
    wait_until(board.page, lambda: board.get_viewport() == view)

    board.page.touchscreen.tap(*board.to_pixel(-12, -20))
    board.expect_data_attribute("points", len(before) + 1)
    top, (x, y) = board.root.bounding_box()["y"], board.to_pixel(25, -25)
    dispatch_touch_drag(board, ((x, y), (x, y - 150)))
    wait_until(board.page, lambda: board.root.bounding_box()["y"] < top - 50)
    assert board.get_points()[:-1] == before


def test_long_press_drags_point(open_board):
    board = open_board("perceptron", **PHONE)
    count = board.add_point((-12, -22))
    dragging_stage = board.root.locator(".fs-stage.fs-dragging")
    dispatch_touch_drag(
        board, (board.to_pixel(-12, -22), board.to_pixel(20, -25)), after_start=dragging_stage.wait_for
    )
    wait_until(board.page, lambda: board.get_points()[-1] == pytest.approx((20, -25), abs=0.5))
    board.expect_data_attribute("points", count)


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["click", "tap"])
def test_press_that_closes_menu_adds_no_point(open_board, screen):
    board = open_board("perceptron", **screen)
    page, count = board.page, board.get_data_attribute("points")
    press = page.touchscreen.tap if screen else page.mouse.click
    for label in ("Experiments", "Look deeper"):
        x, y = board.to_pixel(-14, -24)
        page.get_by_role("button", name=label).click()
        expect(page.get_by_role("menu")).to_be_visible()
        assert page.evaluate("([x, y]) => !!document.elementFromPoint(x, y).closest('.fs-stage')", [x, y])
        press(*board.to_pixel(-14, -24))
        expect(page.get_by_role("menu")).to_be_hidden()
        assert len(board.get_points()) == count
    press(*board.to_pixel(-14, -24))
    board.expect_data_attribute("points", count + 1)


def test_arrow_keys_enter_menu_at_either_end_and_wrap(open_board):
    page = open_board("perceptron").page
    page.get_by_role("button", name="Look deeper").press("Enter")
    items = page.get_by_role("menuitem")
    for key, item in (("ArrowUp", items.last), ("ArrowDown", items.first), ("ArrowUp", items.last)):
        page.keyboard.press(key)
        expect(item).to_be_focused()


def test_touch_hint_does_not_overlap_plot(open_board):
    board = open_board("perceptron", **PHONE)
    board.click_button("Eraser")
    expect(board.note).to_have_text(translate("board.erase_touch_hint"))
    note, stage = board.note.bounding_box(), board.root.locator(".fs-stage").bounding_box()
    assert stage["y"] + stage["height"] <= note["y"]


def test_digit_keys_select_and_add_classes(open_board):
    board = open_board("logistic")
    board.root.locator(".fs-stage").focus()
    for _ in range(12):  # to the top edge, where Enter finds no point to pick up
        board.page.keyboard.press("ArrowUp")
    for count, key in enumerate("136", board.get_data_attribute("points") + 1):
        for pressed in (key, "ArrowLeft", "ArrowLeft", "Enter"):
            board.page.keyboard.press(pressed)
        board.expect_data_attribute("points", count)
    board.get_points()
    assert board.evaluate_on_chart("chart.data[0].marker.symbol.slice(-3)") == ["circle", "square", "diamond"]
    expect(board.root.get_by_role("button", name="D", exact=True)).to_have_attribute("aria-pressed", "true")
    expect(board.page.get_by_test_id("stages")).to_contain_text("oftmax")


def test_focusing_plot_keeps_quiz_question(open_board):
    board = open_board("perceptron")
    board.click_button("Predict")
    expect(board.note).to_contain_text(match_message("perceptron.question.straight"))
    board.root.locator(".fs-stage").focus()
    wait_until_idle(board.page)
    expect(board.note).to_contain_text(match_message("perceptron.question.straight"))


def test_test_set_markers_are_hollow_and_stable_under_edits(open_board):
    board = open_board("neighbours")
    for test_count in (4, 8, 10):
        board.page.get_by_role("slider", name="Test set").press("ArrowRight")
        expect(board.page.get_by_test_id("score")).to_contain_text(
            match_message("classifier.score.with_test_set", count=test_count)
        )
        wait_until_idle(board.page)
    board.get_points()
    symbols = board.evaluate_on_chart("chart.data[0].marker.symbol")
    assert sum(symbol.endswith("-open") for symbol in symbols) == 10
    board.add_point()
    board.get_points()
    assert board.evaluate_on_chart("chart.data[0].marker.symbol")[:-1] == symbols
