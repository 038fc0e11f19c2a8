import calendar
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from core import sales
from core.errors import InputError
from core.tables import count_labels, extract_points, guess_columns, notes, read_table
from tests.support.spreadsheets import make_workbook

PUPILS = [f"Pupil {index},{index + 1},{40 + 5 * index}" for index in range(10)]
MONTHS = list(calendar.month_abbr)[1:]
LOS_ANGELES = "America/Los_Angeles"


def read_lines(*lines, **options):
    return read_table("\n".join(lines).encode(), **options)


def get_error(function, *arguments, **options):
    with pytest.raises(InputError) as exc_info:
        function(*arguments, **options)
    assert exc_info.value.sentence("ja") != str(exc_info.value)
    return exc_info.value


@pytest.mark.parametrize("row", ["Zed,TBD,TBC", "Zed,later,unknown", "Zed,off sick,not marked", "Zed,?,TBA"])
@pytest.mark.parametrize("title", [[], ["Class 3", ""]])
def test_first_row_of_placeholders_is_data(row, title):
    table = read_lines(*title, "Name,Hours,Score", row, *PUPILS, leave_out=["Hours", "Score"])
    assert (list(table), table["Name"][0], len(table)) == (["Name", "Hours", "Score"], "Zed", 11)
    assert extract_points(table, "Hours", "Score").y.values.tolist() == [*range(40, 90, 5)]


def test_placeholder_row_is_not_header_of_headerless_table():
    table = read_lines("Zed,TBD,TBC", *PUPILS)
    assert (list(table), table["A"][0], table["B"].sum()) == (["A", "B", "C"], "Zed", 55)


@pytest.mark.parametrize("preamble", [",Term 1,Term 1", "Teacher,Ms Abe", "Who,Results,Results"])
def test_group_headings_and_preamble_are_not_the_header(preamble):
    assert list(read_lines(preamble, "Name,Hours,Score", *PUPILS)) == ["Name", "Hours", "Score"]


def test_short_text_row_is_units_unless_it_has_a_name():
    table = read_lines("Name,Time,Score", ",seconds,marks", *PUPILS)
    assert (len(table), extract_points(table, "Time", "Score").x.title) == (10, "Time (seconds)")
    table = read_lines("Name,Time,Score,Note", "Zed,later,unknown,", *(f"{row},ok" for row in PUPILS))
    assert (len(table), table["Name"][0]) == (11, "Zed")


def test_header_row_option_overrides_detection():
    lines = ["Marks,", "", "7,8", "1,2", "3,4"]
    assert read_lines(*lines).to_dict("list") == {"A": [7, 1, 3], "B": [8, 2, 4]}
    assert read_lines(*lines, header_row=3).to_dict("list") == {"7": [1, 3], "8": [2, 4]}
    assert read_lines("a,2023,2024", "b,1,2", header_row=0)["B"].tolist() == [2023, 1]
    workbook = make_workbook(Data=[[], ["Marks"], [], [7, 8], [1, 2]])
    assert read_table(workbook, header_row=4).to_dict("list") == {"7": [1], "8": [2]}


@pytest.mark.parametrize(
    ("header_row", "code"),
    [
        (2, "table.empty_header_row"),
        (9, "table.empty_header_row"),
        (4, "table.no_rows"),
        (-1, "fit.integer_minimum"),
    ],
)
def test_unusable_header_row_raises_input_error(header_row, code):
    assert get_error(read_lines, "x,y", "", "1,2", "3,4", header_row=header_row).code == code


@pytest.mark.parametrize("name", ["Suma", "Lee Sum", "Sum", "Mean", "Anna Summe", "Total Recall", "会計"])
@pytest.mark.parametrize("index", [0, 1, 5, 10])
def test_name_matching_summary_keyword_is_kept(name, index):
    rows = [*PUPILS[:index], f"{name},3,61", *PUPILS[index:]]
    assert read_lines("Name,Hours,Score", *rows)["Name"][index] == name


@pytest.mark.parametrize("total", ["Suma,55,625", "Sum,55,625", "Mean,5.5,62.5", "Total,50,600"])
def test_final_summary_row_is_skipped(total):
    assert len(read_lines("Name,Hours,Score", *PUPILS, total)) == 10


