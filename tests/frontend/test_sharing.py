"""Links, lesson files, presentation mode and the change of language."""

import re

import pytest
from playwright.sync_api import expect

from core.text import translate
from tests.support.browser import wait_until_idle
from tests.support.messages import match_message

OPEN_CURRENT_URL_SCRIPT = "link => (history.replaceState(history.state, '', link), location.replace(link))"


def test_link_and_open_tab_persist_across_server_outage(open_board, frontend_server):
    board = open_board("perceptron")
    count = board.add_point()
    random_start = board.page.get_by_role("radio", name="Random", exact=True)
    random_start.click()
    board.click_button("First step")
    board.click_button("Step forward")
    board.expect_data_attribute("step", 1)
    link, caption, step_count = (
        board.copy_link(),
        board.read_caption(),
        board.get_data_attribute("steps"),
    )
    with frontend_server.simulate_outage():
        board.click(-14, -24)

    opened = open_board(link)
    opened.expect_data_attribute("step", 1)
    expect(opened.caption).to_have_text(caption)
    assert (opened.get_data_attribute("steps"), opened.get_points()) == (
        step_count,
        board.get_points()[:count],
    )

    board.expect_data_attribute("points", count + 1)
    board.add_point((-16, -16))
    expect(random_start).to_be_checked()


def test_reload_keeps_points_of_every_lesson(open_board):
    board = open_board("kmeans")
    kmeans_count = board.add_point()
    board.navigate_to("perceptron")
    board.expect_data_attribute("points", 40)
    board.page.wait_for_url("**/perceptron?lang=en#lesson=*")
    board.page.evaluate("window.earlier = location.href")
    perceptron_count = board.add_point()
    board.page.evaluate("history.replaceState(null, '', earlier)")  # a reload may race with the URL update
    board.page.reload()
    board.expect_data_attribute("points", perceptron_count)
    board.wait_for_reply()
    board.navigate_to("kmeans")
    board.expect_data_attribute("points", kmeans_count)


@pytest.mark.parametrize("rewritten", [True, False])
def test_pasted_link_overrides_stored_state(open_board, rewritten):
    board = open_board("perceptron")
    count = board.add_point()
    link = board.copy_link()
    board.add_point((-14, -24))
    if rewritten:
        expect(board.page).not_to_have_url(link)
        board.page.goto(link)
    else:
        board.page.evaluate(OPEN_CURRENT_URL_SCRIPT, link)
    board.wait_for_reply()
    wait_until_idle(board.page)
    board.expect_data_attribute("points", count)


def test_corrupt_link_shows_notice_and_page_works(open_board):
    board = open_board("perceptron?lesson=eJytUtFyozAM&step=nonsense")
    expect(board.page.get_by_text(translate("share.damaged_link"))).to_be_visible()
    board.add_point()


def test_lesson_file_navigates_to_its_lesson(open_board, tmp_path):
    board = open_board("perceptron")
    count = board.add_point()
    with board.page.expect_download() as download:
        board.open_panel("Share").get_by_role("button", name="Save a lesson file").click()
    download.value.save_as(tmp_path / "saved.json")

    other = open_board("kmeans")
    other.open_panel("Share").locator("input[type=file]").set_input_files(tmp_path / "saved.json")
    expect(other.page.get_by_role("heading", name="Perceptron")).to_be_visible()
    other.expect_data_attribute("points", count)
    expect(other.page).to_have_url(re.compile("/perceptron"))


def test_link_includes_presentation_mode(open_board):
    board = open_board("perceptron")
    board.open_panel("Share").get_by_role("button", name="Present").first.click()
    expect(board.page.get_by_test_id("pseudo-code")).to_be_hidden()
    opened = open_board(board.copy_link())
    expect(opened.page.locator("body")).to_have_class("presenting")
    expect(opened.page.get_by_role("slider", name="Learning rate")).to_be_hidden()
    opened.page.get_by_role("button", name="Leave presentation").click()
    expect(opened.page.get_by_role("slider", name="Learning rate")).to_be_visible()
    expect(opened.page.locator("body")).not_to_have_class("presenting")


def test_language_switch_keeps_state(open_board):
    board = open_board("perceptron?lang=ja")
    expect(board.caption).to_contain_text(match_message("perceptron.stop.converged", "ja"))
    count = board.add_point()
    board.set_language("en")
    expect(board.caption).to_contain_text(match_message("perceptron.stop.converged"))
    expect(board.page).to_have_url(re.compile("lang=en#lesson="))
    board.page.reload()
    expect(board.caption).to_contain_text(match_message("perceptron.stop.converged"))
    board.expect_data_attribute("points", count)


def test_current_frame_downloads_as_svg_and_png(open_board):
    board = open_board("perceptron")
    for format_name, signature in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        with board.page.expect_download() as download:
            board.click_button(f"Save this frame as {format_name}")
        assert download.value.path().read_bytes().startswith(signature)
