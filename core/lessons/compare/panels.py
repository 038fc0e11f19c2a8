"""The panels of the comparison."""

from collections.abc import Iterator

from ..blocks import Aside, Block, escape_markdown, format_markdown_table
from ..number_format import format_percent
from ..shared.confusion import render_confusion_panel
from .lesson import ComparisonLesson, Step


def render_folds_panel(lesson: ComparisonLesson, _: Step) -> Iterator[Block]:
    if not lesson.can_validate:
        yield lesson.translate("/fit.too_few_for_cross_validation")
        return
    yield lesson.translate("folds_description")
    validated_models = [model for model in lesson.compared_models if model.validation_accuracy is not None]
    rows = [
        [str(number), *(f"{correct} / {total}" for correct, total in counts)]
        for number, counts in enumerate(
            zip(*(model.fold_counts for model in validated_models), strict=True), 1
        )
    ]
    summary_row = [
        lesson.translate("heading.cross_validated"),
        *(f"**{format_percent(model.validation_accuracy or 0)}**" for model in validated_models),
    ]
    yield format_markdown_table(
        [lesson.translate("heading.fold"), *(model.title for model in validated_models)], [*rows, summary_row]
    )
    yield Aside(lesson.translate("folds_noise"))


def render_confusion_matrices(lesson: ComparisonLesson, step: Step) -> Iterator[Block]:
    for model in step.compared_models:
        yield f"**{escape_markdown(model.title)}**"
        yield from render_confusion_panel(model.lesson, model.lesson.steps[-1])


PANELS = {"folds": render_folds_panel, "confusion": render_confusion_matrices}
