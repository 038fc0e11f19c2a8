import random
from dataclasses import replace

import numpy as np
import pytest

from core import splitting
from core.board.protocol import Add, Clear, Move, Remove
from core.session.own_data import table_import
from core.session.own_data.row_edits import apply_edits
from core.session.persistence import link, serialization
from core.session.workspace import Workspace
from tests.support.lessons import FakeClient, create_controller, get_points, replace_points
from tests.support.spreadsheets import make_workbook
from tests.support.uploads import download_points, parse_csv, upload_table

FRUIT = """width,height,weight,species,size
1,2,10.5,fig,small
2,3,20.5,fig,big
3,1,30.5,fig,small
7,8,40.5,pear,big
8,9,50.5,pear,small
5,6,60.5,plum,big
"""
FORTY_ROWS = "a,b,label\n" + "".join(f"{i / 2},{i % 7},{i % 2}\n" for i in range(40))
EDITED = [(1.5, 2, "fig"), (3, 1, "pear"), (7, 8, "pear"), (8, 9, "pear"), (5, 6, "plum"), (4, 4.5, "fig")]


def record_edits(controller, *edits):
    controller.record_state(controller.state.with_edits(edits))


def get_rows(controller):
    points = get_points(controller)
    return [(*xy, points.class_names[k]) for xy, k in zip(points.xy.tolist(), points.label, strict=True)]


def import_latest_table(controller):
    return table_import.import_from_state(controller, table_import.find_importable_state(controller))


@pytest.fixture
def client():
    """A client whose logistic lesson has one row moved, one deleted, one relabelled and one drawn."""
    client = FakeClient("logistic")
    upload_table(client.controller, FRUIT)
    record_edits(
        client.controller,
        Move(0, (1, 2), (1.5, 2)),
        Move(2, (3, 1), (3, 1), 1),
        Remove(1, (2, 3)),
        Add((4, 4.5), 0),
    )
    assert get_rows(client.controller) == EDITED
    return client


def test_edits_survive_axis_swap(client):
    table_import.set_selection(client.controller, "x", "height")
    assert get_rows(client.controller) == [(y, x, label) for x, y, label in EDITED]


def test_edits_survive_label_column_change(client):
    table_import.set_selection(client.controller, "label", "size")
    assert get_rows(client.controller) == [
        (1.5, 2, "small"),
        (3, 1, "small"),
        (7, 8, "big"),
        (8, 9, "small"),
        (5, 6, "big"),
    ]
    assert (
        apply_edits(
            table_import.get_parsed_table(client.controller, client.state.table), client.state.table
        ).incomplete_count
        == 1
    )
    table_import.set_selection(client.controller, "label", "species")
    assert get_rows(client.controller) == EDITED


def test_edits_survive_class_label_change(client):
    table_import.set_selection(client.controller, "class0", ["fig", "plum"])
    assert get_rows(client.controller) == [
        (x, y, "pear" if k == "pear" else "fig / plum") for x, y, k in EDITED
    ]
    table_import.set_selection(client.controller, "class0", ["plum"])
    assert get_rows(client.controller) == EDITED[1:5]


def test_edit_to_deselected_column_appears_in_download(client):
    table_import.set_selection(client.controller, "x", "weight")
    assert get_rows(client.controller)[:2] == [(10.5, 2, "fig"), (30.5, 1, "pear")]
    rows = parse_csv(download_points(client.controller))
    assert [(row["width"], row["species"], row["Remark"]) for row in (*rows[:3], rows[-1])] == [
        ("1.5", "fig", "edited"),
        ("2", "fig", "removed from the board"),
        ("3", "pear", "edited"),
        ("4", "fig", "drawn on the board"),
    ]


def test_edits_survive_invalid_selection_and_restart(client):
    table_import.set_selection(client.controller, "class2", [])
    table_import.set_selection(client.controller, "class1", [])
    assert not client.state.table.is_loaded
    record_edits(client.controller, Remove(2, (7, 8)))
    client.send_actions()
    client.restore_session()
    table_import.set_selection(client.controller, "class1", ["pear"])
    assert get_rows(client.controller) == [EDITED[index] for index in (0, 1, 3, 5)]
    client.controller.undo()
    assert not client.state.table.is_loaded


def test_added_class_survives_axis_swap(client):
    record_edits(client.controller, Add((9, 1), 3))
    table_import.set_selection(client.controller, "x", "height")
    assert get_rows(client.controller)[-1] == (1, 9, "D")
    assert parse_csv(download_points(client.controller))[-1]["species"] == "D"


def test_cleared_rows_stay_removed_after_selection_change(client):
    record_edits(client.controller, Clear())
    table_import.set_selection(client.controller, "x", "height")
    assert get_rows(client.controller) == []
    client.add_point(1, 2)
    table_import.set_selection(client.controller, "x", "width")
    assert get_rows(client.controller) == [(2, 1, "pear")]


@pytest.mark.parametrize("is_imported_first", [False, True])
def test_label_edit_survives_round_trip_through_kmeans(is_imported_first):
    logistic = create_controller("logistic")
    kmeans = logistic.workspace.get_controller("kmeans")
    upload_table(logistic, FRUIT)
    if is_imported_first:
        import_latest_table(kmeans)
    record_edits(logistic, Move(2, (3, 1), (3, 1), 1), Add((4, 4.5), 2))
    if not is_imported_first:
        import_latest_table(kmeans)
    record_edits(kmeans, Move(0, (1, 2), (1.5, 2)), Remove(1, (2, 3)))
    assert import_latest_table(logistic) == 0
    assert get_rows(logistic) == [*EDITED[:-1], (4, 4.5, "plum")]


