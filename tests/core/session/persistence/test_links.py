import base64
import copy
import json
import random
import re
import zlib
from dataclasses import replace

import numpy as np
import pytest

from core.board.points import Points
from core.board.protocol import to_json
from core.board.synchronizer import ViewSynchronizer
from core.board.view import View
from core.errors import InputError
from core.session.persistence import link, serialization
from core.session.session import describe_board
from core.session.workspace import Workspace
from tests.support.lessons import (
    EDITABLE_LESSONS,
    LESSONS,
    FakeClient,
    create_controller,
    get_points,
    load_points,
    render_scene,
    replace_points,
    run_experiment,
    sample_setting_value,
    set_handles,
    toggle_pin,
)

ITERATION_COUNT = 60
REQUEST_OPTIONS = [{"probe": [1, 2]}, {"quiz_clicks": [[1, 2]]}]
EDGE_CASE_VALUES = [
    None,
    True,
    -1,
    0,
    2,
    10**30,
    0.5,
    1e100,
    -1e308,
    "",
    "../app",
    "home",
    "\ud800",
    [],
    [[]],
    [[0, 0]],
    {},
]


def open_link(text):
    return serialization.open_saved_lesson(Workspace(), link.decode_link(text))


def pack_bytes(content):
    return base64.urlsafe_b64encode(zlib.compress(content)).decode()


def get_rendered_run(controller):
    rendered = render_scene(controller.get_renderer("en"))
    return rendered["frames"], rendered["criterion"], rendered["stop_reason"]


def mutate_json(value, rng):
    """Return a copy of `value` with one element, at any depth, replaced or removed."""
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.08:
        return rng.choice(EDGE_CASE_VALUES)
    value = copy.copy(value)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = mutate_json(value[key], rng)
    return value


@pytest.mark.parametrize("name", LESSONS)
def test_link_round_trip_reproduces_run(name):
    rng, controller = random.Random(1), create_controller(name)
    toggle_pin(controller)
    for setting in controller.lesson_class.settings:
        controller.set_setting(setting.name, sample_setting_value(setting, rng))
    if handles := controller.get_renderer("en").get_handles():
        set_handles(controller, handles.positions)
    reopened = open_link(serialization.create_links(controller.state)["address"])
    assert reopened.state.setting_values == controller.state.setting_values
    assert get_rendered_run(reopened) == get_rendered_run(controller)


@pytest.mark.parametrize("name", EDITABLE_LESSONS)
def test_private_points_are_only_in_full_link(name):
    controller = create_controller(name)
    load_points(controller, replace(get_points(controller), axis_names=("salary", "age"), is_private=True))
    links = serialization.create_links(controller.state)
    assert link.decode_link(links["address"]).points is None
    assert open_link(links["address"]).notice.code == "share.without_points"
    assert get_points(open_link(links["full"])).axis_names == ("salary", "age")
    assert get_points(open_link(links["full"])).is_private


def test_points_too_large_for_link_round_trip_through_file():
    controller, xy = create_controller("perceptron"), np.random.default_rng(0).normal(size=(200_000, 2))
    load_points(
        controller, Points(xy, np.arange(len(xy)) % 2, View.from_points(xy), ("a", "b"), is_private=True)
    )
    assert not serialization.create_links(controller.state)["full"]
    reopened = serialization.open_saved_lesson(
        Workspace(), link.decode_file(link.encode_file(serialization.serialise_state(controller.state)))
    )
    assert np.array_equal(get_points(reopened).xy, xy)


def test_maximum_board_points_fit_in_link():
    controller, xy = (
        create_controller("perceptron"),
        np.random.default_rng(0).uniform(-30, 30, (2000, 2)).round(4),
    )
    replace_points(controller, Points(xy, np.arange(len(xy)) % 2, View.from_points(xy)))
    assert np.array_equal(
        get_points(open_link(serialization.create_links(controller.state)["address"])).xy, xy
    )


def test_file_with_bom_and_crlf_decodes():
    content = link.encode_file(serialization.serialise_state(create_controller("perceptron").state))
    edited = json.dumps(json.loads(content), indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    assert link.decode_file(edited) == link.decode_file(content)


@pytest.mark.parametrize("name", LESSONS)
def test_file_with_integers_for_floats_reproduces_run(name):
    controller = create_controller(name)
    edited = re.sub(
        rb"(?<=\d)\.0(?=[],}])", b"", link.encode_file(serialization.serialise_state(controller.state))
    )
    assert get_rendered_run(
        serialization.open_saved_lesson(Workspace(), link.decode_file(edited))
    ) == get_rendered_run(controller)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "damaged_link"),
        ("日本語", "damaged_link"),
        (pack_bytes(b" " * 10**8), "damaged_link"),
        (pack_bytes(b"[" * 100_000), "damaged_link"),
        (pack_bytes(b'{"version": 1}'), "damaged_link"),
        (pack_bytes(b'{"version": 99}'), "newer_version"),
    ],
    ids=["empty", "not base64", "unpacks to 100 MB", "nested", "incomplete", "newer"],
)
def test_invalid_link_raises_input_error(text, code):
    with pytest.raises(InputError) as error:
        open_link(text)
    assert error.value.code == f"share.{code}"


def test_truncated_link_raises_input_error():
    text = serialization.create_links(create_controller("perceptron").state)["address"]
    for length in range(len(text) - 1):
        with pytest.raises(InputError) as error:
            open_link(text[:length])
        assert error.value.code == "share.damaged_link"


