import numpy as np
import pytest
from skimage.measure import points_in_poly

from core import datasets
from core.board.drawing import compute_voronoi_cells
from core.board.points import Points
from core.board.view import View
from core.lessons.kmeans.lesson import KMeansLesson
from core.text import translate
from tests.support.arithmetic import approx_caption, configure_controller, fit_experiment, parse_numbers
from tests.support.lessons import describe_step, load_points, set_handles, toggle_pin

COSTS = {
    "euclidean": lambda x, m: ((x - m) ** 2).sum(axis=-1),
    "manhattan": lambda x, m: np.abs(x - m).sum(axis=-1),
    "cosine": lambda x, m: 1 - (x * m).sum(axis=-1),
}


def create_controller_with_points(xy, **settings):
    controller = configure_controller(KMeansLesson, **settings)
    load_points(controller, Points(xy, np.zeros(len(xy), int), View.from_points(xy)))
    return controller


def recovers_true_clusters(lesson, example):
    true_labels, labels = datasets.CLUSTERS[example]().labels, lesson.run.last.labels
    return len(set(zip(true_labels, labels, strict=True))) == len(set(true_labels)) == len(set(labels))


@pytest.mark.parametrize("example", ["three_clouds", "penguins"])
@pytest.mark.parametrize("similarity", COSTS)
def test_caption_arithmetic_matches_recomputation(similarity, example):
    lesson = configure_controller(KMeansLesson, example=example, similarity=similarity).get_lesson("en")
    x, cost = lesson.points.xy, COSTS[similarity]
    if example == "penguins":
        x = (x - x.mean(axis=0)) / x.std(axis=0)
    if similarity == "cosine":
        x = x / np.linalg.norm(x, axis=1, keepdims=True)

    for previous, step in zip(lesson.steps, lesson.steps[1:], strict=False):
        introduction, equation, *sentences, objective = lesson.get_arithmetic(step)
        assert parse_numbers(objective)[-1] == approx_caption(cost(x, step.working[step.labels]).sum())
        if step.kind == "assign":
            if step.number > 1:
                assert parse_numbers(lesson.get_caption(step)).sum() == np.sum(step.labels != previous.labels)
            (index,) = parse_numbers(introduction)
            *terms, result = parse_numbers(equation.text.removeprefix("d = 1 −"))
            point, centre = np.reshape(terms, (2, 2)).T
            assert point == approx_caption(x[int(index) - 1])
            assert result == approx_caption(cost(point, centre))
            lowest_costs = np.sort(cost(x[int(index) - 1], step.working))[:2]
            assert (result, *parse_numbers(sentences[0])) == approx_caption(lowest_costs)
            continue
        *terms, a, b = parse_numbers(introduction + equation.text)
        members = x[step.labels == next(j for j in range(3) if f"m{'₁₂₃'[j]}" in equation.text)]
        if similarity == "manhattan":
            assert (*terms, a, b) == approx_caption((len(members), *np.median(members, axis=0)))
        else:
            total = members.sum(axis=0)
            divisor = np.hypot(*total) if similarity == "cosine" else len(members)
            assert terms == approx_caption([*total, divisor])
            assert (a, b) == approx_caption(total / divisor)


def test_default_run_recovers_clusters_in_at_least_ten_steps():
    lesson = configure_controller(KMeansLesson).get_lesson("en")
    assert (lesson.setting_values["start"], lesson.setting_values["swaps"]) == ("random", False)
    assert len(lesson.steps) >= 10 and recovers_true_clusters(lesson, "three_clouds")


def test_reduced_k_is_reported_and_handles_still_apply():
    controller = create_controller_with_points(np.array([[0.0, 0], [0, 0], [5, 5]]), k=4)
    note = controller.get_lesson("en").describe_stop_reason()[-1]
    assert note == translate("kmeans.k_reduced", count=2, requested=4)
    set_handles(controller, controller.get_lesson("en").get_handles().positions + 1)
    assert controller.get_lesson("en").steps[0].centres == pytest.approx(np.array(controller.state.start))


