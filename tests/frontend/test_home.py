import re

from playwright.sync_api import expect

from core.text import translate
from tests.support.accessibility import find_serious_violations
from tests.support.browser import PHONE
from tests.support.lessons import PAGE_NAMES


def find_card(page, name, language="en"):
    link = page.get_by_role("link", name=translate(f"{name}.title", language), exact=True)
    return page.get_by_test_id("card").filter(has=link).last  # the next lesson has a second card at the top


def test_every_page_has_accessible_card_that_fits_phone(open_board):
    page = open_board("?lang=ja", **PHONE).page
    for name in sorted(set(PAGE_NAMES) - {"home"}):
        card = find_card(page, name, "ja")
        expect(card).to_contain_text(translate(f"{name}.summary", "ja"))
        card.scroll_into_view_if_needed()
        expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
        assert card.bounding_box()["x"] + card.bounding_box()["width"] <= PHONE["viewport"]["width"]
    assert find_serious_violations(page, "main") == []


def test_card_image_opens_lesson_without_reload(open_board):
    board = open_board("perceptron")
    page, count = board.page, board.add_point((20, -20))
    page.evaluate("window.neverReloaded = true; router.navigate('home')")
    find_card(page, "logistic").click(position={"x": 30, "y": 30})
    expect(page).to_have_url(re.compile("/logistic"))
    board.wait_for_lesson("logistic")
    board.expect_data_attribute("points", count)
    assert page.evaluate("window.neverReloaded")
