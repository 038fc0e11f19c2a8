"""The Python side of one board: it parses each request, and replies with the data that the board lacks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import Raw

from ..errors import InputError
from . import grading, protocol, scene
from .protocol import Request, to_json
from .renderer import Question, RunRenderer
from .view import View

MAX_ZOOM_FACTOR = 4  # beyond this, the layers are rendered again for the smaller viewport


@dataclass
class ViewSynchronizer:
    """Each request states what the board has cached, so a repeated or lost reply is harmless."""

    request: Request = field(default_factory=Request)
    parse_error: InputError | None = None
    default_bounds: View | None = None
    render_bounds: View | None = None
    json_cache: dict[str, tuple[object, Raw]] = field(default_factory=dict)
    quiz_renderer_id: str = ""  # the renderer that `quiz_results` refers to
    quiz_results: dict[int, bool] = field(default_factory=dict)  # by step index: was the first answer correct

    def parse_request(self, message: object) -> Request:
        """Store and return the request in `message`. An invalid one is replaced by an empty request."""
        try:
            self.request, self.parse_error = protocol.parse_message(message, Request), None
        except InputError as error:
            # The request is still acknowledged, or the board would wait indefinitely.
            request_id = message.get("id") if isinstance(message, Mapping) else ""
            self.request = Request(
                id=request_id if isinstance(request_id, str) and request_id.isascii() else ""
            )
            self.parse_error = error
        return self.request

    def build_reply(
        self, renderer: RunRenderer[Any], index: int | None = None, view: View | None = None
    ) -> dict[str, Any]:
        """Return the `Reply` of static/types.d.ts to the stored request.

        `index` is the step to show. If it is None, the board keeps its index, or starts at the last step.
        `view` is the viewport to render for until the board has reported its own.
        """
        request, last_index = self.request, len(renderer.steps) - 1
        bounds = self._update_render_bounds(renderer, view)
        is_same_run = request.renderer == renderer.id
        scene_id = f"{renderer.id} {hash(bounds)} {renderer.progress}"
        if index is None:
            index = min(request.index, last_index) if is_same_run else last_index
        requested = [i for i in dict.fromkeys(request.frames) if is_same_run and i <= last_index]
        frame_indices = set(requested[: renderer.max_frames_per_reply])

        reply: dict[str, Any] = {"ack": request.id, "index": index, "rejected": bool(self.parse_error)}
        if request.scene != scene_id:
            request.scene = ""  # this reply replaces the board's scene
            reply["scene"] = self.encode_cached(
                "scene", scene_id, lambda: scene.build_scene(renderer, bounds) | {"id": scene_id}
            )
        if "scene" in reply or index != request.index:
            frame_indices.add(index)
        reply["frames"] = self.encode_cached(
            "frames",
            (scene_id, frame_indices),
            lambda: scene.build_frames(renderer, bounds, sorted(frame_indices)),
        )
        try:
            reply["note"] = self._build_note(renderer, index, bounds)
        except InputError as error:
            reply["note"] = {"text": error.sentence(renderer.language), "layers": []}
        return reply

    def is_fetching_frames(self, renderer: RunRenderer[Any]) -> bool:
        """Return whether the board requests frames of `renderer`, which more steps would invalidate."""
        return self.request.renderer == renderer.id and bool(self.request.frames)

    def encode_cached(self, part: str, key: object, create: Callable[[], object]) -> Raw:
        """Return `create()` as JSON, cached by `part` and `key`, since a host may repeat a request."""
        if part not in self.json_cache or self.json_cache[part][0] != key:
            self.json_cache[part] = key, Raw(to_json(create()))
        return self.json_cache[part][1]

    def _update_render_bounds(self, renderer: RunRenderer[Any], view: View | None) -> View:
        if self.render_bounds is None or self.default_bounds != renderer.axes.default_bounds:
            self.default_bounds = renderer.axes.default_bounds
            self.render_bounds = scene.get_initial_render_bounds(renderer, view)
        if self.request.view is not None and self.request.default_bounds == self.default_bounds:
            viewport = View(*self.request.view)
            is_zoomed_in = viewport.size[0] * MAX_ZOOM_FACTOR < self.render_bounds.size[0]
            if is_zoomed_in or not self.render_bounds.contains(viewport):
                self.render_bounds = viewport.pad(0.2, 0.2)
        return self.render_bounds

    def _build_note(self, renderer: RunRenderer[Any], index: int, bounds: View) -> dict[str, Any] | None:
        """Return the response to a quiz answer or a probe, which is shown only at its step `index`."""
        if self.parse_error:
            raise self.parse_error
        if self.request.quiz_clicks and (question := scene.get_visible_question(renderer, index, bounds)):
            return self._grade_answer(renderer, index, question)
        if self.request.probe:
            feedback, layers = renderer.probe_point(renderer.steps[index], np.array(self.request.probe))
            return {"text": feedback, "layers": layers, "index": index}
        return None

    def _grade_answer(self, renderer: RunRenderer[Any], index: int, question: Question) -> dict[str, Any]:
        is_correct, feedback, layers = grading.grade_answer(
            renderer, question, np.array(self.request.quiz_clicks)
        )
        if is_correct is None:
            return {"text": feedback, "layers": layers, "index": index}
        if self.quiz_renderer_id != renderer.id:
            self.quiz_renderer_id, self.quiz_results = renderer.id, {}
        if (self.request.renderer, self.request.index) == (renderer.id, index):  # else the request is stale
            self.quiz_results.setdefault(index, is_correct)
        score = renderer.translate(
            "/lesson.predict.score", right=sum(self.quiz_results.values()), count=len(self.quiz_results)
        )
        text = scene.join_sentences([feedback, score], renderer.language)
        return {"text": text, "layers": layers, "index": index + 1}
