"""An export states what its reader needs, and neither an answer nor a part of the page that it lacks."""

import re

import pytest

from core.run import select_step_indices
from core.text import load_catalogue
from tests.core.exports.test_files import (
    WORKSHEET_LESSONS,
    extract_text,
    get_gif_figure,
    render_worksheet,
)
from tests.support.arithmetic import parse_numbers
from tests.support.lessons import (
    LESSONS,
    create_controller,
    describe_step,
    run_experiment,
    set_handles,
)


def generate_controllers(name):
    """Yield the lesson by default, with its handles set, and in each experiment."""
    controller = create_controller(name)
    yield controller
    if handles := controller.get_lesson("en").get_handles():
        set_handles(controller, handles.positions)
        controller.update_state(tool="hand")
        yield controller
    for experiment in controller.lesson_class.experiments:
        run_experiment(controller, experiment)
        yield controller


def extract_export_text(lesson):
    """Return the text that the web page, the GIF, the CSV file and the worksheets are made of."""
    texts = [
        *(describe_step(lesson, lesson.steps[i]) for i in select_step_indices(len(lesson.steps), 20)),
        *lesson.describe_stop_reason(),
        lesson.get_footnote(),
        lesson.get_hint(),
        *(getattr(layer, "text", "") for layer in lesson.draw_background(lesson.data_bounds)),
    ]
    if lesson.name in WORKSHEET_LESSONS:
        texts += [extract_text(render_worksheet(lesson, answers=answers)) for answers in (False, True)]
    return " ".join(texts)


@pytest.mark.parametrize("name", LESSONS)
def test_export_refers_to_no_panel_or_control(name):
    entries = [*load_catalogue(name, "en").items(), *load_catalogue("lesson", "en").items()]
    panels = [re.escape(title) for key, title in entries if key.startswith("panel.")]
    controls = r"\b(?i:drag|click|tap|press|button|panel|sidebar|slider|handles)\b|\bPlay\b"
    pattern = rf"{controls}|\b(?i:see|in|under|open) ({'|'.join(panels)})"
    for controller in generate_controllers(name):
        assert not re.findall(
            f".{{0,60}}(?:{pattern}).{{0,30}}", extract_export_text(controller.get_lesson("en"))
        )


@pytest.mark.parametrize("sample", [False, True])
@pytest.mark.parametrize("similarity", ["euclidean", "manhattan", "cosine"])
def test_kmeans_worksheet_does_not_print_its_first_answer(similarity, sample):
    controller = create_controller("kmeans")
    controller.set_setting("similarity", similarity)
    sheet, key = (render_worksheet(controller.get_lesson("en"), sample, answers) for answers in (False, True))
    answer = float(re.search("<dt>J =</dt><dd>(.*?)<", key)[1])
    assert pytest.approx(answer, rel=2e-3) not in parse_numbers(extract_text(sheet)).tolist()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("line", ["rate", "max_steps", "standardise"]),
        ("polynomial", ["degree", "ridge"]),
        ("perceptron", ["rate", "start", "order", "degree", "held_out", "max_steps", "standardise"]),
        ("logistic", ["method", "auto_rate", "penalty", "degree", "held_out", "max_steps", "standardise"]),
        ("kmeans", ["k", "start", "seed", "similarity", "swaps", "standardise"]),
    ],
)
def test_worksheet_lists_only_settings_of_the_fit(name, expected):
    lesson = create_controller(name).get_lesson("en")
    listed = re.findall("<dt>(.*?)</dt>", render_worksheet(lesson).partition('<section class="step">')[0])
    assert listed == [lesson.get_all_settings()[setting].get_label(name, "en") for setting in expected]


def test_printed_vectors_cannot_break_across_lines():
    lesson = create_controller("line").get_lesson("en")
    for page in (render_worksheet(lesson, answers=True), get_gif_figure(lesson)["html"]):
        assert "(1.95,\N{NO-BREAK SPACE}0.5)" in page and "(intercept, slope)" in page
