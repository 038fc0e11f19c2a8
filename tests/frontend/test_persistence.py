"""Lesson state and the Undo history persist across navigation, reloads, outages and restarts."""

import csv
import json

import pytest
from playwright.sync_api import expect

from core.board.theme import PALETTES
from core.session.own_data import table_import
from core.text import translate
from tests.support.browser import wait_until

FRUIT_TABLE = "width\theight\tkind\n1\t2\tfig\n2\t3\tfig\n3\t1\tfig\n7\t8\tpear\n8\t9\tpear\n"
DRAW_AND_DESTROY_SCRIPT = """async ([assets, palettes]) => {
  const { default: Chart } = await import(new URL(`${assets}/chart.js`, document.baseURI));
  const chart = new Chart(document.body);
  const data = { palettes, height: 200, traces: [{ y: [1, 2] }], axis_names: ["x", "y"], layout: {} };
  chart.update({ data });
  const drawn = new Promise((resolve) => chart.container.on("plotly_afterplot", resolve));
  chart.destroy();
  await Promise.race([drawn, new Promise((_, reject) => addEventListener("unhandledrejection", reject))]);
  while (chart.container.data) await new Promise(requestAnimationFrame);
  return chart.container.children.length;
}"""


def expect_row_count(board, count):
    expect(board.page.get_by_test_id("point-table").locator("tbody tr")).to_have_count(count)


def test_undo_restores_points_after_experiment_navigation_and_reload(open_board):
    board = open_board("perceptron")
    board.add_point()
    expected_points = board.get_points()
    board.run_experiment("Can a line learn XOR?")
    board.navigate_to("kmeans")
    board.navigate_to("perceptron")
    board.select_option("Example", "Palmer penguins")
    board.expect_data_attribute("points", 342)
    expect(board.page.get_by_test_id("experiment")).to_be_hidden()
    board.reload()
    assert board.get_data_attribute("points") == 342
    board.click_button("Undo")
    expect(board.page.get_by_test_id("experiment").get_by_text("Can a line learn XOR?")).to_be_visible()
    board.click_button("Undo")
    board.expect_data_attribute("points", len(expected_points))
    assert board.get_points() == expected_points
    expect(board.page.get_by_role("combobox", name="Example").locator(":checked")).to_have_text(
        translate("data.own_points")
    )


def test_state_and_history_persist_across_restart_and_reload_in_outage(open_board, frontend_server):
    board = open_board("polynomial")
    count = board.add_point((5, 5))
    board.page.get_by_role("slider", name="Degree").press("ArrowRight")
    board.expect_data_attribute("steps", 7)
    frontend_server.handlers.clear()
    board.add_point((6, 5))
    board.page.get_by_role("slider", name="Degree").press("ArrowRight")
    board.expect_data_attribute("steps", 8)

    with frontend_server.simulate_outage():
        board.click(7, 5)
        board.page.goto("about:blank")
    board.page.go_back()
    board.expect_data_attribute("points", count + 2)
    for _ in range(4):
        board.click_button("Undo")
    board.expect_data_attribute("points", count)
    board.expect_data_attribute("steps", 6)


def test_pending_edit_applies_after_outage_that_expires_session(open_board, frontend_server):
    board = open_board("polynomial")
    count = board.add_point((5, 5))
    board.page.get_by_role("slider", name="Degree").press("ArrowRight")
    board.expect_data_attribute("steps", 7)
    with frontend_server.simulate_outage():
        board.click(6, 5)
    board.expect_data_attribute("points", count + 1)
    assert board.get_data_attribute("steps") == 7


@pytest.mark.parametrize("name", ["line", "kmeans"])
def test_open_point_table_loses_no_clicks(open_board, name):
    board = open_board(name)
    board.open_panel("Your data")
    board.import_table(name, FRUIT_TABLE)
    board.expect_data_attribute("points", 5)
    for i in range(10):
        board.click(2.5 + i / 2, 4.5 + i % 2)
        if i % 3 == 0:
            expect_row_count(board, 6 + i)
    expect_row_count(board, 15)
    assert len(board.get_points()) == 15
    board.click_button("Undo")
    expect_row_count(board, 14)