def test_total_that_includes_a_pupil_called_suma_is_skipped():
    rows = [*PUPILS[:2], "Suma,3,61", *PUPILS[2:5], "Total,18,311", *PUPILS[5:]]
    names = read_lines("Name,Hours,Score", *rows)["Name"].tolist()
    assert (len(names), "Suma" in names) == (11, True)


@pytest.mark.parametrize("row_count", [6, 12, 3000])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Temp °C,Takings", "{0},£{0}.50"),
        ("Temperature (°C),Sales (£)", "{0},{0}"),
        ("Temp,Takings", "{0}°C,£{0}.50"),
        ("Day,Temp,Takings", "{0},{0}°C,£{0}"),
    ],
)
def test_degree_and_pound_signs_survive_windows_1252(header, row, row_count):
    text = "\r\n".join([header, *map(row.format, range(row_count))]) + "\r\n"
    table = read_table(text.encode("cp1252"))
    assert table.equals(read_table(text.encode()))
    assert notes(table)[0].code == "table.legacy_encoding"


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "UTF-8"), ("cp949", "Windows-949")])
def test_decoding_failure_names_the_encoding(encoding, name):
    error = get_error(read_table, b"x,y\n1,\xa32\n", encoding=encoding)
    assert (error.code, error.values) == ("table.undecodable", {"encoding": name, "byte": 7})


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("M F m f", {"M": 2, "F": 2}),
        ("OK ok Ok NG ng OK", {"OK": 4, "ng": 2}),
        ("y Y y n N. n", {"y": 3, "n": 3}),
        ("AaBb aabb AaBb", {"AaBb": 2, "aabb": 1}),
    ],
)
def test_labels_that_differ_in_case_are_one_class_unless_they_are_genotypes(labels, expected):
    table = read_lines("x,label", *(f"{index},{label}" for index, label in enumerate(labels.split())))
    assert count_labels(table, "label") == expected


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("Score %", "52%", "Score %"),
        ("Score", "52%", "Score (%)"),
        ("Weight kg", "5 kg", "Weight kg"),
        ("Weight", "5 g", "Weight (g)"),
        ("Price [$]", "$5", "Price [$]"),
    ],
)
def test_axis_title_includes_unit_once(heading, cell, expected):
    assert extract_points(read_lines(f"x,{heading}", f"1,{cell}"), "x", heading).y.title == expected


def test_excel_week_53_is_distinct_from_week_1():
    weeks = [f"2023-W{week}" for week in range(44, 54)] + [f"2024-W{week:02}" for week in range(1, 6)]
    dates = read_lines("Week,Sales", *(f"{week},100" for week in weeks))["Week"]
    assert dates.tolist() == pd.date_range(end="2024-01-29", periods=15, freq="7D").tolist()


def test_excel_weeks_parse_to_their_first_day():
    days = pd.date_range("2015-01-01", "2026-12-31")
    # WEEKNUM(day, 2) differs from %W only in giving the days before the first Monday the number 1.
    weeks = [
        f"{day.year}-W{int(f'{day:%W}') + (day.replace(month=1, day=1).weekday() > 0):02}" for day in days
    ]
    dates = read_lines("Week,Sales", *(f"{week},1" for week in weeks))["Week"]
    assert dates.tolist() == pd.Series(days).groupby(weeks).transform("min").tolist()


@pytest.mark.parametrize("year", range(2015, 2027))
def test_iso_weeks_match_the_standard_library(year):
    mondays = pd.date_range(f"{year}-12-01", periods=8, freq="W-MON")
    rows = (f"{monday:%G-W%V},1" for monday in mondays)
    assert read_lines("Week,Sales", *rows)["Week"].tolist() == mondays.tolist()


@pytest.mark.parametrize(
    ("corner", "years", "months"),
    [
        ("Month", ["2022", "2023", "2024"], MONTHS),
        ("", ["2022", "2023", "2024"], list(calendar.month_name)[1:]),
        ("Month", ["2024", "2023", "2022"], MONTHS),
        ("Month", ["Sales 2022", "Sales 2023", "Sales 2024"], [str(month) for month in range(1, 13)]),
        ("月", ["2022年", "2023年", "2024年"], [f"{month}月" for month in range(1, 13)]),
    ],
)
def test_cross_table_with_year_columns_is_stacked(corner, years, months):
    order = np.argsort(years)
    rows = [",".join([month, *map(str, 500 + 12 * order + index)]) for index, month in enumerate(months)]
    table = read_lines(",".join([corner, *years]), *rows)
    guess = guess_columns(table)
    series = sales.make_series(table[guess.x], table[guess.y])
    np.testing.assert_array_equal(series.to_original_type(series.x), np.datetime64("2022-01") + np.arange(36))
    assert series.t.tolist() == [*range(500, 536)]
    assert "table.stacked" in [note.code for note in notes(table)]


