"""Lessons of a dataset group share their data, and nothing else."""

import random
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from core.board import protocol
from core.errors import InputError
from core.frontend import controls
from core.lessons import registry
from core.session.own_data import table_import
from core.session.own_data.table import File
from core.session.persistence import link, serialization, snapshot
from core.session.state import DATA_SETTINGS, GENERATOR_SETTINGS, LessonState
from core.session.workspace import Workspace
from core.text import translate
from tests.support.lessons import (
    EDITABLE_LESSONS,
    FakeClient,
    run_experiment,
    sample_setting_value,
    set_handles,
    toggle_pin,
)

UNDO, REDO = {"do": "undo"}, {"do": "redo"}
COMPARED_LESSONS = ["perceptron", "logistic", "neighbours", "network"]
TABLE = File(None, b"width,height,kind\n1,2,fig\n2,3,fig\n3,1,fig\n7,8,pear\n8,9,pear\n")


def get_controls(state):
    groups = controls.describe_sidebar(state, "en")
    return {control["name"]: control for group in groups for control in group["controls"]}


def get_own_settings(state):
    return {name: value for name, value in state.setting_values.items() if name not in DATA_SETTINGS}


@pytest.mark.parametrize("visited_before", [False, True])
@pytest.mark.parametrize("lesson", COMPARED_LESSONS)
def test_default_comparison_tile_opens_lesson_with_same_points(lesson, visited_before):
    client = FakeClient(lesson if visited_before else "compare")
    if visited_before:
        client.controller.set_setting("held_out", 0.5)
    client.navigate_to("compare")
    expected = client.state.point_set.id
    client.controller.prepare_linked_lesson(lesson)
    client.navigate_to(lesson)
    assert (client.state.point_set.id, get_controls(client.state)["example"]["value"]) == (expected, "moons")
    client.send_actions(UNDO, UNDO)
    assert client.state.point_set.id == expected
    assert not client.navigate_to("compare")["state"]["can_undo"]
    assert client.state.point_set.id == expected


def test_setting_change_preserves_default_example_of_other_lesson():
    client = FakeClient("logistic")
    client.controller.set_setting("degree", 3)
    assert not client.navigate_to("perceptron")["state"]["can_undo"]
    assert client.state.content_key == LessonState.get_default("perceptron").content_key


@pytest.mark.parametrize(
    "experiment", registry.get_lesson_class("logistic").experiments, ids=lambda experiment: experiment.name
)
def test_undo_from_other_lesson_reverts_entire_experiment(experiment):
    client = FakeClient("perceptron")
    client.add_point(22, 9)
    set_handles(client.controller, [(0, 1), (2, 3)])
    perceptron = client.state.content_key
    client.navigate_to("logistic")
    logistic = client.state.content_key
    run_experiment(client.controller, experiment)
    client.navigate_to("perceptron")
    client.send_actions(UNDO)
    assert client.state.content_key == perceptron
    client.navigate_to("logistic")
    assert client.state.content_key == logistic


def test_later_setting_survives_undo_of_experiment_from_other_lesson():
    client = FakeClient("logistic")
    run_experiment(client.controller, "rings")
    client.controller.set_setting("penalty", 10.0)
    client.navigate_to("perceptron")
    client.send_actions(UNDO)
    client.navigate_to("logistic")
    assert [client.state.setting_values[name] for name in ("example", "degree", "penalty")] == [
        "overlap",
        1,
        10,
    ]
    client.send_actions(UNDO)
    assert client.state.content_key == LessonState.get_default("logistic").content_key


def test_standardise_is_per_lesson_and_real_data_enables_it_in_all():
    client = FakeClient("logistic")
    client.add_point(22, 9)
    client.navigate_to("perceptron")
    assert not client.state.setting_values["standardise"]
    client.navigate_to("logistic")
    client.controller.set_setting("example", "penguins")
    client.navigate_to("perceptron")
    assert client.state.setting_values["standardise"]
    client.send_actions(UNDO)
    assert not client.state.setting_values["standardise"]


@pytest.mark.parametrize("through_link", [False, True])
@pytest.mark.parametrize("edit", ["clear", "add", "remove", "move"])
def test_edit_deselects_example_and_reselecting_restores_it(edit, through_link):
    client = FakeClient("perceptron")
    example = client.state.point_set
    reply = client.send_actions(
        {"do": edit, "index": 0, "at": example.xy[0].tolist(), "to": [1, 2], "label": 1}
    )
    if through_link:
        client = FakeClient("perceptron")
        serialization.open_saved_lesson(
            client.controller.workspace, link.decode_link(reply["links"]["address"])
        )
    edited, visible_controls = client.state, get_controls(client.state)
    assert visible_controls["example"]["value"] is None
    assert visible_controls["example"]["placeholder"] == translate("data.own_points")
    assert visible_controls.keys().isdisjoint(GENERATOR_SETTINGS)
    client.send_actions({"do": "set", "name": "noise", "value": 1.1})
    assert client.state is edited
    with pytest.raises(InputError) as error:
        edited.with_setting("size", 7)
    assert (error.value.code, error.value.values) == ("data.needs_example", {"name": "size"})
    client.send_actions({"do": "set", "name": "example", "value": "two_clouds"})
    assert client.state.point_set.id == example.id


def test_true_function_control_remains_after_edit():
    client = FakeClient("polynomial")
    client.add_point(1, 1)
    assert "truth" in get_controls(client.state)


def test_link_without_points_generates_example_from_settings():
    state = LessonState.get_default("kmeans").with_setting("size", 7)
    opened = serialization.open_saved_lesson(Workspace(), serialization.serialise_without_points(state))
    assert len(opened.state.point_set) == 7


