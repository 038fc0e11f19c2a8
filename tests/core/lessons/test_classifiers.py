"""Behaviour common to the classifiers: multiclass data, the test set, and pinned runs across lessons."""

import csv
import io
import random
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier

from core import neighbours
from core.board import regions, scene
from core.board.protocol import Add, Move, Remove
from core.board.view import View
from core.exports.predictions import build_csv
from core.lessons.renderer import select_metric
from core.lessons.shared.confusion import render_confusion_panel
from core.session.persistence import link, serialization
from core.session.workspace import Workspace
from core.text import translate
from tests.support.arithmetic import approx_caption, get_equations, parse_numbers
from tests.support.lessons import (
    FakeClient,
    create_controller,
    get_points,
    render_scene,
    replace_points,
    run_experiment,
    set_handles,
    toggle_pin,
)

CLASSIFIER_NAMES = ("perceptron", "logistic", "neighbours")


def configure_classifier(name, **settings):
    controller = create_controller(name)
    for setting, value in settings.items():
        controller.set_setting(setting, value)
    return controller


def get_test_positions(controller):
    return set(map(tuple, controller.get_lesson("en").test_set.xy.tolist()))


@pytest.mark.parametrize(("example", "count"), [("iris", 150), ("penguins", 342)])
def test_real_examples_include_all_three_species(example, count):
    points = get_points(configure_classifier("logistic", example=example))
    assert (len(points), len(points.classes), len(points.present_labels)) == (count, 3, 3)


@pytest.mark.parametrize("name", CLASSIFIER_NAMES)
def test_probe_and_csv_use_class_names(name):
    lesson = configure_classifier(name, example="iris", held_out=0.2).get_lesson("en")
    assert lesson.probe_point(lesson.run.last, np.array([6.5, 2.4]))[0].endswith("is virginica.")
    rows = list(csv.DictReader(io.StringIO(build_csv(lesson).decode("utf-8-sig"))))
    assert np.mean([row["Class"] == row[translate("classifier.predicted")] for row in rows]) > 0.9
    assert {row["Class"] for row in rows} == {"setosa", "versicolor", "virginica"}
    assert [
        row[translate("classifier.set")] == translate("classifier.test") for row in rows
    ] == lesson.split.test_mask.tolist()


@pytest.mark.parametrize("name", CLASSIFIER_NAMES)
@pytest.mark.parametrize("labels", [(0, 2), (3, 5), (1, 2, 4)])
def test_empty_class_is_neither_predicted_nor_drawn(name, labels):
    controller = configure_classifier(name, example="three_clouds" if len(labels) == 3 else "two_clouds")
    reference, points = controller.get_lesson("en"), get_points(controller)
    replace_points(controller, replace(points, label=np.array(labels)[points.label]))
    lesson = controller.get_lesson("en")
    predicted = lesson.classify(lesson.run.last, points.xy)
    assert_array_equal(predicted, np.array(labels)[reference.classify(reference.run.last, points.xy)])
    assert lesson.probe_point(lesson.run.last, points.xy[1])[0].endswith(f"is {'ABCDEF'[labels[1]]}.")
    colours = {
        layer.get("colour") for frame in render_scene(lesson)["frames"].values() for layer in frame["layers"]
    }
    assert not colours & {f"c{k}" for k in range(6) if k not in labels}


def test_multiclass_perceptron_caption_matches_update_rule():
    lesson = configure_classifier("perceptron", example="three_clouds", rate=0.3).get_lesson("en")
    w, φ = np.zeros((3, 3)), np.column_stack([np.ones(45), lesson.points.xy])
    assert len(lesson.steps) > 3
    for step in lesson.steps[1:]:
        mistake, (lead, *updates) = lesson.get_caption(step), get_equations(lesson, step)[:3]
        correction = " ".join([lead, *updates])
        i, (t, r) = (
            int(parse_numbers(mistake)[0]) - 1,
            ("ABC".index(part[0]) for part in correction.split("f(")[1:]),
        )
        f, before = w @ φ[i], w[t].copy()
        assert (t, f[r]) == (lesson.points.label[i], pytest.approx(np.delete(f, t).max()))
        w[t], w[r] = w[t] + 0.3 * φ[i], w[r] - 0.3 * φ[i]
        assert parse_numbers(correction) == approx_caption([f[t] - f[r], *before, 0.3, *φ[i], *w[t], *w[r]])


