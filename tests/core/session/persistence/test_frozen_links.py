"""Links from earlier releases. Append to frozen_links.json, and never change an existing entry."""

import json
from pathlib import Path

import pytest

from core.errors import InputError
from core.session.persistence import link, serialization
from core.session.workspace import Workspace

FROZEN_LINKS = json.loads(Path(__file__).with_name("frozen_links.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("frozen", FROZEN_LINKS, ids=lambda frozen: frozen["about"])
def test_frozen_link_reproduces_its_run(frozen):
    saved = link.decode_link(frozen["link"])
    assert link.decode_file(link.unpack_json(frozen["link"])) == saved
    controller = serialization.open_saved_lesson(Workspace(), saved)
    lesson, state = controller.get_lesson("en"), controller.state
    view_state = [state.step, state.view and list(state.view), state.tool]
    assert view_state == frozen.get("seen", [0 if controller.lesson_name == "line" else None, None, None])
    assert (len(lesson.points), len(lesson.steps)) == (frozen["points"], frozen["steps"])
    assert lesson.run.stop == frozen["stop"]
    assert (lesson.pinned and len(lesson.pinned.steps)) == frozen["pinned_steps"]
    assert lesson.get_parameters(lesson.run.last) == pytest.approx(frozen["parameters"], rel=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("character", "+/")
def test_standard_base64_character_raises_input_error_without_warning(character):
    with pytest.raises(InputError) as error:
        link.decode_link(character + FROZEN_LINKS[0]["link"][1:])
    assert error.value.code == "share.damaged_link"