def test_large_table_points_are_labelled_during_sampled_stage():
    xy = datasets.CLUSTERS["three_clouds"](size=21_000).points
    lesson = create_controller_with_points(xy, swaps=True).get_lesson("en")
    step = lesson.steps[1]
    assert translate("kmeans.sampled_stage", count=len(step.rows)) in lesson.get_arithmetic(step)
    nearest = COSTS["euclidean"](xy[lesson.points.shown, None], step.centres).argmin(axis=1)
    assert np.mean(lesson.get_point_groups(step) == nearest) > 0.999  # but for ties
    assert all(
        describe_step(lesson, step) and lesson.draw(step, lesson.axes.default_bounds) for step in lesson.steps
    )


@pytest.mark.parametrize(
    ("name", "value", "shares_axis"),
    [("seed", 0, True), ("k", 4, True), ("similarity", "manhattan", False), ("standardise", True, False)],
)
def test_pinned_objective_shares_axis_only_in_same_unit(name, value, shares_axis):
    controller = configure_controller(KMeansLesson)
    toggle_pin(controller)
    controller.set_setting(name, value)
    lesson = controller.get_renderer("en")
    assert [series.colour for series in lesson.get_criterion_chart().series[1:]] == ["pinned"] * shares_axis
    assert (translate("fit.pinned_other_unit") in lesson.get_footnote()) != shares_axis
    assert len(lesson.draw_overlay(lesson.run.last, lesson.data_bounds)[0].xy) == 3


def test_start_experiment_ends_in_local_minimum():
    lesson = fit_experiment(KMeansLesson, "start")
    true_labels, labels = datasets.CLUSTERS["three_clouds"]().labels, lesson.run.last.labels
    assert sorted(len(set(true_labels[labels == j])) for j in range(3)) == [1, 1, 2]
    assert lesson.run.last.objective > 4 * lesson.pinned.run.last.objective


def test_swaps_escape_local_minimum():
    lesson = fit_experiment(KMeansLesson, "swaps")
    assert recovers_true_clusters(lesson, "many") and not recovers_true_clusters(lesson.pinned, "many")
    assert sum(step.kind == "swap" for step in lesson.steps) > 1


def test_empty_cluster_is_reseeded_at_highest_cost_point():
    lesson = fit_experiment(KMeansLesson, "empty")
    xy, (_, assigned, moved, *_) = lesson.points.xy, lesson.steps
    worst = xy[COSTS["euclidean"](xy, assigned.centres[assigned.labels]).argmax()]
    assert 2 not in assigned.labels
    assert parse_numbers(lesson.get_arithmetic(moved)[1].text) == pytest.approx(worst)
    assert recovers_true_clusters(lesson, "three_clouds")


def test_rings_experiment_bisects_both_rings():
    rings, labels = datasets.CLUSTERS["rings"]().labels, fit_experiment(KMeansLesson, "rings").run.last.labels
    assert all(0.35 < labels[rings == ring].mean() < 0.65 for ring in (0, 1))


@pytest.mark.parametrize("example", ["many", "penguins"])
@pytest.mark.parametrize("similarity", ["euclidean", "cosine"])
def test_cells_partition_plane_by_predicted_cluster(similarity, example):
    lesson = configure_controller(KMeansLesson, example=example, similarity=similarity, k=7).get_lesson("en")
    view, step = lesson.axes.default_bounds, lesson.run.last
    positions = np.random.default_rng(0).uniform(*view.corners, (20_000, 2))
    inside = [points_in_poly(positions, cell.xy) for cell in lesson.draw_cells(step, view)]
    assert np.array_equal(
        inside, lesson.get_assignment_step(step).predict(positions) == np.arange(7)[:, None]
    )


def test_voronoi_assigns_cell_to_first_of_coincident_centres():
    first, second = compute_voronoi_cells(np.zeros((2, 2)), np.array([[-1.0, -1], [1, 1]]))
    assert (len(first), len(second)) == (4, 0)
