"""What a lesson must implement, and what follows from its capabilities."""

import numpy as np
import pytest

from core import notebook
from core.lessons import capabilities, registry
from core.lessons.dataset_groups import CLASSES
from core.lessons.lesson import Lesson
from core.session.state import LessonState
from core.session.workspace import Workspace
from tests.support.lessons import render_scene
from tests.support.minimal_lesson import MinimalLesson, register_minimal_lesson
from tests.support.notebook import WidgetClient


@pytest.fixture
def name():
    with register_minimal_lesson() as name:
        yield name


@pytest.mark.parametrize("language", ["en", "ja"])
def test_minimal_lesson_renders_without_optional_parts(name, language):
    controller = Workspace().get_controller(name)
    scene = render_scene(controller.get_renderer(language))
    mean = controller.state.point_set.to_points().xy.mean(axis=0)
    assert scene["frames"]["4"]["layers"][0]["xy"] == [pytest.approx(mean * 15 / 16, rel=1e-4)]
    assert scene["setup"]["tools"] == ["draw", "spray", "erase", "pan"]
    assert (scene["criterion"], scene["handles"], scene["frames"]["0"]["question"]) == (None, None, None)
    assert MinimalLesson.get_formula_cards(controller.state.setting_values, language) == []
    assert registry.get_panels(name) == {}


def test_minimal_lesson_can_be_pinned(name):
    controller = Workspace().get_controller(name)
    controller.record_state(controller.state.with_pin(True))
    controller.set_setting("noise", 2.0)
    current, pinned = render_scene(controller.get_renderer("en"))["frames"]["4"]["layers"]
    assert pinned["colour"] == "pinned"
    assert pinned["xy"] != current["xy"]


def test_minimal_lesson_runs_in_a_notebook(name):
    board = notebook.board(name, [[0, 0], [32, 64]])
    assert WidgetClient(board).frame["layers"][0]["xy"] == [[15, 30]]
    np.testing.assert_array_equal(board.run.last.centre, [15, 30])


def test_labelled_lesson_without_class_names_offers_both_classes(name):
    labelled = type("Labelled", (MinimalLesson,), {"dataset_group": CLASSES})
    assert labelled.get_class_names(CLASSES.load_example("moons"), "en") == ("A", "B")


def test_only_fit_and_draw_are_abstract():
    assert Lesson.__abstractmethods__ == {"fit", "draw"}


@pytest.mark.parametrize(
    ("capability", "method", "tools"),
    [
        (capabilities.SupportsQuiz, "get_question", ("predict",)),
        (capabilities.SupportsManualFit, "get_handles", ("hand",)),
        (capabilities.SupportsProbe, "probe_point", ("probe",)),
        (capabilities.SupportsWorksheet, "create_exercise", ()),
        (capabilities.SupportsScript, "create_script", ()),
        (capabilities.SupportsStepTable, "get_parameters", ()),
        (capabilities.SupportsPredictions, "get_predictions", ()),
    ],
)
def test_capability_adds_its_tool_and_requires_its_method(name, capability, method, tools):
    incomplete, state = type("Incomplete", (MinimalLesson, capability), {}), LessonState.get_default(name)
    assert incomplete.capability_tools == tools
    with pytest.raises(TypeError, match=method):
        incomplete(state.point_set.to_points(), state.setting_values)
