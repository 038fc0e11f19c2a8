"""The frames and timing of the animated GIF. The browser renders and encodes them."""

from typing import Any

import numpy as np

from ..lessons.blocks import RenderJob
from ..lessons.lesson import Lesson
from ..run import select_step_indices
from .figure import build_figure

CHART_SIZE = (540, 350)
MAX_STEPS, MAX_IMAGES, MAX_IMAGES_PER_STEP = 40, 96, 6
TRANSITION_IMAGE_MS, LAST_IMAGE_MS = 50, 3000


def create_gif_job(lesson: Lesson[Any]) -> RenderJob:
    """Return the job for at most `MAX_STEPS` steps. As on the board, a longer run plays faster."""
    indices = select_step_indices(len(lesson.steps), MAX_STEPS)
    figure = build_figure(lesson, indices, CHART_SIZE, annotated=True)
    keyframes, timeline, durations = figure["timeline"], [], []
    step_ms = min(max(1400 // len(keyframes) * 10, 300), 1200)
    for index, (keyframe, frame) in enumerate(zip(keyframes, figure["frames"], strict=True)):
        layers = frame["layers"] + frame["side_layers"]
        interpolates = index > 0 and any(getattr(layer, "transition_key", "") for layer in layers)
        image_count = min(MAX_IMAGES_PER_STEP, MAX_IMAGES // len(keyframes)) if interpolates else 1
        for progress in np.arange(1, image_count + 1) / image_count:
            step = keyframe["step"] * progress + keyframes[index - 1]["step"] * (1 - progress)
            timeline.append({"frame": index, "progress": progress, "step": step})
        transition = [TRANSITION_IMAGE_MS] * (image_count - 1)
        durations += [*transition, step_ms - sum(transition)]
    durations[-1] = LAST_IMAGE_MS
    return RenderJob("gif", {"figure": figure | {"timeline": timeline}, "durations": durations})
