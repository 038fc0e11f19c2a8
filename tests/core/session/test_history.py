"""One Undo reverts any action, and the history survives navigation, reloads and server restarts."""

import gc
import random
from dataclasses import replace

import numpy as np
import pytest

from core.board.points import Points
from core.board.view import View
from core.frontend import controls
from core.lessons import registry
from core.session import history
from core.session.own_data import table_import
from core.session.own_data.table import File
from core.session.persistence import serialization, snapshot
from tests.support.lessons import (
    LESSONS,
    FakeClient,
    get_points,
    load_points,
    run_experiment,
    sample_setting_value,
    set_handles,
    toggle_pin,
)

SMALL_TABLE = File(None, b"width,height,kind\n1,2,fig\n2,3,fig\n3,1,fig\n7,8,pear\n8,9,pear\n")
UNDO, REDO = {"do": "undo"}, {"do": "redo"}


def create_large_table(row_count=50_000):
    lines = (f"{i / 2},{i % 7},{i % 2}\n" for i in range(row_count))
    return File("large.csv", ("a,b,label\n" + "".join(lines)).encode())


def get_content(state):
    """Return `state` without its view state, as comparable values."""
    table = state.table
    saved = serialization.serialise_state(
        replace(state, step=None, view=None, tool=None, presentation_controls=None)
    )
    return saved, table and (table.file.content, table.options, table.selection), state.text


ACTIONS = {
    "example": lambda controller: controller.set_setting("example", "penguins"),
    "setting": lambda controller: controller.set_setting("degree", 3),
    "experiment": lambda controller: run_experiment(controller, "xor"),
    "pin": toggle_pin,
    "start": lambda controller: set_handles(controller, [(0, 1), (2, 3)]),
    "table": lambda controller: table_import.import_file(controller, SMALL_TABLE),
    "link": lambda controller: controller.workspace.open_state(FakeClient("perceptron").state),
}


@pytest.mark.parametrize("action", ACTIONS)
def test_undo_reverts_action_after_navigation_and_restart(action):
    client = FakeClient("perceptron")
    client.add_point(22, 9)
    before = get_content(client.state)
    ACTIONS[action](client.controller)
    after = get_content(client.state)
    assert after != before
    client.navigate_to("kmeans")
    client.restore_session()
    assert client.navigate_to("perceptron")["state"]["can_undo"]
    assert get_content(client.state) == after
    client.send_actions(UNDO)
    assert get_content(client.state) == before
    client.restore_session()
    client.send_actions(REDO)
    assert get_content(client.state) == after


def test_gesture_is_one_undo_entry_and_view_changes_are_none():
    client = FakeClient("kmeans")
    for x in range(3):
        client.add_point(x, 0, gesture="spray")
    state = client.state
    client.send_actions(
        {"do": "step", "run": state.id, "step": 1},
        {"do": "look", "data": state.point_set.base_id, "view": [0, 1, 0, 1]},
        {"do": "choose", "tool": "probe", "label": 0},
    )
    reply = client.send_actions(UNDO)
    assert len(client.state.point_set) == len(state.point_set) - 3
    assert (reply["state"]["can_undo"], reply["state"]["tool"]) == (False, "probe")
    assert client.state.view == (0, 1, 0, 1)


def test_undo_skips_settings_of_other_lessons():
    client = FakeClient("perceptron")
    client.add_point(22, 9)
    client.controller.set_setting("rate", 10.0)
    client.navigate_to("logistic")
    assert not client.send_actions(UNDO)["state"]["can_undo"]
    assert len(client.state.point_set) == 40
    client.navigate_to("perceptron")
    assert (client.state.setting_values["rate"], len(client.state.point_set)) == (10, 40)
    client.send_actions(UNDO)
    assert (client.state.setting_values["rate"], len(client.state.point_set)) == (1, 40)


def test_resent_action_is_applied_once():
    client, action = (
        FakeClient("perceptron"),
        {"do": "add", "at": [1, 2], "label": 1, "lesson": "perceptron", "n": 1},
    )
    client.send_actions(action)
    client.send_actions(action)
    client.restore_session(actions=[action, action | {"n": 2}])
    assert len(client.state.point_set) == 42


def test_stale_step_and_viewport_actions_are_ignored():
    client = FakeClient("perceptron")
    previous = client.state
    client.controller.set_setting("example", "penguins")
    client.send_actions(
        {"do": "step", "run": previous.id, "step": 1},
        {"do": "look", "data": previous.point_set.base_id, "view": [0, 1, 0, 1]},
    )
    assert (client.state.step, client.state.view) == (None, None)


