"""Layout, panels and accessibility of every lesson, across screens, themes and languages."""

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import find_serious_violations
from tests.support.browser import LAPTOP, PHONE, wait_until_idle
from tests.support.lessons import LESSONS


def test_every_lesson_fits_laptop_screen_and_steps(open_board, subtests):
    board = open_board(LESSONS[-1])
    for name in LESSONS:
        with subtests.test(name):
            board.navigate_to(name)
            wait_until_idle(board.page)
            box = board.caption.bounding_box()
            assert box["y"] + box["height"] <= LAPTOP["height"]
            board.click_button("First step")
            board.expect_data_attribute("step", 0)
            board.click_button("Step forward")
            board.expect_data_attribute("step", 1)
            assert find_serious_violations(board.page, "main") == []


@pytest.mark.parametrize("name", LESSONS)
def test_every_panel_is_accessible_in_dark_theme_and_japanese(open_board, name):
    board = open_board(f"{name}?lang=ja", color_scheme="dark")
    pills = board.page.locator(".fs-below-board .fs-pills button")
    titles = pills.all_inner_texts()
    if pills.first.get_attribute("aria-pressed") == "true":  # a lesson's initial panel
        pills.first.click()
    assert titles
    violations = []
    for title in titles:
        expect(board.open_panel(title).locator(".fs-blocks").first).not_to_be_empty()
        wait_until_idle(board.page)
        violations += find_serious_violations(board.page, "main" if title == titles[0] else ".fs-panel")
    assert violations == []


def test_every_lesson_fits_phone_and_responds_to_touch(open_board, subtests):
    board = open_board(LESSONS[-1], **PHONE)
    for name in LESSONS:
        with subtests.test(name):
            board.navigate_to(name)
            board.root.get_by_role("button", name="First step").tap()
            board.root.get_by_role("button", name="Step forward").tap()
            board.expect_data_attribute("step", 1)
            assert board.page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_reduced_motion_skips_step_transition(open_board):
    board = open_board("perceptron", reduced_motion="reduce")
    board.click_button("First step")
    board.click_button("Step forward")
    board.expect_data_attribute("step", 1)
    drawings = board.page.evaluate(
        """async () => {
          const shapes = () => JSON.stringify(document.querySelector(".js-plotly-plot").layout.shapes);
          document.querySelector("[data-action=forward]").click();
          const first = shapes();
          for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame);
          return [first, shapes()];
        }"""
    )
    board.expect_data_attribute("step", 2)
    assert drawings[0] == drawings[1]