def test_cross_table_with_month_columns_is_stacked_without_totals():
    rows = [[2022 + year, *range(12 * year, 12 * year + 12), 999] for year in range(2)]
    table = read_table(make_workbook(Data=[["Year", *MONTHS, "Total"], *rows])).sort_values("Date")
    assert table["Date"].tolist() == pd.date_range("2022-01", periods=24, freq="MS").tolist()
    assert table["Value"].tolist() == [*range(24)]


def test_cross_table_skips_its_title_subtotals_and_empty_months():
    rows = [
        f"{month},£{100 + index}.50,{f'£{112 + index}.50' * (index < 5)}"
        for index, month in enumerate(MONTHS)
    ]
    lines = ["Takings", "", "Month,2023,2024", *rows[:3], "Q1,£304.50,£340.50", *rows[3:], "YTD,£9.00,£9.00"]
    points = extract_points(read_lines(*lines), "Date", "Value")
    assert (points.y.title, points.y.values.tolist()) == ("Value (£)", [100.5 + n for n in range(17)])


def test_cross_table_with_two_columns_a_year_raises_input_error():
    lines = ["Month,Sales 2023,Costs 2023,Sales 2024,Costs 2024", *(f"{month},5,3,6,4" for month in MONTHS)]
    assert get_error(read_lines, *lines).code == "table.repeated_years"


def test_financial_year_spans_two_calendar_years():
    rows = (f"{month},{index},{12 + index}" for index, month in enumerate(MONTHS[3:] + MONTHS[:3]))
    table = read_lines("Month,2022/23,2023/24", *rows)
    assert table["Date"].tolist() == pd.date_range("2022-04", periods=24, freq="MS").tolist()


@pytest.mark.parametrize(
    "lines", [("Name,2023,2024", "May,1,2", "Ann,3,4"), ("Year,Q1,Q2,Q3,Q4", "2024,1,2,3,4", "2024,5,6,7,8")]
)
def test_other_wide_tables_are_not_stacked(lines):
    assert list(read_lines(*lines)) == lines[0].split(",")


@pytest.mark.parametrize(
    ("heading", "date_format"),
    [
        ("Time", "%Y-%m-%dT%H:%M:%SZ"),
        ("Time", "%Y-%m-%d %H:%M %z"),
        ("Time", "%d %b %Y %H:%M UTC"),
        ("Created (UTC)", "%Y-%m-%d %H:%M"),
    ],
)
def test_timezone_converts_utc_as_zoneinfo_does(heading, date_format):
    timestamps = [datetime(2024, 3, 1, 2, tzinfo=UTC) + timedelta(hours=61 * index) for index in range(120)]
    table = read_lines(
        f"{heading},Sales",
        *(f"{timestamp:{date_format}},1" for timestamp in timestamps),
        timezone=LOS_ANGELES,
    )
    assert table[heading].tolist() == [
        timestamp.astimezone(ZoneInfo(LOS_ANGELES)).replace(tzinfo=None) for timestamp in timestamps
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-01-06T07:30+05:30", "2024-01-05 18:00"),
        ("2024-01-05T22:30-0330", "2024-01-05 18:00"),
        ("2024-01-06 02:00", "2024-01-06 02:00"),
        ("2024-01-06T00:00:00Z", "2024-01-06"),
    ],
)
def test_timezone_converts_offsets_but_not_local_times_or_dates(cell, expected):
    assert read_lines("Time,Sales", f"{cell},1", timezone=LOS_ANGELES)["Time"][0] == pd.Timestamp(expected)


@pytest.mark.parametrize("timezone", ["Los Angeles", "America", "../UTC", 5])
def test_unknown_timezone_raises_input_error(timezone):
    assert get_error(read_lines, "x,y", "1,2", timezone=timezone).code == "table.unknown_timezone"
