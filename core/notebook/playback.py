"""The board that plays a finished run."""

from typing import Any

from ..board import scene
from ..board.protocol import to_json
from ..board.synchronizer import ViewSynchronizer
from ..utils.recording import RecordedRun
from . import replay
from .widget import Widget


class Playback(Widget):
    def __init__(self, run: RecordedRun[Any]) -> None:
        self._renderer = replay.get_renderer(run)
        super().__init__(self._renderer.language)

    def _create_view(self) -> ViewSynchronizer:
        return ViewSynchronizer()

    def _handle_request(self, view_id: str, request: dict[str, Any]) -> bytes:
        view = self._views[view_id]
        renderer, has_points = self._renderer, view.parse_request(request).points
        reply = view.build_reply(renderer)
        if renderer.points is not None and not has_points:
            reply["points"] = scene.build_point_list(renderer.points, is_editable=True) | {"id": renderer.id}
        return to_json(reply)
