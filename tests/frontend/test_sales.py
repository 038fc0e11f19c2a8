import csv

import numpy as np
import pytest
from playwright.sync_api import expect

from core.export_csv import to_csv
from core.text import translate
from tests.support.messages import match_message
from tests.support.sales_data import format_transactions_csv, make_monthly_sales, make_transactions
from tests.support.uploads import parse_csv

SEPTEMBER_2013, JUNE_2005 = 15_949, 12_950


def get_amount(month):
    return 1200.5 + 10 * month + 300 * (month % 12 == 11)


def create_german_csv():
    amounts = (f"{get_amount(i):,.2f}".translate(str.maketrans(",.", ".,")) for i in range(48))
    rows = (f"01.{i % 12 + 1:02}.{2020 + i // 12};{amount} €" for i, amount in enumerate(amounts))
    return "\r\n".join(["Umsatzbericht;", "Datum;Umsatz", *rows]).encode("utf-8-sig")


def test_german_csv_produces_monthly_forecast_download(open_board):
    board = open_board("sales")
    board.import_table("sales", create_german_csv())
    board.expect_data_attribute("points", 48)
    expect(board.root.locator(".ytitle").first).to_have_text("Umsatz (€)")

    panel = board.open_panel("Forecast and download")
    expect(panel).to_contain_text(match_message("sales.forecast.default", first="2024-01", last="2024-12"))
    with board.page.expect_download() as download:
        panel.get_by_role("button", name="Download the polynomial's forecast").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [row["Date"] for row in rows] == [f"2024-{month:02}-01" for month in range(1, 13)]
    assert [float(row["Forecast of Umsatz (€)"]) for row in rows] == pytest.approx(
        [get_amount(i) for i in range(48, 60)]
    )


def test_transaction_export_produces_daily_forecast_download(open_board):
    def download_forecast():
        text = board.download("Download the forecast").decode("utf-8-sig")
        return [
            (row["Date"], float(row["Forecast of Total (£)"])) for row in csv.DictReader(text.splitlines())
        ]

    board = open_board("sales")
    timestamps, amounts = make_transactions(70, "1111110")  # closed on Sundays
    board.import_table("sales", format_transactions_csv(timestamps[:-14], amounts[:-14]))
    board.expect_data_attribute("points", 60 * 20 - 14)

    panel = board.open_panel("Forecast and download")
    expect(panel).to_contain_text(translate("forecast.by.day.sum"))
    expect(panel).to_contain_text(translate("forecast.incomplete_last_period", start="2024-03-09"))
    assert download_forecast()[:3] == [("2024-03-09", 200), ("2024-03-10", 0), ("2024-03-11", 200)]

    board.select_option("One point for each", "Week")
    expect(panel).to_contain_text(translate("forecast.by.week.sum"))
    assert download_forecast()[:2] == [("2024-03-04", 1200), ("2024-03-11", 1200)]
    board.click_button("Undo")
    expect(panel).to_contain_text(translate("forecast.by.day.sum"))


def test_manual_fit_hint_mentions_handles_only_if_there_are_any(open_board):
    board = open_board("sales")
    board.click_button("You try")
    expect(board.note).to_contain_text(translate("board.hand_hint"))
    board.modify_controller("sales", lambda controller: controller.set_setting("beyond", True))
    expect(board.note).to_contain_text(translate("board.no_handles_hint"))


def test_cutoff_drag_refits_and_adds_no_point(open_board):
    board = open_board("sales")
    expect(board.caption).to_contain_text(match_message("sales.arithmetic.past", cutoff="2013-09"))
    low, high = board.evaluate_on_chart("chart.layout.yaxis.range")
    height, day = low + 0.14 * (high - low), 86_400_000
    board.drag((SEPTEMBER_2013 * day, height), (JUNE_2005 * day, height))
    expect(board.caption).to_contain_text("Up to 2005-0")
    assert (board.get_data_attribute("points"), board.get_data_attribute("step")) == (426, 2)


def test_dates_are_independent_of_browser_time_zone(open_board):
    board = open_board("sales", timezone_id="Asia/Tokyo")
    assert (
        board.evaluate_on_chart("new Date(chart.calcdata[0][0].x).toISOString()")
        == "1982-04-01T00:00:00.000Z"
    )


def test_incomplete_month_is_excluded_and_click_adds_no_point_by_default(open_board):
    def get_mean_forecast():
        return np.mean(
            [float(row["Forecast of Sales"]) for row in parse_csv(board.download("Download the forecast"))]
        )

    board = open_board("sales")
    dates, amounts, expected = make_monthly_sales(37)
    amounts[-1] *= 0.15
    board.import_table("sales", to_csv({"Month": dates, "Sales": amounts}))
    board.expect_data_attribute("points", 37)
    expect(board.root.get_by_text(translate("sales.mark.excluded"), exact=True)).to_be_visible()
    panel = board.open_panel("Forecast and download")
    expect(panel).to_contain_text(translate("forecast.outliers_one", dates="2022-01"))
    near_cutoff = (np.datetime64("2021-04-20", "ms").astype(int), 1200)
    board.click(*near_cutoff)
    assert get_mean_forecast() == pytest.approx(expected.mean(), rel=0.05)
    assert board.get_data_attribute("points") == 37

    low, high = board.evaluate_on_chart("chart.layout.yaxis.range")
    board.drag(
        *(
            (np.datetime64(day, "ms").astype(int), low + 0.14 * (high - low))
            for day in ("2021-04-01", "2020-10-10")
        )
    )
    expect(board.caption).to_contain_text(match_message("sales.arithmetic.past", cutoff="2020-10"))

    panel.get_by_text("Put the left-out points back in").click()
    expect(panel).not_to_contain_text(match_message("forecast.outliers_one"))
    assert get_mean_forecast() < 0.8 * expected.mean()

    board.click_button("Add and move points")
    board.click(*near_cutoff)
    board.expect_data_attribute("points", 38)
    expect(board.root.get_by_text(translate("sales.mark.drawn"), exact=True)).to_be_visible()
    expect(panel).to_contain_text(translate("sales.forecast.drawn_one"))
