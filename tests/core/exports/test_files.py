"""Every lesson's exports match its fit, for any settings, points and user text."""

import csv
import html
import io
import json
import random
import re
import runpy
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.exports import animation, player, script, steps, worksheet
from core.lessons import registry
from core.lessons.capabilities import SupportsScript, SupportsStepTable, SupportsWorksheet
from core.text import LANGUAGES, translate
from tests.core.lessons.test_every_lesson import EDGE_CASES, create_points
from tests.support.arithmetic import parse_numbers
from tests.support.lessons import (
    EDITABLE_LESSONS,
    LESSONS,
    create_controller,
    get_points,
    load_points,
    replace_points,
    run_experiment,
    sample_setting_value,
)

WORKSHEET_LESSONS, SCRIPT_LESSONS, STEP_TABLE_LESSONS = (
    [name for name in LESSONS if issubclass(registry.get_lesson_class(name), capability)]
    for capability in (SupportsWorksheet, SupportsScript, SupportsStepTable)
)
POINT_PATTERN = r"</th><td>([\d.e-]+)</td><td>([\d.e-]+)</td>"
MARKUP_TEXT = '</script><script>alert(1)</script><!-- """\nraise SystemExit\r\\ {x} {{ 7 * 7 }} \u2028売上\0'


def generate_fits(name, count):
    """Yield fits of the default example, of each experiment, and of up to `count` random settings."""
    rng, controller = random.Random(name), create_controller(name)
    yield controller.get_lesson("en")
    for experiment in controller.lesson_class.experiments:
        run_experiment(controller, experiment)
        yield controller.get_lesson("ja")
    for _ in range(count):
        controller = create_controller(name)
        for setting in controller.lesson_class.get_all_settings().values():
            if setting.enabled_when(controller.state.setting_values) and rng.random() < 0.5:
                controller.set_setting(setting.name, sample_setting_value(setting, rng))
        if lesson := try_fit(controller):
            yield lesson


def try_fit(controller):
    try:
        return controller.get_lesson("en")
    except InputError:
        return None


def create_renamed_lesson(name, text):
    controller = create_controller(name)
    load_points(
        controller,
        replace(get_points(controller), axis_names=(text, text), classes=(text, f"={text}"), is_private=True),
    )
    return controller.get_lesson("en")


def create_tiled_lesson(name, repeat_count):
    controller = create_controller(name)
    original = get_points(controller)
    load_points(
        controller,
        replace(
            original, xy=np.tile(original.xy, (repeat_count, 1)), label=np.tile(original.label, repeat_count)
        ),
    )
    return controller.get_lesson("en")


def run_script(directory, source):
    (directory / "fit.py").write_text(source, encoding="utf-8")
    return runpy.run_path(str(directory / "fit.py"))


def assert_reproduces(lesson, namespace):
    expected = lesson.create_script().result
    np.testing.assert_array_equal(namespace["points"], lesson.training_set.xy)
    np.testing.assert_array_equal(namespace["label"], lesson.training_set.label)
    np.testing.assert_allclose(
        namespace["result"], expected, rtol=1e-5, atol=1e-7 * np.nan_to_num(abs(expected)).max()
    )


def render_worksheet(lesson, sample=True, answers=False):
    return worksheet.create_worksheet_job(lesson, sample, answers).data["html"]


def get_gif_figure(lesson):
    return animation.create_gif_job(lesson).data["figure"]


def extract_text(worksheet_html):
    return html.unescape(re.sub(r"<[^>]*>", " ", worksheet_html.partition("<body>")[2]))


def assert_has_arithmetic(content, lesson, step):
    for item in lesson.get_arithmetic(step):
        assert getattr(item, "text", item) in content.replace("\N{NO-BREAK SPACE}", " ")


def parse_payload(page):
    return json.loads(re.search(r'id="run">(.*?)</script>', page, re.DOTALL)[1])


@pytest.mark.parametrize("name", [name for name in SCRIPT_LESSONS if name in EDITABLE_LESSONS])
def test_script_matches_lesson_on_other_points(name, tmp_path):
    controller = create_controller(name)
    original, source = get_points(controller), script.build_script(controller.get_lesson("en"))
    noise = np.random.default_rng(0).normal(0, 0.02 * original.default_bounds.size[1], len(original))
    replace_points(controller, replace(original, xy=original.xy + np.outer(noise, [0, 1])))
    training = controller.get_lesson("en").training_set
    namespace = run_script(
        tmp_path, source.replace("\nlabel = ", f"\npoints = np.array({training.xy.tolist()})\nlabel = ")
    )
    assert_reproduces(controller.get_lesson("en"), namespace)


@pytest.mark.parametrize("name", SCRIPT_LESSONS)
def test_script_reproduces_final_fit(name, tmp_path):
    for lesson in generate_fits(name, 8):
        assert_reproduces(lesson, run_script(tmp_path, script.build_script(lesson)))


