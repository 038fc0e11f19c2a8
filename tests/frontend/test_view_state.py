"""The step, viewport and tool persist in links and reloads, and the plot's layout does not shift."""

import json

import pytest
from playwright.sync_api import expect

from core.text import translate
from tests.core.session.persistence.test_frozen_links import FROZEN_LINKS
from tests.support.browser import PHONE, wait_until, wait_until_idle
from tests.support.messages import match_message

WIDE_SCREEN = {"viewport": {"width": 1920, "height": 900}}
HIGHLIGHTED_LINES_SCRIPT = """lines => lines
  .filter((line) => getComputedStyle(line).backgroundColor !== "rgba(0, 0, 0, 0)")
  .map((line) => line.textContent)"""


def shows_every_point(board):
    x0, x1, y0, y1 = board.get_viewport()
    return all(x0 < x < x1 and y0 < y < y1 for x, y in board.get_points())


def test_edits_keep_plot_position_and_reset_shows_every_point(open_board):
    board = open_board("perceptron", **WIDE_SCREEN)
    stage = board.root.locator(".fs-stage")
    box, view = stage.bounding_box(), board.get_viewport()
    board.click_button("Clear")
    board.expect_data_attribute("points", 0)
    board.add_point((view[0] + 0.5, 0))
    board.add_point((view[1] - 0.5, 0))
    board.click_button("t = −1")
    board.add_point((5, view[3] - 0.5))
    expect(board.caption).to_contain_text(match_message("perceptron.stop.converged"))
    assert (stage.bounding_box(), board.get_viewport()) == (box, view)
    board.click_button("You try")
    board.wait_for_reply()
    assert stage.bounding_box() == box
    board.click_button("Zoom in")
    assert not shows_every_point(board)
    board.click_button("Reset the view")
    assert shows_every_point(board)


def test_link_shows_every_point_unless_it_has_a_viewport(open_board):
    board = open_board("kmeans", **WIDE_SCREEN)
    board.add_point((board.get_viewport()[1] - 1, 0))
    assert shows_every_point(open_board(board.copy_link(), **PHONE))
    board.click_button("Zoom in")
    board.click_button("Zoom in")
    assert open_board(board.copy_link(), **WIDE_SCREEN).get_viewport() == board.get_viewport()


def test_step_persists_across_reload_language_file_and_presentation(open_board, tmp_path):
    board = open_board("kmeans")
    board.click_button("First step")
    board.click_button("Step forward")
    board.expect_data_attribute("step", 1)
    board.reload()
    assert board.get_data_attribute("step") == 1
    board.set_language("ja")
    expect(board.caption).to_contain_text(translate("kmeans.assign.first", "ja"))
    assert board.get_data_attribute("step") == 1
    board.set_language("en")
    board.open_panel("Share")
    (tmp_path / "saved.json").write_bytes(board.download("Save a lesson file"))
    board.page.get_by_role("button", name="Present", exact=True).first.click()
    expect(board.page.get_by_test_id("pseudo-code")).to_be_hidden()
    assert board.get_data_attribute("step") == 1

    other = open_board("kmeans")
    other.open_panel("Share").locator("input[type=file]").set_input_files(tmp_path / "saved.json")
    other.expect_data_attribute("step", 1)


def test_open_question_persists_across_reload(open_board):
    board = open_board("perceptron")
    board.click_button("Predict")
    expect(board.note).to_contain_text(match_message("perceptron.question.straight"))
    board.reload()
    expect(board.note).to_contain_text(match_message("perceptron.question.straight"))
    assert board.get_data_attribute("step") == 0


def test_long_link_is_copied_in_insecure_context_and_not_sent_to_server(open_board):
    board = open_board("sales")
    board.page.evaluate("navigator.clipboard.writeText = undefined")  # as in an insecure context
    try:
        board.click_button("Copy link")
        expect(board.note).to_contain_text(translate("board.link_copied"))
    finally:
        board.page.evaluate("delete navigator.clipboard.writeText")
    link = board.page.evaluate("navigator.clipboard.readText()")
    assert len(link) > 2000

    opened = open_board(link)
    assert opened.get_points() == board.get_points()
    urls = opened.page.evaluate("performance.getEntries().map(({ name }) => name.split('#')[0])")
    assert max(len(url) for url in urls if url.startswith("http")) < 200


