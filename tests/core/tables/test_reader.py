import io

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.tables import AmbiguousTable, notes, read_table, sheet_names
from core.utils.note import Note

EXPECTED_COLUMNS = {"x": [1.5, 2, 3.25], "y": [2.5, -4, 1200.5]}


def read_text(text, encoding="utf-8", **options):
    return read_table(text.encode(encoding), **options)


def read_column(*cells, heading="v", **options):
    rows = "".join(f"{i}\t{cell}\n" for i, cell in enumerate(cells))
    return read_text(f"n\t{heading}\n{rows}", **options)[heading]


def get_read_error(source, **options):
    with pytest.raises(InputError) as exc_info:
        read_table(source.encode() if isinstance(source, str) else source, **options)
    assert exc_info.value.sentence("ja") != str(exc_info.value)
    return exc_info.value


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,2.5\n2,-4\n3.25,1200.5",
        "x;y\r\n1,5;2,5\r\n2;-4\r\n3,25;1.200,5\r\n",
        "x\ty\r1.5\t2.5\r2\t−4\r3.25\t1\u202f200.5\r",
        "x   y\n  1.5   2.5 \n  2\t-4\n 3.25  1.2005e3\n",
        'x, y\n1.5, $2.50\n2, ($4.00)\n3.25, "$1,200.50"\n',
        "x;y\n1,5;2,50 €\n2;4,00 €-\n3,25;1 200,50 €\n",
        "x,y\n１．５,2.5\n2,▲4\n3.25,1'200.5\n",
        'x,y\n"1,5","2,5"\n2,-4\n"3,25","1200,5"\n',
        "sep=;\nx;y\n1.5;2.5\n2;-4\n3.25;1200.5\n",
        "x,y,\n1.5,2.5,\n,,\n  \n2,-4,\n3.25,1200.5,\n,,\n",
        "x,y\n1.5,2.5,\n2,-4,\n3.25,1200.5,\n",
        "Sales, 2024\n\nx;y\n1,5;2,5\n2;-4\n3,25;1200,5\n",
        "Exported,2024-01-01\nRows,3\n\nx,y\n1.5,2.5\n2,-4\n3.25,1200.5\n",
        "# made by a logger\n# version 2\nx y\n1.5 2.5\n2 -4\n3.25 1200.5\n",
        "# x y\n1.5 2.5\n2 -4\n3.25 1200.5\n",
        "Readings from the roof\nx y\n1.5 2.5\n2 -4\n3.25 1200.5\n",
        "Input,Output\nx,y\n1.5,2.5\n2,-4\n3.25,1200.5\n",
        "x,y\n(cm),(kg)\n1.5,2.5\n2,-4\n3.25,1200.5\n",
        "x,y\n1.5,2.5\n2,-4\n3.25,1200.5\nTotal,1199\n\nSource: the till\n",
        "x,y\n1.5,2.5\n\nx,y\n2,-4\n3.25,1200.5\n",
        "```csv\nx,y\n1.5,2.5\n2,-4\n3.25,1200.5\n```\n",
        "| x | y |\n|---|--:|\n| 1.5 | 2.5 |\n| 2 | -4 |\n| 3.25 | 1,200.5 |\n",
    ],
)
def test_format_variants_parse_to_same_table(text):
    assert read_text(text).to_dict("list") == EXPECTED_COLUMNS


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((encoding, "Größe") for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *((encoding, "売上") for encoding in ("utf-8", "utf-16", "cp932")),
        *(("cp1252", name) for name in ("température", "°C", "Sales (£)", "año", "Müller", "Preis €")),
        *(("cp932", name) for name in ("店舗", "身長", "データ")),
        *(("utf-8", name) for name in ("£", "Goë Mîfä", "город", "✅")),
    ],
)
@pytest.mark.parametrize("row_count", [2, 3000])
def test_encoding_is_detected(encoding, name, row_count):
    assert list(read_text(f"x,{name}\n" + "1,2\n" * row_count, encoding)) == ["x", name]