def test_table_transfers_to_another_lesson_with_its_edits(open_board):
    board = open_board("logistic")
    board.import_table("logistic", FRUIT_TABLE)
    board.add_point((5, 5))
    board.drag((7, 8), (6, 7))
    edited_points = board.get_points()
    board.navigate_to("kmeans")
    board.modify_controller(
        "kmeans",
        lambda controller: table_import.import_from_state(
            controller, table_import.find_importable_state(controller)
        ),
    )
    board.expect_data_attribute("points", 6)
    assert board.get_points() == edited_points


def test_rapid_keys_on_panel_slider_keep_focus_and_board_state(open_board):
    board = open_board("logistic")
    count = board.add_point()
    board.click_button("Probe")
    board.root.evaluate("root => root.marked = true")
    slider = board.open_panel("Threshold and ROC").get_by_role("slider")
    slider.focus()
    for index in range(25):
        board.page.keyboard.press("ArrowRight")
        board.page.keyboard.press("ArrowRight")
        if index % 5 == 0:
            board.wait_for_reply()  # replies arrive both between the keys and during them
    expect(board.page.get_by_test_id("footnote")).to_contain_text("0.99")
    expect(slider).to_be_focused()
    assert board.root.evaluate("root => root.marked")
    expect(board.root.get_by_role("button", name="Probe")).to_have_attribute("aria-pressed", "true")
    expect(board.root.get_by_role("button", name="Undo")).to_be_enabled()
    assert board.get_data_attribute("points") == count


def test_slider_drag_continues_across_replies_as_one_undo_entry(open_board):
    board = open_board("polynomial")
    slider, mouse = board.page.get_by_role("slider", name="Degree"), board.page.mouse
    box, step_counts = slider.bounding_box(), [board.get_data_attribute("steps")]
    mouse.move(box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2)
    mouse.down()
    for fraction in (0.7, 0.85, 1):
        mouse.move(box["x"] + fraction * box["width"], box["y"] + box["height"] / 2)
        wait_until(
            board.page,
            lambda: board.get_data_attribute("steps") == int(slider.input_value()) + 1 > step_counts[-1],
        )
        step_counts.append(board.get_data_attribute("steps"))
    mouse.up()
    board.click_button("Undo")
    board.expect_data_attribute("steps", step_counts[0])


def test_chart_destroyed_while_drawing_is_purged_without_error(open_board):
    assert open_board("logistic").page.evaluate(DRAW_AND_DESTROY_SCRIPT, ["/assets", PALETTES]) == 0


def test_browser_back_keeps_newer_edits(open_board):
    board = open_board("perceptron")
    board.add_point()
    board.navigate_to("kmeans")
    kmeans_count = board.add_point()
    board.navigate_to("perceptron")
    perceptron_count = board.add_point((-14, -24))
    board.page.goto("about:blank")
    # Not history.go(-3): the navigation can destroy the script's context before `evaluate` returns.
    devtools = board.page.context.new_cdp_session(board.page)
    entry = devtools.send("Page.getNavigationHistory")["entries"][-4]
    with board.page.expect_navigation():
        devtools.send("Page.navigateToHistoryEntry", {"entryId": entry["id"]})
    board.expect_data_attribute("points", perceptron_count)
    board.wait_until_loaded()
    board.page.go_forward()
    board.expect_data_attribute("points", kmeans_count)


def test_download_includes_uncommitted_input_value(open_board):
    board = open_board("kmeans")
    board.open_panel("Share")
    board.page.get_by_role("spinbutton", name="Seed").fill("123")
    assert json.loads(board.download("Save a lesson file"))["run"]["settings"]["seed"] == 123

    board.open_panel("Your data")
    board.panel.get_by_role("spinbutton", name="x, row 1", exact=True).fill("1.25")
    rows = list(csv.reader(board.download("Download the points").decode("utf-8-sig").splitlines()))
    assert "1.25" in rows[1][:2]


def test_large_table_persists_across_reload_and_restart_shows_notice(open_board, frontend_server):
    board = open_board("logistic")
    count = board.add_point()
    board.import_table("logistic", "a,b,label\n" + "".join(f"{i / 2},{i % 7},{i % 2}\n" for i in range(3000)))
    board.expect_data_attribute("points", 3000)
    board.add_point((100, 3.5))
    board.reload()
    assert board.get_data_attribute("points") == 3001
    frontend_server.restart()
    board.reload()
    expect(board.page.get_by_text(translate("share.lost_table"))).to_be_visible()
    board.click_button("Undo")
    board.expect_data_attribute("points", count)