def test_url_without_link_ends_presentation_mode(open_board, frontend_server):
    board = open_board("perceptron")
    count = board.add_point()
    board.open_panel("Share").get_by_role("button", name="Present").first.click()
    expect(board.page.locator("body")).to_have_class("presenting")
    expect(board.page.get_by_test_id("pseudo-code")).to_be_hidden()
    board.wait_for_reply()
    board.reload()
    expect(board.page.locator("body")).to_have_class("presenting")
    board.page.goto(f"{frontend_server.url}/perceptron")
    expect(board.page.get_by_role("slider", name="Learning rate")).to_be_visible()
    board.expect_data_attribute("points", count)


def test_version_1_url_opens_at_its_step_and_is_upgraded(open_board):
    frozen = FROZEN_LINKS[0]
    board = open_board(f"kmeans?lang=en&lesson={frozen['link']}&step=3")
    assert (
        board.get_data_attribute("points"),
        board.get_data_attribute("steps"),
        board.get_data_attribute("step"),
    ) == (
        frozen["points"],
        frozen["steps"],
        3,
    )
    board.page.wait_for_url("**/kmeans?lang=en#lesson=*")
    board.open_panel("Share")
    assert json.loads(board.download("Save a lesson file"))["version"] == 3


def test_probe_and_open_panel_update_with_step(open_board):
    board = open_board("polynomial")
    panel = board.open_panel("Coefficients")
    board.click_button("Probe")
    board.click(8, 2)  # in the middle, degrees 4 and 5 agree
    expect(board.note).to_contain_text(match_message("regression.probe"))
    last_step_note = board.note.inner_text()
    board.page.keyboard.press("ArrowLeft")
    board.expect_data_attribute("step", 4)
    expect(board.note).not_to_have_text(last_step_note)
    expect(board.note).not_to_be_empty()
    expect(panel.locator("th").last).to_have_text("M = 4")


def test_overridden_initialisation_setting_can_be_selected_again(open_board):
    board = open_board("kmeans")
    random_start = board.page.get_by_role("radio", name="Random", exact=True)
    board.click_button("You try")
    expect(board.caption).to_contain_text(translate("kmeans.start.manual"))
    expect(random_start).not_to_be_checked()
    random_start.click()
    expect(board.root.get_by_role("button", name="Forget what I set by hand")).to_be_disabled()
    board.click_button("First step")
    expect(board.caption).to_contain_text(translate("kmeans.start.random"))


def test_every_step_of_long_run_is_reachable(open_board):
    board = open_board("perceptron")
    board.run_experiment("Can a line learn XOR?")
    board.expect_data_attribute("steps", 301)
    board.root.get_by_role("slider").fill("200")
    board.expect_data_attribute("step", 200)
    board.root.focus()
    for _ in range(30):
        board.page.keyboard.press("ArrowRight")
    board.expect_data_attribute("step", 230)
    board.click_button("Step back")
    expect(board.root.locator(".fs-counter")).to_have_text(translate("board.counter", step=229, last=300))
    wait_until_idle(board.page)


def test_source_panel_highlights_lines_of_current_step(open_board):
    board = open_board("perceptron")
    lines = board.open_panel("Source code").locator("pre > span")

    def get_highlighted_code():
        return " ".join(lines.evaluate_all(HIGHLIGHTED_LINES_SCRIPT))

    wait_until(board.page, lambda: "w = w + η * t[i] * φ[i]" in get_highlighted_code())
    board.click_button("First step")
    wait_until(board.page, lambda: get_highlighted_code() and "η" not in get_highlighted_code())


@pytest.mark.parametrize("width", [390, 900, 1366])
def test_ending_experiment_keeps_plot_position(open_board, width):
    board = open_board("logistic", viewport={"width": width, "height": 900})
    board.run_experiment("What if the classes do not overlap at all?")
    wait_until_idle(board.page)
    box = board.root.locator(".fs-stage").bounding_box()
    board.add_point()
    expect(board.page.get_by_text(translate("logistic.experiment.separable.answer"))).to_be_hidden()
    wait_until_idle(board.page)
    assert board.root.locator(".fs-stage").bounding_box() == pytest.approx(box, abs=1.5)  # fonts load late