@pytest.mark.parametrize(
    ("encoding", "name", "header", "labels"),
    [
        ("gbk", "GBK", "日期,销售额,门店", ("广州", "成都")),
        ("cp950", "Big5", "日期,營業額,分店", ("台北", "高雄")),
        ("cp949", "Windows-949", "날짜,매출,지점", ("대구", "인천")),
        ("cp1251", "Windows-1251", "Дата,Выручка,Магазин", ("Омск", "Тверь")),
        ("cp1250", "Windows-1250", "Dzień,Sprzedaż,Sklep", ("Poznań", "Wrocław")),
        ("cp1254", "Windows-1254", "Gün,Satış,Mağaza", ("İzmir", "Muğla")),
        ("cp1253", "Windows-1253", "Ημέρα,Πωλήσεις,Πόλη", ("Αθήνα", "Πάτρα")),
    ],
)
@pytest.mark.parametrize("row_count", [4, 3000])
def test_code_page_is_detected_and_reported(encoding, name, header, labels, row_count):
    text = header + "\r\n" + "".join(f"{i},{7 * i},{labels[i % 2]}\r\n" for i in range(row_count))
    table = read_text(text, encoding)
    assert table.equals(read_text(text))
    assert notes(table) == [Note("table.legacy_encoding", {"encoding": name})]
    assert notes(read_text(text)) == []


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "£"), ("cp932", "店"), ("cp932", "ﾃｽﾄ")])
def test_encoding_option_overrides_detection(encoding, name):
    assert list(read_table(f"x,{name}\n1,2\n".encode(encoding), encoding=encoding)) == ["x", name]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_encoding_is_detected_from_last_line(encoding):
    assert (
        read_text("x,item\n" + "1,tea\n" * 50_000 + "2,Crème brûlée\n", encoding)["item"].iloc[-1]
        == "Crème brûlée"
    )


@pytest.mark.parametrize(
    ("rows", "expected_names"),
    [
        ("a,1,10|b,2,30|Subtotal,3,40|c,4,50|d,6,70|Subtotal,10,120|Total,13,160", "abcd"),
        ("a,1,10|b,2,30|Average,1.5,20|c,4,50|d,6,75|Average,5,62.5|e,1,1", "abcde"),
        ("a,1,10|b,2,30|North Total,,40|c,4,50|South Total,,50|Grand Total,,90", "abc"),
        ("a,1,10|b,2,30|Total,3,40|Class average,1.5,20|c,4,50|d,5,9", "abcd"),
        ("a,1,10|b,2,30|1月 合計,3,40|c,4,50|d,6,70|2月 合計,10,120|e,1,1", "abcde"),
        ("a,1,10|b,2,30|c,4,50|Average,2.33,30|Min,1,10|Max,4,50", "abc"),
        ("Total,7,90|a,1,10|b,2,30|c,4,50", "abc"),
        ("a,1,1|b,2,2|c,3,3|d,4,4|Class average,9,9|e,5,5|f,6,6|g,7,7", "abcdefg"),
        ("a,1,10|b,2,30|c,Q1 total,40|d,4,50", "abd"),
    ],
)
def test_summary_rows_are_skipped_and_counted(rows, expected_names):
    table = read_text("name,x,y\n" + rows.replace("|", "\n"))
    assert "".join(table["name"]) == expected_names
    assert notes(table)[0].values["count"] == rows.count("|") + 1 - len(expected_names)


@pytest.mark.parametrize(
    "labels",
    [
        "Partial Total Annular Total Partial Partial",
        "Poor Average Good Average Good Poor",
        "a b Total_Recall c d Max",
    ],
)
def test_label_matching_summary_keyword_is_kept(labels):
    rows = "".join(
        f"{label.replace('_', ' ')},{i * i + 13},{70 - 9 * i}\n" for i, label in enumerate(labels.split())
    )
    assert len(read_text(f"kind,x,y\n{rows}")) == 6


@pytest.mark.parametrize(
    "date_format",
    ["%b %d", "%d-%b", "%B %-d", "%a %-d %b", "%-m月%-d日", "%d/%m", "%m-%d", "%d.%m.", "%d.%m"],
)
@pytest.mark.parametrize(
    ("start", "count", "step"), [("2023-01-02", 20, 1), ("2023-11-20", 120, 1), ("2023-03-06", 60, 7)]
)
@pytest.mark.parametrize("order", [1, -1])
def test_yearless_dates_require_year_option(date_format, start, count, step, order):
    days = pd.date_range(start, periods=count, freq=f"{step}D")[::order]
    cells = [date_format.replace("%-d", str(day.day)).replace("%-m", str(day.month)) for day in days]
    cells = [day.strftime(cell) for day, cell in zip(days, cells, strict=True)]
    with pytest.raises(AmbiguousTable) as exc_info:
        read_column(*cells, heading="Date")
    assert (exc_info.value.code, exc_info.value.keyword) == ("table.ambiguous.year", "year")
    assert read_column(*cells, heading="Date", year=2023).tolist() == days.tolist()


