"""Everything that a page shows is derived from its state, so it cannot become stale."""

import csv
import io
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from core.board.view import View
from core.exports import steps
from core.lessons import registry
from core.lessons.arithmetic import format_rounded
from core.lessons.blocks import Code, Columns
from core.session.state import FitConfig
from tests.core.exports.test_files import render_worksheet
from tests.support.browser import ROOT
from tests.support.lessons import (
    EDITABLE_LESSONS,
    LESSONS,
    FakeClient,
    create_controller,
    render_scene,
    run_experiment,
    set_handles,
    toggle_pin,
)
from tests.support.messages import match_message


def test_edit_closes_experiment_and_undo_reopens_it():
    client = FakeClient("perceptron")
    run_experiment(client.controller, "xor")
    client.controller.update_state(step=3)
    assert client.state.open_experiment == "xor"
    for change in (
        lambda: client.add_point(1, 1),
        lambda: client.controller.set_setting("degree", 2),
        lambda: client.send_actions({"do": "clear"}),
    ):
        change()
        assert client.state.open_experiment is None
        client.controller.undo()
        assert client.state.open_experiment == "xor"


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [("kmeans", "seed", 3), ("kmeans", "start", "k-means++"), ("perceptron", "start", "random")],
)
def test_changing_initialisation_discards_handles(name, setting, value):
    controller, reference = create_controller(name), create_controller(name)
    set_handles(controller, controller.get_lesson("en").get_handles().positions + 1)
    for target in (controller, reference):
        target.set_setting(setting, value)
    assert (
        render_scene(controller.get_lesson("en"))["frames"]
        == render_scene(reference.get_lesson("en"))["frames"]
    )


def test_pinned_run_is_unchanged_by_edits_and_cleared_by_new_axes():
    client = FakeClient("line")
    toggle_pin(client.controller)
    pinned = client.controller.get_lesson("en").run.last.weights
    client.add_point(1, 30)
    lesson = client.controller.get_lesson("en")
    assert np.array_equal(lesson.pinned.run.last.weights, pinned)
    assert not np.allclose(lesson.run.last.weights, pinned)

    controller = create_controller("perceptron")
    toggle_pin(controller)
    controller.set_setting("example", "penguins")
    assert controller.state.pin is None


def test_probe_uses_current_step():
    client, notes = FakeClient("perceptron"), set()
    for step in (1, 2):
        note = client.send_actions({"do": "step", "run": client.state.id, "step": step}, probe=[3, 4])["note"]
        assert note["index"] == step
        notes.add(note["text"])
    assert len(notes) == 2


def test_exports_ignore_manual_curve_at_step_0():
    controller = create_controller("polynomial")
    set_handles(controller, controller.get_lesson("en").get_handles().positions + np.array([0, 2]))
    controller.update_state(tool="hand")
    lesson = controller.get_lesson("en")
    caption = controller.get_renderer("en").get_caption(lesson.steps[0])
    assert match_message("polynomial.caption.manual").fullmatch(caption)
    first = next(csv.DictReader(io.StringIO(steps.build_csv(lesson).decode("utf-8-sig"))))
    assert f"= {format_rounded(float(first[lesson.translate('metric.error')]))}" in first["arithmetic"]
    assert format_rounded(lesson.manual_error) not in str(first) + render_worksheet(lesson, False, True)


def test_coefficients_panel_uses_current_step():
    controller = create_controller("polynomial")
    controller.set_setting("degree", 18)
    lesson = controller.get_lesson("en")
    blocks = list(registry.get_panels("polynomial")["coefficients"](lesson, lesson.steps[14]))
    [equation] = [block.text for block in blocks if isinstance(block, Code)]
    assert "¹⁴" in equation
    assert "¹⁵" not in equation
    assert "M = 14" in blocks[-1]
    assert "M = 18" not in blocks[-1]


@pytest.mark.parametrize(
    ("name", "setting", "value", "absent", "present"),
    [
        ("kmeans", "similarity", "manhattan", "mean", "median"),
        ("kmeans", "similarity", "cosine", "squared", "cosine"),
        ("polynomial", "ridge", 1.0, "normal equations", "penalty"),
        ("logistic", "penalty", 1.0, "Maximum likelihood", "penalty"),
        ("spam", "classifier", "perceptron", "Maximum likelihood", "one mistake at a time"),
    ],
)
def test_formula_cards_reflect_settings(name, setting, value, absent, present):
    controller = create_controller(name)
    before = controller.lesson_class.get_formula_cards(controller.state.setting_values, "en")
    controller.set_setting(setting, value)
    cards = controller.lesson_class.get_formula_cards(controller.state.setting_values, "en")
    assert all(card.formula != old.formula for card, old in zip(cards[1:], before[1:], strict=True))
    sentences = " ".join(card.sentence for card in cards)
    assert present in sentences
    assert absent not in sentences
    assert present in render_worksheet(controller.get_lesson("en"))


def test_every_step_of_long_run_is_plotted_and_fetchable():
    client = FakeClient("perceptron")
    run_experiment(client.controller, "xor")
    lesson, scene = client.controller.get_lesson("en"), client.send_actions()["scene"]
    assert len(scene["playback_indices"]) < len(scene["steps"]) == 301
    assert scene["criterion"]["series"][0]["y"] == [step.mistakes for step in lesson.steps]
    skipped = next(i for i in scene["steps"] if i not in scene["playback_indices"])
    frames = client.send_actions(renderer=scene["renderer"], frames=[skipped])["frames"]
    assert frames[str(skipped)]["caption"] == lesson.get_caption(lesson.steps[skipped])


@pytest.mark.parametrize("name", EDITABLE_LESSONS)
def test_data_bounds_cover_all_points_and_layout_survives_clear(name):
    client = FakeClient(name)
    fitted, bounds = client.send_actions()["scene"], client.state.point_set.base.default_bounds
    extended = client.add_point(bounds.x1 + bounds.size[0].item(), bounds.y1)["scene"]
    assert View(*extended["data_bounds"]).contains(View.from_points(client.state.point_set.xy, 0))
    empty = client.send_actions({"do": "clear"})["scene"]
    assert (empty["side_chart"] is None, empty["setup"]["tools"]) == (
        fitted["side_chart"] is None,
        fitted["setup"]["tools"],
    )


@pytest.mark.parametrize("name", LESSONS)
def test_every_panel_renders_text_at_first_and_last_step(name):
    def flatten_blocks(blocks):
        for block in blocks:
            yield from (
                (child for column in block.columns for child in flatten_blocks(column))
                if isinstance(block, Columns)
                else [block]
            )

    lesson = create_controller(name).get_lesson("ja")
    for panel in registry.get_panels(name).values():
        for step in (lesson.steps[0], lesson.steps[-1]):
            assert any(isinstance(block, str) for block in flatten_blocks(panel(lesson, step)))


def test_concurrent_threads_share_one_fit(monkeypatch):
    controller, thread_ids, fit = create_controller("line"), [], FitConfig.fit

    def fit_slowly(*arguments):
        thread_ids.append(threading.get_ident())
        time.sleep(0.02)
        return fit(*arguments)

    monkeypatch.setattr(FitConfig, "fit", fit_slowly)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(controller.get_lesson, ["en"] * 4))
    assert len(thread_ids) == 1


def test_lessons_import_neither_streamlit_nor_pandas():
    code = (
        "import sys; from tests.support.lessons import *\n"
        "for name in LESSONS: FakeClient(name).add_point(1, 1), registry.get_panels(name)\n"
        "print([name for name in ('streamlit', 'pandas', 'ui') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "[]"
