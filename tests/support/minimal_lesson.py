"""The smallest valid lesson. Use it inside `with register_minimal_lesson() as name:`."""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np

from core import text
from core.board.layers import Markers
from core.lessons import registry
from core.lessons.dataset_groups import CLUSTERS
from core.lessons.lesson import Lesson
from core.run import Run, Stop


@dataclass(frozen=True)
class Step:
    number: int
    centre: np.ndarray


class MinimalLesson(Lesson[Step]):
    """Each step moves a centre halfway to the mean of the points."""

    name = "minimal"
    dataset_group = CLUSTERS

    def fit(self):
        mean = self.points.xy.sum(axis=0) / max(1, len(self.points))
        return Run(tuple(Step(number, mean * (1 - 0.5**number)) for number in range(5)), Stop.STEP_LIMIT)

    def draw(self, step, view):
        return [Markers([step.centre], symbol="star")]


@contextmanager
def register_minimal_lesson():
    """Add MinimalLesson to the registry, with a catalogue that has only a title, and yield its name."""
    name = MinimalLesson.name
    with mock.patch.object(Path, "read_text", return_value='title = "Minimal"'):
        for language in text.LANGUAGES:
            text.load_catalogue(name, language)  # which caches the result
    with (
        mock.patch.dict(registry.LESSONS, {name: "clustering"}),
        mock.patch.dict(registry._dynamic_lessons, {name: MinimalLesson}),
    ):
        yield name
