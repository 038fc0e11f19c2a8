import json

import pytest

from core import text
from core.board.protocol import to_json
from core.frontend import controls
from tests.support.lessons import LESSONS, FakeClient, create_controller, set_handles


def get_controls(state, language="en"):
    groups = json.loads(to_json(controls.describe_sidebar(state, language)))
    return {control["name"]: control for group in groups for control in group["controls"]}


@pytest.mark.parametrize("language", text.LANGUAGES)
@pytest.mark.parametrize("name", LESSONS)
def test_sidebar_describes_each_applicable_setting_with_its_value(name, language):
    state = create_controller(name).state
    settings = state.lesson_class.get_all_settings().values()
    expected = {
        setting.name: state.setting_values[setting.name]
        for setting in settings
        if setting.location != "panel" and setting.enabled_when(state.setting_values)
    }
    assert {name: control["value"] for name, control in get_controls(state, language).items()} == expected


def test_manual_start_overrides_initialisation_setting():
    set_handles(controller := create_controller("kmeans"), [(0, 0), (1, 1), (2, 2)])
    assert [
        control["placeholder"]
        for control in get_controls(controller.state).values()
        if control["value"] is None
    ] == [text.translate("lesson.set_manually")]


def test_slider_drag_is_one_undo_entry():
    tab = FakeClient("kmeans")
    tab.send_actions(
        *({"do": "set", "name": "noise", "value": value, "gesture": "drag"} for value in (1.5, 2))
    )
    assert repr(tab.state.setting_values["noise"]) == "2.0"
    tab.send_actions({"do": "undo"})
    assert tab.state.setting_values["noise"] == 1


@pytest.mark.parametrize(
    ("name", "value"), [("noise", 99), ("noise", "1"), ("example", ["x"]), ("nothing", 1)]
)
def test_invalid_setting_value_is_ignored(name, value):
    tab = FakeClient("kmeans")
    before = tab.state
    assert tab.send_actions({"do": "set", "name": name, "value": value})["applied"] == 1
    assert tab.state is before