def test_lone_surrogate_in_file_raises_input_error():
    content = json.loads(link.encode_file(serialization.serialise_state(create_controller("line").state)))
    content["points"]["names"] = ["\ud800", "t"]
    with pytest.raises(InputError) as error:
        link.decode_file(json.dumps(content).encode())
    assert error.value.code == "share.damaged_file"


@pytest.mark.parametrize("name", LESSONS)
def test_mutated_file_opens_or_leaves_state_unchanged(name, fuzz_seed):
    rng, controller = random.Random(f"{name} {fuzz_seed}"), create_controller(name)
    toggle_pin(controller)
    valid = json.loads(link.encode_file(serialization.serialise_state(controller.state)))
    accepted_count = 0
    for _ in range(ITERATION_COUNT):
        previous = serialization.serialise_state(controller.state)
        try:
            reopened = serialization.open_saved_lesson(
                controller.workspace, link.decode_file(json.dumps(mutate_json(valid, rng)).encode())
            )
        except InputError:
            assert serialization.serialise_state(controller.state) == previous
        else:
            reply = describe_board(reopened, ViewSynchronizer(), "en")
            assert all(frame["caption"] for frame in json.loads(to_json(reply))["frames"].values())
            accepted_count += 1
    assert 0 < accepted_count < ITERATION_COUNT


@pytest.mark.parametrize("name", LESSONS)
def test_mutated_request_gets_valid_reply(name, fuzz_seed):
    rng, client = random.Random(f"{name} {fuzz_seed}"), FakeClient(name)
    default_bounds, accepted_count = (
        list(map(float, client.controller.get_renderer("en").axes.default_bounds)),
        0,
    )
    for request_index in range(ITERATION_COUNT):
        state = client.state
        position = [0, 0, *state.point_set.xy[:1].ravel().tolist()][-2:]
        actions = [
            {"do": "add", "at": [1, 2], "label": 1},
            {"do": "move", "index": 0, "at": position, "to": [3, 1]},
            {"do": "remove", "index": 0, "at": position},
            {"do": "start", "grips": [[0, 1], [2, 3]]},
            {"do": "pick", "at": [1, 1]},
            {"do": "undo"},
            {"do": "redo"},
            {"do": "step", "run": state.id, "step": 1},
            {"do": "look", "data": state.point_set.base_id, "view": default_bounds},
            {"do": "choose", "tool": "hand", "label": 0},
            {"do": "open", "link": serialization.create_links(state)["address"]},
        ]
        actions = [
            action | {"lesson": name, "n": client.session.applied_sequence + n}
            for n, action in enumerate(rng.sample(actions, 2), 1)
        ]
        message = {
            "renderer": client.controller.get_renderer("en").id,
            "view": default_bounds,
            "default_bounds": default_bounds,
            "index": 1,
            "frames": [0, 2],
        }
        message = mutate_json(message | {"actions": actions} | rng.choice(REQUEST_OPTIONS), rng)
        reply = client.send_request(
            **(message if isinstance(message, dict) else {}) | {"id": str(request_index)}
        )
        assert reply["ack"] == str(request_index)
        assert reply["frames"][str(reply["index"])]["caption"]
        accepted_count += not reply["rejected"]
    assert 0 < accepted_count < ITERATION_COUNT


@pytest.mark.parametrize("name", LESSONS)
def test_mutated_snapshot_restores_usable_lesson(name, fuzz_seed):
    rng, client = random.Random(f"{name} {fuzz_seed}"), FakeClient(name)
    toggle_pin(client.controller)
    client.add_point(1, 2)
    valid = client.snapshot
    for _ in range(ITERATION_COUNT // 2):
        chunk_id = rng.choice(sorted(valid["pieces"]))
        chunk = pack_bytes(
            json.dumps(mutate_json(json.loads(link.unpack_json(valid["pieces"][chunk_id])), rng)).encode()
        )
        client.snapshot = rng.choice(
            [valid | {"pieces": valid["pieces"] | {chunk_id: chunk}}, mutate_json(valid, rng)]
        )
        client.restore_session(plain_address=True)
        reply = client.send_actions({"do": "undo"})
        assert reply["frames"][str(reply["index"])]["caption"]


def test_link_restores_step_view_tool_and_experiment():
    controller = create_controller("kmeans")
    run_experiment(controller, "empty")
    controller.update_state(step=2, view=View(-5, 5, -4, 4), tool="predict")
    reopened = open_link(serialization.create_links(controller.state)["address"]).state
    assert (reopened.step, reopened.view, reopened.tool, reopened.open_experiment) == (
        2,
        (-5, 5, -4, 4),
        "predict",
        "empty",
    )


def test_link_stores_points_of_pinned_run():
    client = FakeClient("perceptron")
    toggle_pin(client.controller)
    reopened = open_link(client.add_point(22, 9)["links"]["address"]).get_lesson("en")
    assert (len(reopened.points), len(reopened.pinned.points)) == (41, 40)


def test_too_many_classes_decode_but_raise_on_open():
    content = json.loads(
        link.encode_file(serialization.serialise_state(create_controller("perceptron").state))
    )
    content["points"]["label"][0], content["points"]["classes"] = 6, list("abcdefg")
    saved = link.decode_file(json.dumps(content).encode())
    assert (saved.points.label[0], saved.points.classes) == (6, tuple("abcdefg"))
    with pytest.raises(InputError) as error:
        serialization.open_saved_lesson(Workspace(), saved)
    assert error.value.code == "share.too_many_classes"