def test_two_digit_years_are_ambiguous_only_if_they_could_be_days():
    assert read_column("Nov-23", "Dec-23", "Jan-24").dt.year.tolist() == [2023, 2023, 2024]
    with pytest.raises(AmbiguousTable) as exc_info:
        read_column("Jan-22", "Jan-23", "Jan-24")
    assert exc_info.value.choices[-1] is False
    assert read_column("Jan-22", "Jan-23", "Jan-24", year=False).dt.year.tolist() == [2022, 2023, 2024]
    assert get_read_error("d,y\nFeb 28,1\nFeb 29,2\n", year=2023).code == "table.no_leap_year"


@pytest.mark.parametrize("index", [0, 2, 4])
@pytest.mark.parametrize("word", ["absent", "closed"])
def test_leave_out_reads_invalid_cell_as_missing(word, index):
    text = "name,score\n" + "".join(f"p{i},{word if i == index else i}\n" for i in range(5))
    values = {"column": "score", "row": index + 2, "value": word, "count": 1}
    assert notes(read_text(text))[0] == Note("table.invalid_cells", values)
    table = read_text(text, leave_out=["score"])
    np.testing.assert_array_equal(table["score"], np.where(np.arange(5) == index, np.nan, np.arange(5)))
    assert notes(table)[0] == Note("table.read_as_missing", values)


def test_first_data_row_of_text_is_not_the_header():
    table = read_text("name,maths,art\na,did not sit,did not sit\nb,1,2\nc,3,4\nd,5,6\n", leave_out=["maths"])
    assert (list(table), table["maths"].sum()) == (["name", "maths", "art"], 9)


PROSE = (
    "Why shops forecast\n\nA shop has to order before it sells, and so it guesses. In 2019 ours failed.\n"
    'Since then, we have kept a "book" of takings, which helps, though not always.\n\nThat is all.\n'
)


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        PROSE * 50,
        PROSE.replace("\n", " ") * 100,
        "店は売る前に仕入れるので、予測が必要です。\n昨年は大きく外れました。\n",
        '[{"x": 1, "y": 2}, {"x": 3, "y": 4}]',
        '{\n  "x": [1, 2],\n  "y": [3, 4]\n}',
        '{"x":1,"y":2}\n{"x":3,"y":4}\n',
        "[[1, 2],\n [3, 4]]",
        "<!DOCTYPE html>\n<p>1,2</p>",
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_prose_json_and_html_raise_not_a_table(text):
    assert get_read_error(text).code == "table.not_a_table"


def test_size_limit_uses_decimal_megabytes():
    error = get_read_error(b" " * 20_000_001)
    assert (error.code, error.values) == ("table.too_large", {"megabytes": 20})


def test_invalid_decimal_option_is_named_in_error():
    error = get_read_error("x,y\n1,2\n", decimal=";")
    assert (error.code, error.values) == ("table.invalid_decimal", {"value": ";"})


def test_read_table_accepts_paths_and_file_objects(tmp_path):
    text = "x,y\n1.5,2.5\n2,-4\n3.25,1200.5\n"
    (path := tmp_path / "t.csv").write_text(text)
    upload = io.BytesIO(text.encode())
    assert sheet_names(upload) == []
    for source in (path, str(path), upload, upload, io.StringIO(text)):
        assert read_table(source).to_dict("list") == EXPECTED_COLUMNS
    assert get_read_error(tmp_path / "absent.csv").code == "table.cannot_open"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_encoded_lone_surrogate_raises_undecodable(encoding):
    data = "x,name\n1,a\ud800\n2,b\n".encode(encoding, "surrogatepass")
    assert get_read_error(data, encoding=encoding).code == "table.undecodable"


