"""The table import dialog in a browser."""

import csv
from datetime import date

import pytest
from playwright.sync_api import expect

from core.text import translate
from tests.support.app import select_option, translate_escaped, upload_table
from tests.support.browser import wait_until_idle

FRUIT_TSV = (
    "width\theight\tkind\n1\t2\tfig\n2\t3\tfig\n3\t1\tfig\n7\t8\tpear\n8\t9\tpear\n5\t5\tplum\n4\t\tfig\n"
)


def open_dialog(board):
    board.open_panel("Your data")
    return board.open_table_import()


def download_rows(board):
    return list(csv.reader(board.download("Download the points").decode("utf-8-sig").splitlines()))


def test_pasted_table_and_edits_survive_invalid_files_option_changes_and_reload(open_lesson, tmp_path):
    board = open_lesson("perceptron")
    page, dialog = board.page, open_dialog(board)
    dialog.get_by_role("textbox").fill(FRUIT_TSV)
    dialog.get_by_role("button", name="Read", exact=True).click()
    board.expect_data_attribute("points", 6)
    expect(dialog).to_contain_text(translate("table.dropped_missing", count=1))

    upload_table(page, '{"x": [1, 2]}', "points.json")
    expect(dialog.get_by_test_id("stAlert")).to_contain_text(translate_escaped("table.not_a_table"))
    oversized_path = tmp_path / "oversized.csv"  # Playwright is slow to transfer a buffer of this size
    oversized_path.write_text("1,2\n" * 5_750_000)
    wait_until_idle(page)
    dialog.locator("input[type=file]").set_input_files(oversized_path)
    expect(dialog.get_by_test_id("stAlert")).to_have_text(translate("table.too_large", megabytes=20))
    expect(dialog.get_by_test_id("stFileChip")).to_have_count(0)
    expect(dialog).to_contain_text(translate_escaped("upload.paste_title", rows=7, columns=3))
    board.close_table_import()
    expect(board.root.get_by_role("button", name="plum")).to_be_visible()

    board.click(2, 3, button="right")
    board.expect_data_attribute("points", 5)
    board.open_table_import()
    select_option(page, "Column for x", "height")
    expect(board.root.locator(".ytitle").first).to_have_text("width")
    board.reload()
    assert board.get_points() == [(2, 1), (1, 3), (8, 7), (9, 8), (5, 5)]

    header_row = board.open_table_import().get_by_role("spinbutton", name="Header row")
    expect(header_row).to_have_value("1")
    header_row.fill("2")
    header_row.press("Enter")
    board.expect_data_attribute("points", 4)
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    assert board.get_points() == [(3, 1), (7, 8), (8, 9), (5, 5)]

    board.add_point((6, 3))
    edited_points = board.get_points()
    assert [float(row[0]) for row in download_rows(board)[1:]] == pytest.approx(
        [2, 3, 7, 8, 5, 4, 6], abs=0.05
    )
    board.navigate_to("kmeans")
    open_dialog(board).get_by_role("button", name="Put them on the board").click()
    board.expect_data_attribute("points", 5)
    assert board.get_points() == edited_points


def test_dialog_resolves_ambiguous_dates_encoding_and_non_numeric_rows(open_lesson):
    board = open_lesson("sales")
    page, dialog = board.page, open_dialog(board)
    upload_table(page, "day,sold\n" + "".join(f"01/0{i}/2024,{i * i}\n" for i in range(1, 9)))
    expect(dialog).to_contain_text(translate("table.ambiguous.day_first", value="01/02/2024", column="day"))
    assert board.get_data_attribute("points") == 426
    dialog.get_by_text("Day, then month").click()
    board.expect_data_attribute("points", 8)
    expect(board.caption).to_contain_text("Up to 2024-06")

    rows = "".join(f"Jan {day:02},{'closed' if day == 7 else day * day}\n" for day in range(2, 12))
    upload_table(page, f"x,£\n{rows}", encoding="cp1252")
    select_option(page, "The file is not Unicode", "Western European (Windows-1252)")
    select_option(page, "seems to have no year", str(date.today().year - 1))
    dialog.get_by_text("Leave out the row where “£” is “closed”").click()
    board.expect_data_attribute("points", 9)
    board.reload()
    assert download_rows(board)[6][:2] == [f"{date.today().year - 1}-01-07", "closed"]
    expect(board.open_table_import().get_by_role("checkbox", name="Leave out the row")).to_be_checked()


def test_markup_is_escaped_and_utc_times_use_browser_timezone(open_lesson):
    board = open_lesson("perceptron", timezone_id="America/Los_Angeles")
    page, dialog = board.page, open_dialog(board)
    x, y, first, second = "<b>$x$</b> {0}", "[a](http://localhost/a) :red[x]", "![](x)", "=1+1 <i>i</i>"
    rows = [
        (x, y, "kind", "**b** `c`"),
        *((i + 0.5, i * i, (first, second)[i % 2], i or "$y$") for i in range(6)),
    ]
    upload_table(page, "\n".join("\t".join(map(str, row)) for row in rows), "![](x) :red[y].csv")
    board.expect_data_attribute("points", 6)
    expect(board.root.locator(".xtitle").first).to_have_text(x)
    expect(board.root.locator(".ytitle").first).to_have_text(y)
    expect(board.root.locator("[data-action=class1]")).to_have_text(second)
    expect(dialog).to_contain_text(translate("table.invalid_cells", column="**b** `c`", value="$y$", row=2))
    expect(board.panel.locator("th").nth(1)).to_have_text(x)
    expect(dialog.or_(board.panel).locator("a, img, b, i, code, .katex")).to_have_count(0)

    upload_table(
        page,
        "time,amount,kind\n" + "".join(f"2024-03-0{i}T02:00:00Z,{i}.5,{'ab'[i % 2]}\n" for i in range(2, 8)),
    )
    expect(dialog.get_by_role("combobox", name="Time zone")).to_have_value("America/Los_Angeles")
    expect(board.panel.locator("tbody input").first).to_have_value("2024-03-01T18:00")
