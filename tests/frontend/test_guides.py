"""Following the guides in a browser. tests/core/guides checks what they claim."""

import re
from functools import partial

import pytest
from playwright.sync_api import expect

from core.guides.course import COURSE, load_guide
from core.text import translate
from tests.support.accessibility import find_serious_violations
from tests.support.browser import SHORT_LAPTOP, SHORT_PHONE, wait_until_idle
from tests.support.guides import GuideSession

SCREENS = {"laptop": {"viewport": SHORT_LAPTOP}, "phone": SHORT_PHONE}
MILLISECONDS_PER_DAY = 86_400_000
# The texts that are wider than their box, and the letters of formulas that have no definition.
FIND_DEFECTS_SCRIPT = """() => [
  ...[...document.querySelectorAll(".fs-guide-body, .fs-centred-formula, .fs-equation")]
    .filter((element) => element.scrollWidth > element.clientWidth + 2),
  ...document.querySelectorAll(".katex-error, .fs-equation-term:not(:has(.katex))"),
  ...document.querySelectorAll(".katex-html :is(.mathnormal, .mathbf):not(:has([data-term]))"),
].filter((element) => !element.closest(".fs-panel")).map((element) => element.textContent)"""


@pytest.fixture
def open_lesson(open_board):
    return partial(open_board, details=False, viewport=SHORT_LAPTOP)


def click_guide_button(board, name):
    board.guide.get_by_role("button", name=name, exact=True).click()
    wait_until_idle(board.page)


def perform_first_task(board, lesson, step):
    """Do what the first step asks: add a point, drag a date's handle, choose a mail, or move a slider."""
    outcome = step.data.outcome
    if outcome.added_points:
        board.click(outcome.added_points[0].x, outcome.added_points[0].y)
    elif outcome.start:
        (handle,) = GuideSession(lesson).lesson.get_handles().positions.tolist()
        board.drag(*((day * MILLISECONDS_PER_DAY, handle[1]) for day in (handle[0], outcome.start[0][0])))
    elif outcome.text:
        board.panel.get_by_role("combobox").select_option(index=2)
    else:
        (value,) = outcome.settings.values()
        slider = board.page.locator(".fs-setting [type=range]").first
        slider.press("Home")
        while slider.get_attribute("aria-valuetext") != str(value):
            assert slider.input_value() != slider.get_attribute("max")
            slider.press("ArrowRight")
    wait_until_idle(board.page)


def expect_step(board, number):
    expect(board.page.get_by_test_id("guide-counter")).to_have_text(re.compile(rf"^\D+{number}\D+\d$"))


@pytest.mark.parametrize(("screen", "language"), [("laptop", "en"), ("phone", "ja")])
@pytest.mark.parametrize("lesson", COURSE)
def test_guide_can_be_followed_to_its_end(open_lesson, lesson, screen, language):
    board, steps = (
        open_lesson(f"{lesson}?lang={language}", **SCREENS[screen]),
        load_guide(lesson, language).steps,
    )
    result = board.page.get_by_test_id("guide-result")
    for number, step in enumerate(steps, 1):
        expect(board.guide.get_by_role("heading", level=2)).to_have_text(step.title)
        expect(board.stage).to_be_in_viewport(ratio=0.95)
        expect(result).to_have_count(0)
        if number == 1 and step.data.goal:
            perform_first_task(board, lesson, step)
        else:
            click_guide_button(board, step.data.right or translate("guide.show", language))
        if number == 1:
            result.scroll_into_view_if_needed()
        expect(result).to_be_in_viewport()
        expect(result).to_have_attribute("data-correct", str(number == 1 or bool(step.data.right)).lower())
        assert board.page.evaluate(FIND_DEFECTS_SCRIPT) == [], step.title
        assert "**" not in board.guide.inner_text()
        if number < len(steps):
            click_guide_button(board, translate("guide.next", language))
    expect(board.guide.get_by_role("link")).to_be_visible()