def test_softmax_caption_matches_gradient_step():
    lesson = configure_classifier(
        "logistic", example="three_clouds", noise=3.0, standardise=False
    ).get_lesson("en")
    φ, t = np.column_stack([np.ones(45), lesson.points.xy]), np.eye(3)[lesson.points.label]
    for previous, step in zip(lesson.steps, lesson.steps[1:20], strict=False):
        update, residual, *_ = get_equations(lesson, step)
        k, p = "ABC".index(update[2]), softmax(φ @ previous.weights.T, axis=1)
        w, g = previous.weights[k], ((t - p).T @ φ)[k]
        assert parse_numbers(update) == approx_caption([*w, step.rate, *g, *(w + step.rate * g)])
        assert parse_numbers(residual)[1] == pytest.approx((t * p).sum(axis=1).min(), abs=5.1e-4)


@pytest.mark.parametrize("name", ["perceptron", "logistic"])
@pytest.mark.parametrize("settings", [{"example": "three_clouds"}, {"example": "penguins", "degree": 2}])
def test_multiclass_handles_initialise_nearest_prototype_rule(name, settings):
    controller = configure_classifier(name, **settings)
    bounds = get_points(controller).default_bounds
    set_handles(controller, bounds.centre + bounds.size * [[0.3, 0.1], [-0.2, 0.3], [0, -0.3]])
    lesson, positions = (
        controller.get_lesson("en"),
        np.random.default_rng(0).uniform(*bounds.corners, (200, 2)),
    )
    unit = bounds.size.max() if lesson.axes.equal_aspect else bounds.size
    nearest = np.linalg.norm((positions[:, None] - lesson.handle_positions) / unit, axis=2).argmin(axis=1)
    assert_array_equal(lesson.classify(lesson.steps[0], positions), nearest)


def test_boundaries_have_no_duplicate_segments():
    grid, directions = View(-1, 1, -1, 1).sample_grid(), np.exp(2j * np.pi * np.arange(4) / 4)
    line = regions.compute_boundaries(grid, grid @ np.array([directions.real, directions.imag]))
    assert np.nanmax(np.abs(np.abs(line[:, 0]) - np.abs(line[:, 1]))) < 0.03
    assert np.nansum(np.hypot(*np.diff(line, axis=0).T)) == pytest.approx(4 * np.sqrt(2), rel=0.03)


@pytest.mark.parametrize(
    ("name", "settings", "oracle"),
    [
        (
            "logistic",
            {"method": "newton", "penalty": 1.0, "standardise": False},
            LogisticRegression(tol=1e-10),
        ),
        ("neighbours", {"k": 1}, KNeighborsClassifier(1)),
    ],
)
def test_train_and_test_scores_match_scikit_learn(name, settings, oracle):
    lesson = configure_classifier(
        name, example="three_clouds", size=150, noise=3.0, held_out=0.3, **settings
    ).get_lesson("en")
    training, test, last = lesson.training_set, lesson.test_set, lesson.run.last
    assert np.all(np.abs(np.bincount(test.label) - 15) <= 1)
    oracle.fit(training.xy, training.label)
    accuracies = [100 * oracle.score(part.xy, part.label) for part in (training, test)]
    assert parse_numbers(lesson.format_score(last))[-3:] == pytest.approx([*accuracies, len(test)], abs=0.05)
    assert [series.y[-1] for series in lesson.get_criterion_chart().series] == pytest.approx(accuracies)
    (columns,) = render_confusion_panel(lesson, last)
    _, table = columns.columns[1]
    assert_array_equal(
        parse_numbers(table.replace("*", "")), confusion_matrix(test.label, oracle.predict(test.xy)).ravel()
    )


def test_edit_preserves_split_of_other_points(fuzz_seed):
    rng, controller = (
        random.Random(fuzz_seed),
        configure_classifier("neighbours", example="overlap", held_out=0.3),
    )
    for _ in range(40):
        positions, before = (
            list(map(tuple, get_points(controller).xy.tolist())),
            get_test_positions(controller),
        )
        i, new = rng.randrange(len(positions)), (rng.uniform(-20, 30), rng.uniform(-30, 20))
        edit = rng.choice([Add(new, rng.randrange(2)), Remove(i, positions[i]), Move(i, positions[i], new)])
        controller.record_state(controller.state.with_edits([edit]))
        after = get_test_positions(controller)
        assert before ^ after <= {new, *([] if isinstance(edit, Add) else [positions[i]])}
        assert not isinstance(edit, Move) or (new in after) == (positions[i] in before)
    restored = serialization.open_saved_lesson(
        Workspace(), link.decode_link(serialization.create_links(controller.state)["address"])
    )
    assert get_test_positions(restored) == get_test_positions(controller)


