"""A printable worksheet of a run's first steps, and its answer key."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..board import scene
from ..board.renderer import Arithmetic
from ..board.theme import PALETTES
from ..errors import InputError
from ..lessons.arithmetic import zero_roundoff
from ..lessons.blocks import RenderJob
from ..lessons.capabilities import SupportsWorksheet
from ..lessons.lesson import Exercise
from ..lessons.number_format import SIGNIFICANT_DIGITS, format_number
from .figure import build_figure
from .templates import render_template

STEP_COUNT = 2  # after the initial step
SAMPLE_SIZE, MAX_SAMPLE_ATTEMPTS = 6, 5
MAX_PRINTED_POINTS = 200  # a larger point set is always sampled
MAX_TABLE_ROWS = 12  # with more points, a step has no per-point table
MAX_RESULTS_PER_STEP = 22
CHART_SIZE = (600, 380)


def create_worksheet_job(lesson: SupportsWorksheet, sample: bool = True, answers: bool = False) -> RenderJob:
    """Return the job for the worksheet, with an image of the initial step to draw on.

    `sample` refits on about `SAMPLE_SIZE` points. `answers` gives the key, with an image of each step.
    """
    # A zoom is discarded, since the picture must show every point that the sheet lists.
    printed = _fit_sample(lesson, sample).copy_with(view=None)
    initial, exercises = _split_steps(printed)
    indices = [printed.get_step_index(step.number) for step in exercises] if answers else [0]
    figure = build_figure(printed, indices, CHART_SIZE)
    if initial is None and not answers:
        figure["frames"][0] |= {"layers": [], "groups": None}
    html = _render_html(printed, len(lesson.points), answers)
    return RenderJob("html", {"html": html, "figure": figure, "palette": PALETTES["light"]})


def _split_steps(lesson: SupportsWorksheet) -> tuple[Any, Sequence[Any]]:
    """Return the initial step and the exercise steps. A one-step fit has only the latter."""
    steps = lesson.steps
    return (None, steps) if len(steps) == 1 else (steps[0], steps[1 : 1 + STEP_COUNT])


def _to_mathml(latex: str) -> str:
    """Convert `latex` to MathML, which a browser typesets without additional scripts or fonts."""
    from latex2mathml.converter import convert  # the static site fetches it only before the first download

    return convert(latex.replace(r"\arg", r"\operatorname{arg}\,"))  # the converter lacks \arg


def _render_html(lesson: SupportsWorksheet, total_point_count: int, answers: bool) -> str:
    initial, exercises = _split_steps(lesson)
    stages = lesson.get_formula_cards(
        lesson.setting_values, lesson.language, len(lesson.points.present_labels)
    )
    return render_template(
        "worksheet.html",
        lesson,
        is_answer_key=answers,
        stages=[(stage, _to_mathml(stage.formula)) for stage in stages],
        pseudo_code=lesson.get_pseudo_code(),
        settings=_describe_settings(lesson),
        point_count=total_point_count,
        is_sampled=len(lesson.points) < total_point_count,
        has_dates=lesson.points.has_dates,
        is_standardised=lesson.setting_values["standardise"] and len(lesson.points) <= MAX_TABLE_ROWS,
        axis_names=lesson.axes.axis_names,
        points=_format_points(lesson) if len(lesson.points) <= MAX_PRINTED_POINTS else [],
        initial_step=initial and _describe_step(lesson, initial, lesson.get_worked_example(initial)),
        steps=[_describe_step(lesson, step, lesson.get_arithmetic(step)) for step in exercises],
    )


def _fit_sample(lesson: SupportsWorksheet, sample: bool) -> SupportsWorksheet:
    """Return the lesson refitted on a sample, or `lesson` if none is needed or none can be fitted."""
    if len(lesson.points) <= (SAMPLE_SIZE if sample else MAX_PRINTED_POINTS):
        return lesson
    candidates = []
    for seed in range(MAX_SAMPLE_ATTEMPTS):
        with suppress(InputError):  # too few points for this model
            candidates.append(lesson.subsample_for_worksheet(SAMPLE_SIZE, seed))
            if all(_score_sample(candidates[-1])):
                break
    return max(candidates, key=_score_sample, default=lesson)


def _score_sample(lesson: SupportsWorksheet) -> tuple[bool, bool]:
    """Return whether the fit has enough steps for the worksheet, and whether both inputs vary."""
    return len(lesson.steps) > STEP_COUNT, bool(np.ptp(lesson.points.xy, axis=0).all())


def _describe_settings(lesson: SupportsWorksheet) -> list[tuple[str, str]]:
    """Return the label and formatted value of each setting that affects the run."""
    context, setting_values = (lesson.name, lesson.language), lesson.setting_values
    settings = [*lesson.settings, lesson.get_all_settings()["standardise"]]
    rows = []
    for setting in settings:
        if (
            setting.location != "panel"
            and not setting.is_display_only
            and setting.enabled_when(setting_values)
        ):
            if setting.name == "start" and lesson.handle_positions is not None:
                value = lesson.translate("/lesson.set_manually")
            else:
                value = setting.format_value(setting_values[setting.name], *context)
            rows.append((setting.get_label(*context), value))
    return rows


def _format_points(lesson: SupportsWorksheet) -> list[list[str]]:
    points = lesson.points
    digits = 6 + points.default_bounds.offset_digits
    rows = [
        [*map(format_number, xy, digits, strict=True), *lesson.classes[label : label + 1]]
        for xy, label in zip(points.xy, points.label, strict=True)
    ]
    for index in np.flatnonzero(points.get_test_mask(lesson.test_fraction)):
        rows[index][-1] = lesson.translate("/classifier.test_row", name=rows[index][-1])
    return rows


def _describe_step(lesson: SupportsWorksheet, step: Any, arithmetic: Arithmetic) -> dict[str, Any]:
    """Return the template's values for `step`. The worksheet leaves blank those that the key prints."""
    exercise = lesson.create_exercise(step)
    results = [(name, value) for name, value in exercise.results.items() if np.isfinite(value)]
    names, values = zip(*results[:MAX_RESULTS_PER_STEP], strict=True)
    return {
        "number": step.number,
        "caption": lesson.get_caption(step),
        "arithmetic": arithmetic,
        "given": scene.join_sentences(lesson.describe_givens(step), lesson.language),
        "table": _format_table(lesson, exercise),
        "numbers": list(zip(names, _format_cells(values), strict=True)),
    }


def _format_table(lesson: SupportsWorksheet, exercise: Exercise) -> dict[str, Any] | None:
    if not exercise.answer_columns or len(lesson.points) > MAX_TABLE_ROWS or lesson.test_fraction:
        return None
    digits = SIGNIFICANT_DIGITS + int(lesson.points.default_bounds.offset_digits.max())
    given_rows = zip(
        *(_format_cells(column, digits) for column in exercise.given_columns.values()), strict=True
    )
    answer_rows = zip(*map(_format_cells, exercise.answer_columns.values()), strict=True)
    return {
        "head": [*exercise.given_columns, *exercise.answer_columns],
        "rows": list(zip(given_rows, answer_rows, strict=True)),
    }


def _format_cells(column: ArrayLike, digits: int = SIGNIFICANT_DIGITS) -> list[str]:
    values = np.asarray(column)
    if values.dtype.kind not in "fi":
        return values.tolist()
    return [format_number(value, digits) for value in zero_roundoff(zero_roundoff(values), 1e-3)]
