"""Uploads as openpyxl and LibreOffice save them, and downloads as LibreOffice opens them."""

import calendar
import io
from datetime import datetime

import openpyxl
import pytest

from core.errors import InputError
from core.lessons.sales import panels
from core.session.own_data import table_import
from tests.support.lessons import create_controller, get_points
from tests.support.sales_data import format_transactions_csv, make_transactions
from tests.support.spreadsheets import convert_with_libreoffice, make_workbook
from tests.support.uploads import download_points, parse_csv, upload_table

NOTES = [["Notes"], ["Exported from the till"], ["Ask the office"]]
PAIRS = [["x", "y"], *([index, index * index] for index in range(300))]
WORKBOOKS = {
    "too_long": make_workbook(Data=PAIRS, Notes=NOTES, Blank=[]),
    "one_number": make_workbook(
        Cover=[["Report"]], Data=[["Name", "Score"], ["a", 1], ["b", 2]], Notes=NOTES, Blank=[]
    ),
    "no_pairs": make_workbook(Data=[["x", "y"], [1, None], [None, 2], [3, None], [None, 4]], Blank=[]),
    "header_only": make_workbook(Data=[["x", "y"]], Notes=NOTES, Blank=[]),
    "pupils": make_workbook(
        Data=[
            ["Name", "Temp °C", "Takings £", "Sex"],
            ["Zed", "TBD", "TBC", "M"],
            *(
                [name, 11.5 + i, 40 + i * i, "MFmf"[i % 4]]
                for i, name in enumerate(["Ann", "Suma", "Bo", "Lee Sum"])
            ),
        ]
    ),
    "cross": make_workbook(
        Data=[["Month", 2023, 2024], *([calendar.month_abbr[m], 100 + m, 112 + m] for m in range(1, 13))]
    ),
}
ORIGINS = ["openpyxl", "xlsx"]


@pytest.fixture(scope="module")
def workbook_loader(tmp_path_factory):
    """Return the workbooks as openpyxl wrote them, or as LibreOffice saves them in a format."""
    directory, files_by_origin = tmp_path_factory.mktemp("libreoffice"), {"openpyxl": WORKBOOKS}
    formats = {
        "xlsx": "xlsx",
        "utf-8": "csv:Text - txt - csv (StarCalc):44,34,76",
        "cp1252": "csv:Text - txt - csv (StarCalc):59,34,1",
    }

    def get_saved_files(origin):
        if origin not in files_by_origin:
            files = {f"{name}.xlsx": content for name, content in WORKBOOKS.items()}
            files_by_origin[origin] = convert_with_libreoffice(directory, files, formats[origin])
        return files_by_origin[origin]

    return get_saved_files


@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("too_long", "table.too_many_rows"),
        ("one_number", "table.too_few_number_columns"),
        ("no_pairs", "table.no_complete_rows"),
        ("header_only", "table.no_rows"),
    ],
)
def test_unusable_workbook_raises_data_sheet_error_and_keeps_state(
    workbook_loader, monkeypatch, origin, name, code
):
    monkeypatch.setenv("FITSCOPE_MAX_ROWS", "50")
    controller = create_controller("line")
    upload_table(controller, "a,b\n1,2\n3,5\n")
    previous = controller.state
    with pytest.raises(InputError) as exc_info:
        upload_table(controller, workbook_loader(origin)[name])
    assert (exc_info.value.code, controller.state) == (code, previous)


def test_import_reports_skipped_unreadable_sheet(monkeypatch):
    monkeypatch.setenv("FITSCOPE_MAX_ROWS", "50")
    note = upload_table(create_controller("line"), make_workbook(All=PAIRS, Some=PAIRS[:9]))
    assert (note.code, note.values) == ("upload.sheet_skipped", {"skipped": "All", "sheet": "Some"})


@pytest.mark.parametrize("origin", [*ORIGINS, "utf-8", "cp1252"])
def test_import_cleans_messy_class_list(workbook_loader, origin):
    upload_table(controller := create_controller("logistic"), workbook_loader(origin)["pupils"])
    points = get_points(controller)
    assert (points.axis_names, points.classes) == (("Temp °C", "Takings £"), ("F", "M"))
    assert (points.xy[:, 1].tolist(), points.label.tolist()) == ([40, 41, 44, 49], [1, 0, 1, 0])


@pytest.mark.parametrize("origin", [*ORIGINS, "utf-8", "cp1252"])
def test_cross_table_imports_as_monthly_series(workbook_loader, origin):
    upload_table(controller := create_controller("sales"), workbook_loader(origin)["cross"])
    assert get_points(controller).xy[:, 1].tolist() == [*range(101, 125)]
    assert parse_csv(download_points(controller))[-1]["Date"] == "2024-12-01"


def test_wrong_encoding_is_reported_and_can_be_corrected():
    upload_table(
        controller := create_controller("line"), "Temp °C,Takings\n1,£2.50\n2,£3.50\n".encode("cp1252")
    )
    table_import.set_option(controller, "encoding", "cp949")
    assert (
        table_import.get_parsed_table(controller, controller.state.table).error.values["encoding"]
        == "Windows-949"
    )
    table_import.set_option(controller, "encoding", "cp1252")
    assert get_points(controller).axis_names == ("Temp °C", "Takings (£)")


def test_download_keeps_percent_signs():
    upload_table(controller := create_controller("line"), "Hours,Score %\n1,52%\n2,-3.5%\n3,70%\n")
    assert [row["Score %"] for row in parse_csv(download_points(controller))] == ["52%", "-3.5%", "70%"]


def test_downloads_open_in_libreoffice_as_numbers_dates_and_text(tmp_path):
    upload_table(
        line_controller := create_controller("line"), "名前,Hours,Score %\n=1+1,1,52%\nb,2,61%\nc,3,70%\n"
    )
    upload_table(
        sales_controller := create_controller("sales"), format_transactions_csv(*make_transactions(30))
    )
    forecast = (
        next(panels.build_forecast_panel(sales_controller.get_lesson("en"), None))
        .columns[0][2]
        .create_content()
    )
    files = {
        "marks.csv": download_points(line_controller),
        "till.csv": download_points(sales_controller),
        "forecast.csv": forecast,
    }
    # The eighth option is "Detect special numbers", which Excel always does.
    converted = convert_with_libreoffice(
        tmp_path, files, "xlsx", "--infilter=CSV:44,34,76,1,,1033,false,true"
    )
    marks, sales, forecast = (
        {
            heading: cells
            for heading, *cells in zip(
                *openpyxl.load_workbook(io.BytesIO(converted[name])).active.values, strict=True
            )
        }
        for name in ("marks", "till", "forecast")
    )
    assert (marks["名前"][0], marks["Score %"]) == ("'=1+1", [0.52, 0.61, 0.7])
    assert sum(filter(None, sales["f for the whole period"])) == sum(sales["Total (£)"]) == 6000
    assert (forecast["Date"][0], forecast["Forecast of Total (£)"][0]) == (datetime(2024, 1, 31), 200)
