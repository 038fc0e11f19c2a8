import io
import zipfile
from datetime import date, datetime

import pandas as pd
import pytest

from core.errors import InputError
from core.tables import guess_columns, notes, read_table, sheet_names
from core.utils.note import Note
from tests.support.spreadsheets import make_workbook

SHEET_PATH, SHARED_STRINGS_PATH = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
ROWS = [["x", "y"], [1, 2], [3, 4]]


def create_patched_workbook(xml, shared_strings=None):
    """Return a small workbook with the rows `xml`, and any `shared_strings`, inserted as raw XML."""
    with zipfile.ZipFile(io.BytesIO(make_workbook(Data=ROWS))) as source:
        parts = {name: source.read(name).decode() for name in source.namelist()}
    parts[SHEET_PATH] = parts[SHEET_PATH].replace("</sheetData>", f"{xml}</sheetData>")
    if shared_strings:
        parts[SHARED_STRINGS_PATH] = shared_strings
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target:
        for name, content in parts.items():
            target.writestr(name, content)
    return file.getvalue()


def get_error_code(data, **options):
    with pytest.raises(InputError) as exc_info:
        read_table(data, **options)
    return exc_info.value.code


def test_uncalculated_formulas_are_reported():
    table = read_table(make_workbook(Data=[["x", "y"], *([i, f"=A{i + 1}*2"] for i in range(1, 6))]))
    assert notes(table)[0] == Note("table.uncalculated", {"count": 5})
    with pytest.raises(InputError) as exc_info:
        guess_columns(table)
    assert exc_info.value.code == "table.uncalculated"


def test_cached_formula_result_is_read_unless_placeholder_zero():
    row = '<row r="4"><c r="A4"><v>5</v></c><c r="B4"><f>A4+1</f><v>{}</v></c>{}</row>'
    table = read_table(create_patched_workbook(row.format(6, '<c r="C4" t="str"><f>""</f><v/></c>')))
    assert (table["y"].tolist(), notes(table)) == ([2, 4, 6], [])
    assert get_error_code(create_patched_workbook(row.format(0, ""))) == "table.uncalculated"


def test_typed_cells_keep_their_values():
    rows = [
        ["Shop figures"],
        [],
        [None, "when", "rate", "typed", "open"],
        [None, date(2024, 2, 1), 1.234, "1.200,5", True],
        [None, datetime(2024, 3, 2, 9, 30), 0.1 + 0.7, 1.234, False],
        [None, "2024/4/3", 1e-7, "7", True],
    ]
    assert read_table(make_workbook(Data=rows)).to_dict("list") == {
        "when": [pd.Timestamp(timestamp) for timestamp in ("2024-02-01", "2024-03-02 09:30", "2024-04-03")],
        "rate": [1.234, 0.1 + 0.7, 1e-7],
        "typed": [1200.5, 1.234, 7],
        "open": ["True", "False", "True"],
    }


def test_row_of_zeros_is_kept():
    assert read_table(make_workbook(Data=[*ROWS, [0, 0]]))["x"].tolist() == [1, 3, 0]


def test_sheet_is_selected_by_name_or_first_visible_table():
    data = make_workbook(
        Cover=[["Report"]], Hidden=[["h", "i"], [0, 0]], Data=ROWS, More=[["a", "b"], [5, 6]], Blank=[]
    )
    assert sheet_names(data) == ["Cover", "Data", "More", "Blank"]
    assert list(read_table(data)) == ["x", "y"]
    assert list(read_table(data, sheet="More")) == ["a", "b"]
    assert get_error_code(data, sheet="Blank") == "table.empty"
    assert get_error_code(data, sheet="Absent") == "table.no_such_sheet"


@pytest.mark.parametrize(
    "xml",
    [
        '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        '<row r="150000"><c r="ZZ150000"><v>1</v></c></row>',
        "<row><c s='0' r = 'xfd900000'><v>1</v></c></row>",
        '<row r="900000"><c><v>1</v></c></row>',
        "<row>" + "<c/>" * 2000 + "<c><v>1</v></c></row>",
    ],
    ids=range(5),
)
def test_distant_cell_raises_sheet_too_large(xml):
    assert get_error_code(create_patched_workbook(xml)) == "table.sheet_too_large"


def test_distant_style_only_cell_is_ignored():
    assert len(read_table(create_patched_workbook('<row r="1048576"><c r="XFD1048576" s="0"/></row>'))) == 2


def test_decompression_bomb_raises_input_error(monkeypatch):
    monkeypatch.setenv("FITSCOPE_MAX_TABLE_MB", "0.1")
    references = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(4, 200))
    for data in (
        create_patched_workbook(" " * 2_000_000),
        create_patched_workbook(references, f"<sst><si><t>{'a' * 30_000}</t></si></sst>"),
        create_patched_workbook("", '<sst uniqueCount="99999999999"></sst>'),
    ):
        assert get_error_code(data) == "table.uncompressed_too_large"


def test_other_zip_archive_raises_not_xlsx():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", "x,y\n1,2\n")
    assert get_error_code(file.getvalue()) == "table.not_xlsx"