def test_lone_surrogates_in_text_stream_are_replaced():
    table = read_table(io.StringIO("x,na\ud800me\n1,a\udc00\n2,b\n"))
    assert table.to_dict("list") == {"x": [1, 2], "na?me": ["a?", "b"]}


def test_floats_round_trip_exactly():
    values = np.random.default_rng(0).normal(size=(300, 2)) * 10.0 ** np.arange(-150, 150)[:, None]
    assert np.array_equal(read_text(pd.DataFrame(values, columns=["x", "y"]).to_csv(index=False)), values)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.5,2.5\n2,-4\n", {"A": [1.5, 2], "B": [2.5, -4]}),
        ("1,5;2,5\n2,5;4,5\n", {"A": [1.5, 2.5], "B": [2.5, 4.5]}),
        ("x\n1,5\n2,5\n", {"x": [1.5, 2.5]}),
        ("x,y\n1,5\n2,5\n", {"x": [1, 2], "y": [5, 5]}),
        ("x,x,\n1,2,3\n", {"x": [1], "x (2)": [2], "C": [3]}),
        (",x\n0,5\n1,7\n", {"A": [0, 1], "x": [5, 7]}),
        ('"x" "y"\n"1" 5 6\n"2" 7 8\n', {"A": [1, 2], "x": [5, 7], "y": [6, 8]}),
        ("shop,2023,2024\na,5,6\nb,7,8\n", {"shop": ["a", "b"], "2023": [5, 7], "2024": [6, 8]}),
        ("x,infl,y,z,10\n1,2,3,4,5\n", {"x": [1], "infl": [2], "y": [3], "z": [4], "10": [5]}),
        ("a,b,1999,2000\np,q,5,6\n", {"a": ["p"], "b": ["q"], "1999": [5], "2000": [6]}),
        ("'x','y'\n1,2\n", {"x": [1], "y": [2]}),
        ("x,tags\n1,a;b\n2,c;d\n", {"x": [1, 2], "tags": ["a;b", "c;d"]}),
        (
            "grade,x\nAverage,1\nGood,2\nAverage,3\n",
            {"grade": ["Average", "Good", "Average"], "x": [1, 2, 3]},
        ),
        ("shop,x\na,1\nb,2\nTotal,3\n", {"shop": ["a", "b"], "x": [1, 2]}),
        ("about 1,2\n3,4\n5,6\n", {"A": ["about 1", "3", "5"], "B": [2, 4, 6]}),
    ],
)
def test_header_and_separator_are_detected(text, expected):
    assert read_text(text).to_dict("list") == expected


def test_skipped_rows_are_reported():
    table = read_text("Shop figures\n\nx,y\n1,2\n3,4\nTotal,6\n")
    assert notes(table) == [
        Note("table.skipped_above", {"count": 1}),
        Note("table.skipped_summaries", {"count": 1, "row": 6}),
    ]


def test_missing_markers_are_nan_among_numbers_and_text_among_labels():
    assert read_column("1", "", "NA", "n/a", "-", "#N/A", "#DIV/0!", "2").isna().sum() == 6
    assert list(read_column("NA", "EU", "None")) == ["NA", "EU", "None"]


def test_label_variants_are_merged_except_genotypes():
    assert set(read_column("SPAM", "Spam", "spam.", "Ｓｐａｍ", "Spam", "ham")) == {"Spam", "ham"}
    assert list(read_column("AA", "Aa", "aa")) == ["AA", "Aa", "aa"]


@pytest.mark.parametrize(
    "cells", [("$1", "$2", "€3"), ("10%", "20%", "0.3"), ("1", "2", "1,2,3"), ("1", "2", "(3")]
)
def test_column_with_invalid_cell_stays_text(cells):
    assert list(read_column(*cells)) == list(cells)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((cell, "2024-01-31") for cell in (
            "2024-01-31", "2024/1/31", "2024.01.31", "31/01/2024", "1/31/2024", "31.01.2024", "31.1.24",
            "1/31/24", "31 Jan 2024", "31-JAN-24", "January 31st, 2024", "Wed, 31 Jan 2024",
            "31. Januar 2024",
            "2024年1月31日(水)", "２０２４／１／３１", "令和6年1月31日", "R6.1.31",
        )),
        *((cell, "2024-04-01") for cell in (
            "2024-04", "2024/4", "04/2024", "Apr 2024", "Apr-24", "2024 April", "2024年4月", "2024M04",
            "2024Q2", "Q2 2024", "2024-W14",
        )),
        ("1/31/2024 12:05 AM", "2024-01-31 00:05"),
        ("2024-01-31T13:05:07.5+09:00", "2024-01-31 13:05:07.5"),
        ("2021-W01", "2021-01-04"),
        ("2020-W01", "2019-12-30"),
    ],
)  # fmt: skip
def test_date_formats_are_parsed(cell, expected):
    assert read_column(cell, "", cell).tolist() == [pd.Timestamp(expected), pd.NaT, pd.Timestamp(expected)]


