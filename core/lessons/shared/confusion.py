"""The panel of confusion matrices for the training and test sets."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...board.points import Points
from ...board.renderer import RunRenderer
from ..blocks import Aside, Block, Columns, escape_markdown, format_markdown_table
from .classifier import Classifier


def render_confusion_panel(lesson: Classifier[Any], step: Any) -> Iterator[Block]:
    subsets = {"training": lesson.training_set, "test": lesson.test_set}
    yield Columns([_render_matrix(lesson, step, name, points) for name, points in subsets.items()])


def format_confusion_matrix(renderer: RunRenderer[Any], names: list[str], matrix: list[list[int]]) -> str:
    """Return a Markdown table of `matrix[true][predicted]`, with both axes in the order of `names`."""
    predicted, actual = (
        [renderer.translate(f"/logistic.threshold.{key}", name=escape_markdown(name)) for name in names]
        for key in ("predicted", "actual")
    )
    rows = [
        [actual[i], *(f"**{count:,}**" if i == j else f"{count:,}" for j, count in enumerate(counts))]
        for i, counts in enumerate(matrix)
    ]
    return format_markdown_table(["", *predicted], rows)


def _render_matrix(lesson: Classifier[Any], step: Any, name: str, points: Points) -> Iterator[Block]:
    if not len(points):
        yield Aside(lesson.translate("/classifier.confusion.no_test"))
        return
    predicted, labels = lesson.classify(step, points.xy), lesson.points.present_labels
    correct_count = int(np.sum(predicted == points.label))
    yield lesson.translate(f"/classifier.confusion.{name}", correct=correct_count, count=len(points))
    matrix = [[int(np.sum(predicted[points.label == t] == label)) for label in labels] for t in labels]
    yield format_confusion_matrix(lesson, [lesson.classes[label] for label in labels], matrix)
    if undecided_count := int(np.sum(predicted < 0)):
        yield Aside(lesson.translate("/classifier.confusion.undecided", count=undecided_count))