def test_next_is_never_locked_and_undo_restores_own_points(open_lesson):
    board = open_lesson("perceptron")
    count = board.add_point((20, -20))
    board.guide.get_by_role("button", name="Next").dblclick()
    expect_step(board, 3)
    board.expect_data_attribute("points", count - 1)
    for _ in range(2):
        board.click_button("Undo")
    board.expect_data_attribute("points", count)
    expect_step(board, 3)
    click_guide_button(board, "Reset board")
    board.expect_data_attribute("points", count - 1)


def test_step_survives_reload_and_is_in_link(open_lesson):
    board = open_lesson("logistic")
    for _ in range(2):
        click_guide_button(board, "Next")
    board.reload()
    expect_step(board, 3)
    board.page.get_by_role("button", name="Link or save").click()
    board.page.get_by_role("menuitem", name="Copy link").click()
    expect(board.note).to_contain_text("Link copied")
    link = board.page.evaluate("navigator.clipboard.readText()")
    other = open_lesson("logistic")
    click_guide_button(other, "Close the guide")
    other.page.goto(link)
    expect_step(other, 3)


def test_closed_guide_stays_closed_until_reopened(open_lesson):
    board = open_lesson("kmeans")
    click_guide_button(board, "Next")
    click_guide_button(board, "Close the guide")
    guide_button = board.page.get_by_role("button", name="Guide", exact=True)
    expect(guide_button).to_be_focused()
    board.navigate_to("sales")
    expect(board.guide).to_have_count(0)
    board.navigate_to("kmeans")
    board.reload()
    expect(board.guide).to_have_count(0)
    guide_button.click()
    expect_step(board, 2)


def test_last_step_leads_to_next_lesson_and_home_page_shows_progress(open_lesson):
    board = open_lesson("perceptron")
    page = board.page
    for _ in load_guide("perceptron").steps[1:]:
        click_guide_button(board, "Next")
    click_guide_button(board, translate("perceptron.experiment.xor.question"))
    expect(page.get_by_test_id("experiment")).to_be_focused()
    board.guide.get_by_role("link", name="Next lesson: Logistic regression").click()
    board.wait_for_lesson("logistic")
    expect_step(board, 1)
    expect(page.get_by_role("combobox", name="Example")).to_have_value("1")  # its own example, not XOR
    page.evaluate("router.navigate('home')")
    cards = page.get_by_test_id("course").get_by_test_id("card")
    expect(cards.get_by_role("link")).to_have_text([translate(f"{name}.title") for name in COURSE])
    expect(cards.filter(has=page.get_by_test_id("finished")).get_by_role("link")).to_have_text(["Perceptron"])
    expect(page.get_by_test_id("progress")).to_contain_text(f"1 of {len(COURSE)}")


def test_tap_on_symbol_or_term_shows_its_definition(open_lesson):
    board = open_lesson("perceptron", **SHORT_PHONE)
    definition = board.page.get_by_test_id("definition")
    board.guide.locator(".katex [data-term=t]").first.tap()
    expect(definition).to_be_in_viewport(ratio=1)
    expect(definition.locator(".katex-html").last).to_have_text("y")  # other books' notation
    board.page.get_by_role("heading", level=1).tap()
    expect(definition).to_be_hidden()
    board.caption.get_by_text("learning rate", exact=True).tap()
    expect(definition.locator("strong").first).to_have_text("learning rate")
    expect(board.open_panel("Glossary")).to_contain_text("learning rate: ")


def test_guide_is_accessible_by_keyboard(open_lesson):
    board = open_lesson("perceptron", color_scheme="dark")
    board.guide.get_by_role("button", name="Next").focus()
    for number in (2, 3):
        board.page.keyboard.press("Enter")
        expect_step(board, number)
    board.guide.locator(".fs-guide-question > button").first.press("Enter")
    expect(board.page.get_by_test_id("guide-result")).to_be_visible()
    expect(board.guide).to_be_focused()
    assert find_serious_violations(board.page, "main") == []
