"""A CSV file of each step's parameters, metrics, caption and arithmetic."""

import numpy as np
from numpy.typing import ArrayLike

from ..board import scene
from ..export_csv import to_csv
from ..lessons.capabilities import SupportsStepTable
from .plain_text import join_arithmetic


def build_csv(lesson: SupportsStepTable) -> bytes:
    steps = lesson.steps
    captions = [lesson.get_caption(step) for step in steps]
    captions[-1] = scene.join_sentences([captions[-1], *lesson.describe_stop_reason()], lesson.language)
    arithmetic = [join_arithmetic(lesson.get_arithmetic(step), lesson.language) for step in steps]
    columns: dict[str, ArrayLike] = {
        lesson.translate(lesson.step_label_key): [step.number for step in steps],
        **_transpose_rows([dict(lesson.get_parameters(step)) for step in steps]),
        **_transpose_rows([lesson.compute_metrics(step) for step in steps]),
        lesson.translate("/export.caption"): np.array(captions, object),
        lesson.translate("/export.arithmetic"): np.array(arithmetic, object),
    }
    return to_csv(columns)


def _transpose_rows(rows: list[dict[str, float]]) -> dict[str, list[float]]:
    """Return the columns. A parameter that a model gains in a later step is NaN in the earlier ones."""
    names = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    return {name: [row.get(name, np.nan) for row in rows] for name in names}