def test_restored_session_preserves_split_and_third_class():
    client = FakeClient("logistic")
    client.controller.set_setting("held_out", 0.5)
    client.send_actions({"do": "remove", "index": 1, "at": get_points(client.controller).xy[1].tolist()})
    for x in range(4):
        before = client.add_point(x, 15, label=2)
    after = client.restore_session()
    assert after["points"]["is_test"] == before["points"]["is_test"]
    assert sum(before["points"]["is_test"][-4:]) == 2
    assert after["scene"]["setup"]["classes"] == ["A", "B", "C"]


def test_test_sets_are_nested_by_fraction():
    sets = [
        get_test_positions(configure_classifier("perceptron", held_out=fraction))
        for fraction in (0.0, 0.1, 0.25, 0.5)
    ]
    assert set() == sets[0] < sets[1] < sets[2] < sets[3]


def test_training_set_contains_every_class():
    controller = configure_classifier("logistic", held_out=0.5)
    controller.record_state(
        controller.state.with_edits([Add((0, 15), 2), Add((1, 15), 2), Remove(40, (0, 15))])
    )
    assert controller.get_lesson("en").training_set.present_labels.tolist() == [0, 1, 2]


def test_perceptron_caption_uses_table_row_numbers():
    lesson = configure_classifier("perceptron", example="overlap", held_out=0.4).get_lesson("en")
    for step in lesson.steps[1:20]:
        row = int(parse_numbers(lesson.get_caption(step))[0]) - 1
        assert_array_equal(parse_numbers(get_equations(lesson, step)[0])[6:8], lesson.points.xy[row])
        assert not lesson.split.test_mask[row]


def test_overfit_experiment_lowers_test_accuracy():
    run_experiment(controller := create_controller("logistic"), "overfit")
    lesson = controller.get_lesson("en")
    early, last, line = lesson.steps[1], lesson.run.last, lesson.pinned
    assert lesson.compute_training_accuracy(early) < lesson.compute_training_accuracy(last) == 1
    assert lesson.compute_test_accuracy(last) + 0.15 < min(
        lesson.compute_test_accuracy(early), line.compute_test_accuracy(line.run.last)
    )


def test_pinned_run_is_labelled_and_plotted_only_with_matching_step_unit():
    controller = configure_classifier("logistic", example="overlap", method="newton")
    toggle_pin(controller)
    controller.set_setting("method", "gradient")
    difference = f"{translate('logistic.setting.method')}: {translate('logistic.choice.method.newton')}"
    series = controller.get_lesson("en").get_criterion_chart().series[-1]
    assert series.name == translate("lesson.pinned_run", name=difference)
    perceptron_lesson = controller.workspace.get_controller("perceptron").get_lesson("en")
    series = perceptron_lesson.get_criterion_chart().series[-1]
    assert series.name == translate("lesson.pinned_run", name=translate("logistic.title"))

    lesson = controller.workspace.get_controller("neighbours").get_lesson("en")
    assert translate("logistic.title") in lesson.get_footnote()
    assert select_metric(lesson) == "left_out"
    assert "pinned" not in {series.colour for series in lesson.get_criterion_chart().series}
    view = scene.get_initial_render_bounds(lesson)
    assert_array_equal(
        lesson.draw_overlay(lesson.steps[0], view)[0].xy, lesson.draw_overlay(lesson.run.last, view)[0].xy
    )


def test_neighbours_reports_displayed_and_best_k():
    lesson = configure_classifier("neighbours", example="overlap", k=30).get_lesson("en")
    best = neighbours.select_best_step(lesson.run).number
    assert best != 30
    assert parse_numbers(lesson.describe_stop_reason()[0])[:2].tolist() == [30, best]
    assert [step.number for step in lesson.steps if lesson.get_pseudo_code_line(step) == 4] == [best]
    assert lesson.format_score(lesson.steps[2]).startswith("k = 3 ")