def restore_snapshot(workspace):
    update = snapshot.SnapshotWriter().create_update(workspace, "", 0)
    return snapshot.restore_workspace(
        msgspec.json.decode(msgspec.json.encode(update), type=snapshot.Snapshot)
    )


def get_contents(states):
    """Return values that are comparable across a snapshot restore."""
    return {
        name: (state.content_key[:2], state.table and state.table.selection) for name, state in states.items()
    }


def peek_states(history, lessons):
    """Return the state that each of `lessons` would show, without changing `history`."""
    copies = {name: replace(history) for name in lessons}
    for name, copy in copies.items():
        copy.activate_lesson(name)
    return {name: copy.active_state for name, copy in copies.items()}


def assert_example_control_matches_points(state):
    values, points = state.setting_values, state.point_set.to_points()
    options = {"size": values["size"], "noise": values["noise"], "seed": values["sample"]}
    example = state.lesson_class.dataset_group.load_example(values["example"], **options)
    is_example = np.array_equal(points.xy, example.xy) and np.array_equal(points.label, example.label)
    assert get_controls(state)["example"]["value"] == (values["example"] if is_example else None)


def apply_random_change(controller, rng):
    state = controller.state
    match rng.choice(["edit", "edit", "setting", "setting", "setting", "experiment", "pin", "start", "open"]):
        case "edit":
            add = protocol.Add((rng.random(), rng.random()), 1)
            remove = protocol.Remove(0, tuple([0, 0, *state.point_set.xy[:1].ravel()][-2:]))
            for edit in rng.choices([add, remove, protocol.Clear()], [4, 2, 1], k=2):
                controller.record_state(controller.state.with_edits([edit]), f"gesture {add.at}")
        case "setting":
            visible_controls = controls.describe_group(state, state.setting_values, "en")["controls"]
            setting = state.lesson_class.get_all_settings()[rng.choice(visible_controls)["name"]]
            controller.set_setting(setting.name, sample_setting_value(setting, rng))
        case "experiment":
            run_experiment(controller, rng.choice(controller.lesson_class.experiments))
        case "pin":
            toggle_pin(controller)
        case "start":
            set_handles(controller, [(rng.random(), 1), (2, 3)])
        case "open" if rng.random() < 0.5:
            table_import.import_file(controller, TABLE)
        case "open":
            other = LessonState.get_default(state.lesson).with_setting("sample", rng.randrange(9))
            serialization.open_saved_lesson(controller.workspace, serialization.serialise_state(other))


@pytest.mark.parametrize("sequence_index", range(12))
@pytest.mark.parametrize("first_lesson", ["compare", "polynomial"])
def test_invariants_hold_over_random_action_sequences(first_lesson, sequence_index, fuzz_seed):
    rng, workspace = random.Random(f"{fuzz_seed} {sequence_index}"), Workspace()
    group = registry.get_lesson_class(first_lesson).dataset_group
    lessons, lesson = (
        [name for name in EDITABLE_LESSONS if registry.get_lesson_class(name).dataset_group is group],
        first_lesson,
    )
    for _ in range(100):
        controller = workspace.get_controller(lesson)
        history = controller.history
        before, previous_previews = history.states, peek_states(history, lessons)
        action = rng.choices(["change", "navigate", "undo", "redo", "tile", "restore"], [8, 6, 5, 3, 2, 1])[0]
        if action == "navigate":
            lesson = rng.choice(lessons)
            history.activate_lesson(lesson)
            assert get_contents(before).items() <= get_contents(history.states).items()
        elif action == "restore":
            workspace = restore_snapshot(workspace)
            assert get_contents(workspace.histories[group.name].states) == get_contents(before)
        elif action == "tile" and controller.prepare_linked_lesson(target := rng.choice(COMPARED_LESSONS)):
            assert controller.state.content_key == before[lesson].content_key
            assert workspace.get_controller(target).state.point_set.id == before[lesson].point_set.id
            lesson = target
        elif action in ("undo", "redo") and getattr(history, f"can_{action}"):
            getattr(controller, action)()
            after = get_contents(history.states)
            (controller.redo if action == "undo" else controller.undo)()
            assert get_contents(history.states) == get_contents(before)
            getattr(controller, action)()
            assert get_contents(history.states) == after
        elif action == "change":
            apply_random_change(controller, rng)
            after, previews = history.states, peek_states(history, lessons)
            is_shared = after[lesson].data_key != before[lesson].data_key
            for name in set(lessons) - {lesson}:
                previous, current = previous_previews[name], previews[name]
                assert (
                    current.data_key == after[lesson].data_key
                    if is_shared
                    else current.content_key == previous.content_key
                )
                if current.point_set.base.axis_names == previous.point_set.base.axis_names:
                    assert get_own_settings(current) == get_own_settings(previous)
            if after[lesson].content_key != before[lesson].content_key:
                other = workspace.get_controller(rng.choice(sorted(before)) if is_shared else lesson)
                other.undo()
                assert get_contents(history.states) == get_contents(before)
                other.redo()
                assert get_contents(history.states) == get_contents(after)
        assert_example_control_matches_points(workspace.get_controller(lesson).state)

    # Every change is in some lesson's history, whatever the order of the Undos.
    controllers = [workspace.get_controller(name) for name in lessons]
    while undoable := [controller for controller in controllers if controller.history.can_undo]:
        rng.choice(undoable).undo()
    for state in (controller.state for controller in controllers):
        assert get_own_settings(state) == get_own_settings(LessonState.get_default(state.lesson))
        assert (state.start, state.pin, state.table, state.shows_example) == (None, None, None, True)
