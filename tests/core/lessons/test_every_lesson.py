"""For any points and settings, a lesson renders either a fit or an error message."""

import random
import re

import numpy as np
import pytest

from core.board.points import Points
from core.board.synchronizer import ViewSynchronizer
from core.board.view import View
from core.errors import InputError
from core.sales.series import MIN_POINTS
from core.session.fit_error import FitErrorView
from core.session.state import GENERATOR_SETTINGS
from core.text import LANGUAGES
from tests.support.lessons import (
    EDITABLE_LESSONS,
    LESSONS,
    create_controller,
    load_points,
    render_scene,
    replace_points,
    run_experiment,
    sample_setting_value,
    set_handles,
    toggle_pin,
)

ROUND_COUNT = 25
NOT_A_NUMBER = re.compile(r"\b(nan|inf)\b|[{}]", re.IGNORECASE)
GAUSSIAN_SAMPLE = np.random.default_rng(0).normal(size=(30, 2))
EDGE_CASES = {
    "no points": np.empty((0, 2)),
    "one point": np.array([[1.0, 2.0]]),
    "the origin": np.zeros((2, 2)),
    "identical": np.tile([3.0, 4.0], (6, 1)),
    "one x": np.column_stack([np.full(6, 2.0), np.arange(6.0)]),
    "one y": np.column_stack([np.arange(6.0), np.full(6, 2.0)]),
    "two points": np.array([[0.0, 0.0], [1.0, 1.0]]),
    "years and millions": GAUSSIAN_SAMPLE * (5, 1e6) + (2020, 5e6),
    "tiny": GAUSSIAN_SAMPLE * 1e-4,
    "huge": GAUSSIAN_SAMPLE * 1e99 / 3,
    "a table": np.random.default_rng(1).normal(size=(2500, 2)),
}


def create_points(xy, class_count=2):
    bounds = View.from_points(xy) if len(xy) else View(0, 1, 0, 1)
    return Points(xy, np.arange(len(xy)) % class_count, bounds)


def check_rendering(controller, language="en"):
    renderer = controller.get_renderer(language)
    try:
        scene = render_scene(renderer)
    except InputError as error:
        scene = render_scene(controller.create_error_renderer(error, language))
    texts = [scene["stop_reason"], scene["footnote"]]
    texts += [frame[part] for frame in scene["frames"].values() for part in ("caption", "score")]
    assert all(frame["caption"] for frame in scene["frames"].values())
    assert scene["stop_reason"] or isinstance(renderer, FitErrorView) or scene["steps"] == [0]

    synchronizer, (x, y) = ViewSynchronizer(), renderer.axes.default_bounds.centre.tolist()
    for request in ({"probe": [x, y]}, {"quiz_clicks": [[x, y], [x, y]]}):
        synchronizer.parse_request(request)
        if scene["steps"] != [0]:
            texts.append((synchronizer.build_reply(renderer, 0)["note"] or {}).get("text", ""))
    assert not NOT_A_NUMBER.search(" ".join(texts)), texts
    return renderer


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LESSONS)
def test_every_example_and_experiment_fits(name, language):
    controller = create_controller(name)
    for example in controller.lesson_class.get_all_settings()["example"].options:
        controller.set_setting("example", example)
        assert not isinstance(check_rendering(controller, language), FitErrorView)
    for experiment in controller.lesson_class.experiments:
        run_experiment(controller, experiment)
        renderer = check_rendering(controller, language)
        assert (renderer.pinned is None) == (experiment.pinned is None)
        assert all(
            controller.lesson_class.get_all_settings()[key].is_valid(value)
            for key, value in controller.state.setting_values.items()
        )


@pytest.mark.parametrize("case", EDGE_CASES)
@pytest.mark.parametrize("name", EDITABLE_LESSONS)
def test_edge_case_points_render_fit_or_error(name, case):
    controller = create_controller(name)
    for class_count, standardise in ((2, False), (2, True), (1, False), (3, False), (6, True)):
        if class_count > 2 and not controller.lesson_class.dataset_group.is_labelled:
            continue
        load_points(controller, create_points(EDGE_CASES[case], class_count))
        controller.set_setting("standardise", standardise)
        expects_error = case in ("no points", "huge")
        if controller.lesson_class.dataset_group.is_labelled:
            expects_error |= class_count == 1 or case == "one point"
        if name == "sales":
            expects_error |= len(np.unique(EDGE_CASES[case][:, 0])) < MIN_POINTS
        assert isinstance(check_rendering(controller), FitErrorView) == expects_error


@pytest.mark.parametrize("name", LESSONS)
def test_random_edit_sequence_always_renders(name, fuzz_seed):
    rng, controller = random.Random(f"{name} {fuzz_seed}"), create_controller(name)
    settings = list(controller.lesson_class.get_all_settings().values())
    for _ in range(ROUND_COUNT):
        for setting in rng.sample(settings, 3):
            is_applicable = controller.state.shows_example or setting.name not in GENERATOR_SETTINGS
            if is_applicable and setting.enabled_when(controller.state.setting_values):
                controller.set_setting(setting.name, sample_setting_value(setting, rng))
        draw = rng.random()
        if draw < 0.15:
            toggle_pin(controller)
        elif draw < 0.4:
            scale = rng.choice([0, 1, 30, 1e99])
            set_handles(
                controller, [[rng.uniform(-scale, scale) for _ in "xy"] for _ in range(rng.randint(1, 6))]
            )
        elif draw < 0.6 and controller.lesson_class.dataset_group.is_editable:
            replace_points(
                controller,
                create_points(rng.choice(list(EDGE_CASES.values())[:-1]), rng.choice([2, 2, 3, 6])),
            )
        check_rendering(controller, rng.choice(LANGUAGES))
