"""What must be in view, and must not move, on a phone and on a small laptop."""

import itertools

import pytest
from playwright.sync_api import expect

from core.lessons import registry
from tests.support.browser import SHORT_PHONE, wait_until_idle
from tests.support.lessons import LESSONS

SMALL_LAPTOP = {"width": 1280, "height": 800}


def test_phone_shows_plot_near_top_with_main_settings(open_board, subtests):
    board = open_board(LESSONS[-1], details=False, **SHORT_PHONE)
    for name in LESSONS:
        with subtests.test(name):
            board.navigate_to(name)
            wait_until_idle(board.page)
            assert board.stage.bounding_box()["y"] <= 190
            settings = board.page.locator(".fs-primary-settings .fs-setting")
            assert settings.count() or not registry.get_lesson_class(name).primary_settings
            for setting in settings.all():
                expect(setting).to_be_in_viewport(ratio=1)
            assert board.page.evaluate("document.documentElement.scrollWidth") == 390


def test_tap_on_plot_shows_no_keyboard_help(open_board):
    board = open_board("perceptron", details=False, **SHORT_PHONE)
    board.stage.focus()
    board.page.get_by_role("heading", level=1).tap()
    board.stage.tap()
    wait_until_idle(board.page)
    expect(board.note).to_be_empty()


@pytest.mark.parametrize("details", [False, True])
def test_caption_sentence_is_in_view_beside_panel(open_board, details, subtests):
    board = open_board(LESSONS[-1], details=details, viewport=SMALL_LAPTOP)
    for name in LESSONS:
        with subtests.test(name):
            board.navigate_to(name)
            board.page.get_by_role("button", name="Look deeper").click()
            board.page.get_by_role("menuitem", name="Glossary").click()
            wait_until_idle(board.page)
            for part in (board.stage, board.page.get_by_test_id("sentence"), board.caption.locator("strong")):
                box = part.bounding_box()
                assert box["y"] >= 0 and box["y"] + box["height"] <= SMALL_LAPTOP["height"]


@pytest.mark.parametrize("details", [False, True])
def test_comparison_table_is_in_view(open_board, details):
    board = open_board("compare", details=details, viewport=SMALL_LAPTOP)
    expect(board.root.get_by_role("table")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("panel", [None, "Glossary"])
def test_adding_classes_does_not_move_plot(open_board, panel):
    board = open_board("neighbours", viewport=SMALL_LAPTOP)
    if panel:
        board.open_panel(panel)
    toolbar = board.root.get_by_role("group", name="Tools")
    initial_height = toolbar.bounding_box()["height"]
    for x in (-15, -5, 5, 15):
        board.click_button("Add a class")
        board.add_point((x, -25))
        assert toolbar.bounding_box()["height"] == initial_height
        assert toolbar.evaluate("element => element.scrollWidth <= element.clientWidth")
    boxes = [button.bounding_box() for button in toolbar.get_by_role("button").all()]
    for left, right in itertools.pairwise(boxes):
        assert left["y"] != right["y"] or left["x"] + left["width"] <= right["x"] + 1


def test_predict_and_image_downloads_need_no_details(open_board):
    board = open_board("kmeans", details=False)
    predict = board.root.get_by_role("button", name="Predict")
    for pressed in ("true", "false"):
        predict.click()
        expect(predict).to_have_attribute("aria-pressed", pressed)
    board.page.get_by_role("button", name="Link or save").click()
    with board.page.expect_download() as download:
        board.page.get_by_role("menuitem", name="PNG").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    expect(board.open_panel("Share").get_by_role("button", name="Copy link")).to_be_visible()
    board.open_panel("Take away")
    assert board.download("Save this frame as SVG").startswith(b"<svg")


def test_enter_selects_first_menu_item_and_focus_follows_experiment(open_board):
    board = open_board("perceptron", details=False)
    board.page.get_by_role("button", name="Experiments").press("Enter")
    expect(board.page.get_by_role("menuitem").first).to_be_focused()
    board.page.keyboard.press("Enter")
    card = board.page.get_by_test_id("experiment")
    expect(card).to_be_focused()
    board.page.keyboard.press("Tab")
    expect(card.get_by_role("button").first).to_be_focused()


def test_criterion_axis_title_is_clear_of_ticks_when_presenting(open_board):
    board = open_board("logistic", viewport=SMALL_LAPTOP)
    board.open_panel("Share").get_by_role("button", name="Present", exact=True).click()
    expect(board.page.get_by_role("button", name="Leave presentation")).to_be_visible()
    wait_until_idle(board.page)
    chart = board.root.locator(".fs-criterion")
    tick, title = (chart.locator(selector).first.bounding_box() for selector in (".xtick text", ".xtitle"))
    assert tick["y"] + tick["height"] <= title["y"] + 1