@pytest.mark.parametrize("cell", ["20240401", "202404", "2024.04", "04.2024", "45383"])
def test_numeric_date_requires_date_heading(cell):
    assert read_column(cell, heading="Date")[0] == pd.Timestamp("2024-04-01")
    assert read_column(cell, heading="sales")[0] == float(cell)


def test_invalid_date_is_reported():
    table = read_text("d,y\n2024-01-31,1\n2024-02-30,2\n2024-03-31,3\n")
    values = {"column": "d", "row": 3, "value": "2024-02-30", "count": 1}
    assert notes(table)[0] == Note("table.invalid_cells", values)


@pytest.mark.parametrize(
    ("cells", "keyword", "expected"),
    [
        (("01/02/2024", "03/02/2024"), "day_first", [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-01-02")]),
        (("24/01/15", "24/02/03"), "day_first", [pd.Timestamp("2015-01-24"), pd.Timestamp("2024-01-15")]),
        (("1.234", "980"), "decimal", [1.234, 1234]),
        (("1,234", "980"), "decimal", [1234, 1.234]),
    ],
)
def test_ambiguous_format_raises_with_choices(cells, keyword, expected):
    with pytest.raises(AmbiguousTable) as exc_info:
        read_column(*cells)
    error = exc_info.value
    assert (error.code, error.keyword) == (f"table.ambiguous.{keyword}", keyword)
    assert error.values == {"column": "v", "value": cells[0]}
    assert [read_column(*cells, **{keyword: choice})[0] for choice in error.choices] == expected
    assert len({error.describe_choice(choice, "ja") for choice in error.choices}) == 2


def test_ambiguity_is_resolved_from_other_columns():
    assert read_text("x,y\n1.234,2.345\n")["x"][0] == 1.234
    assert read_text("x;y\n1.234;2,5\n")["x"][0] == 1234
    assert read_text("x\ty\n1.234\t0.125\n")["x"][0] == 1.234
    assert read_text("月\t売上\n1\t1,200\n")["売上"][0] == 1200
    assert read_text("a,b\n01/02/2024,01/13/2024\n")["a"][0] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("x,y\n", "no_rows"),
        ('x,y\n1,"2\n3,4\n', "unterminated_cell"),
        ("x,y\n1,980\n2,1,200\n3,700\n", "uneven_row"),
        ("x,y\n1,1,200\n2,1,350\n", "uneven_row"),
        ("x y z\n1 2 3\n4 6\n7 8 9\n", "uneven_row"),
        ("1," * 2000, "too_many_columns"),
        ("12," * 200_000, "too_many_columns"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not_text"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "legacy_workbook"),
        (b"PK\x03\x04junk", "damaged_workbook"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_malformed_file_raises_input_error(data, code):
    assert get_read_error(data).code == f"table.{code}"


def test_limits_follow_environment_variables(monkeypatch):
    monkeypatch.setenv("FITSCOPE_MAX_ROWS", "10")
    assert len(read_text("Title\nx,y\n" + "1,2\n" * 10 + ",\n" * 5000)) == 10
    for row_count in (11, 5000):
        assert get_read_error("x,y\n" + "1,2\n" * row_count).code == "table.too_many_rows"
    monkeypatch.setenv("FITSCOPE_MAX_TABLE_MB", "0.001")
    assert get_read_error("x,y\n" + "1,2\n" * 300).code == "table.too_large"
    assert get_read_error("1,2\n" * 8 + "1," * 100).code == "table.too_many_cells"
