"""The compact layout of a first visit, its autoplay, and the switch to the details."""

from functools import partial

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, SHORT_LAPTOP, wait_until, wait_until_idle
from tests.support.lessons import LESSONS

VISIBLE_CONTROLS_SCRIPT = """() =>
[...document.querySelectorAll("a[href], button, input, select")].filter((control) => {
  const { top, bottom, width } = control.getBoundingClientRect();
  return width > 0 && bottom > 0 && top < innerHeight && control.checkVisibility({ visibilityProperty: true })
    && !control.closest("[inert]") && !(control.tabIndex < 0 && control.hasAttribute("aria-haspopup"));
}).map((control) => control.ariaLabel ?? control.innerText)"""
HOST_CONTROL_COUNT = 7  # the app's logo, four menus, the other language and Streamlit's own menu


@pytest.fixture
def open_compact_board(open_board):
    return partial(open_board, details=False, viewport=SHORT_LAPTOP, reduced_motion="no-preference")


def get_shown_steps(board):
    wait_until_idle(board.page)
    return board.page.evaluate("shownSteps")


def test_compact_layout_has_large_plot_hint_and_few_controls(open_compact_board, subtests):
    board = open_compact_board(LESSONS[-1], reduced_motion="reduce")
    for name in LESSONS:
        with subtests.test(name):
            board.navigate_to(name)
            wait_until_idle(board.page)
            width, height = board.evaluate_on_chart(
                "[chart._fullLayout.xaxis._length, chart._fullLayout.yaxis._length]"
            )
            assert (min(width, 560), min(height, 340)) == (560, 340)
            stage = board.stage.bounding_box()
            assert stage["y"] + stage["height"] < SHORT_LAPTOP["height"]
            expect(board.page.get_by_test_id("hint")).to_be_visible()
            expect(board.page.get_by_test_id("hint")).not_to_be_empty()
            expect(board.page.get_by_test_id("pseudo-code")).to_be_hidden()
            controls = board.page.evaluate(VISIBLE_CONTROLS_SCRIPT)
            assert 12 < len(controls) + HOST_CONTROL_COUNT <= 28, controls


def test_autoplay_runs_once_and_not_after_reload_or_link(open_compact_board):
    board = open_compact_board("neighbours")
    board.root.get_by_role("combobox", name="Speed", include_hidden=True).select_option("4", force=True)
    last_index = board.get_data_attribute("steps") - 1
    wait_until(board.page, lambda: last_index in board.page.evaluate("shownSteps"))
    expect(board.root.get_by_role("button", name="Play")).to_be_visible()
    assert get_shown_steps(board) == list(range(last_index + 1))
    board.click_button("Step back")
    board.expect_data_attribute("step", last_index - 1)
    board.click_button("Maths and tools")
    link = board.copy_link()
    board.click_button("Maths and tools")
    board.reload()
    assert get_shown_steps(board) == get_shown_steps(open_compact_board(link)) == [last_index - 1]


def test_reduced_motion_disables_autoplay(open_compact_board):
    for path in ("perceptron", ""):
        board = open_compact_board(path, reduced_motion="reduce")
        assert get_shown_steps(board) == [board.get_data_attribute("steps") - 1]


def test_details_toggle_shows_details_and_persists(open_compact_board):
    board = open_compact_board("logistic", reduced_motion="reduce")
    page = board.page
    parts = [
        page.get_by_test_id("stages").locator(".katex").first,
        page.get_by_test_id("pseudo-code"),
        page.locator(".fs-side .js-plotly-plot"),
        page.locator(".fs-criterion .js-plotly-plot"),
        page.get_by_role("radio", name="Newton"),
        page.get_by_role("button", name="Probe"),
    ]
    for part in parts:
        expect(part).to_be_hidden()
    board.click_button("Maths and tools")
    for part in parts:
        expect(part).to_be_visible()
    page.evaluate("closeTab()")
    page.goto(f"{board.server.url}/kmeans")
    expect(page.get_by_test_id("pseudo-code")).to_be_visible()


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["laptop", "phone"])
def test_open_panel_and_board_are_both_in_viewport(open_compact_board, screen):
    board = open_compact_board("polynomial", reduced_motion="reduce", **screen)
    board.page.get_by_role("button", name="Look deeper").click()
    board.page.get_by_role("menuitem", name="Which degree?").click()
    panel = board.panel
    expect(panel).to_be_in_viewport(ratio=0.95)
    expect(board.root.locator(".fs-stage")).to_be_in_viewport(ratio=0.95)
    panel.get_by_role("button", name="Hide", exact=True).click()
    expect(panel).to_have_count(0)

    board.click_button("Maths and tools")
    board.page.evaluate("scrollTo(0, document.body.scrollHeight)")
    board.open_panel("Source code")
    expect(panel).to_be_in_viewport(ratio=0.95)


def test_bottom_sheet_covers_neither_plot_nor_page_end(open_compact_board):
    board = open_compact_board("logistic", reduced_motion="reduce", **PHONE)
    panel = board.open_panel("Source code")
    assert 0 <= board.stage.bounding_box()["y"] < panel.bounding_box()["y"] - 200
    panel.evaluate("panel => panel.scrollTo(0, panel.scrollHeight)")
    expect(panel.get_by_role("button", name="Hide", exact=True)).to_be_in_viewport()
    board.page.evaluate("scrollTo(0, document.body.scrollHeight)")
    buttons = board.page.locator(".fs-pills").bounding_box()
    assert 0 < buttons["y"] < panel.bounding_box()["y"] - buttons["height"]


def test_presentation_mode_scrolls_to_top_and_focuses_board(open_compact_board):
    board = open_compact_board("logistic", reduced_motion="reduce", **PHONE)
    board.open_panel("Share")
    board.page.evaluate("scrollTo(0, document.body.scrollHeight)")
    board.panel.get_by_role("button", name="Present", exact=True).tap()
    expect(board.page.get_by_role("button", name="Leave presentation")).to_be_in_viewport()
    expect(board.root).to_be_focused()


def test_home_page_autoplays_and_shares_points_with_lesson(open_compact_board):
    board = open_compact_board("")
    wait_until(board.page, lambda: board.page.evaluate("shownSteps")[:3] == [0, 1, 2])
    count = board.add_point((25, 15))
    board.page.evaluate("shownSteps.length = 0")
    wait_until(board.page, lambda: 1 in board.page.evaluate("shownSteps"))
    board.navigate_to("kmeans")
    board.expect_data_attribute("points", count)


def test_page_alias_adds_one_history_entry(open_board):
    board = open_board("line")
    count = board.add_point((0.5, 3))
    board.navigate_to("polynomial")
    board.page.evaluate("router.navigate('linear_regression')")
    board.wait_for_lesson("line")
    board.expect_data_attribute("points", count)
    board.add_point((0.7, 2))
    board.page.go_back()
    board.wait_for_lesson("polynomial")