def test_presentation_mode_is_restored_only_with_its_link():
    client = FakeClient("perceptron")
    client.controller.update_state(presentation_controls=("tools",))
    client.restore_session()
    assert client.state.presentation_controls == ("tools",)
    client.restore_session(plain_address=True)
    assert client.state.presentation_controls is None


def test_editing_sampled_table_preserves_row_order_and_shares_base():
    client, xy = FakeClient("perceptron"), np.column_stack([np.arange(5000.0), np.zeros(5000)])
    load_points(client.controller, table := Points(xy.copy(), np.arange(5000) % 2, View.from_points(xy)))
    deleted, moved, *rest = table.shown.tolist()
    client.send_actions({"do": "remove", "index": 0, "at": [deleted, 0]})
    client.send_actions({"do": "move", "index": 0, "at": [moved, 0], "to": [moved, 7]})
    client.add_point(-1, 0)
    xy[moved, 1] = 7
    points = get_points(client.controller)
    assert np.array_equal(points.xy, np.vstack([np.delete(xy, deleted, axis=0), [-1, 0]]))
    assert points.xy[points.shown, 0].tolist() == [moved, *rest, -1]
    assert all(entry["perceptron"].point_set.base is table for entry in client.controller.history.past[1:])


def test_large_table_survives_reload_and_restart_reports_its_loss():
    client = FakeClient("logistic")
    client.add_point(22, 9)
    table_import.import_file(client.controller, create_large_table())
    client.add_point(3, 3)
    assert sum(map(len, client.snapshot["pieces"].values())) < 50_000

    old_session = client.session
    client.restore_session()
    assert (len(client.state.point_set), client.controller.notice) == (50_001, None)
    assert client.state.table.file.name == "large.csv"

    del old_session
    client.handler = None
    gc.collect()
    client.restore_session(plain_address=True)
    assert client.controller.notice.code == "share.lost_table"
    client.send_actions(UNDO)
    assert (len(client.state.point_set), client.controller.notice) == (61, None)


def test_history_and_snapshot_sizes_are_bounded(monkeypatch):
    monkeypatch.setattr(history, "MAX_ENTRIES", 20)
    monkeypatch.setattr(history, "MAX_RETAINED_BYTES", 700_000)
    monkeypatch.setattr(snapshot, "MAX_CHARACTERS", 10_000)
    client = FakeClient("line")
    for x in range(30):
        client.add_point(x / 3, 1)
    assert len(client.controller.history.past) == 20
    assert sum(map(len, client.snapshot["pieces"].values())) < 12_000
    client.restore_session()
    assert 0 < len(client.controller.history.past) < 20

    for seed in range(6):
        xy = np.random.default_rng(seed).normal(size=(10_000, 2))  # 320 kB with labels and tickets
        load_points(client.controller, Points(xy, np.zeros(len(xy), int), View.from_points(xy)))
    assert len(client.controller.history.past) == 2


def test_random_actions_undo_and_redo_across_restarts(fuzz_seed):
    rng, client = random.Random(fuzz_seed), FakeClient("line")
    for _ in range(120):
        client.navigate_to(rng.choice(LESSONS))
        controller, before = client.controller, client.state
        setting = rng.choice(list(controller.lesson_class.get_all_settings().values()))
        match rng.randrange(6):
            case 0 | 1:
                client.add_point(
                    *(before.point_set.base.default_bounds.centre + rng.random()).tolist(), rng.randrange(2)
                )
            case 2 if controls.describe_group(before, [setting.name], "en")["controls"]:
                controller.set_setting(setting.name, sample_setting_value(setting, rng))
            case 3:
                run_experiment(controller, rng.choice(controller.lesson_class.experiments))
            case 4:
                toggle_pin(controller)
            case 5 if controller.lesson_class.dataset_group.is_editable:
                table_import.import_file(controller, SMALL_TABLE)
        after = client.state
        if rng.random() < 0.2:
            client.restore_session()
        assert get_content(client.state) == get_content(after)
        if get_content(after) != get_content(before):
            client.send_actions(UNDO)
            assert get_content(client.state) == get_content(before)
            client.send_actions(REDO)
            assert get_content(client.state) == get_content(after)
    assert len(client.session.workspace.histories) == len(
        {registry.get_lesson_class(name).dataset_group.name for name in LESSONS}
    )
