import csv
import io

import numpy as np
import pytest

from core.errors import InputError
from core.export_csv import to_csv
from core.tables import ColumnGuess, count_labels, extract_points, guess_columns, read_table, with_joined_date
from core.utils.note import Note

BIRDS = "x,y,kind\n1,2,b\n2,,b\n3,4,c\n4,5,\n5,6,a\n6,7,c\n7,8,b\n"


def read_text(text):
    return read_table(io.StringIO(text))


def get_error(function, *arguments, **options):
    with pytest.raises(InputError) as exc_info:
        function(*arguments, **options)
    return exc_info.value


def create_table(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return read_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def test_guess_columns_ranks_candidates():
    a, b = np.random.default_rng(0).normal(size=(2, 30))
    row_numbers, days, binary = range(1, 31), np.datetime64("2024-01-01") + np.arange(30), [0, 1] * 15
    names = [f"p{i}" for i in row_numbers]
    assert guess_columns(
        create_table(n=row_numbers, customer_id=range(500, 560, 2), a=a, b=b)
    ) == ColumnGuess("a", "b", None)
    assert guess_columns(create_table(cost=a, sales=b, when=days)) == ColumnGuess("when", "sales", None)
    assert guess_columns(create_table(a=a, n=row_numbers)) == ColumnGuess("n", "a", None)
    assert guess_columns(create_table(x=row_numbers, y=a, z=b)) == ColumnGuess("x", "y", None)
    assert guess_columns(create_table(name=names, flag=binary, a=a, b=b), True) == ColumnGuess(
        "a", "b", "flag"
    )
    assert (
        guess_columns(create_table(species=list("pqr") * 10, a=a, b=b, sex=list("fm") * 15), True).label
        == "species"
    )
    assert guess_columns(create_table(a=a, b=binary), True).label is None
    assert guess_columns(create_table(a=a, b=b, c=a + b), True).label is None
    error = get_error(guess_columns, create_table(name=names, a=a))
    assert (error.code, error.values) == ("table.too_few_number_columns", {"count": 1})


@pytest.mark.parametrize(
    "headings",
    [
        "Orders,Sales tax,*Net sales",
        "Cost of sales,Sales target,*Sales",
        "VAT on sales,Orders,*Sales excl. VAT",
        "Tax,Discounts,*Income",
        "Receipt,Qty,*Total",
        "Tax amount,Unit price,*Amount",
        "売上原価,消費税,*税抜売上",
    ],
)
def test_guess_columns_prefers_sales_to_auxiliary_amounts(headings):
    rows = "".join(
        f"2024-{month:02},{30 + month},{80 + month}.5,{1000 + 13 * month}\n" for month in range(1, 13)
    )
    assert guess_columns(read_text(f"Month,{headings.replace('*', '')}\n{rows}")).y == headings.split("*")[1]


@pytest.mark.parametrize(
    ("heading", "cell"), [("Month", "4"), ("Month", "Apr"), ("Quarter", "Q2"), ("月", "4月")]
)
def test_with_joined_date_combines_date_parts(heading, cell):
    joined = with_joined_date(read_text(f"Year,{heading},n\n1970,{cell},5\n,{cell},6\n1971,{cell},8\n"))
    guess = guess_columns(joined)
    assert guess == ColumnGuess(f"Year + {heading}", "n", None)
    assert extract_points(joined, guess.x, guess.y).xy.tolist() == [[90, 5], [455, 8]]
    assert list(with_joined_date(read_text(BIRDS))) == ["x", "y", "kind"]


def test_extract_points_converts_dates_and_adds_units_to_titles():
    points = extract_points(read_text("d,price\n1970-01-02,$5\n,$6\n1970-01-03 12:00,$7\n"), "d", "price")
    assert points.xy.tolist() == [[1, 5], [2.5, 7]]
    assert (points.x.is_date, points.y.is_date, points.y.title) == (True, False, "price ($)")
    assert points.notes[0] == Note("table.dropped_missing", {"count": 1})


def test_extract_points_defaults_to_two_commonest_labels():
    points = extract_points(read_text(BIRDS), "x", "y", "kind")
    assert count_labels(read_text(BIRDS), "kind") == {"b": 3, "c": 2, "a": 1}
    assert (points.label_names, points.labels.tolist()) == (("b", "c"), [0, 1, 1, 0])
    assert (points.rows.tolist(), points.missing_count, points.unselected_count) == ([0, 2, 5, 6], 2, 1)


def test_extract_points_with_positive_labels_is_one_versus_rest():
    points = extract_points(read_text(BIRDS), "x", "y", "kind", positive=["a"])
    assert (points.label_names, points.labels.tolist()) == (("b / c", "a"), [0, 0, 1, 0, 0])
    error = get_error(extract_points, read_text(BIRDS), "x", "y", "kind", positive=["a"], negative=["a", "b"])
    assert error.code == "table.invalid_classes"


def test_extract_points_accepts_numeric_labels():
    points = extract_points(read_text("x,y,t\n1,2,1\n3,4,-1\n5,6,1\n"), "x", "y", "t")
    assert (points.label_names, points.labels.tolist()) == (("-1", "1"), [1, 0, 1])


@pytest.mark.parametrize(
    ("cell", "code", "values"),
    [
        ("inf", "table.value_too_large", {"value": np.inf, "maximum": 1e15}),
        ("-1e200", "table.value_too_large", {"value": -1e200, "maximum": 1e15}),
        ("about 5", "table.invalid_cells", {"value": "about 5", "row": 3, "count": 1}),
    ],
)
def test_extract_points_reports_invalid_value(cell, code, values):
    error = get_error(extract_points, read_text(f"x,y\n1,2\n2,{cell}\n3,4\n"), "x", "y")
    assert (error.code, error.values) == (code, {"column": "y", **values})


def test_to_csv_escapes_formulas_and_preserves_numbers():
    labels = ["=1+1", "-2+3", " @SUM(A1)", "a;=1", "-1", 'x,"y"', None]
    data = to_csv({"=name": labels, "売上": [-1.5, 0.1 + 0.2, np.nan, 1, 2, 3, 4]})
    assert data.startswith(b"\xef\xbb\xbf")
    names, numbers = zip(*csv.reader(io.StringIO(data.decode("utf-8-sig"))), strict=True)
    assert names == ("'=name", "'=1+1", "'-2+3", "' @SUM(A1)", "a;'=1", "-1", 'x,"y"', "")
    assert numbers[:4] == ("売上", "-1.5", "0.30000000000000004", "")


def test_to_csv_replaces_lone_surrogates():
    assert to_csv({"na\ud800me": ["a\udc00"]}).decode("utf-8-sig").split() == ["na?me", "a?"]


def test_to_csv_round_trips_through_read_table():
    days = np.array(["2024-01-31", "NaT", "2024-03-01"], dtype="datetime64[s]")
    columns = {"day": days, "moment": days + np.timedelta64(90, "s"), "y": np.array([1.234, -5, 1e-9])}
    assert b"2024-01-31,2024-01-31 00:01:30" in to_csv(columns)
    for name, column in read_table(to_csv(columns)).items():
        np.testing.assert_array_equal(column, columns[name])
