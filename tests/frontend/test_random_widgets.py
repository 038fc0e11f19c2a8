"""Every control that a lesson's page describes, in its panels too, is changed in a random order."""

import random
from contextlib import suppress

import pytest

from core.errors import InputError
from core.lessons import registry
from tests.support.lessons import LESSONS, FakeClient, sample_setting_value
from tests.support.uploads import upload_table

CHANGE_COUNT = 40
TEXTS = [
    "",
    " ",
    "#f00, #00ff0080",
    "x,y\n1,2\n3,5\n4,4",
    "a;b;c\n1,5;2;yes\n3;4;no",
    "<b>{0}</b> $1 *free* " * 20,
]
FILES = [
    b"",
    b"x,y,t\n1,2,a\n2,1,b\n3,5,a\n4,0,b\n",
    b"P5 2 2 255\n\0\x40\x80\xff",
    b'{"version": 1}',
    b"\xff\xd8\xff",
]


def list_actions(block, lesson, rng):
    """Yield a random action for each control in `block`."""
    match block["kind"]:
        case "controls":
            settings = registry.get_lesson_class(lesson).get_all_settings()
            for name in (control["name"] for group in block["groups"] for control in group["controls"]):
                yield {"do": "set", "name": name, "value": sample_setting_value(settings[name], rng)}
        case "columns":
            for child in (child for column in block["columns"] for child in column):
                yield from list_actions(child, lesson, rng)
        case "text_input":
            yield {"do": "write", "text": rng.choice(TEXTS)}
        case "lesson_file_input":
            yield {"do": "open", "file": rng.choice(FILES).decode(errors="replace")}
        case "download":
            yield {"do": "download", "name": block["name"]}
        case "table_import":
            yield {"do": "import", "content": rng.choice(TEXTS + FILES)}


def choose_action(reply, lesson, rng):
    page = reply["page"]
    blocks = [{"kind": "controls", "groups": page["settings"]}, *reply.get("panel", {}).get("blocks", [])]
    actions = [action for block in blocks for action in list_actions(block, lesson, rng)]
    actions += [{"do": "panel", "name": name} for name, _ in page["panels"]]
    if page["experiments"]:
        actions.append({"do": "experiment", "name": rng.choice(page["experiments"])[0]})
    if card := page["card"]:
        actions += [{"do": "guess", "name": card["name"], "guess": guess} for guess, _ in card["choices"]]
    return rng.choice([*actions, {"do": "pin", "pinned": not page["pinned"]}])


@pytest.mark.parametrize("lesson_name", LESSONS)
def test_random_control_changes_raise_no_exception(lesson_name, fuzz_seed):
    rng, tab, kinds = random.Random(f"{lesson_name} {fuzz_seed}"), FakeClient(lesson_name), set()
    reply = tab.send_actions()
    for _ in range(CHANGE_COUNT):
        action = choose_action(reply, lesson_name, rng)
        kinds.add(action["do"])
        if action["do"] == "download":
            assert tab.send_request(download=action["name"]).get("file"), action
        elif action["do"] == "import":
            with suppress(InputError):
                upload_table(tab.controller, action["content"])
            reply = tab.send_actions()
        else:
            reply = tab.send_actions(action)
            assert not reply.get("rejected"), action
    assert len(kinds) >= 2