def test_import_from_state_drops_undone_edit(client):
    kmeans = client.session.workspace.get_controller("kmeans")
    record_edits(client.controller, Remove(2, (7, 8)))
    import_latest_table(kmeans)
    client.controller.undo()
    import_latest_table(kmeans)
    assert get_points(kmeans).xy.tolist() == [[x, y] for x, y, _ in EDITED]


def test_edits_survive_header_row_and_sheet_change():
    controller = create_controller("line")
    rows = [[7, 8], [1.5, 2], [3.5, 5], [4.5, 9]]
    upload_table(controller, make_workbook(First=rows, Second=rows))
    record_edits(controller, Move(2, (3.5, 5), (3.5, 6)))
    table_import.set_option(controller, "sheet", "Second")
    assert get_points(controller).xy.tolist() == rows
    table_import.set_option(controller, "sheet", "First")
    table_import.set_option(controller, "header_row", 1)
    assert (get_points(controller).axis_names, get_points(controller).xy[:, 1].tolist()) == (
        ("7", "8"),
        [2, 6, 9],
    )


def test_axis_swap_keeps_edits_and_test_set_of_sampled_table():
    controller = create_controller("logistic")
    upload_table(controller, "a,b,label\n" + "".join(f"{i / 2},{i % 7},{i % 2}\n" for i in range(5000)))
    first, second = map(tuple, controller.state.point_set.xy[[10, 20]])
    record_edits(controller, Move(20, second, (second[0], -1)), Remove(10, first))
    previous = get_points(controller)
    table_import.set_selection(controller, "x", "b")
    np.testing.assert_array_equal(get_points(controller).xy, previous.xy[:, ::-1])
    np.testing.assert_array_equal(get_points(controller).get_test_mask(0.3), previous.get_test_mask(0.3))
    assert [-1, second[0]] in controller.state.point_set.xy.tolist()


@pytest.mark.parametrize("fraction", splitting.TEST_FRACTIONS)
def test_imported_table_holds_out_the_selected_fraction(fraction):
    controller = create_controller("logistic")
    upload_table(controller, FORTY_ROWS)
    assert get_points(controller).get_test_mask(fraction).sum() == round(40 * fraction)


@pytest.mark.parametrize("name", ["line", "kmeans", "logistic"])
def test_link_of_imported_table_omits_split_keys(name):
    controller = create_controller(name)
    upload_table(controller, FORTY_ROWS)
    assert serialization.serialise_state(controller.state).points.split_keys is None


def test_snapshot_and_lesson_file_keep_stored_split_keys_of_table():
    client = FakeClient("logistic")
    upload_table(client.controller, FORTY_ROWS)
    points = get_points(client.controller)
    expected = splitting.tickets(points.label)
    replace_points(client.controller, replace(points, split_keys_override=expected))
    saved = link.decode_file(link.encode_file(serialization.serialise_state(client.state)))
    client.restore_session()
    for controller in (client.controller, serialization.open_saved_lesson(Workspace(), saved)):
        np.testing.assert_array_equal(get_points(controller).split_keys, expected)


def test_random_edits_and_selections_match_reference_model(fuzz_seed):
    rng, client = random.Random(fuzz_seed), FakeClient("logistic")
    labels_by_column = {"p": ["no", "yes"], "q": ["big", "mid", "tiny"]}
    rows = [
        {name: rng.random() for name in "abc"} | {k: v[i % len(v)] for k, v in labels_by_column.items()}
        for i in range(20)
    ]
    upload_table(
        client.controller, "a,b,c,p,q\n" + "".join(",".join(map(str, row.values())) + "\n" for row in rows)
    )
    for _ in range(80):
        selection = table_import.get_parsed_table(client.controller, client.state.table).resolve_selection(
            client.state.table.selection, True
        )
        names, labels = (selection.x, selection.y, selection.label), labels_by_column[selection.label]
        visible_rows = [row for row in rows if all(name in row for name in names)]
        assert get_rows(client.controller) == [tuple(row[name] for name in names) for row in visible_rows]
        index, new_xy, label = (
            rng.randrange(len(visible_rows)),
            (rng.random(), rng.random()),
            rng.randrange(len(labels)),
        )
        old_xy, cells = (
            (visible_rows[index][selection.x], visible_rows[index][selection.y]),
            dict(zip(names, (*new_xy, labels[label]), strict=True)),
        )
        match rng.choice(["move", "add", "remove", "x", "y", "label", "restart"]):
            case "move":
                record_edits(client.controller, Move(index, old_xy, new_xy, label))
                visible_rows[index] |= cells
            case "add":
                record_edits(client.controller, Add(new_xy, label))
                rows.append(cells)
            case "remove" if len(visible_rows) > 5:
                record_edits(client.controller, Remove(index, old_xy))
                rows.remove(visible_rows[index])
            case "restart":
                client.restore_session()
            case "x" | "y" | "label" as name:
                table_import.set_selection(
                    client.controller, name, rng.choice("pq" if name == "label" else "abc")
                )