@pytest.mark.parametrize("name", SCRIPT_LESSONS)
def test_zipped_script_reads_its_csv(name, tmp_path):
    lesson = create_controller(name).get_lesson("ja")
    zipfile.ZipFile(io.BytesIO(script.build_zip(lesson))).extractall(tmp_path)
    assert_reproduces(lesson, runpy.run_path(str(tmp_path / f"{name}_fit.py")))


@pytest.mark.parametrize("name", STEP_TABLE_LESSONS)
def test_step_csv_has_every_step(name):
    for lesson in generate_fits(name, 2):
        rows = list(csv.DictReader(io.StringIO(steps.build_csv(lesson).decode("utf-8-sig"))))
        assert [int(row[lesson.translate(lesson.step_label_key)]) for row in rows] == [
            step.number for step in lesson.steps
        ]
        for index in (0, len(rows) // 2, -1):
            step, row = lesson.steps[index], rows[index]
            expected = {**lesson.get_parameters(step), **lesson.compute_metrics(step)}
            np.testing.assert_array_equal(
                [float(row[key] or "nan") for key in expected], [*expected.values()]
            )
            assert row[lesson.translate("/export.caption")].startswith(lesson.get_caption(step))
            assert_has_arithmetic(row[lesson.translate("/export.arithmetic")], lesson, step)


def extract_cells(lesson, **options):
    """Return the steps' result and table cells, for the worksheet and for its key."""
    pages = (render_worksheet(lesson, answers=answers, **options) for answers in (False, True))
    return [
        [
            re.findall(cell, page.partition('<section class="step">')[2])
            for cell in ("<dd>(.*?)<", "<td>(.*?)<")
        ]
        for page in pages
    ]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", WORKSHEET_LESSONS)
def test_worksheet_is_short_and_answer_key_fills_every_blank(name, language):
    lesson = create_controller(name).get_lesson(language)
    worksheet_html, (blank, filled) = render_worksheet(lesson), extract_cells(lesson)
    assert 0 < len(re.findall(POINT_PATTERN, worksheet_html.replace("−", "-"))) <= 8
    assert [*map(len, blank)] == [*map(len, filled)]
    assert all(filled[0] + filled[1])
    assert 4 <= (blank[0] + blank[1]).count("") <= 70
    assert f"{len(lesson.points):,}" in extract_text(worksheet_html)
    assert worksheet_html.count("<math") == 3
    assert "\\" not in extract_text(worksheet_html)  # unconverted LaTeX


@pytest.mark.parametrize("name", ["line", "perceptron", "neighbours", "kmeans"])
def test_unsampled_worksheet_matches_board_run(name):
    lesson = create_controller(name).get_lesson("en")
    worksheet_html, key = (
        render_worksheet(lesson, sample=False),
        extract_text(render_worksheet(lesson, False, True)),
    )
    for step in lesson.steps[1 : 1 + worksheet.STEP_COUNT]:
        caption = lesson.get_caption(step)
        assert caption in key
        assert_has_arithmetic(key, lesson, step)
        assert caption not in extract_text(worksheet_html)
    cells = re.findall(POINT_PATTERN, worksheet_html.replace("−", "-"))
    np.testing.assert_allclose(np.array(cells, float), lesson.points.xy, rtol=1e-5)


@pytest.mark.parametrize("name", [name for name in WORKSHEET_LESSONS if name in EDITABLE_LESSONS])
def test_worksheet_samples_large_table_and_states_point_count(name):
    lesson = create_tiled_lesson(name, 100)
    worksheet_html, count = render_worksheet(lesson, sample=False), f"{len(lesson.points):,}"
    assert count in extract_text(worksheet_html)
    assert worksheet_html.count("<tr>") < 70


def extract_points(lesson):
    return np.array(re.findall(POINT_PATTERN, render_worksheet(lesson).replace("−", "-")), float).T


def extract_answers(lesson, cell_group_index):
    return parse_numbers(" ".join(extract_cells(lesson)[1][cell_group_index]))


def test_gradient_descent_answers_are_derivable_from_worksheet():
    lesson = create_controller("line").get_lesson("en")
    (x, t), results = extract_points(lesson), extract_answers(lesson, 0).reshape(3, 5)
    w, rate = results[0, :2], float(re.search(r"η = ([\d.]+)\.", extract_text(render_worksheet(lesson)))[1])
    for answers, table in zip(results, extract_answers(lesson, 1).reshape(3, 6, 4), strict=True):
        r = w[0] + w[1] * x - t
        assert answers == pytest.approx([*w, r @ r / 2, r.sum(), r @ x], rel=1e-4)
        assert table == pytest.approx(np.column_stack([r + t, r, r**2, r * x]), rel=1e-4)
        w = w - rate * np.array([r.sum(), r @ x])


def test_forecast_answers_are_derivable_from_worksheet():
    lesson = create_controller("sales").get_lesson("en")
    (_, t), x = extract_points(lesson), np.arange(8)
    w = np.polyfit(x[:6], t[:6], 2)
    r = np.polyval(w, x) - t
    expected = [*w[::-1], np.sqrt(np.mean(r[6:] ** 2)), np.sqrt(np.mean(r[:6] ** 2))]
    assert extract_answers(lesson, 0)[-5:] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("example", ["overlap", "iris"])
def test_neighbours_exercise_table_matches_error_count(example):
    controller = create_controller("neighbours")
    controller.set_setting("example", example)
    lesson = controller.get_lesson("en")
    for step in lesson.steps:
        given, answers, results = lesson.create_exercise(step)
        labels, predictions = (
            given[translate("export.sheet.class")],
            answers[translate("classifier.predicted")],
        )
        assert [np.sum(np.array(labels) != predictions)] == [*results.values()]


@pytest.mark.parametrize("name", LESSONS)
def test_html_player_has_every_frame_and_is_read_only(name):
    lesson = create_controller(name).get_lesson("ja")
    page = parse_payload(player.build_html(lesson))
    scene = page["scene"]
    assert len(page["frames"]) == len(lesson.steps)
    assert (scene["setup"]["tools"], scene["handles"]) == (["pan"], None)
    assert scene["setup"]["text"]["play"] == translate("board.play", "ja")


@pytest.mark.parametrize("name", EDITABLE_LESSONS)
def test_user_text_is_escaped(name, tmp_path):
    lesson = create_renamed_lesson(name, MARKUP_TEXT)
    if name in SCRIPT_LESSONS:
        assert_reproduces(lesson, run_script(tmp_path, script.build_script(lesson)))
    page = player.build_html(lesson)
    assert "<script>alert" not in page
    assert parse_payload(page)["scene"]["axes"]["axis_names"] == [MARKUP_TEXT, MARKUP_TEXT]
    if name in WORKSHEET_LESSONS:
        worksheet_html = render_worksheet(lesson)
        assert "<script" not in worksheet_html + render_worksheet(lesson, answers=True)
        assert MARKUP_TEXT in extract_text(worksheet_html)
    figure_html = get_gif_figure(lesson)["html"]
    assert "<script" not in figure_html
    assert not lesson.classes or MARKUP_TEXT in html.unescape(figure_html)


@pytest.mark.parametrize("name", LESSONS)
def test_gif_of_long_run_is_bounded_and_ends_on_last_step(name):
    lesson = max(generate_fits(name, 4), key=lambda lesson: len(lesson.steps))
    figure = get_gif_figure(lesson)
    step_numbers = [entry["step"] for entry in figure["timeline"]]
    assert (step_numbers[0], step_numbers[-1]) == (lesson.steps[0].number, lesson.steps[-1].number)
    assert step_numbers == sorted(set(step_numbers)) and len(step_numbers) <= animation.MAX_IMAGES
    text = html.unescape(figure["html"])
    assert lesson.get_caption(lesson.steps[-1]) in text and lesson.describe_stop_reason()[0] in text
    assert_has_arithmetic(text, lesson, lesson.steps[-1])


@pytest.mark.parametrize("name", EDITABLE_LESSONS)
def test_gif_follows_zoom_and_worksheet_covers_every_point(name):
    controller = create_controller(name)
    original = get_points(controller)
    outlier = original.default_bounds.centre + original.default_bounds.size * (0.8, 0.1)
    replace_points(
        controller,
        replace(original, xy=np.vstack([original.xy, outlier]), label=np.append(original.label, 0)),
    )

    def get_bounds():
        lesson = controller.get_lesson("en")
        jobs = [animation.create_gif_job(lesson)]
        if name in WORKSHEET_LESSONS and not original.has_dates:
            jobs += [worksheet.create_worksheet_job(lesson, False, answers) for answers in (False, True)]
            jobs.append(worksheet.create_worksheet_job(lesson))
        return [job.data["figure"]["axes"].default_bounds for job in jobs]

    unzoomed = get_bounds()
    assert all(bounds.x0 < original.xy[:, 0].min() and bounds.x1 > outlier[0] for bounds in unzoomed[:3])
    controller.update_state(view=(zoom := original.default_bounds.pad(-0.3, -0.2)))
    assert get_bounds() == [zoom, *unzoomed[1:]]


@pytest.mark.parametrize("name", [name for name in WORKSHEET_LESSONS if name in EDITABLE_LESSONS])
def test_answer_key_is_finite_for_degenerate_points(name):
    controller, keys = create_controller(name), []
    for xy in EDGE_CASES.values():
        load_points(controller, create_points(xy))
        if lesson := try_fit(controller):
            keys.append(extract_text(render_worksheet(lesson, answers=True)))
    assert keys and not re.search(r"\b(nan|inf)\b", " ".join(keys))


@pytest.mark.parametrize("name", ["sales", "spam"])
def test_gif_credits_dataset_once(name):
    lesson = create_controller(name).get_lesson("en")
    assert html.unescape(get_gif_figure(lesson)["html"]).count(lesson.translate("credit")) == 1
