import csv
import io

import numpy as np
import pandas as pd
import pytest

from core import tables
from core.board.protocol import Add, Move, Remove
from core.errors import InputError
from core.export_csv import deduplicate_names
from core.session.own_data import table_import
from core.session.persistence import link, serialization
from core.session.workspace import Workspace
from tests.support.lessons import FakeClient, get_points
from tests.support.uploads import download_points, upload_table

FRUIT = "width,height,kind\n1,2,fig\n2,3,fig\n3,1,fig\n7,8,pear\n8,9,pear\n5,5,plum\n4,,fig\n"
UNSAFE_NAMES = [
    "<b>x</b>",
    "$x$",
    "[a](http://x)",
    "![](x)",
    ":red[x]",
    "=1+1",
    "{0}",
    "_index",
    "long " * 300,
]


@pytest.fixture
def controller():
    return Workspace().get_controller("perceptron")


def get_parsed(controller):
    return table_import.get_parsed_table(controller, controller.state.table)


def record_edits(controller, *edits):
    controller.record_state(controller.state.with_edits(edits))


def download_rows(controller):
    return list(csv.reader(io.StringIO(download_points(controller).decode("utf-8-sig"))))


def test_import_loads_points_and_counts_dropped_rows(controller):
    upload_table(controller, FRUIT)
    points = get_points(controller)
    assert (points.axis_names, points.is_private) == (("width", "height"), True)
    assert (points.classes, points.label.tolist()) == (("fig", "pear", "plum"), [0, 0, 0, 1, 1, 2])
    notes = {note.code: note.values["count"] for note in get_parsed(controller).get_points({}, True).notes}
    assert notes == {"table.dropped_missing": 1}


def test_import_selects_six_commonest_labels_and_counts_other_rows(controller):
    kinds = [kind for count, kind in enumerate("hgfedcba", 2) for _ in range(count)]
    upload_table(
        controller, "x,y,kind\n" + "".join(f"{i / 3},{i % 5 / 7},{kind}\n" for i, kind in enumerate(kinds))
    )
    assert get_points(controller).classes == tuple("abcdef")
    assert [note.values["count"] for note in get_parsed(controller).get_points({}, True).notes] == [2 + 3]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "table.empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "table.not_a_table"),
        (b"PK\x03\x04junk", "table.damaged_workbook"),
        ("a,b\nx,y\n", "table.no_number_columns"),
        ("a,b\n1,2\n3,4\n", "upload.no_label"),
    ],
)
def test_unusable_file_raises_input_error_and_keeps_previous_table(controller, content, code):
    upload_table(controller, FRUIT)
    previous = controller.state
    with pytest.raises(InputError) as exc_info:
        upload_table(controller, content)
    assert exc_info.value.code == code
    assert controller.state is previous
    assert len(get_parsed(controller).frame) == 7


def test_undo_reverts_column_selection_then_import(controller):
    previous = controller.state
    upload_table(controller, FRUIT)
    table_import.set_selection(controller, "x", "height")
    assert get_points(controller).axis_names == ("height", "width")
    controller.undo()
    assert get_points(controller).axis_names == ("width", "height")
    assert get_parsed(controller).resolve_selection(controller.state.table.selection, True).x == "width"
    controller.undo()
    assert controller.state.content_key == previous.content_key


def test_import_from_state_copies_edits(controller):
    upload_table(controller, FRUIT)
    record_edits(controller, Move(0, (1, 2), (1.5, 2)), Remove(1, (2, 3)), Add((4, 4), 1))
    edited = get_points(controller).xy.tolist()
    controller.set_setting("example", "xor")
    other_controller = controller.workspace.get_controller("kmeans")
    assert (
        table_import.import_from_state(other_controller, table_import.find_importable_state(other_controller))
        == 0
    )
    assert get_points(other_controller).xy.tolist() == edited
    assert not get_points(other_controller).label.any()
    assert table_import.find_importable_state(other_controller) is None


def test_import_from_state_restores_labels_and_omits_unlabelled_drawn_point(controller):
    other_controller = controller.workspace.get_controller("kmeans")
    upload_table(other_controller, FRUIT)
    record_edits(other_controller, Move(3, (7, 8), (7.5, 8)), Remove(0, (1, 2)), Add((4, 4), 0))
    assert table_import.import_from_state(controller, table_import.find_importable_state(controller)) == 1
    assert get_points(controller).xy.tolist() == [[2, 3], [3, 1], [7.5, 8], [8, 9], [5, 5]]
    assert get_points(controller).label.tolist() == [0, 0, 1, 1, 2]


