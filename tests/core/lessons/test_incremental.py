"""On a large table, a lesson's first reply needs a few steps, and the rest of the fit comes in slices."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from core import cross_validation, logistic, perceptron
from core.board import scene
from core.board.points import Points
from core.board.view import View
from core.lessons import incremental
from core.lessons.incremental import start_fit
from core.run import Stop
from core.text import translate
from tests.support.lessons import EDITABLE_LESSONS, create_controller, load_points, render_scene

# Solved directly, in at most 21 steps whatever the data.
CLOSED_FORM = ("polynomial", "sales")
ITERATIVE = [name for name in EDITABLE_LESSONS if name not in CLOSED_FORM]


def create_points(row_count, class_count):
    cluster = np.arange(row_count) % 6
    centres = 2 * np.column_stack([np.cos(cluster), np.sin(cluster)])
    xy = centres + np.random.default_rng(0).normal(size=(row_count, 2))
    return Points(xy, cluster % class_count, View.from_points(xy), ("a", "b"))


def create_loaded_controller(name, row_count, **setting_values):
    controller = create_controller(name)
    load_points(controller, create_points(row_count, controller.lesson_class.dataset_group.max_class_count))
    for key, value in setting_values.items():
        controller.set_setting(key, value)
    return controller


@pytest.mark.parametrize("name", ITERATIVE)
def test_first_reply_on_200_000_rows_needs_at_most_two_steps_of_any_fit(name):
    renderer = create_loaded_controller(name, 200_000).get_renderer("en", finish=False)
    rendered = render_scene(renderer)
    assert rendered["progress"] < 0.5
    assert rendered["stop_reason"]
    assert all(frame["layers"] for frame in rendered["frames"].values())
    fits = [model.lesson for model in getattr(renderer, "compared_models", ())] or [renderer]
    assert max(len(fit.steps) for fit in fits) <= 2


def test_race_and_perceptron_overlay_are_sliced_too():
    controller = create_loaded_controller("logistic", 200_000, race=True, perceptron=True)
    renderer = controller.get_renderer("en", finish=False)
    assert render_scene(renderer)["stop_reason"] == translate("lesson.unfinished")
    assert (len(renderer.other_method_run.steps), len(renderer.perceptron_run.steps)) == (1, 1)


@pytest.mark.parametrize("name", ITERATIVE)
def test_drawing_an_unfinished_fit_does_not_change_the_final_scene(name, monkeypatch):
    def draw_finished(renderer):
        return render_scene(renderer.finish_fit()) | {
            "renderer": None,
            "side_chart": None,
        }  # both hold random ids

    held_out = {"held_out": 0.25} if create_controller(name).lesson_class.dataset_group.is_labelled else {}
    expected = draw_finished(create_loaded_controller(name, 60, **held_out).get_renderer("en"))
    monkeypatch.setattr(incremental, "MAX_EAGER_WORK", 0)
    renderer = create_loaded_controller(name, 60, **held_out).get_renderer("en", finish=False)
    assert render_scene(renderer)["progress"] is not None
    assert draw_finished(renderer) == expected


def test_cross_validation_pauses_after_every_step_of_a_fold():
    model = create_loaded_controller("compare", 60).get_renderer("en", finish=False).compared_models[0]
    x, t = model.lesson.training_set.xy, model.lesson.training_set.label
    runs = [
        perceptron.fit(x[~test_mask], t[~test_mask], **model.fit_options)
        for test_mask in cross_validation.split_folds(t)
    ]
    assert list(model.cross_validate()).count(None) == sum(len(run.steps) for run in runs)


def test_each_step_is_classified_once_however_often_it_is_plotted(monkeypatch):
    lesson = create_loaded_controller("logistic", 600, held_out=0.25).get_renderer("en")
    scene.build_scene(lesson, lesson.data_bounds)
    monkeypatch.setattr(lesson, "predict_labels", None)
    assert scene.build_scene(lesson, lesson.data_bounds)["criterion"].series


def test_sliced_fit_equals_the_library_fit():
    points = create_points(40_000, 3)
    run = start_fit(12, logistic.fit, points.xy, points.label, method="gradient", max_steps=12)
    assert (run.stop, len(run.steps)) == (Stop.UNFINISHED, incremental.MAX_EAGER_WORK // 40_000)
    run.advance(np.inf)
    expected = logistic.fit(points.xy, points.label, method="gradient", max_steps=12)
    assert run.stop == expected.stop
    assert_array_equal([step.weights for step in run.steps], [step.weights for step in expected.steps])
