import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from core import splitting
from core.board.points import Points
from core.board.protocol import to_json
from core.board.view import View
from core.text import LANGUAGES, translate
from tests.support.lessons import FakeClient, create_controller, load_points, render_scene, run_experiment

ORACLES = {"neighbours": KNeighborsClassifier(7), "logistic": LogisticRegression(alpha=0.1, tol=1e-10)}


def get_accuracies(controller):
    return {
        compared_model.lesson.name: compared_model.compute_accuracies()
        for compared_model in controller.get_lesson("en").compared_models
    }


@pytest.mark.parametrize("name", ORACLES)
def test_accuracy_table_matches_scikit_learn(name):
    controller, model = create_controller("compare"), ORACLES[name]
    controller.set_setting("example", "overlap")
    lesson = controller.get_lesson("en")
    (x, t), test = (lesson.training_set.xy, lesson.training_set.label), lesson.test_set
    cross_predictions = cross_val_predict(model, x, t, cv=PredefinedSplit(splitting.tickets(t) % 5))
    model.fit(x, t)
    expected = model.score(x, t), model.score(test.xy, test.label), np.mean(cross_predictions == t)
    assert get_accuracies(controller)[name] == pytest.approx(expected)
    tiles = {
        tile["lesson"]: tile
        for tile in render_scene(controller.get_renderer("en"))["side_chart"]["gallery"]["tiles"]
    }
    assert tiles[name]["cells"] == [f"{accuracy:.1%}" for accuracy in expected]


def test_thumbnails_render_before_cross_validation_finishes():
    renderer = create_controller("compare").get_renderer("en", finish=False)
    assert {tile.cells[-1] for tile in renderer.get_side_chart().gallery.tiles} == {"…"}
    progress_values = [renderer.progress]
    while progress_values[-1] is not None:
        renderer.advance(0.002)
        progress_values.append(renderer.progress)
    assert progress_values[:-1] == sorted(progress_values[:-1])
    assert [model.compute_accuracies() for model in renderer.compared_models] == list(
        get_accuracies(create_controller("compare")).values()
    )


@pytest.mark.parametrize("name", ["perceptron", "logistic", "neighbours", "network"])
def test_thumbnail_link_opens_identical_fit(name):
    client = FakeClient("compare")
    client.controller.set_setting("k", 3)
    client.controller.set_setting("units", 4)
    client.add_point(-12, -20)
    compared_model = next(
        model for model in client.controller.get_lesson("en").compared_models if model.lesson.name == name
    )
    assert client.send_actions({"do": "visit", "page": name})["destination"] == name
    assert not client.send_actions()["destination"]
    client.navigate_to(name)
    lesson, grid = client.controller.get_lesson("en"), compared_model.lesson.data_bounds.sample_grid()
    assert np.array_equal(
        lesson.compute_class_scores(lesson.run.last, grid), compared_model.compute_class_scores(grid)
    )


def test_navigation_to_unlinked_page_is_ignored():
    client = FakeClient("compare")
    assert not client.send_actions({"do": "visit", "page": "sales"}, {"do": "visit", "page": "../x"})[
        "destination"
    ]


def test_thumbnails_render_with_too_few_points_to_cross_validate():
    controller = create_controller("compare")
    load_points(
        controller, Points(np.array([[0.0, 0], [1, 0], [5, 5]]), np.array([0, 0, 1]), View(0, 5, 0, 5))
    )
    scene = render_scene(controller.get_renderer("en"))
    assert scene["stop_reason"] == translate("fit.too_few_for_cross_validation")
    assert [tile["cells"][-1] for tile in scene["side_chart"]["gallery"]["tiles"] if tile["layers"]] == [
        "–"
    ] * 4


def test_caption_and_score_give_the_same_lowered_k():
    controller = create_controller("compare")
    controller.set_setting("held_out", 0.0)
    controller.set_setting("size", 4)
    lesson = controller.get_lesson("en")
    step = lesson.steps[2]
    assert "k = 3 " in lesson.format_score(step)
    assert lesson.get_caption(step) == translate("compare.model_description.neighbours", count=3)
    assert translate("neighbours.k_reduced", k=3) in lesson.get_arithmetic(step)


def test_cached_layers_do_not_sample_grid(monkeypatch):
    lesson = create_controller("compare").get_lesson("en")
    layers = lesson.draw(lesson.run.last, lesson.data_bounds)
    monkeypatch.delattr(View, "sample_grid")
    assert lesson.draw(lesson.run.last, lesson.data_bounds) is layers


def test_experiment_results_match_their_answers():
    controller = create_controller("compare")
    run_experiment(controller, "line")
    accuracies = get_accuracies(controller)
    assert accuracies["neighbours"][0] == 1
    assert all(accuracies["logistic"][index] > accuracies["neighbours"][index] for index in (1, 2))
    run_experiment(controller, "spirals")
    accuracies = get_accuracies(controller)
    assert max(*accuracies["perceptron"], *accuracies["logistic"]) < 0.75
    assert min(*accuracies["neighbours"], *accuracies["network"]) > 0.85


def test_layers_are_redrawn_only_when_a_fit_advances():
    lesson = create_controller("compare").get_renderer("en", finish=False)
    step, view = lesson.run.last, lesson.points.default_bounds
    unfinished = lesson.draw(step, view)
    assert lesson.draw(step, view) is unfinished
    finished = lesson.finish_fit().draw(step, view)
    assert to_json(finished) != to_json(unfinished)
    assert to_json(finished) == to_json(create_controller("compare").get_lesson("en").draw(step, view))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("example", "expected_key"), [("two_clouds", "perceptron"), ("moons", "perceptron_cut_off")]
)
def test_perceptron_caption_reports_cut_off_run(example, expected_key, language):
    controller = create_controller("compare")
    controller.set_setting("example", example)
    lesson = controller.get_lesson(language)
    model = lesson.steps[0].single_model
    last = model.lesson.run.last
    expected = translate(f"compare.model_description.{expected_key}", language, count=last.number)
    assert lesson.get_caption(lesson.steps[0]) == expected
    assert (last.mistakes > 0) == (expected_key == "perceptron_cut_off")
    assert model.compute_accuracies()[0] == pytest.approx(1 - last.mistakes / len(lesson.training_set))