def test_set_selection_moves_label_between_classes(controller):
    upload_table(controller, FRUIT)
    table_import.set_selection(controller, "class0", ["fig", "plum"])
    table_import.set_selection(controller, "class1", ["pear", "fig"])
    assert get_points(controller).classes == ("plum", "fig / pear")
    assert get_points(controller).label.tolist() == [1, 1, 1, 1, 1, 0]
    table_import.set_selection(controller, "class2", ["fig"])
    assert get_points(controller).classes == ("plum", "pear", "fig")
    table_import.set_selection(controller, "class0", [])
    assert get_points(controller).classes == ("pear", "fig")


def test_parsed_table_is_reused_across_selections_and_lessons(controller, monkeypatch):
    upload_table(controller, FRUIT)
    monkeypatch.delattr(tables, "read_table")
    table_import.set_selection(controller, "y", "width")
    other_controller = controller.workspace.get_controller("sales")
    table_import.import_from_state(other_controller, table_import.find_importable_state(other_controller))
    assert (get_points(other_controller).axis_names, len(get_points(other_controller))) == (
        ("height", "width"),
        6,
    )


@pytest.mark.parametrize(("day_first", "expected_date"), [(True, "2024-02-01"), (False, "2024-01-02")])
def test_ambiguous_table_loads_after_option_is_set(day_first, expected_date):
    controller = Workspace().get_controller("sales")
    previous = get_points(controller)
    upload_table(controller, "day,sold\n" + "".join(f"01/0{i}/2024,{i * i}\n" for i in range(1, 9)))
    assert list(get_parsed(controller).ambiguities) == ["day_first"]
    assert get_points(controller) is previous
    table_import.set_option(controller, "day_first", day_first)
    assert download_rows(controller)[2][:2] == [expected_date, "4"]


def test_import_joins_year_and_month_columns():
    controller = Workspace().get_controller("sales")
    upload_table(
        controller,
        "Year,Month,Sales\n" + "".join(f"{2020 + i // 12},{i % 12 + 1},{i * i}\n" for i in range(30)),
    )
    assert download_rows(controller)[14][:4] == ["2021", "2", "169", "2021-02-01"]


def test_import_skips_cover_sheet(controller):
    file = io.BytesIO()
    fruit = pd.read_csv(io.StringIO(FRUIT))
    with pd.ExcelWriter(file) as writer:
        pd.DataFrame({"Report": ["Fruit, by size"]}).to_excel(writer, sheet_name="Cover", index=False)
        fruit.to_excel(writer, sheet_name="All", index=False)
        fruit[1:].to_excel(writer, sheet_name="Some", index=False)
    upload_table(controller, file.getvalue())
    assert (controller.state.table.options["sheet"], len(get_points(controller))) == ("All", 6)
    table_import.set_option(controller, "sheet", "Some")
    assert len(get_points(controller)) == 5


@pytest.mark.parametrize("name", UNSAFE_NAMES, ids=lambda name: name[:12])
def test_unsafe_names_round_trip_and_are_escaped_in_download(controller, name):
    upload_table(controller, f"{name},f,Class\n1,2,{name}a\n2,3,{name}a\n7,8,{name}b\n8,9,{name}b\n")
    points = get_points(controller)
    assert points.axis_names[0][:12] == name[:12]
    assert len(set(points.classes)) == 2
    restored = serialization.open_saved_lesson(
        Workspace(), link.decode_file(link.encode_file(serialization.serialise_state(controller.state)))
    )
    assert (get_points(restored).axis_names, get_points(restored).classes) == (
        points.axis_names,
        points.classes,
    )
    header, *rows = download_rows(controller)
    assert len(set(header)) == len(header) == 6
    assert [row[-1].lstrip("'") for row in rows] == [points.classes[label] for label in points.label]
    assert not any(cell.startswith("=") for row in (header, *rows) for cell in row)


