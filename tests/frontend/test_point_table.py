"""The editable table of points in "Your data"."""

import numpy as np
from playwright.sync_api import expect

from core.text import translate
from tests.support.browser import wait_until

FRUIT_TABLE = "width\theight\tkind\n1\t2\tfig\n2\t3\tfig\n3\t1\tfig\n7\t8\tpear\n8\t9\tpear\n"
INVALID_CELL_MESSAGE = translate("upload.invalid_cell")


def find_cell(board, column, row):
    return board.panel.get_by_label(f"{column}, row {row}", exact=True)


def type_values(board, *values):
    for value in values:
        board.page.keyboard.type(str(value))
        board.page.keyboard.press("Enter")


def test_consecutive_cell_edits_all_apply_while_notice_is_shown(open_board):
    board = open_board("perceptron?lesson=damaged")
    expect(board.page.get_by_test_id("notice")).to_be_visible()
    before = board.get_points()
    board.open_panel("Your data")
    find_cell(board, "x", 1).select_text()
    type_values(board, 1, 2, 3)
    board.wait_for_reply()
    expect(find_cell(board, "x", 4)).to_be_focused()
    type_values(board, 4, 5)
    assert board.get_points() == [(x, y) for x, (_, y) in enumerate(before[:5], 1)] + before[5:]

    board.click_button("Undo")
    assert board.get_points()[3:5] == [(4, before[3][1]), before[4]]
    expect(find_cell(board, "x", 5)).to_have_value(f"{before[4][0]:g}")


def test_rows_are_added_relabelled_and_deleted_and_empty_cell_reverts(open_board):
    board = open_board("perceptron")
    board.import_table("perceptron", FRUIT_TABLE)
    panel, points = board.open_panel("Your data"), board.get_points()
    for row in (2, 5):  # Enter leaves the focus in the last row
        find_cell(board, "width", row).select_text()
        board.page.keyboard.press("Delete")
        board.page.keyboard.press("Enter")
        expect(panel).to_contain_text(INVALID_CELL_MESSAGE)
        panel.get_by_label("width of a new point").focus()
        expect(find_cell(board, "width", row)).to_have_value(f"{points[row - 1][0]:g}")
    assert board.get_points() == points

    type_values(board, 4, 5, 6, 7)
    assert board.get_points() == [*points, (4, 5), (6, 7)]
    expect(panel).not_to_contain_text(INVALID_CELL_MESSAGE)

    symbols = board.evaluate_on_chart("chart.data[0].marker.symbol")
    find_cell(board, "Class", 1).select_option(label="pear")
    wait_until(
        board.page,
        lambda: board.evaluate_on_chart("chart.data[0].marker.symbol[0]") == symbols[4] != symbols[0],
    )
    panel.get_by_role("button", name="Delete row 1", exact=True).click()
    assert board.get_points() == [*points[1:], (4, 5), (6, 7)]
    expect(find_cell(board, "width", 1)).to_have_value("2")

    for _ in range(4):
        board.click_button("Undo")
    assert board.get_points() == points
    expect(find_cell(board, "Class", 1).locator(":checked")).to_have_text("fig")


def test_date_cell_is_edited_in_iso_format(open_board):
    board = open_board("sales")
    cell = board.open_panel("Your data").locator("tbody input").first
    expect(cell).to_have_value("1982-04-01")
    cell.fill("1982-03-01")
    cell.press("Enter")
    assert board.download("Download the points").decode().splitlines()[1].startswith("1982-03-01")
    board.click_button("Undo")
    expect(cell).to_have_value("1982-04-01")


def test_virtualised_table_scrolls_to_and_edits_last_row(open_board):
    board = open_board("line")
    rows = (f"{x},{y:.3f}" for x, y in enumerate(np.random.default_rng(0).normal(size=2000)))
    board.import_table("line", "\n".join(["a,b", *rows]))
    table = board.open_panel("Your data").get_by_test_id("point-table")
    assert table.locator("tbody tr").count() < 100
    table.evaluate("table => table.scrollTo(0, table.scrollHeight / 2)")
    expect(find_cell(board, "a", 1003)).to_be_in_viewport()
    table.evaluate("table => table.scrollTo(0, table.scrollHeight)")
    expect(find_cell(board, "a", 2000)).to_be_in_viewport()
    find_cell(board, "b", 2000).select_text()
    type_values(board, 2.5)
    assert board.get_points()[-1] == (1999, 2.5)
    expect(find_cell(board, "b", 2000)).to_be_in_viewport()