def test_download_appends_predictions_to_original_rows():
    controller = Workspace().get_controller("polynomial")
    controller.set_setting("degree", 1)
    upload_table(
        controller,
        "Class 3\nID,Name,Hours,Score\n007,A,1,10\n008,B,2,absent\n009,C,3,99\n010,D,4,40\n011,E,9,9\n",
    )
    assert not controller.state.table.is_loaded
    table_import.set_row_exclusion(controller, "Score", True)
    record_edits(controller, Move(1, (3, 99), (3, 30)), Remove(3, (9, 9)), Add((5, 50), 0))
    header, *rows = download_rows(controller)
    assert header == ["ID", "Name", "Hours", "Score", "Row in the file", "f", "residual", "Remark"]
    assert [[*row[:5], row[5] and round(float(row[5]), 6), row[7]] for row in rows] == [
        ["007", "A", "1", "10", "3", 10, ""],
        ["008", "B", "2", "absent", "4", "", "left out"],
        ["009", "C", "3", "30", "5", 30, "edited"],
        ["010", "D", "4", "40", "6", 40, ""],
        ["011", "E", "9", "9", "7", "", "removed from the board"],
        ["", "", "5", "50", "", 50, "drawn on the board"],
    ]


def test_download_of_large_edited_table_aligns_predictions_with_rows():
    controller = Workspace().get_controller("polynomial")
    controller.set_setting("degree", 1)
    upload_table(controller, "x,y\n" + "".join(f"{i},{'' if i == 7 else 2 * i}\n" for i in range(3000)))
    removed_xy = tuple(controller.state.point_set.xy[20])
    record_edits(controller, Add((0.5, 1), 0), Remove(20, removed_xy))
    rows = pd.DataFrame(download_rows(controller)[1:]).iloc[:, [0, 3]].replace("", "nan").to_numpy(float)
    assert rows[np.isnan(rows[:, 1]), 0].tolist() == [7, removed_xy[0]]
    assert np.nanmax(np.abs(2 * rows[:, 0] - rows[:, 1])) < 1e-6
    assert (len(rows), rows[-1, 0]) == (3001, 0.5)


def test_parser_options_survive_restart_and_can_be_undone():
    client = FakeClient("sales")
    rows = "".join(f"Jan {day:02},{'closed' if day == 7 else day * day}\n" for day in range(2, 12))
    upload_table(client.controller, f"x,£\n{rows}".encode("cp1252"))
    table_import.set_option(client.controller, "encoding", "cp1252")
    year = get_parsed(client.controller).ambiguities["year"].choices[1]
    table_import.set_option(client.controller, "year", year)
    table_import.set_row_exclusion(client.controller, "£", True)
    client.restore_session()
    assert (len(get_points(client.controller)), get_points(client.controller).axis_names) == (9, ("x", "£"))
    assert download_rows(client.controller)[1][:2] == [f"{year}-01-02", "4"]
    client.controller.undo()
    assert get_parsed(client.controller).type_options["leave_out"] == []


def test_deduplicate_names_avoids_existing_suffixes():
    assert deduplicate_names(["f", "f (2)", "f", "f"]) == ["f", "f (2)", "f (3)", "f (4)"]


def test_download_works_when_fit_fails():
    controller = Workspace().get_controller("sales")
    upload_table(controller, "when,sold\n2024-01-31 09:30,1\n2024-02-29 10:00,2\n")
    assert download_rows(controller) == [
        ["when", "sold", "Row in the file"],
        ["2024-01-31 09:30:00", "1", "2"],
        ["2024-02-29 10:00:00", "2", "3"],
    ]


def test_concurrent_cell_and_board_edits_are_both_applied(controller):
    upload_table(controller, FRUIT)
    record_edits(controller, Remove(0, (1, 2)), Add((4, 4), 1), Move(2, (3, 1), (3.5, 1), 1))
    assert get_points(controller).xy.tolist() == [[2, 3], [3.5, 1], [7, 8], [8, 9], [5, 5], [4, 4]]
    assert get_points(controller).label.tolist() == [0, 1, 1, 1, 2, 1]


def test_edit_of_sampled_table_changes_only_that_row(controller):
    upload_table(controller, "a,b,label\n" + "".join(f"{i / 2},{i % 7},{i % 2}\n" for i in range(5000)))
    previous = get_points(controller)
    x, y = controller.state.point_set.xy[10]
    record_edits(controller, Move(10, (x, y), (x, 3.5)))
    assert np.argwhere(get_points(controller).xy != previous.xy).tolist() == [[previous.shown[10], 1]]
